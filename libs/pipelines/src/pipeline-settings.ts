import { spaceSchema } from '@lakegate/events';
import { httpUrl, settings } from '@lakegate/settings';
import { z } from 'zod';
import { timeZone } from './schedule.js';

export const warehouse = z
  .string()
  .regex(/^[^/]+\/[^/]+$/, 'expected ORG/SPACE')
  .transform((text) => ({ organization: text.split('/')[0]!, space: text.split('/')[1]! }))
  .pipe(spaceSchema);

const schemaName = z.string().regex(/^[a-z_][a-z0-9_]{0,62}$/, 'expected lower-case letters, digits and "_"');

export class PipelineSettings extends settings({
  PIPELINES_DIR: z.string().optional(),
  PIPELINES_SPACE: warehouse.prefault('local/default'),
  HIVE_DEFAULT_SCHEMA: z.string().default('tables'),
  TRINO_URL: httpUrl.optional(),
  TRINO_USER: z.string().default('trustee'),
  TRINO_PASSWORD: z.string().optional(),
  TRINO_CA_FILE: z.string().optional(),
  RUNS_TIME_ZONE: timeZone.default('Asia/Bangkok'),
  AI_SCHEMA: schemaName.default('ai'),
  MAIN_SCHEMA: schemaName.default('public'),
}) {}
