import { looksTyped, MISSING_MARKERS } from '@lakegate/schema';
import type { Cell } from './row-file.js';

/** One of the first rows of a sheet or a text file. */
export interface TopRow {
  line: number;
  cells: readonly Cell[];
  /** The ranges of merged cells that start in it, by their first column. */
  merges?: ReadonlyMap<number, { lastColumn: number; lastLine: number }>;
}

const ROWS_SAMPLED = 20;

export const isFilled = (cell: Cell): cell is string => Boolean(cell?.trim());
export const firstFilled = ({ cells }: TopRow): number => cells.findIndex(isFilled);
export const isWord = (cell: Cell): cell is string =>
  isFilled(cell) && !looksTyped(cell) && !MISSING_MARKERS.includes(cell);

export function isBlankRow(cells: readonly Cell[]): boolean {
  return !cells.some(isFilled);
}

/** As export details do, such as `Station:`. */
export function hasCaption({ cells }: TopRow): boolean {
  return cells.some((cell) => cell?.trim().endsWith(':'));
}

/** What a column starts with. */
export function sampleOf(rows: readonly TopRow[], column: number): Cell[] {
  return rows.slice(0, ROWS_SAMPLED).map(({ cells }) => cells[column]);
}

/** The columns that hold numbers or dates, and nothing else. */
export function typedColumns(rows: readonly TopRow[]): number[] {
  return [...(rows[0]?.cells.keys() ?? [])].filter((column) => {
    const values = sampleOf(rows, column).filter(isFilled);
    return values.length > 0 && values.every(looksTyped);
  });
}
