import { z } from 'zod';
import type { Relation } from '../relation.js';
import { duckdbTypeOf, sparkCast } from '../spark/cast.js';
import { checkedBy, cols, compileAll, expression, kind, name, type Kind } from './kind.js';

const cast = (rows: Relation, names: string[], type: string): Promise<Relation> =>
  rows.set(names, (one) => sparkCast(rows.column(one), type));

const castTo = (type: string): Kind<typeof cols> => kind(cols, (rows, names) => cast(rows, names, type));

export const VALUE_KINDS = {
  Cast: kind(z.strictObject({ type: checkedBy(duckdbTypeOf), cols }), (rows, { type, cols }) => cast(rows, cols, type)),
  ToInteger: castTo('int'),
  ToLong: castTo('long'),
  ToDouble: castTo('double'),
  ToString: castTo('string'),

  Coalesce: kind(z.strictObject({ values: z.array(expression).min(1), cols }), async (rows, { values, cols }) => {
    const compiled = await compileAll(rows, values);
    return rows.set(cols, () => `coalesce(${compiled.join(', ')})`);
  }),

  When: kind(
    z.strictObject({
      column: name,
      conditions: z.array(z.tuple([expression, expression])).min(1),
      otherwise: expression.prefault(null),
    }),
    async (rows, { column, conditions, otherwise }) => {
      const cases: string[] = [];
      for (const pair of conditions) cases.push(`WHEN ${(await compileAll(rows, pair)).join(' THEN ')}`);
      const fallback = await rows.expression(otherwise);
      return rows.set([column], () => `CASE ${cases.join(' ')} ELSE ${fallback} END`);
    },
  ),
};
