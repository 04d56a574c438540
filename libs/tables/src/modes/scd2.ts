import { counted } from '@lakegate/errors';
import { duckdbType } from '@lakegate/schema';
import type { Effect, Load } from '../load.js';
import { keepChanged, match, pairs, replaced, scanByKey, selectAll, storedOf } from '../pairing.js';
import { columnOf } from '../parquet.js';
import { Dimension } from '../dimension.js';

/** Every version of a key. A later version closes the current one; one that states the same date corrects it. */
export default async function scd2(load: Load): Promise<Effect> {
  const [dimension, scan] = [new Dimension(load), await scanByKey(load)];
  const [validFrom, validTo, isCurrent] = [
    dimension.field('validFrom'),
    dimension.field('validTo'),
    dimension.field('isCurrent'),
  ];
  // Rows from before the table became a dimension are current, and older than any.
  await match(load, scan, load.fields, `coalesce(${columnOf(isCurrent)}, true)`);
  const [from, storedFrom] = [dimension.date('validFrom'), storedOf(validFrom)];
  const counts = await keepChanged(load, `${dimension.differs} AND coalesce(${from} >= ${storedFrom}, true)`);
  const late = await load.writer.session.count(
    `${await pairs(load, load.fields)} WHERE ${dimension.differs} AND ${from} < ${storedFrom}`,
  );

  const asValidTo = (sql: string): string => `(${sql})::${duckdbType(validTo.type)}`;
  const keyHash = `sha1(concat_ws('_', ${load.key.map((field) => `${columnOf(field)}::VARCHAR`).join(', ')}))`;
  const opened = dimension.select({
    validFrom: from,
    keyHash,
    validTo: asValidTo("DATE '9999-12-31'"),
    isCurrent: 'true',
  });
  const closing = new Map([
    [validTo, asValidTo(`${from} - INTERVAL 1 DAY`)],
    [isCurrent, 'false'],
    [dimension.field('keyHash'), keyHash],
  ]);
  // A row without a date of its own corrects nothing, so it closes even a version of the same day.
  const closed = `${selectAll(load, (field) => closing.get(field) ?? storedOf(field))} FROM changed
                  WHERE copies IS NOT NULL AND coalesce(${columnOf(validFrom)} > ${storedFrom}, true)`;
  const { added, removed } = await load.writer.removeRows(scan, replaced(load));
  return {
    ...{ ...counts, deleted: 0, removed },
    added: [...(await load.addRows(`${closed} UNION ALL ${opened}`)), ...added],
    notices:
      late > 0
        ? [
            `${counted(late, 'row')} had an earlier valid_from than the current version of its key, and changed nothing.`,
          ]
        : [],
  };
}
