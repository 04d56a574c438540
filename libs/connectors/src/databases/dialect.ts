import type { PrimitiveType } from '@lakegate/schema';
import type { Address } from './address.js';

/** A column of a database's table or query. */
export interface RemoteColumn {
  name: string;
  /** As the database spells it. */
  native: string;
  /** A `number` is a decimal whose digits only its values tell. What Iceberg lacks is a `string`. */
  type: PrimitiveType | 'number';
  isList?: boolean;
  /** How many digits of a second it keeps. */
  fraction?: number;
  /** It holds JSON, and in it each number but a 64-bit integer as a double. */
  isRoundingJson?: boolean;
  /** What it becomes if a value does not fit `type`. By default, a `string`. */
  otherwise?: PrimitiveType;
}

export function namesOf(columns: RemoteColumn[], quote: Dialect['quote']): string {
  return columns.map(({ name }) => quote(name)).join(', ');
}

/** One connection, whose time zone is UTC. */
export interface Database {
  run(sql: string): Promise<unknown[][]>;
  has(table: string[]): Promise<boolean | 'without transactions'>;
  describe(query: string): Promise<RemoteColumn[]>;
  /** The query's rows as `tab-text`, with bytes in hexadecimal and a list as JSON. */
  dump(query: string, columns: RemoteColumn[]): AsyncIterable<Buffer | string>;
  /** Adds rows, whose lines the dialect's `line` has made. */
  load(table: string, columns: RemoteColumn[], lines: AsyncIterable<Buffer>): Promise<void>;
  /** What follows the columns in `CREATE TABLE`. */
  tableOptions?: string;
  /** At once, even during a statement. */
  close(): void;
}

/** The SQL of an upsert: the table is `t`, and the batch is `s`. */
export interface Merge {
  table: string;
  stage: string;
  on: string;
  /** Quoted names, and their new values. */
  set: [string, string][];
}

/** What differs between database products. */
export interface Dialect {
  schemes: string[];
  /** The environment variable that its own client takes a password from. */
  passwordVariable: string;
  open(address: Address): Promise<Database>;
  quote: (name: string) => string;
  literal: (text: string) => string;
  /** A name that was written without quotes. */
  fold?: (name: string) => string;
  longestNameBytes?: number;
  /** The type of a new column. `json` is for nested values. */
  typeFor(type: PrimitiveType | 'json', isKey: boolean): string;
  hasLists?: boolean;
  /** DuckDB's SQL for a line of the file to load, given the SQL for each value as text. */
  line(texts: string[], columns: RemoteColumn[]): string;
  begin: string;
  beginReading?: string;
  /** `CREATE TABLE` would end a transaction. */
  commitsOnCreate?: boolean;
  empty(table: string): string;
  stage: string;
  createStage(table: string, columns: RemoteColumn[], keys: RemoteColumn[]): string;
  analyzeStage?: string;
  /** True for two nulls too, in a form that the database can join by. */
  same(a: string, b: string): string;
  update(merge: Merge): string;
  /** Takes the rows that the table has out of the stage. */
  removeMatched(merge: Merge): string;
}
