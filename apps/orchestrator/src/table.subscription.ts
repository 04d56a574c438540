import type { Outcome, Subscription } from '@lakegate/bus';
import { pipelineFolder } from '@lakegate/connectors';
import { STATUS, type StatusEvent } from '@lakegate/events';
import { signalsOf, tableSignal } from '@lakegate/pipelines';
import { Injectable } from '@nestjs/common';
import { CurrentDefinitions } from './current-definitions.js';
import { Scheduler } from './scheduler.js';

/** Signals each table whose rows an ingestion has changed. */
@Injectable()
export class TableSubscription implements Subscription<StatusEvent> {
  readonly topic = STATUS;

  constructor(
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
  ) {}

  wants(event: StatusEvent): boolean {
    if (event.stage !== 'end' || event.outcome !== 'succeeded') return false;
    const signals = signalsIn(event);
    return this.definitions
      .of(event)
      .some(({ trigger }) => signalsOf(trigger).some((signal) => signals.includes(signal)));
  }

  handle(event: StatusEvent): Promise<Outcome> {
    // A module's tables are not known beforehand, and its pipeline must not start itself.
    const writer = this.definitions.of(event).find(({ id }) => event.rootDir.startsWith(pipelineFolder(id)));
    return Promise.resolve(this.scheduler.outcome(event, (turn) => turn.signal(signalsIn(event), writer?.id)));
  }
}

function signalsIn({ tables }: StatusEvent): string[] {
  return tables
    .filter(({ inserted, updated, deleted }) => inserted + updated + deleted > 0)
    .map(({ name }) => tableSignal(name));
}
