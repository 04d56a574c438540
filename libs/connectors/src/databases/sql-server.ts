import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { PrimitiveType } from '@lakegate/schema';
import type { Address } from './address.js';
import { namesOf, type Database, type Dialect, type RemoteColumn } from './dialect.js';
import { commaJoined, tabText } from './tab-text.js';

const NATIVE: Partial<Record<PrimitiveType | 'json', string>> = {
  ...{ boolean: 'bit', long: 'bigint', float: 'real', double: 'float', time: 'time(6)', timestamp: 'datetime2(6)' },
  ...{ timestamptz: 'datetimeoffset(6)', uuid: 'uniqueidentifier', binary: 'varbinary(max)' },
  ...{ string: 'nvarchar(max)', json: 'nvarchar(max)' },
};
const NATIVE_KEYS: typeof NATIVE = {
  string: 'nvarchar(450) COLLATE Latin1_General_100_BIN2',
  binary: 'varbinary(900)',
};

/** Each type's counterpart, and the style in which CONVERT prints all of it. */
const TYPES: Record<string, [RemoteColumn['type'], style?: number]> = {
  ...{
    bit: ['boolean'],
    tinyint: ['int'],
    smallint: ['int'],
    int: ['int'],
    bigint: ['long'],
    uniqueidentifier: ['uuid'],
  },
  ...{ real: ['float', 3], float: ['double', 3], money: ['decimal(19, 4)', 2], smallmoney: ['decimal(10, 4)', 2] },
  ...{ date: ['date', 23], time: ['time', 121], datetimeoffset: ['timestamptz', 121] },
  ...{ datetime2: ['timestamp', 121], datetime: ['timestamp', 121], smalldatetime: ['timestamp', 121] },
  ...{ binary: ['binary', 2], varbinary: ['binary', 2], image: ['binary', 2], timestamp: ['binary', 2] },
};

const quote = (name: string): string => `[${name.replaceAll(']', ']]')}]`;
// A backslash before a line break would join the two lines.
const literal = (text: string): string => `N'${text.replaceAll("'", "''").replace(/\\(?=[\r\n])/g, "\\' + N'")}'`;

export const sqlServer: Dialect = {
  schemes: ['sqlserver', 'mssql'],
  passwordVariable: 'SQLCMDPASSWORD',
  open,
  quote,
  literal,
  typeFor: (type, isKey) => (isKey ? NATIVE_KEYS[type] : undefined) ?? NATIVE[type] ?? type,
  line: (texts) => `to_json([${texts.join(', ')}])::VARCHAR`,
  begin: 'SET XACT_ABORT ON; BEGIN TRANSACTION',
  empty: (table) => `TRUNCATE TABLE ${table}`,
  stage: '#lakegate_stage',
  // With a UNION, the copy does not inherit IDENTITY.
  createStage: (table, columns) =>
    `SELECT TOP 0 ${namesOf(columns, quote)} INTO #lakegate_stage FROM ${table} UNION ALL SELECT TOP 0 ${namesOf(columns, quote)} FROM ${table}`,
  same: (a, b) => `EXISTS (SELECT ${a} INTERSECT SELECT ${b})`,
  update: ({ table, stage, on, set }) =>
    `UPDATE t SET ${set.map((pair) => pair.join(' = ')).join(', ')} FROM ${table} AS t JOIN ${stage} AS s ON ${on}`,
  removeMatched: ({ table, stage, on }) => `DELETE s FROM ${stage} AS s JOIN ${table} AS t ON ${on}`,
};

const bare = (native: string): string => native.replace(/\(.*/, '');

function columnOf([name, native, precision, scale]: unknown[]): RemoteColumn {
  const kind = bare(native as string);
  const type = /^(decimal|numeric)$/.test(kind)
    ? (`decimal(${Number(precision)}, ${Number(scale)})` as const)
    : (TYPES[kind]?.[0] ?? 'string');
  // A datetime counts in steps of 1/300 second, and a smalldatetime in minutes.
  const fraction = { datetime: 2, smalldatetime: 0 }[kind] ?? Number(scale);
  return {
    name: name as string,
    native: native as string,
    type,
    fraction: type.startsWith('time') ? fraction : undefined,
  };
}

/** The server prints each value, since the driver would turn decimals into doubles and cut times to milliseconds. */
function dumped({ name, native, type }: RemoteColumn): string {
  const forms: Partial<Record<typeof type, string>> = {
    binary: `CONVERT(varbinary(max), ${quote(name)})`,
    timestamptz: `CONVERT(datetime2, SWITCHOFFSET(${quote(name)}, 0))`,
  };
  return `CONVERT(nvarchar(max), ${forms[type] ?? quote(name)}, ${TYPES[bare(native)]?.[1] ?? 0})`;
}

function loaded({ type }: RemoteColumn, index: number): string {
  if (type === 'binary') return `CONVERT(varbinary(max), c${index}, 2)`;
  // The older types would read a date by the login's language.
  return type === 'timestamp' ? `CONVERT(datetime2, c${index}, 121)` : `c${index}`;
}

async function open({ host, port, instance, database, user, password, tls }: Address): Promise<Database> {
  const { Connection, Request, TYPES: PARAMETERS } = await import('tedious');
  const connection = new Connection({
    server: host,
    authentication: { type: 'default', options: { userName: user, password } },
    options: {
      ...(instance && !port ? { instanceName: instance } : { port: port ?? 1433 }),
      ...{ database, appName: 'lakegate', connectTimeout: 30_000, requestTimeout: 0, encrypt: tls !== undefined },
      ...{ trustServerCertificate: !tls?.rejectUnauthorized, cryptoCredentialsDetails: { ca: tls?.ca } },
    },
  });
  // The request in progress fails with it too.
  connection.on('error', () => undefined);
  await promisify(connection.connect.bind(connection))();

  /** Without a parameter it is sent as a batch, which a transaction and a temporary table outlive. */
  function rowsOf(sql: string, parameter?: string): Readable {
    const request = new Request(sql, (error) => (error ? rows.destroy(error) : rows.push(null)));
    const rows: Readable = new Readable({ objectMode: true, highWaterMark: 1000, read: () => request.resume() });
    request.on(
      'row',
      (cells: { value: unknown }[]) => void (rows.push(cells.map(({ value }) => value)) || request.pause()),
    );
    if (parameter === undefined) connection.execSqlBatch(request);
    else {
      request.addParameter('given', PARAMETERS.NVarChar, parameter, { length: Infinity });
      connection.execSql(request);
    }
    return rows;
  }
  const run = (sql: string, parameter?: string): Promise<unknown[][]> =>
    rowsOf(sql, parameter).toArray() as Promise<unknown[][]>;

  return {
    run,
    has: async (table) => (await run('SELECT OBJECT_ID(@given)', table.map(quote).join('.')))[0]![0] !== null,
    async describe(query) {
      const described = await run(
        'SELECT name, system_type_name, precision, scale, error_message FROM sys.dm_exec_describe_first_result_set(@given, NULL, 0) ORDER BY column_ordinal',
        `SELECT * FROM (${query}) AS q`,
      );
      if (described[0]?.[4]) throw new Error(described[0][4] as string);
      return described.map(columnOf);
    },
    dump: (query, columns) => tabText(rowsOf(`SELECT ${columns.map(dumped).join(', ')} FROM (${query}) AS q`), String),
    async load(table, columns, lines) {
      const shape = columns.map((_, index) => `c${index} nvarchar(max) '$[${index}]'`).join(', ');
      const insert = `INSERT INTO ${table} (${namesOf(columns, quote)}) SELECT ${columns.map(loaded).join(', ')} FROM OPENJSON(@given) WITH (${shape})`;
      for await (const rows of commaJoined(lines)) await run(insert, `[${rows}]`);
    },
    close: () => connection.close(),
  };
}
