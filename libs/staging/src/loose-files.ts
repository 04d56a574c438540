import { InputError } from '@lakegate/errors';
import { NO_CONTRACT, type ReadingOptions } from '@lakegate/schema';
import type { DatasetFile } from '@lakegate/storage';
import { commitFiles, dataFiles } from './commit-files.js';
import { Input } from './input.js';
import type { Job } from './job.js';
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
  job: Job,
  { name, files, fetch, reading, staysText }: LooseFiles,
): Promise<TypedFile[]> {
  const inputs = await Input.open(job, dataFiles(await commitFiles(files, fetch, job.workspace)), reading, []);
  if (inputs.length === 0) return [];
  const stored = StoredTable.absent(job, { namespace: 'dataset', name });
  Input.alignNames(inputs, []);
  checkAlike(stored, inputs);

  const untyped = staysText ? inputs[0]!.columns.filter(({ type, isPartition }) => !type && !isPartition) : [];
  const { id: ingestionId, rootDir } = job.ingestion;
  const step = { ingestionId, rootDir, reading, at: new Date().toISOString(), key: [] };
  const plan: TablePlan = {
    ...{ stored, origin: name, startsAfresh: false },
    contract: { ...NO_CONTRACT, columns: untyped.map((column) => ({ name: column.name, type: 'string' })) },
    // A step for each, or small files would be joined.
    steps: inputs.map((input) => ({ ...step, mode: 'append', onError: 'reject', inputs: [input] })),
  };
  const columns = new TableColumns(plan, job.ingestion);
  const { parts, report } = await writeTable(job, plan, columns, new TypedRows(job, columns, inputs));
  if (report.badRows > 0) throw new InputError(report.examples.slice(0, 20));
  job.notices.push(...columns.notices.map((message) => ({ message })));
  return [...parts].map(([{ file }, { path }]) => ({ original: file.original, path }));
}
