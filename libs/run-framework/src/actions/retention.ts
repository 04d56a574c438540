import { identifier } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { primaryKeyOf } from '../catalog.js';
import { SUCCESS, type TableWork } from '../table-work.js';
import { newestDate, watermarkOf, type Watermark } from '../watermarks.js';

export function runRetention(work: TableWork): Promise<string> {
  return work.step('retention', async () => {
    const stored = await watermarkOf(work.control, work.table);
    await backUp(work);
    if (Number(stored.rtt_value) <= 0) return `Warning: ${work.table.name} has no rtt_value, and was skipped`;
    if (!stored.rtt_column)
      throw InputError.of('retention', `${work.table.name} has an rtt_value. Set its rtt_column in ctr_data_pipeline.`);
    const rows = await (stored.table_type === 'master' ? deleteByKey : deleteByDate)(work, stored);
    await work.log('retention', SUCCESS, { rows: String(rows), dataDate: stored.data_date });
    return work.success('retention', rows);
  });
}

const keptFrom = (base: string, { rtt_value }: Watermark): string =>
  `date_trunc('month', ${base} - interval '${Number(rtt_value)} months')::date`;

async function deleteByDate({ control, table, date }: TableWork, stored: Watermark): Promise<number> {
  const base =
    control.parameters.data_retention_mode === 'data_date' ? await newestDate(control, table.name, stored) : date;
  return control.count(
    `DELETE FROM ${control.at(table.name)} WHERE (${stored.rtt_column})::date < ${keptFrom('$1::date', stored)}`,
    base,
  );
}

/** Each key counts from its own newest date, and so keeps its latest row. */
function deleteByKey({ control, table }: TableWork, stored: Watermark): Promise<number> {
  const declared = table.create.primary_key_dummy.length > 0 ? table.create.primary_key_dummy : primaryKeyOf(table);
  const key = declared.filter((column) => column !== stored.rtt_column?.toLowerCase());
  if (declared.length === 0)
    throw InputError.of(
      'retention',
      `${table.name} is a master table, so retention needs its primary_key or primary_key_dummy.`,
    );
  const [name, day] = [control.at(table.name), `(${stored.rtt_column})::date`];
  return control.count(
    `DELETE FROM ${name} WHERE (tableoid, ctid) IN (
       SELECT part, place FROM (SELECT tableoid AS part, ctid AS place, ${day} AS day,
         max(${day}) OVER (${key.length > 0 ? `PARTITION BY ${key.map(identifier).join(', ')}` : ''}) AS newest FROM ${name}) dated
       WHERE day < ${keptFrom('newest', stored)})`,
  );
}

/** An earlier backup gains the rows that it lacks. Replacing it would lose those that retention has deleted since. */
async function backUp(work: TableWork): Promise<void> {
  const { control, table, fields } = work;
  const named = (given = 'N', usual: string): string => (given === 'N' ? usual : given === 'Y' ? `${usual}_bk` : given);
  const schema = named(fields.backup_schema, control.settings.AI_SCHEMA);
  const [source, backup] = [
    control.at(table.name),
    `${identifier(schema)}.${identifier(named(fields.backup_table, table.name))}`,
  ];
  if ([fields.backup_schema, fields.backup_table].every((given = 'N') => given === 'N')) return;
  await control.rows(
    `CREATE SCHEMA IF NOT EXISTS ${identifier(schema)}; CREATE TABLE IF NOT EXISTS ${backup} (LIKE ${source})`,
  );
  const rows = await control.count(
    `INSERT INTO ${backup} SELECT (line::${backup}).* FROM (SELECT (kept.*)::text AS line FROM ${source} kept EXCEPT ALL SELECT (kept.*)::text FROM ${backup} kept) lacking`,
  );
  await work.log('backup', SUCCESS, { rows: String(rows) });
}
