// Airflow's scheduler with its LocalExecutor, on a PostgreSQL of its own.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { installPostgres } from '../stack/install.mjs';
import { freePorts } from '../stack/ports.mjs';
import { removePostgres, startPostgres } from '../stack/postgres.mjs';
import { Supervisor } from '../stack/supervisor.mjs';
import { databaseUrl, generateSecrets } from '../stack/system.mjs';
import { PINS, Python } from './python.mjs';

/** `use` gets a function that runs one of the graphs, and gives its time. */
export async function withAirflow(folder, graphs, use) {
  const [home, ports] = [join(folder, 'data/airflow'), await freePorts(['postgres'])];
  const site = {
    ...{ bind: '127.0.0.1', host: () => '127.0.0.1', secrets: generateSecrets() },
    ...{ port: (name) => ports[name], folder: (name) => join(home, name) },
  };
  mkdirSync(site.folder('postgres'), { recursive: true });
  const [supervisor, python] = [
    new Supervisor(join(folder, 'logs/airflow')),
    new Python('with_airflow', folder, PINS.airflow),
  ];
  try {
    await startPostgres(supervisor, site, await installPostgres());
    await python.call('start', {
      home,
      graphs,
      database: databaseUrl(site).replace('postgres:', 'postgresql+psycopg2:'),
    });
    await use(async (id) => ({ seconds: (await python.call('run', { id })).seconds }));
  } finally {
    await python.call('stop', {}).catch(() => undefined);
    await python.stop();
    await supervisor.stop();
    removePostgres(site.folder('postgres'));
  }
}
