// The command line of `npm run bench`.
import { Command, InvalidArgumentError } from 'commander';
import { PEERS } from './peers.mjs';
import { SITES } from './sites.mjs';
import { WORKLOADS } from './workloads/index.mjs';

const CONTENDERS = ['lakegate', 'airflow', ...PEERS.map(({ name }) => name.toLowerCase())];

function refuse(message) {
  throw new InvalidArgumentError(message);
}

const positive = (text) => (Number(text) > 0 ? Number(text) : refuse('Give a number above 0.'));
const whole = (text) => (/^[1-9]\d*$/.test(text) ? Number(text) : refuse('Give a whole number above 0.'));
const contenders = (text) =>
  text.split(',').map((name) => (CONTENDERS.includes(name) ? name : refuse(`Choose from ${CONTENDERS.join(', ')}.`)));

/** Adds the `workload@site` pairs that `NAME`, `NAME@SITE` or `@SITE` stands for. */
function select(selector, earlier = []) {
  const [wanted, site] = selector.split('@');
  if (site !== undefined && !Object.hasOwn(SITES, site)) refuse(`The sites are ${Object.keys(SITES).join(', ')}.`);
  const pairs = WORKLOADS.filter(({ name, group }) => ['', name, group].includes(wanted)).flatMap(
    ({ name, sites, isBound }) => {
      const chosen = site && wanted && !isBound ? [site] : sites.filter((usual) => !site || usual === site);
      return chosen.map((one) => `${name}@${one}`);
    },
  );
  return pairs.length > 0 ? [...earlier, ...pairs] : refuse('There is no such workload there. See --help.');
}

export function readOptions() {
  const command = new Command('npm run bench --')
    .argument('[workloads...]', 'NAME, NAME@SITE or @SITE; by default all', select)
    .option('--runs <n>', 'runs of each contender', whole, 3)
    .option('--scale <share>', 'of the full sizes and counts', positive, 1)
    .option('--seed <n>', 'of the inputs', whole, 1)
    .option('--cap <seconds>', 'after which a peer’s run is broken off', positive, 30)
    .option('--only <names>', 'the peers to run, with commas between them; lakegate for none', contenders)
    .option('--skip <workloads...>', 'leave these out', select)
    .option('--base <file>', 'in place of the generated CSV: the same columns, and the ids 1 to N')
    .option('--change <file>', 'in place of the first merge’s file')
    .option('--json <file>', 'written after each workload', '.bench/results.json')
    .addHelpText(
      'after',
      `\nWorkloads:\n${WORKLOADS.map(({ name, sites }) => `  ${name.padEnd(14)}${sites.join(', ')}`).join('\n')}`,
    )
    .parse();
  const [options, [chosen]] = [command.opts(), command.processedArgs];
  return { ...options, pairs: (chosen?.length ? chosen : select('')).filter((pair) => !options.skip?.includes(pair)) };
}
