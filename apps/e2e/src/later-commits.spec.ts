import { freshSpace, lines, noticesOf } from '@lakegate/testing';

test('a postcode with a zero after whole numbers is refused with the command that retypes the column', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,postcode,kg', '1,75011,1.5', '2,20095,2.5') }, { key: ['id'] });
  await space.load({ 'a.csv': lines('id;kg', '2;7,25', '3;1') });
  const late = { 'a.csv': lines('id,postcode,kg', '4,01400,4') };
  const [error] = await space.refused(late);
  expect(error).toMatchObject({ file: 'a.csv', line: 2, column: 'postcode', value: '01400' });

  const command = /lakegate (reprocess .*)$/.exec(error.message)[1];
  expect(await space.cli(...command.split(' '))).toMatchObject({ status: 0 });
  await space.load(late);
  expect(await space.query('FROM data ORDER BY id')).toEqual([
    { id: 1, postcode: '75011', kg: 1.5 },
    { id: 2, postcode: '20095', kg: 7.25 },
    { id: 3, postcode: null, kg: 1 },
    { id: 4, postcode: '01400', kg: 4 },
  ]);
});

test('a fraction after whole numbers is never rounded, nor taken for thousands', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('t,n', 'a,12') });
  expect((await space.refused({ 'c.csv': lines('t;n', 'd;1.234') }))[0].message).toContain('"1.234"');
  await space.load({ 'b.csv': lines('t,n', 'b,13.0', 'c,1.2E+04') });
  await space.load({ 'c.csv': lines('t,n', 'd,1.234') });
  expect((await space.query('FROM data ORDER BY t')).map(({ n }) => n)).toEqual([12, 13, 12000, 1.234]);
});

test('an ambiguous date follows the order that the table has learned, and only that', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('t,day', 'a,02/13/2024') });
  await space.load({ 'b.csv': lines('t,day', 'b,03/04/2024', 'c,2024-05-06') });
  expect((await space.query('FROM data')).map(({ day }) => day)).toEqual(['2024-02-13', '2024-03-04', '2024-05-06']);
  expect((await space.refused({ 'c.csv': lines('t,day', 'd,25/12/2024') }))[0].message).toContain('month first');
});

test('an ambiguous date is refused where the table has learned no order', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('t,day', 'a,2024-02-13') });
  expect(await space.refused({ 'b.csv': lines('t,day', 'b,03/04/2024') })).toMatchObject([
    { code: 'ambiguous', column: 'day' },
  ]);
});

test('without a key, a new file is added, a known one skipped and a corrected one refused', async () => {
  const space = freshSpace();
  const [first, corrected] = [lines('t,n', 'a,1'), lines('t,n', 'a,2')];
  await space.load({ 'a.csv': first });
  const again = await space.load({ 'copy.csv': first, 'b.csv': lines('t,n', 'b,5') });
  expect(again.tables).toMatchObject([{ rows: 2, inserted: 1 }]);
  expect(noticesOf(again)).toContain('copy.csv was skipped');
  expect((await space.refused({ 'a.csv': corrected }))[0].message).toMatch(/key.*append.*replace/);

  await space.load({ 'a.csv': corrected }, { mode: 'replace' });
  expect(await space.load({ 'b.csv': lines('t,n', 'b,5') })).toMatchObject({ tables: [{ rows: 2, inserted: 1 }] });
});

test('the same file sent twice at once is loaded once', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('t,n', 'a,1') });
  await Promise.all([1, 2, 3].map(() => space.load({ 'b.csv': lines('t,n', 'b,2') })));
  expect(await space.cells()).toHaveLength(2);
});

test('a README that arrives late describes the table, and its key is checked against the stored rows', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,port', '1,Kiel', '2,Kiel') });
  expect(await space.refused({ 'README.txt': 'Primary Key: port' })).toMatchObject([{ code: 'late-key' }]);
  const [retype] = await space.refused({ 'README.txt': lines('Schema:', '- id (VARCHAR): Trip') });
  expect(retype.message).toContain('lakegate reprocess tables.data --type id=VARCHAR');

  await space.load({ 'README.txt': lines('Schema:', '- id (BIGINT): Trip', '', 'Primary Key: id') });
  expect((await space.fields())[0]).toMatchObject({ name: 'id', doc: 'Trip' });
  expect(await space.load({ 'a.csv': lines('id,port', '2,Vigo') })).toMatchObject({
    tables: [{ rows: 2, updated: 1 }],
  });
});

test('a README names the columns of files without a header, later ones too', async () => {
  const space = freshSpace();
  await space.load({
    'README.txt': lines('Header row: none', 'Schema:', '- id (BIGINT)', '- port (VARCHAR)'),
    'a.csv': '1,Kiel',
  });
  await space.load({ 'b.csv': '2,Vigo' });
  expect(await space.query('FROM data')).toEqual([
    { id: 1, port: 'Kiel' },
    { id: 2, port: 'Vigo' },
  ]);
});

test('a column that has never had a value takes its type from the first that it gets', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('id,kg') });
  await space.load({ 'b.csv': lines('id,kg', '1,') });
  await space.load({ 'c.csv': lines('id,kg', '2,2.5') });
  expect(await space.types()).toEqual({ id: 'long', kg: 'double' });
  expect(await space.query('FROM data')).toEqual([
    { id: 1, kg: null },
    { id: 2, kg: 2.5 },
  ]);
});

test('a file with none of the table’s columns is refused', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('t,n', 'a,1') });
  expect(await space.refused({ 'b.csv': lines('x,y', 'a,1') })).toMatchObject([{ code: 'unlike-files' }]);
});

test('headers that differ only in case keep their columns in any order, and alone', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('n,t,T', '1,low,UP'), 'b.csv': lines('n,T,t', '2,UP,low') });
  await space.load({ 'c.csv': lines('n,T,t', '3,UP,low') });
  await space.load({ 'd.jsonl': '{"n":4,"T":"UP"}' });
  const expected = [...[1, 2, 3].map((n) => ({ n, t: 'low', T_2: 'UP' })), { n: 4, t: null, T_2: 'UP' }];
  expect(await space.query('FROM data ORDER BY n')).toEqual(expected);
  expect(await space.cli('reprocess', 'tables.data')).toMatchObject({ status: 0 });
  expect(await space.query('FROM data ORDER BY n')).toEqual(expected);
});

test('a header that differs only in case from a known one, and comes before it, is the new column', async () => {
  const space = freshSpace();
  await space.load({ 'a.jsonl': '{"n":1,"T":"UP","s":{"T":"UP"}}' });
  await space.load({ 'b.jsonl': '{"n":2,"t":"low","T":"UP","s":{"t":"low","T":"UP"}}' });
  expect(await space.query('FROM data ORDER BY n')).toEqual([
    { n: 1, T: 'UP', t_2: null, s: { T: 'UP', t_2: null } },
    { n: 2, T: 'UP', t_2: 'low', s: { T: 'UP', t_2: 'low' } },
  ]);
});

test('nested keys that differ only in case keep their fields in any order, and alone', async () => {
  const space = freshSpace();
  const row = (n: number, keys: string): string => `{"n":${n},"list":[{"in":[{${keys}}]},null]}`;
  await space.load({ 'a.jsonl': row(1, '"t":"low","T":"UP"'), 'b.jsonl': row(2, '"T":"UP","t":"low"') });
  await space.load({ 'c.jsonl': row(3, '"T":"UP","t":"low"') });
  await space.load({ 'd.jsonl': row(4, '"T":"UP"') });
  expect(await space.query('SELECT list FROM data ORDER BY n')).toEqual(
    ['low', 'low', 'low', null].map((t) => ({ list: [{ in: [{ t, T_2: 'UP' }] }, null] })),
  );
});

test('nested keys that end in a number of their own stay apart', async () => {
  const space = freshSpace();
  await space.load({ 'a.jsonl': '{"n":1,"s":{"line":"a","line_2":"b"}}' });
  await space.load({ 'b.jsonl': '{"n":2,"s":{"line":"a","line_3":"c"}}' });
  expect(await space.query('SELECT s FROM data WHERE n = 2')).toEqual([
    { s: { line: 'a', line_2: null, line_3: 'c' } },
  ]);
});

test('a rebuild reads each file’s dates as its own load did', async () => {
  const space = freshSpace();
  const withFormat = (path, format) => ({
    [path]: lines('t,day', `${path},01/02/2024`),
    'datapackage.json': JSON.stringify({
      resources: [{ name: 'a', path, schema: { fields: [{ name: 'day', type: 'date', format }] } }],
    }),
  });
  await space.load(withFormat('a.csv', '%d/%m/%Y'));
  await space.load(withFormat('b.csv', '%m/%d/%Y'));
  await space.load({}, { table: 'tables.data', reprocess: true });
  expect(await space.cells('data', 'ORDER BY t')).toEqual([
    ['a.csv', '2024-02-01'],
    ['b.csv', '2024-01-02'],
  ]);
});

test('under a key, a file that is sent again after a later one gets a notice', async () => {
  const space = freshSpace();
  const [monday, tuesday] = [{ 'mon.csv': lines('id,kg', '1,5') }, { 'tue.csv': lines('id,kg', '1,6') }];
  const told = [];
  for (const files of [monday, monday, tuesday, { ...monday, ...tuesday }, monday])
    told.push(noticesOf(await space.load(files, { key: ['id'] })).includes('has had mon.csv before'));
  expect(told).toEqual([false, false, false, false, true]);
});
