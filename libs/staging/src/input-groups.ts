import { randomBytes } from 'node:crypto';
import type { Session } from '@lakegate/engine';
import type { Input } from './input.js';
import type { TableColumns } from './table-columns.js';
import type { Step } from './table-plan.js';

/** Up to this many files are each read on their own. */
export const FEW_FILES = 20;
const SMALL_BYTES = 512 << 10;
const MOST_MEMBERS = 4000;
/** Where each member needs its own part of the statement. */
const MOST_UNITED = 250;

/** Inputs that one statement checks and writes. For a small file, planning that statement costs far more than its rows. */
export interface InputGroup {
  step: Step;
  /** Its columns are those of all. */
  first: Input;
  /** Each member's rows. Absent for an input on its own. */
  counts?: Map<Input, number>;
  query: Input['query'];
}

function alone(step: Step, input: Input): InputGroup {
  return { step, first: input, query: (run, countOf) => input.query(run, countOf) };
}

/** Joins runs of small inputs that have the same columns, in their order. */
export async function groupInputs(session: Session, columns: TableColumns, step: Step): Promise<InputGroup[]> {
  const mayJoin = ({ file, source, located, leftOut }: Input): boolean =>
    step.inputs.length > FEW_FILES && file.size <= SMALL_BYTES && Boolean(source.rows) && !located && !leftOut;
  const areAlike = (a: Input, b: Input): boolean => {
    const [ours, theirs] = [columns.of(a), columns.of(b)];
    return (
      ours.length === theirs.length &&
      ours.every(
        ({ source, variant }, index) => source.sql === theirs[index]!.source.sql && variant === theirs[index]!.variant,
      )
    );
  };
  const runs: Input[][] = [];
  for (const input of step.inputs) {
    const run = runs.at(-1);
    if (run && run.length < MOST_MEMBERS && mayJoin(run[0]!) && mayJoin(input) && areAlike(run[0]!, input))
      run.push(input);
    else runs.push([input]);
  }
  const groups: InputGroup[] = [];
  for (const run of runs) groups.push(...(await join(session, step, run)));
  return groups;
}

/** A run with a broken file is halved, until that file stands alone and can name its line. */
async function join(session: Session, step: Step, members: Input[]): Promise<InputGroup[]> {
  const first = members[0]!;
  if (members.length === 1) return [alone(step, first)];
  const table = `group_${randomBytes(8).toString('hex')}`;
  const isOneKind = members.every(
    ({ source }) => source.joinable && source.joinable.kind === first.source.joinable?.kind,
  );
  const found = await (isOneKind ? readAsOne : readEach)(session, table, members).catch((error: unknown) => {
    if (!members.some(({ source }) => source.blames?.(error as Error))) throw error;
  });
  if (found) {
    const counts = new Map(members.map((input, index) => [input, found[index]!]));
    return [{ step, first, counts, query: (run) => run(table) }];
  }
  await session.run(`DROP TABLE IF EXISTS ${table}`);
  const half = members.length >> 1;
  return [...(await join(session, step, members.slice(0, half))), ...(await join(session, step, members.slice(half)))];
}

/** Fills the table, and gives each member's rows. Undefined if the engine and the reader count them differently. */
async function readAsOne(session: Session, table: string, members: Input[]): Promise<number[] | undefined> {
  const joined = await members[0]!.source.joinable!.join(members.map(({ source }) => source.joinable!.file));
  if (!joined) return undefined;
  await session.run(`CREATE TEMP TABLE ${table} AS SELECT ${namesOf(members)} FROM ${joined.rows}`);
  return (await session.count(table)) === joined.counts.reduce((sum, count) => sum + count) ? joined.counts : undefined;
}

/** As `readAsOne`, for files that no reader joins. */
async function readEach(session: Session, table: string, members: Input[]): Promise<number[] | undefined> {
  if (members.length > MOST_UNITED) return undefined;
  const names = namesOf(members);
  const rows = members.map(({ source }, index) => `SELECT ${index} AS member, ${names} FROM ${source.rows}`);
  await session.run(`CREATE TEMP TABLE ${table} AS ${rows.join(' UNION ALL ')}`);
  const found = await session.rows<{ member: number; count: string }>(
    `SELECT member, count(*) AS count FROM ${table} GROUP BY ALL`,
  );
  const counts = members.map(() => 0);
  for (const { member, count } of found) counts[member] = Number(count);
  for (const [index, { source }] of members.entries())
    if ((await source.hasRows?.(counts[index]!)) === false) return undefined;
  return counts;
}

function namesOf([first]: Input[]): string {
  return first!.columns.map(({ sql }) => sql).join(', ');
}
