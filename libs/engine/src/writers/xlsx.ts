import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { counted, InputError, shown } from '@lakegate/errors';
import { literal } from '../sql.js';
import { copyText, numbered, refusal, Tally, type Column, type WriteJob, type Writer } from './writer.js';
import { cellOf, textCell, widthOf } from './xlsx-cells.js';
import { SHEET_PART, sheetFrame, workbookParts } from './xlsx-parts.js';

const MOST_ROWS = 1_048_576;
const MOST_COLUMNS = 16_384;
const SHEET_NAME = /^(?!'|history$)[^\\/?*[\]:\p{Cc}]+(?<!')$/iu;
const LONGEST_SHEET_NAME = 31;

/** DuckDB's threads write the sheet's XML and zlib's pack it, so no row becomes a JavaScript object. */
export const xlsxWriter: Writer = {
  endings: ['xlsx'],
  mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  async write(job) {
    const { sheet = 'Sheet1' } = job.options;
    if (!SHEET_NAME.test(sheet) || sheet.length > LONGEST_SHEET_NAME) {
      throw InputError.of(
        'unwritable',
        `Excel allows no sheet named ${shown(sheet)}. Use up to ${LONGEST_SHEET_NAME} characters, and none of \\ / ? * [ ] :`,
      );
    }
    const asText = await writeSheet({ ...job, path: job.scratch });
    const { default: yazl } = await import('yazl');
    const zip = new yazl.ZipFile();
    for (const [name, xml] of Object.entries(workbookParts(sheet))) zip.addBuffer(Buffer.from(xml), name);
    zip.addFile(job.scratch, SHEET_PART, { compressionLevel: 1 });
    zip.end();
    const file = createWriteStream(job.path);
    zip.on('error', (error: Error) => file.destroy(error));
    await pipeline(zip.outputStream, file);
    if (asText === 0) return [];
    return [`Text cells hold ${counted(asText, 'value')} that Excel would change as numbers, dates or times.`];
  },
};

/** Returns how many numbers, dates and times became text. */
async function writeSheet(job: WriteJob): Promise<number> {
  const { header = true } = job.options;
  const { columns, from } = await numbered(job);
  if (columns.length > MOST_COLUMNS) {
    const cause = `A sheet holds ${counted(MOST_COLUMNS, 'column')}, and there are ${columns.length}.`;
    throw InputError.of('unwritable', `${cause} Select fewer, or choose CSV or Parquet.`);
  }
  const tally = await Tally.start(job);
  const tooMany = `A sheet holds ${counted(MOST_ROWS, 'row')} with its header, and there are more. Select fewer, or choose CSV or Parquet.`;
  const cells = columns.map((column) => cellOf(column, tally));
  const rows = `SELECT CASE WHEN line > ${MOST_ROWS} THEN ${refusal(literal(tooMany))}
                            ELSE concat('<row r="', line, '">', ${cells.join(', ')}, '</row>') END
                FROM (SELECT *, row_number() OVER () + ${Number(header)} AS line FROM ${from})`;
  const [start, end] = sheetFrame(columns.map(widthOf), header ? await headerOf(job, columns) : undefined);
  await copyText(job, rows, [start, '\n', end]);
  return tally.total();
}

async function headerOf({ session }: WriteJob, columns: Column[]): Promise<string> {
  const cells = await session.rows<{ xml: string }>(
    `SELECT ${textCell('name', 'header', 'The header')} AS xml
     FROM (SELECT unnest([${columns.map(({ name }) => literal(name)).join(', ')}]) AS name, 1 AS line)`,
  );
  return cells.map(({ xml }) => xml).join('');
}
