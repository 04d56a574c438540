import { mkdirSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { cleanUp, temporaryFolder } from './files.js';
import { ownServer } from './own-server.js';
import { stack } from './system.js';
import { TestSpace, uniqueName } from './test-space.js';

/** A folder of definitions, and the space that runs them. */
export class TestPipelines {
  constructor(folder, space) {
    Object.assign(this, { folder, space });
  }

  /** Files by path. An object is written as JSON, which is YAML too. */
  define(files) {
    for (const [name, content] of Object.entries(files)) {
      const [path, aside] = [join(this.folder, name), join(this.folder, `.${uniqueName()}`)];
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(aside, typeof content === 'string' ? content : JSON.stringify(content));
      renameSync(aside, path);
    }
  }

  /** Starts a new pipeline of these tasks. */
  start(tasks, settings = {}, request = {}) {
    const id = uniqueName('p');
    this.define({ [`${id}.yaml`]: { ...settings, tasks } });
    return this.space.client.startRun(id, request);
  }

  /** The ended run, with its tasks by id and its whole log. */
  async finish({ id }) {
    const run = await this.space.client.run(id, 60);
    const { pieces } = await this.space.client.runLog(id);
    const byId = (value) => Object.fromEntries(run.tasks.map((task) => [task.id, value(task)]));
    return {
      ...run,
      task: byId((task) => task),
      states: byId(({ state }) => state),
      log: pieces.map(({ text }) => text).join(''),
    };
  }

  async run(...definition) {
    return this.finish(await this.start(...definition));
  }

  async runId(id, request) {
    return this.finish(await this.space.client.startRun(id, request));
  }

  /** A single task, which must succeed. */
  async succeed(task, ...more) {
    const run = await this.run({ task }, ...more);
    expect(run.task.task).toMatchObject({ state: 'succeeded' });
    return run;
  }

  /** A single task, which must fail. Returns its message. */
  async fail(task, ...more) {
    const run = await this.run({ task }, ...more);
    expect(run.state).toBe('failed');
    return run.task.task.message;
  }
}

export async function ownPipelines({ env = {}, folder = temporaryFolder(), dataDir } = {}) {
  const server = await ownServer({ env: { PIPELINES_DIR: folder, ...env }, dataDir });
  cleanUp(() => server.stop());
  return Object.assign(new TestPipelines(folder, server.space()), { server });
}

/** The stack's `local/default`, else that of a server of the test's own. */
export async function systemPipelines() {
  if (stack)
    return Object.assign(new TestPipelines(stack.pipelines, new TestSpace('local', 'default')), {
      runsDatabase: { connectionString: stack.runsDatabaseUrl },
    });
  const pipelines = await ownPipelines({ env: { TRIGGER_SCAN_SECONDS: '1' } });
  return Object.assign(pipelines, { runsDatabase: runsDatabaseOf(pipelines.server) });
}

export const runsDatabaseOf = ({ dataDir }) => ({ host: realpathSync(join(dataDir, 'runs-socket')), user: 'postgres' });

/** Runs SQL in the runs database as an outside system would. Rows are arrays of text. */
export async function outsideSql(connection, text) {
  const client = new pg.Client({ ...connection, types: { getTypeParser: () => String } });
  await client.connect();
  try {
    return [await client.query({ text, rowMode: 'array' })].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}
