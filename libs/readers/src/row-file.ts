import { exactPath } from '@lakegate/engine';
import { CLOSE_LIST, COMMA } from './json/characters.js';
import { LIMITS } from './limits.js';
import { sourceColumn, type Source } from './reader.js';
import { RowBytes, type RowFile } from './row-bytes.js';

export type { RowFile };
export type Cell = string | null | undefined;

/** How SQL makes columns of a row file. */
export interface RowReading {
  rowFile: RowFile;
  /** The members that hold cells, as `read_json` takes them. By default, what `RowFileWriter` writes. */
  members?: string[];
  /** Each column's SQL. */
  cells: readonly string[];
  /** The lines of the original that come before those it counts. */
  linesBefore?: number;
}

const LONGEST_RAW = LIMITS.recordBytes;

/** Writes rows whose cells are all text, as the list `v`. Rows may differ in length. */
export class RowFileWriter extends RowBytes {
  constructor(path: string) {
    super(path);
    this.restart();
  }

  add(line: number, cells: readonly Cell[]): void {
    this.beginRow(line);
    this.ascii('"v":[');
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      if (typeof cell === 'string') this.text(cell);
      else {
        this.reserve(0);
        this.ascii('null');
      }
      this.out[this.length++] = COMMA;
    }
    this.closeWith(CLOSE_LIST);
    this.endRow();
  }

  /** `fault` gives the cause and the fix, as a sentence that could follow "file, line 7: ". */
  addBroken(line: number, fault: string, raw: string): void {
    this.beginRow(line);
    this.addFault(fault, raw.slice(0, LONGEST_RAW).toWellFormed());
    this.endRow();
  }

  close(): RowFile {
    this.flush();
    return this.rowFile;
  }
}

/** Row files, one after the other, as `Source.locate` gives them. */
export function locatedRows(...readings: RowReading[]): string {
  let rowsBefore = 0;
  const selects = readings.map(({ rowFile, members = [`v: 'VARCHAR[]'`], cells, linesBefore = 0 }) => {
    const columns = cells.map((cell, index) => `${cell} AS ${sourceColumn(index)}`);
    const place = `r + ${rowsBefore} AS row, l + ${linesBefore} AS line`;
    rowsBefore += rowFile.rows;
    return `SELECT ${place}, f AS fault, w AS raw, ${columns.join(', ')}
      FROM read_json(${exactPath(rowFile.path)}, format = 'newline_delimited', hive_partitioning = false,
                     maximum_object_size = ${Math.max(rowFile.longestRow + 100, 1 << 20)},
                     columns = {${[`r: 'BIGINT', l: 'BIGINT', f: 'VARCHAR', w: 'VARCHAR'`, ...members].join(', ')}})`;
  });
  return `(${selects.join(' UNION ALL ')})`;
}

/** SQL for the cells that a `RowFileWriter` wrote. */
export function plainCells(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `v[${index + 1}]`);
}

/** Both relations of a source that lies in row files. */
export function rowFileRelations(...readings: RowReading[]): Pick<Source, 'rows' | 'locate'> {
  const located = locatedRows(...readings);
  const hasFaults = readings.some(({ rowFile }) => rowFile.faults > 0);
  return { rows: hasFaults ? undefined : located, locate: () => Promise.resolve(located) };
}
