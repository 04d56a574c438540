import { parseDataPackage, type PackageResource } from './data-package.js';

const parse = (text: string): PackageResource[] => parseDataPackage(text, 'datapackage.json');
const packageOf = (...resources: object[]): string => JSON.stringify({ resources });
const read = (resource: object): PackageResource => parse(packageOf({ name: 'r', path: 'r.csv', ...resource }))[0]!;
const withField = (field: object): object => ({ schema: { fields: [{ name: 'a', ...field }] } });

it('gives each local resource a contract', () => {
  const trips = {
    ...{ name: 'trips', title: 'Trips', path: ['./data/a.csv', 'b.csv'], encoding: 'ISO-8859-7', description: null },
    dialect: { delimiter: ';', header: false },
    schema: {
      fields: [{ name: 'id', type: 'string', description: 'Number' }, { name: 'id' }],
      ...{ primaryKey: 'id', uniqueKeys: [['id_2']], missingValues: ['', { value: '-', label: 'unknown' }] },
    },
  };
  const remote = { path: 'https://example.org/a.csv', schema: 'https://example.org/schema.json' };
  expect(parse(packageOf(remote, trips, { name: 'inline', data: [[1]] }))).toEqual([
    {
      paths: ['data/a.csv', 'b.csv'],
      contract: {
        ...{ table: 'trips', description: 'Trips', key: ['id'] },
        columns: [
          { name: 'id', type: 'string', description: 'Number' },
          { name: 'id_2', unique: true },
        ],
        reading: { separator: ';', headerRow: 0, encoding: 'iso-8859-7', nullValues: ['-'] },
      },
    },
  ]);
});

it.each([
  [
    { type: 'number', decimalChar: ',', constraints: { minimum: '0,5' } },
    { numeric: true, decimalMark: ',', minimum: '0.5' },
  ],
  [
    { type: 'integer', groupChar: '.', constraints: { maximum: '1.000' } },
    { type: 'long', decimalMark: ',', maximum: '1000' },
  ],
  [
    { type: 'integer', categories: [{ value: 1, label: 'one' }] },
    { type: 'long', decimalMark: '.', enum: ['1'] },
  ],
  [
    { type: 'date', format: '%m/%d/%Y', constraints: { maximum: '2/1/2024' } },
    { type: 'date', dateOrder: 'mdy', maximum: '2024-02-01' },
  ],
  [
    { type: 'datetime', format: 'fmt:%d.%m.%Y %H:%M' },
    { type: 'timestamp', dateOrder: 'dmy' },
  ],
  [
    { type: 'datetime', constraints: { minimum: '2024-01-01T00:00:00+02:00' } },
    { type: 'timestamptz', minimum: '2024-01-01T00:00:00+02:00' },
  ],
  [{ type: 'boolean', trueValues: ['Yes'], unit: 'x', types: null, note: 'own' }, { type: 'boolean' }],
  [
    { constraints: { required: true, minLength: 2, pattern: '\\p{Greek}+' } },
    { required: true, minLength: 2, pattern: '\\p{Greek}+' },
  ],
])('maps %j', (field, column) => {
  expect(read(withField(field))).toEqual({
    paths: ['r.csv'],
    contract: expect.objectContaining({ columns: [{ name: 'a', ...column }] }),
  });
});

it('keeps the digits of a big bound', () => {
  const text = packageOf({ path: 'r.csv', ...withField({ type: 'integer', constraints: { exclusiveMaximum: 7 } }) });
  const [column] = parse(text.replace('7', '12345678901234567890123'))[0]!.contract.columns;
  expect(column).toMatchObject({ type: 'decimal(38, 0)', exclusiveMaximum: '12345678901234567890123' });
});

it.each([
  [{ schema: { fields: [], foreignKeys: [{}] } }, 'foreignKeys'],
  [{ schema: { fields: [{ name: 'a' }, { name: 'b' }], uniqueKeys: [['a', 'b']] } }, 'unique key (a, b)'],
  [withField({ type: 'object', constraints: { jsonSchema: {} } }), 'jsonSchema'],
  [withField({ type: 'string', format: 'email' }), 'email'],
  [withField({ type: 'date', format: '%y%m%d', constraints: { minimum: '240101' } }), 'stay text'],
  [withField({ type: 'boolean', trueValues: ['0'] }), 'stay text'],
  [withField({ type: 'number', bareNumber: false }), 'stay text'],
  [{ dialect: { sheetNumber: 2 } }, 'sheetNumber'],
])('remarks on %j', (resource, what) => expect(read(resource).remarks).toEqual([expect.stringContaining(what)]));

it.each([
  [withField({ type: 'interger' }), 'column "a": in resource "r", "interger" is not a type. Did you mean "integer"?'],
  [withField({ constraints: { requierd: true } }), 'Did you mean "required"?'],
  [{ dialect: { commentChar: '#' } }, 'commentChar cannot be applied'],
  [withField({ missingValues: ['-999'] }), 'Move them to the schema'],
  [withField({ constraint: {} }), 'Did you mean "constraints"?'],
  [withField({ required: true }), 'Move it into "constraints"'],
  [withField({ constraints: { pattern: '(?=a)b' } }), 'RE2'],
  [withField({ constraints: { minLength: -1 } }), 'resources[0].schema.fields[0].constraints.minLength'],
  [withField({ type: 'integer', constraints: { minimum: 0.5 } }), 'does not fit the type integer'],
  [withField({ type: 'number', constraints: { enum: ['1) OR (true'] } }), 'does not fit the type number'],
  [withField({ type: 'date', constraints: { maximum: '2023-02-29' } }), 'does not fit the type date'],
  [withField({ type: 'string', constraints: { minimum: 1 } }), 'has no minimum'],
  [{ schema: { fields: [{ name: 'trip' }], primaryKey: ['tirp'] } }, 'Did you mean "trip"?'],
  [{ schema: { fields: [], primarykey: 'a' } }, 'Did you mean "primaryKey"?'],
  [{ schema: 'schema.json' }, 'never followed'],
  [{ dialect: 'https://example.org/dialect.json' }, 'never followed'],
  [{ dialect: { quoteChar: "'" } }, 'double quotes'],
  [{ path: 'a/../../b.csv' }, 'leads out'],
  [{ encoding: 'klingon', schema: { fields: [] } }, 'not a known encoding'],
])('refuses %j', (resource, cause) => expect(() => read(resource)).toThrow(cause));

it.each([
  ['{\n"resources": [\n}', 'datapackage.json, line 3: is not valid JSON'],
  ['['.repeat(100_000), 'is not valid JSON'],
  ['{}', 'resources cannot be used'],
])('refuses what is no package (%#)', (text, cause) => expect(() => parse(text)).toThrow(cause));
