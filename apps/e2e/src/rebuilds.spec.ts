import { freshSpace, lines, noticesOf } from '@lakegate/testing';

const reprocess = (space, reading) => space.load({}, { table: 'tables.data', reprocess: true, reading });

test('a rebuild reverses a stated date order, and later files follow it', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,day', '1,01/03/2024') }, { reading: { 'Date order': 'month first' } });
  await reprocess(space, { 'Date order': 'day first' });
  const { id } = await space.load({ 'b.csv': lines('id,day', '2,01/04/2024') }, { reading: { 'Null values': 'x' } });
  expect((await space.cells('data', 'ORDER BY id')).join(' ')).toBe('1,2024-03-01 2,2024-04-01');
  expect((await space.client.report(id)).tables[0].reading).toEqual({
    'Date order': 'day first',
    'Null values': '"x"',
  });
});

test('an order that a column’s values have proved outlasts another column’s', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,proved,open', '1,13/03/2024,01/03/2024') });
  await space.load({ 'b.csv': lines('id,proved,open', '2,01/04/2024,01/04/2024') });
  await reprocess(space, { 'Date order': 'month first' });
  expect((await space.cells('data', 'ORDER BY id')).join(' ')).toBe('1,2024-03-13,2024-01-03 2,2024-04-01,2024-01-04');
});

test('dates that cannot be read in the reverse order become text, with a notice', async () => {
  const space = freshSpace();
  const file = lines('id,day', '1,01/03/2024', '2,13/03/2024');
  await space.load({ 'a.csv': file }, { reading: { 'Date order': 'day first' } });
  expect(noticesOf(await reprocess(space, { 'Date order': 'month first' }))).toContain('was DATE and is now VARCHAR');
  expect((await space.cells('data', 'ORDER BY id')).join(' ')).toBe('1,01/03/2024 2,13/03/2024');
});
