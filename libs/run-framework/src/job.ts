import { createHash } from 'node:crypto';
import { counted, InputError } from '@lakegate/errors';
import type { TaskRun } from '@lakegate/events';
import { MOST_TASKS, TASK_DEFAULTS, type Task } from '@lakegate/pipelines';
import { DateTime } from 'luxon';

export type Module = 'data' | 'setup' | 'retention' | 'payload';

export interface Node {
  /** A table, or a function, view or query with its prefix. */
  name: string;
  choose?: string[];
}

/** One request, or one start of a catalog's pipeline. */
export interface Job {
  module: Module;
  kind: 'table' | 'pipeline';
  name: string;
  /** Without them, the run's own date. */
  dates?: string[];
  isBackground: boolean;
  /** The request's fields, each of them checked. */
  fields: Record<string, string>;
  /** Rows of `ctr_task_schedule`: its own, then those that its success is told to. */
  tracks: string[];
}

/** What the tasks of a job are configured with. */
export type JobStep =
  | { action: 'begin' | 'finish'; job: Job; total: number }
  | ({ action: Module; fields: Job['fields']; date?: string; position: number; payload?: string } & Node)
  | { action: 'recreate'; name: string }
  | { action: 'check' };

export const PROCESS_TASK = 'process';

/** Stands for the active tables whose `rtt_value` is above 0. */
export const RETENTION_SEARCH = 'retention_search';

export function processTask(id: string, config: JobStep, more: Partial<Task> = {}): Task {
  return { ...TASK_DEFAULTS, id, type: PROCESS_TASK, config, ...more };
}

/** A chain: dates in the order given, and tables one at a time. */
export function tasksOf(job: Job, nodes: Node[], payload?: string): Task[] {
  const steps = (job.dates ?? [undefined]).flatMap((date) => nodes.map((node) => ({ ...node, date })));
  if (steps.length > MOST_TASKS - 2)
    throw InputError.of('limit', `That is more than ${counted(MOST_TASKS, 'step')}. Send fewer dates at a time.`);
  const [begin, finish] = (['begin', 'finish'] as const).map((action) =>
    processTask(action, { action, job, total: steps.length }),
  ) as [Task, Task];
  const work = steps.map((step, index) =>
    processTask(`${index + 1}-${step.name.replace(/^\w+:/, '')}`, {
      ...step,
      action: job.module,
      fields: job.fields,
      position: index + 1,
      payload,
    }),
  );
  return [begin, ...work, { ...finish, always: true }].map((task, index, all) => ({
    ...task,
    after: index > 0 ? [all[index - 1]!.id] : [],
  }));
}

/** The time to a tenth of a millisecond, and eight digits that stand for what was asked. */
export function processIdOf(
  { module, kind, name }: Pick<Job, 'module' | 'kind' | 'name'>,
  milliseconds: number,
  zone: string,
): string {
  const time = DateTime.fromMillis(Math.floor(milliseconds), { zone }).toFormat('yyyyMMddHHmmssSSS');
  const digest = BigInt(
    `0x${createHash('sha256')
      .update(module + kind + name)
      .digest('hex')}`,
  );
  return `${time}${Math.floor((milliseconds % 1) * 10)}${String(digest % 10n ** 8n).padStart(8, '0')}`;
}

/** A task's message starts with its date, so that the report can head each date's lines. */
export const datedMessage = (date: string, line: string): string => `[ run_date: ${date} ]\n${line}`;

export function reportOf(tasks: TaskRun[]): { message: string; percent: number; hasFailed: boolean } {
  const lines: string[] = [];
  let heading;
  for (const { state, message } of tasks) {
    const [, dated, line] = /^(\[ run_date: \S+ \]\n)?(.*)$/s.exec(message ?? '')!;
    if (dated && dated !== heading) lines.push((heading = dated).trim());
    if (line) lines.push(state === 'failed' && !line.startsWith('Error:') ? `Error: ${line}` : line);
  }
  if (tasks.some(({ state }) => state === 'cancelled')) lines.push('Error: The run was cancelled.');
  const work = tasks.filter(({ id }) => id !== 'begin' && id !== 'finish');
  return {
    message: lines.join('\n'),
    percent: work.filter(({ state }) => state === 'succeeded').length / Math.max(work.length, 1),
    hasFailed: tasks.some(({ state }) => state === 'failed' || state === 'cancelled'),
  };
}
