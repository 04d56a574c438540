import type { InputFile, Reader } from '../reader.js';
import { plainCells, rowFileRelations } from '../row-file.js';
import type { SheetTable } from './sheet-table.js';
import type { WorkbookRequest } from './workbook.js';

/** Built on a zip reader and an XML parser: npm's xlsx libraries either hold a sheet in memory or fail on real files. */
export const xlsxReader: Reader<WorkbookRequest | { sheetsOf: InputFile }, SheetTable[] | string[]> = {
  format: 'xlsx',
  extensions: ['xlsx', 'xlsm'],
  async work(request) {
    const { readWorkbook, sheetNames } = await import('./workbook.js');
    return 'sheetsOf' in request ? sheetNames(request.sheetsOf) : readWorkbook(request);
  },

  sheets: (file, { work }) => work({ sheetsOf: file }) as Promise<string[]>,

  async open({ name: file, path }, { options, newPath, work }) {
    const tables = (await work({ file, path, options, folder: newPath() })) as SheetTable[];
    return tables.map(({ sheet, columns, margin, rowFile, remarks }) => ({
      sheet,
      part: tables.length > 1 ? sheet : undefined,
      columns,
      ...rowFileRelations({ rowFile, cells: plainCells(margin + columns.length).slice(margin) }),
      remarks,
    }));
  },
};
