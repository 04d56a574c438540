import { freshSpace, lakegate, parquetOf, systemPipelines, uniqueName } from '@lakegate/testing';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { connectorContract } from './contract.js';
import { PASSWORD, startMariaDb, startMysql, startPostgres } from './database-servers.mjs';

const json = { map: 'string', struct: 'string' };
const mysqlBecomes = { ...json, list: 'string', uuid: 'string', timestamptz: 'timestamp' };

async function postgresSql(url, text) {
  const client = new pg.Client({ connectionString: url, types: { getTypeParser: () => String } });
  await client.connect();
  return [await client.query({ text, rowMode: 'array' }).finally(() => client.end())].flat().at(-1).rows.map(String);
}

async function mysqlSql(uri, sql) {
  // MySQL takes a password only over TLS, and makes its own certificate.
  const ssl = uri.startsWith('mysql:') ? { rejectUnauthorized: false } : undefined;
  const client = await mysql.createConnection({
    uri,
    ssl,
    rowsAsArray: true,
    multipleStatements: true,
    dateStrings: true,
  });
  const [rows] = await client.query(sql).finally(() => client.end());
  return Array.isArray(rows) ? rows.map(String) : [];
}

describe.each([
  ['PostgreSQL', startPostgres, postgresSql, json],
  ['MariaDB', startMariaDb, mysqlSql, mysqlBecomes],
  ['MySQL', startMysql, mysqlSql, mysqlBecomes],
])('%s', (product, start, runSql, becomes) => {
  const [space, isPostgres] = [freshSpace(), product === 'PostgreSQL'];
  let server;
  beforeAll(async () => (server = await start()));
  afterAll(() => server?.stop());
  const sql = (text) => runSql(server.url, text);
  const jdbc = () => ({
    url: `jdbc:${server.url.replace(/\/\/.*@/, '//')}`,
    user: 'clerk',
    password: PASSWORD,
    driver: 'any',
  });

  async function send(query, name, ...args) {
    const table = `tables.${uniqueName()}`;
    await space.load({ 'a.parquet': await parquetOf(query) }, { dataset: table, table });
    return space.cli('export', table, server.url, '--to-table', name, ...args);
  }

  connectorContract({
    newPlace(dbtable = uniqueName()) {
      return {
        address: server.url,
        options: { dbtable },
        source: { format: 'JDBC', writeoptions: { ...jdbc(), dbtable } },
      };
    },
    modes: ['insert', 'overwrite', 'upsert'],
    becomes,
  });

  test('its own types arrive exactly, and one that a table cannot hold makes its column text', async () => {
    const columns = isPostgres
      ? {
          free: ['numeric', `1.50`, 'decimal(38, 18)', '1.500000000000000000'],
          huge: ['numeric', `1e40`, 'string', `1${'0'.repeat(40)}`],
          nan: ['numeric(5, 2)', `'NaN'`, 'string', 'NaN'],
          infinite: ['float8', `'-Infinity'`, 'double', '-inf'],
          never: ['date', `'infinity'`, 'string', 'infinity'],
          caesar: ['date', `'0044-03-15 BC'`, 'string', '0044-03-15 BC'],
          midnight: ['time', `'24:00'`, 'string', '24:00:00'],
          small: ['smallint', '-3', 'int', '-3'],
          span: ['interval', `'1 mon 2 days'`, 'string', 'P1M2D'],
          days: ['date[]', `'{2024-01-01,NULL}'`, 'list', '[2024-01-01, NULL]'],
          blobs: ['bytea[]', `ARRAY['\\x00ff'::bytea]`, 'list', `['\\\\x00\\\\xFF']`],
          grid: ['text[]', `'{{a},{b}}'`, 'string', '{{a},{b}}'],
          bell: ['text', `E'\\b\\f\\013\\\\n'`, 'string', '\b\f\v\\n'],
          long: ['text', `repeat('x', 5000000)`, 'string', 'x'.repeat(5e6)],
        }
      : {
          huge: ['decimal(65, 2)', `1e40`, 'string', `1${'0'.repeat(40)}.00`],
          wide: ['decimal(65, 2)', `1.5`, 'decimal(38, 18)', '1.500000000000000000'],
          most: ['bigint unsigned', '18446744073709551615', 'decimal(20, 0)', '18446744073709551615'],
          price: ['decimal(5, 2) unsigned', '123.45', 'decimal(5, 2)', '123.45'],
          flag: ['tinyint(1)', '5', 'int', '5'],
          bits: ['bit(8)', '200', 'decimal(20, 0)', '200'],
          zero: ['date', `'0000-00-00'`, 'string', '0000-00-00'],
          span: ['time', `'100:00:00'`, 'string', '100:00:00'],
          moment: ['timestamp null', `'2024-01-01 05:30:00'`, 'timestamptz', '2024-01-01 00:00:00+00'],
          latin: ['varchar(9) character set latin1', `'Sète'`, 'string', 'Sète'],
          nul: ['text', `'a\\0b'`, 'string', 'a\0b'],
          choice: [`enum('a', 'b')`, `'b'`, 'string', 'b'],
          place: ['point', 'POINT(1, 2)', 'string', 'POINT(1 2)'],
        };
    const part = (index) => Object.values(columns).map((column) => column[index]);
    await sql(
      `CREATE TABLE own (${Object.keys(columns).map((name, index) => `${name}_ ${part(0)[index]}`)}); INSERT INTO own VALUES (${part(1)})`,
    );
    const { status, stderr } = await space.cli('ingest', server.url, '--from-table', 'own');
    expect([status, stderr]).toEqual([0, expect.stringMatching(/"(never|zero)_" is read as VARCHAR, since it holds/)]);
    expect(Object.values(await space.types('tables.own')).map((type) => type.type ?? type)).toEqual(part(2));
    expect(await space.cells('own')).toEqual([part(3)]);
  });

  test('an incremental load reads from the first row on that the table lacks, however late it was committed', async () => {
    await sql(`CREATE TABLE orders (id int, port text, changed timestamp(6) NULL);
      INSERT INTO orders VALUES (1, 'Kiel', '2024-01-01'), (2, 'Oslo', '2024-02-01 10:00:00.5')`);
    const args = [
      '--query',
      'SELECT * FROM orders -- all',
      '--table',
      'shop.orders',
      '--key',
      'id',
      '--incremental',
      'changed',
    ];
    const load = async () => JSON.parse((await space.cli('ingest', server.url, ...args, '--json')).stdout);
    expect((await load()).tables).toMatchObject([{ inserted: 2 }]);
    await sql(`UPDATE orders SET port = 'unseen' WHERE id = 1;
      INSERT INTO orders VALUES (3, 'Vigo', '2024-02-01 10:00:00.5'), (4, 'Hull', NULL)`);
    expect((await load()).tables).toMatchObject([{ inserted: 2 }]);
    expect((await space.cells('(SELECT port FROM shop.orders ORDER BY id)')).flat()).toEqual([
      'Kiel',
      'Oslo',
      'Vigo',
      'Hull',
    ]);
    // The count of rows stays the same, and both values lie below the highest.
    await sql(`DELETE FROM orders WHERE id = 3; INSERT INTO orders VALUES (5, 'Cork', '2024-01-20')`);
    expect((await load()).tables).toMatchObject([{ inserted: 1 }]);
    await sql(`UPDATE orders SET port = 'Sète', changed = '2024-01-10' WHERE id = 1`);
    await load();
    expect((await space.cells('(SELECT port FROM shop.orders ORDER BY id)')).join()).toBe('Sète,Oslo,Vigo,Hull,Cork');

    expect((await space.cli('ingest', server.url, ...args.toSpliced(4, 2))).status).toBe(2);
    expect((await space.cli('ingest', server.url, ...args.with(-1, 'port'))).stderr).toContain('needs whole numbers');
    await sql(`INSERT INTO orders VALUES (0, 'Riga', NULL)`);
    expect((await space.cli('ingest', server.url, ...args.with(-1, 'ID'))).status).toBe(0);
    expect(await space.cells('(SELECT port FROM shop.orders WHERE id = 0)')).toEqual([['Riga']]);
  });

  test.each([
    ['snapshot', 'merge'],
    ['scd1', 'scd1'],
  ])('an incremental load of a table that remembers %s runs as %s', async (remembered, mode) => {
    const [own, rows] = [freshSpace(), 'SELECT 2 AS id, 20 AS seen UNION ALL SELECT 3, 30'];
    await own.load({ 'a.csv': 'id,seen\n1,10\n2,20\n', 'README.txt': `Primary Key: id\nLoad mode: ${remembered}` });
    const args = ['--query', rows, '--table', 'tables.data', '--key', 'id', '--incremental', 'seen', '--json'];
    const { id } = JSON.parse((await own.cli('ingest', server.url, ...args)).stdout);
    expect((await own.cells('(SELECT id FROM data ORDER BY id)')).join()).toBe('1,2,3');
    expect((await own.client.report(id)).tables).toMatchObject([{ mode }]);
  });

  test('a write that fails or would change a value leaves the table as it was', async () => {
    await sql(`CREATE TABLE prices (id int PRIMARY KEY, price decimal(5, 2), code varchar(3), seen timestamp(0) NULL);
      INSERT INTO prices (id, price) VALUES (1, 9.99)`);
    for (const [query, message, ...args] of [
      ['SELECT 2 AS id, 1.005 AS price', /column "price": "1.005" would not arrive unchanged/],
      [`SELECT 2 AS id, TIMESTAMP '2024-01-01 00:00:00.5' AS seen`, /column "seen": .* would not arrive unchanged/],
      [`SELECT range AS id, if(range = 249999, 'long', 'ok') AS code FROM range(250000)`, /too long/],
      ['SELECT 2 AS id FROM range(2)', /duplicate/i],
      ['SELECT 2 AS id, 3 AS other', /has no column "other"/],
      ['SELECT 2 AS id FROM range(2)', /Several rows .* have the key \[2\]/, '--key', 'id'],
    ]) {
      const { status, stderr } = await send(query, 'prices', ...(args.length > 0 ? args : ['--mode', 'overwrite']));
      expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    }
    expect(await sql('SELECT id, price FROM prices')).toEqual(['1,9.99']);
    expect((await send('SELECT 2::BIGINT AS ID, 1.5::DOUBLE AS price', 'prices')).status).toBe(0);
    expect(await sql('SELECT id, price FROM prices ORDER BY id')).toEqual(['1,9.99', '2,1.50']);

    expect((await send('SELECT 2 AS id FROM range(2)', 'unmade', '--key', 'id')).status).toBe(1);
    await expect(sql('SELECT * FROM unmade')).rejects.toThrow(/exist/);
  });

  test('an upsert matches null keys, tells case apart, and stores a null', async () => {
    const name = `"it's; a ""table"""`;
    const rows = (...values) => `FROM (VALUES ${values}) AS t (k, v)`;
    await send(rows(`('a', 1)`, `('A', 2)`, `('a ', 3)`, `(NULL, 4)`), name, '--key', 'k');
    expect((await send(rows(`('a', NULL)`, `(NULL, 5)`), name, '--key', 'k')).status).toBe(0);
    const quoted = isPostgres ? name : '`it\'s; a "table"`';
    expect((await sql(`SELECT * FROM ${quoted}`)).sort()).toEqual([',5', 'A,2', 'a ,3', 'a,']);
  });

  test('an ETL pushes its last run value into the query, and its upsert keeps what a null would erase', async () => {
    await sql(`CREATE TABLE stock (id int, port text, changed timestamp(6) NULL);
      INSERT INTO stock VALUES (1, 'Kiel', '2024-01-01'), (2, 'Oslo', '2024-02-01')`);
    const pipelines = await systemPipelines();
    const writeoptions = { ...jdbc(), dbtable: 'copy', updated_on_column: 'changed' };
    const sources = [
      {
        id: 'stock',
        format: 'JDBC',
        loadtype: 'Read',
        readoptions: { ...jdbc(), query: 'SELECT * FROM stock WHERE changed > :lastRunValue;' },
      },
      { id: 'copy', format: 'JDBC', loadtype: 'Upsert', keys: ['id'], writeoptions },
    ];
    pipelines.define({ 'datasets/a.yaml': { datalake: { sources } } });
    const run = async () =>
      (await pipelines.succeed({ type: 'etl', source: 'stock', destination: 'copy' })).task.task.message;
    expect(await run()).toBe('copy got 2 rows.');
    await sql(`UPDATE stock SET port = NULL, changed = '2025-03-01' WHERE id = 1`);
    expect(await run()).toBe('copy got 1 row.');
    expect(await sql('SELECT id, port, EXTRACT(YEAR FROM changed) FROM copy ORDER BY id')).toEqual([
      '1,Kiel,2025',
      '2,Oslo,2024',
    ]);
  });

  test('a read that is cut off loads nothing', async () => {
    await sql(
      `CREATE TABLE digits (d int); INSERT INTO digits VALUES ${Array.from({ length: 1000 }, (_, d) => `(${d})`)}`,
    );
    const reading = space.cli(
      'ingest',
      server.url,
      '--query',
      'SELECT a.d AS endless FROM digits a, digits b, digits c',
      '--table',
      'tables.cut',
    );
    const find = isPostgres
      ? `SELECT pid FROM pg_stat_activity WHERE query LIKE 'COPY%endless%'`
      : `SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT \`endless%'`;
    let id;
    while (!([id] = await sql(find))[0]);
    await sql(isPostgres ? `SELECT pg_terminate_backend(${id})` : `KILL ${id}`);
    expect((await reading).status).toBe(1);
    expect(await space.metadata('tables.cut')).toBeUndefined();
  });

  test('a refusal names its cause and no password', async () => {
    const ingest = (url, query = 'SELECT 1 AS one', env = {}) =>
      lakegate(['ingest', url, '--query', query, '--dry-run', '--org', space.organization, '--space', space.space], {
        ...space.environment,
        ...env,
      });
    const bare = server.url.replace(/:[^:]*@/, '@');
    const wrong = await ingest(bare.replace('@', ':hunter2;a=b@'));
    expect([wrong.status, wrong.stderr]).toEqual([1, expect.stringMatching(/cannot connect: .*clerk/)]);
    expect(wrong.stderr).not.toContain('hunter2');
    expect((await ingest(bare, undefined, { PGPASSWORD: PASSWORD, MYSQL_PWD: PASSWORD })).status).toBe(0);
    // MySQL has made a certificate for itself. The other two have none.
    expect((await ingest(`${server.url}?sslmode=verify-full`)).stderr).toMatch(
      product === 'MySQL' ? /sslrootcert=FILE/ : /sslmode=disable/,
    );
    await sql('CREATE TABLE kept (id int)');
    expect((await ingest(server.url, 'SELECT 1) AS q; COMMIT; DROP TABLE kept; SELECT * FROM (SELECT 1')).status).toBe(
      1,
    );
    expect(await sql('SELECT count(*) FROM kept')).toEqual(['0']);
  });

  if (product === 'MySQL')
    test('a JSON column is refused a number that it would round', async () => {
      await sql('CREATE TABLE documents (body json)');
      expect((await send(`SELECT {n: 123456789012345678.91} AS body`, 'documents')).stderr).toContain('unchanged');
      const exact = `SELECT {n: 0.10, i: 9007199254740993, t: '"1.23456789012345678901'} AS body`;
      expect((await send(exact, 'documents')).status).toBe(0);
    });

  if (product === 'MariaDB')
    test('a table without transactions is refused', async () => {
      await sql('CREATE TABLE old (id int) ENGINE MyISAM');
      expect((await send('SELECT 1 AS id', 'old')).stderr).toContain('Change it to InnoDB');
    });
});
