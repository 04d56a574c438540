import { randomUUID } from 'node:crypto';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { LocalCopy } from './storage.js';

interface Entry {
  path: string;
  filled: Promise<void>;
  bytes: number;
  holders: number;
}

/** Local files for remote objects. Past its capacity it drops the least recently used that nobody holds. */
export class DiskCache {
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;

  constructor(
    private readonly folder: string,
    private readonly capacity: number,
  ) {}

  has(name: string): boolean {
    return this.entries.has(name);
  }

  async hold(name: string, fill: (path: string) => Promise<void>): Promise<LocalCopy> {
    const entry = this.entries.get(name) ?? this.create(name, fill);
    // A Map iterates in order of insertion, so inserting again marks the entry as the most recent.
    this.entries.delete(name);
    this.entries.set(name, entry);
    entry.holders++;
    await entry.filled;
    return {
      path: entry.path,
      release: () => {
        entry.holders--;
        return this.evict();
      },
    };
  }

  private create(name: string, fill: (path: string) => Promise<void>): Entry {
    const path = join(this.folder, randomUUID());
    const filled = fill(path).then(
      async () => {
        const { size, blocks } = await stat(path);
        // Holes take no room.
        entry.bytes = Math.min(size, blocks * 512 || size);
        this.bytes += entry.bytes;
        await this.evict();
      },
      async (error: unknown) => {
        this.entries.delete(name);
        await rm(path, { force: true });
        throw error;
      },
    );
    const entry: Entry = { path, filled, bytes: 0, holders: 0 };
    return entry;
  }

  private async evict(): Promise<void> {
    for (const [name, entry] of this.entries) {
      if (this.bytes <= this.capacity) return;
      if (entry.holders > 0) continue;
      this.entries.delete(name);
      this.bytes -= entry.bytes;
      await rm(entry.path, { force: true });
    }
  }
}
