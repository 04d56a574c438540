import { InputError, messageOf, shown } from '@lakegate/errors';
import { withoutSecrets, type Options } from '../dataset.js';
import { parseAddress, schemeOf, type Address } from './address.js';
import type { Database, Dialect } from './dialect.js';
import { mysql } from './mysql.js';
import { postgres } from './postgres.js';
import { sqlServer } from './sql-server.js';

const DIALECTS = [postgres, mysql, sqlServer];

const NO_TLS = /does not support (SSL|secure)/i;

export function findDialect(url: string): Dialect | undefined {
  return DIALECTS.find(({ schemes }) => schemes.includes(schemeOf(url)));
}

export function dialectOf(url: string): Dialect {
  const dialect = findDialect(url);
  if (dialect) return dialect;
  const known = DIALECTS.flatMap(({ schemes }) => schemes).join(', ');
  throw InputError.of(
    'database',
    `Lakegate has no driver for ${shown(schemeOf(url))}. A URL starts with ${known}, after jdbc: if you like.`,
  );
}

/** Whatever the database refuses is its user's to mend, and not trouble of Lakegate's own. */
export async function withDatabase<Result>(
  url: string,
  options: Options,
  signal: AbortSignal,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  let database: Database | undefined;
  const close = (): void => database?.close();
  signal.addEventListener('abort', close);
  try {
    database = await connect(dialectOf(url), parseAddress(url, options));
    signal.throwIfAborted();
    return await work(database);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof InputError) throw error;
    throw InputError.of('database', explain(error, database !== undefined), { file: withoutSecrets(url) });
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}

function connect(dialect: Dialect, address: Address): Promise<Database> {
  return dialect.open(address).catch((error: unknown) => {
    if (address.mayBePlain && NO_TLS.test(messageOf(error))) return dialect.open({ ...address, tls: undefined });
    throw error;
  });
}

function explain(error: unknown, wasConnected: boolean): string {
  const { detail, where, errors = [error] } = error as { detail?: string; where?: string; errors?: unknown[] };
  const cause = [...errors.map(messageOf), detail, where && `(${where})`].filter(Boolean).join(' ').replace(/\.$/, '');
  if (wasConnected) return `${cause}.`;
  // The driver's own advice names options that a URL does not have here.
  if (cause.includes('RSA public key'))
    return 'cannot connect: this user’s password is sent only over TLS. Add sslmode=require to the URL.';
  const fix = NO_TLS.test(cause)
    ? 'To connect without TLS, add sslmode=disable to the URL.'
    : /certificate/i.test(cause)
      ? 'Name its authority’s file with sslrootcert=FILE, or skip the check with sslmode=require.'
      : 'Check the URL, the user and the password.';
  return `cannot connect: ${cause}. ${fix}`;
}
