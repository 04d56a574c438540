// Kills the embedded server at random moments.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KillableServer } from '../embedded-server.mjs';
import { Api } from './api.mjs';
import { Lake } from './lake.mjs';
import { seeded } from '../chaos/random.mjs';

/** One line of folders, with its own series of moments. */
class Killer {
  constructor(seed, struck) {
    Object.assign(this, { seed, struck, random: seeded(seed, 'kills').below });
  }

  /** Kills one folder's servers: four times in five while commits flow, else as it starts. */
  async wear(folder, count) {
    const lake = new Lake(folder, 6, this.seed);
    for (let done = 0; done < count; done++) {
      const isEarly = done > 0 && this.random(5) === 0;
      await this.#strike(lake, 'later start', () =>
        isEarly
          ? sleep(this.random(this.start))
          : lake.untilAcknowledged(1 + this.random(10)).then(() => sleep(this.random(300))),
      );
    }
    return lake;
  }

  /** Kills a new folder's first start at a `share` of its length, and the next one anywhere. */
  async nip(folder, share) {
    const lake = new Lake(folder, 1, this.seed);
    for (const moment of [share * this.firstStart, this.random(this.firstStart)]) {
      await this.#strike(lake, 'first start', () => sleep(moment));
    }
    return lake;
  }

  async #strike(lake, phase, moment) {
    const [server, begun] = [new KillableServer(lake.folder), performance.now()];
    const flowing = server.started.then((address) => {
      if (!address) return [];
      [phase, this.start] = ['serving', performance.now() - begun];
      this.firstStart ??= this.start;
      return lake.flow(new Api(address), () => server.isRunning);
    });
    const failures = await Promise.race([moment(), flowing]);
    assert(server.isRunning && !failures, `The server failed by itself: ${failures}\n${server.log}`);
    this.struck[phase]++;
    await server.stop('SIGKILL');
    // Only the kill may break a request.
    for (const { status, message } of await flowing) assert(!status, `${message}\n${server.log}`);
    const total = Object.values(this.struck).reduce((sum, count) => sum + count);
    if (total % 10 === 0) console.log(`${total} kills`);
  }
}

/** `lines` run side by side. Each kills one folder `wearing` times, then `fresh` new folders twice each. */
export async function kills(parent, { seed, lines, wearing, fresh }) {
  const struck = { 'first start': 0, 'later start': 0, serving: 0 };
  let acknowledged = 0;
  const verify = async (lake) => {
    const before = lake.acknowledged;
    await lake.verifyAfterRestart();
    acknowledged += before;
  };
  const runLine = async (_, line) => {
    const killer = new Killer(`${seed}/${line}`, struck);
    await verify(await killer.wear(join(parent, `worn-${line}`), wearing));
    for (let index = line * fresh; index < (line + 1) * fresh; index++) {
      // Together the folders cover the whole start.
      const share = (index + killer.random(100) / 100) / (lines * fresh);
      await verify(await killer.nip(join(parent, `fresh-${index}`), share));
    }
  };
  await Promise.all(Array.from({ length: lines }, runLine));
  const phases = Object.entries(struck).map(([phase, count]) => `${phase}: ${count}`);
  console.log(`Kills (${phases.join(', ')}): all ${acknowledged} acknowledged commits, once and in order.`);
}
