import { statSync } from 'node:fs';
import { ApiError, retrying, uploadFiles, type LakegateClient, type LocalFile } from '@lakegate/client';
import { literalList, SOURCE_FILE, type Condition } from '@lakegate/engine';
import { counted, InputError, messageOf, TransientError } from '@lakegate/errors';
import type { CommitOptions, IngestionStatus, Space } from '@lakegate/events';
import {
  currentSchema,
  wholeTableOf,
  type CatalogClient,
  type TableFiles,
  type TableMetadata,
} from '@lakegate/iceberg';
import type { Interruption, TaskContext } from '@lakegate/pipelines';
import { fullName, parseTableName, type TableName } from '@lakegate/schema';
import { filtersOf, TableScan } from '@lakegate/tables';
import { v5 as uuidOf } from 'uuid';

export interface LakeAccess {
  catalog: CatalogClient;
  gateway: LakegateClient;
  files: TableFiles;
  defaultSchema: string;
}

/** The folder of main storage that holds what a pipeline has loaded. */
export const pipelineFolder = (pipeline: string): string => `pipelines/${pipeline}/`;

/** A space's tables, as one task reads and writes them. What it has read becomes the lineage of what it writes. */
export class Lake {
  readonly space: Space;
  readonly sources = { tables: new Set<string>(), datasets: new Set<string>() };

  constructor(
    readonly access: LakeAccess,
    private readonly context: TaskContext,
  ) {
    this.space = context.run.space;
  }

  nameOf(table: string): TableName {
    return parseTableName(table, this.access.defaultSchema);
  }

  /** The table of that name, or the one that a published view shows. */
  async find(name: TableName): Promise<{ name: TableName; metadata: TableMetadata } | undefined> {
    const { catalog } = this.access;
    let metadata = await catalog.loadTable(this.space, name);
    if (metadata) return { name, metadata };
    const view = await catalog.loadView(this.space, name);
    const shown = view && wholeTableOf(view);
    if (shown) metadata = await catalog.loadTable(this.space, (name = this.nameOf(shown)));
    return metadata && { name, metadata };
  }

  /** A query for its columns, and for `SOURCE_FILE` if asked. Conditions only leave out files. */
  async query(metadata: TableMetadata, { conditions = [] as Condition[], withFile = false } = {}): Promise<string> {
    const { fields } = currentSchema(metadata);
    const scan = await TableScan.open(
      this.access.files,
      metadata,
      this.context.workspace,
      filtersOf(conditions, fields),
    );
    const uris = literalList(scan.dataFiles.map(({ file_path }) => file_path));
    return scan.named(fields, ...(withFile ? [`(${uris}::VARCHAR[])[file + 1] AS ${SOURCE_FILE}`] : []));
  }

  /** Loads a file that the task has made. */
  load(
    table: TableName,
    ending: string,
    make: () => Promise<{ path: string; options: CommitOptions }>,
  ): Promise<string> {
    const { run, task } = this.context;
    return this.commit(pipelineFolder(run.pipeline) + fullName(table), async (id) => {
      const { path: location, options } = await make();
      const [tables, datasets] = [[...this.sources.tables].sort(), [...this.sources.datasets].sort()];
      return {
        files: [{ path: id + ending, location, size: statSync(location).size }],
        options: {
          ...options,
          table: fullName(table),
          derivedBy: { pipeline: run.pipeline, task, run: run.id, tables, datasets },
        },
      };
    });
  }

  /**
   * Commits files and waits. The ingestion's id follows from the run, the task, the dataset and the attempt, so a later
   * start finds an earlier commit, and neither makes nor loads the rows again.
   */
  async commit(
    dataset: string,
    make: (id: string) => Promise<{ files: LocalFile[]; options: CommitOptions }>,
  ): Promise<string> {
    const { run, task, attempt } = this.context;
    const { gateway } = this.access;
    const idOf = (number: number): string => uuidOf(JSON.stringify([task, dataset, number]), run.id);
    for (let earlier = 1; earlier <= attempt; earlier++) {
      const found = await reaching(gateway.ingestion(idOf(earlier)).catch(unlessNotFound));
      const ended = found && (await this.follow(found));
      if (ended && (ended.status === 'succeeded' || earlier === attempt)) return this.resultOf(ended);
    }
    const id = idOf(attempt);
    const { files, options } = await make(id);
    await reaching(uploadFiles(gateway, id, files));
    this.context.signal.throwIfAborted();
    const ended = await this.follow(await reaching(gateway.commit(id, dataset, options)));
    if (ended.status === 'succeeded' && options.table && ended.tables.length === 0) {
      throw InputError.of(
        'load',
        `${options.table} was not loaded. ${ended.notices.map(({ message }) => message).join(' ')}`,
      );
    }
    return this.resultOf(ended);
  }

  /** A cancel or a time-out is passed on, and the end is still awaited: the task must tell whether the rows arrived. */
  private async follow(start: IngestionStatus): Promise<IngestionStatus> {
    const [{ gateway }, { signal }] = [this.access, this.context];
    let [ingestion, isCancelled] = [start, false];
    while (ingestion.status === 'running') {
      if (signal.aborted && (signal.reason as Interruption).kind === 'handover') throw signal.reason;
      if (signal.aborted && !isCancelled) {
        isCancelled = true;
        // It is refused if the ingestion has just ended.
        await gateway.command({ command: 'cancel', ingestion: start.id }).catch(() => undefined);
      }
      ingestion = await reaching(retrying(() => gateway.ingestion(start.id, 1)));
    }
    return ingestion;
  }

  private resultOf({ id, status, tables, notices, errors }: IngestionStatus): string {
    for (const { message } of notices) this.context.log(`${message}\n`);
    this.context.log(`Ingestion ${id}: ${status}\n`);
    if (status !== 'succeeded') throw new InputError(errors);
    const changes = tables.map(
      ({ name, rows, inserted, updated, deleted }) =>
        `${name} has ${counted(rows, 'row')} (${inserted} inserted, ${updated} updated, ${deleted} deleted).`,
    );
    return changes.join(' ') || 'The files are archived.';
  }
}

function unlessNotFound(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}

/** Trouble of Lakegate's own is not the task's failure. */
export function reaching<Result>(request: Promise<Result>): Promise<Result> {
  return request.catch((error: unknown) => {
    const mayPass = error instanceof ApiError && (error.status >= 500 || [401, 429].includes(error.status));
    throw mayPass ? new TransientError(messageOf(error)) : error;
  });
}
