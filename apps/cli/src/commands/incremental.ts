import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { ApiError } from '@lakegate/client';
import type { Increment } from '@lakegate/connectors/outside';
import { identifier } from '@lakegate/engine/sql';
import { withClient } from '../connect.js';
import { UsageError } from '../usage-error.js';
import type { IngestOptions, SourceOptions } from './ingest.js';
import { runQuery, sqlName } from './query.js';

const NOT_FOUND = 404;

/** What `--incremental` asks for. The table's keys are saved at `path`. */
export async function incrementOf(
  options: IngestOptions & SourceOptions,
  path: string,
): Promise<Increment | undefined> {
  const { incremental: column, table, key: keys, mode = 'merge', fromTable, query } = options;
  if (!column) return undefined;
  if (!table || !keys || mode !== 'merge' || !(fromTable ?? query))
    throw new UsageError(
      '--incremental merges a database’s new rows, so it needs --from-table or --query, --table and --key, and no other --mode.',
    );
  return withClient(options, async (client) => {
    const found = await client.table(table).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === NOT_FOUND) return undefined;
      throw error;
    });
    if (!found) return { column, keys };
    const names = [...new Set([column, ...keys])].map(identifier).join(', ');
    await pipeline(
      await runQuery(client, `SELECT ${names} FROM ${sqlName(found.name)}`, 'parquet'),
      createWriteStream(path),
    );
    return { column, keys, stored: path };
  });
}
