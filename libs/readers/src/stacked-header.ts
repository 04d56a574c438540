// Headers of several rows: groups above the names, or units below them.
import { isBracketed, isUnit, isValue } from './header-words.js';
import type { Cell } from './row-file.js';
import { firstFilled, hasCaption, isFilled, isWord, sampleOf, typedColumns, type TopRow } from './top-rows.js';

const YEAR = /^(19|20)\d\d$/;

const isYear = (cell: Cell): boolean => YEAR.test(cell ?? '');

/** A name for each column: its cells from the top down, with a space between them. */
export function joinedNames(rows: readonly TopRow[]): string[] {
  const layers = rows.map((row, index) => spread(row, rows.slice(0, index), rows.slice(index + 1)));
  return Array.from({ length: Math.max(...layers.map(({ length }) => length)) }, (_, column) => {
    const parts = layers.map((cells) => cells[column]?.trim()).filter(isFilled);
    return parts.filter((part, index) => part !== parts[index - 1]).join(' ');
  });
}

/** The row with each group's name in all of its columns. */
function spread({ cells, merges }: TopRow, above: readonly TopRow[], below: readonly TopRow[]): Cell[] {
  const named = (rows: readonly TopRow[], column: number): boolean => rows.some((row) => isFilled(row.cells[column]));
  // Without merged cells to tell, a group lasts until the next one, or as long as there are names below it.
  const reaches = (start: number, column: number): boolean =>
    merges?.size
      ? column <= (merges.get(start)?.lastColumn ?? start)
      : named(below, start) && named(below, column) && !named(above, column);
  const result = [...cells];
  const width = Math.max(0, ...below.map((row) => row.cells.length));
  for (let [column, start] = [0, -1]; column < width; column++) {
    if (isFilled(cells[column])) start = column;
    else if (start >= 0 && reaches(start, column)) result[column] = cells[start];
    else start = -1;
  }
  return result;
}

/** A cell may hold line breaks. */
function follows(upper: TopRow, lower: TopRow): boolean {
  return lower.line - upper.line <= upper.cells.join('').split('\n').length;
}

/** Whether a row that is too empty to be the header names groups of the header's columns, and is no title. */
export function namesGroups(upper: TopRow, header: TopRow): boolean {
  if (!follows(upper, header) || hasCaption(upper)) return false;
  const names = spread(upper, [], [header]);
  const starts = [...upper.cells.keys()].filter(
    (at) => isFilled(upper.cells[at]) && !isFilled(upper.cells[at + 1]) && isFilled(names[at + 1]),
  );
  const filled = header.cells.filter(isFilled);
  // A title starts above the first column too, and may have a date beside it.
  const isIndented = starts[0]! > firstFilled(header);
  const areMerged = starts.every((start) => upper.merges?.has(start));
  return starts.length > 1 ? isIndented || areMerged || new Set(filled).size < filled.length : isIndented && areMerged;
}

/** Under several rows, pandas gives the names of its index a row of their own. A section's heading would recur. */
export function namesIndex(header: readonly TopRow[], [row, ...rest]: readonly TopRow[]): boolean {
  const width = Math.min(...header.map(firstFilled));
  const isShort = ({ cells }: TopRow): boolean => !cells.slice(width).some(isFilled);
  if (header.length < 2 || !row || rest.length === 0) return false;
  return isShort(row) && row.cells.slice(0, width).every(isWord) && !rest.some(isShort);
}

/** Years as names repeat under each group, or stand above numbers of another size. */
function mayBeAmounts(cells: string[], columns: number[], data: readonly TopRow[]): boolean {
  const hasTheirSize = (column: number): boolean => sampleOf(data, column).some((cell) => /^\d{4}$/.test(cell ?? ''));
  return cells.every(isYear) && new Set(cells).size === cells.length && columns.some(hasTheirSize);
}

/**
 * Whether the row under a header's last belongs to it. `doubtful` is a row of words above numbers, which may be units
 * or values such as "none".
 */
export function continuation(upper: TopRow, lower: TopRow, rest: readonly TopRow[]): 'header' | 'doubtful' | 'data' {
  if (!follows(upper, lower) || rest.length === 0) return 'data';
  if ([...(upper.merges?.values() ?? [])].some(({ lastLine }) => lastLine >= lower.line)) return 'header';
  const columns = [...lower.cells.keys()].filter((column) => isFilled(lower.cells[column]));
  const isLabel = (column: number): boolean =>
    isWord(lower.cells[column]) || (isYear(lower.cells[column]) && !sampleOf(rest, column).some(isYear));
  if (!columns.every(isLabel)) return 'data';

  // A third row of the header would hide the numbers.
  const data = typedColumns(rest).length === 0 && typedColumns(rest.slice(1)).length > 0 ? rest.slice(1) : rest;
  const typed = new Set(typedColumns(data));
  // The first column names a row, so data seldom leaves it empty.
  const first = firstFilled(data[0]!);
  const isGap = (column: number): boolean => !isFilled(lower.cells[column]) && sampleOf(data, column).every(isFilled);
  const lacksName = isGap(first);
  const cellsAt = (some: number[]): string[] => some.map((column) => lower.cells[column]!);
  const overNumbers = (some: number[]): string[] => cellsAt(some.filter((column) => typed.has(column)));
  const words = overNumbers(columns).filter((word) => !isValue(word));

  const names = spread(upper, [], [lower]);
  const grouped = columns.filter((at) => isFilled(names[at]) && [names[at - 1], names[at + 1]].includes(names[at]));
  if (grouped.length > 1) {
    if (!lacksName && !upper.merges?.size && mayBeAmounts(cellsAt(grouped), grouped, data)) return 'doubtful';
    const mayBeData = !lacksName && cellsAt(grouped).every(isValue) && isFilled(upper.cells[first]);
    if (overNumbers(grouped).length > 1 && !mayBeData) return 'header';
    // Above text, one gap tells little: a blank or repeated name looks like a group, and data may lack a cell.
    const isSure = Boolean(upper.merges?.size) || words.length > 0 || [...upper.cells.keys()].filter(isGap).length > 1;
    if (lacksName) return isSure ? 'header' : 'doubtful';
  }

  if (words.length === 0) return 'data';
  // One word across the row is a marker, such as "(D)".
  const differ = new Set(words).size > 1;
  const [areBracketed, hasUnit] = [words.every(isBracketed), words.some(isUnit)];
  if (lacksName) return areBracketed || (differ && hasUnit) ? 'header' : 'doubtful';
  if (areBracketed && hasUnit) return differ || cellsAt(columns).every(isBracketed) ? 'header' : 'doubtful';
  return differ ? 'doubtful' : 'data';
}
