import { listed, shown } from '@lakegate/errors';
import { definitionId } from '@lakegate/events';
import {
  cronText,
  DefinitionFile,
  mapSignals,
  PIPELINE_DEFAULTS,
  tableOfSignal,
  tableSignal,
  TASK_DEFAULTS,
  timeZone,
  triggerSchema,
  warehouse,
} from '@lakegate/pipelines';
import { fullName, parseTableName } from '@lakegate/schema';
import { z } from 'zod';
import { assemble, type Format, type PlacedTask } from './reading.js';
import { usesRunDate } from './run-date.js';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

const duration = z
  .union(
    [
      z.number(),
      z
        .string()
        .regex(/^\d+(\.\d+)? ?[smhd]$/)
        .transform((text) => parseFloat(text) * UNIT_SECONDS[text.at(-1)!]!),
    ],
    'expected seconds, or a time such as 30s, 5m, 2h or 1d',
  )
  .pipe(
    z
      .number()
      .min(0)
      .max(20 * 86_400, 'expected at most 20d'),
  );

const effort = {
  retries: z.int().min(0).max(100).optional(),
  retry_delay: duration.optional(),
  timeout: duration.optional().describe('For each attempt'),
};

export const commonTaskFields = {
  after: z.union([z.string().transform((id) => [id]), z.array(z.string())]).default([]),
  when: z.enum(['success', 'always']).default('success').describe('always: also after a failure or a cancel'),
  ...effort,
};

export const nativeSchema = z.strictObject({
  description: z.string().optional(),
  space: warehouse.optional(),
  schedule: cronText.optional(),
  catch_up: z
    .boolean()
    .optional()
    .describe('Every missed slot gets its run. By default, if a task uses the run’s date'),
  timezone: timeZone.default(PIPELINE_DEFAULTS.timeZone),
  trigger: triggerSchema.optional().describe('Pipelines and table:SCHEMA.TABLE, joined by & or |'),
  paused: z.boolean().default(false).describe('It starts only by hand'),
  max_active_runs: z.int().min(1).default(PIPELINE_DEFAULTS.maxActiveRuns),
  concurrency: z.int().min(1).default(PIPELINE_DEFAULTS.concurrency),
  params: z
    .record(
      z.string().regex(/^[a-z_][a-z0-9_]*$/, 'expected lower-case letters, digits and "_"'),
      z.union([z.string(), z.number(), z.boolean()]).transform(String),
    )
    .default({}),
  ...effort,
  tasks: z
    .record(definitionId, z.looseObject({ type: z.string(), ...commonTaskFields }))
    .refine((tasks) => Object.keys(tasks).length > 0, 'expected at least one task'),
});

export const readNative: Format = (name, id, reading) => {
  const file = DefinitionFile.yaml(reading.folder, name);
  const given = file.parse(nativeSchema);
  const placed = Object.entries(given.tasks).map(
    ([task, { type, after, when, retries, retry_delay, timeout, ...config }]): PlacedTask => ({
      ...{ file, path: ['tasks', task] },
      task: {
        ...{ id: task, type, config, after: [...new Set(after)], always: when === 'always' },
        retries: retries ?? given.retries ?? TASK_DEFAULTS.retries,
        retryDelaySeconds: retry_delay ?? given.retry_delay ?? TASK_DEFAULTS.retryDelaySeconds,
        timeoutSeconds: timeout ?? given.timeout,
      },
    }),
  );
  const ids = new Set(Object.keys(given.tasks));
  const unknown = placed.flatMap(({ task, path }) =>
    task.after.flatMap((other, index) =>
      ids.has(other)
        ? []
        : file.problem([...path, 'after', index], `There is no task ${shown(other)}. There are ${listed([...ids])}.`),
    ),
  );
  const normalized = (signal: string): string => {
    const table = tableOfSignal(signal);
    return table === undefined
      ? signal
      : tableSignal(fullName(parseTableName(table, reading.settings.HIVE_DEFAULT_SCHEMA)));
  };
  const catchesUp = (): boolean =>
    given.catch_up ?? placed.some(({ task }) => usesRunDate(task.config, reading.folder));
  const outline = {
    ...{ id, file: name, description: given.description, space: given.space ?? reading.settings.PIPELINES_SPACE },
    ...{
      maxActiveRuns: given.max_active_runs,
      concurrency: given.concurrency,
      params: given.params,
      timeZone: given.timezone,
    },
    schedules: given.schedule && !given.paused ? [{ cron: given.schedule, catchesUp: catchesUp() }] : [],
    trigger: given.trigger && !given.paused ? mapSignals(given.trigger, normalized) : undefined,
  };
  return assemble(outline, placed, file, reading, unknown);
};
