import { freshSpace, lines } from '@lakegate/testing';

const README = lines(
  'Description: Catches by trip',
  '',
  'Schema:',
  '- trip (BIGINT): Number of the trip',
  '- port (VARCHAR): Port of landing',
  '',
  'Primary Key: trip',
);
const CATCHES = { 'README.txt': README, 'a.csv': lines('trip,port,kg', '1,Kiel,10', '2,Kiel,', '3,Βόλος,50') };
const ALL = { offset: 0, limit: 100 };
const descriptionsOf = ({ description, columns }) => [description, ...columns.map(({ description }) => description)];

test('a README describes the table, and a trustee’s change lands where Iceberg engines read it', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  const before = await space.client.table('tables.data');
  expect(before).toMatchObject({ name: 'tables.data', rows: 3, key: ['trip'], owner: null, tags: [], geo: null });
  expect(descriptionsOf(before)).toEqual(['Catches by trip', 'Number of the trip', 'Port of landing', null]);

  const columns = [{ name: 'KG', description: 'Live weight' }];
  await space.client.changeDescription('hive.Tables.DATA', { owner: 'maria', tags: ['fish', ' Ω ', 'fish'], columns });
  expect(await space.as('user').client.table('data')).toMatchObject({
    ...{ description: 'Catches by trip', owner: 'maria', tags: ['fish', 'Ω'] },
    snapshotId: before.snapshotId,
  });
  expect((await space.metadata()).properties).toMatchObject({ owner: 'maria', tags: 'fish,Ω' });
  expect((await space.fields()).map(({ doc }) => doc)).toEqual([
    'Number of the trip',
    'Port of landing',
    'Live weight',
  ]);

  await space.client.changeDescription('data', { owner: null, tags: [] });
  expect(Object.keys((await space.metadata()).properties).filter((name) => /owner|tags/.test(name))).toEqual([]);
});

test('changed and removed descriptions outlast later loads, until a README changes its own', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  const columns = [
    { name: 'trip', description: null },
    { name: 'port', description: 'Home port' },
    { name: 'kg', description: 'Live weight' },
  ];
  await space.client.changeDescription('data', { description: 'Landings', owner: 'maria', columns });
  await space.load({ 'b.csv': lines('trip,port,kg,crew', '4,Sète,1,5') });
  expect(descriptionsOf(await space.client.table('data'))).toEqual([
    'Landings',
    null,
    'Home port',
    'Live weight',
    null,
  ]);

  await space.load({ ...CATCHES, 'README.txt': README.replace('by trip', 'of 2024') });
  const table = await space.client.table('data');
  expect(descriptionsOf(table)).toEqual(['Catches of 2024', null, 'Home port', 'Live weight', null]);
  expect(table.owner).toBe('maria');
});

test('changes at the same moment as each other and as a load all hold', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  const describe = (name) =>
    space.client.changeDescription('data', { columns: [{ name, description: `The ${name}` }] });
  await Promise.all([
    space.load({ 'b.csv': lines('trip,port,kg', '4,Sète,1') }),
    ...['trip', 'port', 'kg'].map(describe),
  ]);
  const table = await space.client.table('data');
  expect([table.rows, ...descriptionsOf(table)]).toEqual([4, 'Catches by trip', 'The trip', 'The port', 'The kg']);
});

test('a wrong change is refused whole', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  const change = (body, name = 'data') => space.client.changeDescription(name, { owner: 'maria', ...body });
  await expect(change({ columns: [{ name: 'tons', description: 'x' }] })).rejects.toThrow(/no column "tons".*"kg"/);
  await expect(change({ tags: ['a,b'] })).rejects.toThrow('no comma');
  await expect(change({ comment: 'x' })).rejects.toMatchObject({ status: 400 });
  await expect(change({}, 'tables.other')).rejects.toMatchObject({ status: 404 });
  await expect(space.as('supplier').client.changeDescription('data', {})).rejects.toMatchObject({ status: 403 });
  await expect(freshSpace().client.table('data')).rejects.toMatchObject({ status: 404 });
  expect((await space.client.table('data')).owner).toBeNull();
});

test('the list is paged, and counts the rows that a merge left', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  await space.load({ 'b.csv': lines('trip,port,kg', '3,Sète,1', '4,Sète,1') });
  await space.load({ 'a.csv': lines('n', '1') }, { dataset: 'other' });
  expect(await space.client.tables(ALL)).toMatchObject({
    total: 2,
    tables: [
      { name: 'tables.data', rows: 4, description: 'Catches by trip' },
      { name: 'tables.other', rows: 1 },
    ],
  });
  expect(await space.client.tables({ offset: 1, limit: 1 })).toMatchObject({ total: 2, tables: [{ rows: 1 }] });
});

test('lineage gives each file with its ingestion, the latest first, and starts anew with a replace', async () => {
  const space = freshSpace();
  const first = await space.load({ 'a.csv': lines('n', '1'), 'b.csv': lines('n', '2') });
  const second = await space.load(
    { 'c.csv': lines('n', '30') },
    { dataset: 'late', table: 'tables.data', mode: 'append' },
  );
  const { files, ...rest } = await space.client.lineage('data', ALL);
  expect(rest).toEqual({
    total: 3,
    upstream: [],
    changedElsewhere: false,
    snapshotId: (await space.client.table('data')).snapshotId,
  });
  expect(files).toMatchObject([
    { dataset: 'late', file: 'c.csv', ingestionId: second.id, mode: 'append', originals: [{ path: 'c.csv', size: 5 }] },
    { dataset: 'data', file: 'b.csv', ingestionId: first.id },
    { file: 'a.csv' },
  ]);
  expect(await space.client.lineage('data', { offset: 1, limit: 1 })).toMatchObject({ total: 3, files: [files[1]] });

  await space.load({ 'd.csv': lines('n', '4') }, { mode: 'replace' });
  const { stdout } = await space.cli('lineage', 'tables.data');
  expect(stdout).toMatch(/-\ndata +d\.csv +replace +\S+\n\(1 file\)/);
});

test('the commands set and show descriptions, and users’ text cannot steer the terminal', async () => {
  const space = freshSpace();
  await space.load(CATCHES);
  const change = ['--description', 'Red \x1b[31m', '--owner', 'maria', '--tags', 'fish, eu', '--column', 'kg=a=b'];
  expect(JSON.parse((await space.cli('describe', 'data', ...change, '--json')).stdout).tags).toEqual(['fish', 'eu']);

  const [described, listed, json, wrong] = await Promise.all([
    space.cli('describe', 'tables.data'),
    space.cli('tables'),
    space.cli('tables', '--json'),
    space.cli('describe', 'data', '--column', 'kg'),
  ]);
  expect(described.stdout).toMatch(/^Owner +maria$/m);
  expect(described.stdout).toMatch(/^kg +BIGINT +33\.3 +2 +10 +50 +30 +a=b$/m);
  expect(listed.stdout).toMatch(/^tables\.data +3 +\S+ +maria +fish, eu +Red \\u001b/m);
  expect(described.stdout + listed.stdout).not.toContain('\x1b');
  expect(JSON.parse(json.stdout)).toMatchObject({ total: 1, tables: [{ name: 'tables.data', rows: 3 }] });
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('COLUMN=TEXT') });
});
