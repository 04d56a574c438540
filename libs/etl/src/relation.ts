import { identifier, SOURCE_FILE, type Session, type SqlColumn } from '@lakegate/engine';
import { InputError, listed, shown } from '@lakegate/errors';
import { sparkCast } from './spark/cast.js';
import { compileExpression, type Bindings } from './spark/expression.js';

/** SQL for a value, and its type as DuckDB spells it. */
export interface Typed {
  sql: string;
  type: string;
}

const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** A query and its columns, whose names ignore case as Spark's do. No row is read until it is written. */
export class Relation {
  private constructor(
    readonly session: Session,
    /** For after `FROM`. */
    readonly sql: string,
    readonly columns: SqlColumn[],
    /** It also has the column `SOURCE_FILE`. */
    readonly hasFile: boolean,
  ) {}

  static async of(session: Session, query: string): Promise<Relation> {
    const sql = `(${query}\n)`;
    const all = await session.columns(sql);
    const columns = all.filter(({ name }) => name !== SOURCE_FILE);
    return new Relation(session, sql, columns, columns.length < all.length);
  }

  get names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** A query for its own columns. */
  get visible(): string {
    return `SELECT ${this.names.map(identifier).join(', ')} FROM ${this.sql}`;
  }

  find(name: string): SqlColumn | undefined {
    return this.columns.find((column) => isSame(column.name, name));
  }

  column(name: string): Typed {
    const found = this.find(name);
    if (found) return { sql: identifier(found.name), type: found.type };
    throw InputError.of(
      'unknown-column',
      `There is no column ${shown(name)}. The rows have ${listed(this.names.map(shown))}.`,
    );
  }

  /** A column as Spark would cast it to a string. */
  text(name: string): string {
    return sparkCast(this.column(name), 'string');
  }

  async typed(sql: string): Promise<Typed> {
    const column = this.columns.find(({ name }) => identifier(name) === sql);
    return { sql, type: (column ?? (await this.session.columns(`(SELECT ${sql} FROM ${this.sql})`))[0]!).type };
  }

  /** SQL for an expression of Spark's. */
  expression(text: string, bindings?: Bindings): Promise<string> {
    return compileExpression(text, this, bindings);
  }

  /** Names, each with its SQL. */
  select(columns: [name: string, sql: string][], clauses = ''): Promise<Relation> {
    const repeated = columns.find(([name], index) => columns.findIndex(([other]) => isSame(name, other)) < index);
    if (repeated)
      throw InputError.of('column-name', `Two columns would be named ${shown(repeated[0])}. Rename or drop one first.`);
    if (columns.length === 0) throw InputError.of('column-name', 'No column would be left.');
    const selected = columns.map(([name, sql]) => `${sql} AS ${identifier(name)}`);
    return Relation.of(
      this.session,
      `SELECT ${[...selected, ...(this.hasFile ? [SOURCE_FILE] : [])].join(', ')} FROM ${this.sql} ${clauses}`,
    );
  }

  /** Changes columns in place, and adds those that are new. */
  set(names: string[], valueOf: (name: string) => string): Promise<Relation> {
    const kept = this.names.map((name): [string, string] => {
      const given = names.find((other) => isSame(name, other));
      return [name, given === undefined ? identifier(name) : valueOf(given)];
    });
    return this.select([
      ...kept,
      ...names.filter((name) => !this.find(name)).map((name): [string, string] => [name, valueOf(name)]),
    ]);
  }

  renamed(newName: (name: string, index: number) => string): Promise<Relation> {
    return this.select(this.names.map((name, index) => [newName(name, index), identifier(name)]));
  }

  /** Keeps the rows that a clause such as `WHERE` lets through. */
  keeping(clause: string): Promise<Relation> {
    return Relation.of(this.session, `FROM ${this.sql} ${clause}`);
  }
}
