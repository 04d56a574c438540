import { spawn } from 'node:child_process';
import pg from 'pg';
import {
  cleanUp,
  eventually,
  lines,
  outsideSql,
  s3Environment,
  serviceEnvironment,
  stack,
  stoppedAddress,
  systemPipelines,
  systemStorage,
  uniqueName,
} from '@lakegate/testing';

let pipelines, space;
beforeAll(async () => {
  pipelines = await systemPipelines();
  ({ space } = pipelines);
});

test('the same SQL pipeline gives the same tables on DuckDB and on Trino', async () => {
  const schema = uniqueName();
  const rows = [
    '1,Sète,10,1.25,2024-03-01,2024-03-01T08:00:00.123456Z',
    '2,Sète,9007199254740993,,2024-03-02,',
    '3,,30,0.5,2024-04-01,2024-04-01T23:59:59Z',
  ];
  await space.load(
    { 'a.csv': lines('id,port,kg,price,day,seen', ...rows) },
    { dataset: schema, table: `${schema}.landings`, key: ['id'], types: { price: 'DECIMAL(9,2)' } },
  );
  await space.load({ 'b.csv': lines('id,kg', '1,11') }, { dataset: schema, table: `${schema}.landings` });
  const tasksOn = (engine) => ({
    ports: {
      ...{ type: 'sql', engine, table: `${schema}.${engine}_ports` },
      sql: `SELECT upper(port) AS port, count(*) AS trips, sum(kg) AS kg, sum(price) AS price, max(day) AS day, max(seen) AS seen, {{ params.tag }} AS tag
            FROM ${schema}.landings WHERE day <= DATE '{{ ds }}' GROUP BY 1`,
    },
    history: {
      type: 'sql',
      engine,
      after: 'ports',
      table: `${schema}.${engine}_history`,
      mode: 'merge',
      key: 'port',
      sql: `SELECT port, trips FROM ${schema}.${engine}_ports`,
    },
  });
  const results = {};
  for (const engine of ['duckdb', 'trino']) {
    const run = await pipelines.run(tasksOn(engine), { params: { tag: "it's" } }, { date: '2024-04-01' });
    expect(run.tasks.map(({ state, message }) => (state === 'succeeded' ? state : message))).toEqual([
      'succeeded',
      'succeeded',
    ]);
    const tables = ['ports', 'history'].map((name) => `${schema}.${engine}_${name}`);
    results[engine] = await Promise.all(
      tables.map(async (table) => ({ types: await space.types(table), rows: await space.cells(table, 'ORDER BY 1') })),
    );
    expect(
      (await space.client.lineage(tables[1], { offset: 0, limit: 1 })).upstream.map((step) => step.tables),
    ).toEqual([[tables[0]], [`${schema}.landings`]]);
  }
  expect(results.trino).toEqual(results.duckdb);
  expect(results.trino[0].rows[0]).toEqual([
    'SÈTE',
    '2',
    '9007199254741004',
    '1.25',
    '2024-03-02',
    '2024-03-01 08:00:00.123456+00',
    "it's",
  ]);
  expect(
    await pipelines.fail({
      type: 'sql',
      engine: 'trino',
      table: `${schema}.x`,
      sql: `SELECT 1 / (id - id) AS n FROM ${schema}.landings`,
    }),
  ).toMatch('Trino: Division by zero');
  expect(
    (await space.client.tables({ offset: 0, limit: 1000 })).tables.filter(({ name }) =>
      name.startsWith('lakegate_work.'),
    ),
  ).toEqual([]);
}, 180_000);

test('datasets on S3 are read and written', async () => {
  const [id, storage] = [uniqueName(), await systemStorage()];
  await storage.write(`_test/${id}/in/a.json`, Buffer.from(lines('{"n":1}', '{"n":2}')));
  const source = (name, format, loadtype) => ({
    id: `${id}_${name}`,
    storageid: id,
    path: `/${name}`,
    format,
    loadtype,
  });
  const storages = [{ id, path: `s3a://${s3Environment().BUCKET}/_test/${id}`, filesystem: 'S3' }];
  pipelines.define({
    [`datasets/${id}.yaml`]: {
      datalake: { storages, sources: [source('in', 'JSON', 'Read'), source('out', 'CSV', 'OverWrite')] },
    },
  });
  await pipelines.succeed({
    type: 'etl',
    source: `${id}_in`,
    transformations: [{ InputFileName: { columnName: 'file' } }],
    destination: `${id}_out`,
  });
  const [written] = await storage.list(`_test/${id}/out/`);
  expect(await storage.readText(written)).toBe(lines(...[1, 2].map((n) => `${n},${storages[0].path}/in/a.json`)));
});

test('the role of the runs database cannot enter Lakegate’s own', async () => {
  const { user, password, host, port } = new pg.Client(stack.runsDatabaseUrl);
  await expect(outsideSql({ user, password, host, port, database: 'lakegate' }, 'SELECT')).rejects.toThrow(
    'permission denied',
  );
});

test('with two replicas, each slot of a schedule runs once', async () => {
  const port = (await stoppedAddress()).split(':')[1];
  const env = {
    ...serviceEnvironment('orchestrator'),
    PORT: port,
    PIPELINES_DIR: stack.pipelines,
    TASK_CONCURRENCY: '0',
  };
  const replica = spawn(process.execPath, ['dist/orchestrator.js'], { env, stdio: 'ignore' });
  cleanUp(() => replica.kill());
  await eventually(async () => expect((await fetch(`http://127.0.0.1:${port}/health/ready`)).status).toBe(200));

  const id = uniqueName();
  const definition = { schedule: '*/3 * * * * *', max_active_runs: 9, tasks: { rest: { type: 'dummy' } } };
  pipelines.define({ [`${id}.yaml`]: definition });
  await eventually(async () => expect((await space.client.runs({ pipeline: id })).length).toBeGreaterThan(2));
  pipelines.define({ [`${id}.yaml`]: { ...definition, paused: true } });
  replica.kill();
  const dates = (await space.client.runs({ pipeline: id })).map(({ date }) => date);
  expect(new Set(dates).size).toBe(dates.length);
});
