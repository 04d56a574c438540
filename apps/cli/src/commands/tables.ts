import { counted } from '@lakegate/errors';
import type { SourceFile, TableSummary } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { textTable } from '../text-table.js';

const PAGE = 1000;

export type JsonOptions = CommonOptions & { json?: boolean };

export function tables(options: JsonOptions): Promise<void> {
  return withClient(options, async (client) => {
    const all: TableSummary[] = [];
    for (let offset = 0; all.length === offset; offset += PAGE)
      all.push(...(await client.tables({ offset, limit: PAGE })).tables);
    if (options.json) return printJson({ total: all.length, tables: all });
    const rows = all.map(({ name, rows, updatedAt, owner, tags, description }) => [
      ...[name, String(rows ?? ''), timeOf(updatedAt), owner ?? '', tags.join(', ')],
      clipped(description ?? '', 60),
    ]);
    if (rows.length > 0) console.log(textTable(['table', 'rows', 'updated', 'owner', 'tags', 'description'], rows));
    console.log(`(${counted(rows.length, 'table')})`);
  });
}

export function lineage(table: string, options: JsonOptions): Promise<void> {
  return withClient(options, async (client) => {
    const all = await client.lineage(table, { offset: 0, limit: PAGE });
    for (let offset = PAGE; offset < all.total; offset += PAGE)
      all.files.push(...(await client.lineage(table, { offset, limit: PAGE })).files);
    if (options.json) return printJson(all);
    const rows = all.files.map((file) => [file.dataset, nameOf(file), file.mode, file.ingestionId]);
    if (rows.length > 0) console.log(textTable(['dataset', 'file', 'mode', 'ingestion'], rows));
    console.log(`(${counted(rows.length, 'file')}${all.changedElsewhere ? '; another engine has changed rows' : ''})`);
    const steps = all.upstream.map(({ table, pipeline, task, tables, datasets }) => [
      table,
      pipeline,
      task,
      [...tables, ...datasets].join(', '),
    ]);
    if (steps.length > 0) console.log(`\n${textTable(['table', 'pipeline', 'task', 'made from'], steps)}`);
  });
}

function nameOf({ file, sheet }: SourceFile): string {
  return sheet === undefined ? file : `${file} (${sheet})`;
}

export function timeOf(instant: string): string {
  return instant.replace(/\.\d+/, '');
}

export function clipped(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}
