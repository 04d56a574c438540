// An embedded server with default settings, for a tool that needs one of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { importSource } from './import-source.mjs';

export const BIN = 'bin/lakegate.js';
export const SPACE = { organization: 'local', space: 'default' };

const { LakegateClient } = await importSource('libs/client/src/index.ts');

export const clientOf = ({ url, owner }, space = SPACE) => new LakegateClient(url, owner, space);

const serving = (folder) => [BIN, 'serve', '--port', '0', '--data-dir', folder];

/** How to reach the server that runs on a folder. Its owner is a trustee. */
function serverOn(folder) {
  const read = (file) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const owner = { clientId: 'lakegate-owner', clientSecret: read('secrets.json').ownerSecret, role: 'trustee' };
  return { ...read('server.json'), owner };
}

/** Starts it under a Supervisor, with its data in `folder`. Its exit ends the tool. */
export async function startEmbedded(supervisor, name, folder, env) {
  supervisor.start(name, process.execPath, serving(folder), { env, tier: 1 });
  let server;
  await supervisor.waitUntil(name, () => {
    try {
      return (server = serverOn(folder));
    } catch {
      return false;
    }
  });
  return server;
}

/** For a tool that has no Supervisor, because it kills its servers or lets them fail. None outlives the tool. */
export class KillableServer {
  static #running;

  /** What it has written to standard error. */
  log = '';

  constructor(folder, { nodeArgs = [] } = {}) {
    const running = (KillableServer.#running ??= killedAtExit());
    this.child = spawn(process.execPath, [...nodeArgs, ...serving(folder)], {
      env: { ...process.env, STORAGE_TYPE: 'local', LOG_LEVEL: 'warn' },
    });
    running.add(this.child);
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    this.exited = once(this.child, 'close').then(() => void running.delete(this.child));
    /** How to reach it, or undefined if it ended first. A killed server has left its `server.json`, so that is no sign. */
    this.started = Promise.race([once(this.child.stdout, 'data').then(() => serverOn(folder)), this.exited]);
  }

  get isRunning() {
    return KillableServer.#running.has(this.child);
  }

  async ready() {
    const server = await this.started;
    if (!server) throw new Error(`The server did not start:\n${this.log}`);
    return server;
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }
}

function killedAtExit() {
  const children = new Set();
  process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
  return children;
}
