import { createReadStream } from 'node:fs';
import { parquetFile } from '@lakegate/engine';
import {
  checkColumnCount,
  isArchive,
  sourceColumn,
  withoutFooter,
  withPartitionFolders,
  type Source,
  type SourceColumn,
} from '@lakegate/readers';
import {
  findColumn,
  matchedNames,
  sheetOptions,
  uniqueNames,
  type Named,
  type ReadingOptions,
  type Spelling,
} from '@lakegate/schema';
import { sha256Of } from '@lakegate/storage';
import type { LoadedFile } from '@lakegate/tables';
import pMap from 'p-map';
import { inputFileOf, type DataFile } from './commit-files.js';
import type { ReadingJob } from './job.js';
import { maskedSource } from './masking/masked-source.js';
import type { Mask } from './masking/masks.js';
import { isExportOfQuarantine, QUARANTINE_COLUMNS } from './quarantine-columns.js';

export interface InputColumn extends SourceColumn {
  /** Its name in the source's SQL. */
  sql: string;
  /** As the file has it; for a blank one, the made-up name. */
  header: string;
  isUnnamed: boolean;
}

/** One table's worth of one file, read the quick way for as long as that works. */
export class Input {
  source: Source;
  columns: InputColumn[];
  /** The same before masking. */
  readonly clear: { source: Source; columns: InputColumn[] };
  /** Set once the rows have been read with their places. */
  located?: string;
  hasBrokenRows = false;
  /** The local path of the numbers of rows that an earlier load quarantined. */
  leftOut?: string;
  /** How an earlier load read its columns, by column key. */
  spellings?: Map<string, Spelling>;
  /** What an earlier load recorded of its originals. */
  checksums?: string[];
  /** As the reader gave it. */
  private whole!: Source;

  constructor(
    private readonly job: ReadingJob,
    readonly file: DataFile,
    source: Source,
    readonly options: ReadingOptions,
    private readonly masks: Mask[],
  ) {
    checkColumnCount(source.columns.length, { file: file.name });
    const declared = options.headerRow === 0 && options.names?.length === source.columns.length ? options.names : [];
    const columns = source.columns.map((column, index) => {
      const name = column.name || (declared[index] ?? '');
      return { header: name, sql: sourceColumn(index), isUnnamed: !name.trim(), ...column, name };
    });
    // The geometry has first claim on its name.
    const claimants = columns.toSorted((a, b) => Number(b.isGeometry ?? false) - Number(a.isGeometry ?? false));
    const names = uniqueNames(claimants.map(({ name }) => name));
    for (const [index, column] of claimants.entries()) {
      column.name = names[index]!;
      if (column.isUnnamed) column.header = column.name;
    }
    const own = isExportOfQuarantine(names)
      ? columns.filter(({ name }) => !QUARANTINE_COLUMNS.includes(name))
      : columns;
    this.clear = { source, columns: own };
    ({ source: this.source, columns: this.columns } = maskedSource(job, { ...this.clear, options }, masks));
  }

  static async open(job: ReadingJob, files: DataFile[], options: ReadingOptions, masks: Mask[]): Promise<Input[]> {
    const context = { session: job.session, options, newPath: () => job.workspace.newPath() };
    const open = async (file: DataFile): Promise<Input[]> => {
      const sources = await job.readers.open(file.place, await inputFileOf(file), context);
      return pMap(sources, (source) => Input.of(job, file, source, options, masks), { concurrency: 1 });
    };
    return (await pMap(files, open, { concurrency: 4 })).flat();
  }

  private static async of(
    job: ReadingJob,
    file: DataFile,
    whole: Source,
    ofFile: ReadingOptions,
    masks: Mask[],
  ): Promise<Input> {
    const options = sheetOptions(ofFile, whole.sheet);
    const source = await withoutFooter(whole, options.footer, { session: job.session, file: file.name });
    const input = new Input(job, file, withPartitionFolders(source, file.place), options, masks);
    input.whole = whole;
    return input;
  }

  /** The same input under options that differ only in `lateOptions`. */
  with(options: ReadingOptions): Promise<Input> {
    return Input.of(this.job, this.file, this.whole, options, this.masks);
  }

  hasColumn(name: string): boolean {
    return findColumn(this.clear.columns, name) !== undefined;
  }

  hasNamesOf({ columns }: Input): boolean {
    const isSame = ({ name, isUnnamed }: InputColumn, at: number): boolean =>
      name === columns[at]!.name && isUnnamed === columns[at]!.isUnnamed;
    return this.columns.length === columns.length && this.columns.every(isSame);
  }

  /** Gives the inputs' columns the names that the table, or an earlier input, has for the same headers. */
  static alignNames(inputs: Input[], stored: Named[]): void {
    const known = new Map(stored.map((column) => [column.name, column]));
    let last: { headers: string; names: string[] } | undefined;
    for (const input of inputs) {
      const { job, clear, options, masks } = input;
      // Thousands of files may have one header.
      const headers = JSON.stringify(clear.columns, ['name', 'header']);
      if (last?.headers !== headers) last = { headers, names: matchedNames(clear.columns, [...known.values()]) };
      for (const [index, name] of last.names.entries()) {
        const column = Object.assign(clear.columns[index]!, { name });
        if (!known.has(name)) known.set(name, column);
      }
      // Masks go by name.
      ({ source: input.source, columns: input.columns } = maskedSource(job, { ...clear, options }, masks));
    }
  }

  /** The file, and the sheet if it has several. */
  get label(): string {
    return this.source.part === undefined ? this.file.name : `${this.file.name} (sheet ${this.source.part})`;
  }

  get record(): LoadedFile {
    const parts = [this.file, ...(this.file.companions ?? [])];
    return {
      name: this.file.name,
      part: this.source.part,
      originals: [...new Set(parts.map(({ original }) => original))],
    };
  }

  async sha256(): Promise<string> {
    const { file, job } = this;
    const isUpload = !file.companions && !isArchive(file.original.path);
    const noted = isUpload && (await job.checksumOf?.(file.original));
    if (noted) return noted;
    const paths = await Promise.all([file, ...(file.companions ?? [])].map((part) => part.localPath()));
    return sha256Of(
      paths.map((path) => createReadStream(path, { highWaterMark: Math.min(file.size + 1024, 1 << 20) })),
    );
  }

  /** Runs a query over the rows that are not broken. One that does more than sample them says with `countOf` how many it got. */
  async query<Result>(
    run: (rows: string) => Promise<Result>,
    countOf?: (result: Result) => number | undefined,
  ): Promise<Result> {
    while (!this.located && !this.leftOut && this.source.rows) {
      try {
        const result = await run(this.source.rows);
        const count = countOf?.(result);
        if (count === undefined || (await this.source.hasRows?.(count)) !== false) return result;
        break;
      } catch (error) {
        if (!this.source.blames?.(error as Error)) throw error;
        if (!(await this.source.adaptTo?.(error as Error))) break;
      }
    }
    return run(`(FROM ${await this.locate()} WHERE fault IS NULL)`);
  }

  async locate(): Promise<string> {
    if (this.located) return this.located;
    const all = await this.source.locate();
    this.located = this.leftOut ? withoutRows(all, parquetFile(this.leftOut)) : all;
    this.hasBrokenRows = (await this.job.session.count(`(FROM ${this.located} WHERE fault IS NOT NULL LIMIT 1)`)) > 0;
    return this.located;
  }
}

/** The order of rows decides which of a key's wins, and a join would lose it. */
export function withoutRows(located: string, numbers: string): string {
  return `(FROM ${located} ANTI JOIN ${numbers} USING (row) ORDER BY row)`;
}
