import { identifier, literalList, type Session } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import {
  Content,
  prune,
  sum,
  type Field,
  type Filter,
  type LiveFile,
  type LiveFiles,
  type TableDraft,
  type TableFiles,
  type TableMetadata,
} from '@lakegate/iceberg';
import { duckdbType } from '@lakegate/schema';
import { PARALLEL_REQUESTS, type Workspace } from '@lakegate/storage';
import pMap from 'p-map';
import { dataReaderOf, type DataReader } from './data-reader.js';
import { excerptOf } from './excerpt.js';
import { columnOf, readParquet } from './parquet.js';

/** The reserved columns of a position delete file. */
export const DELETED_PATH: Field = { id: 2_147_483_546, name: 'file_path', required: true, type: 'string' };
export const DELETED_POSITION: Field = { id: 2_147_483_545, name: 'pos', required: true, type: 'long' };

/** The one data file that a delete file is for, if its manifest tells. */
export function targetOf({ lower_bounds, upper_bounds, referenced_data_file }: LiveFile): string | undefined {
  const [lower, upper] = [lower_bounds, upper_bounds].map(
    (bounds) => bounds?.find(({ key }) => key === DELETED_PATH.id)?.value,
  );
  return referenced_data_file ?? (lower && upper?.equals(lower) ? lower.toString() : undefined);
}

/** Some data files, with the delete files that may bear on them. */
export function withDeletes(data: LiveFile[], deletes: LiveFile[]): LiveFiles {
  const uris = new Set<string | undefined>([undefined, ...data.map(({ file_path }) => file_path)]);
  return { data, deletes: data.length > 0 ? deletes.filter((file) => uris.has(targetOf(file))) : [] };
}

/** Undefined where only reading the delete files can tell: another engine's may overlap, or name files that are gone. */
export function knownRowCount(live: LiveFiles): number | undefined {
  const { data, deletes } = withDeletes(live.data, live.deletes);
  const targets = new Set(deletes.map(targetOf));
  if (targets.has(undefined) || targets.size < deletes.length) return undefined;
  return sum(data, 'record_count') - sum(deletes, 'record_count');
}

/** A table's current rows, ready for DuckDB. */
export class TableScan {
  constructor(
    readonly dataFiles: LiveFile[] = [],
    readonly deleteFiles: LiveFile[] = [],
    private readonly dataPaths: string[] = [],
    private readonly deletePaths: string[] = [],
    private readonly readData?: DataReader,
    private readonly only?: readonly Field[],
  ) {}

  /** Filters only leave out files: the rows of the others are all there. */
  static async open(
    files: TableFiles,
    table: TableMetadata,
    workspace: Workspace,
    filters: Filter[] = [],
  ): Promise<TableScan> {
    const { data, deletes } = await files.liveFiles(table);
    return TableScan.of({ files, metadata: table }, { data: prune(table, data, filters), deletes }, workspace);
  }

  /** With `only`, no other field can be read, and a remote store need not send its values. */
  static async of(
    { files, metadata }: Pick<TableDraft, 'files' | 'metadata'>,
    live: LiveFiles,
    workspace: Workspace,
    only?: readonly Field[],
  ): Promise<TableScan> {
    const { data, deletes } = withDeletes(live.data, live.deletes);
    if (
      [...data, ...deletes].some(
        (file) => file.content === Content.equalityDeletes || !/^parquet$/i.test(file.file_format),
      )
    ) {
      const cause = 'The table has equality deletes or files other than Parquet.';
      throw InputError.of('unsupported-table', `${cause} Compact it with the engine that wrote them.`);
    }
    const paths = await pMap(
      [...data, ...deletes],
      (file) => workspace.pathOf({ key: files.keyOf(file.file_path) }, only && excerptOf(file, only)),
      PARALLEL_REQUESTS,
    );
    const dataPaths = paths.slice(0, data.length);
    return new TableScan(
      data,
      deletes,
      dataPaths,
      paths.slice(data.length),
      await dataReaderOf(metadata, data, dataPaths),
      only,
    );
  }

  get paths(): string[] {
    return [...this.dataPaths, ...this.deletePaths];
  }

  /** A relation of the `file` and `position` of the rows that are deleted. */
  get deleted(): string {
    if (this.deletePaths.length === 0) return '(SELECT 0 AS file, 0::BIGINT AS position LIMIT 0)';
    const uris = literalList(this.dataFiles.map(({ file_path }) => file_path));
    return `(SELECT (ordinal - 1)::INTEGER AS file, ${columnOf(DELETED_POSITION)} AS position
             FROM ${readParquet(this.deletePaths, [DELETED_PATH, DELETED_POSITION])}
             JOIN unnest(${uris}) WITH ORDINALITY AS files (uri, ordinal) ON uri = ${columnOf(DELETED_PATH)})`;
  }

  /**
   * A relation of the fields, with each row's `file` (an index into `dataFiles`) and `position`. `narrowed` leaves rows
   * out before the deletes are looked up, which is the dearer step.
   */
  rows(fields: readonly Field[], narrowed = (rows: string): string => rows): string {
    if (this.dataPaths.length === 0) {
      const nulls = fields.map((field) => `NULL::${duckdbType(field.type)} AS ${columnOf(field)}`);
      return `(SELECT ${nulls.join(', ')}, 0 AS file, 0::BIGINT AS position LIMIT 0)`;
    }
    const unfetched = fields.find(({ id }) => this.only?.every((field) => field.id !== id));
    if (unfetched) throw new Error(`This scan was opened without the column ${unfetched.name}.`);
    const stored = narrowed(`(${this.readData!(fields)})`);
    return this.deletePaths.length === 0 ? stored : `(FROM ${stored} ANTI JOIN ${this.deleted} USING (file, position))`;
  }

  /** A query for the fields under their names, and further expressions over `file` and `position`. */
  named(fields: readonly Field[], ...others: string[]): string {
    const columns = fields.map((field) => `${columnOf(field)} AS ${identifier(field.name)}`);
    return `SELECT ${[...columns, ...others].join(', ')} FROM ${this.rows(fields)}`;
  }

  async count(session: Session): Promise<number> {
    const known = knownRowCount({ data: this.dataFiles, deletes: this.deleteFiles });
    return (
      known ?? sum(this.dataFiles, 'record_count') - (await session.count(`(SELECT DISTINCT * FROM ${this.deleted})`))
    );
  }
}
