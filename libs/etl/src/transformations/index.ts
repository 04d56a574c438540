import { InputError, messageOf } from '@lakegate/errors';
import { z } from 'zod';
import type { Relation } from '../relation.js';
import { COLUMN_KINDS } from './columns.js';
import { HASH_KINDS } from './hashes.js';
import type { Kind } from './kind.js';
import { ROW_KINDS } from './rows.js';
import { TEXT_KINDS } from './texts.js';
import { TIME_KINDS } from './times.js';
import { VALUE_KINDS } from './values.js';

const KINDS = { ...COLUMN_KINDS, ...VALUE_KINDS, ...TEXT_KINDS, ...TIME_KINDS, ...ROW_KINDS, ...HASH_KINDS };
type Name = keyof typeof KINDS;

/** One name with its parameters, such as `{ Trim: ['port'] }`. */
export type Transformation = { [One in Name]: Record<One, z.input<(typeof KINDS)[One]['parameters']>> }[Name];

export const TRANSFORMATION_NAMES = Object.keys(KINDS);

export const transformationSchema = z
  .strictObject(
    Object.fromEntries(Object.entries(KINDS).map(([name, { parameters }]) => [name, parameters.optional()])),
  )
  .refine((given) => Object.keys(given).length === 1, 'each entry holds one transformation, as in "- Trim: [port]"');

export async function applyTransformation(rows: Relation, transformation: Transformation): Promise<Relation> {
  const { data, error } = transformationSchema.safeParse(transformation);
  if (error) throw InputError.of('transformation', z.prettifyError(error));
  const [name, parameters] = Object.entries(data)[0]!;
  try {
    return await (KINDS[name as Name] as Kind).apply(rows, parameters);
  } catch (cause) {
    throw InputError.of('transformation', `${name}: ${messageOf(cause).replace(/\s*LINE \d+:.*/s, '')}`);
  }
}
