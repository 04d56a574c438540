import { Chore, Log } from '@lakegate/service';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { OrchestratorSettings } from './orchestrator-settings.js';

/** Forgets old runs, with their tasks and logs. */
@Injectable()
export class RunPruner extends Chore {
  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly database: DataSource,
    log: Log,
  ) {
    super(log, 'cannot prune old runs', 3_600_000);
  }

  protected async work(): Promise<void> {
    const [, removed] = await this.database.query<[unknown, number]>(
      `DELETE FROM orchestrator.runs WHERE id IN (SELECT id FROM orchestrator.runs WHERE ended_at < now() - $1 * interval '1 day' LIMIT 100)`,
      [this.settings.STATUS_KEEP_DAYS],
    );
    if (removed > 0) this.wake();
  }
}
