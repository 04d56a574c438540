import { Pump } from '@lakegate/bus';
import type { Log } from './logger.js';

/** Work that a service does at its start and then at intervals, for as long as it runs. */
export abstract class Chore {
  protected isStopping = false;
  private readonly pump: Pump;

  /** `failure` is what the log says when a round fails. */
  constructor(log: Log, failure: string, intervalMilliseconds: number) {
    this.pump = new Pump(
      () => this.work(),
      (err) => log.logger.warn({ err }, failure),
      intervalMilliseconds,
    );
  }

  onApplicationBootstrap(): void {
    this.pump.start();
  }

  onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    return this.pump.stop();
  }

  /** Causes a round now, or after the one under way. */
  wake(): void {
    this.pump.wake();
  }

  protected abstract work(): Promise<void>;
}
