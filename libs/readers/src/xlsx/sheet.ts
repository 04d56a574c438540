import { rangeOf, Row, type Lookups, type MergedRange, type StoredCell } from './row.js';
import { PLAIN_TEXT, RichText } from './strings.js';
import type { XmlVisitor } from './xml.js';

// Rows and cells as Excel, LibreOffice and the common libraries write nearly all of them.
const PLAIN_ROW = /\s*<row r="(\d+)"(?: [\w:]+="[^"<]*")* ?>/y;
const PLAIN_CELL = new RegExp(
  '\\s*<c r="([A-Z]+)\\d+"(?: s="(\\d+)")?(?: t="(\\w+)")?(?: s="(\\d+)")?' +
    ` ?(?:/>|>(<f(?: \\w+="[^"<]*")*(?:/>|>[^<]*</f>))?(?:<v>([^<&\\r]*)</v>|<is>${PLAIN_TEXT}</is>)?</c>)`,
  'y',
);
const ROW_END = '</row>';

export interface SheetListener {
  row(row: Row): void;
  merged(range: MergedRange): void;
}

/** Turns a worksheet's XML into rows. The sheet's `dimension` is not asked, since writers get it wrong. */
export function sheetVisitor(lookups: Lookups, listener: SheetListener): XmlVisitor {
  const inline = new RichText();
  let row = new Row(0, lookups);
  let cell: StoredCell | undefined;
  // Drawings that are anchored in a sheet have `row` elements too.
  let isInData = false;

  function readPlainRows(xml: string, offset: number): number {
    while (isInData) {
      PLAIN_ROW.lastIndex = offset;
      const start = PLAIN_ROW.exec(xml);
      if (!start) break;
      const plain = new Row(Number(start[1]), lookups);
      let end = (PLAIN_CELL.lastIndex = PLAIN_ROW.lastIndex);
      for (let match; (match = PLAIN_CELL.exec(xml)); end = PLAIN_CELL.lastIndex) {
        plain.add({
          reference: match[1],
          style: match[2] ?? match[4],
          type: match[7] === undefined ? match[3] : 'inlineStr',
          value: match[6] ?? match[7],
          hasFormula: match[5] !== undefined,
        });
      }
      if (!xml.startsWith(ROW_END, end)) break;
      listener.row((row = plain));
      offset = end + ROW_END.length;
    }
    return offset;
  }

  return {
    shortcut: { record: 'row', read: readPlainRows },
    open(name, { r, s, t, ref = '' }) {
      if (name === 'sheetData') isInData = true;
      else if (name === 'mergeCell') listener.merged(rangeOf(ref));
      else if (!isInData) return;
      else if (name === 'row') row = new Row(Math.trunc(Number(r)) || row.line + 1, lookups);
      else if (name === 'c') cell = { reference: r, style: s, type: t, value: undefined, hasFormula: false };
    },
    close(name, text) {
      if (name === 'sheetData') isInData = false;
      else if (name === 'row' && isInData) listener.row(row);
      else if (!cell) return;
      else if (name === 'v') cell.value = text;
      else if (name === 'f') cell.hasFormula = true;
      else if (name === 'is') Object.assign(cell, { type: 'inlineStr', value: inline.take() });
      else if (name !== 'c') inline.close(name, text);
      else {
        row.add(cell);
        cell = undefined;
      }
    },
  };
}
