import { freshSpace, lines, noticesOf } from '@lakegate/testing';
import fc from 'fast-check';
import iconv from 'iconv-lite';

const ROWS = [
  { id: 1, port: 'Büsum 🐟', day: '2024-03-15', kg: 1234.5, fresh: true },
  { id: 2, port: 'Sète, "quai"', day: '2024-04-02', kg: 0.25, fresh: false },
];
const LINES = lines(...ROWS.map((row) => JSON.stringify(row)));
const manyLines = (count: number, row: (index: number) => string): string =>
  lines(...Array.from({ length: count }, (_, index) => row(index)));

describe('JSON as programs write it gives the same table', () => {
  test.each(
    Object.entries({
      'lines.jsonl': LINES,
      'lines-under-another-name.json': LINES,
      'bom-crlf-and-blank-lines.ndjson': `\ufeff${LINES.replaceAll('\n', '\r\n\r\n')}`,
      'indented-array.json': JSON.stringify(ROWS, null, 2),
      'pages-of-an-array.json': ROWS.map((row) => JSON.stringify([row])).join('\n'),
      'concatenated.jsonl': ROWS.map((row) => JSON.stringify(row, null, '\t')).join(''),
      'wrapped.json': JSON.stringify({ data: ROWS }),
      'utf-16.json': iconv.encode(JSON.stringify(ROWS), 'utf-16le', { addBOM: true }),
      'escaped.jsonl': LINES.replace('ü', '\\u00fc').replace('🐟', '\\ud83d\\udc1f').replace('"id"', '"\\u0069d"'),
    }),
  )('%s', async (name, content) => {
    const space = freshSpace();
    await space.load({ [name]: content });
    expect(await space.types()).toEqual({ id: 'long', port: 'string', day: 'date', kg: 'double', fresh: 'boolean' });
    expect(await space.query('FROM data')).toEqual(ROWS);
  });
});

test('what stands beside a wrapped list is on every row', async () => {
  const wrapped = freshSpace();
  const ingestion = await wrapped.load({ 'a.json': '{"page": 1, "data": [{"a": 1}, {"a": 2}], "errors": []}' });
  expect(await wrapped.query('FROM data')).toEqual([1, 2].map((a) => ({ a, page: 1, errors: [] })));
  expect(noticesOf(ingestion)).toContain('has its rows in the list "data"');
});

test.each([
  ['has several lists of objects ("x", "y")', { x: [{ a: 1 }], y: [{ b: 2 }] }],
  ['has more than 64 kB beside its list "x"', { x: [{ a: 1 }], about: 'word '.repeat(15_000) }],
])('an object that %s is one row, with a notice', async (cause, object) => {
  const space = freshSpace();
  const ingestion = await space.load({ 'a.json': JSON.stringify(object) });
  expect(await space.query('FROM data')).toEqual([object]);
  expect(noticesOf(ingestion)).toContain(cause);
});

test('numbers keep their digits at every depth, and strings are never numbers', async () => {
  const space = freshSpace();
  const numbers = '"big":12345678901234567890,"fine":0.1234567890123456789012,"huge":1e400,"code":"0012"';
  await space.load({
    'a.jsonl': lines(`{${numbers},"version":1.10,"in":{${numbers},"list":[1,2.5,-Infinity]}}`),
    'README.txt': 'Schema:\n- version (VARCHAR): as written\n',
  });
  const { in: nested, ...types } = await space.types();
  const leaves = { big: 'decimal(38, 0)', fine: 'decimal(38, 22)', huge: 'string', code: 'string' };
  expect(types).toEqual({ ...leaves, version: 'string' });
  expect(nested).toMatchObject({ fields: [...Object.values(leaves), { element: 'double' }].map((type) => ({ type })) });
  const digits = ['12345678901234567890', '0.1234567890123456789012', '1e400', '0012'];
  expect(await space.cells('(SELECT * EXCLUDE ("in"), "in".* FROM data)')).toEqual([
    [...digits, '1.10', ...digits, '[1.0, 2.5, -inf]'],
  ]);
});

test('keys that are alike, repeated, blank or special all survive', async () => {
  const space = freshSpace();
  const keys = '"a":1,"A":2,"a":3,"":4,"__proto__":5,"7":6';
  const ingestion = await space.load({ 'a.jsonl': `{${keys},"in":{${keys}}}` });
  expect(await space.cells()).toEqual([
    [...'123456', "{'a': 1, 'A_2': 2, 'a_3': 3, 'column_4': 4, '__proto__': 5, '7': 6}"],
  ]);
  expect(noticesOf(ingestion)).toContain('repeated or differ only in case');
});

test('the last of many rows still decides columns and types', async () => {
  const space = freshSpace();
  const usual = (n: number): string => `{"n":${n},"s":{"x":1},"odd":{"x":1.50},"keys":{"k${n}":1},"e":{},"no":null}`;
  const last = '{"n":"many","s":{"x":0.5,"y":[true]},"odd":"a \\"b\\"","late":1}';
  const ingestion = await space.load({ 'a.jsonl': manyLines(30_000, usual) + last });
  expect(await space.query("FROM data WHERE n IN ('0', 'many') ORDER BY n")).toEqual([
    { n: '0', s: { x: 1, y: null }, odd: '{"x":1.50}', keys: '{"k0":1}', e: '{}', no: null, late: null },
    { n: 'many', s: { x: 0.5, y: [true] }, odd: '"a \\"b\\""', keys: null, e: null, no: null, late: 1 },
  ]);
  expect(noticesOf(ingestion)).toMatch(/mixes kinds of value.*"n".*\n.*"odd", "keys"; they are kept as JSON text/);
});

test("Python's NaN is a missing number, and a column of nulls takes its type from a later file", async () => {
  const space = freshSpace();
  await space.load({ 'a.jsonl': lines('{"x":NaN,"y":null}', '{"x":1.5,"y":null}') });
  await space.load({ 'b.jsonl': '{"y":7}' });
  expect(await space.types()).toEqual({ x: 'double', y: 'long' });
  expect(await space.cells('data', 'ORDER BY ALL')).toEqual([
    ['1.5', null],
    [null, '7'],
    [null, null],
  ]);
});

test('random values come back as they were, wherever the read buffer ends', async () => {
  const space = freshSpace();
  const text = fc.string({ unit: 'binary', maxLength: 40 });
  const typed = fc.record({ text, list: fc.array(fc.double({ noNaN: true, noDefaultInfinity: true })) });
  const rows = fc.sample(fc.record({ typed, any: fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' }) }), 6000);
  const written = JSON.stringify(rows, null, 1);
  await space.load({ 'a.json': written });
  const got = await space.query<{ typed: string; any: string | null }>(
    'SELECT to_json(typed)::VARCHAR AS typed, "any" FROM data',
  );
  const read = got.map(({ typed, any }) => `{"typed":${typed},"any":${any}}`);
  expect(JSON.parse(`[${read.join()}]`)).toEqual(JSON.parse(written));
});

test('broken lines are named, and can be quarantined while the others load', async () => {
  const space = freshSpace();
  const broken = ['{"a":', '{"a":2,"b":"cut', '{"a":3}, "c":1}', '{"a":4,"d":"\\ud800"}', '{"a":5,"e":"\xe9"}', '[6]'];
  const files = { 'a.jsonl': Buffer.from(lines(broken[0]!, '{"a":1}', ...broken.slice(1), '{"a":7}'), 'latin1') };
  const errors = await space.refused(files);
  expect(errors.slice(0, 6).map(({ line }) => line)).toEqual([1, 3, 4, 5, 6, 7]);
  expect(errors.map(({ message }) => message).join()).toMatch(
    /not valid JSON.*half of a character.*UTF-8.*not an object/,
  );
  await space.load(files, { onError: 'quarantine' });
  expect(await space.query('FROM data')).toEqual([{ a: 1 }, { a: 7 }]);
});

test('a declared encoding is used', async () => {
  const space = freshSpace();
  await space.load({ 'a.json': Buffer.from('{"a":"é"}', 'latin1'), 'README.txt': 'Encoding: windows-1252\n' });
  expect(await space.query('FROM data')).toEqual([{ a: 'é' }]);
});

test('values nested as deeply as the limit allows load', async () => {
  const space = freshSpace();
  const row = `{"a":${'[{"b":'.repeat(16)}1${'}]'.repeat(16)}}`;
  await space.load({ 'a.jsonl': row });
  expect(await space.query('FROM data')).toEqual([JSON.parse(row)]);
});

test.each([
  ['a missing comma in an array', '[\n{"a":1},\n{"a":2}\n{"a":3}\n]', /line 4: .*where a comma or \] should be/],
  ['an array that is cut off', '[\n{"a":1},\n{"a":', /line 3: .*the file ends/],
  ['a broken indented object', '{\n "data": [\n{"a":1}\n{"a":2}]}', /line 4: is not valid JSON/],
  ['no records', '[]', /is empty/],
  ['no objects', '[1, 2]', /not an object/],
  ['deep nesting', `{"a":${'['.repeat(100_000)}`, /nested more than 32 levels/],
  ['too many columns', manyLines(5000, (index) => `{"k${index}":1}`), /line 4097: has more than 4096 columns/],
  ['too long a record', `[{"a":"${'x'.repeat(33 << 20)}"}]`, /more than 32 MB/],
])('%s is refused, even with quarantine', async (_name, content, cause) => {
  const [error] = await freshSpace().refused({ 'a.json': content }, { onError: 'quarantine' });
  expect(error!.message).toMatch(cause);
});

describe('JSON Lines that are read on several threads', () => {
  const COUNT = 3000;
  /** Over 8 MB, with `early` on the first lines and `late` on the last. */
  const large = (early: string, late: string): string =>
    manyLines(COUNT, (id) => `{"id":${id}${id < 10 ? early : id >= COUNT - 10 ? late : ''}}${' '.repeat(3000)}`);

  async function tableOf(name: string, content: string): Promise<object> {
    const space = freshSpace();
    const notices = noticesOf(await space.load({ [name]: content })).replaceAll(name, '');
    return { notices, types: await space.types(), cells: await space.cells() };
  }

  // A file that ends in .json is always read whole.
  test.each([
    ['keys that come late or in another order', ',"a":1,"b":null', ',"c":[true],"b":"x","a":2.5'],
    ['numbers and strings, and keys that differ in case', ',"a":1', ',"a":"x","A":true'],
    ['structs that grow and widen', ',"s":{"a":1,"l":[]}', ',"s":{"b":"x","a":0.12345678901234567891,"l":[{"k":1}]}'],
    ['a struct and a string', ',"s":{"a":1}', ',"s":"x"'],
    ['a place that is text only later', ',"s":{"a":1},"t":null', ',"s":{"a":1},"t":[1,[2]],"u":1,"u":2'],
    ['fields that differ in case', ',"s":{"a":1}', ',"s":{"A":2}'],
    ['records that span lines', ',\n"a":1', ',\n"a":2'],
  ])('give the same table with %s', async (_what, early, late) => {
    const content = large(early, late);
    expect(await tableOf('a.jsonl', content)).toEqual(await tableOf('a.json', content));
  });

  test('name the line of a broken record and of a value that breaks a rule', async () => {
    const line = COUNT - 9;
    const broken = await freshSpace().refused({ 'a.jsonl': large('', ',"a":') });
    expect(broken[0]).toMatchObject({ code: 'broken-row', line });
    const space = freshSpace();
    await space.load({ 'first.jsonl': '{"id":-1,"a":1}' });
    expect((await space.refused({ 'a.jsonl': large(',"a":1', ',"a":"x"') }))[0]).toMatchObject({ column: 'a', line });
  });
});
