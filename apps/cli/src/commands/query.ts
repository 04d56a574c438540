import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { LakegateClient } from '@lakegate/client';
import { identifier } from '@lakegate/engine/sql';
import { counted } from '@lakegate/errors';
import { withClient, type CommonOptions } from '../connect.js';
import { Progress } from '../progress.js';
import { printable, textTable } from '../text-table.js';

const MOST_TABLE_ROWS = 1000;

// What is printed goes to a terminal or a program, where no formula runs.
const EXACT = { formulas: 'keep' };

export function query(sql: string, options: CommonOptions & { format: 'table' | 'csv' | 'json' }): Promise<void> {
  return withClient(options, async (client) => {
    if (options.format === 'table') return printTable(await runQuery(client, sql, 'csv', EXACT));
    await pipeline(await runQuery(client, sql, options.format, EXACT), process.stdout, { end: false });
  });
}

export async function runQuery(
  client: LakegateClient,
  ...request: Parameters<LakegateClient['query']>
): Promise<Readable> {
  const progress = new Progress();
  const ticker = setInterval(() => progress.show('Running the query'), 500);
  try {
    const result = await client.query(...request);
    progress.end();
    for (const notice of result.notices) console.error(`Notice: ${printable(notice)}`);
    return result;
  } finally {
    clearInterval(ticker);
    progress.end();
  }
}

async function printTable(csv: Readable): Promise<void> {
  const { default: Papa } = await import('papaparse');
  const records: string[][] = [];
  await new Promise((resolve, reject) => {
    Papa.parse<string[]>(csv.setEncoding('utf8'), {
      delimiter: ',',
      newline: '\n',
      step: ({ data }, parser) => records.push(data) > MOST_TABLE_ROWS + 1 && parser.abort(),
      complete: resolve,
      error: reject,
    });
  });
  csv.destroy();
  const [header = [], ...rows] = records;
  console.log(textTable(header, rows.slice(0, MOST_TABLE_ROWS)));
  console.log(
    rows.length > MOST_TABLE_ROWS
      ? `(the first ${counted(MOST_TABLE_ROWS, 'row')}; --format csv or json gives all)`
      : `(${counted(rows.length, 'row')})`,
  );
}

/** A name with dots, as SQL. */
export function sqlName(table: string): string {
  return table.split('.').map(identifier).join('.');
}
