// Fills the disk under the embedded server: before its first start, while commits flow, and before a restart.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KillableServer } from '../embedded-server.mjs';
import { Api } from './api.mjs';
import { Lake } from './lake.mjs';
import { seeded } from '../chaos/random.mjs';
import { SmallDisk } from './small-disk.mjs';

const SAYS_FULL = /disk .*is full/;
const SPARE_BYTES = [0, 0, 20_000, 200_000];
const FULL_MILLISECONDS = 2500;

export async function fullDisk(parent, { seed, fills }) {
  const random = seeded(seed, 'disk').below;
  mkdirSync(join(parent, 'disk'));
  const disk = new SmallDisk(join(parent, 'disk'));
  const lake = new Lake(join(disk.path, 'data'), 6, seed);
  const seen = { 'refused to start': 0, stopped: 0, 'went on': 0 };

  const within = (promise, what) =>
    Promise.race([promise, sleep(300_000, undefined, { ref: false }).then(() => assert.fail(`${what} hangs.`))]);
  const expectClearEnd = (server, outcome) => {
    assert.match(server.log.trim().split('\n').at(-1), SAYS_FULL, `Its last words name no full disk:\n${server.log}`);
    assert.equal(server.child.exitCode, 1);
    seen[outcome]++;
  };

  async function startOnFullDisk(spare) {
    disk.fill(spare);
    const server = new KillableServer(lake.folder);
    if (await within(server.started, 'A start on a full disk')) await server.stop('SIGKILL');
    else expectClearEnd(server, 'refused to start');
    disk.free();
  }

  async function fillWhileServing(round) {
    const server = new KillableServer(lake.folder);
    const api = new Api(await server.ready());
    let goesOn = true;
    const flowing = lake.flow(api, () => goesOn);
    await Promise.race([lake.untilAcknowledged(3 + random(10)), flowing]);
    disk.fill(SPARE_BYTES[random(SPARE_BYTES.length)]);
    await sleep(FULL_MILLISECONDS);
    goesOn = false;
    for (const { status, message } of await flowing) if (status) assert.match(message, SAYS_FULL);

    // By turns the server gets its space back, or is stopped or killed without.
    if (round % 3 === 0) {
      disk.free();
      try {
        if (server.isRunning) for (const dataset of lake.datasets) await dataset.verify(api);
      } catch (error) {
        if (server.isRunning) throw (console.error(server.log), error);
      }
    }
    if (server.isRunning) seen['went on']++;
    else expectClearEnd(server, 'stopped');
    await within(server.stop(round % 3 === 1 ? 'SIGTERM' : 'SIGKILL'), 'A stop on a full disk');
    disk.free();
  }

  try {
    if (fills > 1) for (const spare of [0, 10_000]) await startOnFullDisk(spare);
    await startOnFullDisk(random(30e6));
    for (let round = 0; round < fills; round++) {
      await fillWhileServing(round);
      console.log(`Filled ${round + 1} of ${fills} times`);
      if (round % 2 === 0) await startOnFullDisk(SPARE_BYTES[random(SPARE_BYTES.length)]);
    }
    await lake.verifyAfterRestart();
  } finally {
    disk.unmount();
  }
  const outcomes = Object.entries(seen).map(([outcome, count]) => `${outcome}: ${count}`);
  console.log(
    `A full disk (${outcomes.join(', ')}): all ${lake.acknowledged} acknowledged commits, once and in order.`,
  );
}
