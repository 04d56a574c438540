import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Log } from '@lakegate/service';
import { Layout, NOTED_CHECKSUM_BYTES, PARALLEL_REQUESTS, Storage, WorkArea } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { Arrival } from './arrival.js';
import { readBundle } from './bundle.js';
import { rangeOf, type Range } from './range.js';
import { LEASE_SECONDS, UnfinishedFiles, type Lease } from './unfinished-files.js';
import { UploadSettings } from './upload-settings.js';
import { piecesOf, Uploads, type Upload } from './uploads.js';

// Up to this size, sending a file again costs less than keeping track of it.
const SMALL_BYTES = 256 << 10;

/**
 * A file that comes in one request is written once, straight to its place. Only one that is cut off, or sent in
 * ranges, is kept in pieces and joined at the end.
 */
@Injectable()
export class FileReceiver {
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly settings: UploadSettings,
    private readonly uploads: Uploads,
    private readonly unfinished: UnfinishedFiles,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly log: Log,
  ) {}

  /** A shutdown cuts connections off, and what they brought is still to be stored. */
  async onModuleDestroy(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  async receive(upload: Upload, path: string, request: IncomingMessage): Promise<void> {
    const work = this.store(upload, path, request);
    this.underWay.add(work);
    await work.finally(() => this.underWay.delete(work));
  }

  /** Many small files for the price of one request. */
  async receiveBundle(upload: Upload, request: IncomingMessage): Promise<void> {
    await this.uploads.admitFile(upload);
    const arrival = new Arrival(request, this.settings.UPLOAD_IDLE_SECONDS * 1000);
    const files = await readBundle(arrival.chunks());
    if (arrival.isCut) return;
    // The upload may have been committed while this was on its way.
    await this.uploads.admitFile(upload);
    const begun = new Set((await this.unfinished.of(upload)).map(({ path }) => path));
    const store = async ([path, content]: [string, Buffer]): Promise<void> => {
      const write = (): Promise<boolean> => this.storage.write(this.keyOf({ upload, path }), content).then(() => true);
      if (begun.has(path))
        await this.holding(await this.unfinished.lease(upload, path, { offset: 0, isWhole: true }), write);
      else await write();
    };
    await pMap(files, store, PARALLEL_REQUESTS);
  }

  /** Takes a file out of its upload, whole or not. */
  async remove(upload: Upload, path: string): Promise<void> {
    await this.uploads.admitFile(upload);
    const lease = await this.unfinished.lease(upload, path, { offset: 0, isWhole: true });
    await this.storage.remove({ key: this.keyOf(lease) });
    await this.unfinished.finish(lease);
  }

  private async store(upload: Upload, path: string, request: IncomingMessage): Promise<void> {
    const range = rangeOf(request.headers);
    await this.uploads.admitFile(upload);
    const arrival = new Arrival(request, this.settings.UPLOAD_IDLE_SECONDS * 1000);
    const isSmall = range.isWhole && (range.size ?? Infinity) <= SMALL_BYTES;
    if (!isSmall || (await this.unfinished.of(upload, path)).length > 0) {
      const lease = await this.unfinished.lease(upload, path, range);
      return this.holding(lease, () => this.storeRange(lease, range, arrival));
    }
    await this.storeSmall(upload, path, range, arrival);
  }

  /** A request that was cut off may meet its repeat at any step, so whichever ends last clears its mark. */
  private async storeSmall(upload: Upload, path: string, range: Range, arrival: Arrival): Promise<void> {
    const content = await buffer(arrival.chunks());
    const key = this.keyOf({ upload, path });
    if (arrival.isCut) {
      if (await this.storage.stat(key)) return;
      await this.unfinished.release(await this.unfinished.lease(upload, path, range));
      if (!(await this.storage.stat(key))) return;
    } else await this.storage.write(key, content);
    await this.unfinished.forgetIfEmpty(upload, path);
  }

  private async holding(lease: Lease, write: () => Promise<boolean>): Promise<void> {
    const warn = (err: unknown): void =>
      this.log.logger.warn({ err, uploadId: lease.upload.id }, 'cannot keep a lease');
    const renewal = setInterval(() => void this.unfinished.renew(lease).catch(warn), (LEASE_SECONDS * 1000) / 4);
    let isWhole = false;
    try {
      isWhole = await write();
    } finally {
      clearInterval(renewal);
      await (isWhole ? this.unfinished.finish(lease) : this.unfinished.release(lease).catch(warn));
    }
    if (isWhole) await pMap(lease.pieces, (key) => this.storage.remove({ key }), PARALLEL_REQUESTS);
  }

  /** Returns whether the file is whole now. */
  private async storeRange(lease: Lease, { offset, size, isWhole }: Range, arrival: Arrival): Promise<boolean> {
    const [key, piece] = [this.keyOf(lease), piecesOf(this.layout, lease.upload) + lease.writer];
    await this.write(lease, isWhole ? key : piece, arrival.chunks(), size);
    if (isWhole) {
      if (!arrival.isCut) return true;
      await this.storage.copy({ key }, piece, { immutable: true });
      await this.storage.remove({ key });
    }
    await this.unfinished.addPiece(lease, piece, arrival.bytes);
    lease.pieces.push(piece);
    if (offset + arrival.bytes !== size) return false;
    await this.write(lease, key, this.joined(lease.pieces), size);
    return true;
  }

  /** Notes a file's checksum on the way, which spares later stages a pass over it. */
  private async write(
    lease: Lease,
    key: string,
    chunks: AsyncIterable<Buffer>,
    size: number | undefined,
  ): Promise<void> {
    const hash = createHash('sha256');
    async function* hashed(): AsyncGenerator<Buffer> {
      for await (const bytes of chunks) yield (hash.update(bytes), bytes);
    }
    await this.storage.write(key, Readable.from(this.fenced(lease, hashed()), { objectMode: false }), { size });
    const stored = key === this.keyOf(lease) && (await this.storage.stat(key));
    if (!stored || stored.size < NOTED_CHECKSUM_BYTES) return;
    await new WorkArea(this.storage, this.layout, lease.upload).checksumOf(stored).put(hash.digest('hex'));
  }

  /** Fails the write at its last moment if this gateway stalled and another request has the file now. */
  private async *fenced(lease: Lease, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    yield* chunks;
    await this.unfinished.renew(lease);
  }

  private async *joined(pieces: string[]): AsyncGenerator<Buffer> {
    for (const key of pieces) yield* await this.storage.read({ key });
  }

  private keyOf({ upload, path }: Pick<Lease, 'upload' | 'path'>): string {
    return this.layout.upload(upload, upload.id) + path;
  }
}
