import { posix } from 'node:path';
import { InputError, listed, problem } from '@lakegate/errors';
import { traitsOf } from '@lakegate/events/modes';
import { isTablePart } from '@lakegate/readers';
import { fullName } from '@lakegate/schema';
import { WorkArea } from '@lakegate/storage';
import type { LoadedFile } from '@lakegate/tables';
import pLimit from 'p-limit';
import type { Input } from './input.js';
import type { Job } from './job.js';
import { PastFiles } from './past-files.js';
import type { TablePlan } from './table-plan.js';

const CHOICES =
  'Give the table a key to merge by, or commit with the mode append (add its rows) or replace (keep only its rows).';

/** Each input as the table will remember it. Hashing runs beside the parsing, unless a verdict must wait for it. */
export async function recordsOf(job: Job, { steps }: TablePlan): Promise<Map<Input, Promise<LoadedFile>>> {
  const facts = (await new WorkArea(job.storage, job.layout, job.ingestion).description.find())?.files;
  const described = facts && new Map(facts.map(({ name, sha256 }) => [name, sha256]));
  const turn = pLimit(4);
  const records = steps.flatMap(({ inputs, key }) =>
    inputs.map((input) => {
      const checksums =
        input.checksums ?? (described && input.record.originals.map(({ path }) => described.get(path)!));
      const record = turn(async () => ({
        ...input.record,
        checksums,
        sha256: key.length > 0 ? undefined : await input.sha256(),
      }));
      // A refusal can end the job before anyone awaits this.
      record.catch(() => undefined);
      return [input, record] as const;
    }),
  );
  return new Map(records);
}

export function mergesByFile(job: Job, { steps: [step] }: TablePlan): boolean {
  return step?.mode === 'merge' && step.key.length === 0 && !job.ingestion.options.reprocess;
}

/** The inputs whose very bytes the table holds. A changed file under a known name is refused. */
export async function heldInputs(
  job: Job,
  { stored }: TablePlan,
  records: Map<Input, Promise<LoadedFile>>,
): Promise<Set<Input>> {
  const held = new Set<Input>();
  if (stored.sources.loads.length === 0) return held;
  const [past, table] = [new PastFiles(stored.sources), fullName(stored.name)];
  const problems = [];
  for (const [input, record] of records) {
    const verdict = past.verdictOn(job.ingestion.rootDir, await record);
    if (verdict === 'held') {
      held.add(input);
      job.notices.push({ message: `${input.label} was skipped: ${table} already holds this very file.` });
    } else if (verdict !== 'new') {
      const cause =
        verdict === 'changed'
          ? `differs from the file of this name that ${table} holds, and the table has no key to match their rows by.`
          : `was loaded into ${table} before, but an overwrite or another engine may have removed its rows since, and it has no key.`;
      problems.push(problem('changed-file', `${cause} ${CHOICES}`, { file: input.label }));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  const { folder } = job.ingestion.options;
  if (folder) refuseRewrittenParts(table, past.namesFrom(folder), [...records.keys()], held);
  return held;
}

/** A job that overwrites or compacts a partition gives the same rows new names. */
function refuseRewrittenParts(table: string, before: string[], inputs: Input[], held: Set<Input>): void {
  const present = new Set(inputs.map(({ file }) => file.name));
  const gone = new Map(before.filter((name) => !present.has(name)).map((name) => [posix.dirname(name), name]));
  for (const input of inputs) {
    const earlier = gone.get(posix.dirname(input.file.name));
    if (!earlier || held.has(input) || !isTablePart(input.file.place)) continue;
    const cause = `stands where ${earlier} stood when ${table} loaded it, so it may hold the same rows, and the table has no key.`;
    throw InputError.of('changed-file', `${cause} ${CHOICES}`, { file: input.label });
  }
}

/** Under a key the last row wins, so a file that is sent again takes back what later files have corrected. */
export async function noticeResentFiles(
  job: Job,
  { stored, steps: [step], startsAfresh }: TablePlan,
  records: Map<Input, Promise<LoadedFile>>,
): Promise<void> {
  if (!step || step.key.length === 0 || startsAfresh || traitsOf(step.mode).key === 'ignored') return;
  const identityOf = ({ checksums, name, part }: LoadedFile): string => JSON.stringify([name, part, checksums]);
  const sent = new Map<string, Input>();
  for (const [input, record] of records) if ((await record).checksums) sent.set(identityOf(await record), input);
  const past = stored.sources.loads.flatMap(({ files }) => files.map(identityOf));
  const lastOther = past.findLastIndex((identity) => !sent.has(identity));
  const since = new Set(past.slice(lastOther + 1));
  const outdated = past
    .slice(0, Math.max(lastOther, 0))
    .filter((identity) => sent.has(identity) && !since.has(identity));
  if (outdated.length === 0) return;
  const names = listed([...new Set(outdated)].map((identity) => sent.get(identity)!.label));
  job.notices.push({
    message: `${fullName(stored.name)} has had ${names} before, and other files since. Where they share a key, the earlier values win again; undo this ingestion if that was not meant.`,
  });
}
