import type { Delivery, Outcome } from '@lakegate/bus';
import { CLEARED, DESCRIBED, outgoing, status, type Ingestion } from '@lakegate/events';
import { StageSubscription, stopIfCancelled } from '@lakegate/service';
import { Spaces } from '@lakegate/spaces';
import { frozenOriginals, mayGoWithoutTables, Stager } from '@lakegate/staging';
import { Layout, Storage, WorkArea } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { MetadataCheck } from './metadata-check.js';

/** Checks the metadata and every row before anything moves. */
@Injectable()
export class ValidateStage extends StageSubscription {
  readonly topic = DESCRIBED;
  readonly stage = 'validation';

  constructor(
    private readonly metadata: MetadataCheck,
    private readonly spaces: Spaces,
    private readonly stager: Stager,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {
    super();
  }

  async handle(ingestion: Ingestion, delivery: Delivery): Promise<Outcome> {
    stopIfCancelled(delivery);
    const [files, { metadataSchema }] = await Promise.all([
      new WorkArea(this.storage, this.layout, ingestion).frozenFiles.get(),
      this.spaces.own(ingestion),
    ]);
    await this.metadata.run(ingestion, files, metadataSchema);
    const staged = await this.stager.stage(ingestion, frozenOriginals(this.layout, ingestion, files));
    const { notices, errors } = staged;
    if (errors.length > 0 && !mayGoWithoutTables(ingestion, staged)) {
      await this.stager.discard(ingestion);
      return { emit: [status(ingestion, this.stage, 'rejected', { notices, errors })] };
    }
    if (ingestion.options.dryRun) return { emit: [status(ingestion, this.stage, 'finished', { notices })] };
    // The converter tells the notices, since it may have to stage again.
    return { emit: [outgoing(CLEARED, ingestion), status(ingestion, this.stage, 'passed')] };
  }
}
