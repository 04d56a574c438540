import { freshSpace, lines } from '@lakegate/testing';

// Where DuckDB cuts a file unless it is told otherwise.
const [SHARE_BYTES, BUFFER_BYTES] = [8 << 20, 32 << 20];

/** A header and rows that fill exactly so many bytes. */
function filling(bytes: number, newline: string): string {
  const [header, row] = [`a,b${newline}`, (length: number) => `x,${'x'.repeat(length - 2 - newline.length)}${newline}`];
  const left = bytes - header.length;
  return header + row(1000).repeat(Math.floor(left / 1000) - 1) + row(1000 + (left % 1000));
}

describe('where a large CSV file is cut', () => {
  test('a broken row is named, and does not end the file', async () => {
    const before = filling(SHARE_BYTES + 3, '\n');
    expect(await freshSpace().refused({ 'a.csv': before + lines('1,2,3,4', 'y,z', 'y,z') })).toMatchObject([
      { code: 'broken-row', line: before.split('\n').length },
    ]);
  });

  test.each([
    ['a quote after a line end', SHARE_BYTES, '",",z', ','],
    ['blank lines', BUFFER_BYTES, '\r\n\r\nk,z', 'k'],
  ])('no row is lost or changed by %s', async (_what, cut, row, value) => {
    const space = freshSpace();
    await space.load({ 'a.csv': `${filling(cut + 1, '\r\n')}${row}\r\nlast,z\r\n` });
    expect(await space.query(`SELECT a FROM data WHERE b = 'z'`)).toEqual([{ a: value }, { a: 'last' }]);
  });

  test('a file that breaks off inside a quote is refused', async () => {
    const before = filling(SHARE_BYTES, '\n');
    expect(
      await freshSpace().refused({ 'a.csv': `${before}y,"${'z'.repeat(BUFFER_BYTES - (1 << 20))}` }),
    ).toMatchObject([{ code: 'broken-row', line: before.split('\n').length }]);
  });
});

describe('a quote that stays open takes no rows with it', () => {
  // A line break in a cell and an error make DuckDB read on one thread, and it then reports no open quote.
  const OPEN = lines('a,b', '"two\nlines",1', 'x,2', '"open,3', 'y,4');
  const OPEN_AFTER_PLAIN = lines('a,b', 'x,2', '"open,3', 'y,4');
  const sound = (count) =>
    Array.from({ length: count }, (_, n) => [`s${n}.csv`, `${n % 2 ? 'Title\n\n' : ''}a,b\ns,${n}\n`]);

  test('in a small file', async () => {
    expect(await freshSpace().refused({ 'a.csv': OPEN })).toMatchObject([{ code: 'broken-row', line: 5 }]);
  });

  test('under a rule that spans rows', async () => {
    const files = { 'a.csv': OPEN, 'README.txt': lines('Schema:', '- b (BIGINT, unique)') };
    expect(await freshSpace().refused(files)).toMatchObject([{ code: 'broken-row', line: 5 }]);
  });

  test.each([0, 30])('after another file’s bad row, and beside %i sound files', async (count) => {
    const space = freshSpace();
    const files = { 'a.csv': OPEN, 'b.csv': OPEN_AFTER_PLAIN, ...Object.fromEntries(sound(count)) };
    const { tables } = await space.load(files, { onError: 'quarantine' });
    expect(tables[0]).toMatchObject({ rows: 5 + count, quarantined: 2 });
  });
});

test.each([
  ['', 0],
  ['too,many,cells\n', 1],
])('a space before a quote is passed over, whether or not %j follows', async (end, quarantined) => {
  const space = freshSpace();
  const content = lines('a,b', 'x,y', 'x,y', '1, "Lee, A."', ' "2","said, ""so"" "', '3,5" "x"') + end;
  const { tables } = await space.load({ 'a.csv': content }, { onError: 'quarantine' });
  expect(tables[0]).toMatchObject({ quarantined });
  expect((await space.cells()).slice(2)).toEqual([
    ['1', 'Lee, A.'],
    ['2', 'said, "so" '],
    ['3', '5" "x"'],
  ]);
});

describe('what the first rows of a CSV file do not show', () => {
  const rows = (row: string): string => row.repeat(20_000);

  test.each([
    ['two stray quotes', `a\tb\n${rows('x\tx\n')}"big\tz\n5"\tz\n`, ['"big', '5"']],
    ['one stray quote', `a\tb\n${rows('x\tx\n')}"Big" fish\tz\n`, ['"Big" fish']],
    ['a quoted line break', `a\tb\n${rows('x\tx\n')}"two\nlines"\tz\n`, ['two\nlines']],
    ['a code page, in the last byte', Buffer.from(`b,a\n${rows('x,x\n')}z,café`, 'latin1'), ['café']],
    ['a fraction among grouped numbers', `a;b\n${rows('1 234;x\n')}1 234,5;z\n`, [1234.5]],
    ['a last line end of another kind', `b,a\r${rows('x,x\r')}z,end\n`, ['end']],
  ])('%s', async (_what, content, values) => {
    const space = freshSpace();
    await space.load({ 'a.csv': content });
    expect(await space.query(`SELECT a FROM data WHERE b = 'z'`)).toEqual(values.map((a) => ({ a })));
  });

  test.each([
    ['CRLF after CR', 'a,b\rx,x\rx,x\r\ny,z\r', 4],
    ['CR and a space after CRLF', 'a,b\r\nx,x\r\nx,x\r\nx,y\r k,z\r\n', 4],
    ['CR after LF, in one column', 'a\nx\ny\rz\n', 3],
  ])('%s makes a bad row', async (_what, content, line) => {
    expect(await freshSpace().refused({ 'a.csv': content })).toMatchObject([{ code: 'broken-row', line }]);
  });

  test('UTF-8 with a damaged byte near its start keeps its header and first row', async () => {
    const space = freshSpace();
    const content = Buffer.from(lines('ort,größe', 'Köln,1', 'K?ln,2', 'Büsum,3'));
    content[content.indexOf('?')] = 0xf6;
    await space.load({ 'a.csv': content }, { onError: 'quarantine' });
    expect(await space.query('FROM data')).toEqual([
      { ort: 'Köln', größe: 1 },
      { ort: 'Büsum', größe: 3 },
    ]);
  });
});
