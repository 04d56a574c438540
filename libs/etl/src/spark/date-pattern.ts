import { literal, literalList } from '@lakegate/engine';
import { InputError, shown } from '@lakegate/errors';

const [ONE_OR_TWO, TWO] = ['\\d\\d?', '\\d\\d'];

/** A field of Java's date patterns: `strptime`'s specifier, and what Java accepts there, which is less. */
const FIELDS: Record<string, [specifier: string, accepts: string] | undefined> = {
  ...{ y: ['%Y', '\\d{4}'], yyyy: ['%Y', '\\d{4}'], yy: ['%y', TWO] },
  ...{ M: ['%-m', ONE_OR_TWO], MM: ['%m', TWO], MMM: ['%b', '\\pL{3}'], MMMM: ['%B', '\\pL+'] },
  ...{ d: ['%-d', ONE_OR_TWO], dd: ['%d', TWO], D: ['%-j', '\\d{1,3}'], DDD: ['%j', '\\d{3}'] },
  ...{ H: ['%-H', ONE_OR_TWO], HH: ['%H', TWO], h: ['%-I', ONE_OR_TWO], hh: ['%I', TWO], a: ['%p', '[ap]m'] },
  ...{ m: ['%-M', ONE_OR_TWO], mm: ['%M', TWO], s: ['%-S', ONE_OR_TWO], ss: ['%S', TWO] },
  ...{
    X: ['%z', '(?:Z|[+-]\\d\\d(?:\\d\\d)?)'],
    XX: ['%z', '(?:Z|[+-]\\d{4})'],
    XXX: ['%z', '(?:Z|[+-]\\d\\d:\\d\\d)'],
  },
  ...{
    x: ['%z', '[+-]\\d\\d(?:\\d\\d)?'],
    xx: ['%z', '[+-]\\d{4}'],
    xxx: ['%z', '[+-]\\d\\d:\\d\\d'],
    Z: ['%z', '[+-]\\d{4}'],
  },
};

interface Reading {
  format: string;
  accepts: string;
}

/** One reading for each choice of the pattern's optional sections. */
export function readingsOf(pattern: string): Reading[] {
  const tokens = pattern.match(/'(?:[^']|'')*'|([a-zA-Z])\1*|./gs) ?? [];
  const refuse = (cause: string): InputError =>
    InputError.of('date-pattern', `The date pattern ${shown(pattern)} ${cause}`);
  if (tokens.filter((token) => token === '[').length > 6) throw refuse('has more than 6 optional sections.');
  const readingOf = (token: string): Reading => {
    if (/^S{1,9}$/.test(token)) return { format: '%f', accepts: `\\d{1,${token.length}}` };
    if (!/^[a-z]/i.test(token)) {
      const text = token === "''" ? "'" : token.replace(/^'(.*)'$/s, '$1').replaceAll("''", "'");
      return { format: text.replaceAll('%', '%%'), accepts: `\\Q${text}\\E` };
    }
    const [format, accepts] = FIELDS[token] ?? [];
    if (format) return { format, accepts: accepts! };
    throw refuse(`has "${token}". Use ${Object.keys(FIELDS).join(', ')} or S, and put other letters in single quotes.`);
  };
  const section = (): Reading[] => {
    let readings = [{ format: '', accepts: '' }];
    for (let token = tokens.shift(); token !== undefined && token !== ']'; token = tokens.shift()) {
      const endings = token === '[' ? [...section(), { format: '', accepts: '' }] : [readingOf(token)];
      readings = readings.flatMap(({ format, accepts }) =>
        endings.map((end) => ({ format: format + end.format, accepts: accepts + end.accepts })),
      );
    }
    return readings;
  };
  return section();
}

/** SQL from text to a timestamp with a time zone, which is null where the text does not match. */
export function parseByPattern(text: string, pattern: string): string {
  const cases = readingsOf(pattern).map(({ format, accepts }) => {
    // Digits past microseconds are cut, where DuckDB would round.
    const beforeNanos = /^(.*)\\d\{1,[789]\}/s.exec(accepts)?.[1];
    const cut =
      beforeNanos === undefined
        ? text
        : `regexp_replace(${text}, ${literal(`(?i)^(${beforeNanos}\\d{6})\\d*`)}, '\\1')`;
    const parsed = `try_strptime(${format.includes('%z') ? `regexp_replace(${cut}, 'Z$', '+00')` : cut}, ${literalList([format])})`;
    // Java's two-digit years all lie after 1999, and a missing year is 1970.
    const years = format.includes('%y') ? `if(year(${parsed}) < 2000, 100, 0)` : format.includes('%Y') ? '' : '70';
    return `WHEN regexp_full_match(${text}, ${literal(`(?i)${accepts}`)}) THEN (${parsed}${years && ` + to_years(${years})`})::TIMESTAMPTZ`;
  });
  return `CASE ${cases.join(' ')} END`;
}

export function formatByPattern(timestamp: string, pattern: string): string {
  const [{ format, accepts }] = readingsOf(pattern) as [Reading];
  const digits = /\\d\{1,(\d)\}(?!.*\\d\{1,\d\})/.exec(accepts)?.[1];
  const fraction = { 3: '%g', 6: '%f' }[Number(digits)];
  if (format.includes('%z') || (format.includes('%f') && !fraction)) {
    throw InputError.of(
      'date-pattern',
      `${shown(pattern)} cannot be written: leave out the offset, and use SSS or SSSSSS.`,
    );
  }
  return `strftime(${timestamp}, ${literal(format.replace('%f', () => fraction!))})`;
}
