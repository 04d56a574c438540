import { createHash } from 'node:crypto';
import { freshSpace, layout, lines, noticesOf, systemStorage } from '@lakegate/testing';
import avro from 'avsc';
import parquet from 'parquetjs-lite';
import { buffer } from 'node:stream/consumers';

const FIRST = lines('id,port,kg', '1,Kiel,1.5', '2,Vigo,2.5', '3,Sète,3.5');

/** Follows the metadata as any engine would, with readers that share no code with Lakegate. */
async function filesOf(space) {
  const storage = await systemStorage();
  const bytesOf = async (uri) => buffer(await storage.read({ key: uri.slice(storage.baseUri.length) }));
  const recordsOf = async (uri) => new avro.streams.BlockDecoder().end(await bytesOf(uri)).toArray();
  const metadata = await space.metadata();
  const snapshot = metadata.snapshots.find((one) => one['snapshot-id'] === metadata['current-snapshot-id']);
  const files = [];
  for (const { manifest_path } of await recordsOf(snapshot['manifest-list'])) {
    for (const { status, data_file: file } of await recordsOf(manifest_path)) {
      if (status !== 2) files.push({ ...file, bytes: await bytesOf(file.file_path) });
    }
  }
  return files;
}

async function rowsOf({ bytes }) {
  const cursor = (await parquet.ParquetReader.openBuffer(bytes)).getCursor();
  const rows = [];
  for (let row; (row = await cursor.next());) rows.push(row);
  return rows;
}

const bound = (bounds, id) => bounds.find(({ key }) => key === id).value;

test('a merge updates by key with position deletes, and the Parquet reads back independently', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST }, { key: ['id'] });
  const { tables } = await space.load({ 'b.csv': lines('id,port,kg', '2,Bergen,9.25', '4,,0.5') });
  expect(tables).toMatchObject([{ name: 'tables.data', rows: 4, inserted: 1, updated: 1 }]);
  expect(await space.cells('data', 'ORDER BY id')).toEqual([
    ['1', 'Kiel', '1.5'],
    ['2', 'Bergen', '9.25'],
    ['3', 'Sète', '3.5'],
    ['4', null, '0.5'],
  ]);

  const [first, second, deletes] = await filesOf(space);
  expect((await rowsOf(first)).map(({ id, port, kg }) => `${id} ${port} ${kg}`)).toEqual([
    '1 Kiel 1.5',
    '2 Vigo 2.5',
    '3 Sète 3.5',
  ]);
  expect((await rowsOf(second)).map(({ id }) => Number(id))).toEqual([2, 4]);
  expect(deletes.content).toBe(1);
  expect((await rowsOf(deletes)).map(({ file_path, pos }) => [file_path, Number(pos)])).toEqual([[first.file_path, 1]]);
  expect(bound(deletes.lower_bounds, 2147483546).toString()).toBe(first.file_path);
  expect(bound(deletes.upper_bounds, 2147483546).toString()).toBe(first.file_path);
  expect(bound(second.null_value_counts, 2)).toBe(1);
});

test('manifests carry bounds in the specification’s binary form', async () => {
  const space = freshSpace();
  const rows = [
    '-7,Alpha and much more text,-0.5,1969-12-31,2024-01-01T01:00:00.5+01:00,-1.28',
    '300,Ωμέγα and much more text,8,1970-01-03,2024-01-02T00:00:00Z,1.28',
  ];
  await space.load({ 'a.csv': lines('n,t,x,d,at,m', ...rows) }, { types: { m: 'decimal(9,2)' } });
  const [{ lower_bounds, upper_bounds }] = await filesOf(space);
  const both = (id, read) => [lower_bounds, upper_bounds].map((bounds) => read(bound(bounds, id)));
  expect(both(1, (bytes) => bytes.readBigInt64LE())).toEqual([-7n, 300n]);
  expect(both(2, String)).toEqual(['Alpha and much m', 'Ωμέγα and much n']);
  expect(both(3, (bytes) => bytes.readDoubleLE())).toEqual([-0.5, 8]);
  expect(both(4, (bytes) => bytes.readInt32LE())).toEqual([-1, 2]);
  expect(both(5, (bytes) => bytes.readBigInt64LE())).toEqual([1704067200500000n, 1704153600000000n]);
  expect(both(6, (bytes) => bytes.toString('hex'))).toEqual(['80', '0080']);
});

test('the last row of a key wins, across files, and the repeats are counted', async () => {
  const space = freshSpace();
  const files = { 'a.csv': lines('a,b,v', '1,x,one', '1,y,two', '1,x,three'), 'b.csv': lines('a,b,v', '1,y,four') };
  expect(noticesOf(await space.load(files, { key: ['A', 'b'] }))).toContain('same key as 2 rows');
  await space.load({ 'c.csv': lines('a,b,v', '1,x,five') });
  expect(await space.load({ 'd.csv': lines('a,b,v', '1,x,six') })).toMatchObject({ tables: [{ rows: 2, updated: 1 }] });
  expect((await space.query('FROM data ORDER BY b')).map(({ v }) => v)).toEqual(['six', 'four']);
});

test('columns that a file lacks keep their stored values, and new ones are added', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST }, { key: ['id'] });
  await space.load({ 'b.csv': lines('CREW,KG,Id', '4,,1', '6,7,9') });
  expect(await space.query('FROM data WHERE id IN (1, 2, 9) ORDER BY id')).toEqual([
    { id: 1, port: 'Kiel', kg: null, CREW: 4 },
    { id: 2, port: 'Vigo', kg: 2.5, CREW: null },
    { id: 9, port: null, kg: 7, CREW: 6 },
  ]);
});

test('append adds every row, and replace keeps only the new ones', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST }, { key: ['id'] });
  expect(await space.load({ 'a.csv': FIRST }, { mode: 'append' })).toMatchObject({
    tables: [{ rows: 6, inserted: 3 }],
  });
  expect(await space.load({ 'a.csv': lines('id,kg', '1,0') })).toMatchObject({ tables: [{ rows: 5, updated: 1 }] });
  await space.load({ 'a.csv': lines('kg,id', '8,007') }, { mode: 'replace' });
  expect(await space.query('FROM data')).toEqual([{ kg: 8, id: '007' }]);
  expect(await space.types()).toEqual({ kg: 'double', id: 'string' });
});

test('a supplier may merge, but not replace, whoever asks for it', async () => {
  const supplier = freshSpace().as('supplier');
  await supplier.load({ 'a.csv': FIRST });
  await expect(supplier.commit({ 'a.csv': FIRST }, { mode: 'replace' })).rejects.toMatchObject({ status: 403 });
  await expect(supplier.commit({}, { table: 'tables.data', reprocess: true })).rejects.toMatchObject({ status: 403 });
  expect(await supplier.refused({ 'README.txt': 'Load mode: replace' })).toMatchObject([{ code: 'forbidden' }]);
  expect(await supplier.refused({ 'b.csv': FIRST }, { key: ['id'], mode: 'scd2' })).toMatchObject([
    { code: 'forbidden' },
  ]);
  expect(await supplier.refused({ 'b.csv': FIRST, 'README.txt': 'Load mode: replace' })).toMatchObject([
    { code: 'forbidden' },
  ]);
});

test('commits of one dataset apply in the order sent, and each keeps its original', async () => {
  const space = freshSpace();
  const started = [];
  for (let n = 1; n <= 6; n++)
    started.push(await space.start({ 'a.csv': lines('id,n', `0,${n}`, `${n},${n}`) }, { key: ['id'] }));
  for (const ingestion of started) expect(await space.finish(ingestion)).toMatchObject({ status: 'succeeded' });
  expect((await space.query('FROM data ORDER BY id')).map(({ n }) => n)).toEqual([6, 1, 2, 3, 4, 5, 6]);

  const storage = await systemStorage();
  const kept = await storage.list(`_lakegate/${space.organization}/${space.space}/originals/`);
  const originals = [...kept, { key: `${layout.main({ ...space, rootDir: 'data' })}a.csv` }];
  const firstRows = await Promise.all(originals.map(async (object) => (await storage.readText(object)).split('\n')[1]));
  expect(firstRows.sort()).toEqual(['0,1', '0,2', '0,3', '0,4', '0,5', '0,6']);
});

test('20 commits at once, of different datasets, into one new table lose no row', async () => {
  const space = freshSpace();
  const commit = (n) =>
    space.load({ 'a.csv': lines('id,t', `${n},x`) }, { dataset: `set${n}`, table: 'shared.rows', key: ['id'] });
  const ids = Array.from({ length: 20 }, (_, id) => id);
  await Promise.all(ids.map(commit));
  expect(await space.query('SELECT list(id ORDER BY id) AS ids FROM hive.shared.rows')).toEqual([{ ids }]);
});

test('an organization that skips validation is archived even if its table cannot be made', async () => {
  const space = freshSpace('skipped');
  expect(await space.load({ 'a.csv': FIRST })).toMatchObject({ tables: [{ rows: 3 }] });
  const failed = await space.commit({ 'b.csv': lines('id,port,kg', '1,2,3,4') });
  expect(failed).toMatchObject({ status: 'failed', errors: [{ file: 'b.csv', line: 2 }] });
  expect(failed.stages.map(({ stage }) => stage)).not.toContain('validation');
  expect(await (await systemStorage()).stat(`skipped/${space.space}/data/b.csv`)).toBeDefined();
});

test('a snapshot deletes the keys that it lacks, and leaves equal rows where they are', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST }, { key: ['id'] });
  const { tables } = await space.load({ 'a.csv': lines('id,kg', '1,1.5', '3,9', '4,4') }, { mode: 'snapshot' });
  expect(tables).toMatchObject([{ rows: 3, inserted: 1, updated: 1, deleted: 1 }]);
  expect(await space.cells('data', 'ORDER BY id')).toEqual([
    ['1', 'Kiel', '1.5'],
    ['3', 'Sète', '9.0'],
    ['4', null, '4.0'],
  ]);
  expect((await filesOf(space)).map(({ record_count }) => record_count)).toEqual([3, 2, 2]);
});

test('a snapshot quarantines nothing, since that would delete the row’s key', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST }, { key: ['id'] });
  const errors = await space.refused(
    { 'a.csv': lines('id,kg', '1,1', '2,oops') },
    { mode: 'snapshot', onError: 'quarantine' },
  );
  expect(errors.at(-1).message).toContain('a snapshot would delete');
});

test('copy-on-write leaves no delete file', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': FIRST, 'README.txt': lines('Primary Key: id', 'Merge mode: copy-on-write') });
  await space.load({ 'b.csv': lines('id,kg', '2,9') });
  const files = await filesOf(space);
  expect(files.map(({ content, record_count }) => [content, record_count])).toEqual([
    [0, 1],
    [0, 2],
  ]);
});

test.each([
  ['snapshot', 'needs a key'],
  ['scd2', 'needs a key'],
  ['overwrite-partition', 'to be partitioned'],
])('%s says what it lacks', async (mode, cause) => {
  expect((await freshSpace().refused({ 'a.csv': FIRST }, { mode }))[0].message).toContain(cause);
});

describe('partitions', () => {
  const days = (...rows) => ({ 'a.csv': lines('id,port,day', ...rows) });
  const STORED = days('1,Kiel,2024-01-05', '2,Kiel,2024-02-05', '3,,1969-12-31', '4,a/b=c,2024-01-06');
  const idsOf = async (space) => (await space.query('FROM data ORDER BY id')).map(({ id }) => id);

  test.each([
    ['overwrite-partition', [3, 4, 5]],
    ['overwrite-partition-dynamic', [2, 3, 4, 5]],
  ])('%s keeps the rows %j', async (mode, ids) => {
    const space = freshSpace();
    await space.load(STORED, { partitionBy: ['Port', 'month(day)'] });
    expect((await filesOf(space)).map(({ partition }) => ({ ...partition }))).toEqual(
      expect.arrayContaining([
        { port: 'Kiel', day_month: 648 },
        { port: null, day_month: -1 },
        { port: 'a/b=c', day_month: 648 },
      ]),
    );
    await expect(space.as('supplier').commit(STORED, { mode })).rejects.toMatchObject({ status: 403 });
    await space.load(days('5,Kiel,2024-01-31'), { mode });
    expect(await idsOf(space)).toEqual(ids);
    expect(await space.refused({ 'copy.csv': STORED['a.csv'] })).toMatchObject([{ code: 'changed-file' }]);
  });

  test.each(['merge', 'overwrite-partition-dynamic', 'scd1'])(
    'under %s, a key that moves is there once',
    async (mode) => {
      const space = freshSpace();
      await space.load({ ...STORED, 'README.txt': lines('Primary Key: id', 'Partition by: year(day), port') });
      await space.load(days('1,Vigo,2030-01-01'), { mode });
      expect(await space.query('SELECT port FROM data WHERE id = 1')).toEqual([{ port: 'Vigo' }]);
    },
  );

  test('an archived README does not bring an earlier partitioning back', async () => {
    const space = freshSpace();
    await space.load({ ...STORED, 'README.txt': 'Partition by: year(day)' });
    await space.load({}, { table: 'tables.data', mode: 'compact', partitionBy: ['month(day)'] });
    await space.load(days('5,Kiel,2024-02-01'), { mode: 'overwrite-partition' });
    expect(await idsOf(space)).toEqual([1, 3, 4, 5]);
    expect(await space.query('SELECT (SELECT count(*) FROM hive.data) AS n FROM data WHERE id = 5')).toEqual([
      { n: 4 },
    ]);
  });

  test('a query and a merge open only the files that can hold their rows', async () => {
    const space = freshSpace();
    await space.load(STORED, { key: ['id'], partitionBy: ['day(day)'] });
    const storage = await systemStorage();
    const { file_path } = (await filesOf(space)).find(({ partition }) => partition.day_day === -1);
    const idsWhere = async (where) =>
      (await space.query(`SELECT id FROM data d WHERE ${where} ORDER BY id`)).map(({ id }) => id);
    expect(await idsWhere("day < DATE '1970-01-01' AND d.id IN (3, 4)")).toEqual([3]);
    expect(await idsWhere("id > 2.5 AND day <= '2024-01-06 12:00'::TIMESTAMP")).toEqual([3, 4]);
    await storage.remove({ key: file_path.slice(storage.baseUri.length) });
    expect(await idsWhere("day BETWEEN '2024-01-05' AND '2024-01-06'")).toEqual([1, 4]);
    expect(await idsWhere("port = 'Kiel'")).toEqual([1, 2]);
    expect((await space.load(days('2,Vigo,2024-02-05'))).tables).toMatchObject([{ updated: 1 }]);
  });

  test.each([
    [['nothing'], 'Name one of'],
    [['month(port)'], 'is VARCHAR'],
    [['day', 'year(day)'], 'twice'],
  ])('%j is refused', async (partitionBy, cause) => {
    expect((await freshSpace().refused(STORED, { partitionBy }))[0].message).toContain(cause);
  });

  test('too many are refused before anything moves, and their column cannot go', async () => {
    const space = freshSpace();
    const many = { 'a.csv': lines('id,t', ...Array.from({ length: 10_001 }, (_, id) => `${id},x`)) };
    expect(await space.refused(many, { partitionBy: ['id'] })).toMatchObject([{ code: 'limit' }]);
    await space.load(STORED, { partitionBy: ['id'] });
    expect(await space.refused({ 'b.csv': lines('id,port', '1.5,x') })).toMatchObject([{ code: 'partitioning' }]);
  });
});

test('keys longer than any statistic still find their rows', async () => {
  const space = freshSpace();
  const rows = (n) => ({ 'a.csv': lines('k,n', `${'é'.repeat(400)}z,${n}`, `${'\u{10ffff}'.repeat(100)},${n}`) });
  await space.load(rows(1), { key: ['k'] });
  expect((await space.load(rows(2))).tables).toMatchObject([{ rows: 2, updated: 2 }]);
});

// On an object store, such a file is fetched only in part.
test('a merge into a large file keeps the columns that the batch lacks', async () => {
  const space = freshSpace();
  const text = (id) => createHash('sha512').update(String(id)).digest('hex');
  const rows = Array.from({ length: 40_000 }, (_, id) => `${id},x${text(id)},${id % 7},1`);
  await space.load({ 'a.csv': ['id,text,kept,kg', ...rows].join('\n') }, { key: ['id'] });
  const { tables } = await space.load({ 'b.csv': lines('id,text,kg', '39999,new,2', '40000,new,3') });
  expect(tables).toMatchObject([{ rows: 40_001, inserted: 1, updated: 1 }]);
  expect((await space.cells('data', 'WHERE kg > 1 ORDER BY id')).map(String)).toEqual([
    '39999,new,1,2',
    '40000,new,,3',
  ]);
});
