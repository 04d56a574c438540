import { InputError } from '@lakegate/errors';
import { looksTyped, type ReadingOptions } from '@lakegate/schema';
import { findHeader, TOP_ROWS } from '../header.js';
import { checkColumnCount, emptyFile, pastLimit } from '../limits.js';
import { isBlankRow } from '../top-rows.js';
import { RecordSplitter, UNUSED_CHARACTER, type CsvRecord, type Syntax } from './records.js';

export interface Dialect extends Syntax {
  names: string[];
  /** Where the rows start: in characters, and as a line. */
  dataOffset: number;
  dataLine: number;
  /** The header is the file's first line, as DuckDB expects. */
  startsWithHeader: boolean;
  /** Among the first rows. */
  hasBreaksInCells: boolean;
  /** It has tabs, and its first rows do not show whether a quote is an ordinary character. */
  mayHaveStrayQuotes: boolean;
  remarks: string[];
}

export type Layout = Syntax & Pick<Dialect, 'names'>;

/** The start of a file as text. */
export interface Head {
  text: string;
  isWholeFile: boolean;
}

// In order of preference: a comma is the likeliest to occur inside values.
const SEPARATORS = ['\t', ';', '|', ','];
const MOST_BROKEN_QUOTES = 10;

export function findDialect(head: Head, options: ReadingOptions, file: string): Dialect {
  if (head.isWholeFile && head.text.trim() === '') throw emptyFile(file);
  // Excel's way to name the separator.
  const [hintLine = '', hinted] = /^"?sep=(.)"?(?:\r\n?|\n)/i.exec(head.text) ?? [];
  const body = { ...head, text: head.text.slice(hintLine.length) };
  const firstLine = hintLine ? 2 : 1;

  const { syntax, top } = findSyntax(body, { ...options, separator: options.separator ?? hinted });
  const records = top && !hintLine ? top : topRecords(body, syntax, firstLine);
  const filled = records.filter(({ cells }) => !isBlankRow(cells));
  if (filled.length === 0) {
    throw head.isWholeFile
      ? emptyFile(file)
      : pastLimit('has no whole line in its first 2 MB', 'Check that it is CSV.', { file });
  }
  if (
    /^.?\0.\0/s.test(filled[0]!.raw) ||
    ['PK\x03\x04', '%PDF', 'PAR1', 'ÐÏ'].some((mark) => head.text.startsWith(mark))
  ) {
    const fix = 'Save it as CSV in UTF-8, or give it the ending of its real format.';
    throw InputError.of('not-text', `is not CSV text, or is UTF-16 without a byte order mark. ${fix}`, { file });
  }
  checkColumnCount(filled[0]!.cells.length, { file });

  const { rows, names: found, remarks } = findHeader(records, options.headerRow, { file });
  const [header, broken] = [rows.at(-1), rows.find(({ hasBrokenQuote }) => hasBrokenQuote)];
  if (broken) throw InputError.of('broken-row', BROKEN_QUOTE, { file, line: broken.line });
  const names = header ? found : filled[0]!.cells.map(() => '');
  checkColumnCount(names.length, { file });
  const passed = header ? records.slice(0, records.indexOf(header) + 1) : [];
  const before = hintLine + passed.map(({ raw }) => raw).join('');
  return {
    ...{ ...syntax, names, remarks },
    dataOffset: before.length,
    hasBreaksInCells: records.some(({ line }, index) => line > records[0]!.line + index),
    mayHaveStrayQuotes:
      syntax.separator === '\t' &&
      syntax.quotes &&
      options.quotes === undefined &&
      !records.some(({ raw }) => /(^|\t)"/.test(raw)),
    dataLine: before.split(syntax.newline).length,
    startsWithHeader: !hintLine && header === records[0] && !/[\r\n]./s.test(header!.raw.replace(/\r\n$/, '')),
  };
}

export const BROKEN_QUOTE =
  'a quote opens here and is not closed properly. Close it and double each quote inside the value; if quotes are ordinary characters in this file, write "Quotes: none" in README.txt.';

function topRecords({ text, isWholeFile }: Head, syntax: Syntax, firstLine = 1): CsvRecord[] {
  const records: CsvRecord[] = [];
  let broken = 0;
  const splitter = new RecordSplitter(
    syntax,
    (record) => records.push(record) < TOP_ROWS && (broken += Number(record.hasBrokenQuote)) < MOST_BROKEN_QUOTES,
  );
  splitter.line = firstLine;
  splitter.push(text, isWholeFile);
  return records;
}

interface Fit {
  syntax: Syntax;
  top: CsvRecord[];
  /** Those of them that are not blank. */
  records: CsvRecord[];
  /** The commonest number of cells, and the share of rows that have it. */
  width: number;
  share: number;
}

function fitOf(head: Head, syntax: Syntax): Fit {
  const top = topRecords(head, syntax);
  const records = top.filter(({ cells }) => !isBlankRow(cells));
  const counts = new Map<number, number>();
  for (const { cells } of records) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width = 1, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  const sound = count - (width === 1 ? records.filter(({ hasBrokenQuote }) => hasBrokenQuote).length : 0);
  return { syntax, top, records, width, share: sound / Math.max(records.length, 1) };
}

function findSyntax(head: Head, { separator, quotes }: ReadingOptions): Pick<Fit, 'syntax'> & Partial<Fit> {
  const firstBreak = /\r\n|\r|\n/.exec(head.text.replace(/"[^"]*"/g, ''))?.[0];
  const base = { quotes: quotes ?? true, newline: firstBreak === '\r' ? '\r' : '\n' } as const;
  const singleColumn = { syntax: { ...base, separator: UNUSED_CHARACTER } };
  if (separator === '') return singleColumn;

  const fits = (separator ? [separator] : SEPARATORS.filter((candidate) => head.text.includes(candidate))).map(
    (candidate) => {
      const fit = fitOf(head, { ...base, separator: candidate });
      return quotes === undefined && candidate === '\t' ? withoutStrayQuotes(head, fit) : fit;
    },
  );
  if (separator) return fits[0]!;

  const splitsFirstLine = (fit: Fit): boolean => (fit.records[0]?.cells.length ?? 0) > 1;
  const best =
    fits.filter(({ width }) => width > 1).sort((a, b) => b.share - a.share || b.width - a.width)[0] ??
    fits.find(splitsFirstLine);
  if (!best) return singleColumn;
  // One column of numbers with decimal commas.
  if (!splitsFirstLine(best) && best.records.slice(1).every(({ raw }) => looksTyped(raw.trim()))) return singleColumn;
  return withSpacedSeparator(head, best);
}

/** Many tab-separated files never quote: there, a quote that would swallow whole rows is an ordinary character. */
function withoutStrayQuotes(head: Head, quoted: Fit): Fit {
  if (!quoted.records.some((record) => suggestsStrayQuote(record, quoted.syntax))) return quoted;
  const bare = fitOf(head, { ...quoted.syntax, quotes: false });
  return bare.share === 1 ? bare : quoted;
}

export function suggestsStrayQuote({ cells, hasBrokenQuote }: CsvRecord, { newline }: Syntax): boolean {
  return hasBrokenQuote || cells.some((cell) => cell.includes('\t') && cell.includes(newline));
}

/** Where a space follows every separator, the space is part of the separator. */
function withSpacedSeparator(head: Head, fit: Fit): Fit {
  const [first, ...others] = fit.records[0]!.cells;
  if (first!.startsWith(' ') || others.length === 0 || !others.every((cell) => cell.startsWith(' '))) return fit;
  const spaced = fitOf(head, { ...fit.syntax, separator: `${fit.syntax.separator} ` });
  return spaced.share === 1 && spaced.width === fit.records[0]!.cells.length ? spaced : fit;
}
