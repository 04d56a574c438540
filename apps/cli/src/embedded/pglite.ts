import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { createPgConfig } from '@electric-sql/pglite/node-postgres';
import { PARALLEL_REQUESTS, syncFile, syncFolder } from '@lakegate/storage';
import pMap from 'p-map';
import pg from 'pg';
import { DatabaseFiles } from './pglite-files.js';

// PGlite runs no background workers, so nothing else vacuums, or lets go of the log that a restart would replay.
const UPKEEP_MILLISECONDS = 60_000;
const UPKEEP = ['VACUUM (ANALYZE, SKIP_DATABASE_STATS)', 'CHECKPOINT'];

const SETTINGS = [
  ...['fsync=on', 'wal_sync_method=fsync', 'max_wal_size=128MB', 'min_wal_size=32MB'],
  // WebAssembly never gives memory back. The cache and ANALYZE's sample grow with the tables, so both are kept small.
  ...['shared_buffers=32MB', 'default_statistics_target=10'],
];

// Lines that go on from an earlier one, and so may hold users' text, start with a tab.
const LAST_WORDS = /^\d{4}-[^[]*\[\d+\] (?:FATAL|PANIC): +(.*)/;

export interface Failures {
  onError: (error: unknown) => void;
  /** Must end the process at once. PGlite would swallow PostgreSQL's end, and run on in a state that it gave up. */
  onFatal: (error: unknown) => never;
}

export interface EmbeddedDatabase {
  pool: pg.Pool;
  close(): Promise<void>;
}

/** The caller holds the data folder's lock. */
export async function openPglite(folder: string, { onError, onFatal }: Failures): Promise<EmbeddedDatabase> {
  const database = await startPglite(folder, onFatal);
  // PGlite has one session: a second connection would see the first one's transaction.
  const pool = new pg.Pool({ ...createPgConfig(database), max: 1, idleTimeoutMillis: 0 });
  pool.on('error', onError);
  const upkeep = setInterval(
    () => void keepUp((statement) => pool.query(statement)).catch(onError),
    UPKEEP_MILLISECONDS,
  );
  return {
    pool,
    async close() {
      clearInterval(upkeep);
      await pool.end();
      await database.close();
    },
  };
}

export async function startPglite(folder: string, onFatal: Failures['onFatal']): Promise<PGlite> {
  if (!existsSync(folder)) await initialize(folder, onFatal);
  return start(folder, onFatal, [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ]);
}

export async function keepUp(run: (statement: string) => Promise<unknown>): Promise<void> {
  for (const statement of UPKEEP) await run(statement);
}

function start(folder: string, onFatal: Failures['onFatal'], startParams?: string[]): Promise<PGlite> {
  const stop = (cause: string): never =>
    onFatal(fs.fullDisk ?? new Error(`The database in ${folder} has stopped: ${cause}. Mend that, and start again.`));
  const fs: DatabaseFiles = new DatabaseFiles(folder, () => stop('it was aborted'));
  const onStderr = (line: string): boolean => {
    const cause = LAST_WORDS.exec(line)?.[1];
    return cause ? stop(cause) : false;
  };
  return PGlite.create({ fs, onStderr, ...(startParams && { startParams }) }).catch((error: unknown) => {
    throw fs.fullDisk ?? error;
  });
}

/** PGlite cannot open a half-made folder, so it is made aside and appears whole. */
async function initialize(folder: string, onFatal: Failures['onFatal']): Promise<void> {
  const aside = `${folder}.new`;
  rmSync(aside, { recursive: true, force: true });
  await (await start(aside, onFatal)).close();
  await pMap(
    readdirSync(aside, { recursive: true, withFileTypes: true }),
    (entry) => (entry.isDirectory() ? syncFolder : syncFile)(join(entry.parentPath, entry.name)),
    PARALLEL_REQUESTS,
  );
  await syncFolder(aside);
  renameSync(aside, folder);
  await syncFolder(dirname(folder));
}
