import { freshSpace, lines, noticesOf } from '@lakegate/testing';
import iconv from 'iconv-lite';

const TYPES = { id: 'long', port: 'string', day: 'date', kg: 'double' };
const ROWS = [
  { id: 1, port: 'Büsum', day: '2024-03-15', kg: 1234.5 },
  { id: 2, port: 'Sète, quai', day: '2024-04-02', kg: 0.25 },
];
const CLEAN = lines('id,port,day,kg', '1,Büsum,2024-03-15,1234.5', '2,"Sète, quai",2024-04-02,0.25');
const GERMAN = lines('id;port;day;kg', '1;Büsum;15.03.2024;1.234,5', '2;Sète, quai;02.04.2024;0,25');

describe('a CSV file as people save it gives the same table', () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      'Windows line ends and a byte order mark': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      'old Mac line ends': CLEAN.replaceAll('\n', '\r'),
      'mixed line ends': CLEAN.replace('\n', '\r\n'),
      'semicolons, decimal commas, thousands points and dotted dates': GERMAN,
      'Windows-1252': iconv.encode(GERMAN, 'windows-1252'),
      'UTF-16 with tabs': iconv.encode(GERMAN.replaceAll(';', '\t'), 'utf-16le', { addBOM: true }),
      'a sep= line': `sep=;\n${GERMAN}`,
      pipes: GERMAN.replaceAll(';', '|'),
      'a title and a blank line': `Landings 2024\n\n${CLEAN}`,
      'export details padded by a spreadsheet': `Exported,2024-05-01,,\nBy,harbour office,,\n,,,\n${CLEAN}`,
      'blank lines and rows of separators': `\n${CLEAN.replace('\n2', '\n\n   \n2')},,,\n\n`,
      'an empty column at the end': CLEAN.replaceAll('\n', ',\n'),
      'a space after each separator': CLEAN.replace(/,(?! )/g, ', '),
      'a space after each separator but before a quote': CLEAN.replace(/,(?![ "])/g, ', '),
      'padded names and numbers': CLEAN.replace('id,port', ' id , port').replace('0.25', ' 0.25 '),
      'month names': CLEAN.replace('2024-03-15', '15 Mar 2024').replace('2024-04-02', '"April 2, 2024"'),
      'American dates and thousands': CLEAN.replace('2024-03-15,1234.5', '3/15/2024,"1,234.5"').replace(
        '2024-04-02',
        '4/2/2024',
      ),
    }),
  )('%s', async (_name, content) => {
    const space = freshSpace();
    await space.load({ 'a.csv': content });
    expect(await space.types()).toEqual(TYPES);
    expect(await space.query('FROM data')).toEqual(ROWS);
  });
});

test('a Greek code page is recognised, and the notice names it', async () => {
  const space = freshSpace();
  const ingestion = await space.load({
    'a.csv': iconv.encode(lines('Λιμάνι;n', 'Πειραιάς;1', 'Άρτα;2'), 'windows-1253'),
  });
  expect(await space.query('FROM data')).toEqual([
    { Λιμάνι: 'Πειραιάς', n: 1 },
    { Λιμάνι: 'Άρτα', n: 2 },
  ]);
  expect(noticesOf(ingestion)).toContain('windows-1253');
});

test('a code page that shows only on the last of many rows is read', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': iconv.encode(`name,n\n${'Kiel,1\n'.repeat(30_000)}Büsum,2\n`, 'windows-1252') });
  expect(await space.query('SELECT name FROM data WHERE n = 2')).toEqual([{ name: 'Büsum' }]);
});

test('blank and repeated headers get names that collide with none', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('n,N,,n_2,"a""b; --",file_row_number', 'x,2,3,4,5,6') });
  expect(await space.query('FROM data')).toEqual([
    { n: 'x', N_3: 2, column_3: 3, n_2: 4, 'a"b; --': 5, file_row_number: 6 },
  ]);
});

test('text is kept to the letter', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': 'n,t\r\n1," a\r\nb "\r\n2,c:\\d\\\r\n3,5" disk\r\n4,NA\r\n5,=1+1\r\n6,x\0\r\n' });
  expect((await space.query('FROM data')).map(({ t }) => t)).toEqual([
    ' a\r\nb ',
    'c:\\d\\',
    '5" disk',
    'NA',
    '=1+1',
    'x\0',
  ]);
});

test('a single column may hold commas and missing values', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': lines('level', '1,5', '""', '', '22,75') });
  expect(await space.query('FROM data')).toEqual([{ level: 1.5 }, { level: null }, { level: 22.75 }]);
});

test('an unclosed quote in a tab-separated file swallows no rows', async () => {
  const space = freshSpace();
  await space.load({ 'a.tsv': lines('n\tremark', '1\t"best', '2\tloose', '3\t30"', '4\tfine') });
  expect((await space.query('FROM data')).map(({ remark }) => remark)).toEqual(['"best', 'loose', '30"', 'fine']);
});

test('a row of totals is pointed out', async () => {
  const ingestion = await freshSpace().load({ 'a.csv': lines('port,kg', 'Kiel,1', 'Vigo,2', 'Total,3') });
  expect(noticesOf(ingestion)).toContain('ends in a row labelled "Total"');
});

describe('a broken file is refused with its line', () => {
  test.each([
    ['too many values', lines('a,b', '1,"x', 'y"', '', '2,3,4'), 5, /3 values, but the header has 2/],
    ['too few values', lines('Title', '', 'a,b,c', '1,x,y', '2,z'), 5, /2 values/],
    ['an unclosed quote', lines('a,b', '1,x', '2,"y', '3,z'), 3, /quote/],
    ['text after a closing quote', lines('a,b', '1,"x"y', '2,"z"'), 2, /quote/],
    ['a stray byte in UTF-8', Buffer.concat([Buffer.from('a,b\n1,é\n2,ü\n3,'), Buffer.of(0xe9, 10)]), 4, /not utf-8/],
    ['no header', lines('9,Kiel,2024-01-01', '2,Vigo,2024-01-02'), 1, /looks like data/],
    ['no bytes', '', undefined, /empty/],
    ['UTF-16 without a mark', iconv.encode(CLEAN.replace(/[^\0-\x7f]/g, ''), 'utf-16le'), undefined, /UTF-16/],
  ])('%s', async (_name, content, line, cause) => {
    const [error] = await freshSpace().refused({ 'a.csv': content });
    expect(error.file).toBe('a.csv');
    expect(error.line).toBe(line);
    expect(error.message).toMatch(cause);
  });
});

test.each([
  ['windows-1252', 'café'],
  ['windows-1252', 'Größe'],
  ['windows-1252', 'à'],
  ['windows-1253', 'Κως'],
  ['windows-1253', 'ΒΟΛΟΣ'],
])('one word is enough to read %s: %s', async (encoding, word) => {
  const space = freshSpace();
  await space.load({ 'a.csv': iconv.encode(lines('name,n', `${word},1`), encoding) });
  expect(await space.cells()).toEqual([[word, '1']]);
});

test('a quote right after a separator keeps its value whole, where spaces follow all others', async () => {
  const space = freshSpace();
  await space.load({ 'a.csv': `kg, note\n${'1, plain\n'.repeat(300)}2.5," fresh, good"\n` });
  expect(await space.query('SELECT DISTINCT * FROM data ORDER BY kg')).toEqual([
    { kg: 1, note: 'plain' },
    { kg: 2.5, note: ' fresh, good' },
  ]);
});

test('a code page keeps its signs, and a byte that it lacks is reported with its line', async () => {
  const space = freshSpace();
  const content = iconv.encode(lines('Λιμάνι,n', 'Βόλος € „ƒ“,1', 'x,2'), 'windows-1253');
  await space.load({ 'a.csv': content });
  expect(await space.query('FROM data')).toEqual([
    { Λιμάνι: 'Βόλος € „ƒ“', n: 1 },
    { Λιμάνι: 'x', n: 2 },
  ]);
  content[content.indexOf('x')] = 0xd2;
  expect(await freshSpace().refused({ 'a.csv': content })).toMatchObject([{ code: 'broken-row', line: 3 }]);
});

// Past 8 MB, DuckDB gives parts of a file to several threads.
test.each([
  ['like rows', 'id,text', (id) => `${id},`],
  ['like the rows of one column', 'text', () => ''],
])('in a large file, the lines of a cell stay in it when they look %s', async (_what, header, before) => {
  const [space, count] = [freshSpace(), 1000];
  const cell = Array(2500)
    .fill(`${before(1)}Kiel`)
    .join('\n');
  const rows = Array.from({ length: count }, (_, id) => `${before(id)}"${cell}"`);
  await space.load({ 'a.csv': lines(header, ...rows) });
  expect(await space.query('SELECT length(text) AS length, count(*) AS count FROM data GROUP BY ALL')).toEqual([
    { length: cell.length, count },
  ]);
});
