import * as fs from 'node:fs';
import { rename, unlink } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { stamp } from './local-version.js';
import { syncFile } from './sync.js';

// Handing a call to another thread takes several times as long as one that only changes a name or the page cache.
// So only calls that wait for the disk, or that take longer the larger the file is, are handed over.
const SMALL_BYTES = 64 << 10;

const CHUNK_BYTES = 1 << 20;
const FLUSH_BYTES = 32 << 20;

const [read, fsync] = [promisify(fs.read), promisify(fs.fsync)];

/** Writes a new file, stamped and synced. */
export async function writeSealed(path: string, body: Readable | Buffer): Promise<void> {
  if (!Buffer.isBuffer(body) || body.length > SMALL_BYTES) {
    const file = fs.createWriteStream(path, { highWaterMark: 4 * CHUNK_BYTES });
    await pipeline(
      Buffer.isBuffer(body) ? [body] : body,
      (chunks: AsyncIterable<Buffer> | Iterable<Buffer>) => flushing(path, chunks),
      file,
    );
    return seal(path);
  }
  const descriptor = fs.openSync(path, 'w');
  try {
    fs.writeFileSync(descriptor, body);
    stamp(path);
    await fsync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function seal(path: string): Promise<void> {
  stamp(path);
  return syncFile(path);
}

/** Keeps the disk busy while the rest arrives, so that the last sync finds little to do. */
async function* flushing(path: string, chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let flush: Promise<void> | undefined;
  let unflushed = 0;
  for await (const chunk of chunks) {
    yield chunk;
    if ((unflushed += chunk.length) < FLUSH_BYTES) continue;
    await flush;
    [flush, unflushed] = [syncFile(path), 0];
    // It may fail before anyone waits for it.
    flush.catch(() => undefined);
  }
  await flush;
}

/** Takes over the descriptor. */
export async function contentOf(descriptor: number, size: number): Promise<Readable> {
  if (size <= SMALL_BYTES) {
    // The spare byte shows a file that is still growing.
    const { buffer, bytesRead } = await read(descriptor, Buffer.allocUnsafe(size + 1), 0, size + 1, 0).catch(
      (error: unknown) => {
        fs.closeSync(descriptor);
        throw error;
      },
    );
    if (bytesRead === size) {
      fs.closeSync(descriptor);
      return Readable.from(buffer.subarray(0, size), { objectMode: false });
    }
  }
  return fs.createReadStream('', { fd: descriptor, highWaterMark: Math.min(size + 1, CHUNK_BYTES) });
}

export async function removeFile(path: string, size: number): Promise<void> {
  return size > SMALL_BYTES ? unlink(path) : fs.unlinkSync(path);
}

/** Replacing a file frees its blocks. */
export async function renameFile(from: string, to: string): Promise<void> {
  return fs.existsSync(to) ? rename(from, to) : fs.renameSync(from, to);
}
