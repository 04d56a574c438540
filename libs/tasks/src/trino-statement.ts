// Trino's client protocol. Its npm package, trino-client, pins a release of axios with known flaws.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { send } from '@lakegate/client';
import type { PipelineSettings } from '@lakegate/pipelines';

const SILENCE_SECONDS = 120;

interface Page {
  nextUri?: string;
  data?: unknown[][];
  error?: { message: string };
}

/** Runs a statement in a schema of the catalog `hive`, and returns all of its rows. */
export async function runStatement(
  sql: string,
  schema: string,
  { TRINO_URL = '', TRINO_USER, TRINO_PASSWORD = '', TRINO_CA_FILE }: PipelineSettings,
  signal: AbortSignal,
): Promise<unknown[][]> {
  const options = { ca: TRINO_CA_FILE ? readFileSync(TRINO_CA_FILE) : undefined, silenceSeconds: SILENCE_SECONDS };
  const headers = {
    authorization: `Basic ${Buffer.from(`${TRINO_USER}:${TRINO_PASSWORD}`).toString('base64')}`,
    'x-trino-user': TRINO_USER,
    'x-trino-source': 'lakegate',
    'x-trino-catalog': 'hive',
    'x-trino-schema': schema,
    'x-trino-time-zone': 'UTC',
  };
  const pages: unknown[][][] = [];
  let answer = await send('POST', `${TRINO_URL.replace(/\/$/, '')}/v1/statement`, headers, sql, options);
  for (;;) {
    const { nextUri, data = [], error } = (await json(answer)) as Page;
    if (error) throw new Error(error.message);
    pages.push(data);
    if (!nextUri) return pages.flat();
    // Trino answers each request within about a second, so a cancellation is seen soon.
    if (signal.aborted) {
      (await send('DELETE', nextUri, headers, undefined, options)).resume();
      signal.throwIfAborted();
    }
    answer = await send('GET', nextUri, headers, undefined, options);
  }
}
