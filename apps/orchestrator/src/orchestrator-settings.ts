import { httpUrl, positiveNumber, settings, type Environment } from '@lakegate/settings';
import { z } from 'zod';

export class OrchestratorSettings extends settings({
  GATEWAY_URL: httpUrl,
  TASK_CONCURRENCY: z.coerce.number().int().min(0).max(1000).default(16),
  TASK_ENGINES: positiveNumber.int().default(2),
  TASK_LOG_MB: positiveNumber.default(10),
  SCHEDULES_ENABLED: z.stringbool().default(true),
  TRIGGER_SCAN_SECONDS: positiveNumber.max(86_400).default(60),
  STATUS_KEEP_DAYS: positiveNumber.max(36_500).default(90),
  APIKEY: z.string().optional(),
}) {
  /** Definitions name further variables. */
  constructor(readonly environment: Environment) {
    super(environment);
  }
}
