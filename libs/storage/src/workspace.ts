import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Excerpt, LocalCopy, ObjectRef, Storage } from './storage.js';

/** The local files of one job: scratch files and copies of objects. They go when the job ends. */
export class Workspace {
  private readonly copies = new Map<string, Promise<LocalCopy>>();

  constructor(
    private readonly storage: Storage,
    readonly folder: string,
  ) {}

  newPath(): string {
    return join(this.folder, randomUUID());
  }

  async pathOf(object: ObjectRef, excerpt?: Excerpt): Promise<string> {
    const name = `${object.key}\0${object.version}\0${excerpt?.name}`;
    const copy = this.copies.get(name) ?? this.storage.localCopy(object, excerpt);
    this.copies.set(name, copy);
    return (await copy).path;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.copies.values()].map(async (copy) => (await copy).release()));
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export class Workspaces {
  constructor(
    private readonly storage: Storage,
    private readonly scratch: string,
  ) {}

  /** A scratch path that lasts as long as the process. */
  newPath(): string {
    return join(this.scratch, randomUUID());
  }

  async use<Result>(job: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const workspace = new Workspace(this.storage, await mkdtemp(join(this.scratch, 'job-')));
    try {
      return await job(workspace);
    } finally {
      await workspace.close();
    }
  }
}
