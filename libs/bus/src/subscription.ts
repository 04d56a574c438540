import type { Problem } from '@lakegate/errors';
import type { Outgoing, Topic } from '@lakegate/events';
import type { EntityManager } from 'typeorm';

export interface Delivery {
  messageId: string;
  producedAt: Date;
  /** An earlier try has begun, and may have done anything. */
  isRepeat: boolean;
  /** Who cancelled the event's ingestion, if anyone did. */
  cancelledBy?: string;
  /** Greater with each try, so that another service can shut out the earlier ones. */
  fence: number;
  /** Aborted once the service waits for its last jobs. */
  stopping: AbortSignal;
  /** Call just before a write that would do harm if another worker had taken over. */
  requireLease(): Promise<void>;
}

/** What handling an event amounts to. Its writes and its events commit together, once. */
export interface Outcome {
  emit?: Outgoing[];
  /** Runs inside the transaction: it may only query through `manager`. */
  save?: (manager: EntityManager) => Promise<unknown>;
  /** As `save`, for events that depend on what it finds. */
  decide?: (manager: EntityManager) => Promise<Outgoing[]>;
  committed?: () => void;
}

/**
 * `handle` can run again after a crash, so what it does outside its outcome must bear repeating. If it throws,
 * a transient error is retried, an `InputError` goes to `stopped`, and anything else is also dead-lettered.
 */
export interface Subscription<Event = unknown> {
  readonly topic: Topic<Event>;
  /** Events of one lane run one at a time, in order, across all of a service's topics. By default, the event's key. */
  laneOf?(event: Event): string;
  /** Its events wait while their space is paused. */
  readonly isPausable?: boolean;
  /** Events that are not wanted never reach the inbox. */
  wants?(event: Event): boolean;
  handle(event: Event, delivery: Delivery): Promise<Outcome>;
  /** The events that tell others that this one will never be handled. */
  stopped?(event: Event, problems: Problem[]): Outgoing[];
  /** As `stopped`, where that takes writes. */
  abandoned?(event: Event, cause: string): Outcome;
  /** The events that tell others that this one takes long or, given a cause, keeps failing. */
  lingering?(event: Event, cause?: string): Outgoing[];
}
