// SQL for the XML of a sheet's cells. It reads the row's number from the column `line`.
import { counted, shown } from '@lakegate/errors';
import { literal } from '../sql.js';
import { isNested, textOf } from './json.js';
import { refusal, type Column, type Tally } from './writer.js';
import { styleOf, type Style } from './xlsx-parts.js';

const LONGEST_TEXT = 32_767;
const EXACT_DIGITS = 15;
const NOT_IN_XML = String.raw`\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}`;

/** A type that Excel has. `fits` tells whether it keeps the value as it is. */
interface Kind {
  types: RegExp;
  width: number;
  fits: (value: string) => string;
  cell: (value: string) => string;
}

const numberCell = (number: string, style: Style): string =>
  `concat('<c${style === 'general' ? '' : ` s="${styleOf(style)}"`}><v>', ${number}, '</v></c>')`;

// Excel counts a 29 February 1900, so programs disagree about the days before March.
const isInCalendar = (value: string): string => `${value} >= DATE '1900-03-01' AND ${value} < DATE '10000-01-01'`;

const clockCell = (value: string, days: string, whole: Style, fraction: Style): string =>
  `CASE WHEN epoch_us(${value}) % 1000000 = 0 THEN ${numberCell(days, whole)} ELSE ${numberCell(days, fraction)} END`;

const KINDS: Kind[] = [
  {
    types: /^BOOLEAN$/,
    width: 8,
    fits: () => 'true',
    cell: (value) => `concat('<c t="b"><v>', ${value}::INTEGER, '</v></c>')`,
  },
  {
    types: /^U?((TINY|SMALL|BIG|HUGE)INT|INTEGER)$/,
    width: 17,
    fits: (value) => `abs(${value}::DOUBLE) < 1e${EXACT_DIGITS}`,
    cell: (value) => numberCell(value, 'integer'),
  },
  {
    types: /^DECIMAL/,
    width: 17,
    fits: (value) => `length(trim(replace(${value}::VARCHAR, '.', ''), '-0')) <= ${EXACT_DIGITS}`,
    cell: (value) => numberCell(value, 'general'),
  },
  {
    // Excel's numbers are doubles: it shows 15 digits of one, and keeps them all.
    types: /^(FLOAT|DOUBLE)$/,
    width: 12,
    fits: (value) => `${value} = 0 OR abs(${value}::DOUBLE) BETWEEN 2.2251e-308 AND 9.99999999999999e307`,
    cell: (value) => numberCell(value, 'general'),
  },
  {
    types: /^DATE$/,
    width: 12,
    fits: isInCalendar,
    cell: (value) => numberCell(`${value} - DATE '1899-12-30'`, 'date'),
  },
  {
    types: /^TIMESTAMP(_S|_MS)?$/,
    width: 24,
    fits: (value) => `${isInCalendar(value)} AND microsecond(${value}) % 1000 = 0`,
    cell: (value) => clockCell(value, `epoch_ms(${value}) / 86400000 + 25569`, 'timestamp', 'timestampMs'),
  },
  {
    types: /^TIME$/,
    width: 14,
    fits: (value) => `${value} < TIME '24:00:00' AND microsecond(${value}) % 1000 = 0`,
    cell: (value) => clockCell(value, `epoch_ms(${value}) / 86400000`, 'time', 'timeMs'),
  },
];

const kindOf = (column: Column): Kind | undefined =>
  isNested(column) ? undefined : KINDS.find(({ types }) => types.test(column.type));

/** A date in too narrow a column shows as `####`. */
export function widthOf(column: Column): number {
  return Math.min(60, Math.max(kindOf(column)?.width ?? 20, column.name.length + 2));
}

/** The tally counts the values that are text only because Excel would change them. */
export function cellOf(column: Column, tally: Tally): string {
  const [{ sql, name }, kind] = [column, kindOf(column)];
  // One flat CASE, since each level copies the texts.
  const filled = kind
    ? `WHEN ${kind.fits(sql)} THEN ${kind.cell(sql)} ELSE ${tally.counting(inlineString(sql, 'text'))}`
    : `ELSE ${textCell(textOf(column), 'text', `The column ${shown(name)}`)}`;
  return `CASE WHEN ${sql} IS NULL THEN '<c/>' ${filled} END`;
}

/** Only text that has white space at an end needs to ask for it to be kept. */
function inlineString(xml: string, style: Style, keepsSpace = false): string {
  const start = `<c t="inlineStr" s="${styleOf(style)}"><is><t${keepsSpace ? ' xml:space="preserve"' : ''}>`;
  return `concat('${start}', ${xml}, '</t></is></c>')`;
}

export function textCell(text: string, style: Style, place: string): string {
  // Excel counts UTF-16 units.
  const units = String.raw`length(regexp_replace(${text}, '[\x{10000}-\x{10FFFF}]', '..', 'g'))`;
  const tooLong = refusal(
    literal(`${place} has a text in row `),
    'line',
    literal(
      ` that is longer than a cell's ${counted(LONGEST_TEXT, 'character')}. Shorten it, or choose CSV or Parquet.`,
    ),
  );
  const isPlain = String.raw`NOT regexp_matches(${text}, '[&<>\t\n\r${NOT_IN_XML}]|_x') AND NOT prefix(${text}, ' ') AND NOT suffix(${text}, ' ')`;
  return `CASE WHEN strlen(${text}) <= ${LONGEST_TEXT} AND ${isPlain} THEN ${inlineString(text, style)}
               WHEN strlen(${text}) > ${LONGEST_TEXT} AND ${units} > ${LONGEST_TEXT} THEN ${tooLong}
               ELSE ${inlineString(escaped(text), style, true)} END`;
}

/** OOXML spells a character that XML lacks as `_x0001_`, and the first `_` of text that looks so as `_x005F_`. */
function escaped(text: string): string {
  const entities = [
    [`'&'`, '&amp;'],
    [`'<'`, '&lt;'],
    [`'>'`, '&gt;'],
    ['chr(13)', '&#13;'],
  ];
  const xml = entities.reduce((sql, [from, to]) => `replace(${sql}, ${from}, '${to}')`, text);
  // `<` is free by now, and marks those underscores. Neighbours share one, so it takes two passes to find all.
  const marked = (sql: string): string =>
    String.raw`regexp_replace(${sql}, '_(x[0-9A-Fa-f]{4}[_<${NOT_IN_XML}])', '<\1', 'g')`;
  const pieces = `regexp_extract_all(replace(${marked(marked(xml))}, '<', '_x005F_'), '[^${NOT_IN_XML}]+|.')`;
  const spelled = `CASE WHEN regexp_matches(piece, '^[${NOT_IN_XML}]') THEN printf('_x%04X_', unicode(piece)) ELSE piece END`;
  return `array_to_string(list_transform(${pieces}, lambda piece: ${spelled}), '')`;
}
