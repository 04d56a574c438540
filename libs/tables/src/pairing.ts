import { prune, type Field } from '@lakegate/iceberg';
import type { Load } from './load.js';
import { columnOf, columnsOf } from './parquet.js';
import type { TableScan } from './scan.js';

/** In a pair, the stored row's value of a field. The batch's goes by `columnOf`. */
export const storedOf = ({ id }: Field): string => `s${id}`;

export function scanByKey(load: Load, only?: Field[]): Promise<TableScan> {
  return load.scan((files) => prune(load.writer.draft.metadata, files, load.keyFilters), only);
}

/** Makes the temporary table `matched`: the stored rows that have a key of the batch, with some fields. */
export async function match(load: Load, scan: TableScan, fields: Field[], where = 'true'): Promise<void> {
  const incoming = await load.incoming();
  // The OFFSET keeps DuckDB from moving this join after that with the deletes.
  const rows = scan.rows(
    [...new Set([...load.key, ...fields])],
    (stored) =>
      `(FROM (FROM ${stored} WHERE ${where}) s SEMI JOIN ${incoming} b ON ${load.sameKey('s', 'b')} OFFSET 0)`,
  );
  await load.writer.session.run(`CREATE OR REPLACE TEMP TABLE matched AS FROM ${rows}`);
}

/**
 * Each row of the batch beside its match. `copies` is null for a new key, and above 1 where appends have repeated
 * it; the latest then stands for them.
 */
export async function pairs(load: Load, storedFields: Field[]): Promise<string> {
  const latest = `SELECT *, count(*) OVER same AS copies FROM matched WINDOW same AS (PARTITION BY ${columnsOf(load.key)})
                  QUALIFY row_number() OVER (same ORDER BY file DESC, position DESC) = 1`;
  const stored = storedFields.map((field) => `s.${columnOf(field)} AS ${storedOf(field)}`);
  return `(SELECT ${['b.*', 'copies', ...stored].join(', ')}
           FROM ${await load.incoming()} b LEFT JOIN (${latest}) s ON ${load.sameKey('b', 's')})`;
}

/** A field's value after the load: columns that the batch lacks keep their stored values. */
export function mergedOf(load: Load, field: Field): string {
  return load.given.includes(field) ? columnOf(field) : storedOf(field);
}

export function differsIn(fields: Field[]): string {
  return `(${['false', ...fields.map((field) => `${columnOf(field)} IS DISTINCT FROM ${storedOf(field)}`)].join(' OR ')})`;
}

export function selectAll(load: Load, valueOf: (field: Field) => string): string {
  return `SELECT ${load.fields.map((field) => `${valueOf(field)} AS ${columnOf(field)}`).join(', ')}`;
}

/** Makes the temporary table `changed` of the pairs that are new or meet a condition, and counts them. */
export async function keepChanged(load: Load, condition: string): Promise<{ inserted: number; updated: number }> {
  const { session } = load.writer;
  await session.run(
    `CREATE OR REPLACE TEMP TABLE changed AS FROM ${await pairs(load, load.fields)} WHERE copies IS NULL OR (${condition})`,
  );
  const inserted = await session.count('changed WHERE copies IS NULL');
  return { inserted, updated: (await session.count('changed')) - inserted };
}

/** The stored rows that those in `changed` replace. */
export function replaced(load: Load): string {
  return `(SELECT file, position FROM matched s SEMI JOIN changed b ON ${load.sameKey('s', 'b')})`;
}
