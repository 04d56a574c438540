import type { Reversal } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { printable, textTable } from '../text-table.js';

export function history(table: string, options: CommonOptions & { json?: boolean }): Promise<void> {
  return withClient(options, async (client) => {
    const entries = await client.history(table);
    if (options.json) return printJson(entries);
    const rows = entries.map(({ snapshot, at, operation, rows = '', ingestion = '', state }) => [
      ...[snapshot, at, operation, String(rows), ingestion],
      state === 'earlier' ? '' : state,
    ]);
    console.log(textTable(['snapshot', 'time', 'operation', 'rows', 'ingestion', 'state'], rows));
  });
}

export function rollback(table: string, to: string, options: CommonOptions): Promise<void> {
  return withClient(options, async (client) => print(await client.rollback(table, to)));
}

export function undo(ingestion: string | undefined, options: CommonOptions): Promise<void> {
  return withClient(options, async (client) => print(await client.undo(ingestion)));
}

function print({ ingestion, tables }: Reversal): void {
  if (ingestion) console.log(`Undid the ingestion ${ingestion}. Its files stay archived.`);
  for (const { name, snapshot } of tables) {
    console.log(`${printable(name)}: ${snapshot ? `back at snapshot ${snapshot}` : 'as before its first load'}`);
  }
}
