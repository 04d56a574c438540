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

    const [now, rests] = [new Date(), new Map<string, number>()];
    for (const pipeline of pipelines.values()) {
      for (const schedule of pipeline.schedules) {
        const key = JSON.stringify([warehouseOf(pipeline.space), pipeline.id, schedule.cron, pipeline.timeZone]);
        const until = this.restsUntil.get(key) ?? 0;
        if (until <= now.getTime()) await this.fire(key, pipeline, schedule, now);
        rests.set(
          key,
          until > now.getTime() ? until : (nextSlot(schedule, pipeline.timeZone, now)?.getTime() ?? Infinity),
        );
      }
    }
    this.restsUntil = rests;
  }

  /** A new schedule waits for its next slot. A known one also runs the latest that it has missed. */
  private async fire(key: string, pipeline: Pipeline, schedule: Schedule, now: Date): Promise<void> {
    const { slot, date } =
      schedule.cron === ONCE ? { slot: new Date(1), date: now } : latestSlot(schedule, pipeline.timeZone, now);
    await this.scheduler.commit(pipeline.space, async (turn) => {
      if (await turn.claimSlot(key, slot, schedule.cron === ONCE ? new Date(0) : now))
        await turn.startUnlessWaiting(pipeline, { id: randomUUID(), cause: 'schedule', date });
    });
  }
}
