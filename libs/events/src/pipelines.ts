import { z } from 'zod';
import { latestRequest } from './ingestion-status.js';
import { spaceSchema } from './names.js';
import { problemSchema } from './status.js';
import type { Topic } from './topic.js';

export const definitionId = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,199}$/u, 'an id has up to 200 letters, digits, "_", "-" or "."');

const time = z.iso.datetime();

export const taskState = z.enum([
  'pending',
  'queued',
  'running',
  'succeeded',
  'failed',
  'skipped',
  'blocked',
  'cancelled',
]);
export type TaskState = z.infer<typeof taskState>;

const taskOutline = z.object({ id: z.string(), type: z.string(), after: z.array(z.string()) });

export const taskRun = taskOutline.extend({
  state: taskState.describe('`blocked`: a task before it has failed'),
  attempt: z.int(),
  startedAt: time.nullable(),
  endedAt: time.nullable(),
  retryAt: time.nullable(),
  message: z.string().nullable(),
});
export type TaskRun = z.infer<typeof taskRun>;

export const runSummary = z.object({
  id: z.uuid(),
  pipeline: z.string(),
  state: z.enum(['queued', 'running', 'succeeded', 'failed', 'cancelled']),
  cause: z.enum(['request', 'schedule', 'trigger']),
  userName: z.string().nullable(),
  cancelledBy: z.string().nullable(),
  date: time.describe('The moment that the run is for'),
  createdAt: time,
  startedAt: time.nullable(),
  endedAt: time.nullable(),
});
export type RunSummary = z.infer<typeof runSummary>;

export const pipelineRun = runSummary.extend({ tasks: z.array(taskRun) });
export type PipelineRun = z.infer<typeof pipelineRun>;

export const pipelineSummary = z.object({
  id: z.string(),
  file: z.string().nullable().describe('Null for a built-in job'),
  description: z.string().nullable(),
  schedules: z.array(z.string()),
  timeZone: z.string(),
  nextRunAt: time.nullable(),
  trigger: z.string().nullable(),
  params: z.array(z.string()),
  tasks: z.array(taskOutline),
  lastRun: runSummary.nullable(),
});
export type PipelineSummary = z.infer<typeof pipelineSummary>;

export const pipelineList = z.object({
  pipelines: z.array(pipelineSummary),
  problems: z.array(problemSchema).describe('Why files are left out. Only trustees of PIPELINES_SPACE are told'),
});
export type PipelineList = z.infer<typeof pipelineList>;

export const runRequest = z.strictObject({
  id: z.uuid().toLowerCase().optional().describe('Any fresh UUID; sending it again changes nothing'),
  date: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })])
    .optional()
    .describe('By default, now'),
  retries: z.int().min(0).max(100).optional().describe('For every task, in place of its own'),
  params: z
    .record(
      z.string().max(100),
      z
        .string()
        .max(10_000)
        .regex(/^[^\0\p{Cs}]*$/u),
    )
    .optional(),
});
export type RunRequest = z.infer<typeof runRequest>;

export const runsRequest = latestRequest.extend({
  pipeline: definitionId.optional(),
  before: z.uuid().optional().describe('The last run of the page before'),
});
export type RunsRequest = z.infer<typeof runsRequest>;

export const logRequest = z.object({
  task: definitionId.optional(),
  after: z.coerce.number().int().min(0).default(0).describe('The `next` of the page before'),
});
export type LogRequest = z.infer<typeof logRequest>;

export const runLog = z.object({
  pieces: z.array(z.object({ task: z.string(), attempt: z.int(), text: z.string() })),
  next: z.int(),
});
export type RunLog = z.infer<typeof runLog>;

const taskEvent = spaceSchema.extend({ version: z.literal(1), run: z.uuid(), task: z.string(), attempt: z.int() });
export type TaskEvent = z.infer<typeof taskEvent>;

export const TASKS: Topic<TaskEvent> = {
  name: 'lakegate.tasks',
  description: 'Internal: an attempt at a pipeline’s task that is ready for a worker.',
  schema: taskEvent,
  keyOf: ({ run, task }) => `${run}/${task}`,
  subjectOf: ({ organization, space }) => ({ organization, space }),
  identityOf: ({ run, task, attempt }) => `${run}/${task}/${attempt}`,
};
