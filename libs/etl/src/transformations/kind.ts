import { messageOf } from '@lakegate/errors';
import { z } from 'zod';
import type { Relation } from '../relation.js';
import { readingsOf } from '../spark/date-pattern.js';
import { re2Of } from '../spark/text.js';

/** One kind of transformation: its parameters, and the query that it makes of another. */
export interface Kind<Schema extends z.ZodType = z.ZodType> {
  parameters: Schema;
  apply(rows: Relation, parameters: z.output<Schema>): Promise<Relation>;
}

export function kind<Schema extends z.ZodType>(parameters: Schema, apply: Kind<Schema>['apply']): Kind<Schema> {
  return { parameters, apply };
}

/** Text that is checked with its definition, and not only when it runs. */
export function checkedBy(check: (text: string) => unknown): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      check(text);
    } catch (error) {
      context.addIssue(messageOf(error).replace(/\.$/, ''));
    }
  });
}

export const name = z.string().min(1);
export const cols = z.array(name);
export const regex = checkedBy(re2Of);
export const datePattern = checkedBy(readingsOf);
export const expression = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform(String)
  .describe('In Spark’s SQL, so text needs quotes of its own');

export async function compileAll(rows: Relation, expressions: string[]): Promise<string[]> {
  const compiled = [];
  for (const text of expressions) compiled.push(await rows.expression(text));
  return compiled;
}
