import type { RunSummary, Space, TaskRun } from '@lakegate/events';
import type { Workspace } from '@lakegate/storage';

export interface RunFacts {
  id: string;
  pipeline: string;
  space: Space;
  cause: RunSummary['cause'];
  /** The moment that the run is for. */
  date: Date;
  createdAt: Date;
  timeZone: string;
  params: Record<string, string>;
}

/** What an attempt at a task works with. After a crash the same attempt starts again. */
export interface TaskContext {
  run: RunFacts;
  task: string;
  attempt: number;
  /** Its reason is an `Interruption`. */
  signal: AbortSignal;
  workspace: Workspace;
  log: (text: string) => void;
  /** Keeps a step's result, as JSON, so that no later start or attempt takes the step again. */
  once: <Result>(step: string, work: () => Promise<Result>) => Promise<Result>;
  tasksOfRun: () => Promise<TaskRun[]>;
}

export class Interruption extends Error {
  /** After a `handover`, the attempt goes on in another process. */
  constructor(readonly kind: 'cancel' | 'timeout' | 'handover') {
    super(`The task was interrupted by a ${kind}.`);
  }
}

/** Ends a task as skipped, and with it those that follow. */
export class Skip extends Error {}
