import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lines, ownPipelines, uniqueName } from '@lakegate/testing';

let pipelines, space;
beforeAll(async () => {
  pipelines = await ownPipelines();
  ({ space } = pipelines);
  pipelines.define({
    'datasets/0.yaml': {
      datalake: { storages: [{ id: 'Files', path: `${pipelines.folder}/files`, filesystem: 'LOCAL' }] },
    },
  });
});

function dataset(definition) {
  const id = uniqueName('d');
  pipelines.define({
    [`datasets/${id}.yaml`]: { datalake: { sources: [{ id, storageid: 'files', path: `/${id}`, ...definition }] } },
  });
  return id;
}

function csvDataset(files, readoptions = { header: true, inferSchema: true }) {
  const id = dataset({ format: 'CSV', loadtype: 'Read', readoptions });
  pipelines.define(
    Object.fromEntries(Object.entries(files).map(([name, rows]) => [`files/${id}/${name}`, lines(...rows)])),
  );
  return id;
}

/** A dataset whose table is `<database>.shop`, and a function that loads CSV lines into it. */
function shops(definition) {
  const database = uniqueName();
  const destination = dataset({ format: 'DELTA', table: { database, name: 'shop' }, ...definition });
  const task = (...rows) => ({ type: 'etl', source: csvDataset({ 'a.csv': rows }), destination });
  const rows = async (columns = '*') =>
    (await space.cells(`(SELECT ${columns} FROM ${database}.shop)`, 'ORDER BY ALL')).map(String);
  return { destination, table: `${database}.shop`, task, rows, load: (...csv) => pipelines.succeed(task(...csv)) };
}

test('the contract’s Scd1 example', async () => {
  const { load, rows } = shops({ loadtype: 'Scd1', keys: ['id'] });
  const header = 'id,city,shop_oid,created_on,updated_on';
  await load(header, '7,Oslo,a,2024-01-01,2024-01-01', '8,Lima,b,2024-01-01,2024-01-01');
  await load(
    header,
    '7,Bergen,c,2024-03-10,2024-03-10',
    '8,Lima,b,2024-03-10,2024-03-10',
    '9,Pune,d,2024-03-10,2024-03-10',
  );
  expect(await rows()).toEqual([
    '7,Bergen,c,2024-01-01,2024-03-10',
    '8,Lima,b,2024-01-01,2024-01-01',
    '9,Pune,d,2024-03-10,2024-03-10',
  ]);
});

test('the contract’s Scd2 example, under other column names, and a read of the current rows', async () => {
  const writeoptions = { valid_from_column: 'since', valid_to_column: 'till', is_current_column: 'live' };
  const { load, rows, destination } = shops({ loadtype: 'Scd2', keys: ['id'], writeoptions });
  const header = 'id,city,shop_oid,since';
  await load(header, '7,Oslo,a,2024-01-01', '8,Lima,b,2024-03-10', '9,Pune,d,2024-04-01');
  await load(header, '7,Bergen,c,2024-03-10', '8,Cusco,e,2024-03-10', '9,Agra,f,2024-03-10');
  expect(await rows('id, city, shop_oid, since, till, live')).toEqual([
    '7,Bergen,c,2024-03-10,9999-12-31,true',
    '7,Oslo,a,2024-01-01,2024-03-09,false',
    '8,Cusco,e,2024-03-10,9999-12-31,true',
    '9,Pune,d,2024-04-01,9999-12-31,true',
  ]);
  expect((await rows('id, shop_buid'))[0]).toBe(`7,${createHash('sha1').update('7').digest('hex')}`);

  pipelines.define({
    'etl/current.ts': `export default { destination: '${destination}',
      extract: ({ readCurrent }) => ({ shops: readCurrent('${destination}') }),
      transform: ({ shops }, { sql }) => ({ ${destination}: sql('SELECT string_agg(city ORDER BY id) AS cities FROM s', { s: shops }) }) };`,
  });
  const { log } = await pipelines.runId('current', { params: { steps: 'extract_transform' } });
  expect(log).toMatch(/Last run value: 2024-04-01T00:00:00;[^]*Bergen,Cusco,Pune/);
  expect(await rows()).toHaveLength(4);
});

test.each([
  ['OverWrite', {}, ['2,a,y,new']],
  ['Compact', {}, ['2,a,y,new']],
  ['Insert', {}, ['1,a,x,old', '2,a,y,new', '2,a,y,old', '3,b,y,old']],
  ['Upsert', { keys: ['id'] }, ['1,a,x,old', '2,a,y,new', '3,b,y,old']],
  ['OverWritePartition', { partitionby: ['p', 'q'] }, ['2,a,y,new', '3,b,y,old']],
  ['OverWritePartitionDynamic', { partitionby: ['p', 'q'] }, ['1,a,x,old', '2,a,y,new', '3,b,y,old']],
])('the load type %s', async (loadtype, more, expected) => {
  const { load, rows } = shops({ loadtype, ...more });
  await load('id,p,q,v', '1,a,x,old', '2,a,y,old', '3,b,y,old');
  await load('id,p,q,v', '2,a,y,new');
  expect(await rows()).toEqual(expected);
});

test.each(['Upsert', 'Scd1', 'Scd2'])('under %s, a null key matches a null key', async (loadtype) => {
  const { load, rows } = shops({ loadtype, keys: ['a', 'b'] });
  await load('a,b,v', '1,,old', ',1,old');
  await load('a,b,v', '1,,new', '2,2,new');
  if (loadtype !== 'Scd2') expect(await rows('a, b, v')).toEqual(['1,,new', '2,2,new', ',1,old']);
  else
    expect((await rows('a, b, v, is_current')).toSorted()).toEqual([
      ',1,old,true',
      '1,,new,true',
      '1,,old,false',
      '2,2,new,true',
    ]);
});

test('replaceWhere replaces only rows that meet it, and refuses new ones that do not', async () => {
  const { table, load, task, rows } = shops({ loadtype: 'OverWrite', writeoptions: { replaceWhere: 'q = "y"' } });
  await space.load({ 'a.csv': lines('id,q', '1,x', '2,y', '3,') }, { table });
  await load('id,q', '4,y');
  expect(await pipelines.fail(task('id,q', '5,x'))).toMatch('do not meet replaceWhere');
  expect(await rows()).toEqual(['1,x', '3,', '4,y']);
  expect(
    await space.refused({ 'a.csv': lines('id,q', '9,z') }, { table, mode: 'replace', ifSnapshot: '1' }),
  ).toMatchObject([{ code: 'table-changed' }]);
});

test('an upsert refuses a repeated key; reset, sample and skip do what they say', async () => {
  const { load, task, rows } = shops({ loadtype: 'Upsert', keys: ['id'] });
  await load('id,v', '-1,old');
  expect(await pipelines.fail(task('id,v', '1,a', '1,b'))).toMatch('have the key {"id":"1"}');
  await pipelines.succeed({ ...task('id,v', '2,x'), steps: 'skip' });
  expect(await rows()).toEqual(['-1,old']);
  await pipelines.succeed(
    task('id,v', ...Array.from({ length: 4000 }, (_, id) => `${id},x`)),
    {},
    { params: { steps: 'sample' } },
  );
  const sampled = await rows();
  expect(sampled).not.toContain('-1,old');
  expect(Math.abs(sampled.length - 200)).toBeLessThan(120);
});

test('run values come from the destination, or from the request', async () => {
  const { destination, rows } = shops({ loadtype: 'OverWritePartition', partitionby: ['day'] });
  const task = (...csv) => ({
    type: 'etl',
    source: csvDataset({ 'a.csv': ['day,v', ...csv] }),
    where: 'day > to_date(:lastRunValue)',
    destination,
  });
  await pipelines.succeed(task('2024-03-01,first', '2024-03-02,first'));
  await pipelines.succeed(task('2024-03-02,second', '2024-03-03,second'));
  await pipelines.succeed(task('2024-03-01,third'), {}, { params: { last_run_value: '2024-01-01T00:00:00' } });
  expect(await rows()).toEqual(['2024-03-01,third', '2024-03-02,first', '2024-03-03,second']);
});

test('files are read as Spark reads them, and a broken row names its line', async () => {
  const { destination, table } = shops({ loadtype: 'OverWrite' });
  const files = {
    'year=2024/part-0': ['007;1'],
    'year=__HIVE_DEFAULT_PARTITION__/part-0.csv': ['008;2'],
    _SUCCESS: [],
    '.part-0.crc': ['x'],
  };
  await pipelines.succeed({ type: 'etl', source: csvDataset(files, { sep: ';' }), destination });
  expect(await space.query(`FROM ${table} ORDER BY 1`)).toEqual([
    { _c0: '007', _c1: '1', year: 2024 },
    { _c0: '008', _c1: '2', year: null },
  ]);
  const broken = csvDataset({ 'a.csv': ['a,b', ...Array(9).fill('1,2'), '1,2,3'] });
  expect(await pipelines.fail({ type: 'etl', source: broken, destination })).toMatch(/^a\.csv, line 11/);
  expect(await pipelines.fail({ type: 'etl', source: csvDataset({}), destination })).toMatch('has nothing to read');
});

test('a dataset in files is overwritten or added to, by partition, and read back whole', async () => {
  const source = csvDataset({ 'a.csv': ['port,kg', 'Sète/2,1', ',2'] });
  const folder = (id) => join(pipelines.folder, 'files', id);
  const text = dataset({ format: 'CSV', loadtype: 'OverWrite', writeoptions: { header: true, sep: ';' } });
  const parts = dataset({ format: 'PARQUET', loadtype: 'Insert', partitionby: ['port'] });
  const write = (destination) => ({ type: 'etl', source, destination });
  for (let round = 0; round < 2; round++)
    expect((await pipelines.run({ text: write(text), parts: write(parts) })).state).toBe('succeeded');
  expect(readdirSync(folder(text)).map((name) => readFileSync(join(folder(text), name), 'utf8'))).toEqual([
    lines('port;kg', 'Sète/2;1', ';2'),
  ]);

  const { destination, rows } = shops({ loadtype: 'OverWrite' });
  await pipelines.succeed({ type: 'etl', source: parts, destination });
  expect(await rows('port, kg')).toEqual(['Sète/2,1', 'Sète/2,1', ',2', ',2']);
  expect(await pipelines.fail(write(dataset({ format: 'CSV', loadtype: 'OverWrite', path: '/' })))).toMatch(
    'a path of its own',
  );
});
