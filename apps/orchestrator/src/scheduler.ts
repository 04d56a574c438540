import { EventEmitter } from 'node:events';
import { Bus, type Outcome } from '@lakegate/bus';
import type { Space } from '@lakegate/events';
import { counter } from '@lakegate/telemetry';
import { Injectable } from '@nestjs/common';
import { CurrentDefinitions } from './current-definitions.js';
import { Ledger } from './ledger.js';
import { Turn } from './turn.js';

const endedRuns = counter('pipeline_runs', 'Runs of pipelines that have ended', ['state']);

/** The one way to change the ledger. It keeps nothing in memory, so any replica can take the next turn. */
@Injectable()
export class Scheduler extends EventEmitter<{ success: [] }> {
  constructor(
    private readonly bus: Bus,
    private readonly ledger: Ledger,
    private readonly definitions: CurrentDefinitions,
  ) {
    super();
  }

  /** A turn that commits with the event that caused it. */
  outcome({ organization, space }: Space, decide: (turn: Turn) => Promise<unknown>): Outcome {
    let turn: Turn;
    return {
      decide: (manager) =>
        (turn = new Turn(manager, { organization, space }, this.definitions.of({ organization, space }))).take(decide),
      committed: () => {
        for (const { id, state } of turn.endedRuns) {
          this.ledger.announceEnd(id);
          endedRuns.inc({ state });
          if (state === 'succeeded') this.emit('success');
        }
      },
    };
  }

  commit(space: Space, decide: (turn: Turn) => Promise<unknown>): Promise<void> {
    return this.bus.commit(this.outcome(space, decide));
  }
}
