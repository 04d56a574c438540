import { freshSpace, layout, lines, systemStorage } from '@lakegate/testing';

const ROWS = lines('t,n', 'a,1');
const namesOf = ({ tables }) => tables.map(({ name, rows }) => `${name} ${rows}`).sort();

test('folders name tables, and deeper ones belong to the table above', async () => {
  const files = {
    'top.csv': ROWS,
    'Catches 2024/a.csv': ROWS,
    'Catches 2024/march/b.csv': ROWS,
    'Λιμάνια/[a]*.CSV': ROWS,
    'Λιμάνια/._junk.csv': '\0\0',
    'notes/report.pdf': '%PDF',
  };
  expect(namesOf(await freshSpace().load(files, { dataset: 'EU-Fisheries' }))).toEqual([
    'eu_fisheries.catches_2024 2',
    'eu_fisheries.λιμάνια 1',
    'tables.eu_fisheries 1',
  ]);
});

test('unlike files in one folder, and two folders with one name, are never blended', async () => {
  const space = freshSpace();
  const [unlike] = await space.refused({ 'a.csv': ROWS, 'b.csv': lines('t,m', 'a,1') });
  expect(unlike.message).toMatch(/b\.csv: has other columns than a\.csv \(it has "m"; it lacks "n"\)/);
  expect(await space.refused({ 'a-b/x.csv': ROWS, 'a b/x.csv': ROWS })).toMatchObject([{ code: 'same-table-name' }]);
});

test('one bad file among three tables changes none of them, and its files stay where they were', async () => {
  const space = freshSpace();
  await space.load({ 'one/a.csv': ROWS, 'two/a.csv': ROWS });
  const before = await Promise.all(['data.one', 'data.two'].map((table) => space.metadata(table)));
  const files = { 'one/b.csv': lines('t,n', 'b,2'), 'three/b.csv': ROWS, 'two/b.csv': lines('t,n', 'b,2', 'c,3,4') };
  const rejected = await space.commit(files);
  expect(rejected).toMatchObject({ status: 'rejected', errors: [{ file: 'two/b.csv', line: 3 }] });

  expect(await Promise.all(['data.one', 'data.two', 'data.three'].map((table) => space.metadata(table)))).toEqual([
    ...before,
    undefined,
  ]);
  const storage = await systemStorage();
  const pathsUnder = async (prefix) => (await storage.list(prefix)).map(({ key }) => key.slice(prefix.length));
  expect(await pathsUnder(layout.upload(space, rejected.id))).toEqual(Object.keys(files));
  expect(await pathsUnder(layout.main({ ...space, rootDir: 'data' }))).toEqual([
    'ingest.json',
    'meta.json',
    'one/a.csv',
    'two/a.csv',
  ]);
});

test('a dataset is archived, described and found, and a generated meta.json never replaces a real one', async () => {
  const space = freshSpace();
  const storage = await systemStorage();
  const main = layout.main({ ...space, rootDir: 'survey' });
  const { id } = await space.load({ 'a.csv': ROWS }, { dataset: 'survey' });
  expect(await storage.list(layout.upload(space, id))).toEqual([]);
  expect(await storage.readText({ key: `${main}a.csv` })).toBe(ROWS);
  expect(await storage.readJson(`${main}meta.json`)).toMatchObject({ name: 'survey', description: 'Basic metadata' });

  await space.load(
    { 'meta.json': JSON.stringify({ description: 'Χαρτογράφηση près de Sète' }) },
    { dataset: 'survey' },
  );
  await space.load({ 'photo.jpg': 'x' }, { dataset: 'survey' });
  const { hits } = await space.client.search('ΧΑΡΤΟΓΡΑΦ sete');
  expect(hits).toMatchObject([
    { rootdir: 'survey', massdata: [{ location: 'survey/a.csv', size: ROWS.length }, { name: 'photo.jpg' }] },
  ]);
  expect(await storage.readJson(`${main}ingest.json`)).toMatchObject({ docid: hits[0].uuid, rootdir: 'survey' });
  expect(await space.client.search('herring')).toEqual({ total: 0, hits: [] });
  expect(await freshSpace(space.organization).client.search('')).toEqual({ total: 0, hits: [] });
});

test('a meta.json that does not parse stops the commit before anything moves', async () => {
  expect(await freshSpace().refused({ 'meta.json': '{\n"a": 1,\n}', 'a.csv': ROWS })).toMatchObject([
    { file: 'meta.json', line: 3 },
  ]);
});

test('a commit without files changes nothing, even in replace mode', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': ROWS });
  expect(await space.commit({}, { mode: 'replace' })).toMatchObject({ status: 'succeeded', tables: [] });
  expect(await space.cells()).toHaveLength(1);
});

test.each(['../x', 'a/../../x', '/x', 'a\\b', 'a//b', ''])(
  'the path %j is refused as a file and as a dataset',
  async (path) => {
    await expect(freshSpace().commit({ [path]: ROWS })).rejects.toMatchObject({ status: 400 });
    await expect(freshSpace().commit({}, { dataset: path })).rejects.toMatchObject({ status: 400 });
  },
);

test('committing an upload twice makes one ingestion, and closes the upload', async () => {
  const space = freshSpace();
  const { id } = await space.load({ 'a.csv': ROWS }, { mode: 'append' });
  expect(await space.client.commit(id, 'data', { mode: 'append' })).toMatchObject({ id, status: 'succeeded' });
  const late = await space.fetch(`/api/v1/spaces/${space.organization}/${space.space}/uploads/${id}/files?path=b.csv`, {
    method: 'PUT',
    body: ROWS,
  });
  expect(late.status).toBe(409);
  expect(await space.cells()).toHaveLength(1);
});

describe('many small files', () => {
  const name = (n) => `f${String(n).padStart(2, '0')}.csv`;
  const many = (odd = {}) =>
    Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [name(n), odd[n] ?? lines('id,code', `${n},${n}`, `last,${n}`)]),
    );

  test('keep their order, their own counts and the type that the last of them needs', async () => {
    const space = freshSpace();
    const odd = { 3: lines('id,code'), 11: lines('code,id', '11,11'), 29: lines('id,code', '29,007', 'last,029') };
    const { id } = await space.load(many(odd), { key: ['id'] });
    const rows = Object.fromEntries(await space.cells());
    expect(Object.keys(rows)).toHaveLength(30);
    expect(rows).toMatchObject({ 10: '10', 11: '11', 29: '007', last: '029' });
    const { files } = (await space.client.report(id)).tables[0];
    expect(files.map(({ rows }) => rows)).toEqual(Array.from({ length: 30 }, (_, n) => ({ 3: 0, 11: 1 })[n] ?? 2));
  });

  test('may each end their lines and mark their encoding in their own way', async () => {
    const space = freshSpace();
    const odd = {
      4: 'id,code\r\nx,a\r\n',
      5: '\ufeffid,code\ny,"b\r\nc"',
      6: 'id,code\rz,d\r',
      25: 'id\tcode\nw\te,f\n',
    };
    for (const [dataset, chosen] of Object.entries({
      alike: { ...odd, 25: lines('id,code', 'w,"e,f"') },
      mixed: odd,
    })) {
      await space.load(many(chosen), { dataset });
      expect(Object.fromEntries(await space.cells(dataset))).toMatchObject({
        x: 'a',
        y: 'b\r\nc',
        z: 'd',
        w: 'e,f',
        7: '7',
      });
    }
  });

  test.each([
    ['a quote that the next file would close', 'id,code\na,"open\n', 'id,code\nb,shut"\n'],
    ['such a quote after a space', 'id,code\na, "open\n', 'id,code\nb,shut"\n'],
    ['a last line without its end', 'id,code\na,1', 'id,code\nb,2'],
    ['blank lines', 'id,code\r\n\r\na,1\r\n,\r\n"",""\r\n\r\n', 'id,code\r\n\r\n\r\nb,2\r\n'],
    ['a bare header', 'id,code', '"id","code"\nb,"c""d"\n'],
  ])('give what each gives alone, with %s', async (_what, first, second) => {
    const outcome = async (files) => {
      const space = freshSpace();
      const { id } = await space.load(files, { onError: 'quarantine', types: { code: 'VARCHAR' } });
      const counts = (await space.client.report(id)).tables[0].files.filter((file) => /^f0[012]/.test(file.name));
      return { counts, cells: (await space.cells()).filter(([key]) => !/^(\d+|last)$/.test(key)) };
    };
    const all = many({ 1: first, 2: second });
    expect(await outcome(all)).toEqual(await outcome(Object.fromEntries(Object.entries(all).slice(0, 3))));
  });

  test('name the one that is broken', async () => {
    const errors = await freshSpace().refused(many({ 17: lines('id,code', 'a,1', 'b,2', 'c,3,extra', 'd,4') }));
    expect(errors).toMatchObject([{ file: name(17), line: 4 }]);
  });
});

test('Hive’s partition folders give columns, and name no table', async () => {
  const space = freshSpace();
  await space.load({
    'year=2024/port=S%C3%A8te/a.csv': lines('kg', '1'),
    'year=2025/port=__HIVE_DEFAULT_PARTITION__/a.csv': lines('kg', '2'),
  });
  expect(await space.query('FROM tables.data ORDER BY kg')).toEqual([
    { kg: 1, year: 2024, port: 'Sète' },
    { kg: 2, year: 2025, port: null },
  ]);
});
