import { createReadStream, createWriteStream } from 'node:fs';
import { rename, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { sha256Of } from './checksum.js';
import type { DiskCache } from './disk-cache.js';
import { Storage, unlessGone, type LocalCopy, type ObjectRef } from './storage.js';
import { badCopy } from './verify-copy.js';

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

  localCopy(object: ObjectRef): Promise<LocalCopy> {
    return this.cache.hold(object.version ? `${object.key}\0${object.version}` : object.key, async (path) =>
      pipeline(await this.read(object), createWriteStream(path, { highWaterMark: 4 << 20 })),
    );
  }

  isBeingWritten(): Promise<boolean> {
    return Promise.resolve(false);
  }

  prune(): Promise<void> {
    return Promise.resolve();
  }

  /** For a copy that shares no checksum with its source. */
  protected async compareBytes(source: ObjectRef, copy: ObjectRef): Promise<void> {
    const hashOf = async (object: ObjectRef): Promise<string> => sha256Of([await this.read(object)]);
    const [original, copied] = await Promise.all([hashOf(source), unlessGone(hashOf(copy))]);
    if (original !== copied) throw badCopy(source.key, 'has other bytes');
  }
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
