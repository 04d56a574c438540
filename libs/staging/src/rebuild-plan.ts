import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@lakegate/errors';
import { combineReading, fullName, lateOptions, readingOptionsOf, sheetOptions, type Spelling } from '@lakegate/schema';
import type { DatasetFile } from '@lakegate/storage';
import { commitFiles, dataFiles } from './commit-files.js';
import { Input } from './input.js';
import type { Job } from './job.js';
import type { Mask } from './masking/masks.js';
import { PastOriginals } from './past-originals.js';
import type { StoredTable } from './stored-table.js';
import { contractFor, type Step, type TablePlan } from './table-plan.js';

/** Plans to load a table again from its archived originals: the same loads, in the same order and modes. */
export async function planRebuild(job: Job, stored: StoredTable, masks: Mask[]): Promise<TablePlan> {
  const { workspace } = job;
  stored.require();
  const table = fullName(stored.name);
  if (stored.sources.changedElsewhere || stored.sources.loads.length === 0) {
    const cause = `${table} has rows that did not come from its originals, and loading those again would lose them.`;
    throw InputError.of('not-rebuildable', `${cause} Export the table and load that with the mode replace.`);
  }

  const given = readingOptionsOf(job.ingestion.options.reading);
  if (!isDeepStrictEqual(lateOptions(given), given)) {
    const cause = 'Only "Date order", "Decimal mark", "Null values" and "Footer starts with" can change in a rebuild.';
    throw InputError.of('option', `${cause} For the others, load the files again with the mode replace.`);
  }

  const steps: Step[] = [];
  const archive = new PastOriginals(job);
  for (const { files, ...load } of stored.sources.loads) {
    const checksums = new Map(
      files.flatMap((file) => file.originals.map(({ path }, index) => [path, file.checksums?.[index]] as const)),
    );
    const fetch = (file: DatasetFile): Promise<string> => archive.fetch(load, file, checksums.get(file.path));
    const originals = new Map(files.flatMap((file) => file.originals).map((original) => [original.path, original]));
    const records = new Map(files.map((file) => [JSON.stringify([file.name, file.part]), file]));
    const names = new Set(files.map(({ name }) => name));
    const wanted = dataFiles(await commitFiles([...originals.values()], fetch, workspace)).filter(({ name }) =>
      names.has(name),
    );

    const inputs: Input[] = [];
    const reading = combineReading(load.reading, given);
    for (const input of await Input.open(job, wanted, reading, masks)) {
      const record = records.get(JSON.stringify([input.file.name, input.source.part]));
      if (!record) continue;
      input.leftOut = record.leftOut && (await workspace.pathOf({ key: record.leftOut }));
      const [stated, restated] = [
        sheetOptions(load.reading, input.source.sheet),
        sheetOptions(given, input.source.sheet),
      ];
      input.spellings = new Map(record.spellings?.map(([key, was]) => [key, stillValid(was, stated, restated)]));
      input.checksums = record.checksums;
      inputs.push(input);
    }
    if (inputs.length !== files.length)
      throw new Error(`The originals of ${load.ingestionId} no longer read as they did.`);
    Input.alignNames(inputs, stored.headers);
    steps.push({ ...load, reading, inputs });
  }
  return {
    stored,
    origin: table,
    contract: contractFor(
      job,
      stored,
      [],
      masks,
      steps.flatMap(({ inputs }) => inputs),
    ),
    steps,
    startsAfresh: true,
  };
}

/** What an option had stated goes with that option. What a column's values had proved stays. */
function stillValid(spelling: Spelling, stated: Spelling, restated: Spelling): Spelling {
  const kept = { ...spelling };
  for (const aspect of ['dateOrder', 'decimalMark'] as const)
    if (restated[aspect] && restated[aspect] !== stated[aspect] && kept[aspect] === stated[aspect]) delete kept[aspect];
  return kept;
}
