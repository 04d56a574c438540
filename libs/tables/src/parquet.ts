import { randomBytes } from 'node:crypto';
import { exactPath, identifier, literal, QUICK_PARQUET, type Session } from '@lakegate/engine';
import { childrenOf, type ColumnStatistics, type Field, type WrittenFile } from '@lakegate/iceberg';
import { duckdbType } from '@lakegate/schema';

/** In SQL a field goes by its id, so users' names never meet DuckDB's own. */
export function columnOf({ id }: Pick<Field, 'id'>): string {
  return `f${id}`;
}

export function columnsOf(fields: readonly Field[]): string {
  return fields.map(columnOf).join(', ');
}

/**
 * Parquet files as a relation, with `file_index` and `file_row_number`. Columns are matched by field id, as
 * Iceberg requires; a file that lacks one gives nulls.
 */
export function readParquet(paths: readonly string[], fields: readonly Field[]): string {
  const columns = fields.map((field) => ({ key: field.id, name: columnOf(field), type: duckdbType(field.type) }));
  return readColumns(paths, columns);
}

export interface ParquetColumn {
  /** A field id, or the SQL literal of a name in the files. */
  key: number | string;
  name: string;
  type: string;
}

export function readColumns(paths: readonly string[], columns: ParquetColumn[]): string {
  const schema = columns.map(
    ({ key, name, type }) => `${key}: {name: '${name}', type: ${literal(type)}, default_value: NULL}`,
  );
  return `read_parquet([${paths.map(exactPath).join(', ')}], hive_partitioning = false, schema = MAP {${schema.join(', ')}})`;
}

/**
 * A struct column of a scan with a `schema`, read whole. Asked for one of its fields, DuckDB 2.0 would take whatever
 * a file has at that field's place, or crash where an older file has fewer fields.
 */
export function wholeStruct(column: string): string {
  return `CASE WHEN ${column} IS NOT NULL THEN ${column} END`;
}

const ROW_GROUP_BYTES = 32 << 20;
const MOST_ROW_GROUP_ROWS = 122_880;

export interface CopyStatistics {
  filename: string;
  partition_keys: { value: string }[];
  count: string;
  file_size_bytes: string;
  column_statistics: { key: string; value: { key: string; value: string }[] }[];
}

export interface ParquetJob {
  /** A query with a column for each field, named by `columnOf`. Its order is kept. */
  rows: string;
  fields: readonly Field[];
  path: string;
  /** Rows wait in memory until their group is full, so wide rows get smaller groups. */
  bytesPerRow?: number;
}

export async function writeParquet(session: Session, job: ParquetJob): Promise<WrittenFile> {
  return describe(job.fields, (await copy(session, job))[0]!);
}

/** Writes a folder of files, by the integer in the rows' column `share`. Their order is not kept. */
export async function writeShares(
  session: Session,
  job: ParquetJob,
): Promise<(WrittenFile & { share: number; path: string })[]> {
  return (await copy(session, job, `share_${randomBytes(8).toString('hex')}`)).map((written) => ({
    ...describe(job.fields, written),
    share: Number(written.partition_keys[0]!.value),
    path: written.filename,
  }));
}

function copy(session: Session, job: ParquetJob, share?: string): Promise<CopyStatistics[]> {
  const { rows, fields, path, bytesPerRow = 0 } = job;
  const named = fields.map((field) => `${columnOf(field)} AS ${identifier(field.name)}`);
  if (share) named.push(`share AS ${share}`);
  const groupRows = Math.min(Math.ceil(ROW_GROUP_BYTES / (bytesPerRow + 16 * fields.length)), MOST_ROW_GROUP_ROWS);
  return session.rows<CopyStatistics>(
    `COPY (SELECT ${named.join(', ')} FROM (${rows})) TO ${literal(path)} (${QUICK_PARQUET}, RETURN_STATS,
       FIELD_IDS {${fieldIds(fields)}}, COMPRESSION snappy, ROW_GROUP_SIZE ${groupRows}
       ${share ? `, PARTITION_BY (${share}), OVERWRITE true` : ''})`,
  );
}

function describe(fields: readonly Field[], written: CopyStatistics): WrittenFile {
  const statistics = new Map(written.column_statistics.map(({ key, value }) => [key, value]));
  return {
    rows: Number(written.count),
    bytes: Number(written.file_size_bytes),
    columns: fields.flatMap(({ id, name, type }): ColumnStatistics | [] => {
      if (typeof type !== 'string') return [];
      const text = (statistic: string): string | undefined =>
        statistics.get(identifier(name))?.find(({ key }) => key === statistic)?.value;
      const number = (statistic: string): number | undefined => (text(statistic) ? Number(text(statistic)) : undefined);
      const counts = { bytes: number('column_size_bytes'), nulls: number('null_count'), nans: number('nan_count') };
      return { id, type, ...counts, min: text('min'), max: text('max') };
    }),
  };
}

function fieldIds(fields: readonly Pick<Field, 'id' | 'name' | 'type'>[]): string {
  const idsOf = ({ id, type }: (typeof fields)[number]): string =>
    typeof type === 'string' ? String(id) : `{__duckdb_field_id: ${id}, ${fieldIds(childrenOf(type))}}`;
  return fields.map((field) => `${identifier(field.name)}: ${idsOf(field)}`).join(', ');
}
