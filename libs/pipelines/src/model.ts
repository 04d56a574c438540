import type { Space } from '@lakegate/events';
import type { Schedule } from './schedule.js';
import type { Trigger } from './trigger.js';

export interface Task {
  id: string;
  type: string;
  after: string[];
  /** As written, with `${NAME}` still in it, so that the ledger holds no variable's value. */
  config: unknown;
  retries: number;
  retryDelaySeconds: number;
  timeoutSeconds?: number;
  /** It runs even if a task before it has failed, or the run is cancelled. */
  always?: boolean;
}

/** What every file format is read into. */
export interface Pipeline {
  id: string;
  space: Space;
  /** Inside the definitions' folder. A built-in job has none. */
  file?: string;
  description?: string;
  tasks: Task[];
  maxActiveRuns: number;
  /** Tasks at once, across its runs. */
  concurrency: number;
  /** What a request may set, with the defaults. */
  params: Record<string, string>;
  timeZone: string;
  schedules: Schedule[];
  trigger?: Trigger;
  /** Its row in `ctr_task_schedule`. If it has one, its trigger names rows of that table. */
  trackedAs?: string;
}

export const PIPELINE_DEFAULTS = {
  maxActiveRuns: 1,
  concurrency: 16,
  params: {},
  timeZone: 'UTC',
  schedules: [],
} satisfies Partial<Pipeline>;

export const TASK_DEFAULTS = { after: [], retries: 0, retryDelaySeconds: 30 } satisfies Partial<Task>;

export const MOST_TASKS = 10_000;
