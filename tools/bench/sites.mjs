// Where Lakegate runs and all contenders write: embedded on a folder, or the stack on S3.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startEmbedded } from '../embedded-server.mjs';
import { withFreshStack } from '../stack/commands.mjs';
import { startProxy } from '../stack/proxy.mjs';
import { Supervisor } from '../stack/supervisor.mjs';
import * as system from '../stack/system.mjs';
import { childWith } from './processes.mjs';

export const SITES = {
  local: 'embedded, local storage',
  s3: 'Kafka and S3',
  's3-30ms': 'Kafka and S3, 30 ms added to each request',
};

/** Calls `use` with each site in turn. Both sites on S3 share one stack, and differ in their services. */
export async function onSites(names, folder, use) {
  if (names.includes('local')) await onEmbedded(folder, use);
  const remote = names.filter((name) => name !== 'local');
  if (remote.length === 0) return;
  let places;
  const options = { settings: {}, withTrino: false, startServices: (_, site) => (places = site) };
  const code = await withFreshStack('bench', options, async (stack) => {
    for (const name of remote) await onStack(name, stack, places, folder, use);
    return 0;
  });
  if (code !== 0) process.exit(code);
}

async function supervised(logs, work) {
  const supervisor = new Supervisor(logs);
  const stopped = supervisor.ended.then((reason) =>
    Promise.reject(reason instanceof Error ? reason : new Error(reason)),
  );
  await Promise.race([work(supervisor), stopped]).finally(() => supervisor.stop());
}

async function onEmbedded(folder, use) {
  const data = join(folder, 'data/local');
  await supervised(join(folder, 'logs/local'), async (supervisor) => {
    const server = await startEmbedded(supervisor, 'lakegate', join(data, 'lakegate'));
    const lake = join(data, 'peers');
    mkdirSync(lake, { recursive: true });
    const { signal } = supervisor;
    await use({
      name: 'local',
      signal,
      ...server,
      pids: { lakegate: server.pid },
      lake: pathToFileURL(lake).href,
      s3: null,
      pipelines: join(data, 'lakegate/pipelines'),
    });
  });
  rmSync(data, { recursive: true });
}

function onStack(name, stack, places, folder, use) {
  return supervised(join(folder, 'logs', name), async (supervisor) => {
    const endpoint =
      name === 's3' ? stack.s3.endpoint : await startProxy({ target: () => places.port('s3'), delayMs: 30 });
    const start = async (service) => {
      const env = {
        ...system.sharedSettings(places),
        ...system.ownSettings(places, service),
        STORAGE_DOMAIN: endpoint,
      };
      supervisor.start(service, process.execPath, [`dist/${service}.js`], { env });
      await supervisor.waitForUrl(service, stack.serviceUrls[service] + system.readyPaths.service);
      return [service, childWith(`dist/${service}.js`)];
    };
    const pids = Object.fromEntries(await Promise.all(system.services.map(start)));
    const { url, s3 } = stack;
    const owner = { ...stack.owner, role: 'trustee' };
    const { signal } = supervisor;
    await use({
      name,
      signal,
      url,
      owner,
      pids,
      pipelines: stack.pipelines,
      lake: `s3://${s3.bucket}/peers`,
      s3: { ...s3, endpoint },
    });
  });
}
