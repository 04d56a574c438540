import { setMaxListeners } from 'node:events';
import { COMMAND_RESULTS, type CommandResult, type Outgoing } from '@lakegate/events';
import { measureOnScrape, type Traces } from '@lakegate/telemetry';
import type { Logger } from 'pino';
import type { DataSource, EntityManager } from 'typeorm';
import { deadLetters, oldest, unsent, waiting } from './bus-metrics.js';
import { Controls } from './controls.js';
import { Handling, type HandlingContext } from './handling.js';
import { Inbox, type Job } from './inbox.js';
import { Outbox } from './outbox.js';
import { Pump } from './pump.js';
import type { Outcome, Subscription } from './subscription.js';
import { parseEvent, Subscriptions } from './subscriptions.js';
import type { Message, Transport } from './transport.js';
import { Worker } from './worker.js';

const PRUNING_MILLISECONDS = 3_600_000;

export interface BusOptions {
  service: string;
  schema: string;
  database: DataSource;
  transport: Transport;
  logger: Logger;
  traces: Traces;
  /** How many jobs run at a time. */
  concurrency: number;
  /** True if no other process can hold a lease, so those found at start belong to a dead one. */
  soleProcess: boolean;
}

/** A service's end of the bus: each event takes effect once, in the order of its lane. */
export class Bus {
  private readonly inbox: Inbox;
  private readonly outbox: Outbox;
  private readonly controls: Controls;
  private readonly worker: Worker;
  private readonly relay: Pump;
  private readonly pruning: Pump;
  private subscriptions = new Subscriptions([]);
  private readonly stopping = new AbortController();
  private stopMeasuring?: () => void;

  constructor(private readonly options: BusOptions) {
    const { database, schema, transport, logger, concurrency } = options;
    const warn = (message: string) => (err: unknown) => logger.warn({ err }, message);
    // Each running job may listen.
    setMaxListeners(0, this.stopping.signal);
    this.inbox = new Inbox(database, schema, options.soleProcess);
    this.outbox = new Outbox(database, schema);
    this.controls = new Controls(database, schema);
    this.worker = new Worker(
      this.inbox,
      concurrency,
      (lease) => new Handling(this.context, lease).run(),
      warn('cannot use the inbox'),
    );
    this.relay = new Pump(() => this.outbox.relay(transport), warn('cannot publish the outbox'));
    this.pruning = new Pump(
      () => this.inbox.prune().then(() => this.controls.prune()),
      warn('cannot prune the inbox'),
      PRUNING_MILLISECONDS,
    );
  }

  async start(subscriptions: Subscription[]): Promise<void> {
    const { service, transport, soleProcess } = this.options;
    this.subscriptions = new Subscriptions(subscriptions);
    const { topics } = this.subscriptions;
    if (soleProcess) await this.inbox.expireLeases();
    await transport.start({
      group: `lakegate-${service}`,
      topics: topics.length > 0 ? [...topics, COMMAND_RESULTS.name] : [],
      receive: (message) => this.receive(message),
    });
    // An alert on a counter's rise needs its zero.
    deadLetters.inc({ service }, 0);
    this.stopMeasuring = measureOnScrape(() => this.measure());
    this.relay.start();
    if (topics.length === 0) return;
    this.worker.pump.start();
    this.pruning.start();
  }

  /** Lets running jobs finish. Whatever waits stays in the inbox and the outbox. */
  async stop(): Promise<void> {
    this.stopMeasuring?.();
    this.stopping.abort();
    await Promise.all([this.worker.stop(), this.pruning.stop()]);
    await this.relay.stop();
    await this.options.transport.stop();
  }

  /** Commits writes and events that no event caused, such as those of a request. */
  async commit(outcome: Outcome): Promise<void> {
    await this.commitIf(outcome, (manager, events) => this.outbox.add(manager, events).then(() => true));
  }

  private get context(): HandlingContext {
    return {
      ...this.options,
      subscriptions: this.subscriptions,
      stopping: this.stopping.signal,
      finish: (job, outcome) => this.commitIf(outcome, (manager, events) => this.inbox.finish(manager, job, events)),
      postpone: (job, milliseconds) => this.postpone(job, milliseconds),
      tell: (emit) => this.commit({ emit }),
    };
  }

  private async commitIf(
    { emit = [], save, decide, committed }: Outcome,
    send: (manager: EntityManager, events: Outgoing[]) => Promise<boolean>,
  ): Promise<boolean> {
    const { database } = this.options;
    let decided: Outgoing[] = [];
    const write = async (manager: EntityManager): Promise<boolean> => {
      if (!(await send(manager, emit))) return false;
      await save?.(manager);
      if (!decide) return true;
      // `send` saw no events, and so may have spared the wait for the disk.
      await manager.query('SET LOCAL synchronous_commit TO DEFAULT');
      decided = await decide(manager);
      await this.outbox.add(manager, decided);
      return true;
    };
    if (!(await (save || decide ? database.transaction(write) : write(database.manager)))) return false;
    if (emit.length + decided.length > 0) this.relay.wake();
    committed?.();
    return true;
  }

  private async postpone(job: Job, milliseconds: number): Promise<boolean> {
    const isPostponed = await this.inbox.postpone(job, milliseconds);
    setTimeout(() => this.worker.pump.wake(), milliseconds + 2).unref();
    return isPostponed;
  }

  private async receive(message: Message): Promise<void> {
    // A decision must not queue behind the work that it stops.
    if (message.topic === COMMAND_RESULTS.name) {
      const result = this.decisionIn(message);
      if (result) await this.controls.obey(result);
    } else {
      const placement = this.subscriptions.place(message);
      if (!placement) return;
      await this.inbox.add({ ...message, id: placement.id }, placement);
    }
    this.worker.pump.wake();
  }

  private decisionIn({ id: messageId, value }: Message): CommandResult | undefined {
    try {
      return parseEvent(COMMAND_RESULTS, value);
    } catch (err) {
      this.options.logger.error({ err, messageId }, 'not a command’s result');
    }
  }

  private async measure(): Promise<void> {
    const { service } = this.options;
    const backlog = await this.inbox.backlog();
    waiting.set({ service }, backlog.waiting);
    oldest.set({ service }, backlog.oldestSeconds);
    unsent.set({ service }, await this.outbox.count());
  }
}
