import { InputError } from '@lakegate/errors';
import type { Relation } from '../relation.js';
import { sparkCast } from './cast.js';
import { formatByPattern, parseByPattern } from './date-pattern.js';
import {
  concatenated,
  joined,
  lowerCase,
  re2Of,
  regexExtract,
  regexReplace,
  substring,
  trimSpaces,
  upperCase,
} from './text.js';

/** A call's arguments, as SQL. */
export class Arguments {
  constructor(
    private readonly rows: Relation,
    readonly all: string[],
  ) {}

  async as(type: string, index = 0): Promise<string> {
    return sparkCast(await this.rows.typed(this.all[index]!), type);
  }

  /** From an index on, as text or lists of text. */
  async texts(from = 0): Promise<{ sql: string; isList: boolean }[]> {
    const texts = [];
    for (const sql of this.all.slice(from)) {
      const typed = await this.rows.typed(sql);
      const isList = typed.type.endsWith('[]');
      texts.push({ isList, sql: sparkCast(typed, isList ? 'array<string>' : 'string') });
    }
    return texts;
  }

  /** Patterns are translated, so they must be written out. */
  constant(index: number): string {
    const text = /^'((?:[^']|'')*)'$/s.exec(this.all[index]!)?.[1] ?? /^\d+$/.exec(this.all[index]!)?.[0];
    if (text === undefined) throw InputError.of('expression', `Argument ${index + 1} must be a constant.`);
    return text.replaceAll("''", "'");
  }

  async parsedTime(type: string): Promise<string> {
    const isText = (await this.rows.typed(this.all[0]!)).type === 'VARCHAR';
    if (this.all.length === 1 || !isText) return this.as(type);
    return sparkCast({ sql: parseByPattern(this.all[0]!, this.constant(1)), type: 'TIMESTAMP WITH TIME ZONE' }, type);
  }

  async concatenated(): Promise<string> {
    const parts = await this.texts();
    if (!parts.some(({ isList }) => isList)) return concatenated(parts.map(({ sql }) => sql));
    return `CASE WHEN ${this.all.map((sql) => `${sql} IS NOT NULL`).join(' AND ')} THEN list_concat(${this.all.join(', ')}) END`;
  }
}

type SparkFunction = [least: number, most: number, sql: (args: Arguments) => string | Promise<string>];

const same = (name: string, least: number, most = least): SparkFunction => [
  least,
  most,
  ({ all }) => `${name}(${all.join(', ')})`,
];
const ofText = (make: (text: string) => string): SparkFunction => [1, 1, async (args) => make(await args.as('string'))];
const ofTime = (part: string): SparkFunction => [
  1,
  1,
  async (args) => `${part}(${await args.as('timestamp')})::INTEGER`,
];
const ofTwoTexts = (name: string): SparkFunction => [
  2,
  2,
  async (args) => `${name}(${await args.as('string')}, ${await args.as('string', 1)})`,
];
const padded = (name: string): SparkFunction => [
  3,
  3,
  async (args) => `${name}(${await args.as('string')}, ${args.all[1]}, ${args.all[2]})`,
];
const cut: SparkFunction = [2, 3, async (args) => substring(await args.as('string'), args.all[1]!, args.all[2])];

/** Only those whose results are known to equal Spark's. */
export const FUNCTIONS = new Map<string, SparkFunction>(
  Object.entries({
    ...{ coalesce: same('coalesce', 1, Infinity), nvl: same('coalesce', 2), ifnull: same('coalesce', 2) },
    ...{
      nullif: same('nullif', 2),
      if: same('if', 3),
      greatest: same('greatest', 2, Infinity),
      least: same('least', 2, Infinity),
    },
    ...{ abs: same('abs', 1), round: same('round', 1, 2), array: same('list_value', 0, Infinity) },
    floor: [1, 1, ({ all }) => `floor(${all[0]})::BIGINT`],
    ceil: [1, 1, ({ all }) => `ceil(${all[0]})::BIGINT`],
    isnull: [1, 1, ({ all }) => `(${all[0]} IS NULL)`],
    isnotnull: [1, 1, ({ all }) => `(${all[0]} IS NOT NULL)`],
    size: [1, 1, ({ all }) => `coalesce(len(${all[0]}), -1)::INTEGER`],
    ...{ lower: ofText(lowerCase), upper: ofText(upperCase), trim: ofText(trimSpaces), substring: cut, substr: cut },
    ...{ ltrim: ofText((text) => `ltrim(${text}, ' ')`), rtrim: ofText((text) => `rtrim(${text}, ' ')`) },
    ...{ length: ofText((text) => `length(${text})::INTEGER`), md5: ofText((text) => `md5(${text})`) },
    ...{
      sha1: ofText((text) => `sha1(${text})`),
      lpad: padded('lpad'),
      rpad: padded('rpad'),
      replace: same('replace', 3),
    },
    ...{ contains: ofTwoTexts('contains'), startswith: ofTwoTexts('starts_with'), endswith: ofTwoTexts('ends_with') },
    concat: [1, Infinity, (args) => args.concatenated()],
    concat_ws: [2, Infinity, async (args) => joined(args.all[0]!, await args.texts(1))],
    rlike: [2, 2, async (args) => `regexp_matches(${await args.as('string')}, ${re2Of(args.constant(1)).sql})`],
    regexp_extract: [
      2,
      3,
      async (args) =>
        regexExtract(await args.as('string'), args.constant(1), args.all[2] ? Number(args.constant(2)) : 1),
    ],
    regexp_replace: [3, 3, async (args) => regexReplace(await args.as('string'), args.constant(1), args.constant(2))],
    ...{ year: ofTime('year'), month: ofTime('month'), day: ofTime('day'), dayofmonth: ofTime('day') },
    ...{ hour: ofTime('hour'), minute: ofTime('minute'), second: ofTime('second') },
    current_date: [0, 0, () => 'current_date'],
    current_timestamp: [0, 0, () => 'now()'],
    to_date: [1, 2, (args) => args.parsedTime('date')],
    to_timestamp: [1, 2, (args) => args.parsedTime('timestamp')],
    date_format: [2, 2, async (args) => formatByPattern(await args.as('timestamp'), args.constant(1))],
    date_add: [2, 2, async (args) => `(${await args.as('date')} + ${await args.as('int', 1)})`],
    date_sub: [2, 2, async (args) => `(${await args.as('date')} - ${await args.as('int', 1)})`],
    datediff: [2, 2, async (args) => `(${await args.as('date')} - ${await args.as('date', 1)})::INTEGER`],
  } satisfies Record<string, SparkFunction>),
);
