// npm run test:restore: backs up a stack in both ways of docs/backup.md, and restores each backup into another stack.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { installAll, installConda } from '../stack/install.mjs';
import { removeState, requireBuild, startStack } from '../stack/stack.mjs';
import { Supervisor } from '../stack/supervisor.mjs';
import * as system from '../stack/system.mjs';
import { Api } from './api.mjs';
import { backupCommands } from './deployed-backup.mjs';

requireBuild();
const programs = { ...(await installAll()), rclone: join(await installConda('rclone', '1.73.3'), 'rclone') };
mkdirSync('.stack', { recursive: true });
const root = mkdtempSync(resolve('.stack/restore-'));
const [first, second, live, stopped] = ['first', 'second', 'live', 'stopped'].map((name) => join(root, name));
// PostgreSQL may run as another user, who has to pass through.
for (const folder of [first, second, live, stopped]) mkdirSync(folder, { mode: 0o711 });
chmodSync(root, 0o711);

const csv = (...rows) => ({ 'catches.csv': ['id,port', ...rows].join('\n') });
// It goes up in parts and comes back whole, which changes its ETag.
const large = (port) => csv(...Array.from({ length: 17_000 }, (_, n) => `${n + 10},${port.repeat(1024)}`));
const start = (api, files, options) => api.commit(randomUUID(), files, { dataset: 'catches', ...options });
const outcomeOf = async (api, { id }) => {
  const { status, errors } = await api.ingestion(id);
  return [status, ...errors.map(({ code }) => code)].join();
};
const load = async (api, ...commit) => assert.equal(await outcomeOf(api, await start(api, ...commit)), 'succeeded');
const rows = async (api, from = 'catches') =>
  (await api.query(`SELECT left(port, 4) AS port, count(*) AS n FROM ${from} GROUP BY 1 ORDER BY 1`))
    .map(({ port, n }) => `${port}:${n}`)
    .join(' ');

async function ask(api) {
  const history = await api.call('GET', 'tables/catches/history');
  return {
    history,
    now: await rows(api),
    then: await rows(api, `catches AT (VERSION => ${history.at(-1).snapshot})`),
    search: await api.call('POST', 'search', { text: 'catches' }),
  };
}

async function expectSameLake(api, answers, afterMerge) {
  assert.deepEqual(await ask(api), answers);
  await load(api, csv('1,Voss'));
  assert.equal(await rows(api), afterMerge);
  await load(api, {}, { table: 'catches', reprocess: true });
  assert.equal(await rows(api), afterMerge);
}

/** Runs Keycloak, Kafka, PostgreSQL and S3. `use` starts and stops the services. */
async function withStack(folder, use) {
  const supervisor = new Supervisor(join(folder, 'logs'));
  const exits = new Map();
  const startServices = (startOne, site) => {
    const { id, secret } = system.client(site, 'owner');
    const stopOne = (name, signal) =>
      new Promise((done) => (exits.set(name, done), supervisor.kill(name, signal) || done()));
    supervisor.keepRestarting((name, code) => {
      if (!exits.has(name)) throw new Error(`${name} stopped (${code}).\n${supervisor.tail(name, 20)}`);
      exits.get(name)();
      return new Promise(() => {});
    });
    return use({
      ...backupCommands(programs, site, system),
      api: new Api({ url: system.origin(site, 'gateway'), owner: { clientId: id, clientSecret: secret } }),
      startAll: () => Promise.all(system.services.map((name) => startOne(name))),
      stopAll: () => Promise.all(system.services.map((name) => stopOne(name, 'SIGTERM'))),
      kill: (name) => stopOne(name, 'SIGKILL'),
      until: (check) => supervisor.waitUntil('validate', check),
    });
  };
  try {
    const done = startStack(supervisor, { folder, programs, settings: {}, withTrino: false, startServices });
    const outcome = await Promise.race([done, supervisor.ended]);
    if (!outcome.url) throw outcome instanceof Error ? outcome : new Error(`Stopped by ${outcome}.`);
  } finally {
    await supervisor.stop();
  }
}

const answers = {};
let underWay;
try {
  await withStack(first, async ({ api, startAll, stopAll, kill, until, sql, dump, saveBucket }) => {
    await startAll();
    await load(api, csv('1,Oslo', '2,Bodø'), { key: ['id'] });
    await load(api, large('x'));
    answers.live = await ask(api);
    assert.equal(answers.live.then, 'Bodø:1 Oslo:1');
    assert.match(JSON.stringify(answers.live.search), /catches/);

    // Without stopping: the bucket's copy is newer than the dump.
    await dump(live);
    await saveBucket('copy', live);
    await load(api, large('y'));
    await saveBucket('copy', live);
    answers.stopped = await ask(api);

    // With a stop. Without the catalog, these commits wait in validation.
    await saveBucket('sync', stopped);
    await kill('catalog');
    underWay = [];
    // Under another name, or the search would rightly find them once they have gone on.
    const other = (files) => ({ 'late.csv': files['catches.csv'] });
    for (const n of [0, 1])
      underWay.push(await start(api, other(csv(`${n},Moss`)), { dataset: 'waiting', mode: 'append' }));
    underWay.push(await start(api, other(large('z')), { dataset: 'large' }));
    const waiting = 'SELECT count(*) FROM validate.inbox WHERE done_at IS NULL';
    await until(async () => (await sql(waiting)) === '3');
    await stopAll();
    await dump(stopped);
    await saveBucket('sync', stopped);
  });

  copyFileSync(join(first, 'secrets.json'), join(second, 'secrets.json'));
  await withStack(second, async ({ api, startAll, stopAll, restore }) => {
    await restore(stopped);
    await startAll();
    const outcomes = await Promise.all(underWay.map((ingestion) => outcomeOf(api, ingestion)));
    assert.deepEqual(outcomes, ['succeeded', 'succeeded', 'rejected,superseded']);
    assert.deepEqual(await api.query('SELECT id FROM waiting'), [{ id: 0 }, { id: 1 }]);
    await expectSameLake(api, answers.stopped, 'Bodø:1 Voss:1 yyyy:17000');
    console.log('The backup with a stop answers the same on a new database, bucket and broker.');

    await stopAll();
    await restore(live);
    await startAll();
    await expectSameLake(api, answers.live, 'Bodø:1 Voss:1 xxxx:17000');
    console.log('The backup without a stop answers the same, restored over a later state with its broker.');
  });
} finally {
  for (const folder of [first, second]) removeState(folder);
}
rmSync(root, { recursive: true });
