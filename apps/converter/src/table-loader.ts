import { Engine } from '@lakegate/engine';
import type { Notice } from '@lakegate/errors';
import { datasetKey, type Ingestion } from '@lakegate/events';
import {
  CatalogClient,
  TableDraft,
  TableFiles,
  type IngestionMark,
  type IngestionReceipt,
  type TableMetadata,
} from '@lakegate/iceberg';
import { fullName, type TableName } from '@lakegate/schema';
import { isCurrent, type Staged, type StagedTable } from '@lakegate/staging';
import { Layout, PARALLEL_REQUESTS, Storage, Workspaces, type DatasetFile } from '@lakegate/storage';
import {
  compact,
  CREATION_KEY,
  expireSnapshots,
  INGESTION_KEY,
  loadBatch,
  NO_SOURCES,
  partitionColumns,
  readSources,
  rowCount,
  TABLE_COUNT_KEY,
  TableTurns,
  TableWriter,
  widen,
  worthCompacting,
  writeSources,
  type PastLoad,
  type Sources,
} from '@lakegate/tables';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { commitDrafts } from './commit-drafts.js';

interface Target {
  staged: StagedTable;
  metadata: TableMetadata | undefined;
  sources: Sources;
}

interface Loaded {
  receipt: IngestionReceipt;
  /** For compaction. */
  due: TableName[];
}

/** Applies a staged commit to all of its tables in one transaction of the catalog. */
@Injectable()
export class TableLoader {
  constructor(
    private readonly turns: TableTurns,
    private readonly catalog: CatalogClient,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly engine: Engine,
    private readonly workspaces: Workspaces,
  ) {}

  /** `stale` if a table is no longer as staging found it. */
  load(ingestion: Ingestion, staged: Staged, moved: DatasetFile[], fence: number): Promise<Loaded | 'stale'> {
    const names = staged.tables.map(({ name }) => name);
    return this.turns.take(ingestion, names, () => this.loadInTurn(ingestion, staged, moved, fence));
  }

  private async loadInTurn(
    ingestion: Ingestion,
    { tables, notices }: Staged,
    moved: DatasetFile[],
    fence: number,
  ): Promise<Loaded | 'stale'> {
    const files = new TableFiles(this.storage, this.layout, ingestion);
    const targetOf = async (staged: StagedTable): Promise<Target> => {
      const metadata = await this.catalog.loadTable(ingestion, staged.name);
      return { staged, metadata, sources: await readSources(files, metadata) };
    };
    const targets = await pMap(tables, targetOf, PARALLEL_REQUESTS);
    if (!targets.every(({ staged, metadata, sources }) => isCurrent(staged.basis, metadata, sources))) return 'stale';

    const drafts = targets.map(
      ({ staged: { name, fields, partitionBy }, metadata }) =>
        new TableDraft(files, name, metadata, fields, partitionBy && partitionColumns(partitionBy, fields)),
    );
    const context: Context = {
      ingestion,
      archived: new Map(moved.map((file) => [file.path, file])),
      summary: {
        [INGESTION_KEY]: ingestion.id,
        [TABLE_COUNT_KEY]: String(tables.filter(({ loads }) => loads.length > 0).length),
      },
    };
    const results = await this.workspaces.use((workspace) => {
      const write = (target: Target, index: number): Promise<Result> =>
        this.engine.session((session) => apply(new TableWriter(drafts[index]!, session, workspace), target, context));
      return pMap(targets, write, { concurrency: 2 });
    });
    const namespaces = new Set(targets.flatMap(({ staged, metadata }) => (metadata ? [] : staged.name.namespace)));
    for (const namespace of namespaces) await this.catalog.ensureNamespace(ingestion, namespace);
    const receipt = await commitDrafts(this.catalog, ingestion, drafts, {
      ...{ id: ingestion.id, dataset: datasetKey(ingestion), sequence: ingestion.sequence },
      ...{ attempt: ingestion.attempt, isForced: ingestion.isForced, fence },
      tables: results.map(({ table }) => table),
      notices: [...notices, ...results.flatMap((result) => result.notices)],
    });
    return { receipt: receipt!, due: drafts.filter((_draft, index) => results[index]!.isDue).map(({ name }) => name) };
  }
}

interface Context {
  ingestion: Ingestion;
  archived: Map<string, DatasetFile>;
  summary: Record<string, string>;
}

interface Result {
  table: IngestionMark['tables'][number];
  notices: Notice[];
  isDue: boolean;
}

async function apply(
  writer: TableWriter,
  { staged, metadata, sources }: Target,
  { ingestion, archived, ...context }: Context,
): Promise<Result> {
  const summary = { ...context.summary, ...(!metadata && { [CREATION_KEY]: 'true' }) };
  const { draft } = writer;
  const name = fullName(staged.name);
  draft.setProperties(staged.properties);
  sources = { ...sources, properties: { ...sources.properties, ...staged.properties } };
  if (staged.widened?.length) {
    await widen(writer, staged.widened, {
      ...(staged.loads.length > 0 && summary),
      ...(await writeSources(draft, sources)),
    });
  }
  if (staged.compacts) await compact(writer, 'all', await writeSources(draft, sources));

  const counts = { inserted: 0, updated: 0, deleted: 0 };
  const notices: Notice[] = [];
  for (const { batch, record } of staged.loads) {
    if (record) {
      const kept = batch.startsAfresh ? { ...NO_SOURCES, properties: sources.properties } : sources;
      sources = {
        ...kept,
        loads: [...kept.loads, record.ingestionId === ingestion.id ? asArchived(record, archived) : record],
      };
    }
    const effect = await draft.writingTogether(async () =>
      loadBatch(writer, batch, { ...summary, ...(record && (await writeSources(draft, sources))) }),
    );
    for (const count of ['inserted', 'updated', 'deleted'] as const) counts[count] += effect[count];
    notices.push(...effect.notices.map((notice) => ({ message: `${name}: ${notice}` })));
  }
  expireSnapshots(draft);
  return {
    table: { name, rows: await rowCount(writer), ...counts, quarantined: staged.quarantined },
    notices,
    isDue: worthCompacting(await draft.files.liveFiles(draft.metadata)).length > 0,
  };
}

/** Staging may have read the files before their move, under other versions. */
function asArchived(load: PastLoad, archived: Map<string, DatasetFile>): PastLoad {
  const files = load.files.map((file) => ({
    ...file,
    originals: file.originals.map(({ path }) => archived.get(path)!),
  }));
  return { ...load, files };
}
