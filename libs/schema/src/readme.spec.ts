import type { InputError, Problem } from '@lakegate/errors';
import type { Contract } from './contract.js';
import { parseReadme } from './readme.js';

const read = (text: string): Contract | undefined => parseReadme(text, 'README.txt');

function problemsOf(text: string): Problem[] {
  try {
    read(text);
    return [];
  } catch (error) {
    return (error as InputError).problems;
  }
}

const SCHEMA = 'Schema:\n- trip_id (BIGINT): Number of the trip\n- port (VARCHAR): Port of landing\n';
const TRIPS = {
  key: ['trip_id'],
  columns: [
    { name: 'trip_id', type: 'long', description: 'Number of the trip' },
    { name: 'port', type: 'string', description: 'Port of landing' },
  ],
};

describe('the layout of a README', () => {
  const plain = `${SCHEMA}\nPrimary Key: trip_id\n`;
  it.each(
    Object.entries({
      plain,
      'CR line ends': plain.replaceAll('\n', '\r'),
      'CRLF and a byte order mark': `\ufeff${plain.replaceAll('\n', '\r\n')}`,
      'other case and spacing': plain.replace('Schema:', 'SCHEMA :').replace('Primary Key: ', 'primary_key\t:\u00a0'),
      'blank lines everywhere': plain.replaceAll('\n', '\n\n'),
      'no blank line': plain.replace('\n\n', '\n'),
      indented: plain.replace(/^/gm, '    '),
      'an indented key': plain.replace('\nPrimary', '  Primary'),
      stars: plain.replaceAll('- ', '* '),
      dots: plain.replaceAll('- ', '•\t'),
      numbers: plain.replaceAll('- ', '1) '),
      'no bullets': plain.replaceAll('- ', ''),
      'dashes for colons': plain.replaceAll('): ', ') – '),
      'smart quotes': plain.replaceAll('trip_id', '“trip_id”'),
      Markdown: plain.replace('Schema:', '## Schema\n').replace('Primary Key:', '**Primary Key:**'),
      'code and bold names': plain.replaceAll('trip_id', '`trip_id`').replace('port (VARCHAR)', '**port (VARCHAR)**'),
      underlined: plain.replace('Schema:', 'Schema\n======').replace('Key: ', 'Key\n-----\n'),
      'a key below its label': plain.replace('Key: ', 'Key:\n- '),
      'prose around': `Landings\n\nBy hand: see the paper.\n${SCHEMA}Ask Anna (text only).\n\nPrimary Key: trip_id.\nBye`,
      'an introduction': plain.replace('Schema:', 'Schema:\nThe file has these columns:'),
      'a key in the brackets': SCHEMA.replace('BIGINT', 'BIGINT PRIMARY KEY'),
    }),
  )('does not matter: %s', (_, text) => expect(read(text)).toEqual(TRIPS));
});

describe('a column', () => {
  it.each([
    ['weight (kg) (DOUBLE): Wet (text)', { name: 'weight (kg)', type: 'double', description: 'Wet (text)' }],
    ['dc:title [en] (text)', { name: 'dc:title [en]', type: 'string' }],
    ['Λιμάνι άφιξης(varchar(20)):Όνομα', { name: 'Λιμάνι άφιξης', type: 'string', description: 'Όνομα' }],
    ['"a (b): c" (DATE)', { name: 'a (b): c', type: 'date' }],
    ['price (DECIMAL(10, 2) NOT NULL)', { name: 'price', type: 'decimal(10, 2)', required: true }],
    ['id (int, Required, unique):', { name: 'id', type: 'long', required: true, unique: true }],
    ['__index_level_0__ (BIGINT, nullable)', { name: '__index_level_0__', type: 'long' }],
    ['Table (VARCHAR)', { name: 'Table', type: 'string' }],
    ['schema (VARCHAR)', { name: 'schema', type: 'string' }],
    ['s (INT): Sex\n  Encoding: 1\n  - 2 (f)', { name: 's', type: 'long', description: 'Sex Encoding: 1 2 (f)' }],
  ])('%j', (line, column) => expect(read(`Schema:\n- ${line}`)?.columns).toEqual([column]));
});

describe('a statement', () => {
  it.each<[string, Partial<Contract>]>([
    ['Primary Key: a, b', { key: ['a', 'b'] }],
    ['Primary Key: (a, b)', { key: ['a', 'b'] }],
    ['Primary Key: a + b (composite)', { key: ['a', 'b'] }],
    ['Primary Key: "a, b", weight (kg)', { key: ['a, b', 'weight (kg)'] }],
    ['Primary Key: no', { key: ['no'] }],
    ['Primary Key: none', { key: [] }],
    ['Table: fisheries.catches', { table: 'fisheries.catches' }],
    ['Table Name: Fish Catches', { table: 'Fish Catches' }],
    ['Dataset: catches\nLoad mode: Append.', { table: 'catches', mode: 'append' }],
    ['Dataset: all\nTable: catches\nTABLE: Catches', { table: 'catches' }],
    ['Description: Landings\nby port.\nContact: Anna', { description: 'Landings by port.' }],
    ['Description:\n\nLandings\n\nMore\nDescription: of something else', { description: 'Landings' }],
    ['Separator: ;', { reading: { separator: ';' } }],
    ['Separator: :', { reading: { separator: ':' } }],
    ['Separator: \t', { reading: { separator: '\t' } }],
    ['Delimiter: "\\t"', { reading: { separator: '\t' } }],
    ['Separator: “|” (pipe)', { reading: { separator: '|' } }],
    ['Separator: none\nQuotes: None', { reading: { separator: '', quotes: false } }],
    ['Encoding: UTF-8 with BOM', { reading: { encoding: 'utf-8' } }],
    ['Encoding: Windows-1250 (from Excel)', { reading: { encoding: 'windows-1250' } }],
    ['Header row: 3\nSheet: Raw data 2024', { reading: { headerRow: 3, sheet: 'Raw data 2024' } }],
    [
      'Header row: 2-3\n**Header row [Raw 2]:** 1',
      { reading: { headerRow: [2, 3], sheets: { 'raw 2': { headerRow: 1 } } } },
    ],
    ['Header row: none', { reading: { headerRow: 0 } }],
    ['Decimal mark: comma\nDate order: Month-First', { reading: { decimalMark: ',', dateOrder: 'mdy' } }],
    [
      'Null values: NA, -999, ., "no data", empty or ?',
      { reading: { nullValues: ['NA', '-999', '.', 'no data', '?'] } },
    ],
    ['Null values: -999 (not measured)', { reading: { nullValues: ['-999'] } }],
  ])('%j', (text, declared) => expect(read(text)).toEqual({ columns: [], ...declared }));
});

describe('prose', () => {
  it.each([
    'Table: see below for the details',
    'Table: catches.csv',
    'Table: 1',
    'Table: Fish catches',
    'Dataset: Catches',
    'Encoding: the species are coded as FAO codes',
    'Encoding: 1=male',
    'Separator: species in one cell have a slash between them',
    'Quotes: "We fish less than we did"',
    'Sheet: each year has its own',
    'Null values: 0',
    'Null values: left blank',
    'Header row: the first row has the names',
    'Primary key: the combination of site and date',
    'Schema: Darwin Core',
    'Columns:\n- id (integer): the id\n- weight (kg): wet',
    'Sheep: 12',
  ])('is not obeyed, and gets a remark: %j', (text) => {
    const remarks: string[] = [];
    expect(parseReadme(text, 'README.txt', remarks)).toBeUndefined();
    expect(remarks).toEqual([expect.stringMatching(/line \d/)]);
  });

  it.each([
    'Tables: two',
    'read_excel(path,\n  sheet = 2)',
    'Label: x\nCable: RG58\nNotes: none\nDecoding: utf-8',
    'Mode: online survey\nKey: M = male',
    'Data order: chronological',
    'Scheme: stratified\n- north (ten sites)',
    'Primary keys are explained in the paper.',
    'Schema of the survey\n\nSheet 2 has the totals',
  ])('is no mistake, even beside a contract: %j', (text) => {
    expect(read(text)).toBeUndefined();
    expect(read(`${SCHEMA}\nPrimary Key: trip_id\n\n${text}`)).toEqual(TRIPS);
  });
});

describe('a mistake', () => {
  it.each([
    ['Schema:\n- a (BIGNIT): x (text)', 2, 'Did you mean "BIGINT"?'],
    ['Schema:\n- a (DECIMAL(50,2))', 2, 'up to 38 digits'],
    ['Schema:\n- a (INT, uniqe)', 2, 'Did you mean "unique"?'],
    ['## Schema\n- a (BIGNT)\n- b (DATE)', 2, 'is not a type'],
    ['Schema:\n- a: no type', 2, 'is not a column'],
    ['Schema:\n- a (INT) NOT NULL: x', 2, 'is not a column'],
    ['Schema:\ntrip_id BIGINT', 2, 'is not a column'],
    ['Schema:\n| name | type |\n|---|---|\n| id | BIGINT |', 4, 'is not a column'],
    ['Schema:\n- a (INT): long\nand wrapped\n- b (INT)', 3, 'indent the line'],
    ['Schema: a (BIGINT), b (DATE)', 1, 'below it'],
    [`${SCHEMA}- PORT (VARCHAR)`, 4, 'listed on line 3 too'],
    [`${SCHEMA}\nWeights:\n- kg (DOUBLE)`, 6, 'outside a Schema list'],
    [SCHEMA.replace('Schema', 'Shema'), 1, 'Did you mean "Schema:"?'],
    ['Shema:\n- a (INT)', 1, 'Did you mean "Schema:"?'],
    ['Primery Key: id', 1, 'Did you mean "Primary Key:"?'],
    [`${SCHEMA}Primary Key trip_id`, 4, 'lacks its colon'],
    [`${SCHEMA}Tabel: trips`, 4, 'Did you mean "Table:"?'],
    [`${SCHEMA}Primary Key: the trip and its port`, 4, 'names of its columns'],
    ['Primary Key: a, A', 1, 'twice'],
    ['Seperator: ;', 1, 'Did you mean "Separator:"?'],
    ['Load mode: apend', 1, 'Did you mean "append"?'],
    ['Load mode: replace all of the rows', 1, 'merge, append, replace or'],
    ['Encoding: windows-125', 1, 'not a value'],
    ['Header row: 0', 1, 'counted from 1'],
    ['Decimal mark: coma', 1, 'Did you mean "comma"?'],
    ['Date order: day first\nDate order: month first', 2, 'contradicts line 1'],
    ['Schema:\n- a (INT, primary key)\nPrimary Key: b', 3, 'contradicts line 2'],
  ])('%j', (text, line, cause) => {
    expect(problemsOf(text)).toMatchObject([{ file: 'README.txt', line, message: expect.stringContaining(cause) }]);
  });

  it('is reported with all the others, in order', () => {
    const problems = problemsOf('Load mode: x\nSchema:\n- a (INTT)\n- b\nPrimery Key: a');
    expect(problems.map(({ line }) => line)).toEqual([1, 3, 4, 5]);
  });
});
