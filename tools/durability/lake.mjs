// A data folder with commits flowing into it, across any number of servers.
import { setTimeout as sleep } from 'node:timers/promises';
import { KillableServer } from '../embedded-server.mjs';
import { Api, RequestFailed } from './api.mjs';
import { datasets } from './dataset.mjs';

const UNDER_WAY = 2;

export class Lake {
  constructor(folder, count, seed) {
    Object.assign(this, { folder, datasets: datasets(count, seed) });
  }

  get acknowledged() {
    return this.datasets.reduce((sum, { commits }) => sum + commits.length, 0);
  }

  /** Moments go by commits, not by the clock, so that a slow machine tests as much as a fast one. */
  async untilAcknowledged(more) {
    const [goal, deadline] = [this.acknowledged + more, Date.now() + 300_000];
    while (this.acknowledged < goal) {
      if (Date.now() > deadline) throw new Error(`The commits in ${this.folder} make no progress.`);
      await sleep(5);
    }
  }

  /** Commits to every dataset while `goesOn` says so. A dataset stops at its first failed request; those are returned. */
  async flow(api, goesOn) {
    const feed = async (dataset) => {
      try {
        while (goesOn()) {
          await dataset.settle(api, UNDER_WAY, 1);
          if (dataset.commits.length - dataset.ended <= UNDER_WAY) await dataset.send(api);
        }
        return [];
      } catch (error) {
        if (error instanceof RequestFailed) return [error];
        throw error;
      }
    };
    return (await Promise.all(this.datasets.map(feed))).flat();
  }

  /** Starts a server, and checks that it holds every acknowledged commit and takes new ones. */
  async verifyAfterRestart() {
    const server = new KillableServer(this.folder);
    try {
      const api = new Api(await server.ready());
      const check = async (dataset) => {
        await dataset.send(api);
        await dataset.verify(api);
        await dataset.verifyOriginals(api);
      };
      await Promise.all(this.datasets.map(check));
    } catch (error) {
      console.error(server.log);
      throw error;
    } finally {
      await server.stop();
    }
  }
}
