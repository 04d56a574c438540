import { counted, InputError, isTransient, messageOf } from '@lakegate/errors';
import { Skip, templateValues, type PipelineSettings, type TaskContext } from '@lakegate/pipelines';
import { runData } from './actions/data.js';
import { runPayload } from './actions/payload.js';
import { recreate } from './actions/recreate.js';
import { runRetention } from './actions/retention.js';
import { runSetup } from './actions/setup.js';
import type { Catalog } from './catalog.js';
import { Control } from './control.js';
import { datedMessage, processIdOf, reportOf, RETENTION_SEARCH, type Job, type JobStep, type Module } from './job.js';
import { createObjects, prepareControlTables, runObject } from './prepare.js';
import type { RunsDatabase } from './runs-database.js';
import { FAILED, RUNNING, TableWork, type FunctionCaller } from './table-work.js';
import { ProcessRow, scheduleRows, track } from './tracking.js';

export interface Framework {
  database: RunsDatabase;
  catalog: Catalog;
  settings: PipelineSettings;
}

const prepared = new WeakSet<Catalog>();

/** A connection on which the control tables exist. */
export function withControl<Result>(
  { database, catalog, settings }: Framework,
  work: (control: Control) => Promise<Result>,
  context?: TaskContext,
): Promise<Result> {
  return database.use(async (client) => {
    const control = new Control(client, catalog, settings);
    await control.rows(
      `SELECT set_config('TimeZone', $1, false), set_config('DateStyle', 'ISO', false)`,
      settings.RUNS_TIME_ZONE,
    );
    // With this, the server notices a dropped connection in the middle of a statement. Not every system has it.
    await control.rows('SET client_connection_check_interval = 1000').catch(() => undefined);
    if (prepared.has(catalog) && (await control.exists('ctr_task_process'))) await control.readParameters();
    else {
      await prepareControlTables(control);
      for (const failure of await createObjects(control, 'function')) context?.log(`${failure}\n`);
      prepared.add(catalog);
    }
    return work(control);
  }, context?.signal);
}

/** Runs one task of a job, and returns its lines of the report. */
export function perform(
  framework: Framework,
  step: JobStep,
  context: TaskContext,
  call: FunctionCaller,
): Promise<string | undefined> {
  return withControl(
    framework,
    (control) => {
      if (step.action === 'recreate') return recreate(control, control.catalog.table(step.name));
      if (step.action === 'check') return check(control);
      if ('job' in step) return (step.action === 'begin' ? begin : finish)(control, step.job, step.total, context);
      return act(control, step, context, call);
    },
    context,
  );
}

const dateOf = (context: TaskContext): string => templateValues(context).ds!;

/** A request has been told its id. A pipeline that started otherwise gets one from its start. */
function processId({ run }: TaskContext): string {
  return (
    run.params.process_id ??
    processIdOf({ module: 'data', kind: 'pipeline', name: run.pipeline }, run.createdAt.getTime(), run.timeZone)
  );
}

async function begin(control: Control, job: Job, total: number, context: TaskContext): Promise<undefined> {
  const own = job.tracks.slice(0, 1);
  if (
    context.run.cause === 'schedule' &&
    own[0] &&
    ((await scheduleRows(control)).get(own[0])?.tracking ?? 'FAILED') === 'FAILED'
  ) {
    throw new Skip(`${own[0]} is FAILED or inactive in ctr_task_schedule, so its schedule waits.`);
  }
  await new ProcessRow(control, processId(context)).open(job, job.dates ?? [dateOf(context)], total);
  await track(control, own, 'PROCESSING');
}

async function finish(control: Control, job: Job, total: number, context: TaskContext): Promise<undefined> {
  const tasks = await context.tasksOfRun();
  if (tasks[0]!.state === 'skipped') return;
  const [{ message, hasFailed }, row] = [reportOf(tasks), new ProcessRow(control, processId(context))];
  if (job.module === 'setup') for (const failure of await createObjects(control, 'view')) context.log(`${failure}\n`);
  await control.once(`${context.run.id} finish`, async () => {
    await row.open(job, job.dates ?? [dateOf(context)], total);
    await row.close(hasFailed, message, Math.round((Date.now() - context.run.createdAt.getTime()) / 1000));
    await track(control, job.tracks.slice(0, hasFailed ? 1 : undefined), hasFailed ? 'FAILED' : 'SUCCESS');
  });
}

async function act(
  control: Control,
  step: Extract<JobStep, { action: Module }>,
  context: TaskContext,
  call: FunctionCaller,
): Promise<string> {
  const { name, fields, choose = [], date = dateOf(context) } = step;
  const [id, lines] = [processId(context), [] as string[]];
  await new ProcessRow(control, id).reach(name, date, step.position);
  const actions: Record<Module, (work: TableWork) => Promise<string>> = {
    data: (work) => runData(work, choose, call),
    setup: runSetup,
    retention: runRetention,
    payload: (work) => runPayload(work, step.payload!),
  };

  let work: TableWork | undefined;
  try {
    const object = control.catalog.object(name);
    if (object) {
      const rows = await control.once(`${context.run.id} ${context.task}`, () =>
        runObject(control, object, { ...fields, run_date: date, run_id: id }),
      );
      lines.push(`Success: ${name}, ${counted(rows, 'row')}`);
    }
    for (const table of object ? [] : name === RETENTION_SEARCH ? await tablesWithRetention(control) : [name]) {
      work = new TableWork(control, control.catalog.table(table), date, fields, id, context);
      lines.push(await actions[step.action](work));
    }
  } catch (error) {
    if (isTransient(error) || context.signal.aborted) throw error;
    await work?.logFailure();
    throw InputError.of(
      'process',
      datedMessage(date, [...lines, `Error: ${work?.table.name ?? name}: ${messageOf(error)}`].join('\n')),
    );
  }
  return datedMessage(date, lines.join('\n'));
}

async function tablesWithRetention(control: Control): Promise<string[]> {
  const rows = await control.rows(
    `SELECT table_name FROM ${control.at('ctr_data_pipeline')} WHERE active_flg = 'Y' AND rtt_value > 0 ORDER BY 1`,
  );
  return rows.map(({ table_name }) => table_name!).filter((name) => control.catalog.tables.has(name));
}

async function check(control: Control): Promise<string> {
  // By then no task is left that could repeat a step.
  await control.rows(`DELETE FROM lakegate.steps WHERE at < now() - interval '90 days'`);
  const count = (status: string): Promise<number> =>
    control.count(`SELECT count(*) FROM ${control.at('ctr_task_process')} WHERE status = $1`, status);
  return `ctr_task_process has ${await count(FAILED)} failed and ${await count(RUNNING)} running requests.`;
}
