import { InputError, listed, shown } from '@lakegate/errors';
import { combineContracts, readingOptionsOf, sheetKey, sheetOptions, type ReadingOptions } from '@lakegate/schema';
import pMap from 'p-map';
import { inputFileOf } from './commit-files.js';
import type { Job } from './job.js';
import { StoredTable } from './stored-table.js';
import { withPart, type TableFolder } from './table-folders.js';

/** Adds the header row that each sheet's own table remembers, which must be known before a workbook is opened. */
export async function withSheetHeaders(
  job: Job,
  folder: TableFolder,
  reading: ReadingOptions,
): Promise<ReadingOptions> {
  const perFile = await pMap(folder.files, (file) => job.readers.sheets(file.place, () => inputFileOf(file)), {
    concurrency: 4,
  });
  if (folder.files.length > 0) checkSheetNames(job, folder, perFile.flat());
  // A new contract takes the place of what was remembered.
  if (folder.contracts.some(({ isNew }) => isNew)) return reading;

  const sheets = { ...reading.sheets };
  for (const sheet of new Set(perFile.filter(({ length }) => length > 1).flat())) {
    if (sheetOptions(reading, sheet).headerRow !== undefined) continue;
    const { contract } = await StoredTable.load(job, withPart(folder.name, sheet));
    const { headerRow } = sheetOptions(contract.reading ?? {}, sheet);
    if (headerRow !== undefined) sheets[sheetKey(sheet)] = { ...sheets[sheetKey(sheet)], headerRow };
  }
  return Object.keys(sheets).length > 0 ? { ...reading, sheets } : reading;
}

/** Only what the commit brings is checked: a remembered sheet may be missing from a later workbook. */
function checkSheetNames(
  { ingestion, notices }: Job,
  { contracts, hasSiblings, origin }: TableFolder,
  present: string[],
): void {
  const brought = combineContracts(...contracts.filter(({ isNew }) => isNew).map(({ contract }) => contract), {
    columns: [],
    reading: readingOptionsOf(ingestion.options.reading),
  });
  const keys = new Set(present.map(sheetKey));
  const unknown = Object.keys(brought.reading?.sheets ?? {}).find((key) => !keys.has(key));
  if (unknown === undefined) return;
  const cause = `has no sheet ${shown(unknown)}, which a reading option names`;
  if (hasSiblings) return void (present.length > 0 && notices.push({ message: `${origin} ${cause}.` }));
  throw InputError.of(
    'sheet',
    `${cause}. It has ${listed([...new Set(present)].map(shown)) || 'none'}. Correct the name.`,
    { file: origin },
  );
}
