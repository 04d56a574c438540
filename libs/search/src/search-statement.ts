import { InputError, shown } from '@lakegate/errors';
import type { SearchRequest, Space } from '@lakegate/events';
import { indexOf, MORE_WORDS, type Statement } from './document-row.js';
import { conditionsOf, type Bind } from './filters.js';
import { periodOf, wordsOf } from './values.js';

/** Gives one row: the `total`, and one page of `hits` as JSON texts, latest first. */
export function searchStatement(space: Space, { text, filter, since, until, limit, offset }: SearchRequest): Statement {
  const parameters: unknown[] = [];
  const bind: Bind = (value) => `$${parameters.push(value)}`;
  const words = wordsOf(text);
  const conditions = [
    `index_name = ${bind(indexOf(space))}`,
    words.length > 0 && hasAll(words, bind),
    since && `indexed_at >= ${bind(new Date(requirePeriod(since)[0]))}`,
    until && `indexed_at <= ${bind(new Date(requirePeriod(until)[1]))}`,
    ...conditionsOf(filter, bind),
  ];
  // Matches are found once, for the count and the page, and before any ordering can tempt the planner off the index.
  const sql = `
    WITH matches AS MATERIALIZED (
      SELECT id, indexed_at FROM metadata_index.documents WHERE ${conditions.filter(Boolean).join(' AND ')}
    ), page AS (
      SELECT * FROM matches ORDER BY indexed_at DESC, id LIMIT ${bind(limit)} OFFSET ${bind(offset)}
    )
    SELECT (SELECT count(*)::int FROM matches) AS total,
           ARRAY(SELECT hit FROM page JOIN metadata_index.documents USING (id) ORDER BY page.indexed_at DESC, id) AS hits`;
  return { sql, parameters };
}

/** The index finds the documents that have the words, and the few whose further words have to be read. */
function hasAll(words: string[], bind: Bind): string {
  const all = `${bind(words.map((word) => `${word}:*`).join(' & '))}::tsquery`;
  return `words @@ (${all} || '${MORE_WORDS}'::tsquery) AND (words @@ ${all} OR NOT EXISTS (
    SELECT FROM unnest(${bind(words)}::text[]) AS word
    WHERE NOT words @@ (word || ':*')::tsquery AND strpos(fields ->> '${MORE_WORDS}', ' ' || word) = 0))`;
}

function requirePeriod(text: string): [number, number] {
  const period = periodOf(text);
  if (period) return period;
  throw InputError.of('bad-time', `${shown(text)} is no ISO 8601 day or time. Write 2024-03-01 or 2024-03-01T12:00Z.`);
}
