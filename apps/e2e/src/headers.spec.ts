import { freshSpace, lines, noticesOf } from '@lakegate/testing';

const DATA = ['Kiel,1.5,2.5,30,31', 'Oslo,0.5,4.5,28,29'];
const JOINED = 'Site,Temp min,Temp max,Salt min,Salt max';

async function load(rows, reading?) {
  const space = freshSpace();
  const notices = noticesOf(await space.load({ 'a.csv': lines(...rows) }, { reading }));
  return { names: Object.keys(await space.types()).join(), rows: (await space.cells()).length, notices };
}

test.each([
  ['groups above the names', [',Temp,,Salt,', 'Site,min,max,min,max'], JOINED],
  ['a name beside the groups', ['Site,Temp,,Salt,', ',min,max,min,max'], JOINED],
  ['repeated groups', ['Site,Temp,Temp,Salt,Salt', 'Site,min,max,min,max'], JOINED],
  ['a title too', ['Survey,,,,', 'Site,Temp,,Salt,', ',min,max,min,max'], JOINED],
  ['one wide group under a title', ['Survey,,,,', '', 'Site,Temp,,,', ',a,b,c,d'], 'Site,Temp a,Temp b,Temp c,Temp d'],
  ['years', [',Temp,,Salt,', 'Site,2020,2021,2020,2021'], 'Site,Temp 2020,Temp 2021,Salt 2020,Salt 2021'],
  ['units', ['Site,a,b,c,d', ',m,°C,,m3'], 'Site,a m,b °C,c,d m3'],
  ['pandas’ index', [',T,T,S,S', ',a,b,a,b', 'Site,,,,'], 'Site,T a,T b,S a,S b'],
  ['three rows', ['Site,T,,S,', ',a,b,a,b', ',(K),(K),(g),(g)'], 'Site,T a (K),T b (K),S a (g),S b (g)'],
])('a header with %s is joined', async (_what, header, names) => {
  expect(await load([...header, ...DATA])).toEqual({ names, rows: 2, notices: expect.stringContaining('were joined') });
});

test.each([
  ['estimates', ['Site,a,b,c,d', 'Hull,<5,<2,about 3,>9'], 3],
  ['one marker', ['Site,a,b,c,d', 'Hull,n.d.,n.d.,n.d.,n.d.'], 3],
  ['several markers', ['Site,a,b,c,d', 'Hull,unknown,n.d.,-,TBD'], 3],
  ['markers in brackets', ['Site,a,b,c,d', 'Hull,(D),(D),[x],(NA)'], 3],
  ['an accountant’s negatives', ['Site,a,b,c,d', 'Hull,(1200),(3.5),($15),(7)'], 3],
  ['export details', ['Station:,Kiel,,,', 'Site,a,b,c,d'], 2],
  ['a title beside a date', ['Survey,,,May,', 'Site,a,b,c,d'], 2],
])('%s make no header row', async (_what, top, rows) => {
  expect(await load([...top, ...DATA])).toMatchObject({ names: 'Site,a,b,c,d', rows });
});

test('words above numbers are refused until the header is declared', async () => {
  const rows = ['Site,a,b,c,d', 'name,m,s,kg,kg', ...DATA];
  expect(await freshSpace().refused({ 'a.csv': lines(...rows) })).toMatchObject([
    { code: 'header', line: 2, message: expect.stringMatching(/"Header row: 1-2".*"Header row: 1"/) },
  ]);
  expect(await load(rows, { 'Header row': '1-2' })).toMatchObject({ names: 'Site name,a m,b s,c kg,d kg', rows: 2 });
  expect(await load(rows, { 'Header row': '1' })).toMatchObject({ names: 'Site,a,b,c,d', rows: 3 });
});

test.each([
  ['a blank name', ['title,name,,city', ',Ann,Lee,Oslo', 'Dr,Bob,Ray,Rome']],
  ['remarks', ['Site,a,b,c,d', ',sensor broken,ask Bob,,', ...DATA]],
])('a first row without its first cell is not taken for names because of %s', async (_what, rows) => {
  expect(await freshSpace().refused({ 'a.csv': lines(...rows) })).toMatchObject([{ code: 'header', line: 2 }]);
});

test.each([
  ['a blank line', ['', 'Hull,cold,windy', 'Bari,warm'], 5],
  ['a cell of two lines', ['Rome,"hot\ndry"', 'Hull,cold,windy', 'Bari,warm'], 6],
  ['a blank line, at the end', ['', 'Hull,cold,windy'], 5],
])('a row with a cell too many after %s is a bad row, and no header', async (_what, end, line) => {
  const content = lines('Site,weather', 'Kiel,wet', 'Oslo,cold', ...end);
  expect(await freshSpace().refused({ 'a.csv': content })).toMatchObject([{ code: 'broken-row', line }]);
});

test('details in pairs stay above the header of a wider table', async () => {
  expect(await load(['Station,Kiel', 'Year,2024', '', 'Site,a,b,c,d', ...DATA])).toMatchObject({
    names: 'Site,a,b,c,d',
    rows: 2,
  });
});

test('numbers that could be years or amounts are refused until the header is declared', async () => {
  const rows = [',amount,amount', 'x,2000,1950', 'y,1800,2200', 'z,950,3100'];
  expect(await freshSpace().refused({ 'a.csv': lines(...rows) })).toMatchObject([{ code: 'header', line: 2 }]);
  expect(await load(rows, { 'Header row': '1' })).toMatchObject({ rows: 3 });
  expect(await load([',Births,,Deaths,', 'Site,2020,2021,2020,2021', 'y,1800,2200,1700,1600'])).toMatchObject({
    names: 'Site,Births 2020,Births 2021,Deaths 2020,Deaths 2021',
  });
});

test('the report gives a range of header rows as it is written', async () => {
  const space = freshSpace();
  const files = { 'a.csv': lines('Site,a,b,c,d', 'name,m,s,kg,kg', ...DATA) };
  const { id } = await space.load(files, { reading: { 'Header row': '1-2' } });
  expect((await space.client.report(id)).tables).toMatchObject([{ reading: { 'Header row': '1-2' } }]);
});
