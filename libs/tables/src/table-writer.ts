import { literal, type Session } from '@lakegate/engine';
import { counted, InputError } from '@lakegate/errors';
import {
  Content,
  contentFile,
  currentSchema,
  Partitioning,
  sum,
  type Field,
  type LiveFile,
  type TableDraft,
  type TableFile,
  type WrittenFile,
} from '@lakegate/iceberg';
import { ObjectGoneError, PARALLEL_REQUESTS, type Workspace } from '@lakegate/storage';
import pMap from 'p-map';
import { columnOf, readParquet, writeParquet, writeShares } from './parquet.js';
import { defaultColumns, MOST_PARTITIONS_PER_LOAD, partitionSql } from './partitions.js';
import { DELETED_PATH, DELETED_POSITION, TableScan, targetOf } from './scan.js';

export const MERGE_MODE_PROPERTY = 'write.merge.mode';

// Parquet's size says little about a row's size in memory, so this is on the safe side.
const EXPANSION = 3;

export type StagedFile = WrittenFile & { key: string };

export interface FileChange {
  added: TableFile[];
  removed: LiveFile[];
}

/** A file in the workspace, and the partition that it is for. */
interface NewFile {
  path: string;
  written: WrittenFile;
  place: Pick<TableFile, 'specId' | 'partition'>;
}

/** Writes the files that add rows to a draft or remove them. Every load mode and all upkeep go through here. */
export class TableWriter {
  constructor(
    readonly draft: TableDraft,
    readonly session: Session,
    readonly workspace: Workspace,
  ) {}

  get fields(): Field[] {
    return currentSchema(this.draft.metadata).fields;
  }

  /** Whether removing a row means writing its file's other rows again. */
  get rewritesFiles(): boolean {
    return this.draft.metadata.properties[MERGE_MODE_PROPERTY] === 'copy-on-write';
  }

  async relationOf(staged: StagedFile[]): Promise<string> {
    if (staged.length === 0) return `(SELECT * EXCLUDE (file, position) FROM ${new TableScan().rows(this.fields)})`;
    const pathOf = async ({ key }: StagedFile): Promise<string> => {
      const [found, path] = await Promise.all([this.draft.files.storage.stat(key), this.workspace.pathOf({ key })]);
      if (!found) throw new ObjectGoneError(key);
      return path;
    };
    return readParquet(await pMap(staged, pathOf, PARALLEL_REQUESTS), this.fields);
  }

  /** Staged files join an unpartitioned table as they are. */
  async addStaged(staged: StagedFile[]): Promise<TableFile[]> {
    const { draft } = this;
    if (defaultColumns(draft.metadata)?.length) {
      return this.addRows(`FROM ${await this.relationOf(staged)}`, sum(staged, 'bytes') / sum(staged, 'rows'));
    }
    const specId = draft.unpartitionedSpecId();
    const added = staged.map((file) => ({
      ...contentFile(Content.data, draft.newUri('data', '.parquet'), file),
      specId,
    }));
    const copy = ({ key, bytes }: StagedFile, index: number): Promise<unknown> =>
      draft.files.storage.copy({ key, size: bytes }, draft.files.keyOf(added[index]!.file_path), { immutable: true });
    await draft.track(pMap(staged, copy, PARALLEL_REQUESTS));
    return added;
  }

  /** Writes a query's rows as data files, by partition. Under a spec that only another engine can work out, they get none. */
  async addRows(rows: string, storedBytesPerRow: number): Promise<TableFile[]> {
    const { draft, session, fields } = this;
    const job = { rows, fields, path: this.workspace.newPath(), bytesPerRow: EXPANSION * storedBytesPerRow || 0 };
    const values = (defaultColumns(draft.metadata) ?? []).map((column) => `${partitionSql(column)}::VARCHAR`);
    if (values.length === 0) {
      const written = await writeParquet(session, job);
      const place = { specId: draft.unpartitionedSpecId(), partition: {} };
      return written.rows > 0 ? this.adopt(Content.data, [{ path: job.path, written, place }]) : [];
    }

    const tuple = `[${values.join(', ')}]`;
    await session.run(
      `CREATE OR REPLACE TEMP TABLE partitions AS SELECT (row_number() OVER () - 1)::INTEGER AS share, tuple
       FROM (SELECT DISTINCT ${tuple} AS tuple FROM (${rows}) LIMIT ${MOST_PARTITIONS_PER_LOAD + 1})`,
    );
    const tuples = await session.rows<{ tuple: (string | null)[] }>('SELECT tuple FROM partitions ORDER BY share');
    if (tuples.length > MOST_PARTITIONS_PER_LOAD) throw tooManyPartitions();
    const spec = new Partitioning(draft.metadata, draft.metadata['default-spec-id']);
    const shares = await writeShares(session, {
      ...job,
      rows: `FROM (${rows}) JOIN partitions ON tuple IS NOT DISTINCT FROM ${tuple}`,
    });
    const placed = shares.map(({ share, path, ...written }) => ({
      ...{ path, written },
      place: { specId: spec.specId, partition: spec.fromText(tuples[share]!.tuple) },
    }));
    return this.adopt(Content.data, placed);
  }

  /**
   * Removes the rows of a scan that `gone` names by `file` and `position`. A file without rows goes. Any other gets
   * one delete file for all its deleted rows or, under copy-on-write, is written again.
   */
  async removeRows(scan: TableScan, gone: string): Promise<FileChange> {
    const { session } = this;
    await session.run(
      `CREATE OR REPLACE TEMP TABLE gone AS WITH now AS (SELECT file, position FROM ${gone})
       FROM now UNION FROM ${scan.deleted} WHERE file IN (SELECT file FROM now) ORDER BY ALL`,
    );
    const touched = await session.rows<{ file: number; count: string }>(
      'SELECT file, count(*) AS count FROM gone GROUP BY file',
    );
    const thinned = touched
      .filter(({ file, count }) => Number(count) < scan.dataFiles[file]!.record_count)
      .map(({ file }) => file);
    const files = touched.map(({ file }) => scan.dataFiles[file]!);
    const uris = new Set<string | undefined>(files.map(({ file_path }) => file_path));
    const outdated = scan.deleteFiles.filter((file) => uris.has(targetOf(file)));

    if (this.rewritesFiles) {
      const rows = `FROM ${scan.rows(this.fields)} ANTI JOIN gone USING (file, position) WHERE file IN (${thinned.join(', ')})`;
      return {
        added: thinned.length > 0 ? await this.addRows(rows, bytesPerRow(files)) : [],
        removed: [...files, ...outdated],
      };
    }
    const written: NewFile[] = [];
    for (const index of thinned) {
      const [file, path] = [scan.dataFiles[index]!, this.workspace.newPath()];
      const rows = `SELECT ${literal(file.file_path)} AS ${columnOf(DELETED_PATH)}, position AS ${columnOf(DELETED_POSITION)}
                    FROM gone WHERE file = ${index} ORDER BY position`;
      const deletes = await writeParquet(session, { rows, fields: [DELETED_PATH, DELETED_POSITION], path });
      // DuckDB shortens the bounds of long text.
      Object.assign(deletes.columns[0]!, { min: file.file_path, max: file.file_path });
      written.push({ path, written: deletes, place: file });
    }
    const staying = new Set(written.map(({ place }) => place));
    return {
      added: await this.adopt(Content.positionDeletes, written),
      removed: [...files.filter((file) => !staying.has(file)), ...outdated],
    };
  }

  private async adopt(content: number, files: NewFile[]): Promise<TableFile[]> {
    const { draft } = this;
    const ending = content === Content.data ? '.parquet' : '-deletes.parquet';
    const added = files.map(({ written, place: { specId, partition } }) => ({
      ...contentFile(content, draft.newUri('data', ending), written),
      ...{ specId, partition },
    }));
    const store = ({ path }: NewFile, index: number): Promise<void> =>
      draft.files.storage.adopt(path, draft.files.keyOf(added[index]!.file_path));
    await draft.track(pMap(files, store, PARALLEL_REQUESTS));
    return added;
  }
}

export function bytesPerRow(files: TableFile[]): number {
  return sum(files, 'file_size_in_bytes') / sum(files, 'record_count');
}

export function tooManyPartitions(): InputError {
  const cause = `The rows fall into more than ${counted(MOST_PARTITIONS_PER_LOAD, 'partition')}, which is past the limit.`;
  return InputError.of('limit', `${cause} Partition by something coarser, such as month() in place of day().`);
}
