import { messageOf } from '@lakegate/errors';
import type { SqlObject } from './catalog.js';
import { CONTROL_TABLES, DEFAULT_PARAMETERS } from './control-tables.js';
import { NOW, type Control } from './control.js';
import { createTable, loadInitialRows } from './tables.js';
import { register } from './watermarks.js';

/** Makes the control tables and their rows where they are missing. What is stored stays as it is. */
export function prepareControlTables(control: Control): Promise<void> {
  const { catalog, settings } = control;
  return control.transaction(async () => {
    await control.rows(`SELECT pg_advisory_xact_lock(hashtext('lakegate'))`);
    await control.rows(
      `CREATE SCHEMA IF NOT EXISTS ${settings.AI_SCHEMA}; CREATE SCHEMA IF NOT EXISTS lakegate;
       CREATE TABLE IF NOT EXISTS lakegate.steps (key text PRIMARY KEY, result text, at timestamptz NOT NULL DEFAULT now())`,
    );
    const tables = Object.keys(CONTROL_TABLES).map((name) => catalog.table(name));
    for (const table of tables) {
      if (await control.exists(table.name)) continue;
      await createTable(control, table);
      await control.readParameters();
      await loadInitialRows(control, table);
    }
    await control.rows(
      `INSERT INTO ${control.at('ctr_data_parameter')} (module_type, parameter_name, parameter_type, parameter_value, update_date, active_flg)
       SELECT 'framework', key, CASE jsonb_typeof(value) WHEN 'number' THEN 'int' ELSE 'str' END, value #>> '{}', ${NOW}, 'Y'
       FROM jsonb_each($1) ON CONFLICT DO NOTHING`,
      JSON.stringify(DEFAULT_PARAMETERS),
    );
    await control.readParameters();
    for (const table of tables) await register(control, table);
    for (const { id, name, trigger, schedule } of catalog.pipelines.values()) {
      const type = [trigger && 'trigger', schedule.length > 0 && 'schedule'].filter(Boolean).join('|');
      await control.rows(
        `INSERT INTO ${control.at('ctr_task_schedule')} (pipeline_id, pipeline_name, pipeline_type, tracking, update_date, active_flg)
         SELECT $1::text, $2, nullif($3, ''), 'SUCCESS', ${NOW}, true
         WHERE NOT EXISTS (SELECT FROM ${control.at('ctr_task_schedule')} WHERE pipeline_id = $1)`,
        ...[id, name, type],
      );
    }
  });
}

/** Makes the functions or views that can be made now. Returns why the others cannot. */
export async function createObjects(control: Control, folder: 'function' | 'view'): Promise<string[]> {
  const failures = [];
  for (const object of control.catalog.objects.values()) {
    if (!object.file.name.startsWith(`${folder}/`) || (await control.exists(object.name))) continue;
    const failure = await control.rows(control.sqlOf(object.create)).then(() => undefined, messageOf);
    if (failure) failures.push(`${object.name} was not made: ${failure}`);
  }
  return failures;
}

/** A materialized view that exists is refreshed. */
export async function runObject(
  control: Control,
  { name, create }: SqlObject,
  values: Record<string, string>,
): Promise<number> {
  const kind = await control.value('SELECT relkind FROM pg_class WHERE oid = to_regclass($1)', control.at(name));
  return control.count(kind === 'm' ? `REFRESH MATERIALIZED VIEW ${control.at(name)}` : control.sqlOf(create, values));
}
