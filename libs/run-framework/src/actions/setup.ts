import { prepareControlTables } from '../prepare.js';
import { SUCCESS, type TableWork } from '../table-work.js';
import { createTable, loadInitialRows } from '../tables.js';
import { NO_DATA_DATE, register, storeWatermark } from '../watermarks.js';

const PREFIXES: Record<string, string> = { A: 'ai_', S: 'src_', I: 'imp_', C: 'ctr_' };

export async function runSetup(work: TableWork): Promise<string> {
  const { control, table, fields } = work;
  const selects = (letters = 'N'): boolean =>
    letters === 'Y' || [...letters].some((letter) => table.name.startsWith(PREFIXES[letter] ?? ' '));
  const cascade = fields.cascade === 'Y' ? 'CASCADE' : '';
  if (cascade) control.require('permission_force_delete', 'cascade');
  const [onlyDrops, startsAfresh] = [fields.drop_table === 'Y', selects(fields.drop_before_create)];

  const [what, rows] = await work.step('setup', async (): Promise<[string, number]> => {
    if (fields.drop_schema === 'Y') {
      await control.rows(`DROP SCHEMA IF EXISTS ${control.settings.AI_SCHEMA} ${cascade}`);
      return ['schema dropped', 0];
    }
    if (onlyDrops || startsAfresh) {
      await storeWatermark(control, table.name, {
        data_date: control.parameters.data_setup_initial_date || NO_DATA_DATE,
      });
      await control.rows(`DROP TABLE IF EXISTS ${control.at(table.name)} ${cascade}`);
    }
    if (onlyDrops) return ['dropped', 0];
    const isThere = await control.exists(table.name);
    if (!isThere) await createTable(control, table);
    const seeded =
      startsAfresh && selects(fields.initial_data) ? await loadInitialRows(control, table, work.values) : undefined;
    await register(control, table);
    if (seeded !== undefined) await work.log('initial', SUCCESS, { rows: String(seeded) });
    return [isThere ? 'already there' : 'created', seeded ?? 0];
  });
  // It may have dropped one of those.
  await prepareControlTables(control);
  return work.success(what, rows);
}
