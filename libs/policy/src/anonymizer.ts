import { createHmac } from 'node:crypto';
import { literal } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { stringifyExactJson } from '@lakegate/events';
import type { Masking } from '@lakegate/schema';
import { byOrganization, commaList, settings, SettingsError, type Environment } from '@lakegate/settings';
import { isLosslessNumber } from 'lossless-json';
import { z } from 'zod';

export const MASK = '***';
// A pseudonym stays itself, so that exported rows and stored metadata can be committed again.
const PREFIX = 'ps_';
const PSEUDONYM = `^${PREFIX}[0-9a-f]{64}$`;
const HMAC_BLOCK_BYTES = 64;

interface FieldRule {
  path: string[];
  masking: Masking;
}

const RULE = /^([^.=]+(?:\.[^.=]+)*?)\s*=\s*(drop|mask|pseudonymize)$/;

const fieldRules = commaList
  .pipe(z.array(z.string().regex(RULE, 'expected rules such as authors.email=pseudonymize, contact=drop, name=mask')))
  .transform((rules) =>
    rules.map((rule): FieldRule => {
      const [, path, masking] = RULE.exec(rule)!;
      return { path: path!.toLowerCase().split('.'), masking: masking as Masking };
    }),
  );

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

/** Drops, masks and pseudonymizes. One value has one pseudonym throughout an organization, in tables and metadata. */
export class Anonymizer extends settings({
  PSEUDONYM_KEY: z
    .string()
    .min(32)
    .optional()
    .meta({ byDefault: 'none; embedded, generated' })
    .describe('At least 32 characters. Without it, nothing can be pseudonymized'),
}) {
  private readonly rules: Map<string, FieldRule[]>;

  constructor(environment: Environment) {
    super(environment);
    this.rules = byOrganization(environment, 'ANONYMIZE', fieldRules);
    if (!this.PSEUDONYM_KEY && [...this.rules.values()].flat().some(({ masking }) => masking === 'pseudonymize')) {
      throw new SettingsError('The environment variable PSEUDONYM_KEY must be set, since a rule pseudonymizes.');
    }
  }

  hasRulesFor(organization: string): boolean {
    return this.rules.has(organization);
  }

  metadata(organization: string, document: object): Record<string, unknown> {
    const hidden = (value: unknown, masking: Masking): unknown => {
      if (value === null || masking === 'mask') return value === null ? null : MASK;
      if (Array.isArray(value)) return value.map((item) => hidden(item, masking));
      const text = typeof value === 'string' ? value : stringifyExactJson(value);
      if (new RegExp(PSEUDONYM).test(text)) return text;
      return PREFIX + createHmac('sha256', this.keyOf(organization)).update(text).digest('hex');
    };
    // Lists are passed through, so `authors.email` and `authors.*.email` both reach every author.
    const apply = (value: unknown, { path: [step, ...rest], masking }: FieldRule): unknown => {
      if (Array.isArray(value)) {
        if (step === '*' && rest.length === 0) return masking === 'drop' ? [] : hidden(value, masking);
        return value.map((item) => apply(item, { path: step === '*' ? rest : [step!, ...rest], masking }));
      }
      if (!isObject(value)) return value;
      const members = Object.entries(value).flatMap(([name, member]) => {
        // A flattened document spells several steps in one key.
        const [path, taken] = [[step!, ...rest], step === '*' ? ['*'] : name.toLowerCase().split('.')];
        if (!taken.every((part, index) => [part, '*'].includes(path[index] ?? '*'))) return [[name, member]];
        if (path.length > taken.length) return [[name, apply(member, { path: path.slice(taken.length), masking })]];
        return masking === 'drop' ? [] : [[name, hidden(member, masking)]];
      });
      return Object.fromEntries(members);
    };
    return (this.rules.get(organization) ?? []).reduce<unknown>(apply, document) as Record<string, unknown>;
  }

  /** The same HMAC as SQL, so that rows stay inside the engine. */
  pseudonymSql(organization: string, text: string): string {
    const key = Buffer.concat([this.keyOf(organization)], HMAC_BLOCK_BYTES);
    const padded = (pad: number): string => `unhex('${Buffer.from(key.map((byte) => byte ^ pad)).toString('hex')}')`;
    const hmac = `sha256(${padded(0x5c)} || unhex(sha256(${padded(0x36)} || encode(${text}))))`;
    return `CASE WHEN regexp_matches(${text}, ${literal(PSEUDONYM)}) THEN ${text} ELSE '${PREFIX}' || ${hmac} END`;
  }

  private keyOf(organization: string): Buffer {
    if (this.PSEUDONYM_KEY) return createHmac('sha256', this.PSEUDONYM_KEY).update(organization).digest();
    throw InputError.of('no-pseudonym-key', 'Pseudonyms need a key. Ask the operator to set PSEUDONYM_KEY.');
  }
}
