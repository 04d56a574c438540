import { randomUUID } from 'node:crypto';
import { shown, TransientError } from '@lakegate/errors';
import type { UploadedFile } from '@lakegate/events';
import { ConflictException, HttpException, HttpStatus, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Range } from './range.js';
import { Uploads, type Upload } from './uploads.js';

export const LEASE_SECONDS = 10;

/** One request's sole right to write a file, on whichever gateway it runs. */
export interface Lease {
  upload: Upload;
  path: string;
  writer: string;
  /** The keys that hold the bytes before this request's, in order. */
  pieces: string[];
}

interface FileRow {
  size: number | null;
  received: number;
  pieces: string[];
  isLeased: boolean;
}

/** The files that are begun and not whole. While an upload has one, it cannot be committed. */
@Injectable()
export class UnfinishedFiles {
  constructor(
    private readonly database: DataSource,
    private readonly uploads: Uploads,
  ) {}

  of({ id }: Upload, path?: string, manager = this.database.manager): Promise<UploadedFile[]> {
    return manager.query(
      `SELECT path, received::float8, CASE WHEN leased_until > now() THEN 'receiving' ELSE 'unfinished' END AS state
       FROM gateway.unfinished_files WHERE upload = $1 AND ($2::text IS NULL OR path = $2) ORDER BY path`,
      [id, path],
    );
  }

  /** An offset of 0 starts the file afresh. */
  lease(upload: Upload, path: string, { offset, size }: Range): Promise<Lease> {
    return this.database.transaction(async (manager) => {
      await this.uploads.holdOpen(upload, manager);
      const [row] = await manager.query<FileRow[]>(
        `SELECT size::float8, received::float8, pieces, leased_until > now() AS "isLeased"
         FROM gateway.unfinished_files WHERE upload = $1 AND path = $2 FOR UPDATE`,
        [upload.id, path],
      );
      if (row?.isLeased) {
        throw new HttpException(`Another request is still writing ${shown(path)}. Try again.`, HttpStatus.LOCKED);
      }
      if (offset > 0 && (offset !== row?.received || (row.size ?? size) !== size)) {
        const state = row
          ? `has ${row.received} of ${row.size ?? 'its'} bytes. Go on from there`
          : 'is not unfinished. List the upload';
        throw new ConflictException(`${shown(path)} ${state}, or send it from the start.`);
      }
      const lease = { upload, path, writer: randomUUID(), pieces: offset > 0 ? row!.pieces : [] };
      await manager.query(
        `INSERT INTO gateway.unfinished_files (upload, path, size, received, pieces, writer, leased_until)
         VALUES ($1, $2, $3, $4, $5, $6, now() + interval '${LEASE_SECONDS} seconds')
         ON CONFLICT (upload, path) DO UPDATE
         SET size = $3, received = $4, pieces = $5, writer = $6, leased_until = excluded.leased_until`,
        [upload.id, path, size, offset, lease.pieces, lease.writer],
      );
      return lease;
    });
  }

  async renew(lease: Lease): Promise<void> {
    await this.change(
      lease,
      `UPDATE gateway.unfinished_files SET leased_until = now() + interval '${LEASE_SECONDS} seconds'`,
    );
    await this.uploads.use(lease.upload);
  }

  addPiece(lease: Lease, key: string, bytes: number): Promise<void> {
    const update = 'UPDATE gateway.unfinished_files SET pieces = pieces || $4::text, received = received + $5';
    return this.change(lease, update, key, bytes);
  }

  release(lease: Lease): Promise<void> {
    return this.change(lease, `UPDATE gateway.unfinished_files SET writer = NULL, leased_until = '-infinity'`);
  }

  finish(lease: Lease): Promise<void> {
    return this.change(lease, 'DELETE FROM gateway.unfinished_files');
  }

  /** Unless a request is writing it. */
  async forgetIfEmpty({ id }: Upload, path: string): Promise<void> {
    await this.database.query(
      'DELETE FROM gateway.unfinished_files WHERE upload = $1 AND path = $2 AND received = 0 AND writer IS NULL',
      [id, path],
    );
  }

  private async change({ upload, path, writer }: Lease, statement: string, ...values: unknown[]): Promise<void> {
    const [, count] = await this.database.query<[unknown, number]>(
      `${statement} WHERE upload = $1 AND path = $2 AND writer = $3`,
      [upload.id, path, writer, ...values],
    );
    if (count === 0) throw new TransientError(`Another request has taken over ${shown(path)}.`);
  }
}
