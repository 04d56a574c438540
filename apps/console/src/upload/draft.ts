import { ApiError } from '@lakegate/client/api-error';
import { retrying } from '@lakegate/client/resume';
import pLimit from 'p-limit';
import { v4 as uuid } from 'uuid';
import { answerOf, api, SPACE, type CommitRequest, type Ingestion } from '../api/client.js';
import type { SpacePath } from '../api/space.js';
import { sendFile } from './send-file.js';

export interface DraftFile {
  path: string;
  size: number;
  /** With the size, it tells whether a file that is added again is the same. */
  modifiedAt?: number;
  sent: number;
  state: 'sending' | 'done' | 'stopped' | 'removing';
  problem?: string;
}

export interface DraftState {
  id: string;
  /** Counts the changes of its files. */
  revision: number;
  files: DraftFile[];
  request: Partial<CommitRequest>;
}

const INTERRUPTED = 'The upload was interrupted. Add the file again, and it goes on from there.';

const LOST = 'The server no longer has it: an upload that waits too long expires. Add the file again.';

const blank = (): DraftState => ({ id: uuid(), revision: 0, files: [], request: {} });

async function takeOut(upload: SpacePath & { id: string }, path: string): Promise<void> {
  const params = { path: upload, query: { path } };
  await retrying(() => api.DELETE(`${SPACE}/uploads/{id}/files`, { params })).catch((error: unknown) => {
    // It has expired, or the server has refused its name.
    if (!(error instanceof ApiError && [400, 404].includes(error.status))) throw error;
  });
}

/**
 * The files that wait for a commit. They lie in an upload that is itself never committed: each preview, and the commit,
 * takes a copy of it on the server. It outlasts a change of page, and a reload.
 */
export class Draft {
  private static readonly all = new Map<string, Draft>();
  state: DraftState;
  private readonly listeners = new Set<() => void>();
  private readonly sendings = new Map<DraftFile, AbortController>();
  /** For each path, the last of its sendings and removals. They must reach the server in order. */
  private readonly lastWork = new Map<string, Promise<unknown>>();
  private readonly inTurn = pLimit(4);
  private isAnnouncing = false;

  static of(space: SpacePath, userName: string): Draft {
    const key = `lakegate.draft.${space.organization}.${space.space}.${userName}`;
    return Draft.all.get(key) ?? Draft.all.set(key, new Draft(space, key)).get(key)!;
  }

  private constructor(
    private readonly space: SpacePath,
    key: string,
  ) {
    this.state = (JSON.parse(sessionStorage.getItem(key) ?? 'null') as DraftState | null) ?? blank();
    for (const file of this.state.files)
      if (file.state !== 'done') Object.assign(file, { state: 'stopped', problem: INTERRUPTED });
    addEventListener('beforeunload', (event) => this.sendings.size > 0 && event.preventDefault());
    // A duplicated tab inherits what is stored, and two tabs must not share one upload.
    sessionStorage.removeItem(key);
    addEventListener('pageshow', () => sessionStorage.removeItem(key));
    addEventListener('pagehide', () => sessionStorage.setItem(key, JSON.stringify(this.state)));
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  add(added: Map<string, File>): void {
    const files = new Map(this.state.files.map((file) => [file.path, file]));
    for (const [path, file] of added) {
      const earlier = files.get(path);
      const isBegun = earlier?.size === file.size && earlier.modifiedAt === file.lastModified;
      if (isBegun && earlier.state !== 'stopped') continue;
      const entry: DraftFile = { path, size: file.size, modifiedAt: file.lastModified, sent: 0, state: 'sending' };
      files.set(path, entry);
      if (earlier) this.sendings.get(earlier)?.abort();
      const stop = new AbortController();
      const upload = this.upload;
      const send = async (): Promise<void> => {
        // What has arrived of another version must not pass for a part of this one.
        if (earlier && !isBegun) await takeOut(upload, path);
        await sendFile({
          upload,
          path,
          file,
          isBegun,
          signal: stop.signal,
          onProgress: (sent) => this.touch(entry, { sent }),
        });
      };
      void this.inOrder(path, () => this.inTurn(send))
        .then(
          () => entry.state === 'sending' && this.touch(entry, { state: 'done', sent: file.size }),
          ({ message }: Error) =>
            entry.state === 'sending' &&
            this.touch(entry, {
              state: 'stopped',
              problem: message,
              ...(earlier && !isBegun && { modifiedAt: undefined }),
            }),
        )
        .finally(() => this.sendings.delete(entry));
      this.sendings.set(entry, stop);
    }
    this.change({ files: [...files.values()], revision: this.state.revision + 1 });
  }

  async remove(file: DraftFile): Promise<void> {
    const { upload } = this;
    this.sendings.get(file)?.abort();
    // Without `modifiedAt`, the same file is sent anew if it is added meanwhile.
    Object.assign(file, { state: 'removing', modifiedAt: undefined });
    this.change({});
    await this.inOrder(file.path, () => takeOut(upload, file.path)).catch((error: Error) => {
      this.touch(file, { state: 'stopped', problem: error.message });
      throw error;
    });
    if (!this.state.files.includes(file)) return;
    const files = this.state.files.filter((other) => other !== file);
    this.change(files.length > 0 ? { files, revision: this.state.revision + 1 } : blank());
  }

  set(request: Partial<CommitRequest>): void {
    this.change({ request: { ...this.state.request, ...request } });
  }

  /** Starts afresh. The server's copy goes in the background, or else when it expires. */
  clear(): void {
    for (const stop of this.sendings.values()) stop.abort();
    if (this.state.files.length > 0)
      void api.DELETE(`${SPACE}/uploads/{id}`, { params: { path: this.upload } }).catch(String);
    this.change(blank());
  }

  /** Takes over the files and choices of a rejected commit. */
  async reopen({ id: from, rootDir: dataset, options }: Ingestion): Promise<void> {
    const fresh = blank();
    const copied = await answerOf(
      api.POST(`${SPACE}/uploads/{id}/copy`, { params: { path: { ...this.space, id: fresh.id } }, body: { from } }),
    );
    this.clear();
    const files = copied.map(({ path, received }): DraftFile => ({
      path,
      size: received,
      sent: received,
      state: 'done',
    }));
    this.change({ ...fresh, files, request: { dataset, ...options } });
  }

  /** Sent again with the same id, it commits once. */
  async commit(id: string, request: CommitRequest): Promise<Ingestion> {
    const params = { path: { ...this.space, id } };
    const { id: from, files } = this.state;
    const copied = await answerOf(api.POST(`${SPACE}/uploads/{id}/copy`, { params, body: { from } })).catch(
      (error: unknown) => {
        if (error instanceof ApiError && error.status === 404) return [];
        // An earlier try has committed it, and its answer was lost.
        if (!(error instanceof ApiError && error.type === 'UploadCommittedException')) throw error;
      },
    );
    if (copied) this.requireAll(files, new Map(copied.map(({ path, received }) => [path.normalize(), received])));
    return answerOf(api.POST(`${SPACE}/uploads/{id}/commit`, { params, body: request }));
  }

  private get upload(): SpacePath & { id: string } {
    return { ...this.space, id: this.state.id };
  }

  /** A file that is added after an expiry starts the upload again, so a copy can succeed and still lack some. */
  private requireAll(files: DraftFile[], sizes: Map<string, number>): void {
    const lost = files.filter(({ path, size }) => sizes.get(path.normalize()) !== size);
    if (lost.length === 0) return;
    for (const file of lost.filter(({ state }) => state === 'done'))
      this.touch(file, { state: 'stopped', problem: LOST, sent: 0, modifiedAt: undefined });
    throw new ApiError(404, 'The server no longer has all of these files. Add them again.');
  }

  private inOrder(path: string, work: () => Promise<void>): Promise<void> {
    const done = (this.lastWork.get(path) ?? Promise.resolve()).then(work);
    this.lastWork.set(path, done.catch(String));
    return done;
  }

  /** Progress comes too often to draw each step. */
  private touch(file: DraftFile, change: Partial<DraftFile>): void {
    Object.assign(file, change);
    if (this.isAnnouncing) return;
    this.isAnnouncing = true;
    setTimeout(() => ((this.isAnnouncing = false), this.change({})), 80);
  }

  private change(change: Partial<DraftState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }
}
