import { randomUUID } from 'node:crypto';
import { InputError, type Notice } from '@lakegate/errors';
import type { Ingestion, Space } from '@lakegate/events';
import { NO_CONTRACT, type ReadingOptions } from '@lakegate/schema';
import type { DatasetFile } from '@lakegate/storage';
import { commitFiles, dataFiles } from './commit-files.js';
import { Input } from './input.js';
import type { ReadingJob } from './job.js';
import { StoredTable } from './stored-table.js';
import { TableColumns } from './table-columns.js';
import { checkAlike, type TablePlan } from './table-plan.js';
import { TypedRows } from './typed-rows.js';
import { writeTable } from './write-table.js';

/** Files that belong to no commit, and are read as a commit's are. */
export interface LooseFiles {
  /** For messages. */
  name: string;
  files: DatasetFile[];
  fetch: (file: DatasetFile) => Promise<string>;
  reading: ReadingOptions;
  /** Columns whose format gives no type stay text. */
  staysText: boolean;
}

/** Typed Parquet, with the same columns in each. */
export interface TypedFile {
  original: DatasetFile;
  path: string;
}

export async function typedFiles(
  { organization, space }: Space,
  tools: Pick<ReadingJob, 'readers' | 'session' | 'workspace'>,
  { name, files, fetch, reading, staysText }: LooseFiles,
): Promise<{ files: TypedFile[]; notices: Notice[] }> {
  const ingestion: Ingestion = {
    ...{ organization, space, version: 1, id: randomUUID(), rootDir: name, attempt: 1, sequence: 0, userName: '' },
    ...{ role: 'supplier', origin: 'gateway', skipsValidation: false, generatesMetadata: false, makesTables: true },
    options: { dryRun: true },
  };
  const job: ReadingJob = { ...tools, ingestion, notices: [] };
  const found = dataFiles(await commitFiles(files, fetch, job.workspace), job.notices);
  const inputs = await Input.open(job, found, reading, []);
  if (inputs.length === 0) return { files: [], notices: job.notices };
  const stored = StoredTable.absent({ namespace: 'dataset', name });
  Input.alignNames(inputs, []);
  checkAlike(stored, inputs);

  const untyped = staysText ? inputs[0]!.columns.filter(({ type, isPartition }) => !type && !isPartition) : [];
  const step = { ingestionId: ingestion.id, rootDir: name, reading, at: new Date().toISOString(), key: [] };
  const plan: TablePlan = {
    ...{ stored, origin: name, startsAfresh: false },
    contract: { ...NO_CONTRACT, columns: untyped.map((column) => ({ name: column.name, type: 'string' })) },
    // A step for each, or small files would be joined.
    steps: inputs.map((input) => ({ ...step, mode: 'append', onError: 'reject', inputs: [input] })),
  };
  const columns = new TableColumns(plan, ingestion);
  const { parts, report } = await writeTable(job, plan, columns, new TypedRows(job, columns, inputs));
  if (report.badRows > 0) throw new InputError(report.examples.slice(0, 20));
  return {
    files: [...parts].map(([{ file }, { path }]) => ({ original: file.original, path })),
    notices: [...job.notices, ...columns.notices.map((message) => ({ message }))],
  };
}
