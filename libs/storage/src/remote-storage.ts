import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import pMap from 'p-map';
import { sha256Of } from './checksum.js';
import type { DiskCache } from './disk-cache.js';
import {
  PARALLEL_REQUESTS,
  Storage,
  unlessGone,
  type ByteRange,
  type Excerpt,
  type LocalCopy,
  type ObjectRef,
} from './storage.js';
import { badCopy } from './verify-copy.js';

const RANGE_BYTES = 4 << 20;

/** What object stores have in common: no folders, no half-written objects, and local files only through a cache. */
export abstract class RemoteStorage extends Storage {
  constructor(private readonly cache: DiskCache) {
    super();
  }

  async adopt(path: string, key: string): Promise<void> {
    const { size } = await stat(path);
    await this.write(key, createReadStream(path, { highWaterMark: 1 << 20 }), { size });
    const cached = await this.cache.hold(key, (cachePath) => rename(path, cachePath));
    await cached.release();
  }

  localCopy(object: ObjectRef, excerpt?: Excerpt): Promise<LocalCopy> {
    const name = object.version ? `${object.key}\0${object.version}` : object.key;
    if (excerpt && !this.cache.has(name))
      return this.cache.hold(`${name}\0\0${excerpt.name}`, (path) => this.fetchExcerpt(object, excerpt, path));
    return this.cache.hold(name, async (path) =>
      pipeline(await this.read(object), createWriteStream(path, { highWaterMark: 4 << 20 })),
    );
  }

  isBeingWritten(): Promise<boolean> {
    return Promise.resolve(false);
  }

  prune(): Promise<void> {
    return Promise.resolve();
  }

  protected abstract readRange(object: ObjectRef, range: ByteRange): Promise<Buffer>;

  private async fetchExcerpt(object: ObjectRef, excerpt: Excerpt, path: string): Promise<void> {
    const file = await open(path, 'w');
    const fetch = async ([start, end]: ByteRange): Promise<void> => {
      const bytes = await this.readRange(object, [start, end]);
      const { bytesWritten } = await file.write(bytes, 0, bytes.length, start);
      if (bytesWritten !== end - start)
        throw new Error(`${object.key} gave ${bytesWritten} bytes for the range from ${start} to ${end}.`);
    };
    try {
      await file.truncate(excerpt.size);
      await excerpt.fill(path, async (ranges) => void (await pMap(ranges.flatMap(inPieces), fetch, PARALLEL_REQUESTS)));
    } finally {
      await file.close();
    }
  }

  /** For a copy that shares no checksum with its source. */
  protected async compareBytes(source: ObjectRef, copy: ObjectRef): Promise<void> {
    const hashOf = async (object: ObjectRef): Promise<string> => sha256Of([await this.read(object)]);
    const [original, copied] = await Promise.all([hashOf(source), unlessGone(hashOf(copy))]);
    if (original !== copied) throw badCopy(source.key, 'has other bytes');
  }
}

function inPieces([start, end]: ByteRange): ByteRange[] {
  const starts = Array.from({ length: Math.ceil((end - start) / RANGE_BYTES) }, (_, i) => start + i * RANGE_BYTES);
  return starts.map((from) => [from, Math.min(from + RANGE_BYTES, end)]);
}

/** A store takes only so many parts an object, so a very large one needs larger parts than usual. */
export function partBytes(size: number, usual: number, mostParts: number): number {
  return Math.max(usual, Math.ceil(size / mostParts));
}

export function etagOf(version: string | undefined): string | undefined {
  return version && `"${version}"`;
}

export function versionOf(etag = ''): string {
  return etag.replaceAll('"', '');
}
