import { mkdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { azurite, eventually, lines, stack, systemStorage, TestSpace, uniqueName } from '@lakegate/testing';

const space = new TestSpace('local', 'default');
const storage = await systemStorage();
const ROWS = lines('id,port', '1,Kiel', '2,Vigo');

const drop = (path, content) => storage.write(`raw/${path}`, Buffer.from(content));
const keysUnder = async (prefix) => (await storage.list(prefix)).map(({ key }) => key.slice(prefix.length));
const auditOf = (path) =>
  space.query(
    `SELECT file_path, table_name, rows_appended, status FROM ingestion_audit WHERE file_path LIKE 'raw/${path}%' ORDER BY processed_at, file_path`,
  );

/** Waits until the drop folder has taken what lies under the path, and the audit has so many rows for it. */
async function settled(path, rows) {
  await eventually(async () => expect(await storage.list(`raw/${path}/`)).toEqual([]));
  return eventually(async () => {
    const audit = await auditOf(path);
    expect(audit).toHaveLength(rows);
    return audit;
  });
}

/** A drop made now is taken no sooner than any made earlier, so this waits out the quiet time without a clock. */
async function passQuietTime() {
  const name = uniqueName();
  await drop(`${name}/a.csv`, ROWS);
  await settled(name, 1);
}

test.concurrent('dropped files become tables, are archived and audited, and a README stays in force', async () => {
  const name = uniqueName();
  await drop(`${name}/Catches/README.txt`, lines(`Table: ${name}.landings`, 'Primary Key: id'));
  await drop(`${name}/Catches/a.csv`, ROWS);
  await settled(name, 1);
  await drop(`${name}/Catches/b.csv`, lines('id,port', '2,Sète'));
  expect(await settled(name, 2)).toEqual([
    { file_path: `raw/${name}/Catches/a.csv`, table_name: `${name}.landings`, rows_appended: 2, status: 'success' },
    { file_path: `raw/${name}/Catches/b.csv`, table_name: `${name}.landings`, rows_appended: 1, status: 'success' },
  ]);
  expect(await space.cells(`hive.${name}.landings`, 'ORDER BY id')).toEqual([
    ['1', 'Kiel'],
    ['2', 'Sète'],
  ]);
  expect(await keysUnder(`processed/${name}/Catches/`)).toEqual([
    'README.txt',
    'a.csv',
    'b.csv',
    'ingest.json',
    'meta.json',
  ]);
  expect(await keysUnder(`hive/${name}/landings/`)).toContainEqual(expect.stringMatching(/\.parquet$/));
});

test.concurrent('one folder, or none, gives a table of the default schema', async () => {
  const name = uniqueName();
  await drop(`${name}-eu/a.csv`, ROWS);
  await drop(`${name}.csv`, ROWS);
  await eventually(async () =>
    expect((await auditOf(name)).map((row) => row.table_name).sort()).toEqual([`tables.${name}`, `tables.${name}_eu`]),
  );
});

test.concurrent('a rejected file is set aside with its report, and tried once', async () => {
  const name = uniqueName();
  const broken = lines('id,port', '1,Kiel,x');
  await drop(`${name}/a.csv`, broken);
  await settled(name, 1);
  await passQuietTime();
  expect(await auditOf(name)).toMatchObject([{ status: 'failed', rows_appended: 0 }]);
  const aside = (await keysUnder('raw/_rejected/')).find((key) => key.endsWith(`/${name}/a.csv`));
  expect(await storage.readText({ key: `raw/_rejected/${aside}` })).toBe(broken);
  expect(await storage.readText({ key: `raw/_rejected/${aside.split('/')[0]}.txt` })).toContain('a.csv, line 2:');
});

test.concurrent('a slow copy of many files makes one commit', async () => {
  const name = uniqueName();
  for (let n = 0; n < 25; n++) {
    await drop(`${name}/${n}.csv`, lines('t,n', `a,${n}`));
    await sleep(120);
  }
  await settled(name, 25);
  expect((await space.metadata(`tables.${name}`)).snapshots).toHaveLength(1);
});

test.concurrent('an incomplete bundle and a download under way wait', async () => {
  const name = uniqueName();
  const waiting = ['a.csv.part', 'rivers.dbf', 'rivers.shp'];
  for (const file of waiting) await drop(`${name}/${file}`, 'x');
  await passQuietTime();
  expect(await keysUnder(`raw/${name}/`)).toEqual(waiting);
  expect(await auditOf(name)).toEqual([]);
});

// On S3 and Azure a file has no half-written state.
(stack || azurite || process.platform !== 'linux' ? test.skip : test.concurrent)(
  'a half-written file waits, however long its writer pauses',
  async () => {
    const name = uniqueName();
    const folder = join(process.env.LAKEGATE_TEST_DATA_DIR, 'storage', 'raw', name);
    mkdirSync(folder);
    const file = await open(join(folder, 'a.csv'), 'w');
    await file.write('id,kg\n1,12');
    await passQuietTime();
    await file.write('34\n2,5\n');
    await file.close();
    await settled(name, 1);
    expect((await space.query(`FROM ${name}`)).map(({ kg }) => kg)).toEqual([1234, 5]);
  },
);

test('an unfinished job’s files wait, and a stream’s stay with its log', async () => {
  const [job, stream] = [uniqueName(), uniqueName()];
  await drop(`${job}/_temporary/0/part-0.csv`, ROWS);
  await drop(`${stream}/_spark_metadata/0`, 'v1');
  await drop(`${stream}/part-0.csv`, ROWS);
  expect(await settled(stream, 2)).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
  expect(await keysUnder(`raw/${job}/`)).toEqual(['_temporary/0/part-0.csv']);
});
