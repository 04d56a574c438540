import { isDeepStrictEqual } from 'node:util';
import { stringifyExactJson, type DatasetDocument, type SearchHit, type Space } from '@lakegate/events';
import { shortened } from './shortened.js';
import { DAY_MILLISECONDS, folded, numberOf, periodOf, storable, termOf, wordsOf, type Kind } from './values.js';

// A tsvector holds at most 1 MB.
const MOST_WORD_BYTES = 800_000;

/** Among a document's words, it says that the rest are under this key of its `fields`. Real words are in capitals. */
export const MORE_WORDS = 'more';

export interface Statement {
  sql: string;
  parameters: unknown[];
}

export function indexOf({ organization, space }: Space): string {
  return `${organization}_${space}_measurements`;
}

/** Stores documents with all that finds them, in place of those with the same ids. */
export function saveStatement(documents: DatasetDocument[], indexedAt: Date): Statement {
  return {
    sql: `INSERT INTO metadata_index.documents (id, index_name, indexed_at, document, hit, words, terms, fields)
          SELECT id, index, $2, document, hit, array_to_tsvector(words), terms, fields
          FROM json_to_recordset($1) AS given (id text, index text, document text, hit text, words text[], terms bigint[], fields jsonb)
          ON CONFLICT (id) DO UPDATE SET (indexed_at, document, hit, words, terms, fields) =
            (excluded.indexed_at, excluded.document, excluded.hit, excluded.words, excluded.terms, excluded.fields)`,
    parameters: [JSON.stringify(documents.map((document) => rowOf(document, indexedAt))), indexedAt],
  };
}

function rowOf(document: DatasetDocument, indexedAt: Date): object {
  const leaves = leavesOf(document);
  const described = [...leaves].filter(([path]) => /^(rootdir$|metadata\.|massdata\.location$)/.test(path));
  const [words, more] = splitWords(described.flatMap(([, values]) => [...values]).join(' '));
  const { fields, terms } = fieldsOf(leaves);
  return {
    id: document.uuid,
    index: indexOf(document),
    document: stringifyExactJson(document),
    hit: stringifyExactJson(hitOf(document, indexedAt)),
    terms,
    ...(more.length === 0
      ? { words, fields }
      : { words: [...words, MORE_WORDS], fields: { ...fields, [MORE_WORDS]: ` ${more.join(' ')}` } }),
  };
}

function hitOf(document: DatasetDocument, indexedAt: Date): SearchHit {
  const short = { ...document, metadata: shortened(document.metadata), massdata: document.massdata.slice(0, 20) };
  return {
    ...short,
    index: indexOf(document),
    indexedAt: indexedAt.toISOString(),
    fileCount: document.massdata.length,
    totalBytes: document.massdata.reduce((sum, { size }) => sum + size, 0),
    isShortened: !isDeepStrictEqual(short, document),
  };
}

/** The values under each dotted path. The items of a list share its path. */
function leavesOf(document: DatasetDocument): Map<string, Set<string>> {
  const leaves = new Map<string, Set<string>>();
  const visit = (value: unknown, path: string): void => {
    if (value === null) return;
    if (Array.isArray(value)) for (const item of value) visit(item, path);
    else if (typeof value !== 'object')
      leaves.set(path, (leaves.get(path) ?? new Set<string>()).add(`${value as string}`));
    else for (const [key, item] of Object.entries(value)) visit(item, path ? `${path}.${storable(key)}` : key);
  };
  visit(document, '');
  return leaves;
}

function splitWords(text: string): [fitting: string[], more: string[]] {
  const words = wordsOf(text);
  let bytes = 0;
  const fitting = words.filter((word) => (bytes += Buffer.byteLength(word) + 4) < MOST_WORD_BYTES);
  return [fitting, words.slice(fitting.length)];
}

/** Each value as text and, where it reads as one, as a number or a time. */
function fieldsOf(leaves: Map<string, Set<string>>): { fields: object; terms: string[] } {
  const fields: Record<Kind, Record<string, string[]>> = { text: {}, number: {}, time: {} };
  const terms = new Set<string>();
  const add = (path: string, kind: Kind, value: string): void => {
    (fields[kind][path] ??= []).push(value);
    terms.add(termOf(path, kind, value));
  };
  for (const [path, values] of leaves) {
    for (const value of values) {
      add(path, 'text', folded(value));
      const [number, time] = [numberOf(value), periodOf(value)?.[0]];
      if (number !== undefined) add(path, 'number', number);
      if (time === undefined) continue;
      add(path, 'time', String(time));
      terms.add(termOf(path, 'day', String(Math.floor(time / DAY_MILLISECONDS) * DAY_MILLISECONDS)));
    }
  }
  return { fields, terms: [...terms] };
}
