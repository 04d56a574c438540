import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { identifier, literal, QUICK_PARQUET, type Session } from '@lakegate/engine';
import { counted, shown } from '@lakegate/errors';
import { MOST_PARTITIONS_PER_LOAD, type CopyStatistics } from '@lakegate/tables';
import { stringify } from 'lossless-json';
import pMap from 'p-map';
import type { DeltaFolder, TableFile } from './folder.js';
import type { Layout } from './layout.js';
import { sqlType, type DeltaField } from './schema.js';

export interface NewFile extends TableFile {
  partitionValues: Record<string, string | null>;
  stats: string;
}

/** Tells what a write of Lakegate's has left from other people's files. */
export const OWN_FILE = /(^|\/)part-lakegate-[\da-f-]{36}\.snappy\.parquet$/;

const FILE_BYTES = 256 << 20;
const LONGEST_FOLDER_NAME = 120;

const TIME_FORMATS: Record<string, string | undefined> = {
  date: '%Y-%m-%d',
  timestamp: '%Y-%m-%dT%H:%M:%S.%fZ',
  timestamp_ntz: '%Y-%m-%d %H:%M:%S.%f',
};

/** Stores the rows under new names. No reader sees them until a commit names them. */
export async function writeDataFiles(rows: string, layout: Layout, folder: DeltaFolder): Promise<NewFile[]> {
  const { location, context, prefix } = folder;
  const { fields, partitionColumns } = layout;
  const { written, partitions } = await folder.session(async (session) => {
    const copy = (query: string, options = ''): Promise<CopyStatistics[]> =>
      session.rows(
        `COPY (${query}) TO ${literal(context.task.workspace.newPath())} (${QUICK_PARQUET}, COMPRESSION snappy, RETURN_STATS,
           FILE_SIZE_BYTES ${FILE_BYTES}, OVERWRITE true ${options})`,
      );
    if (partitionColumns.length === 0) return { written: await copy(rows), partitions: [] };
    const texts = `[${partitionColumns.map((name) => partitionText(name, layout, folder)).join(', ')}]`;
    const partitions = await listPartitions(session, `SELECT ${texts} AS texts FROM (${rows})`, layout, folder);
    // DuckDB would name folders after the values, and those may be too long for that.
    const share = `share_${randomUUID().slice(0, 8)}`;
    const query = `SELECT batch.* EXCLUDE (${partitionColumns.map(identifier).join(', ')}), ${share}
                   FROM (${rows}) AS batch JOIN partitions AS known (${share}, ${share}_texts) ON ${texts} = ${share}_texts`;
    return { written: await copy(query, `, PARTITION_BY (${share})`), partitions };
  });

  const store = async (file: CopyStatistics): Promise<NewFile> => {
    const texts = partitions[Number(file.partition_keys?.[0]?.value)] ?? [];
    const values = partitionColumns.map((name, index) => [name, texts[index] ?? null] as const);
    const path = [...values.flatMap(folderName), `part-lakegate-${randomUUID()}.snappy.parquet`].join('/');
    const size = Number(file.file_size_bytes);
    await location.storage.write(prefix + path, createReadStream(file.filename), { size });
    return { path, size, partitionValues: Object.fromEntries(values), stats: statisticsOf(file, fields) };
  };
  const filled = written.filter(({ count }) => Number(count) > 0);
  return pMap(filled, store, { concurrency: 4, signal: context.task.signal });
}

/** SQL for a partition value as the log spells it. Where the log cannot hold the value, it gives empty text. */
function partitionText(name: string, { fields, partitionColumns }: Layout, folder: DeltaFolder): string {
  const [{ type }, column] = [fields.find((field) => field.name === name)!, identifier(name)];
  if (partitionColumns.length === fields.length)
    throw folder.refusal('cannot be partitioned by all its columns. Leave one out.');
  if (typeof type !== 'string' || ['binary', 'float', 'double', 'void'].includes(type))
    throw folder.refusal(`cannot be partitioned by ${shown(name)} of type ${sqlType(type)}. Choose another column.`);
  const format = TIME_FORMATS[type];
  if (!format) return `${column}::VARCHAR`;
  return `CASE WHEN year(${column}) BETWEEN 1 AND 9999 THEN strftime(${column}, '${format}') WHEN ${column} IS NOT NULL THEN '' END`;
}

/** The batch's partitions. They are also left in the session's table `partitions`, each with its place in this list. */
async function listPartitions(
  session: Session,
  query: string,
  { partitionColumns }: Layout,
  folder: DeltaFolder,
): Promise<(string | null)[][]> {
  await session.run(`CREATE TEMP TABLE partitions AS SELECT row_number() OVER () - 1 AS share, texts
                     FROM (SELECT DISTINCT texts FROM (${query}) LIMIT ${MOST_PARTITIONS_PER_LOAD + 1})`);
  const rows = await session.rows<{ texts: (string | null)[] }>('SELECT texts FROM partitions ORDER BY share');
  if (rows.length > MOST_PARTITIONS_PER_LOAD)
    throw folder.refusal(
      `would get more than ${counted(MOST_PARTITIONS_PER_LOAD, 'partition')} at once. Choose coarser ones.`,
    );
  const lost = partitionColumns.find((_name, index) => rows.some(({ texts }) => texts[index] === ''));
  if (lost === undefined) return rows.map(({ texts }) => texts);
  throw folder.refusal(
    `cannot be partitioned by ${shown(lost)}: Delta's partitions hold neither empty text nor years outside 1 to 9999. Make those values null, or choose another column.`,
  );
}

/** Folders are only a custom: readers take partition values from the log. */
function folderName([name, value]: readonly [string, string | null]): string[] {
  const text = `${encodeURIComponent(name)}=${value === null ? '__HIVE_DEFAULT_PARTITION__' : encodeURIComponent(value)}`;
  return text.length > LONGEST_FOLDER_NAME ? [] : [text];
}

/** Readers skip files by these, so bounds are given only for types that every reader takes exactly from JSON. */
function statisticsOf({ count, column_statistics }: CopyStatistics, fields: DeltaField[]): string {
  const byName = new Map(column_statistics.map(({ key, value }) => [key, value]));
  const each = (statistic: string, parse: (text: string, type: string) => unknown): object =>
    Object.fromEntries(
      fields.map(({ name, type }) => {
        const text = byName.get(identifier(name))?.find(({ key }) => key === statistic)?.value;
        return [name, text && typeof type === 'string' ? parse(text, type) : undefined];
      }),
    );
  const bound = (text: string, type: string): unknown => {
    if (['byte', 'short', 'integer', 'long'].includes(type)) return BigInt(text);
    return type === 'date' && /^\d{4}-\d\d-\d\d$/.test(text) ? text : undefined;
  };
  const [minValues, maxValues, nullCount] = [each('min', bound), each('max', bound), each('null_count', Number)];
  return stringify({ numRecords: Number(count), minValues, maxValues, nullCount })!;
}
