import { counted } from '@lakegate/errors';
import type { SearchFilter, SearchRequest } from '@lakegate/events';
import { InvalidArgumentError } from 'commander';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { textTable } from '../text-table.js';

interface SearchOptions extends CommonOptions, Partial<Pick<SearchRequest, 'since' | 'until' | 'limit' | 'offset'>> {
  where?: SearchFilter[];
  json?: boolean;
}

const OPERATORS = { '=': 'EQ', '!=': 'NOT', '~': 'LIKE', '>': 'GT', '>=': 'GTE', '<': 'LT', '<=': 'LTE' } as const;

export function addFilter(text: string, filters: SearchFilter[] = []): SearchFilter[] {
  const [, property, sign, value] = /^(.+?)\s*(!=|[<>]=?|[=~])\s*(.*)$/s.exec(text) ?? [];
  if (property) return [...filters, { property, operator: OPERATORS[sign as keyof typeof OPERATORS], value }];
  const [, ranged, lowerBound, upperBound] = /^(.+?) in (.+?)\.\.(.+)$/s.exec(text) ?? [];
  if (ranged) return [...filters, { property: ranged, operator: 'BETWEEN', lowerBound, upperBound }];
  throw new InvalidArgumentError('Write a field, a sign and a value, as in metadata.project.name=fleet.');
}

export function search(words: string[], options: SearchOptions): Promise<void> {
  const { where: filter, since, until, limit, offset = 0 } = options;
  return withClient(options, async (client) => {
    const result = await client.search(words.join(' '), { filter, since, until, limit, offset });
    if (options.json) return printJson(result);
    const rows = result.hits.map(({ rootdir, fileCount, indexedAt, metadata: { description } }) => [
      rootdir,
      String(fileCount),
      indexedAt.slice(0, 10),
      typeof description === 'string' ? description.slice(0, 80) : '',
    ]);
    if (rows.length > 0) console.log(textTable(['dataset', 'files', 'committed', 'description'], rows));
    const page = rows.length === 0 ? 'none' : `${offset + 1} to ${offset + rows.length}`;
    console.log(`(${rows.length < result.total ? `${page} of ` : ''}${counted(result.total, 'dataset')})`);
  });
}
