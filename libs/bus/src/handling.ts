import { InputError, isTransient, messageOf, problem, type Problem } from '@lakegate/errors';
import { DEAD_LETTERS, LONGEST_ORIGINAL, outgoing, type Outgoing, type Subject } from '@lakegate/events';
import type { Traces } from '@lakegate/telemetry';
import type { Logger } from 'pino';
import { deadLetters, handled, handlingTime, waitingTime } from './bus-metrics.js';
import type { Job } from './inbox.js';
import { RENEWAL_MILLISECONDS, type Lease } from './lease.js';
import type { Delivery, Outcome } from './subscription.js';
import type { Parsed, Subscriptions } from './subscriptions.js';

const MOST_LOST_LEASES = 10;
const RENEWALS_BETWEEN_SIGNS = 4;
/** A failure that passes sooner is not worth telling. */
const QUIET_RETRIES = 3;

export interface HandlingContext {
  service: string;
  logger: Logger;
  traces: Traces;
  subscriptions: Subscriptions;
  stopping: AbortSignal;
  /** False if the lease is lost. */
  finish(job: Job, outcome: Outcome): Promise<boolean>;
  postpone(job: Job, milliseconds: number): Promise<boolean>;
  tell(events: Outgoing[]): Promise<void>;
}

type Result = 'handled' | 'refused' | 'retried' | 'dead-lettered' | 'lease-lost';

/** One try at one job: it keeps the lease, and decides what an error leads to. */
export class Handling {
  private readonly job: Job;
  private parsed?: Parsed;
  private subject?: Subject;
  private failure?: string;

  constructor(
    private readonly context: HandlingContext,
    private readonly lease: Lease,
  ) {
    this.job = lease.job;
  }

  async run(): Promise<void> {
    const { service, traces, logger } = this.context;
    const [{ topic, producedAt }, startedAt] = [this.job, Date.now()];
    if (!this.isRepeat) waitingTime.observe({ service, topic }, Math.max(startedAt - producedAt.getTime(), 0) / 1000);
    let renewals = 0;
    const renewal = setInterval(
      () => void this.keepUp(++renewals).catch((err: unknown) => logger.warn({ err }, 'cannot renew a lease')),
      RENEWAL_MILLISECONDS,
    );
    try {
      const result = await this.handle().catch((error: unknown) => this.recover(error));
      if (result === 'lease-lost') logger.warn({ messageId: this.job.id }, 'lease lost: another worker has this event');
      if (result === 'dead-lettered') deadLetters.inc({ service });
      handled.inc({ service, topic, result });
    } finally {
      clearInterval(renewal);
      handlingTime.observe({ service, topic }, (Date.now() - startedAt) / 1000);
      traces.record(this.subject, { name: `process ${topic}`, startedAt, failure: this.failure });
    }
  }

  private get isRepeat(): boolean {
    return this.job.retries + this.job.lostLeases > 0;
  }

  private async handle(): Promise<Result> {
    const { id: messageId, producedAt, lease: fence, lostLeases, cancelledBy } = this.job;
    const { subscription, event, subject } = (this.parsed = this.context.subscriptions.parse(this.job));
    this.subject = subject;
    if (lostLeases >= MOST_LOST_LEASES) throw new Error(`${lostLeases} workers died handling this event.`);
    const delivery: Delivery = {
      ...{ messageId, producedAt, fence, isRepeat: this.isRepeat, cancelledBy: cancelledBy ?? undefined },
      stopping: this.context.stopping,
      requireLease: () => this.lease.require(),
    };
    const outcome = await subscription.handle(event, delivery);
    // An outside commit gets its id only now.
    if (!subject?.id) this.subject = outcome.emit?.[0]?.subject ?? subject;
    return this.finish(outcome, 'handled');
  }

  private recover(error: unknown): Promise<Result> {
    const isUsers = error instanceof InputError;
    // A user's error may quote a cell, which is no business of whoever reads traces.
    this.failure = isUsers ? error.problems[0]?.code : (error as Error).name;
    if (isTransient(error)) return this.retryLater(error);
    const problems = isUsers ? error.problems : [this.internalProblem()];
    const stopped = this.parsed?.subscription.stopped?.(this.parsed.event, problems) ?? [];
    const writes = this.parsed?.subscription.abandoned?.(this.parsed.event, problems[0]!.message);
    if (isUsers) return this.finish({ ...writes, emit: stopped }, 'refused');
    return this.finish({ ...writes, emit: [...stopped, this.deadLetter(error, stopped[0]?.subject)] }, 'dead-lettered');
  }

  private async finish(outcome: Outcome, result: Result): Promise<Result> {
    return (await this.context.finish(this.job, outcome)) ? result : 'lease-lost';
  }

  private async retryLater(err: unknown): Promise<Result> {
    const { id: messageId, topic, retries } = this.job;
    const delay = Math.min(100 * 2 ** retries, 30_000) * (0.5 + Math.random() / 2);
    if (!(await this.context.postpone(this.job, delay))) return 'lease-lost';
    this.context.logger.warn({ err, messageId, topic, delay }, 'will retry');
    // Ever more seldom, so that a night's outage leaves few events.
    if (retries >= QUIET_RETRIES && Number.isInteger(Math.log2(retries + 1))) await this.linger(messageOf(err));
    return 'retried';
  }

  private async keepUp(renewals: number): Promise<void> {
    // A try that hangs until a time-out, again and again, is no sign of progress.
    const isFailing = this.job.retries > QUIET_RETRIES;
    if ((await this.lease.renew()) && renewals % RENEWALS_BETWEEN_SIGNS === 0 && !isFailing) await this.linger();
  }

  private async linger(cause?: string): Promise<void> {
    const events = this.parsed?.subscription.lingering?.(this.parsed.event, cause?.slice(0, 500));
    if (events?.length) await this.context.tell(events);
  }

  private internalProblem(): Problem {
    const cause = `The ${this.context.service} service met an unexpected error. No file was lost.`;
    return problem('internal', `${cause} Its log has the cause under ${this.job.id}.`);
  }

  private deadLetter(err: unknown, subject = this.subject): Outgoing {
    const { id: messageId, topic, value } = this.job;
    this.context.logger.error({ err, messageId, topic }, 'dead letter');
    return outgoing(DEAD_LETTERS, {
      ...{ version: 1, service: this.context.service, topic, messageId },
      subject: subject && { organization: subject.organization, space: subject.space, ingestion: subject.id },
      cause: messageOf(err).slice(0, 4000),
      original: value.toString('utf8', 0, LONGEST_ORIGINAL),
      at: new Date().toISOString(),
    });
  }
}
