import type { Effect, Load } from '../load.js';
import { match, mergedOf, pairs, scanByKey, selectAll } from '../pairing.js';
import { columnsOf } from '../parquet.js';
import append from './append.js';

/** The batch's rows replace the stored ones of their keys, in whichever partition those lie. */
export default async function merge(load: Load): Promise<Effect> {
  const { writer } = load;
  if (load.key.length === 0) return append(load);
  const lacking = load.fields.filter((field) => !load.given.includes(field));
  const scan = await scanByKey(load, writer.rewritesFiles ? undefined : [...load.key, ...lacking]);
  if (scan.dataFiles.length === 0) return append(load);
  await match(load, scan, lacking);
  const updated = await writer.session.count(`(SELECT DISTINCT ${columnsOf(load.key)} FROM matched)`);
  if (updated === 0) return append(load);

  const { added, removed } = await writer.removeRows(scan, 'matched');
  const rows =
    lacking.length === 0
      ? await writer.addStaged(load.batch.files)
      : await load.addRows(`${selectAll(load, (field) => mergedOf(load, field))} FROM ${await pairs(load, lacking)}`);
  return { added: [...rows, ...added], removed, inserted: load.rowCount - updated, updated, deleted: 0 };
}
