import { literal, literalList } from '@lakegate/engine';
import { shown } from '@lakegate/errors';
import type { DateOrder } from './contract.js';
import {
  anyCase,
  countMatching,
  matches,
  whenWrittenBack,
  type Doubt,
  type Leniency,
  type Notation,
} from './notation.js';

export type TemporalType = 'date' | 'timestamp' | 'timestamptz';

export interface DateStyle {
  pattern: string;
  /** SQL that rewrites the date at the start of the text as year-month-day. */
  toIso?: (text: string) => string;
  order?: DateOrder;
}

const YEAR = '(?:[1-9][0-9]{3}|0001)';
const MONTH = '(?:0?[1-9]|1[0-2])';
const DAY = '(?:0?[1-9]|[12][0-9]|3[01])';
const ISO_DATE = `${YEAR}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])`;
// Iceberg keeps microseconds, so a finer time stays text.
const SECONDS = ':[0-5][0-9](?:[.][0-9]{1,6}0*)?';
const MINUTES = `:[0-5][0-9](?:${SECONDS})?`;
const ISO_TIME = `[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]${SECONDS}`;
export const CLOCK = `(?:[01]?[0-9]|2[0-3])${MINUTES}`;
const HALF_DAY_CLOCK = `${MONTH}${MINUTES} ?[AaPp][Mm]`;
const OFFSET = '[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?';
const ZONE = ` ?(?:Z|UTC|GMT|${OFFSET})`;

const separated = (...parts: string[]): string => ['/', '[.]', '-'].map((sign) => parts.join(sign)).join('|');

const reorder = (replacement: string) => (text: string) =>
  `regexp_replace(${text}, '^([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]([0-9]{4})', '${replacement}')`;

const ISO: DateStyle = { pattern: ISO_DATE };

const YEAR_FIRST: DateStyle = {
  pattern: separated(YEAR, MONTH, DAY),
  toIso: (text) => `regexp_replace(${text}, '^([0-9]+)[/.]([0-9]+)[/.]', '\\1-\\2-')`,
};

const ORDERED: Record<DateOrder, DateStyle> = {
  dmy: { pattern: `${separated(DAY, MONTH, YEAR)}|${ISO_DATE}`, toIso: reorder('\\3-\\2-\\1'), order: 'dmy' },
  mdy: { pattern: `${separated(MONTH, DAY, YEAR)}|${ISO_DATE}`, toIso: reorder('\\3-\\1-\\2'), order: 'mdy' },
};

let namedMonths: DateStyle | undefined;

/** `31 Jan 2024`, `31-Jan-2024`, `31. Januar 2024`, `Jan 31, 2024`; in English, German, French and Greek. */
function namedMonthStyle(): DateStyle {
  const months = new Map<string, number>();
  for (const locale of ['en-US', 'en-GB', 'de', 'fr', 'el']) {
    for (const length of ['long', 'short'] as const) {
      const format = new Intl.DateTimeFormat(locale, { day: 'numeric', month: length, timeZone: 'UTC' });
      for (let month = 1; month <= 12; month++) {
        const { value } = format.formatToParts(Date.UTC(2000, month - 1)).find(({ type }) => type === 'month')!;
        months.set(value.toLowerCase().replace('.', ''), month);
      }
    }
  }
  const name = `(?:${anyCase([...months.keys()])})[.]?`;
  const monthOf = (text: string): string =>
    `[${[...months.values()].join(', ')}][list_position(${literalList([...months.keys()])}, lower(regexp_extract(${text}, '\\pL+')))]`;
  return {
    pattern: `${DAY}(?:[.]? |-)${name}[ -]${YEAR}|${name} ${DAY},? ${YEAR}|${ISO_DATE}`,
    toIso: (text) =>
      `CASE WHEN regexp_matches(${text}, '^[0-9]{4}-') THEN ${text} ELSE
         regexp_extract(${text}, '[0-9]{4}') || '-' || ${monthOf(text)} || '-' || regexp_extract(${text}, '[0-9]+')
         || regexp_replace(${text}, '^.*?[0-9]{4}', '') END`,
  };
}

const withAnyTime = (date: string): string => `(?:${date})(?:(?:T|,? )(?:${CLOCK}|${HALF_DAY_CLOCK})(?:${ZONE})?)?`;

/** Finds how a column writes its dates. One day above 12 settles the order of day and month. */
export function dateStyle(values: readonly string[], known: DateOrder | undefined): DateStyle | Doubt {
  const fitting = ({ pattern }: DateStyle): number => countMatching(withAnyTime(pattern), values);
  const styles = [ISO, YEAR_FIRST, ...(known ? [ORDERED[known]] : Object.values(ORDERED))];
  if (values.some((value) => /^.{3,16}[ -][0-9]{4}/.test(value))) styles.push((namedMonths ??= namedMonthStyle()));
  const counts = styles.map(fitting);
  const best = styles[counts.indexOf(Math.max(...counts))]!;
  if (known || !best.order || fitting(ORDERED.dmy) !== fitting(ORDERED.mdy)) return best;

  const open = separated(MONTH, MONTH, YEAR);
  const example = values.find((value) => matches(withAnyTime(open), value));
  if (example === undefined) return best;
  return {
    pattern: withAnyTime(`${open}|${ISO_DATE}`),
    cause: `in dates like ${shown(example)} the day or the month could come first, and no value settles it`,
    fix: 'Write "Date order: day first" or "Date order: month first" in README.txt.',
  };
}

const ANY_DATE = withAnyTime([YEAR_FIRST, ORDERED.dmy, ORDERED.mdy].map(({ pattern }) => pattern).join('|'));

export function looksLikeDate(value: string): boolean {
  return matches(ANY_DATE, value);
}

/** The plain notation of a type in a style, then a wider one that also reads `3:15 PM` and the like. */
export function dateNotations(type: TemporalType, style: DateStyle, leniency: Leniency): Notation[] {
  const iso = style.toIso ?? ((text: string) => text);
  const date = `(?:${style.pattern})`;
  const base = { type, spelling: style.order && { dateOrder: style.order } };
  const cast = (text: string, to: string = type): string => `TRY_CAST(${text} AS ${to})`;
  // DuckDB also writes other years, and `infinity`, which no pattern takes.
  const shortcutFor =
    (written: string): Notation['shortcut'] =>
    (text, seen) =>
      2 * countMatching(written, seen) > seen.length
        ? whenWrittenBack(text, cast(text), `${cast(text)} BETWEEN '1000-01-01' AND '9999-12-31'`)
        : '';

  if (type === 'date') {
    const midnight = `${date}(?:[T ]0?0:00(?::00(?:[.]0+)?)?)?`;
    const patterns = leniency === 'inferred' ? [date] : [date, midnight];
    return patterns.map((pattern) => ({
      ...base,
      pattern,
      parse: (text) => cast(iso(text)),
      shortcut: shortcutFor(ISO_DATE),
    }));
  }

  const timed = (time: string, zone: string): string =>
    type === 'timestamptz' && leniency !== 'declared' ? `${date}${time}${zone}` : `${date}(?:${time})?`;
  const anyTime = `(?:T|,? )(?:${CLOCK}|${HALF_DAY_CLOCK})`;
  return [
    {
      ...base,
      witness: /:/,
      pattern: timed(ISO_TIME, `(?:Z|${OFFSET})`),
      parse: (text) => cast(iso(text)),
      shortcut: type === 'timestamp' ? shortcutFor(`${ISO_DATE} [0-9:]{8}(?:[.][0-9]*[1-9])?`) : undefined,
    },
    {
      ...base,
      witness: /:/,
      // A declared column takes times with and without an offset; those without are UTC.
      pattern: leniency === 'declared' ? withAnyTime(style.pattern) : timed(anyTime, ZONE),
      parse: (text) => `CAST(${cast(strictClock(iso(text)), 'TIMESTAMPTZ')} + ${halfDayShift(text)} AS ${type})`,
    },
  ];
}

/** DuckDB reads an offset only right after the seconds. */
function strictClock(text: string): string {
  const bare = `regexp_replace(regexp_replace(${text}, ' ?(?:UTC|GMT)$', 'Z'), ',| ?[AaPp][Mm]| (Z|[+-])', '\\1', 'g')`;
  return `regexp_replace(${bare}, ${literal('([T ][0-9]+:[0-9]+)($|[Z+-])')}, '\\1:00\\2')`;
}

function halfDayShift(text: string): string {
  const isTwelve = `regexp_matches(${text}, '[T ]12:')`;
  return `to_hours(CASE WHEN regexp_matches(${text}, '[0-9] ?[Pp][Mm]') THEN if(${isTwelve}, 0, 12)
                        WHEN regexp_matches(${text}, '[0-9] ?[Aa][Mm]') AND ${isTwelve} THEN -12 ELSE 0 END)`;
}
