import { identifier } from '@lakegate/engine';
import { z } from 'zod';
import { constantSql } from '../spark/expression.js';
import { cols, kind, name } from './kind.js';

const WORD_BOUNDARY =
  /(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[a-zA-Z])|(?<=[a-zA-Z])(?=[^a-zA-Z_[\]\s])|(?<=[A-Z])(?=[A-Z][a-z])/g;
const ODD_CHARACTER = /\W/g;

const lowerCased = (names: string[]): Set<string> => new Set(names.map((one) => one.toLowerCase()));

export const COLUMN_KINDS = {
  CamelToSnake: kind(cols, (rows, names) => {
    const listed = lowerCased(names);
    return rows.renamed((old) => (listed.has(old.toLowerCase()) ? old.replace(WORD_BOUNDARY, '_').toLowerCase() : old));
  }),

  NormalizeColumnName: kind(cols, (rows, names) => {
    const listed = lowerCased(names.length > 0 ? names : rows.names);
    const isListed = (old: string): boolean => listed.has(old.toLowerCase());
    const plain = rows.names.map((old) => (isListed(old) ? old.replace(ODD_CHARACTER, '_').replace(/_+/g, '_') : old));
    if (lowerCased(plain).size === plain.length) return rows.renamed((_old, index) => plain[index]!);
    return rows.renamed((old, index) => {
      const coded = isListed(old) ? old.replace(ODD_CHARACTER, (character) => `_${character.charCodeAt(0)}`) : old;
      return coded !== old && rows.find(coded) ? `${coded}_${index}` : coded;
    });
  }),

  Rename: kind(z.record(name, name), async (rows, pairs) => {
    for (const [from, to] of Object.entries(pairs)) {
      const found = rows.find(from)?.name;
      if (found !== undefined) rows = await rows.renamed((old) => (old === found ? to : old));
    }
    return rows;
  }),

  Drop: kind(cols, (rows, names) => {
    const gone = lowerCased(names);
    return rows.select(rows.names.filter((one) => !gone.has(one.toLowerCase())).map((one) => [one, identifier(one)]));
  }),

  DuplicateColumn: kind(z.strictObject({ source: name, destination: name }), (rows, { source, destination }) =>
    rows.set([destination], () => rows.column(source).sql),
  ),

  Lit: kind(
    z.strictObject({ value: z.union([z.string(), z.number(), z.boolean(), z.null()]), cols }),
    (rows, { value, cols }) => rows.set(cols, () => (value === null ? 'NULL::VARCHAR' : constantSql(value))),
  ),
};
