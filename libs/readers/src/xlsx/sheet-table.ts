import { counted, InputError } from '@lakegate/errors';
import type { Holds, ReadingOptions } from '@lakegate/schema';
import { doubtfulHeader, findHeader, TOP_ROWS, type Header } from '../header.js';
import { checkColumnCount, LIMITS } from '../limits.js';
import type { SourceColumn } from '../reader.js';
import { RowFileWriter, type RowFile } from '../row-file.js';
import { isBlankRow } from '../top-rows.js';
import { columnLetters, KIND, type MergedRange, type Row } from './row.js';
import { tooLong } from './xml.js';

export interface SheetTable {
  sheet: string;
  columns: SourceColumn[];
  /** How many empty columns the row file has before the first of `columns`. */
  margin: number;
  rowFile: RowFile;
  remarks: string[];
}

const RECALCULATE = 'Open the workbook in a spreadsheet program, have it recalculated, and save it.';

/** Makes a table of a sheet's rows as they arrive. Only those that could be the header wait in memory. */
export class SheetTableWriter {
  private readonly rows: RowFileWriter;
  private readonly top: Row[] = [];
  private header?: Header<Row>;
  /** For each column, the kinds of its cells. */
  private readonly kinds: number[] = [];
  /** Those that start below the `top` rows. */
  private laterMerges = 0;

  constructor(
    target: string,
    /** `file` is how messages name the sheet. */
    private readonly known: { file: string; headerRow: ReadingOptions['headerRow'] },
  ) {
    this.rows = new RowFileWriter(target);
  }

  row(row: Row): void {
    if (row.uncalculated !== undefined) row.cells[row.uncalculated] = '=';
    if (isBlankRow(row.cells)) return;
    const place = { file: this.known.file, line: row.line };
    checkColumnCount(row.cells.length, place);
    if (row.length > LIMITS.recordBytes) throw tooLong(place);
    if (this.header) this.write(row);
    else if (this.top.push(row) === TOP_ROWS) this.settleHeader();
  }

  merged({ line, column, ...end }: MergedRange): void {
    const row = this.top.find((each) => each.line === line);
    if (row) (row.merges ??= new Map()).set(column, end);
    else if (line > (this.top.at(-1)?.line ?? 0)) this.laterMerges++;
  }

  /** Undefined for an empty sheet. */
  table(): Pick<SheetTable, 'columns' | 'margin' | 'remarks'> | undefined {
    if (this.top.length === 0) return undefined;
    // Merged cells are listed after the rows, when those of a long sheet have been written.
    const [settled, header] = [this.header ?? this.settleHeader(), this.findHeader()];
    const [first, last] = [header.rows[0]?.line ?? 0, header.rows.at(-1)?.line ?? 0];
    const settledLast = settled.rows.at(-1)?.line ?? 0;
    if (last !== settledLast) throw doubtfulHeader(first, Math.max(last, settledLast), { file: this.known.file });
    const { names } = header;
    const all = Array.from({ length: Math.max(names.length, this.kinds.length) }, (_, index) => ({
      name: names[index] ?? '',
      holds: holdsOf(this.kinds[index] ?? 0),
    }));
    const isUsed = all.map(({ name }, index) => Boolean(name.trim() || this.kinds[index]));
    const margin = isUsed.indexOf(true);
    const columns = all.slice(margin, isUsed.lastIndexOf(true) + 1);
    return { columns, margin, remarks: [...header.remarks, ...this.remarksBelow(last)] };
  }

  close(): RowFile {
    return this.rows.close();
  }

  private findHeader(): Header<Row> {
    return findHeader(this.top, this.known.headerRow, { file: this.known.file });
  }

  private settleHeader(): Header<Row> {
    const header = (this.header = this.findHeader());
    for (const row of header.rows) {
      const fault = faultOf(row);
      if (fault) throw InputError.of('header', fault, { file: this.known.file, line: row.line });
    }
    for (const row of this.top.slice(this.top.indexOf(header.rows.at(-1)!) + 1)) this.write(row);
    return header;
  }

  private write(row: Row): void {
    const fault = faultOf(row);
    if (fault) {
      this.kinds[row.uncalculated!] ||= KIND.marker;
      return this.rows.addBroken(row.line, fault, row.cells.join('\t'));
    }
    for (let index = 0; index < row.kinds.length; index++) {
      this.kinds[index] = (this.kinds[index] ?? 0) | (row.kinds[index] ?? 0);
    }
    this.rows.add(row.line, row.cells);
  }

  private remarksBelow(headerLine: number): string[] {
    const below = this.top.filter(({ line }) => line > headerLine);
    const count = below.reduce((sum, { merges }) => sum + (merges?.size ?? 0), this.laterMerges);
    return count > 0
      ? [`has ${counted(count, 'range')} of merged cells; only the first cell of each holds its value.`]
      : [];
  }
}

function faultOf({ uncalculated, line }: Row): string | undefined {
  if (uncalculated === undefined) return undefined;
  return `cell ${columnLetters(uncalculated)}${line} has a formula that was never calculated. ${RECALCULATE}`;
}

function holdsOf(kinds: number): Holds {
  const values = kinds & ~KIND.marker;
  return values === KIND.number ? 'numbers' : values === KIND.text ? 'strings' : 'anything';
}
