import type { Derivation, LoadMode, OnError } from '@lakegate/events';
import {
  currentSnapshot,
  findSnapshot,
  type Snapshot,
  type TableDraft,
  type TableFiles,
  type TableMetadata,
} from '@lakegate/iceberg';
import type { ReadingOptions, Spelling } from '@lakegate/schema';
import { PARALLEL_REQUESTS, type DatasetFile } from '@lakegate/storage';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';

/** A file whose rows a table holds. */
export interface LoadedFile {
  /** Its path in the dataset; inside an archive, the archive's path and then its own. */
  name: string;
  /** The sheet, if the file has several. */
  part?: string;
  /** The archived objects that it came from: itself, its bundle or its archive. */
  originals: DatasetFile[];
  /** The SHA-256 of each, in order. It outlasts their versions. */
  checksums?: string[];
  /** Left out under a merge key, where loading a file again does no harm. */
  sha256?: string;
  /** How its columns wrote dates and numbers, by column key. A later file may write them otherwise. */
  spellings?: [string, Spelling][];
  /** The storage key of a Parquet file that numbers its quarantined rows, which a rebuild must leave out too. */
  leftOut?: string;
}

/** One ingestion's share of a table, with all it takes to load it again. */
export interface PastLoad {
  ingestionId: string;
  /** When it was loaded, as an ISO time. */
  at: string;
  rootDir: string;
  mode: LoadMode;
  key: string[];
  /** What told partitions apart, in a mode that overwrites them. */
  overwrites?: string[];
  onError: OnError;
  reading: ReadingOptions;
  derivedBy?: Derivation;
  /** The committer's mark for a folder that was committed whole. */
  folder?: string;
  files: LoadedFile[];
}

/** Where a snapshot's rows came from, since the table was last replaced. */
export interface Sources {
  loads: PastLoad[];
  /** The files that hold the earliest loads, a hundred each, so that a commit writes only the latest. */
  parts: string[];
  /** What a rollback restores besides rows and schema. */
  properties: Record<string, string>;
  specId?: number;
  /** Another engine has changed rows, so the originals no longer tell the whole story. */
  changedElsewhere: boolean;
}

// A snapshot names its own list, so the list follows a rollback.
const SUMMARY_KEY = 'lakegate.sources';

/** Keys of a snapshot's summary: the ingestion that made it, and how many tables that changed. */
export const [INGESTION_KEY, TABLE_COUNT_KEY] = ['lakegate.ingestion', 'lakegate.tables'];

/** Set on the snapshots of the ingestion that created their table. */
export const CREATION_KEY = 'lakegate.created';

export const NO_SOURCES: Sources = { loads: [], parts: [], properties: {}, changedElsewhere: false };

const PART_LOADS = 100;
const cachedParts = new LRUCache<string, PastLoad[]>({ maxSize: 32 << 20 });

export function hasSources({ summary }: Snapshot): boolean {
  return SUMMARY_KEY in summary;
}

export async function readSources(files: TableFiles, table: TableMetadata | undefined): Promise<Sources> {
  let changedElsewhere = false;
  let snapshot = table && currentSnapshot(table);
  while (snapshot && !hasSources(snapshot)) {
    const parent = findSnapshot(table!, snapshot['parent-snapshot-id']);
    // Iceberg calls a compaction `replace`: it changes no row.
    changedElsewhere ||= snapshot.summary.operation !== 'replace' || !parent;
    snapshot = parent;
  }
  const head = (snapshot && (await headOf(files, snapshot))) ?? NO_SOURCES;
  const earlier = await pMap(head.parts, (uri) => partAt(files, uri), PARALLEL_REQUESTS);
  return {
    ...head,
    loads: [...earlier.flat(), ...head.loads],
    changedElsewhere: changedElsewhere || head.changedElsewhere,
  };
}

/** A snapshot's own record, whose `loads` are only those that no part holds. */
export async function headOf(files: TableFiles, snapshot: Snapshot): Promise<Sources | undefined> {
  const uri = snapshot.summary[SUMMARY_KEY];
  return uri ? (JSON.parse(await files.readText(uri)) as Sources) : undefined;
}

export async function sourceFilesOf(files: TableFiles, snapshot: Snapshot): Promise<string[]> {
  return (await headOf(files, snapshot))?.parts ?? [];
}

async function partAt(files: TableFiles, uri: string): Promise<PastLoad[]> {
  files.keyOf(uri);
  const cached = cachedParts.get(uri);
  if (cached) return cached;
  const json = await files.readText(uri);
  const loads = JSON.parse(json) as PastLoad[];
  cachedParts.set(uri, loads, { size: json.length });
  return loads;
}

/** Returns the entry for the snapshot's summary. Parts that it writes are added to `sources`. */
export async function writeSources(draft: TableDraft, sources: Sources): Promise<Record<string, string>> {
  const store = (content: unknown): Promise<string> =>
    draft.store('-sources.json', Buffer.from(JSON.stringify(content)));
  const latest = sources.loads.slice(sources.parts.length * PART_LOADS);
  while (latest.length >= PART_LOADS) sources.parts = [...sources.parts, await store(latest.splice(0, PART_LOADS))];
  return {
    [SUMMARY_KEY]: await store({ version: 1, ...sources, loads: latest, specId: draft.metadata['default-spec-id'] }),
  };
}
