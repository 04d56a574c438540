import { randomBytes } from 'node:crypto';
import type { Session } from '@lakegate/engine';
import type { Input } from './input.js';
import type { TableColumns } from './table-columns.js';
import type { Step } from './table-plan.js';

/** Up to this many files are each read on their own. */
export const FEW_FILES = 20;
const SMALL_BYTES = 512 << 10;
const MOST_MEMBERS = 250;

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
  try {
    await session.run(`CREATE TEMP TABLE ${table} AS ${rowsOf(members)}`);
  } catch (error) {
    if (!members.some(({ source }) => source.blames?.(error as Error))) throw error;
    const half = members.length >> 1;
    return [
      ...(await join(session, step, members.slice(0, half))),
      ...(await join(session, step, members.slice(half))),
    ];
  }
  const counts = new Map(members.map((input) => [input, 0]));
  const found = await session.rows<{ member: number; count: string }>(
    `SELECT member::INTEGER AS member, count(*) AS count FROM ${table} GROUP BY ALL`,
  );
  for (const { member, count } of found) counts.set(members[member]!, Number(count));
  return [{ step, first, counts, query: (run) => run(table) }];
}

function rowsOf(members: Input[]): string {
  const { columns, source } = members[0]!;
  const names = columns.map(({ sql }) => sql).join(', ');
  const files = members.flatMap(({ source: { joinable } }) =>
    joinable && joinable.kind === source.joinable?.kind ? joinable.file : [],
  );
  if (files.length === members.length) return `SELECT member, ${names} FROM ${source.joinable!.rows(files)}`;
  return members
    .map((input, index) => `SELECT ${index} AS member, ${names} FROM ${input.source.rows}`)
    .join(' UNION ALL ');
}
