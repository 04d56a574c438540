import { unescape } from 'node:querystring';
import { literal } from '@lakegate/engine';
import { findColumn } from '@lakegate/schema';
import { isPartFile } from './job-output.js';
import { sourceColumn, type Source } from './reader.js';

const PARTITION_FOLDER = /^([^=]+)=(.*)$/s;
export const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

export function isPartitionFolder(name: string): boolean {
  return PARTITION_FOLDER.test(name);
}

/** Whether a job wrote this file as one of a table's many. */
export function isTablePart(path: string): boolean {
  return path.endsWith('.parquet') && (isPartFile(path) || path.split('/').some(isPartitionFolder));
}

/** Hive and Spark leave partition columns out of their files, and name folders such as `year=2024` instead. */
export function withPartitionFolders(own: Source, path: string): Source {
  // A table's older parts lack the columns that it gained later.
  const source = isTablePart(path) ? { ...own, sparse: true } : own;
  const partitions = path
    .split('/')
    .slice(0, -1)
    .filter(isPartitionFolder)
    .map(
      (folder) =>
        PARTITION_FOLDER.exec(folder)!
          .slice(1)
          .map((part) => unescape(part)) as [string, string],
    )
    .filter(([name]) => !findColumn(source.columns, name));
  if (partitions.length === 0) return source;
  const cells = partitions.map(
    ([, value], index) =>
      `${[NULL_PARTITION, ''].includes(value) ? 'NULL::VARCHAR' : literal(value)} AS ${sourceColumn(source.columns.length + index)}`,
  );
  const extended = (rows: string): string => `(SELECT *, ${cells.join(', ')} FROM ${rows})`;
  return {
    ...source,
    columns: [...source.columns, ...partitions.map(([name]) => ({ name, isPartition: true }))],
    joinable: undefined,
    rows: source.rows && extended(source.rows),
    locate: async () => extended(await source.locate()),
  };
}
