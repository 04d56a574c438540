import { createHash } from 'node:crypto';
import { defineEtl, testEtl } from '../api.js';
import { parseSteps } from '../steps.js';
import { TRANSFORMATION_NAMES } from './index.js';

const FILE = 'file:///in/site-7/rows_20240301_063000.csv';

async function transformed(rows, ...transformations) {
  const etl = defineEtl({
    destination: 'out',
    extract: ({ read }) => ({ given: read(FILE) }),
    transform: ({ given }) => ({ out: given.transform(...transformations) }),
  });
  return (await testEtl(etl, { inputs: { [FILE]: rows } })).out;
}

const hex = (algorithm, text) => createHash(algorithm).update(text).digest('hex');
/** A text column `a`, whose last value is null. */
const texts = (...values) => `FROM unnest([${values.map((value) => `'${value}'`)}, NULL]) AS given (a)`;
const times = (...values) => `SELECT a::TIMESTAMP AS a FROM (${texts(...values)})`;
const column = (...values) => values.map((a) => ({ a }));
const pairs = [
  { a: 'x', b: 1 },
  { a: null, b: 2 },
  { a: 'x', b: null },
];
const beside = (name, ...values) => pairs.map((row, index) => ({ ...row, [name]: values[index] }));

/** A transformation, its input and its output. */
const CASES = [
  [
    { CamelToSnake: ['HTTPCode2x', 'a.bC'] },
    [{ HTTPCode2x: null, 'a.bC': 'v', keptAsIs: true }],
    [{ http_code_2_x: null, 'a_.b_c': 'v', keptAsIs: true }],
  ],
  [{ NormalizeColumnName: [] }, [{ 'Größe (m)': null, ok: 'v' }], [{ Gr_e_m_: null, ok: 'v' }]],
  [
    { NormalizeColumnName: ['a b', 'a-b'] },
    [{ 'a b': 'v', 'a-b': null, a_32b: 'w', 'c d': 'kept' }],
    [{ a_32b_0: 'v', a_45b: null, a_32b: 'w', 'c d': 'kept' }],
  ],
  [{ Rename: { A: 'b', b: 'c', absent: 'd' } }, texts('x'), [{ c: 'x' }, { c: null }]],
  [{ Drop: ['B', 'absent'] }, pairs, column('x', null, 'x')],
  [{ DuplicateColumn: { source: 'a', destination: 'b' } }, pairs, beside('b', 'x', null, 'x')],
  [{ Lit: { value: "it's", cols: ['a', 'new'] } }, column(null), [{ a: "it's", new: "it's" }]],
  [{ Lit: { value: null, cols: ['a'] } }, texts('x'), column(null, null)],
  [{ Cast: { type: 'decimal(4,1)', cols: ['a'] } }, texts('1.25', 'x'), column('1.3', null, null)],
  [{ ToInteger: ['a'] }, texts('1.9', '2147483648'), column(1, null, null)],
  [{ ToLong: ['a'] }, texts('9007199254740993', ''), column('9007199254740993', null, null)],
  [{ ToDouble: ['a'] }, texts('1e-3', 'NA'), column(0.001, null, null)],
  [{ ToString: ['a'] }, 'FROM unnest([1e7, 2.5, NULL]::DOUBLE[]) AS given (a)', column('1.0E7', '2.5', null)],
  [
    { ToDate: { format: 'dd/MM/yyyy', cols: ['a'] } },
    texts('07/03/2024', '2024-03-07'),
    column('2024-03-07', null, null),
  ],
  [
    { ToTimestamp: { format: 'yyyyMMdd HH:mm', cols: ['a'] } },
    texts('20240307 08:05', 'x'),
    column('2024-03-07 08:05:00+00', null, null),
  ],
  [
    { ToUtcTimestamps: { format: 'Europe/Oslo' } },
    // Summer; an hour that occurs twice; one that does not occur.
    times('2024-07-01 12:00', '2024-10-27 02:30', '2024-03-31 02:30'),
    column('2024-07-01 10:00:00+00', '2024-10-27 00:30:00+00', '2024-03-31 01:30:00+00', null),
  ],
  [
    { FromUtcTimestamps: { format: 'America/Montreal', cols: ['a'] } },
    times('2024-01-01 03:00'),
    column('2023-12-31 22:00:00+00', null),
  ],
  [
    { FromUtcTimestamps: { format: '-03:30', cols: ['a'] } },
    times('2024-01-01 03:30'),
    column('2024-01-01 00:00:00+00', null),
  ],
  [{ FromUtcTimestamps: { format: 'Asia/Tokyo' } }, times('2024-01-01 03:00'), column('2024-01-01 03:00:00', null)],
  [{ LowerCase: ['a'] }, texts('ÅS'), column('ås', null)],
  [{ UpperCase: ['a'] }, texts('maß'), column('MASS', null)],
  [{ Trim: ['a'] }, texts('  x\t ', '\u00a0y'), column('x\t', '\u00a0y', null)],
  [{ Substring: { column: 'a', pos: -3, len: 2 } }, texts('abcde', 'ab'), column('cd', 'a', null)],
  [{ Split: { pattern: '[;,]', cols: ['a'] } }, texts('x;;y,', ''), column(['x', 'y'], [], [])],
  [
    { RegexExtract: { sourcefield: 'a', destinationfield: 'a', regex: '(\\d+)-(\\d+)', groupIdx: 2 } },
    texts('1-23 4-5', 'x'),
    column('23', '', null),
  ],
  [
    { RegexReplace: { sourcefield: 'a', destinationfield: 'a', pattern: '(\\d)', replacement: '[$1]' } },
    texts('1x2'),
    column('[1]x[2]', null),
  ],
  [{ Concat: { name: 'c', exprs: ['a', "'/'", 'b'] } }, pairs, beside('c', 'x/1', null, null)],
  [{ ConcatWs: { name: 'c', sep: '/', exprs: ['a', 'b'] } }, pairs, beside('c', 'x/1', '2', 'x')],
  [{ Coalesce: { values: ['cast(b as string)', "'none'"], cols: ['a'] } }, pairs, beside('a', '1', '2', 'none')],
  [
    {
      When: {
        column: 'c',
        conditions: [
          ['b > 1', "'big'"],
          ['b > 0', "'small'"],
        ],
        otherwise: 'a',
      },
    },
    pairs,
    beside('c', 'small', 'big', 'x'),
  ],
  [{ InputFileName: { columnName: 'c' } }, pairs, beside('c', FILE, FILE, FILE)],
  [{ InputFileName: { columnName: 'a', regex: 'site-(\\d+)' } }, texts('x'), column('7', '7')],
  [{ InputFileTimestamp: { columnName: 'a' } }, column(null), column('2024-03-01 06:30:00+00')],
  [{ InputFileTimestamp: { columnName: 'a', regex: '\\d{9}', format: 'yyyyMMdd' } }, column('x'), column(null)],
  [{ SHA1: { salt: 's', cols: ['a'] } }, texts('x'), column(hex('sha1', 'x_s'), null)],
  [{ SHA1: { salt: '', cols: ['b'] } }, pairs, beside('b', hex('sha1', '1'), hex('sha1', '2'), null)],
  [{ SHA1Dynamic: { salt: '', selector: '^a$' } }, pairs, beside('a', hex('sha1', 'x'), null, hex('sha1', 'x'))],
  [
    {
      SHA1Dynamic: {
        salt: '',
        selector: (columns) => columns.filter(({ type }) => type === 'VARCHAR').map(({ name }) => name),
      },
    },
    pairs,
    beside('a', hex('sha1', 'x'), null, hex('sha1', 'x')),
  ],
  [{ SHA256: { salt: '', cols: ['a'] } }, texts('x'), column(hex('sha256', 'x_'), null)],
  // RFC 6070's second vector.
  [
    { PBKDF2: { salt: 'salt', iteration: 2, keyLength: 160, cols: ['a'] } },
    texts('password'),
    column('ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957', null),
  ],
  [{ Custom: 'SELECT a FROM rows WHERE b > 1;' }, pairs, column(null)],
  [
    { Custom: (rows) => rows.where('a is null or b = :one', { one: 1 }).transform({ Drop: ['b'] }) },
    pairs,
    column('x', null),
  ],
];

const asText = (rows) =>
  rows.map((row) => ({ ...row, ...('b' in row && { b: row.b === null ? null : String(row.b) }) }));

test.each(CASES)('%j', async (transformation, input, output) => {
  const rows = await transformed(input, transformation);
  expect(rows).toEqual(asText(output));
  expect(Object.keys(rows[0])).toEqual(Object.keys(output[0]));
});

const ROW_CASES = [
  [{ DropDuplicates: {} }, ['null 2', 'x 1', 'x null']],
  [{ DropDuplicates: { subset: ['a'], orderBy: ['b desc'] } }, ['null 2', 'x 1']],
  [{ DropDuplicates: { subset: ['a'], orderBy: ['b'] } }, ['null 2', 'x null']],
  [
    { KeepFirstWithinPartition: { partitionByExpr: ['upper(a)'], orderByExpr: ['b asc nulls last'] } },
    ['null 2', 'x 1'],
  ],
];

test.each(ROW_CASES)('%j', async (transformation, kept) => {
  expect((await transformed([...pairs, ...pairs], transformation)).map(({ a, b }) => `${a} ${b}`).sort()).toEqual(kept);
});

test('CurrentDate and CurrentTimestamp are the same on every row, over a null too', async () => {
  const before = Date.now();
  const rows = await transformed(
    'SELECT NULL AS a FROM range(5000)',
    { CurrentDate: ['a'] },
    { CurrentTimestamp: ['now'] },
    { DropDuplicates: {} },
  );
  expect(rows).toEqual([{ a: rows[0].now.slice(0, 10), now: expect.any(String) }]);
  expect(Date.parse(rows[0].now)).toBeGreaterThanOrEqual(before);
});

test('each transformation has a case', () => {
  const tested = [...CASES, ...ROW_CASES].flatMap(([transformation]) => Object.keys(transformation));
  expect(new Set([...tested, 'CurrentDate', 'CurrentTimestamp'])).toEqual(new Set(TRANSFORMATION_NAMES));
});

test.each([
  [{ Trim: ['nope'] }, /Trim: There is no column "nope". The rows have "a", "b"/],
  [{ Rename: { a: 'B' } }, /Two columns would be named "b"/],
  [{ DropDuplicates: { subset: ['a'] } }, /needs orderBy/],
  [{ When: { column: 'c', conditions: [] } }, /When\.conditions/],
  [{ RegexExtract: { sourcefield: 'a', destinationfield: 'c', regex: 'x', groupIdx: 1 } }, /has no group 1/],
])('%j is refused', (transformation, message) => expect(transformed(pairs, transformation)).rejects.toThrow(message));

test('steps follow the contract', () => {
  const all = ['sample', 'reset', 'extract', 'transform', 'load', 'publish'];
  const parsed = ['default', 'initial', 'sample', 'skip', 'load', 'reset_transform', 'extract_load_publish'].map(
    parseSteps,
  );
  expect(parsed).toEqual([
    all.slice(2),
    all.slice(1),
    all,
    [],
    ['load'],
    all.slice(1, 4),
    ['extract', 'load', 'publish'],
  ]);
  for (const text of ['nope', 'load_extract', 'extract_load_nope'])
    expect(() => parseSteps(text)).toThrow('names no steps');
});
