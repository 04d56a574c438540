import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { azurite, freshSpace, lines, stack, systemStorage, temporaryFolder } from '@lakegate/testing';

// tools/conformance/pyiceberg.spec.ts has the like cases, written by PyIceberg itself.

/** Changes the table as another engine does. */
async function alter(space, ...updates) {
  const path = `/iceberg/v1/${space.organization}/${space.space}/namespaces/tables/tables/data`;
  expect((await space.fetch(path, { json: { requirements: [], updates } })).status).toBe(200);
}

const schemaOf = (fields) => [
  { action: 'add-schema', schema: { type: 'struct', fields } },
  { action: 'set-current-schema', 'schema-id': -1 },
];

async function expectKept(space, sql, rows) {
  expect(await space.query(sql)).toEqual(rows);
  await space.load({}, { table: 'tables.data', mode: 'compact' });
  expect(await space.query(sql)).toEqual(rows);
}

test('members of structs are found by their ids, whatever they are called now', async () => {
  const space = freshSpace();
  const first = '{"id":1,"trip":{"from":"Kiel","to":"Sète","boat":"Ida"},"hauls":[{"kg":5},null]}';
  await space.load({ 'a.jsonl': lines(first, '{"id":2}', '{"id":3}') }, { key: ['id'] });
  const fields = await space.fields();
  const [[from, to, boat], [kg]] = [fields[1].type.fields, fields[2].type.element.fields];
  [from.name, to.name, boat.id, kg.id] = ['to', 'from', 98, 99];
  await alter(space, ...schemaOf(fields));
  await space.load({ 'b.jsonl': '{"id":3,"trip":{"from":"Oslo","boat":"Eva"},"hauls":[{"kg":7}]}' });
  await expectKept(space, 'FROM data ORDER BY id', [
    { id: 1, trip: { to: 'Kiel', from: 'Sète', boat: null }, hauls: [{ kg: null }, null] },
    { id: 2, trip: null, hauls: null },
    { id: 3, trip: { to: null, from: 'Oslo', boat: 'Eva' }, hauls: [{ kg: 7 }] },
  ]);
});

// It overwrites a data file, which no engine does, and which the disk cache of an object store would not notice.
(stack || azurite ? test.skip : test)(
  'a file without field ids is read by the name mapping, and by its partition',
  async () => {
    const [space, storage] = [freshSpace(), await systemStorage()];
    const rows = lines('n,port,note,day,fee', '1,Sète,x,2024-03-01,-0.05');
    await space.load({ 'a.csv': rows }, { partitionBy: ['day', 'fee'], types: { fee: 'DECIMAL(9,2)' } });
    const mapping = [
      { 'field-id': 1, names: ['n', 'number'] },
      { 'field-id': 2, names: ['port'] },
    ];
    await alter(space, {
      action: 'set-properties',
      updates: { 'schema.name-mapping.default': JSON.stringify(mapping) },
    });

    const plain = join(temporaryFolder(), 'plain.parquet');
    const duckdb = await (await DuckDBInstance.create()).connect();
    await duckdb.run(`COPY (SELECT 'unmapped' AS note, encode('Sète') AS port, 1 AS number) TO '${plain}'`);
    const files = await storage.list(`${(await space.metadata()).location.slice(storage.baseUri.length)}/`);
    await storage.write(files.find(({ key }) => key.endsWith('.parquet')).key, readFileSync(plain));
    await expectKept(space, 'SELECT n, port, note, day, fee::VARCHAR AS fee FROM data', [
      { n: 1, port: 'Sète', note: null, day: '2024-03-01', fee: '-0.05' },
    ]);
  },
);

test('descriptions that another engine set outlast the same README, a replacement and its undoing', async () => {
  const space = freshSpace();
  const readme = (word) => lines(`Description: ${word}`, 'Schema:', `- id (BIGINT): ${word}`);
  const files = { 'README.txt': readme('Ours'), 'a.jsonl': '{"id":1,"hauls":[{"kg":5}]}' };
  const descriptions = async () => {
    const [id, hauls] = await space.fields();
    return [(await space.metadata()).properties.comment, id.doc, hauls.doc, hauls.type.element.fields[0].doc];
  };
  await space.load(files);
  expect(await descriptions()).toEqual(['Ours', 'Ours', undefined, undefined]);
  const fields = await space.fields();
  for (const field of [...fields, ...fields[1].type.element.fields]) field.doc = 'Theirs';
  await alter(space, ...schemaOf(fields), { action: 'set-properties', updates: { comment: 'Theirs' } });

  await space.load(files, { mode: 'replace' });
  expect(await descriptions()).toEqual(Array(4).fill('Theirs'));
  await space.client.undo();
  expect(await descriptions()).toEqual(Array(4).fill('Theirs'));
  await space.load({ ...files, 'README.txt': readme('New') }, { mode: 'append' });
  expect(await descriptions()).toEqual(['New', 'New', 'Theirs', 'Theirs']);
  await space.client.undo();
  expect(await descriptions()).toEqual(['Ours', 'Ours', 'Theirs', 'Theirs']);
});
