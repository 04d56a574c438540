import { randomUUID } from 'node:crypto';
import { warehouseOf } from '@lakegate/events';
import { latestSlot, nextSlot, ONCE, warehouse, type Pipeline, type Schedule } from '@lakegate/pipelines';
import { Chore, Log } from '@lakegate/service';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { CurrentDefinitions } from './current-definitions.js';
import { OrchestratorSettings } from './orchestrator-settings.js';
import { Scheduler } from './scheduler.js';

const TICK_MILLISECONDS = 2000;

/** Starts what time makes due: retries, and scheduled runs. */
@Injectable()
export class Clock extends Chore {
  /** By schedule, the time before which it needs no look. */
  private restsUntil = new Map<string, number>();
  private known?: ReadonlyMap<string, Pipeline>;

  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
    private readonly database: DataSource,
    log: Log,
  ) {
    super(log, 'cannot start what is due', TICK_MILLISECONDS);
  }

  wakeIn(seconds: number): void {
    setTimeout(() => this.wake(), seconds * 1000 + 5).unref();
  }

  protected async work(): Promise<void> {
    const { pipelines } = await this.definitions.refresh();
    const due = await this.database.query<{ warehouse: string; pipeline: string }[]>(
      `SELECT DISTINCT warehouse, pipeline FROM orchestrator.tasks JOIN orchestrator.runs ON runs.id = run WHERE retry_at <= now()`,
    );
    for (const row of due)
      await this.scheduler.commit(warehouse.parse(row.warehouse), (turn) => Promise.resolve(turn.stir(row.pipeline)));
    if (!this.settings.SCHEDULES_ENABLED) return;

    if (pipelines !== this.known) await this.forgetFormerSchedules([...pipelines.values()]);
    this.known = pipelines;

    const [now, rests] = [new Date(), new Map<string, number>()];
    for (const pipeline of pipelines.values()) {
      for (const schedule of pipeline.schedules) {
        const key = keyOf(pipeline, schedule);
        const until = this.restsUntil.get(key) ?? 0;
        if (until > now.getTime()) rests.set(key, until);
        else {
          const served = await this.fire(pipeline, schedule, now);
          rests.set(key, nextSlot(schedule, pipeline.timeZone, served)?.getTime() ?? Infinity);
        }
      }
    }
    this.restsUntil = rests;
  }

  /**
   * A new schedule waits for its next slot. A known one also runs the latest that it has missed, or else the earliest,
   * if it catches up. Returns the time up to which it has now been served.
   */
  private async fire(pipeline: Pipeline, schedule: Schedule, now: Date): Promise<Date> {
    const key = keyOf(pipeline, schedule);
    const isOnce = schedule.cron === ONCE;
    const catchesUp = schedule.catchesUp && !isOnce;
    const latest = isOnce ? { slot: new Date(1), date: now } : latestSlot(schedule, pipeline.timeZone, now);
    let served = now;
    await this.scheduler.commit(pipeline.space, async (turn) => {
      served = await turn.lastSlot(key, isOnce ? new Date(0) : now);
      // The slots that are owed wait in the schedule's row, not as runs, so there is no limit to their number.
      if (served >= latest.slot || (catchesUp && (await turn.hasWaiting(pipeline, 'schedule')))) return;
      served = catchesUp ? nextSlot(schedule, pipeline.timeZone, served)! : latest.slot;
      await turn.claimSlot(key, served);
      const date = catchesUp ? served : latest.date;
      await turn.startUnlessWaiting(pipeline, { id: randomUUID(), cause: 'schedule', date });
    });
    return catchesUp ? served : now;
  }

  /** Slots that pass while a pipeline is paused, or has another schedule, are not owed. Those of a faulty file are. */
  private async forgetFormerSchedules(pipelines: Pipeline[]): Promise<void> {
    await this.database.query(
      `DELETE FROM orchestrator.schedules WHERE key::jsonb ->> 1 = ANY ($1) AND key <> ALL ($2) AND key::jsonb ->> 2 <> $3`,
      [
        pipelines.map(({ id }) => id),
        pipelines.flatMap((pipeline) => pipeline.schedules.map((schedule) => keyOf(pipeline, schedule))),
        ONCE,
      ],
    );
  }
}

function keyOf({ space, id, timeZone }: Pipeline, { cron }: Schedule): string {
  return JSON.stringify([warehouseOf(space), id, cron, timeZone]);
}
