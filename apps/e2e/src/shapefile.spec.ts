import { eventually, freshSpace, noticesOf, systemStorage, TestSpace, uniqueName } from '@lakegate/testing';
import iconv from 'iconv-lite';

const PRJ = 'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]]]';
const NO_MEASURE = -1e39;

const integers = (...values) => Buffer.from(Int32Array.from(values).buffer);
const doubles = (...values) => Buffer.from(Float64Array.from(values).buffer);
const bigEndian = (...values) => integers(...values).swap32();
const point = (type, ...coordinates) => Buffer.concat([integers(type), doubles(...coordinates)]);

/** `parts` are lists of x, y, x, y…; `blocks` are the heights or measures of all points. */
function shape(type, parts, { blocks = [], patchTypes = [] } = {}) {
  const starts = parts.map((_part, at) => parts.slice(0, at).flat().length / 2);
  const count = parts.flat().length / 2;
  const counts = type % 10 === 8 ? [count] : [parts.length, count, ...starts, ...patchTypes];
  const values = [...parts.flat(), ...blocks.flatMap((block) => [0, 0, ...block])];
  return Buffer.concat([integers(type), doubles(0, 0, 0, 0), integers(...counts), doubles(...values)]);
}

/** Each field is a name, a type and a width. `deleted` is the index of a record to mark so. */
function dbf(fields, records, { encoding = 'utf8', languageByte = 0, deleted } = {}) {
  const fitted = (text, width, padding) =>
    Buffer.concat([iconv.encode(text, encoding), Buffer.alloc(width, padding)], width);
  const head = integers(3, 0, 0, 0, 0, 0, 0, 0);
  head.writeUInt32LE(records.length, 4);
  head.writeUInt16LE(33 + 32 * fields.length, 8);
  head.writeUInt16LE(
    fields.reduce((sum, field) => sum + field[2], 1),
    10,
  );
  head[29] = languageByte;
  return Buffer.concat([
    head,
    ...fields.flatMap(([name, type, width]) => [fitted(name, 11, 0), fitted(type, 5, 0), integers(width, 0, 0, 0)]),
    Buffer.from('\r'),
    ...records.flatMap((values, index) => [
      Buffer.from(index === deleted ? '*' : ' '),
      ...values.map((value, at) => fitted(value, fields[at][2], ' ')),
    ]),
  ]);
}

const numbered = (count, options) =>
  dbf(
    [['n', 'N', 4]],
    Array.from({ length: count }, (_, at) => [`${at}`]),
    options,
  );

function bundle(shapes, table = numbered(shapes.length)) {
  const withHeader = (body) =>
    Buffer.concat([bigEndian(9994, 0, 0, 0, 0, 0, 50 + body.length / 2), integers(1000, 1), Buffer.alloc(64), body]);
  // Editors leave gaps between the records, which only the index tells.
  const records = shapes.map((bytes, at) =>
    Buffer.concat([bigEndian(at + 1, bytes.length / 2), bytes, Buffer.alloc(4, 7)]),
  );
  const index = shapes.map((bytes, at) =>
    bigEndian(50 + Buffer.concat(records.slice(0, at)).length / 2, bytes.length / 2),
  );
  return { 'a.shp': withHeader(Buffer.concat(records)), 'a.shx': withHeader(Buffer.concat(index)), 'a.dbf': table };
}

const points = (count, table) =>
  bundle(
    Array.from({ length: count }, (_, at) => point(1, at, 50)),
    table,
  );

async function load(files) {
  const space = freshSpace();
  const ingestion = await space.load(files);
  const [{ name }] = ingestion.tables;
  const { properties } = await space.metadata(name);
  return { notices: noticesOf(ingestion), properties, types: await space.types(name), cells: await space.cells(name) };
}

test('attributes keep their order, types and digits; the system and the bounds are recorded', async () => {
  const fields = [
    ['id', 'N', 20],
    ['share', 'N', 24],
    ['kg', 'F', 20],
    ['code', 'C', 8],
    ['open', 'L', 1],
    ['day', 'D', 8],
  ];
  const records = [
    ['   9007199254740993', '0.12345678901234567891', '1.50000000000e+003', '123', 'Y', '20240229'],
    ['********************', '', '1,234', '00456\0x', '?', '00000000'],
    ['-007', '1', '', '', 'f', ''],
  ];
  const { types, cells, properties, notices } = await load({
    ...points(3, dbf(fields, records)),
    'a.prj': `${PRJ}\r\n`,
  });
  expect(Object.entries(types)).toEqual(
    Object.entries({
      id: 'long',
      share: 'decimal(38, 20)',
      kg: 'double',
      code: 'string',
      open: 'boolean',
      day: 'date',
      geometry: 'string',
    }),
  );
  expect(cells).toEqual([
    ['9007199254740993', '0.12345678901234567891', '1500.0', '123', 'true', '2024-02-29', 'POINT (0 50)'],
    [null, null, '1.234', '00456', null, null, 'POINT (1 50)'],
    ['-7', '1.00000000000000000000', null, null, 'false', null, 'POINT (2 50)'],
  ]);
  expect(properties).toMatchObject({ 'geo.crs': PRJ, 'geo.bounds': '[0,50,2,50]', 'geo.format': 'shapefile' });
  expect(notices).toBe('');
});

test('every kind of shape becomes WKT with all its coordinates', async () => {
  const shell = (from, to) => [from, from, from, to, to, to, to, from, from, from];
  const hole = (from, to) => [from, from, to, from, to, to, from, to, from, from];
  const text = (...rings) =>
    `(${rings.map((ring) => `(${ring.join(' ').replace(/(\S+ \S+) /g, '$1, ')})`).join(', ')})`;
  const [line, corner, bay] = [[0, 0, 1, 1], [0, 0, 0, 9, 9, 0, 0, 0], hole(7, 8)];
  const touching = [0, 5, 2, 4, 2, 6, 0, 5];
  const cases = [
    [integers(0), null],
    [point(1, 0.1, -1e-7), 'POINT (0.1 -1e-7)'],
    [point(11, 1, 2, 3), 'POINT Z (1 2 3)'],
    [point(11, 1, 2, 3, NO_MEASURE), 'POINT Z (1 2 3)'],
    [point(11, 1, 2, 3, 4), 'POINT ZM (1 2 3 4)'],
    [point(21, 1, 2, 4), 'POINT M (1 2 4)'],
    [shape(18, [line], { blocks: [[5, 6]] }), 'MULTIPOINT Z ((0 0 5), (1 1 6))'],
    [shape(3, [line]), 'LINESTRING (0 0, 1 1)'],
    [shape(3, [line, [2, 2, 3, 3]]), 'MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))'],
    [shape(23, [line], { blocks: [[NO_MEASURE, 8]] }), 'LINESTRING M (0 0 NaN, 1 1 8)'],
    [
      shape(13, [line], {
        blocks: [
          [5, 6],
          [7, 8],
        ],
      }),
      'LINESTRING ZM (0 0 5 7, 1 1 6 8)',
    ],
    [shape(5, []), 'POLYGON EMPTY'],
    [shape(5, [corner.slice(0, -2)]), `POLYGON ${text(corner)}`],
    [shape(5, [touching, shell(0, 9)]), `POLYGON ${text(shell(0, 9), touching)}`],
    [shape(5, [hole(0, 9), shell(1, 2)]), `POLYGON ${text(hole(0, 9), shell(1, 2))}`],
    [shape(5, [corner, bay]), `MULTIPOLYGON (${text(corner)}, ${text(bay)})`],
    [
      shape(5, [shell(0, 9), shell(2, 7), hole(3, 4), hole(1, 8)]),
      `MULTIPOLYGON (${text(shell(0, 9), hole(1, 8))}, ${text(shell(2, 7), hole(3, 4))})`,
    ],
    [
      shape(31, [[0, 0, 0, 1, 1, 0, 1, 1]], { patchTypes: [0], blocks: [[5, 6, 7, 8]] }),
      'MULTIPOLYGON Z (((0 0 5, 0 1 6, 1 0 7, 0 0 5)), ((0 1 6, 1 0 7, 1 1 8, 0 1 6)))',
    ],
  ];
  const { cells } = await load(bundle(cases.map(([bytes]) => bytes)));
  expect(cells).toEqual(cases.map(([, wkt], at) => [`${at}`, wkt]));
});

test('a deleted record takes its shape with it; that and a missing .prj get notices', async () => {
  const { cells, notices } = await load(points(3, numbered(3, { deleted: 1 })));
  expect(cells).toEqual([
    ['0', 'POINT (0 50)'],
    ['2', 'POINT (2 50)'],
  ]);
  expect(notices).toMatch(/1 record marked as deleted.*no \.prj/s);
});

describe('the encoding', () => {
  const ports = (options, width = 20) => points(1, dbf([['Όρμος', 'C', width]], [['Πειραιάς']], options));

  test.each([
    ['is that of the README', { encoding: 'cp737' }, { 'a.cpg': 'UTF-8', 'README.txt': 'Encoding: cp737' }],
    ['else of the .cpg', { encoding: 'iso-8859-7', languageByte: 3 }, { 'a.cpg': '88597\r\n' }],
    ['which may be a Windows number', { encoding: 'cp1253', languageByte: 3 }, { 'a.cpg': 'ANSI 1253' }],
    ['else of the language byte', { encoding: 'cp737', languageByte: 0x6a }, {}],
    ['else it is found from the text', { encoding: 'cp1253', languageByte: 0x57 }, {}],
  ])('%s', async (_name, options, others) => {
    const { types, cells } = await load({ ...ports(options), ...others });
    expect([Object.keys(types)[0], cells[0][0]]).toEqual(['Όρμος', 'Πειραιάς']);
  });

  test('is still UTF-8 where a field cuts a letter in two', async () => {
    const { cells, notices } = await load(ports({}, 7));
    expect([cells[0][0], notices]).toEqual(['Πει\ufffd', expect.stringContaining('cut off inside a letter')]);
  });

  test('is reported where the text belies it', async () => {
    const files = points(2, dbf([['port', 'C', 9]], [['Kiel'], ['Büsum']], { encoding: 'latin1' }));
    expect(await freshSpace().refused({ ...files, 'a.cpg': 'UTF-8' })).toMatchObject([
      { line: 2, message: expect.stringContaining('"port" is not valid utf-8') },
    ]);
  });
});

describe('refused, with the part and the cause', () => {
  const whole = points(3);
  const cut = (name) => ({ ...whole, [name]: whole[name].subarray(0, -6) });
  const overstated = Buffer.concat([integers(3), doubles(0, 0, 0, 0), integers(1, 2e9, 0)]);

  test.each([
    ['unlike counts', points(3, numbered(2)), /a\.shp: has 3 shapes, but a\.dbf has 2 records/],
    ['a short .shp', cut('a.shp'), /a\.shp: is cut short/],
    ['a short .shx', cut('a.shx'), /a\.shx: is cut short/],
    ['a short .dbf', cut('a.dbf'), /a\.dbf: is cut short/],
    ['another format', { ...whole, 'a.shp': 'id,port\n' }, /a\.shp: is not part of a shapefile/],
    ['a shape with fewer points than it claims', bundle([overstated]), /a\.shp: is damaged at shape 1/],
    ['a memo field', points(1, dbf([['note', 'M', 10]], [['1']])), /a\.dbf: the field "note" has the dBASE type M/],
    ['no .shx', { 'a.shp': whole['a.shp'], 'a.dbf': whole['a.dbf'] }, /lacks a\.shx/],
  ])('%s', async (_name, files, cause) => {
    expect(await freshSpace().refused(files)).toMatchObject([{ message: expect.stringMatching(cause) }]);
  });
});

test('a bundle in the drop folder becomes a table named after it, and its parts are archived together', async () => {
  const [space, storage, name] = [new TestSpace('local', 'default'), await systemStorage(), uniqueName()];
  const parts = Object.entries({ ...points(2), 'a.prj': Buffer.from(PRJ) });
  await Promise.all(parts.map(([file, content]) => storage.write(`raw/${name}/Rivers${file.slice(1)}`, content)));
  await eventually(async () => expect(await storage.list(`raw/${name}/`)).toEqual([]));
  expect(await space.query(`FROM hive.${name}.rivers`)).toEqual([
    { n: 0, geometry: 'POINT (0 50)' },
    { n: 1, geometry: 'POINT (1 50)' },
  ]);
  expect((await space.metadata(`${name}.rivers`)).properties['geo.crs']).toBe(PRJ);
  const archived = (await storage.list(`processed/${name}/`)).flatMap(({ key }) => /Rivers\.(.*)/.exec(key)?.[1] ?? []);
  expect(archived).toEqual(['dbf', 'prj', 'shp', 'shx']);
});

test('a bundle that is read on several threads keeps its order, bounds, counts and lines', async () => {
  const count = 900;
  const fields = Array.from({ length: 40 }, (_, at): [string, string, number] => [`c${at}`, 'C', 250]);
  const records = Array.from({ length: count }, (_, at) => fields.map((_field, column) => (column ? '' : `é${at}`)));
  const table = dbf(fields, records, { deleted: count - 2 });
  const files = { ...points(count, table), 'a.cpg': 'UTF-8' };

  const { cells, notices, properties } = await load(files);
  const kept = records.map((_record, at) => [`é${at}`, `POINT (${at} 50)`]).toSpliced(count - 2, 1);
  expect(cells.map((row: string[]) => [row[0], row.at(-1)])).toEqual(kept);
  expect(properties['geo.bounds']).toBe(`[0,50,${count - 1},50]`);
  expect(notices).toContain('1 record marked as deleted');

  table[table.lastIndexOf('é')] = 0xff;
  expect(await freshSpace().refused(files)).toMatchObject([{ code: 'broken-row', line: count }]);
});
