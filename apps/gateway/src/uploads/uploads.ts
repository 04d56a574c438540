import { warehouseOf, type Space } from '@lakegate/events';
import { Layout, PARALLEL_REQUESTS, Storage } from '@lakegate/storage';
import { ConflictException, ForbiddenException, GoneException, Injectable, NotFoundException } from '@nestjs/common';
import pMap from 'p-map';
import { DataSource, type EntityManager } from 'typeorm';
import { UploadSettings } from './upload-settings.js';

/** An upload, as one caller asks for it. */
export interface Upload extends Space {
  id: string;
  owner: string;
}

interface UploadRow extends Upload {
  state: 'kept' | 'expired' | 'removed';
  isCommitted: boolean;
  isFresh: boolean;
}

/** Beside the upload's folder, so that no path inside an upload reaches it. */
export function piecesOf(layout: Layout, upload: Space & { id: string }): string {
  return layout.upload(upload, `${upload.id}.pieces`);
}

/** Whose each upload is, and whether it still takes files. An id belongs to whoever uses it first. */
@Injectable()
export class Uploads {
  constructor(
    private readonly settings: UploadSettings,
    private readonly database: DataSource,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {}

  /** Throws if it is someone else's, or has expired without a commit. */
  async find(upload: Upload, manager = this.database.manager): Promise<UploadRow | undefined> {
    const [row] = await manager.query<UploadRow[]>(
      `SELECT *, EXISTS (SELECT FROM gateway.ingestions WHERE id = $1) AS "isCommitted",
              used_at > now() - make_interval(secs => $2) AS "isFresh"
       FROM gateway.uploads WHERE id = $1`,
      [upload.id, (this.settings.UPLOAD_KEEP_HOURS * 3600) / 100],
    );
    if (!row) return undefined;
    if (warehouseOf(row) !== warehouseOf(upload)) throw new NotFoundException(`This space has no upload ${upload.id}.`);
    if (row.owner !== upload.owner) throw new ForbiddenException('This upload is another user’s. Start your own.');
    if (row.state !== 'kept' && !row.isCommitted) throw this.expired();
    return row;
  }

  async claim(upload: Upload): Promise<UploadRow> {
    const found = await this.find(upload);
    if (found) return found;
    await this.database.query(
      'INSERT INTO gateway.uploads (id, organization, space, owner) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
      [upload.id, upload.organization, upload.space, upload.owner],
    );
    return (await this.find(upload))!;
  }

  /** Usually only a read, as a folder's files come by the thousand. */
  async admitFile(upload: Upload): Promise<void> {
    const row = await this.claim(upload);
    refuseCommitted(row);
    if (!row.isFresh) await this.use(upload);
  }

  /** As `admitFile`, and no commit gets through until the transaction has ended. */
  async holdOpen(upload: Upload, manager: EntityManager): Promise<void> {
    await this.use(upload, manager);
    refuseCommitted((await this.find(upload, manager))!);
  }

  /** Puts off its expiry. In a transaction, this locks it. */
  async use({ id }: Upload, manager = this.database.manager): Promise<void> {
    const [, count] = await manager.query<[unknown, number]>(
      `UPDATE gateway.uploads SET used_at = now() WHERE id = $1 AND state = 'kept'`,
      [id],
    );
    if (count === 0) throw this.expired();
  }

  /** Closes it, and leaves its files to the sweeper's next round. */
  async giveUp(upload: Upload): Promise<void> {
    if (!(await this.find(upload))) return;
    await this.database.transaction(async (manager) => {
      await this.holdOpen(upload, manager);
      await manager.query(`UPDATE gateway.uploads SET state = 'expired', used_at = 'epoch' WHERE id = $1`, [upload.id]);
    });
  }

  /** Returns how many files the source has. */
  async copyFiles(source: Space & { id: string }, targetId: string): Promise<number> {
    const [from, to] = [this.layout.upload(source, source.id), this.layout.upload(source, targetId)];
    const objects = await this.storage.list(from);
    await pMap(
      objects,
      (object) => this.storage.copy(object, to + object.key.slice(from.length), { immutable: true }),
      PARALLEL_REQUESTS,
    );
    return objects.length;
  }

  private expired(): GoneException {
    const hours = this.settings.UPLOAD_KEEP_HOURS;
    return new GoneException(`This upload was removed after ${hours} hours without use. Start another.`);
  }
}

/** Its name is the answer's `type`, by which a client knows that an earlier try has gone through. */
class UploadCommittedException extends ConflictException {}

function refuseCommitted({ isCommitted }: UploadRow): void {
  if (isCommitted) throw new UploadCommittedException('This upload is committed. Start another.');
}
