import { messageOf } from '@lakegate/errors';
import { dueOccasion, RunsDatabase, scheduleRows, withControl } from '@lakegate/run-framework';
import { Chore, Log } from '@lakegate/service';
import { Injectable } from '@nestjs/common';
import { v5 as uuidOf } from 'uuid';
import { CurrentDefinitions } from './current-definitions.js';
import { OrchestratorSettings } from './orchestrator-settings.js';
import { Scheduler } from './scheduler.js';

/** Scans `ctr_task_schedule`, since outside systems signal by changing their rows there. */
@Injectable()
export class ControlTriggers extends Chore {
  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
    private readonly database: RunsDatabase,
    private readonly log: Log,
  ) {
    super(log, 'cannot scan the triggers', settings.TRIGGER_SCAN_SECONDS * 1000);
    scheduler.on('success', () => this.wake());
  }

  protected async work(): Promise<void> {
    const { pipelines, catalog, settings } = this.definitions.latest;
    const triggered = [...pipelines.values()].filter(({ trackedAs, trigger }) => trackedAs && trigger);
    if (triggered.length === 0 || !this.settings.SCHEDULES_ENABLED) return;
    const rows = await withControl({ database: this.database, catalog, settings }, scheduleRows);
    for (const pipeline of triggered) {
      try {
        const occasion = dueOccasion(pipeline, rows);
        // Each replica and each scan comes to the same id, until the run stamps its row.
        const run = { id: uuidOf(`${pipeline.id} ${occasion}`, uuidOf.URL), cause: 'trigger' as const };
        if (occasion) await this.scheduler.commit(pipeline.space, (turn) => turn.startUnlessWaiting(pipeline, run));
      } catch (error) {
        this.log.logger.warn({ pipeline: pipeline.id }, messageOf(error));
      }
    }
  }
}
