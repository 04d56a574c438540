import { Pump, type Delivery, type Outcome, type Subscription } from '@lakegate/bus';
import { InputError, isTransient, messageOf, TransientError } from '@lakegate/errors';
import { TASKS, type TaskEvent } from '@lakegate/events';
import { Interruption, Skip, type TaskContext } from '@lakegate/pipelines';
import { Log } from '@lakegate/service';
import { Workspaces } from '@lakegate/storage';
import { runTask, type Definitions } from '@lakegate/tasks';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Attempt } from './attempt.js';
import { Clock } from './clock.js';
import { CurrentDefinitions } from './current-definitions.js';
import { Ledger } from './ledger.js';
import { OrchestratorSettings } from './orchestrator-settings.js';
import { Scheduler } from './scheduler.js';
import { TaskLog } from './task-log.js';
import { Toolbox } from './toolbox.js';
import type { TaskEnd } from './turn.js';

const WATCH_MILLISECONDS = 500;
/** How long a task may go on once the service is stopping. */
const GRACE_MILLISECONDS = 10_000;
/** With the bus's pauses, about a quarter of an hour of trouble. */
const MOST_STARTS = 40;
const LONGEST_MESSAGE = 20_000;

/** Runs tasks. An attempt's end is stored in the transaction that ends its event. */
@Injectable()
export class TaskSubscription implements Subscription<TaskEvent> {
  readonly topic = TASKS;

  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly toolbox: Toolbox,
    private readonly workspaces: Workspaces,
    private readonly database: DataSource,
    private readonly log: Log,
  ) {}

  async handle(event: TaskEvent, delivery: Delivery): Promise<Outcome> {
    const attempt = await Attempt.begin(this.database, event, delivery.fence);
    if (!attempt) return {};
    const definitions = this.definitions.latest;
    const log = new TaskLog(this.settings.TASK_LOG_MB, definitions.variables.secrets);
    let end: TaskEnd;
    try {
      end = {
        state: 'succeeded',
        message: (await this.watched(event, attempt, definitions, log, delivery.stopping)) || undefined,
      };
    } catch (error) {
      end = this.endAfter(error, event, attempt);
    } finally {
      await attempt
        .appendLog(log.take(true))
        .catch((err: unknown) => this.log.logger.warn({ err }, 'cannot store a task’s log'));
    }
    return this.ending(event, {
      ...end,
      message: end.message && log.cleaned(end.message).slice(0, LONGEST_MESSAGE).toWellFormed(),
    });
  }

  abandoned(event: TaskEvent, cause: string): Outcome {
    return this.ending(event, { state: 'failed', message: cause });
  }

  private ending(event: TaskEvent, end: TaskEnd): Outcome {
    const { decide, committed } = this.scheduler.outcome(event, (turn) => turn.endTask(event, end));
    return {
      decide,
      committed: () => {
        committed!();
        if (end.retryInSeconds !== undefined) this.clock.wakeIn(end.retryInSeconds);
      },
    };
  }

  /** Runs the task, and meanwhile stores its log and looks out for reasons to interrupt it. */
  private async watched(
    event: TaskEvent,
    attempt: Attempt,
    definitions: Definitions,
    log: TaskLog,
    stopping: AbortSignal,
  ): Promise<string | void> {
    const controller = new AbortController();
    const timers: NodeJS.Timeout[] = [];
    const interruptIn = (milliseconds: number, kind: Interruption['kind']): number =>
      timers.push(setTimeout(() => controller.abort(new Interruption(kind)), Math.max(milliseconds, 0)));
    const handOver = (): number => interruptIn(GRACE_MILLISECONDS, 'handover');
    const watch = new Pump(
      async () => {
        await attempt.appendLog(log.take(false));
        const interruption = await attempt.interruption();
        if (interruption) controller.abort(interruption);
      },
      (err) => this.log.logger.warn({ err }, 'cannot watch a task'),
      WATCH_MILLISECONDS,
    );
    // After a crash the task still runs, to stop what it had begun.
    if (attempt.wasCancelled && attempt.starts === 1) throw new Interruption('cancel');
    if (stopping.aborted) throw new Interruption('handover');
    if (attempt.starts > 1) log.write('[The attempt starts again, after an interruption.]\n');
    if (attempt.secondsLeft) interruptIn(attempt.secondsLeft * 1000, 'timeout');
    stopping.addEventListener('abort', handOver);
    // Most tasks that are quick end before their first look.
    timers.push(setTimeout(() => watch.start(), WATCH_MILLISECONDS));
    try {
      return await this.workspaces.use((workspace) => {
        const context: TaskContext = {
          ...{ run: attempt.run, task: event.task, attempt: event.attempt, signal: controller.signal, workspace },
          log: (text) => log.write(text),
          once: (step, work) => attempt.once(step, work),
          tasksOfRun: () => this.ledger.tasks(event.run),
        };
        return runTask(attempt.task, this.toolbox.toolsFor(context, definitions));
      });
    } catch (error) {
      controller.signal.throwIfAborted();
      throw error;
    } finally {
      stopping.removeEventListener('abort', handOver);
      timers.forEach(clearTimeout);
      await watch.stop();
    }
  }

  /** Throws where the same attempt is to go on later. */
  private endAfter(error: unknown, event: TaskEvent, { task, starts }: Attempt): TaskEnd {
    const interruption = error instanceof Interruption ? error.kind : undefined;
    if (interruption === 'handover') throw new TransientError(messageOf(error));
    if (interruption === 'cancel') return { state: 'cancelled' };
    if (error instanceof Skip) return { state: 'skipped', message: error.message };
    if (isTransient(error) && starts < MOST_STARTS) throw error;
    if (!interruption && !(error instanceof InputError))
      this.log.logger.warn({ err: error, run: event.run, task: event.task }, 'a task has failed');
    return {
      state: 'failed',
      message: interruption ? `It was stopped after its time-out of ${task.timeoutSeconds} s.` : messageOf(error),
      retryInSeconds: event.attempt <= task.retries ? task.retryDelaySeconds : undefined,
    };
  }
}
