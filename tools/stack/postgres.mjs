// Starts PostgreSQL, and makes its cluster and database the first time.
import {
  chownSync,
  existsSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { postgresCanEnter, postgresUser } from './postgres-user.mjs';
import { database, runsDatabaseStatements } from './system.mjs';

export async function startPostgres(supervisor, site, programs) {
  const home = prepareHome(site.folder('postgres'));
  const data = join(home, 'data');
  const options = { ...postgresUser, cwd: home };

  if (!existsSync(data)) {
    // Made aside and renamed, so that an interrupted first start leaves no half-made cluster.
    const draft = join(home, 'draft');
    const passwordFile = join(home, 'password');
    rmSync(draft, { recursive: true, force: true });
    writeFileSync(passwordFile, site.secrets.POSTGRES_PASSWORD, { mode: 0o600 });
    handOver(passwordFile);
    const access = ['-U', database.user, '--auth=scram-sha-256', `--pwfile=${passwordFile}`];
    const init = ['-D', draft, ...access, ...database.initArguments];
    await supervisor.run('postgres', join(programs, 'initdb'), init, options);
    rmSync(passwordFile);
    const create = 'echo "$STATEMENTS" | "$0" --single -c exit_on_error=on -D "$1" postgres';
    const env = { STATEMENTS: [`CREATE DATABASE ${database.name};`, ...runsDatabaseStatements(site)].join('\n') };
    await supervisor.run('postgres', 'sh', ['-c', create, join(programs, 'postgres'), draft], { ...options, env });
    renameSync(draft, data);
  }

  const listen = ['-h', site.bind, '-p', site.port('postgres'), '-c', 'unix_socket_directories='];
  const args = ['-D', data, ...listen, '-c', `max_connections=${database.maxConnections}`];
  // SIGTERM would wait for every client to leave, a forgotten psql included.
  supervisor.start('postgres', join(programs, 'postgres'), args, { ...options, stopSignal: 'SIGINT' });
  await supervisor.waitForLog('postgres', 'ready to accept connections');
}

/** Deletes the data even where it lies outside the stack's folder. */
export function removePostgres(folder) {
  const link = join(folder, 'elsewhere');
  if (existsSync(link)) rmSync(realpathSync(link), { recursive: true });
}

/** Where PostgreSQL's user cannot reach the checkout, the data lies in /var/tmp behind a link. */
function prepareHome(folder) {
  const link = join(folder, 'elsewhere');
  if (existsSync(link)) return realpathSync(link);
  handOver(folder);
  if (postgresCanEnter(folder)) return folder;

  const home = mkdtempSync('/var/tmp/lakegate-postgres-');
  handOver(home);
  rmSync(link, { force: true });
  symlinkSync(home, link);
  return home;
}

function handOver(path) {
  if (postgresUser) chownSync(path, postgresUser.uid, postgresUser.gid);
}
