import type { Space } from '@lakegate/events';
import { Chore, Log } from '@lakegate/service';
import { Layout, Storage } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { UploadSettings } from './upload-settings.js';
import { piecesOf } from './uploads.js';

const LONGEST_PAUSE_MILLISECONDS = 600_000;

/** Removes what abandoned uploads and rejected commits leave. Their rows stay, so that a late caller is told. */
@Injectable()
export class UploadSweeper extends Chore {
  constructor(
    private readonly settings: UploadSettings,
    private readonly database: DataSource,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly log: Log,
  ) {
    const pause = Math.min((settings.UPLOAD_KEEP_HOURS * 3_600_000) / 4, LONGEST_PAUSE_MILLISECONDS);
    super(log, 'cannot look for old uploads', pause);
  }

  protected async work(): Promise<void> {
    // Closed first, so that no commit takes an upload that is half removed.
    const [expired] = await this.database.query<[(Space & { id: string })[]]>(
      `UPDATE gateway.uploads SET state = 'expired'
       WHERE state <> 'removed' AND used_at < now() - make_interval(secs => $1)
         AND NOT EXISTS (SELECT FROM gateway.ingestions WHERE id = uploads.id AND ingestions.state = 'running')
       RETURNING id, organization, space`,
      [this.settings.UPLOAD_KEEP_HOURS * 3600],
    );
    for (const upload of expired) {
      if (this.isStopping) return;
      await this.remove(upload).catch((err: unknown) =>
        this.log.logger.warn({ err, uploadId: upload.id }, 'cannot remove an old upload'),
      );
    }
  }

  private async remove(upload: Space & { id: string }): Promise<void> {
    for (const prefix of [this.layout.upload(upload, upload.id), piecesOf(this.layout, upload)]) {
      await this.storage.removeAll(prefix);
    }
    await this.database.query('DELETE FROM gateway.unfinished_files WHERE upload = $1', [upload.id]);
    await this.database.query(`UPDATE gateway.uploads SET state = 'removed' WHERE id = $1`, [upload.id]);
  }
}
