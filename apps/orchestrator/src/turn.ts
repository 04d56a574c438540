import { randomUUID } from 'node:crypto';
import { counted } from '@lakegate/errors';
import {
  outgoing,
  TASKS,
  warehouseOf,
  type Outgoing,
  type RunSummary,
  type Space,
  type TaskEvent,
  type TaskState,
} from '@lakegate/events';
import { awaitedTasks, holds, signalsOf, type Pipeline } from '@lakegate/pipelines';
import { doesNothing } from '@lakegate/tasks';
import { HttpException } from '@nestjs/common';
import type { EntityManager } from 'typeorm';

export interface NewRun extends Pick<RunSummary, 'id' | 'cause'> {
  userName?: string;
  date?: Date;
  params?: Record<string, string>;
  retries?: number;
}

export interface TaskEnd {
  state: Extract<TaskState, 'succeeded' | 'failed' | 'skipped' | 'cancelled'>;
  message?: string;
  /** Set if a failure is to be tried again. */
  retryInSeconds?: number;
}

interface OpenRun {
  id: string;
  state: 'queued' | 'running';
  max_active_runs: number;
  concurrency: number;
}

interface Ended {
  run: string;
  next: string[];
}

const MOST_OPEN_RUNS = 1000;

// A task is live once every task before it has ended, until its own end.
const LIVE = 'run = ANY ($1) AND ended_at IS NULL AND blockers = 0';

/**
 * The scheduler's decisions in one transaction, which holds the space's lock. Each change of a run's state is stored
 * with the events that it causes, so no crash can come between the two.
 */
export class Turn {
  readonly events: Outgoing[] = [];
  readonly endedRuns: Pick<RunSummary, 'id' | 'state'>[] = [];
  private readonly warehouse: string;
  private readonly stirred = new Set<string>();

  constructor(
    private readonly manager: EntityManager,
    private readonly space: Space,
    private readonly pipelines: Pipeline[],
  ) {
    this.warehouse = warehouseOf(space);
  }

  async take(decide: (turn: Turn) => Promise<unknown>): Promise<Outgoing[]> {
    await this.query('SELECT pg_advisory_xact_lock(hashtext($1), 0)', this.warehouse);
    await decide(this);
    for (const pipeline of this.stirred) {
      this.stirred.delete(pipeline);
      await this.advance(pipeline);
    }
    return this.events;
  }

  /** Has the pipeline's runs looked at before the turn ends. */
  stir(pipeline: string): void {
    this.stirred.add(pipeline);
  }

  /** Does nothing if there is a run of that id. The run keeps the tasks as they are now. */
  async start(pipeline: Pipeline, { id, cause, userName, date = new Date(), params, retries }: NewRun): Promise<void> {
    if (cause === 'request') await this.requireRoom(pipeline.id);
    const added = await this.query(
      `INSERT INTO orchestrator.runs (id, warehouse, pipeline, cause, user_name, date, time_zone, params, max_active_runs, concurrency)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING id`,
      ...[id, this.warehouse, pipeline.id, cause, userName, date, pipeline.timeZone],
      ...[JSON.stringify({ ...pipeline.params, ...params }), pipeline.maxActiveRuns, pipeline.concurrency],
    );
    if (added.length === 0) return;
    const next = new Map(pipeline.tasks.map((task) => [task.id, [] as string[]]));
    const awaited = awaitedTasks(pipeline.tasks);
    for (const [id, earlier] of awaited) for (const before of earlier) next.get(before)!.push(id);
    const rows = pipeline.tasks.map((task, position) => ({
      ...{ position, id: task.id, type: task.type, after: task.after, next: next.get(task.id) },
      ...{ is_empty: doesNothing(task), is_always: task.always ?? false, blockers: awaited.get(task.id)!.size },
      definition: JSON.stringify({ ...task, retries: retries ?? task.retries }),
    }));
    await this.query(
      `INSERT INTO orchestrator.tasks (run, id, position, type, definition, after, next, is_empty, is_always, blockers)
       SELECT $1, id, position, type, definition, after, next, is_empty, is_always, blockers
       FROM jsonb_populate_recordset(NULL::orchestrator.tasks, $2)`,
      ...[id, JSON.stringify(rows)],
    );
    this.stir(pipeline.id);
  }

  /** A run that still waits will see what a second one would, so none is added. */
  async startUnlessWaiting(pipeline: Pipeline, run: NewRun): Promise<void> {
    if (!(await this.hasWaiting(pipeline, run.cause))) await this.start(pipeline, run);
  }

  async hasWaiting(pipeline: Pipeline, cause: NewRun['cause']): Promise<boolean> {
    const waiting = await this.query(
      `SELECT FROM orchestrator.runs WHERE warehouse = $1 AND pipeline = $2 AND ended_at IS NULL AND state = 'queued' AND cause = $3 AND cancelled_by IS NULL`,
      ...[this.warehouse, pipeline.id, cause],
    );
    return waiting.length > 0;
  }

  /** The slot up to which a schedule has been served. A new one counts from `since`. */
  async lastSlot(schedule: string, since: Date): Promise<Date> {
    await this.query('INSERT INTO orchestrator.schedules VALUES ($1, $2) ON CONFLICT DO NOTHING', schedule, since);
    const sql = 'SELECT fired_at FROM orchestrator.schedules WHERE key = $1';
    return (await this.query<{ fired_at: Date }>(sql, schedule))[0]?.fired_at ?? since;
  }

  async claimSlot(schedule: string, slot: Date): Promise<void> {
    await this.query('UPDATE orchestrator.schedules SET fired_at = $2 WHERE key = $1', schedule, slot);
  }

  /** A pipeline keeps its signals until its trigger holds. */
  async signal(names: string[], exceptTo?: string): Promise<void> {
    for (const pipeline of this.pipelines) {
      const heard = signalsOf(pipeline.trigger).filter((name) => names.includes(name));
      if (heard.length === 0 || pipeline.trackedAs || pipeline.id === exceptTo) continue;
      const own = [this.warehouse, pipeline.id];
      await this.query(
        'INSERT INTO orchestrator.signals SELECT $1, $2, unnest($3::text[]) ON CONFLICT DO NOTHING',
        ...own,
        heard,
      );
      const kept = await this.query<{ name: string }>(
        'SELECT name FROM orchestrator.signals WHERE warehouse = $1 AND pipeline = $2',
        ...own,
      );
      if (!holds(pipeline.trigger!, (signal) => kept.some(({ name }) => name === signal))) continue;
      await this.query('DELETE FROM orchestrator.signals WHERE warehouse = $1 AND pipeline = $2', ...own);
      await this.startUnlessWaiting(pipeline, { id: randomUUID(), cause: 'trigger' });
    }
  }

  async endTask({ run, task, attempt }: TaskEvent, { state, message, retryInSeconds }: TaskEnd): Promise<void> {
    const [found] = await this.query<{ pipeline: string; is_cancelled: boolean }>(
      'SELECT pipeline, cancelled_by IS NOT NULL AS is_cancelled FROM orchestrator.runs WHERE id = $1',
      run,
    );
    const retries = retryInSeconds !== undefined && !found?.is_cancelled;
    const ended = await this.query<Ended>(
      `UPDATE orchestrator.tasks SET state = $4, message = $5, retry_at = now() + make_interval(secs => $6), ended_at = CASE WHEN $6 IS NULL THEN now() END
       WHERE (run, id, attempt) = ($1, $2, $3) AND state IN ('queued', 'running') RETURNING run, next`,
      ...[run, task, attempt, retries ? 'pending' : state, message, retries ? retryInSeconds : null],
    );
    if (!found || !ended[0]) return;
    this.stir(found.pipeline);
    if (retries) return;
    const followers =
      state === 'succeeded' ? [] : await this.endFollowers(ended[0], state === 'failed' ? 'blocked' : state);
    await this.release([...ended, ...followers]);
  }

  /** Running tasks find out by themselves. Those that always run still do, unless the run had not started. */
  async cancel(id: string, userName: string): Promise<void> {
    const [run] = await this.query<{ pipeline: string; state: string }>(
      'UPDATE orchestrator.runs SET cancelled_by = $3 WHERE id = $1 AND warehouse = $2 AND ended_at IS NULL RETURNING pipeline, state',
      ...[id, this.warehouse, userName],
    );
    if (!run) return;
    const ended = await this.query<Ended>(
      `UPDATE orchestrator.tasks SET state = 'cancelled', retry_at = NULL, ended_at = now() WHERE run = $1 AND state = 'pending' AND (NOT is_always OR $2) RETURNING run, next`,
      ...[id, run.state === 'queued'],
    );
    await this.release(ended);
    await this.close(run.pipeline, [id]);
    this.stir(run.pipeline);
  }

  private async requireRoom(pipeline: string): Promise<void> {
    const sql = `SELECT FROM orchestrator.runs WHERE warehouse = $1 AND pipeline = $2 AND ended_at IS NULL OFFSET ${MOST_OPEN_RUNS - 1}`;
    if ((await this.query(sql, this.warehouse, pipeline)).length === 0) return;
    const message = `${pipeline} has ${counted(MOST_OPEN_RUNS, 'unfinished run')}, which is its limit. Start this one later.`;
    throw new HttpException({ message }, 429);
  }

  private async advance(pipeline: string): Promise<void> {
    const open = await this.query<OpenRun>(
      `SELECT id, state, max_active_runs, concurrency FROM orchestrator.runs WHERE warehouse = $1 AND pipeline = $2 AND ended_at IS NULL
       ORDER BY state DESC, position`,
      ...[this.warehouse, pipeline],
    );
    if (open.length === 0) return;
    const { max_active_runs, concurrency } = open.at(-1)!;
    const active = open.filter(({ state }, index) => state === 'running' || index < max_active_runs);
    const ids = active.map(({ id }) => id);
    if (active.some(({ state }) => state === 'queued')) {
      await this.query(
        `UPDATE orchestrator.runs SET state = 'running', started_at = now() WHERE id = ANY ($1) AND state = 'queued'`,
        ids,
      );
    }

    const endEmpty = `UPDATE orchestrator.tasks SET state = 'succeeded', started_at = now(), ended_at = now() WHERE ${LIVE} AND is_empty RETURNING run, next`;
    for (
      let ended = await this.query<Ended>(endEmpty, ids);
      ended.length > 0;
      ended = await this.query<Ended>(endEmpty, ids)
    )
      await this.release(ended);

    const ready = await this.query<{ run: string; id: string; attempt: number }>(
      `UPDATE orchestrator.tasks SET state = 'queued', attempt = attempt + 1, starts = 0, started_at = NULL, retry_at = NULL WHERE (run, id) IN (
         SELECT run, id FROM orchestrator.tasks WHERE ${LIVE} AND state = 'pending' AND coalesce(retry_at <= now(), true)
         ORDER BY array_position($1, run), position
         LIMIT greatest($2 - (SELECT count(*) FROM orchestrator.tasks WHERE ${LIVE} AND state <> 'pending'), 0))
       RETURNING run, id, attempt`,
      ...[ids, concurrency],
    );
    for (const { run, id, attempt } of ready)
      this.events.push(outgoing(TASKS, { version: 1, ...this.space, run, task: id, attempt }));
    await this.close(
      pipeline,
      ids.filter((id) => !ready.some(({ run }) => run === id)),
    );
  }

  /** Ends those of some runs that have no task left. */
  private async close(pipeline: string, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const closed = await this.query<Turn['endedRuns'][number]>(
      `UPDATE orchestrator.runs SET ended_at = now(), state = CASE
         WHEN EXISTS (SELECT FROM orchestrator.tasks WHERE run = runs.id AND state = 'cancelled') THEN 'cancelled'
         WHEN EXISTS (SELECT FROM orchestrator.tasks WHERE run = runs.id AND state = 'failed') THEN 'failed' ELSE 'succeeded' END
       WHERE id = ANY ($1) AND id NOT IN (SELECT run FROM orchestrator.tasks WHERE ${LIVE}) RETURNING id, state`,
      ids,
    );
    if (closed.length === 0) return;
    // It may hold a request's rows.
    await this.query(
      `UPDATE orchestrator.tasks SET definition = '', steps = '{}' WHERE run = ANY ($1)`,
      closed.map(({ id }) => id),
    );
    this.endedRuns.push(...closed);
    this.stir(pipeline);
    if (closed.some(({ state }) => state === 'succeeded')) await this.signal([pipeline]);
  }

  /** All that follow a task, up to those that always run. */
  private endFollowers({ run, next }: Ended, state: TaskState): Promise<Ended[]> {
    return this.query(
      `WITH RECURSIVE followers (id) AS (
         SELECT unnest($2::text[]) UNION SELECT unnest(next) FROM followers JOIN orchestrator.tasks USING (id) WHERE run = $1 AND NOT is_always)
       UPDATE orchestrator.tasks SET state = $3, ended_at = now()
       WHERE run = $1 AND id IN (SELECT id FROM followers) AND state = 'pending' AND NOT is_always RETURNING run, next`,
      ...[run, next, state],
    );
  }

  private async release(ended: Ended[]): Promise<void> {
    for (const run of new Set(ended.map((task) => task.run))) {
      const followers = ended.flatMap((task) => (task.run === run ? task.next : []));
      if (followers.length === 0) continue;
      await this.query(
        `UPDATE orchestrator.tasks SET blockers = blockers - freed.count FROM (SELECT id, count(*) FROM unnest($2::text[]) AS id GROUP BY id) freed
         WHERE run = $1 AND tasks.id = ANY ($2) AND tasks.id = freed.id`,
        ...[run, followers],
      );
    }
  }

  private async query<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return (await this.manager.queryRunner!.query(sql, values, true)).records as Row[];
  }
}
