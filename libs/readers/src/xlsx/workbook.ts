import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, listed, shown } from '@lakegate/errors';
import { sheetKey, sheetOptions, type ReadingOptions } from '@lakegate/schema';
import { emptyFile } from '../limits.js';
import type { InputFile } from '../reader.js';
import { Calendar } from './dates.js';
import { notAWorkbook, Package } from './package.js';
import type { Lookups } from './row.js';
import { SheetTableWriter, type SheetTable } from './sheet-table.js';
import { sheetVisitor } from './sheet.js';
import { SharedStrings, unescaped } from './strings.js';
import { stylesVisitor } from './styles.js';
import { attribute } from './xml.js';

export interface WorkbookRequest {
  file: string;
  path: string;
  options: ReadingOptions;
  /** A path that is free for a folder of row files. */
  folder: string;
}

interface Sheet {
  name: string;
  part: string;
  isHidden: boolean;
}

interface Workbook {
  sheets: Sheet[];
  stylesPart: string;
  stringsPart: string;
  dateSystem: 1900 | 1904;
  awaitsCalculation: boolean;
}

const isTrue = (flag: string | undefined): boolean => flag === '1' || flag === 'true';

/** A table for each sheet that has data, or for the one that the options name. */
export async function readWorkbook({ file, path, options, folder }: WorkbookRequest): Promise<SheetTable[]> {
  await mkdir(folder);
  const strings = new SharedStrings(join(folder, 'strings'));

  const tables = await Package.use(path, file, async (parts) => {
    const { sheets, stylesPart, stringsPart, dateSystem, awaitsCalculation } = await describe(parts);
    const chosen = options.sheet === undefined ? sheets : [sheetNamed(options.sheet, sheets, file)];
    const lookups: Lookups = { strings, styles: [], calendar: new Calendar(dateSystem), awaitsCalculation };
    if (parts.has(stylesPart)) await parts.parse(stylesPart, stylesVisitor(lookups.styles));
    if (parts.has(stringsPart)) await parts.parse(stringsPart, strings.visitor());

    const found: SheetTable[] = [];
    for (const [index, sheet] of chosen.entries()) {
      const label = sheets.length > 1 ? `${file} (sheet ${sheet.name})` : file;
      const known = { file: label, headerRow: sheetOptions(options, sheet.name).headerRow };
      const table = await readSheet(parts, sheet, lookups, new SheetTableWriter(join(folder, `${index}`), known));
      if (table) found.push(table);
    }
    return found;
  }).finally(() => strings.close());

  if (tables.length === 0) throw emptyFile(options.sheet === undefined ? file : `${file} (sheet ${options.sheet})`);
  return tables;
}

export function sheetNames({ name, path }: InputFile): Promise<string[]> {
  return Package.use(path, name, async (parts) => (await describe(parts)).sheets.map((sheet) => sheet.name));
}

async function describe(parts: Package): Promise<Workbook> {
  const main = (await parts.relationships('')).find(({ kind }) => kind === 'officeDocument')?.part ?? 'xl/workbook.xml';
  // An .xlsb has the same outline, with binary parts.
  if (!parts.has(main) || main.endsWith('.bin')) throw notAWorkbook(parts.file);
  const related = await parts.relationships(main);
  const partOf = (wanted: string): string => related.find(({ kind }) => kind === wanted)?.part ?? `xl/${wanted}.xml`;
  const workbook: Workbook = {
    sheets: [],
    stylesPart: partOf('styles'),
    stringsPart: partOf('sharedStrings'),
    dateSystem: 1900,
    awaitsCalculation: false,
  };
  await parts.parse(main, {
    open(name, attributes) {
      if (name === 'workbookPr' && isTrue(attributes.date1904)) workbook.dateSystem = 1904;
      if (name === 'calcPr') workbook.awaitsCalculation = isTrue(attributes.fullCalcOnLoad);
      if (name !== 'sheet') return;
      const [sheet, id] = [unescaped(attributes.name ?? ''), attribute(attributes, 'id')];
      // Old macro modules are listed as sheets without a part.
      if (id === '') return;
      const relationship = related.find((candidate) => candidate.id === id);
      if (!relationship) throw new Error(`it lacks the sheet ${shown(sheet)}`);
      if (relationship.kind !== 'worksheet') return;
      workbook.sheets.push({ name: sheet, part: relationship.part, isHidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  if (workbook.sheets.length === 0) throw notAWorkbook(parts.file);
  return workbook;
}

function sheetNamed(wanted: string, sheets: Sheet[], file: string): Sheet {
  const sheet =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => sheetKey(name) === sheetKey(wanted));
  if (sheet) return sheet;
  const names = listed(sheets.map(({ name }) => shown(name)));
  throw InputError.of('sheet', `has no sheet ${shown(wanted)}, only ${names}. Correct "Sheet" in README.txt.`, {
    file,
  });
}

async function readSheet(
  parts: Package,
  sheet: Sheet,
  lookups: Lookups,
  writer: SheetTableWriter,
): Promise<SheetTable | undefined> {
  const visitor = sheetVisitor(lookups, {
    row(row) {
      writer.row(row);
      // An empty cell takes room in the row file too.
      parts.count('cells', row.length + row.cells.length);
    },
    merged: (range) => writer.merged(range),
  });
  await parts.parse(sheet.part, visitor);
  const table = writer.table();
  const rowFile = writer.close();
  if (sheet.isHidden)
    table?.remarks.push(
      'is a hidden sheet and was loaded too. To load one sheet only, write "Sheet: …" in README.txt.',
    );
  return table && { sheet: sheet.name, ...table, rowFile };
}
