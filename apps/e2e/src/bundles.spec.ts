import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { freshSpace, lines, temporaryFolder } from '@lakegate/testing';
import { pack } from 'tar-stream';

const space = freshSpace();

function tarOf(...headers) {
  const tar = pack();
  for (const header of headers) tar.entry(header, header.type ? undefined : 'a\n1\n');
  tar.finalize();
  return buffer(tar);
}

test('a folder of small files arrives whole, under any names', async () => {
  const names = ['Αθήνα.csv', `${'é'.repeat(110)}.csv`, 'deep/er/a.csv', 'a b.csv', '-.csv'];
  const folder = temporaryFolder({
    ...Object.fromEntries(names.map((name, n) => [name, lines('n', `${n}`)])),
    'empty.txt': '',
  });
  const { id, tables } = JSON.parse((await space.cli('ingest', folder, '--table', 'a.small', '--json')).stdout);
  expect(tables).toMatchObject([{ rows: 5 }]);
  expect((await space.client.report(id)).tables[0].files.map(({ name }) => name).sort()).toEqual(names.sort());
});

test('files that would overfill one bundle go in several', async () => {
  const folder = temporaryFolder(
    Object.fromEntries(
      Array.from({ length: 24 }, (_, n) => [`${n}.csv`, lines('n,text', `${n},${'x'.repeat(900_000)}`)]),
    ),
  );
  const { tables } = JSON.parse((await space.cli('ingest', folder, '--table', 'a.medium', '--json')).stdout);
  expect(tables).toMatchObject([{ rows: 24 }]);
});

test.each([
  ['a path that leaves the upload', () => tarOf({ name: 'a.csv' }, { name: '../b.csv' })],
  ['a link', () => tarOf({ name: 'a.csv' }, { name: 'b.csv', type: 'symlink', linkname: 'a.csv' })],
  ['too many files', () => tarOf(...Array.from({ length: 1001 }, (_, n) => ({ name: `${n}.csv` })))],
  ['a missing end', async () => (await tarOf({ name: 'a.csv' }, { name: 'b.csv' })).subarray(0, 1538)],
  ['no tar at all', () => Buffer.alloc(2000, 'x')],
])('a bundle with %s is refused, and leaves nothing', async (_fault, make) => {
  const id = randomUUID();
  const path = `/api/v1/spaces/${space.organization}/${space.space}/uploads/${id}/bundle`;
  expect((await space.fetch(path, { method: 'PUT', body: await make() })).status).toBe(400);
  expect(await space.client.uploadedFiles(id)).toEqual([]);
});
