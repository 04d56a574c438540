import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  asEveryType,
  everyValue,
  freshSpace,
  lines,
  parquetOf,
  systemPipelines,
  temporaryFolder,
  uniqueName,
} from '@lakegate/testing';
import { installPython } from '../stack/install.mjs';

const space = freshSpace();
let interpreter;
beforeAll(async () => (interpreter = await installPython('../connectors/files-requirements.txt')));

const python = (...args) =>
  execFileSync(interpreter, ['-I', 'tools/connectors/files.py', ...args], { encoding: 'utf8' });
const sheetOf = (path) => JSON.parse(python('sheet', path));
const valuesOf = ({ rows }) => rows.map((cells) => cells.map(({ value }) => value));

async function succeed(...args) {
  const result = await space.cli(...args);
  expect(result).toMatchObject({ status: 0 });
  return result;
}

describe('xlsx', () => {
  async function exported(query, ...options) {
    const [table, path] = [`tables.${uniqueName()}`, join(temporaryFolder(), 'new/a.xlsx')];
    await space.load({ 'a.parquet': await parquetOf(query) }, { dataset: table, table });
    const { stderr } = await succeed('export', table, pathToFileURL(path).href, ...options);
    return { table, path, stderr, ...sheetOf(path) };
  }

  test('openpyxl reads every value of every type, and no formula', async () => {
    const sheet = await exported(everyValue(), '--option', `sheet=Fang & "Länge"`);
    const [names, ...rows] = valuesOf(sheet);
    const objects = rows.map((cells) => Object.fromEntries(cells.map((cell, index) => [names[index], cell])));
    expect(await asEveryType(objects)).toEqual(await space.cells(sheet.table));
    expect(sheet.rows.flat().filter(({ kind }) => kind === 'formula')).toEqual([]);
    expect(sheet.name).toBe('Fang & "Länge"');
  });

  test('a value is a number or a date only if Excel keeps it, and Lakegate reads both back', async () => {
    const sheet = await exported(`FROM (VALUES
      (999999999999999, 1234567890123.45, DATE '1900-03-01', TIMESTAMP '9999-12-31 23:59:59.999', TIME '23:59:59.999'),
      (1000000000000001, 12345678901234.56, DATE '1900-02-28', TIMESTAMP '2024-01-01 00:00:00.0001', TIME '00:00:00.0001')
    ) AS t (whole, "=amount", day, moment, clock)`);
    expect(sheet.rows.map((cells) => cells.map(({ kind }) => kind).join())).toEqual([
      'text,text,text,text,text',
      'number,number,date,date,date',
      'text,text,text,text,text',
    ]);
    expect(sheet.stderr).toContain('Text cells hold 5 values');
    await succeed('ingest', sheet.path, '--table', 'tables.back');
    expect(await space.cells('back')).toEqual(await space.cells(sheet.table));
  });
});

describe('datasets in files', () => {
  let pipelines;
  const storage = temporaryFolder();
  beforeAll(async () => {
    pipelines = await systemPipelines();
    const features = [
      {
        type: 'Feature',
        geometry: { type: 'Point', coordinates: [574000, 6020000] },
        properties: { port: 'Kiel', note: '=1+1' },
      },
      { type: 'Feature', geometry: null, properties: { port: 'Sète', note: 'x' } },
    ];
    const crs = { type: 'name', properties: { name: 'EPSG:25832' } };
    await pipelines.space.load(
      { 'a.geojson': JSON.stringify({ type: 'FeatureCollection', crs, features }) },
      { dataset: 'ports' },
    );
  });

  /** Tasks that write the table `ports` to a new dataset, and its rows as a pipeline then reads them. */
  function dataset(fields) {
    const [id, back] = [uniqueName(), uniqueName()];
    const sources = [
      { id: 'ports', format: 'ICEBERG', loadtype: 'Read' },
      { id, storageid: 'out', path: `/${id}`, loadtype: 'OverWrite', ...fields },
      { id: back, format: 'ICEBERG', loadtype: 'OverWrite' },
    ];
    pipelines.define({ [`datasets/${id}.yaml`]: { datalake: { storages: [{ id: 'out', path: storage }], sources } } });
    const read = { type: 'etl', source: id, destination: back };
    return {
      read,
      write: { type: 'etl', source: 'ports', destination: id },
      files: () => readdirSync(join(storage, id)).map((name) => join(storage, id, name)),
      async rows() {
        await pipelines.succeed(read);
        return (await pipelines.space.cells(`(SELECT port, note, geometry FROM ${back})`, 'ORDER BY ALL')).map(String);
      },
    };
  }
  const [KIEL, SETE] = ['Kiel,=1+1,POINT (574000 6020000)', 'Sète,x,'];

  test('EXCEL is overwritten as one file with the named sheet', async () => {
    const options = { header: true, dataAddress: `'Kai''s ports'!A1` };
    const { write, rows } = dataset({
      format: 'EXCEL',
      path: '/reports/ports.xlsx',
      readoptions: options,
      writeoptions: options,
    });
    await pipelines.succeed(write);
    await pipelines.succeed(write);
    await pipelines.succeed({ ...write, steps: 'initial' });
    expect(readdirSync(join(storage, 'reports'))).toEqual(['ports.xlsx']);
    expect(sheetOf(join(storage, 'reports/ports.xlsx')).name).toBe(`Kai's ports`);
    expect(await rows()).toEqual([KIEL, SETE]);
  });

  test('EXCEL is added to, by partition', async () => {
    const header = { header: true };
    const { write, rows } = dataset({
      format: 'EXCEL',
      loadtype: 'Insert',
      partitionby: ['geometry'],
      readoptions: header,
      writeoptions: header,
    });
    await pipelines.succeed(write);
    await pipelines.succeed(write);
    expect(await rows()).toEqual([KIEL, KIEL, SETE, SETE]);
  });

  test('EXCEL has no header unless asked, and starts at the first cell', async () => {
    const { write, files } = dataset({ format: 'EXCEL' });
    await pipelines.succeed(write);
    expect(valuesOf(sheetOf(files()[0])).map(String)).toEqual([KIEL, SETE]);
    expect(await pipelines.fail(dataset({ format: 'EXCEL', writeoptions: { dataAddress: 'B3' } }).write)).toContain(
      '!A1',
    );
    const ranged = dataset({ format: 'EXCEL', readoptions: { dataAddress: 'B3:C9' } });
    await pipelines.succeed(ranged.write);
    expect(await pipelines.fail(ranged.read)).toContain('dataAddress');
    const headed = dataset({ format: 'EXCEL', writeoptions: { header: true }, readoptions: { headerRow: '1' } });
    await pipelines.succeed(headed.write);
    expect(await headed.rows()).toEqual([KIEL, SETE]);
  });

  test("GEOJSON keeps the source table's coordinate system", async () => {
    const { write, files, rows } = dataset({ format: 'GEOJSON' });
    await pipelines.succeed(write);
    expect(JSON.parse(readFileSync(files()[0], 'utf8')).crs.properties.name).toBe('EPSG:25832');
    expect(await rows()).toEqual([KIEL, SETE]);
  });

  test('CSV and JSON are exact', async () => {
    const [csv, json] = [dataset({ format: 'CSV' }), dataset({ format: 'JSON' })];
    await pipelines.succeed(csv.write);
    await pipelines.succeed(json.write);
    expect(readFileSync(csv.files()[0], 'utf8')).toBe(lines(KIEL, SETE));
    expect(await json.rows()).toEqual([KIEL, SETE]);
  });
});

describe('moving in', () => {
  test("pyarrow's partitions, with Hive's names and Spark's leftovers, become one typed table", async () => {
    const stray = await parquetOf(`SELECT 666 AS id, 0.0::DOUBLE AS kg`);
    const folder = join(
      temporaryFolder({
        'trips.parquet/_SUCCESS': '',
        'trips.parquet/._SUCCESS.crc': 'crc',
        'trips.parquet/_committed_1': '{}',
        'trips.parquet/day=2024-03-01_$folder$': '',
        'trips.parquet/day=2024-03-01/port=Vigo/crew=7/part-00001.parquet': '',
        'trips.parquet/_temporary/0/_temporary/attempt_1/day=2024-03-01/port=Vigo/crew=7/part-00000.parquet': stray,
        'trips.parquet/.hive-staging_1/-ext-10000/000000_0': stray,
        'trips.parquet/day=2024-03-02/port=Hull/crew=1/HIVE_UNION_SUBDIR_1/000000_0': await parquetOf(
          `SELECT 5 AS "ID", 5.5::DOUBLE AS kg`,
        ),
      }),
      'trips.parquet',
    );
    python('hive', folder);
    expect((await succeed('ingest', folder)).stderr).toContain('Passed over 2 files');
    expect(await space.types('tables.trips')).toEqual({
      ...{ id: 'long', kg: 'double', note: 'string' },
      ...{ day: 'date', port: 'string', crew: 'long' },
    });
    expect(await space.cells('(SELECT id, kg, note, day, port, crew FROM trips)', 'ORDER BY id')).toEqual([
      ['1', '1.5', null, '2024-02-29', 'Sète/2 a+b=c%20:', '4'],
      ['2', '2.5', null, '2024-02-29', null, '12'],
      ['3', null, null, null, 'Kiel', null],
      ['5', '5.5', null, '2024-03-02', 'Hull', '1'],
      ['1099511627776', '4.0', 'late', '2024-03-01', 'Vigo', '7'],
    ]);
  });

  test('a second run adds the new partitions, even one with the bytes of an old one', async () => {
    const folder = temporaryFolder({ 'year=2023/000000_0': await parquetOf('SELECT 1 AS id') });
    await succeed('ingest', folder, '--table', 'tables.years');
    cpSync(join(folder, 'year=2023'), join(folder, 'year=2024'), { recursive: true });
    await succeed('ingest', folder, '--table', 'tables.years');
    expect((await space.cells('years', 'ORDER BY ALL')).map(String)).toEqual(['1,2023', '1,2024']);
  });

  test("an unpartitioned table's parts may differ, but a transactional table and mere leftovers are refused", async () => {
    const [old, later] = [await parquetOf('SELECT 1 AS id'), await parquetOf(`SELECT 2 AS id, 'x' AS note`)];
    const folder = temporaryFolder({
      'part-00000-a-c000.snappy.parquet': old,
      'part-00000-b-c000.snappy.parquet': later,
    });
    await succeed('ingest', folder, '--table', 'tables.parts');
    expect((await space.cells('parts', 'ORDER BY id')).map(String)).toEqual(['1,', '2,x']);

    mkdirSync(join(folder, 'base_0000002'));
    writeFileSync(join(folder, 'base_0000002/000000_0'), old);
    expect((await space.cli('ingest', folder)).stderr).toContain('transactional Hive table');
    const unfinished = await space.cli('ingest', temporaryFolder({ '_temporary/0/part-0.parquet': old }));
    expect([unfinished.status, unfinished.stderr]).toEqual([1, expect.stringContaining('has not finished')]);
  });
});
