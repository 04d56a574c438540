import { randomUUID } from 'node:crypto';
import { retrying, type LakegateClient } from '@lakegate/client';
import { counted } from '@lakegate/errors';
import type { PipelineRun, RunSummary } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { printable, textTable } from '../text-table.js';
import { clipped, timeOf, type JsonOptions } from './tables.js';

interface RunOptions extends JsonOptions {
  retries?: number;
  date?: string;
  param?: Record<string, string>;
  steps?: string;
  wait: boolean;
}

function secondsOf({ startedAt, endedAt }: Pick<RunSummary, 'startedAt' | 'endedAt'>): string {
  return startedAt && endedAt ? ((Date.parse(endedAt) - Date.parse(startedAt)) / 1000).toFixed(1) : '';
}

export function list(options: JsonOptions): Promise<void> {
  return withClient(options, async (client) => {
    const all = await client.pipelines();
    if (options.json) return printJson(all);
    const rows = all.pipelines.map(({ id, schedules, trigger, nextRunAt, lastRun, tasks, description }) => [
      ...[id, String(tasks.length), [...schedules, trigger ?? []].flat().join('; '), timeOf(nextRunAt ?? '')],
      ...[lastRun?.state ?? '', clipped(description ?? '', 60)],
    ]);
    if (rows.length > 0)
      console.log(textTable(['pipeline', 'tasks', 'starts on', 'next', 'last run', 'description'], rows));
    console.log(`(${counted(rows.length, 'pipeline')})`);
    for (const { message } of all.problems) console.error(`Error: ${printable(message)}`);
  });
}

export function run(
  pipeline: string,
  { retries, date, param, steps, wait, json, ...options }: RunOptions,
): Promise<number> {
  return withClient({ ...options, runsTasks: wait }, async (client) => {
    const started = await client.startRun(pipeline, {
      id: randomUUID(),
      retries,
      date,
      params: { ...param, ...(steps && { steps }) },
    });
    const ended = wait ? await follow(client, started) : started;
    if (json) printJson(ended);
    else if (wait) printRun(ended);
    else console.log(ended.id);
    return !wait || ended.state === 'succeeded' ? 0 : 1;
  });
}

/** The tasks' output goes to standard error, as do the waits for retries. */
async function follow(client: LakegateClient, start: PipelineRun): Promise<PipelineRun> {
  let [run, after] = [start, 0];
  const told = new Set<string>();
  do {
    if (!run.endedAt) run = await retrying(() => client.run(start.id, 1));
    after = await printLog(client, run.id, { after }, process.stderr);
    for (const { id, retryAt, message } of run.tasks.filter((task) => task.retryAt)) {
      const line = `${id} | ${printable(message ?? '')} It is tried again at ${timeOf(retryAt!)}.`;
      if (!told.has(line)) console.error(line);
      told.add(line);
    }
  } while (!run.endedAt);
  return run;
}

async function printLog(
  client: LakegateClient,
  id: string,
  { task, after }: { task?: string; after: number },
  output: NodeJS.WriteStream,
): Promise<number> {
  for (;;) {
    const { pieces, next } = await retrying(() => client.runLog(id, { task, after }));
    if (pieces.length === 0) return after;
    after = next;
    for (const piece of pieces) {
      const prefix = `${task ? '' : piece.task}${piece.attempt > 1 ? `#${piece.attempt}` : ''}`;
      const lines = piece.text.replace(/\r?\n$/, '').split(/\r?\n|\r/);
      output.write(
        lines.map((line) => `${prefix && `${prefix} | `}${line.split('\t').map(printable).join('\t')}\n`).join(''),
      );
    }
  }
}

function printRun({ id, pipeline, state, tasks }: PipelineRun): void {
  const rows = tasks.map((task) => [
    task.id,
    task.state,
    String(task.attempt || ''),
    secondsOf(task),
    task.state === 'failed' ? '' : clipped(task.message?.replaceAll('\n', ' ') ?? '', 120),
  ]);
  console.log(textTable(['task', 'state', 'attempt', 'seconds', 'result'], rows));
  for (const task of tasks.filter((one) => one.state === 'failed'))
    console.log(`Error in ${task.id}: ${task.message?.split('\n').map(printable).join('\n')}`);
  console.log(`${pipeline}: ${state} (run ${id})`);
}

export function runs(
  pipeline: string | undefined,
  options: JsonOptions & { limit: number; before?: string },
): Promise<void> {
  return withClient(options, async (client) => {
    const all = await client.runs({ pipeline, limit: options.limit, before: options.before });
    if (options.json) return printJson(all);
    const rows = all.map((one) => [
      one.id,
      one.pipeline,
      one.state,
      timeOf(one.createdAt),
      secondsOf(one),
      one.userName ?? one.cause,
    ]);
    if (rows.length > 0) console.log(textTable(['run', 'pipeline', 'state', 'created', 'seconds', 'by'], rows));
    console.log(`(${counted(rows.length, 'run')})`);
  });
}

export function show(id: string, options: JsonOptions): Promise<void> {
  return withClient(options, async (client) => (options.json ? printJson : printRun)(await client.run(id)));
}

export function logs(id: string, task: string | undefined, options: CommonOptions): Promise<void> {
  return withClient(options, async (client) => void (await printLog(client, id, { task, after: 0 }, process.stdout)));
}

export function cancel(id: string, options: CommonOptions): Promise<void> {
  return withClient(options, async (client) => {
    await client.cancelRun(id);
    printRun(await client.run(id, 10));
  });
}
