import { freshSpace, lines, noticesOf } from '@lakegate/testing';
import { zipSync } from 'fflate';

const RELATIONSHIP = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** A cell with its attributes and content spelt out. Plain numbers and strings need none. */
const cell = (attributes, content) => ({ attributes, content });
const styled = (style, value) => cell(`s="${style}"`, `<v>${value}</v>`);
const typed = (type, value) => cell(`t="${type}"`, `<v>${value}</v>`);

function sheetData(rows) {
  const cellXml = (value, reference) => {
    if (value === null) return '';
    const { attributes, content } = {
      number: cell('', `<v>${value}</v>`),
      string: cell('t="inlineStr"', `<is><t>${value}</t></is>`),
      object: value,
    }[typeof value];
    return `<c r="${reference}"${attributes && ` ${attributes}`}>${content}</c>`;
  };
  const rowXml = (row, line) => row.map((value, at) => cellXml(value, String.fromCharCode(65 + at) + line)).join('');
  return `<sheetData>${rows.map((row, at) => `<row r="${at + 1}">${rowXml(row, at + 1)}</row>`).join('')}</sheetData>`;
}

/** `sheets` gives each name its rows or its XML. Style 1 has the first of `formats`, a code or a built-in number. */
function workbookParts(sheets, { formats = [], strings = '', settings = '', hidden } = {}) {
  const names = Object.keys(sheets);
  const link = (id, kind, target) => `<Relationship Id="${id}" Type="${RELATIONSHIP}/${kind}" Target="${target}"/>`;
  const list = names.map(
    (name, at) => `<sheet name="${name}" r:id="s${at}"${name === hidden ? ' state="hidden"' : ''}/>`,
  );
  const codes = formats.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode='${code}'/>`);
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === 'number' ? code : 164 + at}"/>`);
  return {
    '_rels/.rels': `<Relationships>${link('w', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_name, at) => link(`s${at}`, 'worksheet', `sheet${at}.xml`)).join('')}
      ${link('f', 'styles', 'styles.xml')}${link('t', 'sharedStrings', 'sharedStrings.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONSHIP}">${settings}<sheets>${list.join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/sheet${at}.xml`,
        `<worksheet><dimension ref="A1"/>${typeof rows === 'string' ? rows : sheetData(rows)}</worksheet>`,
      ]),
    ),
  };
}

function zip(parts, level = 1) {
  const entries = Object.entries(parts).map(([name, content]) => [name, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
}

const workbook = (sheets, options) => zip(workbookParts(sheets, options));

async function load(content, others = {}) {
  const space = freshSpace();
  const notices = noticesOf(await space.load({ 'a.xlsx': content, ...others }));
  return { notices, types: await space.types(), cells: await space.cells() };
}

/** Loads columns of cells, each given with its type and with its values as the table should have them. */
async function expectColumns(columns, options) {
  const entries = Object.entries(columns);
  const height = Math.max(...entries.map(([, [, ...pairs]]) => pairs.length));
  const rows = (side) =>
    Array.from({ length: height }, (_, at) => entries.map(([, column]) => column[at + 1]?.[side] ?? null));
  const { types, cells } = await load(workbook({ Sheet1: [Object.keys(columns), ...rows(0)] }, options));
  expect(types).toEqual(Object.fromEntries(entries.map(([name, [type]]) => [name, type])));
  expect(cells).toEqual(rows(1));
}

test('numbers, texts, booleans, errors and formulas keep their values', () =>
  expectColumns(
    {
      weight: ['double', [typed('n', '1.2339999999999999858'), '1.234'], [typed('n', '1.1000000000000001'), '1.1']],
      id: ['long', [typed('n', '9007199254740993'), '9007199254740993'], [typed('n', '1.2E+3'), '1200']],
      code: ['string', ['123', '123'], ['456', '456']],
      mixed: ['string', ['001', '001'], [2, '2']],
      checked: ['boolean', [typed('b', 1), 'true'], [typed('b', 0), 'false']],
      failed: ['string', [typed('e', '#DIV/0!'), '#DIV/0!'], [1.5, '1.5']],
      sought: ['long', [typed('e', '#N/A'), null], [7, '7']],
      sum: ['long', [cell('', '<f>1+2</f><v>3</v>'), '3'], [cell('t="str"', '<f>""</f><v></v>'), null]],
      postcode: ['string', [styled(1, 1067), '01067'], [styled(1, 24103), '24103']],
      serial: ['string', [styled(2, 12), 'A-00-12'], [styled(2, 1.5), '1.5']],
      price: ['double', [styled(3, 0.5), '0.5'], [styled(4, 2), '2.0'], [styled(5, 3), '3.0']],
    },
    { formats: ['00000', '"A-"00\\-00', '#,##0\\ [$kr-414]', '0 "days"', '0.0 m'] },
  ));

test('dates and times are told by their formats and rounded to the millisecond', () =>
  expectColumns(
    {
      day: ['date', [styled(1, 45351), '2024-02-29'], [styled(2, 59), '1900-02-28'], [styled(2, -1), '1899-12-29']],
      at: [
        'timestamp',
        [styled(1, 45351), '2024-02-29 00:00:00'],
        [styled(1, 42488.479166666664), '2016-04-28 11:30:00'],
        [styled(3, 45351.500001423614), '2024-02-29 12:00:00.123'],
      ],
      clock: ['string', [styled(3, 0.479166666666), '11:30:00'], [typed('d', '1899-12-30T08:05:00'), '08:05:00']],
      elapsed: ['string', [styled(4, 400.5), '9612:00:00'], [styled(4, -0.25), '-06:00:00']],
      iso: [
        'timestamp',
        [typed('d', '2016-04-28T11:29:59.99999979045'), '2016-04-28 11:30:00'],
        [typed('d', '2016-04-29'), '2016-04-29 00:00:00'],
      ],
      impossible: ['string', [styled(1, 60), '1900-02-29'], [styled(1, 20240131), '20240131']],
    },
    { formats: [14, 'dd.mm.yyyy;@', 'h:mm AM/PM', '[h]:mm'] },
  ));

test('a workbook may count its days from 1904', () =>
  expectColumns(
    { day: ['date', [styled(1, 0), '1904-01-01'], [styled(1, 43889), '2024-02-29']] },
    { formats: [14], settings: '<workbookPr date1904="true"/>' },
  ));

test('shared and inline strings are read as they are shown', () => {
  const texts = {
    '<t>plain</t>': 'plain',
    '<t xml:space="preserve"> padded </t>': ' padded ',
    '<r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>': '東京',
    '<t>a_x000D_\r\nb _x005F_x000D_</t>': 'a\r\nb _x000D_',
    '<t>&lt;&amp;&#128031;</t>': '<&🐟',
    '<t><![CDATA[</si></row><si><t>x</t></si>]]></t>': '</si></row><si><t>x</t></si>',
    '<t/>': null,
  };
  const items = Object.entries(texts);
  return expectColumns(
    {
      n: ['long', ...items.map((_item, at) => [at, `${at}`])],
      shared: ['string', ...items.map(([, text], at) => [typed('s', at), text])],
      inline: ['string', ...items.map(([xml, text]) => [cell('t="inlineStr"', `<is>${xml}</is>`), text])],
    },
    { strings: items.map(([xml]) => `<si>${xml}</si>`).join('') },
  );
});

test('shared strings past those that are kept in memory are found too', () => {
  const strings = Array.from({ length: 270_000 }, (_, at) => `<si><t>λ${at}</t></si>`).join('');
  const cells = [269_999, 0, 262_144, 262_143, 265_000].map((at) => [typed('s', at), `λ${at}`]);
  return expectColumns({ text: ['string', ...cells] }, { strings });
});

test('a long sheet keeps every row, and its last value decides the type', async () => {
  const rows = Array.from({ length: 5000 }, (_, at) => [at, at % 7 ? `Σ${at}` : `&amp;${at}`, at < 4999 ? 1 : 0.5]);
  const { types, cells } = await load(workbook({ Sheet1: [['id', 'note', 'kg'], ...rows] }));
  expect(types).toEqual({ id: 'long', note: 'string', kg: 'double' });
  expect(cells).toEqual(rows.map(([id, note, kg]) => [`${id}`, note.replace('amp;', ''), kg.toFixed(1)]));
});

describe('a package as other programs write it gives the same table', () => {
  const parts = workbookParts({
    Sheet1: [
      ['id', 'port'],
      [1, 'Büsum'],
      [2, 'Sète'],
    ],
  });
  const edited = (edit, rename = (name) => name) =>
    Object.fromEntries(Object.entries(parts).map(([name, xml]) => [rename(name), edit(xml)]));

  test.each(
    Object.entries({
      'namespace prefixes': edited((xml) => xml.replace(/<(\/?)/g, '<$1x:').replace('>', ' xmlns:x="urn:x">')),
      'strict OOXML': edited((xml) =>
        xml.replaceAll(RELATIONSHIP, 'http://purl.oclc.org/ooxml/officeDocument/relationships'),
      ),
      'no references, and indented XML': edited((xml) => xml.replace(/ r="\w+"/g, '').replaceAll('><', '>\n  <')),
      'no styles or shared strings': edited(String, (name) => name.replace(/styles|sharedStrings/, 'other')),
      'absolute and odd paths': edited(
        (xml) => xml.replace('"sheet0.xml', '"/xl/My%20Sheet.xml'),
        (name) => name.replace('xl/sheet0', 'XL\\my sheet'),
      ),
      'UTF-16': edited((xml) => Buffer.from(`\ufeff${xml}`, 'utf16le')),
    }),
  )('%s', async (_name, variant) => {
    expect(await load(zip(variant))).toEqual({
      notices: '',
      types: { id: 'long', port: 'string' },
      cells: [
        ['1', 'Büsum'],
        ['2', 'Sète'],
      ],
    });
  });
});

test('a title, margins and blank rows go; a cell beside the table stays; merged cells get a notice', async () => {
  const rows = [
    [null, 'Landings'],
    [],
    [null, 'id', 'port', 'kg'],
    [null, 1, 'Kiel', 5],
    [' '],
    [null, 2, null, 6, 'wet'],
  ];
  const merges = '<mergeCells><mergeCell ref="B1:D1"/><mergeCell ref="C4:C6"/></mergeCells>';
  const { types, cells, notices } = await load(workbook({ Sheet1: sheetData(rows) + merges }));
  expect(Object.keys(types).slice(0, 3)).toEqual(['id', 'port', 'kg']);
  expect(cells).toEqual([
    ['1', 'Kiel', '5', null],
    ['2', null, '6', 'wet'],
  ]);
  expect(notices).toMatch(/header on line 3.*1 range of merged cells/s);
});

describe('sheets', () => {
  const content = workbook(
    { Ports: [['port'], ['Kiel']], Empty: [], Gear: [['note'], ['gear'], ['net']] },
    { hidden: 'Gear' },
  );

  test('each with data is a table, a hidden one with a notice', async () => {
    const ingestion = await freshSpace().load({ 'a.xlsx': content });
    expect(ingestion.tables.map(({ name }) => name).sort()).toEqual(['tables.data_gear', 'tables.data_ports']);
    expect(noticesOf(ingestion)).toContain('a.xlsx (sheet Gear) is a hidden sheet');
  });

  test('the README picks one, and its header row', async () => {
    const { types, cells } = await load(content, { 'README.txt': lines('Sheet: gear', 'Header row: 2') });
    expect([types, cells]).toEqual([{ gear: 'string' }, [['net']]]);
  });

  test('a wrong name lists them', async () => {
    const [error] = await freshSpace().refused({ 'a.xlsx': content, 'README.txt': 'Sheet: Boats' });
    expect(error.message).toContain('no sheet "Boats", only "Ports", "Empty", "Gear"');
  });
});

test('a formula without a result is reported on its row', async () => {
  const content = workbook({ Sheet1: [['n', 'twice'], [1, 2], [], [2, cell('', '<f>A4*2</f><v/>')]] });
  expect(await freshSpace().refused({ 'a.xlsx': content })).toMatchObject([
    { file: 'a.xlsx', line: 4, message: expect.stringContaining('B4 has a formula that was never calculated') },
  ]);
});

test('a result that is a library’s placeholder counts as none', async () => {
  const rows = [['n'], [cell('', '<f>1+1</f><v>0</v>')]];
  const content = workbook({ Sheet1: rows }, { settings: '<calcPr fullCalcOnLoad="1"/>' });
  expect((await freshSpace().refused({ 'a.xlsx': content }))[0].message).toContain('never calculated');
  expect((await load(workbook({ Sheet1: rows }))).cells).toEqual([['0']]);
});

describe('refused, with the cause', () => {
  const parts = workbookParts({ Sheet1: [['port'], ['Kiel']] });
  const repeated = (text, count) => ({ Sheet1: [['a'], ...Array(count).fill([text])] });

  function bomb() {
    const content = zip(parts);
    // The unpacked size in the directory entry of the sheet.
    content.writeUInt32LE(4e9, content.lastIndexOf('xl/sheet0.xml') - 22);
    return content;
  }

  test.each([
    ['an encrypted or old workbook', () => Buffer.from('d0cf11e0a1b11ae1', 'hex'), /password, or is an old \.xls/],
    ['CSV', () => lines('a,b', '1,2'), /not an xlsx workbook/],
    ['another kind of zip', () => zip({ 'content.xml': '<a/>' }), /not an xlsx workbook/],
    ['half a file', () => zip(parts).subarray(0, 500), /damaged or cut short/],
    [
      'a changed byte',
      () => Buffer.from(zip(parts, 0).toString('latin1').replace('Kiel', 'Keel'), 'latin1'),
      /checksum/,
    ],
    ['half a sheet', () => zip({ ...parts, 'xl/sheet0.xml': '<worksheet><sheetData>' }), /damaged/],
    ['a missing string', () => workbook(repeated(typed('s', 9), 1)), /row 2 refers to a text/],
    ['no data', () => workbook({ Sheet1: [] }), /is empty/],
    ['a zip bomb', bomb, /times its packed size/],
    [
      'a bomb of one shared string',
      () => workbook(repeated(typed('s', 0), 100), { strings: `<si><t>${'x'.repeat(4e6)}</t></si>` }),
      /times its packed size/,
    ],
    ['a huge cell', () => workbook(repeated('x'.repeat(34e6), 1)), /more than 32 MB/],
    [
      'too many columns',
      () => workbook({ Sheet1: `<sheetData><row>${'<c><v>1</v></c>'.repeat(4097)}</row></sheetData>` }),
      /4096 columns/,
    ],
  ])('%s', async (_name, content, cause) => {
    expect(await freshSpace().refused({ 'a.xlsx': content() })).toMatchObject([
      { file: 'a.xlsx', message: expect.stringMatching(cause) },
    ]);
  });
});

test('a number is written as its double is, however short it was stored', async () => {
  const stored = ['1.50', '0.000001', '0.0000001', '-0', '100', '-0.5', '007'];
  const rows = [['n'], ['text'], ...stored.map((value) => [typed('n', value)])];
  const { cells } = await load(workbook({ Sheet: rows }));
  expect(cells.flat()).toEqual(['text', '1.5', '0.000001', '1e-7', '0', '100', '-0.5', '7']);
});

test('letters of every length survive between long runs of ASCII', async () => {
  const texts = ['x'.repeat(600_000), '\ufeffé€🐟'.repeat(60_000), 'y'.repeat(600_000), 'é"\\€', 'a\tb', 'ü🐟'];
  const { cells } = await load(workbook({ Sheet: [['text'], ...texts.map((text) => [text])] }));
  expect(cells.flat()).toEqual(texts);
});

test('a commit’s key and types go to the sheets that have the columns, and each remembers its footer', async () => {
  const space = freshSpace();
  const month = (id) => ({
    'a.xlsx': workbook({
      Samples: [
        ['id', 'kg'],
        [id, 2],
        ['Total', 2],
      ],
      Sites: [['site'], [7]],
    }),
  });
  await space.load(month(1), { key: ['id'], types: { site: 'VARCHAR' }, reading: { 'Footer starts with': 'Total' } });
  await space.load(month(2), { dataset: 'april', table: 'tables.data' });
  expect(await space.query('FROM data_samples ORDER BY id')).toEqual([
    { id: 1, kg: 2 },
    { id: 2, kg: 2 },
  ]);
  expect(await space.types('tables.data_sites')).toEqual({ site: 'string' });
  const { errors } = await space.commit(month(3), { types: { sight: 'VARCHAR' } });
  expect(errors[0].code).toBe('unknown-column');
});

test('merged cells tell how far a header’s groups reach, also in a long sheet', async () => {
  const merges = (...ranges) => `<mergeCells>${ranges.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells>`;
  const rows = [[null, 'Temp'], ['Site', 'min', 'max', 'kg'], ...Array(300).fill(['Kiel', 1, 2, 3])];
  const long = await load(workbook({ Sheet1: sheetData(rows) + merges('B1:C1') }));
  expect([Object.keys(long.types), long.cells.length]).toEqual([['Site', 'Temp min', 'Temp max', 'kg'], 300]);

  const texts = (count) => {
    const all = [
      ['Name', 'Address'],
      [null, 'Street', 'Town'],
      ['Ann', 'Quay', 'Kiel'],
      ...Array(count).fill([null, 'Pier', 'Oslo']),
    ];
    return workbook({ Sheet1: sheetData(all) + merges('A1:A2', 'B1:C1') });
  };
  expect(Object.keys((await load(texts(1))).types)).toEqual(['Name', 'Address Street', 'Address Town']);
  expect((await freshSpace().refused({ 'a.xlsx': texts(300) }))[0].message).toContain('"Header row: 1-2"');
});

test('each sheet can have its own reading options, and its table remembers them', async () => {
  const space = freshSpace();
  const month = (month) => ({
    'a.xlsx': workbook({
      'Net hauls': [
        ['day', 'catch', 'depth'],
        ['local', 'kg', 'm'],
        [`01/0${month}/2024`, 2, 3],
      ],
      Sites: [['day'], [`01/0${month}/2024`]],
    }),
  });
  const reading = { 'Header row [net hauls]': '1-2', 'Date order [Sites]': 'month first', 'Date order': 'day first' };
  await space.load(month(2), { reading });
  await space.load(month(3), { dataset: 'march', table: 'tables.data' });
  await space.load({}, { table: 'tables.data_sites', reprocess: true });
  expect((await space.cells('data_sites', 'ORDER BY ALL')).join()).toBe('2024-01-02,2024-01-03');
  expect(await space.query('FROM data_net_hauls ORDER BY ALL')).toEqual(
    ['2024-02-01', '2024-03-01'].map((day) => ({ 'day local': day, 'catch kg': 2, 'depth m': 3 })),
  );
  const misspelt = { ...month(4), 'README.txt': 'Header row [Hauls]: 1-2' };
  expect((await freshSpace().refused(misspelt))[0].message).toContain('has no sheet "hauls"');
});
