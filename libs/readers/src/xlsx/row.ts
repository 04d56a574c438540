import { MISSING_MARKERS } from '@lakegate/schema';
import type { Cell } from '../row-file.js';
import type { Calendar } from './dates.js';
import { unescaped, type SharedStrings } from './strings.js';
import type { Meaning } from './styles.js';

/** What the cells of all sheets are read by. */
export interface Lookups {
  strings: SharedStrings;
  styles: Meaning[];
  calendar: Calendar;
  /** Some libraries store 0 for every formula, and ask the spreadsheet program to calculate them on opening. */
  awaitsCalculation: boolean;
}

/** A cell as the XML has it. */
export interface StoredCell {
  /** Such as `C7`, or its letters alone. Without it, the cell follows the one before. */
  reference?: string;
  style?: string;
  type?: string;
  value?: string;
  hasFormula: boolean;
}

export interface MergedRange {
  line: number;
  column: number;
  lastLine: number;
  lastColumn: number;
}

/** Bits, so that a column can gather those of its cells. A marker such as `#N/A` fits among numbers and texts alike. */
export const KIND = { number: 1, text: 2, marker: 4, other: 8 };

const WHOLE = /^-?[1-9]\d*$/;
/** A number of up to 15 digits in this spelling is already what its double is written as. */
const SHORTEST = /^(?:-?(?:[1-9]\d*(?:\.\d*[1-9])?|0\.0{0,5}[1-9](?:\d*[1-9])?)|0)$/;
const SAFE_LENGTH = 15;
const MARKERS = new Set(MISSING_MARKERS);
const LAST_COLUMN = 16_383;

/** A row of a sheet, with its cells as canonical text. */
export class Row {
  readonly cells: Cell[] = [];
  readonly kinds: number[] = [];
  length = 0;
  /** The index of a cell whose formula has no result. */
  uncalculated?: number;
  merges?: Map<number, Pick<MergedRange, 'lastLine' | 'lastColumn'>>;
  private column = -1;

  constructor(
    readonly line: number,
    private readonly lookups: Lookups,
  ) {}

  add({ reference, style, type = 'n', value, hasFormula }: StoredCell): void {
    this.column = reference ? columnOf(reference) : this.column + 1;
    if (hasFormula && value === '0' && this.lookups.awaitsCalculation) {
      this.uncalculated ??= this.column;
    } else if (!value) {
      // A formula may well result in an empty string.
      if (hasFormula && (value === undefined || type === 'n')) this.uncalculated ??= this.column;
    } else if (type === 'n') {
      this.addNumber(value, this.lookups.styles[style === undefined ? 0 : indexOf(style)] ?? 'number');
    } else if (type === 's') {
      this.addText(this.lookups.strings.at(indexOf(value)) ?? this.fail('refers to a text that the workbook lacks'));
    } else if (type === 'b') {
      this.set(/^\s*(0|false)\s*$/i.test(value) ? 'false' : 'true', KIND.other);
    } else if (type === 'd') {
      this.set(this.lookups.calendar.ofIso(value), KIND.other);
    } else {
      this.addText(unescaped(value), type === 'e' ? KIND.other : KIND.text);
    }
  }

  private addNumber(stored: string, meaning: Meaning): void {
    if (meaning === 'number' && stored.length <= SAFE_LENGTH && SHORTEST.test(stored))
      return this.set(stored, KIND.number);
    const number = Number(stored);
    if (!Number.isFinite(number) || (number === 0 && !stored.trim())) return this.addText(stored, KIND.other);
    if (typeof meaning === 'function') {
      if (Number.isSafeInteger(number) && number >= 0) return this.set(meaning(number), KIND.text);
    } else if (meaning !== 'number') {
      const date = this.lookups.calendar.ofSerial(number, meaning);
      if (date) return this.set(date, KIND.other);
    }
    // Scripts write whole numbers that are longer than a double.
    this.set(WHOLE.test(stored) ? stored : String(number), KIND.number);
  }

  private addText(text: string, kind = KIND.text): void {
    if (text !== '') this.set(text, !text.trim() ? 0 : text.length < 5 && MARKERS.has(text) ? KIND.marker : kind);
  }

  private set(text: string, kind: number): void {
    if (this.column < 0 || this.column > LAST_COLUMN) this.fail('lies outside the sheet');
    if (this.cells[this.column] !== undefined) this.fail('is there twice');
    this.cells[this.column] = text;
    this.kinds[this.column] = kind;
    this.length += text.length;
  }

  private fail(cause: string): never {
    throw new Error(`a cell in row ${this.line} ${cause}`);
  }
}

/** As `Number`, which takes several times as long for a few digits. */
function indexOf(text: string): number {
  let index = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9) return Number(text);
    index = 10 * index + digit;
  }
  return index;
}

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; at < reference.length && reference.charCodeAt(at) >= 65; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

/** Such as `B1:D2`. */
export function rangeOf(reference: string): MergedRange {
  const [first = '', last = first] = reference.split(':');
  const lineOf = (cell: string): number => Number(/\d+$/.exec(cell));
  return { line: lineOf(first), column: columnOf(first), lastLine: lineOf(last), lastColumn: columnOf(last) };
}

export function columnLetters(index: number): string {
  return (index >= 26 ? columnLetters(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}
