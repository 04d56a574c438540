import { freshSpace, lines, noticesOf } from '@lakegate/testing';

/** A file with one column for each entry. */
function csvOf(columns, separator = ',') {
  const values = Object.values(columns);
  const rows = values[0].map((_value, row) => values.map((column) => `"${column[row]}"`).join(separator));
  return lines(Object.keys(columns).join(separator), ...rows);
}

async function expectColumns(cases, separator) {
  const space = freshSpace();
  const pick = (index) => Object.fromEntries(Object.entries(cases).map(([name, entry]) => [name, entry[index]]));
  const ingestion = await space.load({ 'a.csv': csvOf(pick(0), separator) });
  const cells = await space.cells();
  const types = await space.types();
  const found = Object.keys(cases).map((name, column) => [name, [types[name], cells.map((row) => row[column])]]);
  const wanted = Object.entries(cases).map(([name, [written, type, read = written]]) => [name, [type, read]]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(wanted));
  return noticesOf(ingestion);
}

test('numbers stay exact, and codes stay text', async () => {
  const notices = await expectColumns({
    whole: [['9223372036854775807', '-5'], 'long'],
    wide: [['9223372036854775808', '1'], 'decimal(38, 0)'],
    huge: [['1'.repeat(39), '1'], 'string'],
    fraction: [['.097', '0.30000000000000004'], 'double', ['0.097', '0.30000000000000004']],
    exponent: [['1.5E+03', '1e-07'], 'double', ['1500.0', '1e-07']],
    money: [['731904458201163377.19', '0.07'], 'decimal(38, 2)'],
    past_double: [['9007199254740993', '0.5'], 'decimal(38, 1)', ['9007199254740993.0', '0.5']],
    postcode: [['75011', '00123'], 'string'],
    zero: [['0E0', '1.5'], 'string'],
    gene: [['2310009E13', '1E5'], 'string'],
    phone: [['+4930123', '+331234'], 'string'],
    hex: [['0x1F', '1_000'], 'string'],
    missing: [['NA', '7'], 'long', [null, '7']],
    country: [['NA', 'DE'], 'string'],
    minus: [['−2.5', '3'], 'double', ['-2.5', '3.0']],
    flag: [['TRUE', 'false'], 'boolean', ['true', 'false']],
  });
  expect(notices).toContain('column "missing" has NA among its values');
  expect(notices).not.toContain('country');
});

test('dates and times', async () => {
  const notices = await expectColumns({
    day_first: [['01/02/2024', '13/02/2024'], 'date', ['2024-02-01', '2024-02-13']],
    month_first: [['01/02/2024', '02/13/2024'], 'date', ['2024-01-02', '2024-02-13']],
    open: [['01/02/2024', '03/04/2024'], 'string'],
    both_orders: [['13/01/2024', '01/13/2024'], 'string'],
    impossible: [['2023-02-30', '2023-02-28'], 'string'],
    named: [['1. März 2024', '2 août 2024'], 'date', ['2024-03-01', '2024-08-02']],
    local: [
      ['2024-03-31T02:30:00.123456', '2024-04-01'],
      'timestamp',
      ['2024-03-31 02:30:00.123456', '2024-04-01 00:00:00'],
    ],
    half_day: [
      ['1/31/2024 12:05 AM', '2/1/2024 3:15:09 PM'],
      'timestamp',
      ['2024-01-31 00:05:00', '2024-02-01 15:15:09'],
    ],
    zoned: [
      ['2024-07-01T02:00:00+05:45', '2024-07-01 12:00Z'],
      'timestamptz',
      ['2024-06-30 20:15:00+00', '2024-07-01 12:00:00+00'],
    ],
    spaced_zone: [
      ['2024-07-01 02:00:00 -0400', '2024-07-01 12:00:00 UTC'],
      'timestamptz',
      ['2024-07-01 06:00:00+00', '2024-07-01 12:00:00+00'],
    ],
    some_zoned: [['2024-07-01T02:00:00+02', '2024-07-01T02:00:00'], 'string'],
    nanoseconds: [['2024-07-01T02:00:00.123456789', '2024-07-01T02:00:00'], 'string'],
  });
  expect(notices).toMatch(/column "open" stays text: .*Date order/);
  expect(notices).toMatch(/column "impossible" stays text: .*2023-02-30/);
});

test('a sign that could mark decimals or thousands is settled by the file, or stays text', async () => {
  expect(await expectColumns({ n: [['246.601', '12'], 'string'], t: [['a', 'b'], 'string'] }, ';')).toContain(
    'Decimal mark',
  );
  await expectColumns({ n: [['1,234', '12'], 'string'], t: [['a', 'b'], 'string'] });
  await expectColumns({ n: [['1.234', '12'], 'double', ['1.234', '12.0']], t: [['a', 'b'], 'string'] });
  await expectColumns(
    { n: [['1,234', '12'], 'double', ['1.234', '12.0']], m: [['0,5', '1'], 'double', ['0.5', '1.0']] },
    ';',
  );
  await expectColumns({ n: [['1,234', '12'], 'long', ['1234', '12']], m: [['0.5', '1'], 'double', ['0.5', '1.0']] });
  await expectColumns({ slip: [['1.234', '1,5'], 'string'], t: [['a', 'b'], 'string'] });
});

test('the last of many rows decides as much as the first', async () => {
  const space = freshSpace();
  const last = '4.75,00123,13/02/2024,NA,5,99999999999999999999,x';
  await space.load({ 'a.csv': `a,b,c,d,e,f,\n${'1,1,01/02/2024,1,,1,\n'.repeat(50_000)}${last}\n` });
  expect(await space.types()).toEqual({
    a: 'double',
    b: 'string',
    c: 'date',
    d: 'long',
    e: 'long',
    f: 'decimal(38, 0)',
    column_7: 'string',
  });
  expect(await space.cells('data', 'ORDER BY a DESC LIMIT 2')).toEqual([
    ['4.75', '00123', '2024-02-13', null, '5', '99999999999999999999', 'x'],
    ['1.0', '1', '2024-02-01', '1', null, '1', null],
  ]);
});

test('files of one folder may each have their own dialect', async () => {
  const space = freshSpace();
  await space.load({
    'a.csv': lines('id,kg', '1,2.5'),
    'b.csv': lines('KG;ID', '0,75;2'),
    'c.tsv': lines('id\tkg', '3\t4'),
  });
  expect(await space.query('FROM data')).toEqual([
    { id: 1, kg: 2.5 },
    { id: 2, kg: 0.75 },
    { id: 3, kg: 4 },
  ]);
});

test('after many usual values, one that a cast would take is still judged by its spelling', async () => {
  const after = (usual: string, last: string): string[] => [...Array<string>(300).fill(usual), last];
  const staysText = (usual: string, odd: string[]): [string, unknown][] =>
    odd.map((last, index) => [`${usual} ${index}`, [after(usual, last), 'string']]);
  const [long, padded, spare] = ['0.30000000000000004', '12.500000000000000', '244.729999999999990'];
  await expectColumns({
    ...Object.fromEntries([
      ...staysText('7', ['07', '+7', '1_0', '0x1F', '1E2']),
      ...staysText('2024-03-01', ['0999-01-01', '10000-01-01', 'infinity', '2024-02-30']),
      ...staysText('2024-03-01 10:00:00', ['0999-01-01 10:00:00', '-infinity', '2024-03-01 24:00:00']),
      ...staysText(long, ['01.5', '1_0.5']),
      ...staysText(padded, ['012.50', '12.']),
      ...staysText(spare, ['01.5']),
    ]),
    last_second: [after('2024-03-01 10:00:00', '9999-12-31 23:59:59'), 'timestamp'],
    long: [after(long, '1e+100'), 'double'],
    long_past_double: [after(long, '0.30000000000000005'), 'decimal(38, 17)'],
    padded: [after(padded, '0.100000000000000'), 'double', after('12.5', '0.1')],
    padded_past_double: [after(padded, spare), 'decimal(38, 15)'],
    finer: [after(spare, '0.1234567890123456'), 'decimal(38, 16)', after(`${spare}0`, '0.1234567890123456')],
  });
});
