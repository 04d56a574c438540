import { pipeline } from 'node:stream/promises';
import { identifier } from '@lakegate/engine';
import { MOST_DECIMAL_DIGITS, type PrimitiveType } from '@lakegate/schema';
import type { Address } from './address.js';
import { namesOf, type Database, type Dialect, type RemoteColumn } from './dialect.js';
import { escapedSql, NULL_TEXT } from './tab-text.js';

const NATIVE: Partial<Record<PrimitiveType | 'json', string>> = {
  ...{ boolean: 'boolean', int: 'integer', long: 'bigint', float: 'real', double: 'double precision', date: 'date' },
  ...{ time: 'time without time zone', timestamp: 'timestamp without time zone' },
  ...{ timestamptz: 'timestamp with time zone', string: 'text', uuid: 'uuid', binary: 'bytea', json: 'jsonb' },
};

const SESSION = `SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601';
  SET extra_float_digits = 3; SET bytea_output = 'hex'`;

const literal = (text: string): string => `E'${text.replace(/['\\]/g, '$&$&')}'`;

export const postgres: Dialect = {
  schemes: ['postgresql', 'postgres'],
  passwordVariable: 'PGPASSWORD',
  open,
  quote: identifier,
  literal,
  fold: (name) => name.toLowerCase(),
  longestNameBytes: 63,
  typeFor: (type) => NATIVE[type] ?? type,
  hasLists: true,
  line: (texts, columns) =>
    `concat_ws(chr(9), ${texts.map((text, index) => fieldOf(text, columns[index]!)).join(', ')})`,
  begin: 'BEGIN',
  beginReading: 'BEGIN READ ONLY',
  empty: (table) => `TRUNCATE ${table}`,
  stage: 'pg_temp.lakegate_stage',
  createStage: (table, columns) =>
    `CREATE TEMP TABLE lakegate_stage AS SELECT ${namesOf(columns, identifier)} FROM ${table} LIMIT 0`,
  analyzeStage: 'ANALYZE pg_temp.lakegate_stage',
  // IS NOT DISTINCT FROM would compare every pair of rows.
  same: (a, b) => `ARRAY[${a}] = ARRAY[${b}]`,
  update: ({ table, stage, on, set }) =>
    `UPDATE ${table} AS t SET ${set.map((pair) => pair.join(' = ')).join(', ')} FROM ${stage} AS s WHERE ${on}`,
  removeMatched: ({ table, stage, on }) => `DELETE FROM ${stage} AS s USING ${table} AS t WHERE ${on}`,
};

function fieldOf(text: string, { type, isList }: RemoteColumn): string {
  const plain = (value: string): string => (type === 'binary' ? `'\\x' || ${value}` : value);
  const item = `coalesce('"' || replace(replace(${plain('item')}, '\\', '\\\\'), '"', '\\"') || '"', 'NULL')`;
  const value = isList
    ? `'{' || array_to_string(list_transform(${text}, lambda item: ${item}), ',') || '}'`
    : plain(text);
  return `coalesce(${isList || type === 'string' || type === 'binary' ? escapedSql(value) : value}, '${NULL_TEXT}')`;
}

function columnOf(name: string, native: string): RemoteColumn {
  const isList = native.endsWith('[]');
  const [, first, second = '0'] = /\((\d+)(?:,(-?\d+))?\)/.exec(native) ?? [];
  const bare = native.replace(/\(.*\)|\[\]$/g, '').replace('smallint', 'integer');
  const [precision, scale] = [Number(first), Number(second)];
  if (bare === 'numeric') {
    const fits = precision <= MOST_DECIMAL_DIGITS && scale >= 0 && scale <= precision;
    return { name, native, isList, type: fits ? `decimal(${precision}, ${scale})` : 'number' };
  }
  const [type = 'string'] = Object.entries(NATIVE).find(([ours, theirs]) => theirs === bare && ours !== 'json') ?? [];
  return {
    name,
    native,
    isList,
    type: type as PrimitiveType,
    fraction: bare.startsWith('time') && first ? precision : undefined,
  };
}

function dumped({ name, type, isList }: RemoteColumn): string {
  const column = identifier(name);
  const text = (value: string): string => (type === 'binary' ? `encode(${value}, 'hex')` : value);
  if (!isList) return text(column);
  // A list has one dimension and starts at 1. Any other array stays as PostgreSQL prints it, which is no JSON list.
  const items =
    type === 'binary' ? `ARRAY(SELECT ${text('item')} FROM unnest(${column}) AS item)` : `${column}::text[]`;
  return `CASE WHEN ${column} IS NULL OR array_ndims(${column}) > 1 OR array_lower(${column}, 1) <> 1 THEN ${column}::text ELSE to_json(${items})::text END`;
}

async function open({ host, port = 5432, database, user, password, schema, tls }: Address): Promise<Database> {
  const [{ default: pg }, copy] = await Promise.all([import('pg'), import('pg-copy-streams')]);
  const client = new pg.Client({
    // Given so, the driver cannot fall back on a password that this process has for another server.
    ...{ host, port, database, user, password: () => password, ssl: tls ?? false },
    ...{ application_name: 'lakegate', connectionTimeoutMillis: 30_000, keepAlive: true },
  });
  // The statement in progress fails with it too.
  client.on('error', () => undefined);
  await client.connect();
  const run = async (text: string): Promise<unknown[][]> => (await client.query({ text, rowMode: 'array' })).rows;
  await run(SESSION + (schema ? `; SELECT set_config('search_path', ${literal(schema)}, false)` : ''));
  return {
    run,
    has: async (table) =>
      (await run(`SELECT to_regclass(${literal(table.map(identifier).join('.'))})`))[0]![0] !== null,
    async describe(query) {
      // With a parameter, the server takes one statement only.
      const { fields } = await client.query(`SELECT * FROM (${query}) AS q LIMIT $1`, [0]);
      const [names] = await run(
        `SELECT ${fields.map((field) => `format_type(${field.dataTypeID}, ${field.dataTypeModifier})`).join(', ')}`,
      );
      return fields.map(({ name }, index) => columnOf(name, names![index] as string));
    },
    dump: (query, columns) =>
      client.query(copy.to(`COPY (SELECT '', ${columns.map(dumped).join(', ')} FROM (${query}) AS q) TO STDOUT`)),
    load: (table, columns, lines) =>
      pipeline(lines, client.query(copy.from(`COPY ${table} (${namesOf(columns, identifier)}) FROM STDIN`))),
    close: () => void client.end().catch(() => undefined),
  };
}
