import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { freshSpace, noticesOf, temporaryFolder } from '@lakegate/testing';
import { zipSync } from 'fflate';

async function parquet(query: string, options = ''): Promise<Buffer> {
  const path = join(temporaryFolder(), 'a.parquet');
  const instance = await DuckDBInstance.create();
  await (await instance.connect()).run(`COPY (${query}) TO '${path}' (FORMAT parquet ${options})`);
  instance.closeSync();
  return readFileSync(path);
}

/** What DuckDB cannot write; `fixtures/make-parquet.py` makes these with PyArrow. */
const fixture = (name: string): Buffer => readFileSync(new URL(`../fixtures/${name}.parquet`, import.meta.url));

test('every type gets an Iceberg type that holds its values', async () => {
  const space = freshSpace();
  const columns = [
    ['255', 'UTINYINT', 'int'],
    ['4294967295', 'UINTEGER', 'long'],
    ['18446744073709551615', 'UBIGINT', 'decimal(20, 0)'],
    ['1.1', 'FLOAT', 'float'],
    ['12.50', 'DECIMAL(4,2)', 'decimal(4, 2)'],
    ['00123', 'VARCHAR', 'string'],
    ['b', "ENUM('a', 'b')", 'string'],
    ['{"a": 1.50}', 'JSON', 'string'],
    ['0e37df36-f698-11e6-8dd4-cb9ced3df976', 'UUID', 'uuid'],
    ['\\xFF', 'BLOB', 'binary'],
    ['1 month 2 days 00:00:03', 'INTERVAL', 'string'],
    ['12:00:00.5', 'TIME', 'time'],
    ['2024-03-15 12:00:00.123456', 'TIMESTAMP_NS', 'timestamp'],
    ['2024-03-15 12:00:00.123456789', 'TIMESTAMP_NS', 'string'],
    ['2024-03-15 12:00:00+00', 'TIMESTAMPTZ', 'timestamptz'],
    ['{a=[18446744073709551615]}', 'MAP(VARCHAR, UBIGINT[])', { value: { element: 'decimal(20, 0)' } }],
    ["[{'a b': 255}, NULL]", 'STRUCT("a b" UTINYINT)[]', { element: { fields: [{ name: 'a b', type: 'int' }] } }],
  ] as const;
  const values = columns.map(([value, type], index) => `$$${value}$$::${type} AS v${index}`);
  const ingestion = await space.load({ 'a.parquet': await parquet(`SELECT ${values.join()}`) });
  expect(Object.values(await space.types())).toMatchObject(columns.map(([, , type]) => type));
  expect(await space.cells()).toEqual([columns.map(([value]) => value)]);
  expect(noticesOf(ingestion)).toContain('has times with nanoseconds in column "v13"');
});

test('INT96, decimals past 38 digits, the null type and names that are alike survive', async () => {
  const space = freshSpace();
  await space.load({ 'a.parquet': fixture('rare-types') });
  expect(await space.types()).toMatchObject({ far: 'timestamp', fine: 'string', wide: 'string', roomy: 'double' });
  expect(Object.keys(await space.types()).slice(-3)).toEqual(['none', 'NONE_2', 'file_row_number']);
  expect(await space.cells()).toEqual([
    [
      '9999-12-31 23:59:59',
      '1970-01-01 00:00:00.000000001',
      `-${'9'.repeat(40)}.05`,
      '100.25',
      '[0.5, 0]',
      null,
      '1',
      '7',
    ],
  ]);
});

test('GeoParquet geometries become WKT, last', async () => {
  const space = freshSpace();
  const crs = { id: { authority: 'EPSG', code: 2154 } };
  const geo = { primary_column: 'shape', columns: { shape: { encoding: 'WKB', crs, bbox: [1, 2.5, 1, 2.5] } } };
  const query = "SELECT st_aswkb('POINT (1 2.5)'::GEOMETRY) AS shape, 1 AS n";
  await space.load({ 'a.parquet': await parquet(query, `, KV_METADATA {geo: '${JSON.stringify(geo)}'}`) });
  expect(await space.cells()).toEqual([['1', 'POINT (1 2.5)']]);
  expect((await space.metadata())!.properties).toMatchObject({ 'geo.crs': 'EPSG:2154', 'geo.bounds': '[1,2.5,1,2.5]' });
});

test('a value that does not fit the table is named by its row number', async () => {
  const space = freshSpace();
  await space.load({ 'a.parquet': await parquet('SELECT 1 AS n') });
  const errors = await space.refused({ 'b.parquet': await parquet("SELECT unnest(['2', '3', 'x']) AS n") });
  expect(errors[0]).toMatchObject({ file: 'b.parquet', line: 3, column: 'n', value: 'x' });
});

test('a file that is cut off, damaged in the middle, or not Parquet is refused', async () => {
  const whole = await parquet('SELECT md5(range::VARCHAR) AS text FROM range(20000)', ', ROW_GROUP_SIZE 4096');
  const damaged = Buffer.from(whole).fill(0xff, whole.length >> 1, (whole.length >> 1) + 5000);
  for (const content of [whole.subarray(0, -100), damaged, fixture('null-map-key'), 'a,b\n1,2\n', '']) {
    expect(await freshSpace().refused({ 'a.parquet': content })).toMatchObject([
      { code: 'unreadable', file: 'a.parquet' },
    ]);
  }
});

test('early days in Spark’s legacy calendar are refused', async () => {
  const [own, legacy] = [freshSpace(), `, KV_METADATA {'org.apache.spark.version': '2.4.8'}`];
  for (const value of [`DATE '1500-01-01'`, `[TIMESTAMP '1850-01-01']`])
    expect(await own.refused({ 'a.parquet': await parquet(`SELECT ${value} AS day`, legacy) })).toMatchObject([
      { code: 'legacy-calendar', column: 'day' },
    ]);
  const content = await parquet(`SELECT DATE '1850-01-01' AS day`, legacy);
  await own.load({ 'a.parquet': content });
});

test('a job’s output gives the rows that Spark would read, also from an archive and after a rebuild', async () => {
  const [stray, first, second] = await Promise.all([666, 1, 2].map((id) => parquet(`SELECT ${id} AS id`)));
  const files = {
    _SUCCESS: Buffer.alloc(0),
    '_temporary/0/attempt_1/year=2023/part-00000.parquet': stray,
    '_staging/part-00000.parquet': stray,
    'year=2023/000000_0': first,
    'year=2023/000001_0': Buffer.alloc(0),
    'year=2024/HIVE_UNION_SUBDIR_1/part-00000.parquet': second,
  };
  for (const commit of [files, { 'a.zip': zipSync(files) }]) {
    const space = freshSpace();
    expect(noticesOf(await space.load(commit))).toContain('Passed over 2 files');
    expect((await space.cli('reprocess', 'tables.data')).status).toBe(0);
    expect((await space.cells('data', 'ORDER BY id')).map(String)).toEqual(['1,2023', '2,2024']);
  }
});

test('a person’s file may start with an underscore, but what only a log explains is refused', async () => {
  const [space, content] = [freshSpace(), await parquet('SELECT 1 AS id')];
  for (const [code, files] of [
    ['stream-output', { 'a.parquet': content, '_spark_metadata/0': 'v1' }],
    ['transactional', { 'base_0000002/000000_0': content }],
    ['unfinished-job', { '_temporary/0/part-0.parquet': content }],
  ])
    expect(await space.refused(files)).toMatchObject([{ code }]);
  expect(
    (await space.load({ 'a.parquet': content, '_b.parquet': await parquet('SELECT 2 AS id') })).tables,
  ).toMatchObject([{ rows: 2 }]);
});

test('a job’s rules end at its folder, and folders named by dates are not Hive’s', async () => {
  const [space, first, second] = [freshSpace(), await parquet('SELECT 1 AS id'), await parquet('SELECT 2 AS id')];
  await space.load({
    'sales/day=1/part-0.parquet': first,
    'sales/day=2/a1-b2_data.0.parq': second,
    'base_20240101/a.parquet': first,
    'ports/_all.csv': 'id\n1\n',
  });
  const tables = ['sales', 'base_20240101', 'ports'];
  expect(await Promise.all(tables.map(async (name) => (await space.cells(`data.${name}`)).length))).toEqual([2, 1, 1]);
});

test('parts that a job has rewritten are not added again, but new partitions and other folders are', async () => {
  const [space, folder] = [
    freshSpace(),
    temporaryFolder({ 'day=1/part-0-a.parquet': await parquet('SELECT 1 AS id') }),
  ];
  const ingest = (from) => space.cli('ingest', from, '--table', 'tables.data');
  const rewrite = async (gone, path, id) => {
    rmSync(join(folder, gone), { recursive: true });
    mkdirSync(join(folder, dirname(path)));
    writeFileSync(join(folder, path), await parquet(`SELECT ${id} AS id`));
    return ingest(folder);
  };
  await ingest(folder);
  await rewrite('day=1', 'day=2/part-0-b.parquet', 2);
  await ingest(temporaryFolder({ 'day=2/part-0-c.parquet': await parquet('SELECT 3 AS id') }));
  const refused = await rewrite('day=2', 'day=2/part-0-d.parquet', 'unnest([2, 4])');
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('where day=2/part-0-b.parquet stood') });
  expect((await space.cells('data', 'ORDER BY id')).map(String)).toEqual(['1,1', '2,2', '3,2']);
});
