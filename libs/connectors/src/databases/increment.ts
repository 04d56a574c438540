import { identifier, parquetFile } from '@lakegate/engine';
import { InputError, listed, shown } from '@lakegate/errors';
import { findColumn } from '@lakegate/schema';
import type { ConnectorContext, Increment } from '../connector.js';
import { namesOf, type Database, type Dialect, type RemoteColumn } from './dialect.js';
import { fetchRows } from './reading.js';

/** The types that a database orders as DuckDB does, and whose values it finds again by their text. */
const ORDERED = /^(int|long|decimal|number|date|timestamp)/;

/**
 * Narrows a query to its rows from the first on that the table lacks.
 *
 * The table's highest value will not do as a start: a slow transaction commits lower ones later, and only privileged
 * users see open transactions. So every row's key and value is compared with the table's. That also mends itself: what
 * is committed between this look and the read is found by the next load.
 */
export async function narrowed(
  query: string,
  increment: Increment,
  database: Database,
  dialect: Dialect,
  context: ConnectorContext,
): Promise<string> {
  const described = await database.describe(query);
  const [cursor, ...keys] = [increment.column, ...increment.keys].map((name) => columnNamed(name, described));
  if (cursor!.isList || !ORDERED.test(cursor!.type)) {
    const cause = `--incremental needs whole numbers, decimals, dates or timestamps, and ${shown(cursor!.name)} is ${cursor!.native}.`;
    throw InputError.of('incremental', `${cause} Choose another column, or cast it in --query.`);
  }
  if (!increment.stored) return query;

  const compared = [...new Set([cursor!, ...keys])];
  const listing = `SELECT ${namesOf(compared, dialect.quote)} FROM (${query}) AS i`;
  // The read itself tells of columns that become text.
  const present = await fetchRows(database, listing, { ...context, task: { ...context.task, log: () => undefined } });
  const start = await startOf(parquetFile(present), parquetFile(increment.stored), compared, context);
  if (start === undefined) return query;
  const column = dialect.quote(cursor!.name);
  return `SELECT * FROM (${query}) AS i WHERE ${column} >= ${dialect.literal(start)} OR ${column} IS NULL`;
}

function columnNamed(name: string, columns: RemoteColumn[]): RemoteColumn {
  const column = findColumn(columns, name);
  if (column) return column;
  const known = listed(columns.map((each) => shown(each.name)));
  throw InputError.of('incremental', `The source has no column ${shown(name)}. It has ${known}.`);
}

/** As text, and a time in UTC. `compared` starts with the cursor. */
function startOf(
  present: string,
  stored: string,
  compared: RemoteColumn[],
  { engine, task }: ConnectorContext,
): Promise<string | undefined> {
  const [cursor, names] = [compared[0]!, compared.map(({ name }) => identifier(name))];
  return engine.session(async (session) => {
    const [ours, theirs] = [await session.columns(stored), await session.columns(present)];
    // Numbers that had to become text have lost their order.
    if (theirs[0]!.type === 'VARCHAR' && !/^(date|time)/.test(cursor.type)) return undefined;
    const same = names.map((name, index) => {
      const cast = findColumn(ours, theirs[index]!.name)?.type === theirs[index]!.type ? '' : '::VARCHAR';
      return `p.${name}${cast} IS NOT DISTINCT FROM s.${name}${cast}`;
    });
    // The newest stored rows are read again too: they may have changed within the same tick of the clock.
    const start = `least(
      (SELECT min(p.${names[0]}) FROM ${present} AS p ANTI JOIN ${stored} AS s ON ${same.join(' AND ')}),
      (SELECT max(p.${names[0]}) FROM ${present} AS p SEMI JOIN ${stored} AS s ON ${same.join(' AND ')}))`;
    const [row] = await session.rows<{ start: string | null }>(`SELECT ${start}::VARCHAR AS start`);
    return row!.start?.replace(/(?<=:\d\d[.\d]*)\+00$/, '');
  }, task.signal);
}
