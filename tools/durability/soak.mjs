// npm run soak -- [--commits N] [--datasets N] [--seed N]: fails unless the server's memory and open files stay flat.
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { KillableServer } from '../embedded-server.mjs';
import { Api } from './api.mjs';
import { datasets } from './dataset.mjs';

const options = new Command('npm run soak --')
  .option('--commits <number>', 'in all', Number, 10_000)
  .option('--datasets <number>', 'which take turns', Number, 30)
  .option('--seed <number>', 'chooses the commits', Number, 1)
  .parse()
  .opts();

const [SAMPLES, SENDERS, COMMITS_PER_QUERY] = [20, 4, 11];
/** How far the median of the last quarter may lie above that of the third. The first half is warm-up. */
const ALLOWED = { residentMB: 48, heapMB: 8, externalMB: 8, childrenMB: 48, openFiles: 10 };

async function sample({ child }) {
  child.kill('SIGUSR2');
  const { rss, heapUsed, external } = JSON.parse((await once(child.stdout, 'data'))[0]);
  const megabytes = (bytes) => Math.round(bytes / 1e5) / 10;
  return {
    residentMB: megabytes(rss),
    heapMB: megabytes(heapUsed),
    externalMB: megabytes(external),
    childrenMB: megabytes(residentBytesOfChildren(child.pid)),
    openFiles: readdirSync(`/proc/${child.pid}/fd`).length,
  };
}

/** Queries run in processes of their own. */
function residentBytesOfChildren(parent) {
  const bytesOf = (pid) => {
    try {
      const status = readFileSync(`/proc/${pid}/status`, 'utf8');
      return status.includes(`\nPPid:\t${parent}\n`) ? 1024 * Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) : 0;
    } catch {
      return 0;
    }
  };
  return readdirSync('/proc').reduce((sum, name) => sum + (/^\d+$/.test(name) ? bytesOf(name) : 0), 0);
}

function verdicts(samples) {
  const median = (part, gauge) => part.map((one) => one[gauge]).sort((a, b) => a - b)[part.length >> 1];
  const [third, last] = [samples.slice(SAMPLES / 2, (SAMPLES * 3) / 4), samples.slice((SAMPLES * 3) / 4)];
  return Object.entries(ALLOWED).map(([gauge, allowed]) => {
    const [before, after] = [median(third, gauge), median(last, gauge)];
    return { gauge, 'third quarter': before, 'last quarter': after, allowed, flat: after - before <= allowed };
  });
}

const folder = mkdtempSync(join(tmpdir(), 'lakegate-soak-'));
const gauges = fileURLToPath(new URL('gauges.cjs', import.meta.url));
process.on('exit', () => rmSync(folder, { recursive: true, maxRetries: 3 }));
const server = new KillableServer(folder, { nodeArgs: ['--expose-gc', '--require', gauges] });
try {
  const api = new Api(await server.ready());
  const idle = datasets(options.datasets, options.seed);
  const samples = [];
  let sent = 0;
  const sendUpTo = async (count) => {
    while (sent < count && idle.length > 0) {
      const [number, dataset] = [sent++, idle.shift()];
      await dataset.send(api);
      await dataset.settle(api);
      if (number % COMMITS_PER_QUERY === 0) await dataset.verifyRows(api);
      idle.push(dataset);
    }
  };
  while (samples.length < SAMPLES) {
    const count = Math.ceil((options.commits * (samples.length + 1)) / SAMPLES);
    await Promise.all(Array.from({ length: SENDERS }, () => sendUpTo(count)));
    samples.push(await sample(server));
    console.log(JSON.stringify({ commits: sent, ...samples.at(-1) }));
  }
  for (const dataset of idle) await dataset.verify(api);
  console.table(verdicts(samples));
  if (!verdicts(samples).every(({ flat }) => flat)) process.exitCode = 1;
} finally {
  await server.stop();
  process.stderr.write(server.log);
}
