import { literal } from '@lakegate/engine';
import { z } from 'zod';
import { Arguments } from '../spark/functions.js';
import {
  joined,
  lowerCase,
  re2Of,
  regexExtract,
  regexReplace,
  substring,
  trimSpaces,
  upperCase,
} from '../spark/text.js';
import { cols, compileAll, expression, kind, name, regex, type Kind } from './kind.js';

const changing = (change: (text: string) => string): Kind<typeof cols> =>
  kind(cols, (rows, names) => rows.set(names, (one) => change(rows.text(one))));

const fields = { sourcefield: name, destinationfield: name };
const exprs = z.array(expression).min(1);

export const TEXT_KINDS = {
  LowerCase: changing(lowerCase),
  UpperCase: changing(upperCase),
  Trim: changing(trimSpaces),

  Substring: kind(z.strictObject({ column: name, pos: z.int32(), len: z.int32() }), (rows, { column, pos, len }) =>
    rows.set([column], () => substring(rows.text(column), `(${pos})`, `(${len})`)),
  ),

  Split: kind(z.strictObject({ pattern: regex, cols }), (rows, { pattern, cols }) =>
    rows.set(
      cols,
      (one) =>
        `coalesce(list_filter(regexp_split_to_array(${rows.text(one)}, ${re2Of(pattern).sql}), lambda item: item <> ''), [])`,
    ),
  ),

  RegexExtract: kind(z.strictObject({ ...fields, regex, groupIdx: z.int().min(0) }), (rows, given) =>
    rows.set([given.destinationfield], () => regexExtract(rows.text(given.sourcefield), given.regex, given.groupIdx)),
  ),

  RegexReplace: kind(z.strictObject({ ...fields, pattern: regex, replacement: z.string() }), (rows, given) =>
    rows.set([given.destinationfield], () =>
      regexReplace(rows.text(given.sourcefield), given.pattern, given.replacement),
    ),
  ),

  Concat: kind(z.strictObject({ name, exprs }), async (rows, { name, exprs }) => {
    const value = await new Arguments(rows, await compileAll(rows, exprs)).concatenated();
    return rows.set([name], () => value);
  }),

  ConcatWs: kind(z.strictObject({ name, sep: z.string(), exprs }), async (rows, { name, sep, exprs }) => {
    const parts = await new Arguments(rows, await compileAll(rows, exprs)).texts();
    return rows.set([name], () => joined(literal(sep), parts));
  }),
};
