import type { LoadMode, MergeMode, ModeColumnNames, VcfOptions } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import type { PrimitiveType } from './data-type.js';
import { byColumnKey, columnKey } from './names.js';

export type DecimalMark = '.' | ',';
export type DateOrder = 'dmy' | 'mdy';

/** How a column's values are spelt. */
export interface Spelling {
  decimalMark?: DecimalMark;
  dateOrder?: DateOrder;
}

/** What the files' owner says about reading them. Whatever is left out is found from the file. */
export interface ReadingOptions extends Spelling, VcfOptions {
  separator?: string;
  /** False where a `"` is an ordinary character. */
  quotes?: boolean;
  encoding?: string;
  /** The header's line or row, counted from 1, or its first and last; 0 for a file without a header. */
  headerRow?: number | [first: number, last: number];
  /** For a file without a header: its columns, in order. */
  names?: string[];
  sheet?: string;
  /** How the first row under the data starts, such as a row of totals. */
  footer?: string;
  /** Values that mean "missing" in every column. */
  nullValues?: string[];
  /** Options that override these for one sheet, by its `sheetKey`. */
  sheets?: Record<string, ReadingOptions>;
}

export const MASKINGS = ['drop', 'mask', 'pseudonymize'] as const;
export type Masking = (typeof MASKINGS)[number];

export interface ColumnContract extends Spelling {
  name: string;
  /** `clear` lifts an earlier rule. */
  anonymize?: Masking | 'clear';
  type?: PrimitiveType;
  /** Every value is a number, and the values decide which type holds them exactly. */
  numeric?: boolean;
  description?: string;
  required?: boolean;
  unique?: boolean;
  /** Bounds and allowed values are text in the type's plain spelling, so that no digit is lost. */
  minimum?: string;
  maximum?: string;
  exclusiveMinimum?: string;
  exclusiveMaximum?: string;
  enum?: string[];
  minLength?: number;
  maxLength?: number;
  /** An RE2 expression that the whole value must match. */
  pattern?: string;
}

/** What a README, a data package or a commit's options declare about a table. The table remembers it. */
export interface Contract {
  table?: string;
  description?: string;
  mode?: LoadMode;
  key?: string[];
  modeColumns?: ModeColumnNames;
  /** These two are applied to the table, and not remembered: another engine may change them too. */
  partitionBy?: string[];
  mergeMode?: MergeMode;
  columns: ColumnContract[];
  reading?: ReadingOptions;
}

/** The table property that holds it. */
export const CONTRACT_PROPERTY = 'lakegate.contract';

export const NO_CONTRACT: Contract = { columns: [] };

/** Later contracts win, statement by statement. */
export function combineContracts(...contracts: Contract[]): Contract {
  return contracts.reduce((earlier, later) => {
    const columns = byColumnKey(earlier.columns);
    for (const column of later.columns) {
      columns.set(columnKey(column.name), { ...columns.get(columnKey(column.name)), ...stated(column) });
    }
    const reading = combineReading(earlier.reading, later.reading);
    return { ...earlier, ...stated(later), columns: [...columns.values()], reading };
  }, NO_CONTRACT);
}

/** What is said later of all sheets also overrides what was said of one. */
export function combineReading(earlier: ReadingOptions = {}, later: ReadingOptions = {}): ReadingOptions {
  const kept = (options: ReadingOptions): ReadingOptions =>
    Object.fromEntries(Object.entries(options).filter(([name]) => !(name in stated(later))));
  const sheets = new Map(Object.entries(earlier.sheets ?? {}).map(([sheet, options]) => [sheet, kept(options)]));
  for (const [sheet, options] of Object.entries(later.sheets ?? {}))
    sheets.set(sheet, { ...sheets.get(sheet), ...options });
  return { ...earlier, ...stated(later), ...(sheets.size > 0 && { sheets: Object.fromEntries(sheets) }) };
}

/** A contract as it stands before a new README or data package: its rules and options go, its types, key and history stay. */
export function withoutRules({ key, mode, modeColumns, columns, reading = {} }: Contract): Contract {
  // These decide what a row is and how positions count, which must not change unasked.
  const { splitMultiAllelics, flattenInfoFields, vcfColumns } = reading;
  return {
    reading: stated({ splitMultiAllelics, flattenInfoFields, vcfColumns }),
    key,
    modeColumns,
    mode: keepsHistory(mode) ? mode : undefined,
    columns: columns.filter(({ type }) => type).map(({ name, type }) => ({ name, type })),
  };
}

export function keepsHistory(mode: LoadMode | undefined): boolean {
  return traitsOf(mode).keepsHistory === true;
}

function stated<Statements extends object>(statements: Statements): Statements {
  return Object.fromEntries(Object.entries(statements).filter(([, value]) => value !== undefined)) as Statements;
}
