import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { lakegate, lines, noticesOf, ownServer, temporaryFolder } from '@lakegate/testing';

const folder = temporaryFolder();
const file = join(folder, 'backup.tar');
const catches = (...rows) => ({ 'catches.csv': lines('id,port', ...rows) });
const note = (n) => ({ [`${n}.csv`]: lines('text,n', `note,${n}`) });
let original, answers, firstSnapshot;
const underWay = [];

const ask = async (space) => ({
  now: await space.cells('catches', 'ORDER BY id'),
  then: await space.cells(`catches AT (VERSION => ${firstSnapshot})`, 'ORDER BY id'),
  found: await (await space.fetch('/api/v1/spaces/local/default/document?dataset=catches')).json(),
  hits: (await space.cli('search', 'catches')).stdout,
});
const listing = (path) => execFileSync('find', [path, '-printf', '%p %s %T@\n'], { encoding: 'utf8' });

beforeAll(async () => {
  original = await ownServer();
  const space = original.space();
  await space.load(catches('1,Oslo', '2,Bodø'), { dataset: 'catches', key: ['id'] });
  firstSnapshot = (await space.client.history('tables.catches'))[0].snapshot;
  await space.load(catches('2,Vadø', '3,Moss'), { dataset: 'catches' });
  answers = await ask(space);
  expect(answers).toMatchObject({ then: { length: 2 }, hits: expect.stringContaining('catches') });

  let backedUp;
  for (let n = 0; n < 3; n++) underWay.push(await space.start(note(n), { dataset: 'notes' }));
  const backingUp = lakegate(['backup', file, '--data-dir', original.dataDir]).then((result) => (backedUp = result));
  while (!backedUp && underWay.length < 12)
    underWay.push(await space.start(note(underWay.length), { dataset: 'notes' }));
  expect(await backingUp).toMatchObject({ status: 0, stderr: '' });
  await original.stop('SIGKILL');
});

async function expectSameLake(dataDir, acknowledged) {
  const untouched = listing(original.dataDir);
  const server = await ownServer({ dataDir });
  const space = server.space();
  expect(await ask(space)).toEqual(answers);

  const known = new Set((await space.client.ingestions()).map(({ id }) => id));
  const held = underWay.filter(({ id }) => known.has(id));
  expect(held.length).toBeGreaterThanOrEqual(acknowledged);
  for (const ingestion of held) expect(await space.finish(ingestion)).toMatchObject({ status: 'succeeded' });
  expect((await space.query('FROM notes')).map(({ n }) => n)).toEqual([...held.keys()]);
  expect(noticesOf(await space.load(note(0), { dataset: 'notes' }))).toContain('was skipped');

  await space.load(catches('3,Alta', '4,Rena'), { dataset: 'catches' });
  await space.load({}, { dataset: 'catches', table: 'tables.catches', reprocess: true });
  expect((await space.cells('catches', 'ORDER BY id')).join(' ')).toBe('1,Oslo 2,Vadø 3,Alta 4,Rena');
  expect(listing(original.dataDir)).toBe(untouched);
  return server;
}

test('a backup of a running server, restored elsewhere, answers the same queries and takes further commits', async () => {
  const dataDir = join(folder, 'restored');
  const restored = await lakegate(['restore', file, '--data-dir', dataDir]);
  expect(restored).toMatchObject({ status: 0, stderr: expect.stringContaining(`make ${original.dataDir} a link`) });
  expect([file, dataDir, join(dataDir, 'secrets.json')].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0]);

  const server = await expectSameLake(dataDir, 3);
  const refusal = await server.space().fetch('/iceberg/v1/config?warehouse=local/default');
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining('was moved')]);
  const { snapshotUrl } = JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8'));
  expect((await fetch(snapshotUrl, { method: 'POST' })).status).toBe(401);
  await server.stop('SIGKILL');
});

test('a damaged backup is refused by name, and nothing is overwritten', async () => {
  const bytes = readFileSync(file);
  const altered = (text) => Buffer.from(bytes).fill('X', bytes.lastIndexOf(text), bytes.lastIndexOf(text) + 1);
  const restore = async (content) => {
    const place = temporaryFolder({ 'damaged.tar': content });
    const { status, stderr } = await lakegate(['restore', join(place, 'damaged.tar'), '--data-dir', join(place, 'd')]);
    expect([status, readdirSync(place)]).toEqual([1, ['damaged.tar']]);
    return stderr;
  };
  expect(await restore(bytes.subarray(0, 100_000))).toMatch(/damaged\.tar is not a whole .* (cut short|ends at) /);
  expect(await restore(altered('id,port\n2,Vadø'))).toMatch(/has changed in storage\/\S+catches\.csv/);
  expect(await restore(altered('secrets.json"'))).toContain('lakegate-backup.json was altered');

  const [again, over] = await Promise.all(
    ['backup', 'restore'].map((command) => lakegate([command, file, '--data-dir', original.dataDir])),
  );
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('exists') });
  expect(over).toMatchObject({ status: 2, stderr: expect.stringContaining('is not empty') });
});

test('a plain copy of the folder finishes the commits that were under way', async () => {
  const dataDir = join(folder, 'copied');
  execFileSync('cp', ['-a', original.dataDir, dataDir]);
  await (await expectSameLake(dataDir, underWay.length)).stop('SIGKILL');
});

test('a stopped folder is backed up too, and a link at its old path opens a moved one to other engines', async () => {
  const [second, dataDir] = [join(folder, 'second.tar'), join(folder, 'moved')];
  expect(await lakegate(['backup', second, '--data-dir', join(folder, 'copied')])).toMatchObject({ status: 0 });
  expect(await lakegate(['restore', second, '--check'])).toMatchObject({ status: 0 });
  mkdirSync(dataDir);
  expect(await lakegate(['restore', second, '--data-dir', dataDir])).toMatchObject({ status: 0 });
  rmSync(original.dataDir, { recursive: true });
  symlinkSync(dataDir, original.dataDir);
  // As pruning does to old ingestions.
  rmSync(join(dataDir, 'storage/staging'), { recursive: true });
  // As a copy does that keeps no times: every version changes.
  execFileSync('find', [join(dataDir, 'storage'), '-type', 'f', '-exec', 'touch', '{}', '+']);

  const space = (await ownServer({ dataDir })).space();
  expect(existsSync(new URL((await space.metadata('tables.catches')).snapshots.at(-1)['manifest-list']))).toBe(true);
  await space.load(catches('1,Voss', '4,Rena'), { dataset: 'catches' });
  const reprocess = () => space.commit({}, { dataset: 'catches', table: 'tables.catches', reprocess: true });
  expect(await reprocess()).toMatchObject({ status: 'succeeded', errors: [] });
  expect((await space.cells('catches', 'ORDER BY id')).join(' ')).toBe('1,Voss 2,Vadø 3,Alta 4,Rena');

  writeFileSync(join(dataDir, 'storage/processed/catches/catches.csv'), lines('id,port', '1,Fake', '4,Fake'));
  expect((await reprocess()).errors).toMatchObject([{ code: 'original-lost', file: 'catches/catches.csv' }]);
});

test('a table that skipped validation is reprocessed after its originals’ versions have changed', async () => {
  const server = await ownServer({ env: { SKIP_VALIDATE_ORGANIZATIONS: 'local' } });
  const space = server.space();
  await space.load(catches('1,Oslo', '2,Bodø'), { dataset: 'catches', key: ['id'] });
  await space.load(catches('2,Vadø'), { dataset: 'catches' });
  execFileSync('find', [join(server.dataDir, 'storage'), '-name', 'catches.csv', '-exec', 'touch', '{}', '+']);
  await space.load({}, { dataset: 'catches', table: 'tables.catches', reprocess: true, types: { id: 'VARCHAR' } });
  expect(await space.query('FROM catches ORDER BY id')).toEqual([
    { id: '1', port: 'Oslo' },
    { id: '2', port: 'Vadø' },
  ]);
});
