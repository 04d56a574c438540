import { once } from 'node:events';
import { promisify } from 'node:util';
import { MOST_DECIMAL_DIGITS, type PrimitiveType } from '@lakegate/schema';
import type { FieldPacket, QueryResult, ResultSetHeader } from 'mysql2';
import type { Address } from './address.js';
import { namesOf, type Database, type Dialect, type RemoteColumn } from './dialect.js';
import { commaJoined, escapedSql, tabText } from './tab-text.js';

const NATIVE: Partial<Record<PrimitiveType | 'json', string>> = {
  // TIMESTAMP ends in 2038, and JSON rounds long numbers.
  ...{ long: 'BIGINT', time: 'TIME(6)', timestamp: 'DATETIME(6)', timestamptz: 'DATETIME(6)' },
  ...{ string: 'LONGTEXT', json: 'LONGTEXT', uuid: 'CHAR(36)', binary: 'LONGBLOB' },
};
const NATIVE_KEYS: typeof NATIVE = { string: 'VARCHAR(255)', binary: 'VARBINARY(255)' };

// Without the strict mode, a value that does not fit is cut. Without the other, a 0 becomes the next serial number.
const SESSION = `SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
  sql_select_limit = 18446744073709551615, net_write_timeout = 3600`;
const [BINARY_CHARACTER_SET, UNSIGNED_FLAG] = [63, 32];

const quote = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
const literal = (text: string): string => `'${text.replace(/['\\]/g, '$&$&')}'`;

export const mysql: Dialect = {
  schemes: ['mysql', 'mariadb'],
  passwordVariable: 'MYSQL_PWD',
  open,
  quote,
  literal,
  typeFor: (type, isKey) => (isKey ? NATIVE_KEYS[type] : undefined) ?? NATIVE[type] ?? type,
  line: (texts, columns) =>
    `'(' || concat_ws(',', ${texts.map((text, index) => `coalesce(${valueOf(text, columns[index]!)}, 'NULL')`).join(', ')}) || ')'`,
  begin: 'START TRANSACTION',
  beginReading: 'START TRANSACTION READ ONLY',
  commitsOnCreate: true,
  // TRUNCATE cannot be taken back.
  empty: (table) => `DELETE FROM ${table}`,
  stage: 'lakegate_stage',
  createStage(table, columns, keys) {
    const index = keys.map(({ name, native }) => quote(name) + (native.endsWith('BLOB') ? '(60)' : ''));
    return `CREATE TEMPORARY TABLE lakegate_stage (INDEX (${index.join(', ')})) SELECT ${namesOf(columns, quote)} FROM ${table} LIMIT 0`;
  },
  same: (a, b) => `${a} <=> ${b}`,
  update: ({ table, stage, on, set }) =>
    `UPDATE ${table} AS t JOIN ${stage} AS s ON ${on} SET ${set.map(([name, value]) => `t.${name} = ${value}`).join(', ')}`,
  removeMatched: ({ table, stage, on }) => `DELETE s FROM ${stage} AS s JOIN ${table} AS t ON ${on}`,
};

function valueOf(text: string, { type, native }: RemoteColumn): string {
  if (native === 'BIT') return text;
  if (type === 'binary') return `'x''' || ${text} || ''''`;
  const quoted = `'''' || ${type === 'string' ? `replace(${escapedSql(text)}, '''', '''''')` : text} || ''''`;
  return native === 'GEOMETRY' ? `'ST_GeomFromText(' || ${quoted} || ')'` : quoted;
}

/** The protocol describes a column by a code and by how many characters it prints as. */
function columnOf(
  { name, flags, decimals, columnLength = 0, characterSet }: FieldPacket,
  native: string,
): RemoteColumn {
  const isUnsigned = ((flags as number) & UNSIGNED_FLAG) > 0;
  const digits = columnLength - Math.sign(decimals) - (isUnsigned ? 0 : 1);
  const types: Record<string, RemoteColumn['type']> = {
    ...{ TINY: columnLength === 1 ? 'boolean' : 'int', SHORT: 'int', INT24: 'int', YEAR: 'int' },
    ...{ LONG: isUnsigned ? 'long' : 'int', LONGLONG: isUnsigned ? 'decimal(20, 0)' : 'long' },
    ...{ BIT: columnLength === 1 ? 'boolean' : 'decimal(20, 0)', FLOAT: 'float', DOUBLE: 'double' },
    NEWDECIMAL: digits > MOST_DECIMAL_DIGITS ? 'number' : `decimal(${digits}, ${decimals})`,
    ...{
      DATE: 'date',
      TIME: 'time',
      DATETIME: 'timestamp',
      TIMESTAMP: 'timestamptz',
      JSON: 'string',
      GEOMETRY: 'string',
    },
  };
  const type = types[native] ?? (characterSet === BINARY_CHARACTER_SET && native !== 'NULL' ? 'binary' : 'string');
  const otherwise = type === 'boolean' ? 'int' : undefined;
  return {
    name,
    native,
    type,
    otherwise,
    isRoundingJson: native === 'JSON',
    fraction: type.startsWith('time') ? decimals : undefined,
  };
}

function dumped({ name, native }: RemoteColumn): string {
  // A FLOAT would be sent with six digits only.
  const forms: Record<string, string> = {
    FLOAT: `${quote(name)} + 0e0`,
    BIT: `${quote(name)} + 0`,
    GEOMETRY: `ST_AsText(${quote(name)})`,
  };
  return forms[native] ?? quote(name);
}

async function open({ host, port = 3306, database, user, password, tls }: Address): Promise<Database> {
  const { default: driver } = await import('mysql2');
  const ssl = tls && {
    ca: tls.ca as Buffer,
    rejectUnauthorized: tls.rejectUnauthorized,
    verifyIdentity: tls.rejectUnauthorized && !tls.checkServerIdentity,
  };
  const connection = driver.createConnection({
    ...{ host, port, database, user, password, ssl, charset: 'utf8mb4', rowsAsArray: true, connectTimeout: 30_000 },
    // Or the server could ask for files of this machine.
    flags: ['-LOCAL_FILES'],
  });
  await promisify(connection.connect.bind(connection))();
  const closed = new AbortController();
  connection.on('error', (error) => closed.abort(error));
  const ended = once(closed.signal, 'abort').then(() => closed.signal.reason as Error);
  const query = (sql: string): Promise<[QueryResult, FieldPacket[]]> =>
    Promise.race([connection.promise().query(sql), ended.then((error) => Promise.reject(error))]);

  /** A value that the server changes gives only a warning, so each warning counts as an error. */
  async function run(sql: string): Promise<unknown[][]> {
    const [result] = await query(sql);
    if (Array.isArray(result)) return result as unknown[][];
    if (!(result as ResultSetHeader).warningStatus || !/^(INSERT|UPDATE)/.test(sql)) return [];
    // 1592 only remarks on the format of the binary log.
    const warning = (await run('SHOW WARNINGS')).find(([, code]) => code !== 1592);
    if (warning) throw new Error(warning[2] as string);
    return [];
  }

  await run(SESSION);
  const isMariaDb = String(await run('SELECT version()')).includes('MariaDB');
  return {
    run,
    // Keys that differ in case or in trailing spaces must stay different.
    tableOptions: `ENGINE InnoDB CHARACTER SET utf8mb4 COLLATE ${isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin'}`,
    async has(table) {
      const [name, schema] = table.map(literal).toReversed();
      const [found] = await run(
        `SELECT engine, transactions FROM information_schema.tables LEFT JOIN information_schema.engines USING (engine)
          WHERE table_schema = ${schema ?? 'database()'} AND table_name = ${name}`,
      );
      return found ? (found[1] === 'NO' ? 'without transactions' : true) : false;
    },
    async describe(sql) {
      const [, fields] = await query(`SELECT * FROM (${sql}) AS q LIMIT 0`);
      return fields.map((field) => columnOf(field, (driver.Types as unknown as string[])[field.columnType!]!));
    },
    dump(sql, columns) {
      const select = `SELECT ${columns.map(dumped).join(', ')} FROM (${sql}) AS q`;
      const rows = connection.query({ sql: select, typeCast: false }).stream({ highWaterMark: 1000 });
      void ended.then((error) => rows.destroy(error));
      const encodings = columns.map(({ type }) => (type === 'binary' ? 'hex' : 'utf8'));
      return tabText(rows, (value: Buffer, index) => value.toString(encodings[index]));
    },
    async load(table, columns, lines) {
      for await (const rows of commaJoined(lines))
        await run(`INSERT INTO ${table} (${namesOf(columns, quote)}) VALUES ${rows}`);
    },
    close() {
      closed.abort(new Error('The connection was closed.'));
      connection.destroy();
    },
  };
}
