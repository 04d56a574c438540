import type { Space } from '@lakegate/events';
import { Chore, Log } from '@lakegate/service';
import { Layout, Storage } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { GatewaySettings } from '../gateway-settings.js';

const HOUR = 3_600_000;

/** Forgets old ingestions, with their reports, and old dead letters. */
@Injectable()
export class Housekeeping extends Chore {
  private readonly keepMilliseconds: number;

  constructor(
    settings: GatewaySettings,
    private readonly database: DataSource,
    private readonly storage: Storage,
    private readonly layout: Layout,
    log: Log,
  ) {
    const keep = settings.STATUS_KEEP_DAYS * 24 * HOUR;
    super(log, 'cannot prune old ingestions', Math.min(keep, HOUR));
    this.keepMilliseconds = keep;
  }

  protected async work(): Promise<void> {
    const limit = [new Date(Date.now() - this.keepMilliseconds)];
    await this.database.query('DELETE FROM gateway.dead_letters WHERE at < $1', limit);
    // The rows go first, so that no retry finds an ingestion without its work area.
    const old = await this.database.query<(Space & { id: string })[]>(
      `WITH old AS (
         DELETE FROM gateway.ingestions WHERE state <> 'running' AND id = ANY (ARRAY(
           SELECT id FROM gateway.ingestions WHERE state <> 'running' AND progressed_at < $1 LIMIT 100))
         RETURNING id, warehouse),
       drops AS (DELETE FROM gateway.drops WHERE id IN (SELECT id FROM old)),
       uploads AS (UPDATE gateway.uploads SET state = 'expired', used_at = '-infinity' WHERE state = 'kept' AND id IN (SELECT id FROM old))
       SELECT id, split_part(warehouse, '/', 1) AS organization, split_part(warehouse, '/', 2) AS space FROM old`,
      limit,
    );
    for (const ingestion of old) await this.storage.removeAll(this.layout.work(ingestion, ingestion.id));
    if (old.length > 0) this.wake();
  }
}
