import { literal } from '@lakegate/engine';
import { shown } from '@lakegate/errors';
import type { DecimalMark } from './contract.js';
import { decimalOf, duckdbType, MOST_DECIMAL_DIGITS, type PrimitiveType } from './data-type.js';
import {
  anyCase,
  countMatching,
  matches,
  whenWrittenBack,
  type Doubt,
  type Leniency,
  type Notation,
} from './notation.js';

/** A decimal mark, and whether values may have thousands separators or a typographic minus. */
export interface NumberStyle {
  mark: DecimalMark;
  dressed: boolean;
  /** The values themselves show the mark. */
  proven: boolean;
}

export interface MarkHints {
  declared?: DecimalMark;
  learned?: DecimalMark;
  /** What the file's other columns prove. */
  neighbours?: DecimalMark;
  /** The file is separated by semicolons, as it is where the comma marks decimals. */
  semicolons?: boolean;
}

const QUIET_SEPARATORS = "\u00a0\u202f\u2009'’";
const EXPONENT = '(?:0?[0-9]{1,2}|[12][0-9]{2})';
const INFINITY = `[+-]?(?:${anyCase(['inf', 'infinity'])})`;
const NO_DIGITS = '[eE].*|[^0-9]';
const EITHER_WAY = '[-−]?[1-9][0-9]{0,2}[.,][0-9]{3}';
/** So many digits survive the type, whatever they are. */
const SAFE_DIGITS = { double: 15, float: 6 };

const otherMark = (mark: DecimalMark): DecimalMark => (mark === '.' ? ',' : '.');

function wholePattern({ mark, dressed }: Omit<NumberStyle, 'proven'>, spaces = ''): string {
  const grouped = dressed ? `|[1-9][0-9]{0,2}(?:[${otherMark(mark)}${QUIET_SEPARATORS}${spaces}][0-9]{3})+` : '';
  return `(?:0|[1-9][0-9]*${grouped})`;
}

/** `00123`, `+4930` and `0E0` are codes, so only a declared column reads them as numbers. */
function numberPattern(style: Omit<NumberStyle, 'proven'>, leniency: Leniency = 'inferred'): string {
  const minus = style.dressed ? '−-' : '-';
  const whole = leniency === 'declared' ? `(?:[0-9]+|${wholePattern(style, ' ')})` : wholePattern(style, ' ');
  const fraction = `[${style.mark}][0-9]+`;
  if (leniency === 'declared') {
    return `[+${minus}]?(?:${whole}(?:[${style.mark}][0-9]*)?|${fraction})(?:[eE][+-]?${EXPONENT})?`;
  }
  return [
    `[${minus}]?${whole}`,
    `[+${minus}]?${whole}?${fraction}(?:[eE][+-]?${EXPONENT})?`,
    `[${minus}]?(?:${whole}[eE][+-]|[1-9][eE])${EXPONENT}`,
  ].join('|');
}

const ANY_NUMBER = (['.', ','] as const).map((mark) => numberPattern({ mark, dressed: true })).join('|');

export function looksNumeric(value: string): boolean {
  return matches(ANY_NUMBER, value);
}

/** Finds how a column writes its numbers. `1,234` and `1.234` can be read both ways, and never settle it alone. */
export function numberStyle(values: readonly string[], hints: MarkHints): NumberStyle | Doubt {
  const fitting = (mark: DecimalMark, dressed = true): number =>
    countMatching(numberPattern({ mark, dressed }, 'declared'), values);
  const lead = fitting('.') - fitting(',');
  const open = values.filter((value) => matches(EITHER_WAY, value));
  const usual = hints.semicolons ? ',' : '.';

  let mark = hints.declared ?? (lead === 0 ? undefined : lead > 0 ? '.' : ',');
  if (!mark && open.length > 0) {
    // Taking the sign for a decimal mark keeps the digits as written; taking it for a separator needs more support.
    const hinted = hints.neighbours ?? hints.learned ?? (hints.semicolons ? undefined : '.');
    const isDecimal = open.every((value) => value.includes(hinted ?? 'none'));
    const isSeparator = hinted === usual && (hints.learned === usual || hints.neighbours === '.');
    if (!isDecimal && !isSeparator) return doubtAbout(open[0]!);
    mark = hinted;
  }
  mark ??= '.';

  // One mistyped `1,5` must not turn every `1.234` beside it into thousands.
  const separated = values.filter((value) => value.includes(otherMark(mark)));
  const isSlip = !hints.declared && mark !== usual && separated.length > 0 && separated.every((v) => open.includes(v));
  return { mark, dressed: !isSlip && fitting(mark) > fitting(mark, false), proven: lead !== 0 };
}

function doubtAbout(value: string): Doubt {
  return {
    pattern: `${EITHER_WAY}|[-−]?(?:0|[1-9][0-9]*)`,
    cause: `in ${shown(value)} the sign could mark decimals or thousands, and no value settles it`,
    fix: 'Write "Decimal mark: point" or "Decimal mark: comma" in README.txt.',
  };
}

export function numberNotation(type: PrimitiveType, style: NumberStyle, leniency: Leniency): Notation {
  const pattern = numberPattern(style, leniency);
  const spelling = style.proven ? { decimalMark: style.mark } : undefined;
  const cast = (text: string, to = type): string => `TRY_CAST(${plain(text, style)} AS ${duckdbType(to)})`;
  const whenExact = (text: string, to = type): string =>
    `WHEN ${significantDigits(`${cast(text, to)}::VARCHAR`)} = ${significantDigits(text)} THEN ${cast(text)}`;

  if (type === 'double' || type === 'float') {
    const whenShort = (text: string): string => `WHEN strlen(${text}) <= ${SAFE_DIGITS[type]} THEN ${cast(text)}`;
    return {
      ...{ type, spelling, pattern: `${pattern}|${INFINITY}` },
      // Whoever declares a floating type asks for its rounding.
      parse: (text) => (leniency === 'declared' ? cast(text) : `CASE ${whenShort(text)} ${whenExact(text)} END`),
      shortcut(text, seen) {
        const long = seen.filter((value) => value.length > SAFE_DIGITS[type]);
        if (leniency === 'declared' || style.dressed || style.mark !== '.' || 4 * long.length <= seen.length) return '';
        // Long values are either padded with zeros, or a program has written all the digits that tell them apart.
        if (!long.every((value) => value.endsWith('0')))
          return whenWrittenBack(text, cast(text), `abs(${cast(text)}) BETWEEN 1e-30 AND 1e30`);
        const padded = `regexp_full_match(${text}, '-?(?:0|[1-9][0-9]*)[.][0-9]+')`;
        return `WHEN ${padded} AND regexp_full_match(${text}, '.{1,${SAFE_DIGITS[type]}}0{0,30}') THEN ${cast(text)}`;
      },
    };
  }
  const scale = decimalOf(type)?.scale;
  const through = scale === undefined ? (`decimal(${MOST_DECIMAL_DIGITS}, 0)` as const) : type;
  // A cast has nothing to round while the type has a place for each digit.
  const unrounded = `-?(?:0|[1-9][0-9]*)(?:[${style.mark}][0-9]{1,${scale}})?`;
  return {
    ...{ type, spelling, pattern },
    parse: (text) => `CASE ${whenExact(text, through)} END`,
    shortcut: (text) => (scale ? `WHEN regexp_full_match(${text}, '${unrounded}') THEN ${cast(text)}` : ''),
  };
}

/** Digits alone: the usual spelling of whole numbers, and the quickest to check. */
export function wholeNotation(type: PrimitiveType, style: NumberStyle): Notation {
  const cast = (text: string): string => `TRY_CAST(${text} AS ${duckdbType(type)})`;
  return {
    type,
    pattern: `[${style.dressed ? '−-' : '-'}]?${wholePattern(style)}`,
    parse: (text) => cast(plain(text, style)),
    shortcut: (text) => (style.dressed || decimalOf(type) ? '' : whenWrittenBack(text, cast(text))),
    spelling: style.proven ? { decimalMark: style.mark } : undefined,
  };
}

/** The numeric types to try on a new column, narrowest first. */
export function numberCandidates(values: readonly string[], style: NumberStyle, areNumbers: boolean): Notation[] {
  // Without a fraction anywhere, `1E5` or `612 345 678` is more likely a code.
  const witness = areNumbers ? undefined : new RegExp(`[${style.mark}][0-9]|[eE][+-]`);
  const scale = values.reduce((most, value) => Math.max(most, scaleOf(value, style.mark)), 0);
  const fractional: PrimitiveType[] = ['double'];
  if (scale < MOST_DECIMAL_DIGITS) {
    // Trying a double on every row would only find this value again.
    if (values.some((value) => hasSpareDigits(value, style))) fractional.pop();
    fractional.push(`decimal(${MOST_DECIMAL_DIGITS}, ${scale})`);
  }
  return [
    wholeNotation('long', style),
    wholeNotation(`decimal(${MOST_DECIMAL_DIGITS}, 0)`, style),
    ...fractional.map((type) => ({ ...numberNotation(type, style, 'inferred'), witness })),
  ];
}

/** Whether a plain fraction has more digits than its nearest double is written with. */
function hasSpareDigits(value: string, { mark }: NumberStyle): boolean {
  if (value.length <= SAFE_DIGITS.double || !matches(`-?[0-9]+[${mark}][0-9]+`, value)) return false;
  const digitCount = (text: string): number =>
    text.replace(new RegExp(NO_DIGITS, 'g'), '').replace(/^0+|0+$/g, '').length;
  return digitCount(value) > digitCount(String(Number(value.replace(mark, '.'))));
}

function scaleOf(value: string, mark: DecimalMark): number {
  const [mantissa, exponent = 0] = value.split(/[eE]/);
  return (mantissa!.split(mark)[1]?.length ?? 0) - (Number(exponent) || 0);
}

function plain(text: string, { mark, dressed }: NumberStyle): string {
  if (!dressed) return mark === '.' ? text : `replace(${text}, ',', '.')`;
  // `translate` drops the characters that have no counterpart.
  return `translate(${text}, ${literal(`${mark}−${otherMark(mark)}${QUIET_SEPARATORS} `)}, '.-')`;
}

/** Rounding changes these, whatever the spelling: `1.50`, `1.5` and `1.5e0` all give `15`. */
function significantDigits(text: string): string {
  return `trim(regexp_replace(${text}, '${NO_DIGITS}', '', 'g'), '0')`;
}
