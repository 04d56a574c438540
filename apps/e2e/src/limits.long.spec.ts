import { gzipSync } from 'node:zlib';
import { lines, ownServer, temporaryFolder } from '@lakegate/testing';
import { zipSync } from 'fflate';

// A refusal that took the input in whole would end this server, or outlast the test's time limit.
const server = await ownServer({
  nodeArgs: ['--max-old-space-size=384'],
  env: { ENGINE_MEMORY_MB: '256', QUERY_TIMEOUT_SECONDS: '6', QUERY_MEMORY_MB: '256' },
});
const space = server.space();

const MB = 1 << 20;
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const zipOf = (names, content) => zipSync(Object.fromEntries(names.map((name) => [name, content])), { level: 0 });
const gzipBomb = () => Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(10 * MB, 'a\n'))));

/** A zip whose directory says that each member unpacks to 4 GB from 10 MB, which is within the ratio. */
function overlappingZip() {
  const zip = Buffer.from(zipOf(['padding.bin'], Buffer.alloc(220 * MB)));
  const members = Buffer.from(
    zipOf(
      numbered(26, (n) => `${n}.csv`),
      Buffer.alloc(0),
    ),
  );
  const directory = members.subarray(members.indexOf('PK\x01\x02'));
  const start = zip.lastIndexOf('PK\x01\x02');
  for (let at = 0; at >= 0; at = directory.indexOf('PK\x01\x02', at + 1)) {
    directory.writeUInt16LE(8, at + 10);
    directory.writeUInt32LE(10e6, at + 20);
    directory.writeUInt32LE(4e9, at + 24);
  }
  directory.writeUInt32LE(start, directory.length - 6);
  return Buffer.concat([zip.subarray(0, start), directory]);
}

test.each([
  ['a CSV line', 'a.csv', () => `a,b\n1,2\n3,"${'x'.repeat(100 * MB)}`, 'more than 32 MB'],
  ['a JSON record', 'a.jsonl', () => `{"a":"${'x'.repeat(100 * MB)}"}`, 'more than 32 MB'],
  ['CSV columns', 'a.csv', () => lines(numbered(100_000, (n) => `c${n}`).join()), 'more than 4096 columns'],
  [
    'a JSON object with two lists',
    'a.json',
    () => JSON.stringify({ data: Array(40).fill({ a: 'x'.repeat(MB) }), included: [{ b: 1 }] }),
    'has several lists of objects ("data", "included"), so it is one row of more than 32 MB',
  ],
  ['JSON columns', 'a.jsonl', () => numbered(500_000, (n) => `{"c${n}":1}`).join('\n'), 'more than 4096 columns'],
  ['nesting', 'a.jsonl', () => `{"a":${'['.repeat(MB)}${']'.repeat(MB)}}`, 'more than 32 levels'],
  ['the nesting of metadata', 'meta.json', () => `{"a":${'['.repeat(MB)}${']'.repeat(MB)}}`, 'more than 32 levels'],
  ['a README', 'README.txt', () => 'words\n'.repeat(2 * MB), 'larger than 8 MB'],
  ['the packing ratio', 'a.csv.gz', gzipBomb, 'more than 500 times'],
  ['the unpacked size', 'a.zip', overlappingZip, 'more than 100 GB'],
  [
    'tables',
    'a.zip',
    () =>
      zipOf(
        numbered(501, (n) => `t${n}/a.csv`),
        Buffer.from('a\n1'),
      ),
    'more than 500 tables',
  ],
])('the limit on %s is refused by name', async (_limit, name, content, cause) => {
  expect(await space.refused({ [name]: content() })).toMatchObject([
    { code: 'limit', message: expect.stringContaining(cause) },
  ]);
});

test('the limit on files counts those inside archives', async () => {
  const half = (prefix) =>
    zipOf(
      numbered(50_001, (n) => `${prefix}${n}.bin`),
      Buffer.alloc(0),
    );
  expect(await space.refused({ 'a.zip': half('a'), 'b.zip': half('b') })).toMatchObject([
    { code: 'limit', file: 'b.zip', message: expect.stringContaining('more than 100,000 files') },
  ]);
});

test('thousands of files are loaded without their text staying in memory', async () => {
  const content = lines(
    'number_of_the_sample,name_of_the_station',
    ...numbered(300, (n) => `${n},${'Σ'.padEnd(220, 'x')}`),
  );
  const folder = temporaryFolder(Object.fromEntries(numbered(3000, (n) => [`${n}.csv`, content])));
  const { stdout } = await space.cli('ingest', folder, '--table', 'tables.samples', '--json');
  expect(JSON.parse(stdout).tables).toMatchObject([{ rows: 900_000 }]);
}, 120_000);

test('a table too wide for the engine’s memory is refused with the setting to raise', async () => {
  const row = (letter: string): string => numbered(4096, (n: number) => letter + n).join();
  expect(await space.refused({ 'a.csv': lines(row('c'), ...Array<string>(500).fill(row('v'))) })).toMatchObject([
    { code: 'memory', message: expect.stringContaining('ENGINE_MEMORY_MB') },
  ]);
});

test('a query past its time or memory is stopped, and the next one runs', async () => {
  const endless = 'SELECT sum(hash(a.range + b.range)) FROM range(1e7::INT) a, range(1e7::INT) b';
  await expect(space.query(endless)).rejects.toThrow(/stopped after/);
  // On a slow machine the time limit comes first.
  const hungry = [
    'SELECT length(repeat(range::VARCHAR, 900_000_000)) FROM range(3)',
    'SELECT len(list(range)) FROM range(1e9::INT)',
  ];
  await Promise.all(hungry.map((sql) => expect(space.query(sql)).rejects.toThrow(/MB of memory|stopped after/)));
  await expect(space.query(`SELECT ${'('.repeat(100_000)}1${')'.repeat(100_000)}`)).rejects.toMatchObject({
    status: 400,
  });
  expect(await space.query('SELECT 1 AS n')).toEqual([{ n: 1 }]);
});

test('after all that, the server loads a file', async () => {
  expect((await space.load({ 'a.csv': lines('t,n', 'a,1') })).tables).toMatchObject([{ rows: 1 }]);
});
