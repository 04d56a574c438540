import { literal, parquetFile, SOURCE_FILE } from '@lakegate/engine';
import { counted, InputError, shown } from '@lakegate/errors';
import type { Connector, ConnectorContext, Increment } from '../connector.js';
import { isOn, lowerCased, withoutSecrets, type Dataset, type Options } from '../dataset.js';
import { dialectOf, findDialect, withDatabase } from './connection.js';
import type { Database, Dialect } from './dialect.js';
import { narrowed } from './increment.js';
import { fetchRows } from './reading.js';
import { TableWrite } from './table-write.js';

/** A table or a query of PostgreSQL, MySQL, MariaDB or SQL Server, under the option names of Spark's JDBC source. */
export const databases: Connector = {
  formats: ['JDBC', 'SQL_SERVER'],
  loadTypes: ['OverWrite', 'Insert', 'Upsert'],
  ownsTable: true,
  claims: (address) => /^jdbc:/i.test(address) || (address.includes('://') && findDialect(address) !== undefined),

  commandLineOptions: (address) => ({
    password: process.env[dialectOf(address).passwordVariable] ?? '',
    nullKeeps: 'false',
  }),

  fetch,

  async read(dataset, context) {
    const path = await fetch(dataset, context);
    const source = withoutSecrets(optionsOf(dataset, 'read').url);
    return path && `SELECT *, ${literal(source)} AS ${SOURCE_FILE} FROM ${parquetFile(path)}`;
  },

  write(dataset, batch, context) {
    if (batch.replaces)
      throw InputError.of(
        'dataset',
        `${shown(dataset.id)} lies in a database, which takes no replaceWhere. Use Upsert.`,
      );
    const { task, engine } = context;
    return connected(dataset, 'write', context, async (database, dialect, options) => {
      const table = tableOf(dataset, options, dialect);
      const destination = { ...dataset, table, nullKeeps: isOn(options.nullkeeps ?? 'true') };
      await engine.session(
        (session) => new TableWrite(dialect, database, session, destination, batch).run(task.workspace.newPath()),
        task.signal,
      );
      return `${table.join('.')} got ${counted(batch.rows, 'row')}.`;
    });
  },

  reset: (dataset, context) =>
    connected(dataset, 'write', context, async (database, dialect, options) => {
      await database.run(`DROP TABLE IF EXISTS ${tableOf(dataset, options, dialect).map(dialect.quote).join('.')}`);
    }),
};

function fetch(dataset: Dataset, context: ConnectorContext, increment?: Increment): Promise<string | undefined> {
  return connected(dataset, 'read', context, async (database, dialect, options) => {
    const { query, dbtable } = options;
    let rows = query?.replace(/[\s;]+$/, '') ?? (dbtable?.trimStart().startsWith('(') && `SELECT * FROM ${dbtable}`);
    if (!rows) {
      const table = tableOf(dataset, options, dialect);
      if (!(await database.has(table))) return undefined;
      rows = `SELECT * FROM ${table.map(dialect.quote).join('.')}`;
    }
    // The line break ends a last comment.
    rows = `${withRunValues(rows, dialect, context)}\n`;
    if (dialect.beginReading) await database.run(dialect.beginReading);
    if (increment) rows = await narrowed(rows, increment, database, dialect, context);
    return fetchRows(database, rows, context);
  });
}

function withRunValues(query: string, dialect: Dialect, { runValues }: ConnectorContext): string {
  return query.replace(/'[^']*'|(?<!:):(lastRunValue|currentRunValue)\b/g, (text, name?: string) =>
    name && runValues?.[name] !== undefined ? dialect.literal(runValues[name]) : text,
  );
}

/** Each direction has its own options, and takes what it lacks from the other's. */
function optionsOf(dataset: Dataset, use: 'read' | 'write'): Options & { url: string } {
  const [read, write] = [lowerCased(dataset.readoptions), lowerCased(dataset.writeoptions)];
  const options = use === 'read' ? { ...write, ...read } : { ...read, ...write };
  const url = options.url ?? dataset.location;
  if (url) return { ...options, url };
  throw InputError.of('dataset', `The dataset ${shown(dataset.id)} needs the option url.`);
}

function connected<Result>(
  dataset: Dataset,
  use: 'read' | 'write',
  { task }: ConnectorContext,
  work: (database: Database, dialect: Dialect, options: Options) => Promise<Result>,
): Promise<Result> {
  const options = optionsOf(dataset, use);
  return withDatabase(options.url, options, task.signal, (database) => work(database, dialectOf(options.url), options));
}

/** The parts of a name, each of which may stand in any product's quotes. */
function tableOf({ id, table }: Dataset, { dbtable }: Options, { fold = String }: Dialect): string[] {
  if (!dbtable && table) return [table.database, table.name].map((part) => fold(part));
  if (!dbtable || dbtable.trimStart().startsWith('('))
    throw InputError.of(
      'dataset',
      `${shown(id)} names no table. Give it --from-table or --query; in a dataset, the option dbtable.`,
    );
  return [...dbtable.matchAll(/"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|[^.]+/g)].map(
    ([bare, doubleQuoted, ticked, bracketed]) =>
      doubleQuoted?.replaceAll('""', '"') ?? ticked ?? bracketed ?? fold(bare),
  );
}
