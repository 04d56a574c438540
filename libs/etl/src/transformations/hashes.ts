import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { literal, type SqlColumn } from '@lakegate/engine';
import { z } from 'zod';
import type { Relation } from '../relation.js';
import { checkedBy, cols, kind } from './kind.js';

const salt = z.string();

const sha1 = (rows: Relation, names: string[], salt: string): Promise<Relation> =>
  rows.set(names, (one) => `sha1(${rows.text(one)}${salt && ` || ${literal(`_${salt}`)}`})`);

export const HASH_KINDS = {
  SHA1: kind(z.strictObject({ salt, cols }), (rows, { salt, cols }) => sha1(rows, cols, salt)),

  SHA1Dynamic: kind(
    z.strictObject({
      salt,
      selector: z.union([
        checkedBy((text) => new RegExp(text)).describe('A regular expression that picks columns by name'),
        z.custom<(columns: SqlColumn[]) => string[]>((given) => typeof given === 'function'),
      ]),
    }),
    (rows, { salt, selector }) =>
      sha1(
        rows,
        typeof selector === 'string'
          ? rows.names.filter((one) => new RegExp(selector).test(one))
          : selector(rows.columns),
        salt,
      ),
  ),

  SHA256: kind(z.strictObject({ salt, cols }), (rows, { salt, cols }) =>
    rows.set(cols, (one) => `sha256(${rows.text(one)} || ${literal(`_${salt}`)})`),
  ),

  PBKDF2: kind(
    z.strictObject({
      salt,
      iteration: z.int().min(1),
      keyLength: z.int().min(8).multipleOf(8).describe('In bits'),
      cols,
    }),
    (rows, { salt, iteration, keyLength, cols }) => {
      const hash = `pbkdf2_${randomBytes(8).toString('hex')}`;
      rows.session.define(hash, (text) => pbkdf2Sync(text, salt, iteration, keyLength / 8, 'sha1').toString('hex'));
      return rows.set(cols, (one) => `${hash}(${rows.text(one)})`);
    },
  ),
};
