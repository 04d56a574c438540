import { literal } from '@lakegate/engine';
import type { Spelling } from './contract.js';
import { duckdbType, type DataType } from './data-type.js';
import type { Doubt, Notation } from './notation.js';

/** The error by which a guarded write says that some value does not fit. */
export const MISFIT = 'lakegate-misfit';

/** How one column of a file becomes typed values, as SQL over that column. */
export interface ColumnReading {
  type: DataType;
  /** The value; NULL where it is missing or does not fit. */
  value: string;
  /** True where a value does not fit. Absent if every value does. */
  misfit?: string;
  /** True where the value is missing, if that is quicker to tell than by parsing it. */
  missing?: string;
  /** The value, or the `MISFIT` error. */
  guarded: string;
  /** The notation in use, so that a misfit can rule it out. */
  notation?: Notation;
  spelling?: Spelling;
  /** Set while the values can be read in two ways. */
  doubt?: Doubt;
  /** The column has no value at all. */
  empty?: boolean;
  /** Each completes the sentence "Column x …". */
  remarks: string[];
}

/** Markers of a missing value among numbers, dates and booleans. In a text column they are values. */
export const MISSING_MARKERS = ['NA', 'N/A', 'n/a', '#N/A', '#NV', 'NULL', 'null', 'NaN', 'nan', 'None', '\\N'];

const PADDING = ' \t\u00a0';

export function unpadded(value: string): string {
  let [start, end] = [0, value.length];
  while (start < end && PADDING.includes(value[start]!)) start++;
  while (end > start && PADDING.includes(value[end - 1]!)) end--;
  return value.slice(start, end);
}

export const raiseMisfit = `error('${MISFIT}')`;

/** SQL that strips only what the seen values need, since the usual column needs nothing. */
export function cleaned(column: string, seen: readonly string[]): { text: string; markers: string[] } {
  const markers = MISSING_MARKERS.filter((marker) => seen.some((value) => unpadded(value) === marker));
  const isPadded = seen.some((value) => value === '' || unpadded(value) !== value);
  const text = isPadded ? `trim(${column}, ${literal(PADDING)})` : column;
  return { text: withNulls(text, isPadded ? ['', ...markers] : markers), markers };
}

export function withNulls(text: string, nullValues: readonly string[]): string {
  if (nullValues.length === 0) return text;
  return `CASE WHEN ${text} NOT IN (${nullValues.map(literal).join(', ')}) THEN ${text} END`;
}

export function textReading(column: string, remarks: string[] = []): ColumnReading {
  return { type: 'string', value: column, guarded: column, remarks };
}

/** Text for now: a value outside the pattern reopens the decision. */
export function provisionalText(column: string, misfit: string): ColumnReading {
  return { ...textReading(column), misfit, guarded: `CASE WHEN ${misfit} THEN ${raiseMisfit} ELSE ${column} END` };
}

/** `value` is NULL where `source` is, and wherever the value does not fit. */
export function checkedReading(type: DataType, source: string, value: string): ColumnReading {
  return {
    type,
    value,
    misfit: `(${source} IS NOT NULL AND ${value} IS NULL)`,
    missing: `${source} IS NULL`,
    guarded: `coalesce(${value}, CASE WHEN ${source} IS NOT NULL THEN ${raiseMisfit}::${duckdbType(type)} END)`,
    remarks: [],
  };
}

export function notationReading(column: string, notation: Notation, seen: readonly string[]): ColumnReading {
  const { text, markers } = cleaned(column, seen);
  const fits = `regexp_full_match(${text}, ${literal(notation.pattern)})`;
  const value = `CASE ${notation.shortcut?.(text, seen) ?? ''} WHEN ${fits} THEN ${notation.parse(text)} END`;
  return {
    ...checkedReading(notation.type, text, value),
    notation,
    spelling: notation.spelling,
    remarks: markers.length > 0 ? [`has ${markers.join(' and ')} among its values, read as missing.`] : [],
  };
}
