import { counted, InputError, shown, type Place } from '@lakegate/errors';
import { looksTyped, type ReadingOptions } from '@lakegate/schema';
import { continuation, joinedNames, namesGroups, namesIndex } from './stacked-header.js';
import { firstFilled, hasCaption, isBlankRow, isFilled, isWord, typedColumns, type TopRow } from './top-rows.js';

export interface Header<Row extends TopRow = TopRow> {
  /** None for a file without a header. */
  rows: Row[];
  names: string[];
  remarks: string[];
}

/** How many rows `findHeader` wants to see. */
export const TOP_ROWS = 200;
const LONGEST_PREAMBLE = 40;
const MOST_FOUND_ROWS = 4;

const filledCount = ({ cells }: TopRow): number => cells.filter(isFilled).length;

/**
 * Finds the header among the first rows, of which one at least is not blank. It starts with the first, unless the rows
 * above a fuller one are clearly a title or export details.
 */
export function findHeader<Row extends TopRow>(
  top: readonly Row[],
  declared: ReadingOptions['headerRow'],
  place: Place,
): Header<Row> {
  const rows = top.filter(({ cells }) => !isBlankRow(cells));
  if (declared === 0) return { rows: [], names: [], remarks: [] };
  if (declared !== undefined) return headerOf(declaredRows(rows, declared, place));

  const start = firstHeaderRow(rows);
  const header = headerOf(rows.slice(start, lastHeaderRow(rows, start, place) + 1));
  const [first, last] = [header.rows[0]!, header.rows.at(-1)!];
  if (start > 0) {
    const title = shown(rows[0]!.cells.find(isFilled)!);
    header.remarks.push(
      `has its header on line ${first.line}; what stands above it (${counted(start, 'line')}, from ${title} on) is no data and was passed over.`,
    );
  }
  if (first !== last) {
    const example = shown(header.names.findLast(isFilled)!);
    header.remarks.push(
      `has a header on lines ${first.line} to ${last.line}, which were joined into names such as ${example}. If it is one line, write its number after "Header row:" in README.txt.`,
    );
  } else if (start === 0 && looksLikeData(rows)) {
    const fix = 'Add a header, or write "Header row: none" in README.txt; if it is the header, write its line there.';
    throw InputError.of('header', `the first row looks like data, not a header. ${fix}`, {
      ...place,
      line: first.line,
    });
  }
  return header;
}

/** For a row under the header that cannot be told for certain from data. */
export function doubtfulHeader(first: number, doubtful: number, place: Place): InputError {
  const above = doubtful - 1 > first ? `${first}-${doubtful - 1}` : first;
  const fix = `If so, write "Header row: ${first}-${doubtful}" in README.txt to join the names; if it is data, write "Header row: ${above}".`;
  return InputError.of('header', `looks like a further row of the header, such as one of units. ${fix}`, {
    ...place,
    line: doubtful,
  });
}

function headerOf<Row extends TopRow>(rows: Row[]): Header<Row> {
  const names = rows.length > 1 ? joinedNames(rows) : Array.from(rows[0]!.cells, (cell) => cell ?? '');
  return { rows, names, remarks: [] };
}

function declaredRows<Row extends TopRow>(rows: Row[], declared: number | [number, number], place: Place): Row[] {
  const [first, last] = typeof declared === 'number' ? [declared, declared] : declared;
  const missing = [first, last].find((wanted) => !rows.some(({ line }) => line === wanted));
  if (missing === undefined) return rows.filter(({ line }) => line >= first && line <= last);
  const fix = `Correct "Header row" in README.txt: it counts from 1, up to ${TOP_ROWS}.`;
  throw InputError.of('header', `has no header on this line. ${fix}`, { ...place, line: missing });
}

function firstHeaderRow(rows: readonly TopRow[]): number {
  const fullest = Math.max(...rows.map(filledCount));
  const full = rows.findIndex((row) => filledCount(row) > fullest / 2 && filledCount(row) >= Math.min(fullest, 3));
  if (full <= 0 || full > LONGEST_PREAMBLE) return 0;
  const isAbove = (index: number): boolean => {
    const [upper, lower] = [rows[index]!, rows[index + 1]!];
    if (continuation(upper, lower, rows.slice(index + 2)) !== 'header') return false;
    // The names of some columns may stand in the upper row alone.
    return namesGroups(upper, lower) || (firstFilled(upper) < firstFilled(lower) && filledCount(upper) > 1);
  };
  // Each of a header's rows may be too empty to count as full.
  let start = full > 1 && !isAbove(full - 1) && isAbove(full - 2) ? full - 1 : full;
  while (start > 0 && full - start < MOST_FOUND_ROWS - 1 && isAbove(start - 1)) start--;
  return start < full || followsPreamble(rows, full) ? start : 0;
}

function lastHeaderRow(rows: readonly TopRow[], start: number, place: Place): number {
  let last = start;
  for (; last + 1 < rows.length && last - start < MOST_FOUND_ROWS - 1; last++) {
    const verdict = continuation(rows[last]!, rows[last + 1]!, rows.slice(last + 2));
    if (verdict === 'doubtful') throw doubtfulHeader(rows[start]!.line, rows[last + 1]!.line, place);
    if (verdict === 'data') break;
  }
  return namesIndex(rows.slice(start, last + 1), rows.slice(last + 1)) ? last + 1 : last;
}

function followsPreamble(rows: readonly TopRow[], index: number): boolean {
  const [header, above, below] = [rows[index]!, rows.slice(0, index), rows.slice(index + 1)];
  if (areOneTable(above, below)) return false;
  const names = header.cells.filter(isFilled);
  const allWords = names.every(isWord);
  const muchShorter = above.every((row) => filledCount(row) <= names.length / 2);
  const afterGap = header.line > above.at(-1)!.line + 1 && below[0]?.line !== header.line + 2;
  if (afterGap) return allWords || muchShorter;
  // A header with a blank first name, as pandas writes, starts further right than its rows; a title does not.
  const isTitle =
    muchShorter && names.length > 2 ? true : above.every((row) => firstFilled(row) <= firstFilled(header));
  // Units may stand between the header and its numbers.
  return (
    allWords &&
    isTitle &&
    [below, below.slice(1)].flatMap(typedColumns).some((column) => isFilled(header.cells[column]))
  );
}

/** Then the fuller row between them only has a cell too many, such as a remark. */
function areOneTable(above: readonly TopRow[], below: readonly TopRow[]): boolean {
  const width = filledCount(above[0]!);
  const fits = (row: TopRow): boolean => filledCount(row) <= width;
  const areDetails = above.some(hasCaption);
  return (
    width > 1 && above.length > 1 && !areDetails && above.every(fits) && 2 * below.filter(fits).length >= below.length
  );
}

/** Numbers over numbers are data, unless they run in order as years, days or wavelengths in a header do. */
function looksLikeData([first, ...below]: readonly TopRow[]): boolean {
  if (!first!.cells.some((cell) => isFilled(cell) && looksTyped(cell))) return false;
  const over = typedColumns(below).map((column) => first!.cells[column] ?? '');
  if (over.length === 0 || !over.every(looksTyped)) return false;
  if (over.length === 1) return !/^(19|20)\d\d(-|$)/.test(over[0]!);
  const ranks = over.map((cell) => Number(cell.replace(',', '.')) || Date.parse(cell) || 0);
  const areAlike = new Set(over.map((cell) => Number.isNaN(Number(cell.replace(',', '.'))))).size === 1;
  const areDates = over.length > 2 && over.every((cell) => /\d[./-]\d+[./-]\d/.test(cell));
  const inOrder = [1, -1].some((sign) => ranks.every((rank, at) => at === 0 || sign * (rank - ranks[at - 1]!) > 0));
  return !(areDates || (areAlike && inOrder));
}
