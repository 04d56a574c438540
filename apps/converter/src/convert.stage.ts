import type { Delivery, Outcome } from '@lakegate/bus';
import { isTransient, TransientError } from '@lakegate/errors';
import { MOVED, outgoing, status, UPKEEP, type Ingestion, type StatusDetails } from '@lakegate/events';
import { CatalogClient, CommitConflict } from '@lakegate/iceberg';
import type { TableName } from '@lakegate/schema';
import { StageSubscription, stopIfCancelled } from '@lakegate/service';
import { mayGoWithoutTables, Stager, whyNoTables } from '@lakegate/staging';
import { Layout, ObjectGoneError, Storage, useArchived, WorkArea } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { Sweeper } from './sweeper.js';
import { TableLoader } from './table-loader.js';

// After these, the bus's backoff takes over.
const QUICK_TRIES = 3;

/** Turns a moved commit into table changes, once. */
@Injectable()
export class ConvertStage extends StageSubscription {
  readonly topic = MOVED;
  readonly stage = 'conversion';

  constructor(
    private readonly stager: Stager,
    private readonly loader: TableLoader,
    private readonly sweeper: Sweeper,
    private readonly catalog: CatalogClient,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {
    super();
  }

  async handle(ingestion: Ingestion, delivery: Delivery): Promise<Outcome> {
    const due: TableName[] = [];
    const result = await this.convertOnce(ingestion, delivery, due);
    const { organization, space } = ingestion;
    const tables = (result.tables ?? [])
      .map(({ name }) => name.split('.'))
      .map(([namespace, name]) => ({ namespace: namespace!, name: name! }));
    return {
      emit: [
        status(ingestion, this.stage, result.errors?.length ? 'failed' : 'passed', result),
        ...due.map((table) => outgoing(UPKEEP, { version: 1, organization, space, ...table })),
      ],
      save: this.sweeper.enrol(ingestion, tables),
      // Left-over staged files waste only space, so their removal need not hold up the result.
      committed: () => void this.stager.discard(ingestion).catch(() => undefined),
    };
  }

  /** Any end but a commit first shuts out all tries and asks for the receipt, so `failed` never hides a change. */
  private async convertOnce(ingestion: Ingestion, delivery: Delivery, due: TableName[]): Promise<StatusDetails> {
    const receipt = (fence: number): Promise<StatusDetails | null> =>
      this.catalog.fence(ingestion, ingestion.id, fence);
    const earlier = (delivery.isRepeat || ingestion.attempt > 1) && (await receipt(delivery.fence));
    if (earlier) return earlier;
    try {
      stopIfCancelled(delivery);
      const result = await this.convert(ingestion, delivery, due);
      return result.tables ? result : ((await receipt(delivery.fence + 1)) ?? result);
    } catch (error) {
      const applied = !isTransient(error) && (await receipt(delivery.fence + 1));
      if (applied) return applied;
      throw error;
    }
  }

  /** Adds the tables that are due for compaction to `due`. */
  private async convert(ingestion: Ingestion, delivery: Delivery, due: TableName[]): Promise<StatusDetails> {
    const [files, found] = await Promise.all([
      new WorkArea(this.storage, this.layout, ingestion).movedFiles.get(),
      this.stager.find(ingestion),
    ]);
    // Errors may have come from a table that has changed since.
    let staged = found?.errors.length ? undefined : found;

    for (let tries = 0; tries <= QUICK_TRIES; tries++) {
      await delivery.requireLease();
      staged ??= await this.stager.stage(ingestion, {
        files,
        fetch: (file, workspace) => useArchived(this.layout, ingestion, file, (object) => workspace.pathOf(object)),
      });
      const { tables, notices, errors } = staged;
      if (tables.length === 0) {
        return mayGoWithoutTables(ingestion, staged)
          ? { notices: [...whyNoTables(staged), ...notices] }
          : { notices, errors };
      }
      try {
        const loaded = await this.loader.load(ingestion, staged, files, delivery.fence);
        if (loaded !== 'stale') {
          due.push(...loaded.due);
          return loaded.receipt;
        }
        staged = undefined;
      } catch (error) {
        // Staged files that have waited for days are swept away.
        if (error instanceof ObjectGoneError && error.key.startsWith(this.layout.workAreas(ingestion)))
          staged = undefined;
        else if (!(error instanceof CommitConflict)) throw error;
      }
    }
    throw new TransientError('Other writers keep changing the tables.');
  }
}
