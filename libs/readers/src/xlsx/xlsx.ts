import type { Reader } from '../reader.js';
import { plainCells, rowFileRelations } from '../row-file.js';
import type { SheetTable } from './sheet-table.js';
import type { WorkbookRequest } from './workbook.js';

/** Built on a zip reader and an XML parser: npm's xlsx libraries either hold a sheet in memory or fail on real files. */
export const xlsxReader: Reader<WorkbookRequest, SheetTable[]> = {
  format: 'xlsx',
  extensions: ['xlsx', 'xlsm'],
  work: async (request) => (await import('./workbook.js')).readWorkbook(request),

  async open({ name: file, path }, { options, newPath, work }) {
    const tables = await work({ file, path, options, folder: newPath() });
    return tables.map(({ sheet, columns, margin, rowFile, remarks }) => ({
      part: tables.length > 1 ? sheet : undefined,
      columns,
      ...rowFileRelations({ rowFile, cells: plainCells(margin + columns.length).slice(margin) }),
      remarks,
    }));
  },
};
