import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { unlessRemoved } from '../backup/kept-files.js';
import type { DataFolder } from '../data-folder.js';

/** How long a statement may go on after its client has left. */
const PATIENCE_MILLISECONDS = 2000;

/**
 * A second PGlite, for the run framework's SQL, behind a socket of PostgreSQL's kind. It runs in a child process,
 * started by the first connection, so a long statement stalls nothing here. Connections take turns.
 */
export class RunsDatabase {
  readonly url: string;
  private readonly socketFolder: string;
  private readonly turn = pLimit(1);
  private readonly server = createServer({ pauseOnConnect: true }, (socket) => {
    socket.on('error', () => undefined);
    void this.turn(() => this.serve(socket));
  });
  private child?: ChildProcess;
  private serving?: Socket;

  constructor(private readonly folder: DataFolder) {
    // A socket's path must be short, so the data folder holds only a link.
    const link = folder.at('runs-socket');
    const earlier = unlessRemoved(() => readlinkSync(link));
    for (const path of [link, ...(earlier?.startsWith(join(tmpdir(), 'lakegate-runs-')) ? [earlier] : [])])
      rmSync(path, { recursive: true, force: true });
    this.socketFolder = mkdtempSync(join(tmpdir(), 'lakegate-runs-'));
    symlinkSync(this.socketFolder, link);
    this.server.listen(join(this.socketFolder, '.s.PGSQL.5432'));
    this.url = `postgres://postgres@/postgres?host=${encodeURIComponent(this.socketFolder)}`;
  }

  /** Its files do not change during `work`, and are as a kill would leave them. */
  whileStill<Result>(work: () => Result): Result {
    this.child?.kill('SIGSTOP');
    try {
      return work();
    } finally {
      this.child?.kill('SIGCONT');
    }
  }

  async close(): Promise<void> {
    this.server.close();
    this.turn.clearQueue();
    this.serving?.destroy();
    await this.turn(async () => {
      if (this.child?.send('stop')) await once(this.child, 'exit');
    });
    for (const path of [this.folder.at('runs-socket'), this.socketFolder])
      rmSync(path, { recursive: true, force: true });
  }

  private async serve(socket: Socket): Promise<void> {
    if (socket.destroyed) return;
    const child = (this.child ??= this.start());
    const answer = (message: unknown): unknown => message instanceof Uint8Array && socket.write(message);
    const hangUp = (): unknown => socket.destroy();
    child.on('message', answer).on('exit', hangUp);
    this.serving = socket.on('data', (bytes) => child.send(bytes, () => undefined)).resume();
    await new Promise((resolve) => socket.on('close', resolve));
    child.off('message', answer).off('exit', hangUp);
    if (child === this.child) await reset(child);
  }

  private start(): ChildProcess {
    const script = new URL('./runs-database.worker.js', import.meta.url);
    const child = fork(script, [this.folder.at('runs')], {
      env: {},
      execArgv: [],
      serialization: 'advanced',
      detached: true,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    return child.on('exit', () => (this.child = undefined));
  }
}

/** Ends the session. Nothing interrupts PGlite but its death, after which it recovers from its log. */
function reset(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MILLISECONDS);
    const done = (message: unknown): void => {
      if (message instanceof Uint8Array) return;
      clearTimeout(timer);
      child.off('message', done).off('exit', done);
      resolve();
    };
    child
      .on('message', done)
      .on('exit', done)
      .send('reset', () => undefined);
  });
}
