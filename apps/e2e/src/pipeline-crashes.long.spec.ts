import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, lakegate, outsideSql, ownPipelines, runsDatabaseOf, temporaryFolder } from '@lakegate/testing';

const restarted = async ({ server, folder }, signal = 'SIGKILL') => {
  await server.stop(signal);
  return ownPipelines({ folder, dataDir: server.dataDir });
};
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n');

test('a kill repeats no finished task, leaves no command running, and applies no load twice', async () => {
  let pipelines = await ownPipelines();
  const [marks, gate, pid] = ['marks', 'gate', 'pid'].map((name) => join(temporaryFolder(), name));
  const { id } = await pipelines.start({
    first: { type: 'bash', command: `echo first >> ${marks}` },
    waits: {
      type: 'bash',
      after: 'first',
      command: `echo waits >> ${marks}; echo $$ > ${pid}; until [ -e ${gate} ]; do sleep 0.05; done`,
    },
    load: { type: 'sql', after: 'waits', table: 'a.b', mode: 'append', sql: 'SELECT 1 AS n' },
  });
  await eventually(() => expect(linesOf(pid)[0]).toMatch(/^\d+$/));
  const [shell] = linesOf(pid);
  pipelines = await restarted(pipelines);
  expect(existsSync(`/proc/${shell}`) ? readFileSync(`/proc/${shell}/stat`, 'utf8') : ') Z').toMatch(') Z');

  // The pause holds the task between its commit and its end.
  await pipelines.space.client.command({ command: 'pause' });
  writeFileSync(gate, '');
  await eventually(async () => expect(await pipelines.space.client.ingestions()).toHaveLength(1));
  pipelines = await restarted(pipelines);
  await pipelines.space.client.command({ command: 'resume' });
  expect(await pipelines.finish({ id })).toMatchObject({
    state: 'succeeded',
    task: { waits: { attempt: 1 }, load: { attempt: 1 } },
  });
  expect(linesOf(marks)).toEqual(['first', 'waits', 'waits']);
  expect(await pipelines.space.query('FROM a.b')).toEqual([{ n: 1 }]);
  expect(await pipelines.space.client.ingestions()).toHaveLength(1);
});

test('kills at many moments leave each load, reset and process applied once', async () => {
  let pipelines = await ownPipelines();
  const numbers = [1, 2, 3, 4, 5, 6];
  const at = '{database_name}.{ai_schema_name}.ai_counts';
  pipelines.define({
    'datasets/all.yaml': {
      datalake: { sources: ['numbers', 'copy'].map((id) => ({ id, format: 'ICEBERG', loadtype: 'Insert' })) },
    },
    'catalog/catalog_ai_counts.yaml': {
      ai_counts: {
        create: { features: { n: 'integer' } },
        update: Object.fromEntries(
          numbers.map((n) => [`add_${n}`, { statement: `insert into ${at} values (${n}); select pg_sleep(0.7)` }]),
        ),
      },
    },
    'pipeline/pipeline_counts.yaml': { counts: { id: 'counts', nodes: ['ai_counts'] } },
  });
  await outsideSql(runsDatabaseOf(pipelines.server), 'SELECT');
  const loads = numbers.map((n) => [
    `t${n}`,
    { type: 'sql', after: n > 1 ? `t${n - 1}` : [], table: 'numbers', mode: 'append', sql: `SELECT ${n} AS n` },
  ]);
  const copy = { type: 'etl', after: 't6', source: 'numbers', destination: 'copy', steps: 'initial' };
  const runs = [
    await pipelines.start({ ...Object.fromEntries(loads), copy }),
    await pipelines.space.client.startRun('counts'),
  ];

  let kills = 0;
  const hasEnded = async ({ id }) => (await pipelines.space.client.run(id)).endedAt;
  for (; kills < 8 && !(await hasEnded(runs[0])); kills++) {
    await sleep(1300 + 350 * kills);
    pipelines = await restarted(pipelines);
  }
  expect(kills).toBeGreaterThan(1);
  for (const run of runs) expect((await pipelines.finish(run)).state).toBe('succeeded');
  for (const table of ['numbers', 'copy'])
    expect((await pipelines.space.cells(table, 'ORDER BY n')).flat()).toEqual(numbers.map(String));
  expect((await outsideSql(runsDatabaseOf(pipelines.server), 'SELECT n FROM ai.ai_counts ORDER BY n')).flat()).toEqual(
    numbers.map(String),
  );
}, 180_000);

test('a schedule runs its latest missed slot once; a command without a server starts none', async () => {
  let pipelines = await ownPipelines({ env: { PORT_PASSWORD: 'open-sesame' } });
  const { log } = await pipelines.succeed({ type: 'bash', command: 'echo "${PORT_PASSWORD} [$PORT_PASSWORD]"' });
  expect(log).toBe('*** []\n');

  const idle = { tasks: { rest: { type: 'dummy' } } };
  pipelines.define({
    'often.yaml': { ...idle, schedule: '* * * * * *' },
    'single.yaml': { ...idle, schedule: '@once' },
  });
  const datesOf = async (pipeline) =>
    (await pipelines.space.client.runs({ pipeline })).map(({ date }) => Date.parse(date));
  await eventually(async () => expect(await datesOf('often')).not.toEqual([]));
  await pipelines.server.stop();
  const stoppedAt = Date.now();
  await sleep(2000);
  const { stdout } = await lakegate(['pipeline', 'runs', '--json', '--data-dir', pipelines.server.dataDir], {
    PIPELINES_DIR: pipelines.folder,
  });
  expect(JSON.parse(stdout).filter(({ date }) => Date.parse(date) > stoppedAt)).toEqual([]);
  const missedUntil = Date.now() - 1000;

  pipelines = await restarted(pipelines);
  await eventually(async () => expect((await datesOf('often'))[0]).toBeGreaterThan(missedUntil));
  expect((await datesOf('often')).filter((date) => date > stoppedAt && date < missedUntil)).toEqual([]);
  expect(await datesOf('single')).toHaveLength(1);
});

test('a pipeline that uses its date runs each slot that an outage has cost it, but none of a pause', async () => {
  let pipelines = await ownPipelines();
  const dated = { schedule: '*/4 * * * * *', tasks: { say: { type: 'bash', command: 'bash ./say.sh' } } };
  pipelines.define({ 'say.sh': 'echo $LAKEGATE_TIME', 'dated.yaml': dated });
  const slots = async () =>
    (await pipelines.space.client.runs({ pipeline: 'dated' })).map(({ date }) => Date.parse(date) / 4000).reverse();
  const untilRunAfter = (time) => eventually(async () => expect((await slots()).at(-1)).toBeGreaterThan(time / 4000));
  await untilRunAfter(0);
  await pipelines.server.stop();
  await sleep(9000);
  const backAt = Date.now();
  pipelines = await restarted(pipelines);
  await untilRunAfter(backAt);
  pipelines.define({ 'dated.yaml': { ...dated, paused: true } });
  await sleep(9000);
  const before = await slots();
  expect(before).toEqual(before.map((_, index) => before[0] + index));

  const resumedAt = Date.now();
  pipelines.define({ 'dated.yaml': dated });
  await untilRunAfter(resumedAt);
  expect((await slots())[before.length]).toBeGreaterThan(resumedAt / 4000);
}, 180_000);

test('output past the limit loses its middle', async () => {
  const pipelines = await ownPipelines({ env: { TASK_LOG_MB: '0.01' } });
  const { log } = await pipelines.succeed({ type: 'bash', command: 'printf "\\0\\xff"; seq 200000' });
  expect(log).toMatch(/^\ufffd\ufffd1\n2\n[^]*characters left out\][^]*\n200000\n$/);
  expect(log.length).toBeLessThan(80_000);
  const [, last] = /(\d+)\n\[\d+ characters left out/.exec(log)!;
  expect(log).toContain(`\n${Number(last) - 1}\n${last}\n[`);
});
