import { PipelineSettings } from '@lakegate/pipelines';
import { RunsDatabase, RunsSettings } from '@lakegate/run-framework';
import type { ServiceDefinition } from '@lakegate/service';
import { STAGING_PROVIDERS, STAGING_SETTINGS } from '@lakegate/staging';
import { Clock } from './clock.js';
import { ControlTriggers } from './control-triggers.js';
import { CurrentDefinitions } from './current-definitions.js';
import { Ledger } from './ledger.js';
import { MIGRATIONS } from './migrations.js';
import { OrchestratorSettings } from './orchestrator-settings.js';
import { PipelinesController } from './pipelines.controller.js';
import { RunApiController } from './run-api/run-api.controller.js';
import { RunApiGuard } from './run-api/run-api.guard.js';
import { RunPruner } from './run-pruner.js';
import { Scheduler } from './scheduler.js';
import { TableSubscription } from './table.subscription.js';
import { TaskSubscription } from './task.subscription.js';
import { Toolbox } from './toolbox.js';

export const orchestrator: ServiceDefinition = {
  name: 'orchestrator',
  settings: [...STAGING_SETTINGS, OrchestratorSettings, PipelineSettings, RunsSettings],
  migrations: MIGRATIONS,
  providers: [
    ...STAGING_PROVIDERS,
    ...[Clock, ControlTriggers, CurrentDefinitions, Ledger, RunApiGuard, RunPruner, Scheduler, Toolbox],
    {
      provide: RunsDatabase,
      inject: [RunsSettings],
      useFactory: (settings: RunsSettings) => new RunsDatabase(settings),
    },
  ],
  controllers: [PipelinesController, RunApiController],
  subscriptions: [TaskSubscription, TableSubscription],
  // No one space gets a worker's last place, which also keeps it free for other events.
  concurrency(environment) {
    const { TASK_CONCURRENCY } = new OrchestratorSettings(environment);
    return TASK_CONCURRENCY && TASK_CONCURRENCY + 1;
  },
};
