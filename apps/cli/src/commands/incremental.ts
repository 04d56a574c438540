import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { ApiError } from '@lakegate/client';
import type { Increment } from '@lakegate/connectors/outside';
import { identifier } from '@lakegate/engine/sql';
import type { LoadMode } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import { withClient } from '../connect.js';
import { UsageError } from '../usage-error.js';
import type { IngestOptions, SourceOptions } from './ingest.js';
import { runQuery, sqlName } from './query.js';

const NOT_FOUND = 404;

export interface IncrementalLoad {
  /** Always stated: a table may remember one such as `snapshot`, which would delete the rows that were not read. */
  mode: LoadMode;
  /** Saves the table's keys at `path`. */
  incrementAt: (path: string) => Promise<Increment>;
}

/** What `--incremental` asks for. */
export async function incrementalLoad(options: IngestOptions & SourceOptions): Promise<IncrementalLoad | undefined> {
  const { incremental: column, table, key: keys, mode = 'merge', fromTable, query } = options;
  if (!column) return undefined;
  if (!table || !keys || mode !== 'merge' || !(fromTable ?? query))
    throw new UsageError(
      '--incremental merges a database’s new rows, so it needs --from-table or --query, --table and --key, and no other --mode.',
    );
  const found = await withClient(options, (client) =>
    client.table(table).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === NOT_FOUND) return undefined;
      throw error;
    }),
  );
  return {
    mode: found?.mode && traitsOf(found.mode).keepsHistory ? found.mode : mode,
    async incrementAt(path) {
      if (!found) return { column, keys };
      const sql = `SELECT ${[...new Set([column, ...keys])].map(identifier).join(', ')} FROM ${sqlName(found.name)}`;
      await withClient(options, async (client) =>
        pipeline(await runQuery(client, sql, 'parquet'), createWriteStream(path)),
      );
      return { column, keys, stored: path };
    },
  };
}
