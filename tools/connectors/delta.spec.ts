import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { addressed, withOwnContext } from '@lakegate/connectors';
import { SOURCE_FILE } from '@lakegate/engine';
import { cleanUp, everyType, parquetOf, systemPipelines, temporaryFolder, uniqueName } from '@lakegate/testing';
import { installPython } from '../stack/install.mjs';
import { connectorContract } from './contract.js';

const root = temporaryFolder();
const newPath = () => join(root, uniqueName());

const child = spawn(await installPython('../connectors/delta-requirements.txt'), ['tools/connectors/delta-rs.py'], {
  env: {},
  stdio: ['pipe', 'pipe', 'inherit'],
});
cleanUp(() => child.kill());
const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

async function deltaRs(code, values) {
  child.stdin.write(`${JSON.stringify([code.replace(/^ {4,}/gm, ''), values])}\n`);
  const { result, error } = JSON.parse((await answers.next()).value);
  if (error) throw new Error(error);
  return result;
}
const theirRows = (path, query = 'SELECT * FROM t ORDER BY 1') => deltaRs('result = sql(path, query)', { path, query });

async function madeBy(code) {
  const path = newPath();
  await deltaRs(code, { path });
  return path;
}

// The shared suite goes through the commands. The cases below call what those call, which spares each a process.
const at = (path, addressing, work) =>
  withOwnContext(String, async (context) =>
    work(await addressed(path, { format: 'delta', options: {}, ...addressing }, context), context),
  );

const read = (path, options = {}, columns = `* EXCLUDE (${SOURCE_FILE})`) =>
  at(path, { options }, async ({ connector, dataset }, context) => {
    const rows = `SELECT COLUMNS(*)::VARCHAR FROM (SELECT ${columns} FROM (${await connector.read(dataset, context)})) ORDER BY 1`;
    return (await context.engine.session((session) => session.rows(rows))).map(Object.values);
  });

const write = (path, query, addressing = {}) =>
  at(path, { loadtype: 'Insert', ...addressing }, async ({ connector, dataset }, context) => {
    const batch = { id: addressing.id ?? randomUUID(), path: context.task.workspace.newPath(), rows: 1 };
    writeFileSync(batch.path, await parquetOf(query));
    return connector.write(dataset, batch, context);
  });

const OVERWRITE = { loadtype: 'OverWrite' };
const logFile = (path, version, ending = 'json') =>
  join(path, '_delta_log', `${String(version).padStart(20, '0')}.${ending}`);

describe('the shared suite', () =>
  connectorContract({
    newPlace() {
      const name = uniqueName();
      return {
        address: join(root, name),
        format: 'delta',
        storage: root,
        source: { format: 'DELTA', path: `/${name}` },
      };
    },
    modes: ['overwrite', 'insert'],
    becomes: { time: 'string', uuid: 'string' },
  }));

describe('what delta-rs wrote', () => {
  test('every type goes to delta-rs and back', async () => {
    const [ours, theirs, original] = [newPath(), newPath(), newPath()];
    const query = `SELECT * REPLACE ("time"::VARCHAR AS "time", uuid::VARCHAR AS uuid) FROM (${everyType()})`;
    writeFileSync(original, await parquetOf(query));
    await write(ours, everyType());
    const isSame = await deltaRs(
      `rows = DeltaTable(ours).to_pyarrow_dataset().to_table().sort_by('id')
       write_deltalake(theirs, rows)
       result = rows.to_pylist() == pq.read_table(original).sort_by('id').to_pylist()`,
      { ours, theirs, original },
    );
    expect(isSame).toBe(true);
    expect(await read(theirs)).toEqual(await read(ours));
  });

  test('deletes, updates, new columns, checkpoints, a cleaned log and earlier versions', async () => {
    const path = await madeBy(`write(path, {'id': [1, 2], 's': [{'a': 1}, None]})
      DeltaTable(path).delete('id = 2')
      write(path, {'id': [3], 's': [{'a': 3, 'b': 'x'}], 'file_index': [9]}, schema_mode='merge')
      DeltaTable(path).create_checkpoint()
      DeltaTable(path).update({'id': '4'}, predicate='id = 3')`);
    const rows = (id) => [
      ['1', "{'a': 1, 'b': NULL}", null],
      [id, "{'a': 3, 'b': x}", '9'],
    ];
    expect(await read(path, { versionAsOf: '1' })).toEqual([['1', "{'a': 1}"]]);
    for (const version of [0, 1]) rmSync(logFile(path, version));
    expect(await read(path)).toEqual(rows('4'));
    expect(await read(path, {}, 's.b')).toEqual([['x'], [null]]);
    expect(await read(path, { versionAsOf: '2' })).toEqual(rows('3'));
    await expect(read(path, { versionAsOf: '1' })).rejects.toThrow('no longer has the log of version 1');
    await expect(read(path, { versionAsOf: '4' })).rejects.toThrow('Its latest is 3');
  });

  test('checkpoints in parts, unfinished ones, and those with sidecars', async () => {
    const path = await madeBy(`for id in range(3): write(path, {'id': [id]})
      DeltaTable(path).create_checkpoint()`);
    const [whole, all] = [logFile(path, 2, 'checkpoint.parquet'), [['0'], ['1'], ['2']]];
    const parts = [1, 2].map((part) => logFile(path, 2, `checkpoint.000000000${part}.0000000002.parquet`));
    const second = logFile(path, 2, `checkpoint.${randomUUID()}.parquet`);
    const values = { path, whole: join(root, uniqueName()), parts, second };
    await deltaRs(`import os; os.rename(first, whole); pq.write_table(pq.read_table(whole)[:2], parts[0])`, {
      ...values,
      first: whole,
    });
    expect(await read(path)).toEqual(all);
    await deltaRs('pq.write_table(pq.read_table(whole)[2:], parts[1])', values);
    for (const version of [0, 1, 2]) rmSync(logFile(path, version));
    expect(await read(path)).toEqual(all);

    await deltaRs(
      `import os; os.mkdir(f'{path}/_delta_log/_sidecars'); sidecar = f'{path}/_delta_log/_sidecars/a b.parquet'
       rows = pq.read_table(whole); pq.write_table(rows.select(['add']), sidecar)
       pointer = pa.table({'sidecar': [{'path': 'a%20b.parquet', 'sizeInBytes': os.path.getsize(sidecar)}]})
       pq.write_table(pa.concat_tables([rows.select(['protocol', 'metaData']), pointer], promote_options='default'), second)`,
      values,
    );
    for (const part of parts) rmSync(part);
    expect(await read(path)).toEqual(all);
  });

  test('partitions are typed, may be null, and have any name', async () => {
    const path = await madeBy(`at = dt.datetime(2024, 3, 31, 2, 30, 0, 123456)
      columns = {'id': [1, 2], 'port': ['Sète/2 +%20=:*', None], 'n': [-7, None], 'day': [at.date(), None], 'ok': [True, None]}
      columns |= {'kg': [Decimal('1.50'), None], 'local': [at, None], 'at': [at.replace(tzinfo=dt.UTC), None]}
      write(path, columns, partition_by=list(columns)[1:])`);
    const time = '2024-03-31 02:30:00.123456';
    expect(await read(path)).toEqual([
      ['1', 'Sète/2 +%20=:*', '-7', '2024-03-31', 'true', '1.50', time, `${time}+00`],
      ['2', ...Array(7).fill(null)],
    ]);
    // Spark leaves out the zone of its session.
    writeFileSync(
      logFile(path, 0),
      readFileSync(logFile(path, 0), 'utf8').replace('"2024-03-31T02:30:00.123456Z"', `"${time}"`),
    );
    await expect(read(path)).rejects.toThrow('without a time zone');
    expect(await read(path, { 'spark.sql.session.timeZone': 'Asia/Tokyo' }, '"at"')).toEqual([
      ['2024-03-30 17:30:00.123456+00'],
      [null],
    ]);
    await write(path, 'SELECT 3 AS id', OVERWRITE);
    expect(await theirRows(path, 'SELECT id FROM t')).toEqual([[3]]);
  });

  test('mapped columns are read, but not written', async () => {
    const path = await madeBy(`columns = {'my id': [1], 'port': ['Kiel'], 's': [[{'a b': {'c': 2}}, None]]}
      write(path, columns, partition_by=['port'], configuration={'delta.columnMapping.mode': 'name'})`);
    expect(await read(path)).toEqual([['1', 'Kiel', "[{'a b': {'c': 2}}, NULL]"]]);
    await expect(write(path, 'SELECT 1 AS "my id"')).rejects.toThrow('uses columnMapping');
    const byId = await madeBy(
      `write(path, {'a b': [1], 'c': [[2]]}, configuration={'delta.columnMapping.mode': 'id'})`,
    );
    expect(await read(byId)).toEqual([['1', '[2]']]);
  });
});

describe('what Lakegate writes', () => {
  test('partitions and statistics let delta-rs find each row', async () => {
    const [path, long] = [newPath(), 'é'.repeat(300)];
    const query = `SELECT id::BIGINT AS id, port, day::DATE AS day, day::TIMESTAMPTZ AS moment, day::TIMESTAMP AS local, id::VARCHAR AS note
      FROM (VALUES (9007199254740993, 'a/b %41+#?', '2024-02-29 01:02:03.000004'), (2, NULL, NULL), (3, '${long}', '0999-01-01')) AS t (id, port, day)`;
    await write(path, query, { partitionby: ['PORT', 'day', 'moment', 'local'] });
    const time = '2024-02-29 01:02:03.000004';
    expect(await theirRows(path, 'SELECT port, day, moment, local FROM t WHERE id = 9007199254740993')).toEqual([
      ['a/b %41+#?', '2024-02-29', `${time}+00:00`, time],
    ]);
    expect(await theirRows(path, `SELECT id FROM t WHERE port IS NULL OR port = '${long}' ORDER BY 1`)).toEqual([
      [2],
      [3],
    ]);
    expect(
      await deltaRs(`result = DeltaTable(path).to_pyarrow_dataset().count_rows(pc.field('note') == '2')`, { path }),
    ).toBe(1);
    await expect(write(path, `SELECT 4 AS id, '' AS port`)).rejects.toThrow('neither empty text');
    await expect(write(path, 'SELECT 4 AS id', { partitionby: ['id'] })).rejects.toThrow('is partitioned by "port"');
  });

  test('rows take the table’s types only if no value changes, and its columns change only when asked', async () => {
    const path = await madeBy(`item = pa.field('element', pa.int64(), False)
      schema = pa.schema([pa.field('id', pa.int16(), False), ('kg', pa.decimal128(5, 1)), ('l', pa.list_(item))])
      write_deltalake(path, pa.table({'id': [1], 'kg': [None], 'l': [[1]]}, schema), configuration={'delta.enableChangeDataFeed': 'true'})`);
    await write(path, 'SELECT 2.50 AS KG, 2::BIGINT AS id, NULL::VARCHAR AS l');
    for (const [query, cause] of [
      ['70000 AS id', 'has "id" as SMALLINT'],
      [`'007' AS id`, 'has "id" as SMALLINT'],
      ['3 AS id, 2.55 AS kg', 'has "kg" as DECIMAL(5,1)'],
      ['1 AS kg', 'allows no null in "id"'],
      ['3 AS id, [1, NULL] AS l', 'allows no null in "l"'],
      ['3 AS id, 1 AS more', 'has no column "more"'],
    ])
      await expect(write(path, `SELECT ${query}`)).rejects.toThrow(cause);
    await write(path, `SELECT 3 AS id, TIMESTAMP '2024-01-01' AS seen`, { options: { mergeSchema: 'true' } });
    expect(await theirRows(path)).toEqual([
      [1, null, [1], null],
      [2, '2.5', null, null],
      [3, null, null, '2024-01-01 00:00:00'],
    ]);
    await write(path, `SELECT 'x' AS id, 1 AS n`, {
      ...OVERWRITE,
      partitionby: ['n'],
      options: { overwriteSchema: 'true' },
    });
    await deltaRs(`write(path, {'id': ['y'], 'n': pa.array([2], pa.int32())})`, { path });
    expect((await theirRows(path)).map(String)).toEqual(['x,1', 'y,2']);
  });

  test('a table’s rules are never passed over', async () => {
    const path = await madeBy(`write(path, {'id': [1]}, configuration={'delta.appendOnly': 'true'})`);
    await write(path, 'SELECT 2 AS id');
    await expect(write(path, 'SELECT 3 AS id', OVERWRITE)).rejects.toThrow('appendOnly');
    await deltaRs(`DeltaTable(path).alter.add_constraint({'small': 'id < 3'})`, { path });
    await expect(write(path, 'SELECT 3 AS id')).rejects.toThrow('uses checkConstraints');
    expect(await read(path)).toEqual([['1'], ['2']]);
  });

  test('a repeat is recognised after delta-rs has made a checkpoint', async () => {
    const [path, id] = [newPath(), randomUUID()];
    await write(path, 'SELECT 1 AS id', { id });
    await deltaRs(`write(path, {'id': [2]}); DeltaTable(path).create_checkpoint()`, { path });
    rmSync(logFile(path, 0));
    expect(await write(path, 'SELECT 1 AS id', { id })).toMatch('in an earlier try');
    expect(await theirRows(path)).toEqual([[1], [2]]);
  });

  test('writers at the same time lose no row', async () => {
    const path = newPath();
    const ours = (ids) => ids.map((id) => write(path, `SELECT ${id}::BIGINT AS id`));
    await Promise.all(ours([0, 1, 2]));
    await Promise.all([deltaRs(`for id in range(7, 20): write(path, {'id': [id]})`, { path }), ...ours([3, 4, 5, 6])]);
    expect((await theirRows(path)).flat()).toEqual([...Array(20).keys()]);
  });
});

describe('a dataset with a table', () => {
  let pipelines;
  beforeAll(async () => (pipelines = await systemPipelines()));

  /** A dataset at a Delta table, and a task that loads a query's rows into it. */
  async function formerly(code, definition, query) {
    const [path, id] = [await madeBy(code), uniqueName()];
    writeFileSync(`${path}.parquet`, await parquetOf(query));
    const sources = [
      { id, storageid: id, format: 'DELTA', table: { database: id, name: 'shop' }, ...definition },
      { id: `${id}_new`, storageid: id, path: '.parquet', format: 'PARQUET', loadtype: 'Read' },
      { id: `${id}_copy`, format: 'ICEBERG', loadtype: 'OverWrite' },
      { id: `${id}_plain`, storageid: id, format: 'PARQUET', loadtype: 'Read' },
    ];
    pipelines.define({ [`datasets/${id}.yaml`]: { datalake: { storages: [{ id, path }], sources } } });
    return { id, path, table: `${id}.shop`, load: { type: 'etl', source: `${id}_new`, destination: id } };
  }
  const cells = async (table) => (await pipelines.space.cells(table, 'ORDER BY ALL')).map(String);

  test('is read from its Delta table until that has been moved, with its history', async () => {
    const { id, path, table, load } = await formerly(
      `days = [dt.date(2024, 1, 1), dt.date(2024, 1, 31), dt.date(2024, 2, 1), dt.date(9999, 12, 31)]
       write(path, {'id': [7, 7], 'shop_oid': ['a', 'b'], 'valid_from': days[::2], 'shop_buid': ['x', 'x'], 'valid_to': days[1::2], 'is_current': [False, True]})`,
      { loadtype: 'Scd2', keys: ['id'] },
      `SELECT 7 AS id, 'c' AS shop_oid, DATE '2024-03-10' AS valid_from`,
    );
    const copy = { type: 'etl', source: id, destination: `${id}_copy` };
    await pipelines.succeed(copy);
    expect(await cells(`${id}_copy`)).toHaveLength(2);
    expect(await pipelines.fail({ ...copy, source: `${id}_plain` })).toMatch('is the log of a Delta table');

    const [, command] = /`lakegate (.*)`/.exec(await pipelines.fail(load));
    expect(await pipelines.space.cli(...command.split(' '))).toMatchObject({ status: 0 });
    await pipelines.succeed(load);
    expect(await cells(`(SELECT * EXCLUDE (shop_buid) FROM ${table})`)).toEqual([
      '7,a,2024-01-01,2024-01-31,false',
      '7,b,2024-02-01,2024-03-09,false',
      '7,c,2024-03-10,9999-12-31,true',
    ]);
    await pipelines.succeed(copy);
    expect(await cells(`${id}_copy`)).toHaveLength(3);
    expect(readdirSync(join(path, '_delta_log'))).toHaveLength(1);
  });

  test('starts afresh on a reset, and leaves the Delta table alone', async () => {
    const { path, table, load } = await formerly(
      `write(path, {'updated_on': [dt.date(2024, 6, 1)]})`,
      { loadtype: 'Insert' },
      `SELECT DATE '2024-01-01' AS updated_on`,
    );
    await pipelines.succeed({ ...load, where: 'updated_on > :lastRunValue', steps: 'initial' });
    expect(await cells(table)).toEqual(['2024-01-01']);
    expect(existsSync(logFile(path, 0))).toBe(true);
  });
});
