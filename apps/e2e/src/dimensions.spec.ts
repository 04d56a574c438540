import { freshSpace, lines, noticesOf } from '@lakegate/testing';

const shop = (mode) => ({ table: 'tables.shop', key: ['id'], mode });

test('scd1: the contract’s worked example', async () => {
  const space = freshSpace();
  const rows = (...all) => ({ 'a.csv': lines('id,city,shop_oid,created_on,updated_on', ...all) });
  await space.load(rows('7,Oslo,a,2024-01-01,2024-01-01', '8,Lima,b,2024-01-01,2024-01-01'), shop('scd1'));
  const batch = rows(
    '7,Bergen,c,2024-03-10,2024-03-10',
    '8,Lima,b,2024-03-10,2024-03-10',
    '9,Pune,d,2024-03-10,2024-03-10',
  );
  expect((await space.load(batch, shop('scd1'))).tables).toMatchObject([{ rows: 3, inserted: 1, updated: 1 }]);
  expect((await space.cells('shop', 'ORDER BY id')).map(String)).toEqual([
    '7,Bergen,c,2024-01-01,2024-03-10',
    '8,Lima,b,2024-01-01,2024-01-01',
    '9,Pune,d,2024-03-10,2024-03-10',
  ]);
});

test('scd2: the contract’s worked example', async () => {
  const space = freshSpace();
  const rows = (...all) => ({ 'a.csv': lines('id,city,shop_oid,valid_from', ...all) });
  await space.load(rows('7,Oslo,a,2024-01-01', '8,Lima,b,2024-03-10', '9,Pune,d,2024-04-01'), shop('scd2'));
  const batch = rows('7,Bergen,c,2024-03-10', '7,Bodø,x,2024-02-01', '8,Cusco,e,2024-03-10', '9,Agra,f,2024-03-10');
  expect(noticesOf(await space.load(batch, { table: 'tables.shop' }))).toContain('1 row had an earlier valid_from');
  const expected = [
    '7,Oslo,a,2024-01-01,2024-03-09,false',
    '7,Bergen,c,2024-03-10,9999-12-31,true',
    '8,Cusco,e,2024-03-10,9999-12-31,true',
    '9,Pune,d,2024-04-01,9999-12-31,true',
  ];
  const versions = async () =>
    (await space.cells('(SELECT * EXCLUDE (shop_buid) FROM shop)', 'ORDER BY id, valid_from')).map(String);
  expect(await versions()).toEqual(expected);
  expect(await space.query('SELECT DISTINCT shop_buid[:8] AS start FROM shop WHERE id = 7')).toEqual([
    { start: '902ba3cd' },
  ]);

  expect(await space.refused({ 'README.txt': 'Load mode: merge' }, { table: 'tables.shop' })).toMatchObject([
    { code: 'mode' },
  ]);
  expect(await space.refused(batch, shop('merge'))).toMatchObject([{ code: 'mode' }]);
  expect(await space.refused({ 'a.csv': lines('id,is_current', '7,false') }, shop('scd2'))).toMatchObject([
    { column: 'is_current' },
  ]);
  await space.load({}, { table: 'tables.shop', reprocess: true });
  expect(await versions()).toEqual(expected);
});

test('scd1 works out fingerprints and dates, and a rebuild gives the same', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,city', '7,Oslo', '8,Lima') }, shop('scd1'));
  const before = await space.query('FROM shop ORDER BY id');
  await space.load({ 'a.csv': lines('id,city,staff', '7,Bergen,', '8,Lima,') }, shop('scd1'));
  const after = await space.query('FROM shop ORDER BY id');
  expect(after[1]).toEqual({ ...before[1], staff: null });
  expect(after[0]).toMatchObject({ city: 'Bergen', created_on: before[0].created_on });
  expect([after[0].updated_on > before[0].updated_on, after[0].shop_oid === before[0].shop_oid]).toEqual([true, false]);

  await space.load({}, { table: 'tables.shop', reprocess: true });
  const dates = (rows) => rows.map(({ created_on, updated_on }) => [created_on, updated_on]);
  expect(dates(await space.query('FROM shop ORDER BY id'))).toEqual(dates(after));
});

test('a merged table becomes an scd2 one, whose versions start on the day of their load', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,city', '7,Oslo') }, shop('merge'));
  await space.load({ 'a.csv': lines('id,city', '7,Bergen') }, shop('scd2'));
  const sql =
    'SELECT city, is_current, abs(coalesce(valid_from, valid_to + 1) - today()) < 2 AS today FROM shop ORDER BY is_current';
  expect(await space.query(sql)).toEqual([
    { city: 'Oslo', is_current: false, today: true },
    { city: 'Bergen', is_current: true, today: true },
  ]);
});

test('scd2 keeps every version of one day, and a read by date finds the last', async () => {
  const space = freshSpace();
  for (const city of ['Oslo', 'Lima', 'Pune'])
    await space.load({ 'a.csv': lines('id,city', `7,${city}`) }, shop('scd2'));
  expect(await space.cells('(SELECT city FROM shop)', 'ORDER BY city')).toEqual([['Lima'], ['Oslo'], ['Pune']]);
  const sql =
    'SELECT city, is_current FROM shop WHERE (SELECT max(valid_from) FROM shop) BETWEEN valid_from AND valid_to';
  expect(await space.query(sql)).toEqual([{ city: 'Pune', is_current: true }]);
});

test('a table with a repeated key cannot become an scd2 one, and replacing one ends its versions', async () => {
  const space = freshSpace();
  const rows = { 'a.csv': lines('id,city', '7,Oslo', '7,Lima') };
  await space.load(rows, shop('append'));
  expect(await space.refused(rows, shop('scd2'))).toMatchObject([{ code: 'late-key' }]);
  for (const mode of ['replace', 'scd2', 'replace', 'merge']) await space.load(rows, shop(mode));
  expect(await space.query('FROM shop')).toEqual([{ id: 7, city: 'Lima' }]);
});
