import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import pg from 'pg';
import { lakegate } from './cli.js';
import { eventually } from './eventually.js';
import { cleanUp, temporaryFolder } from './files.js';
import { stoppedAddress } from './relay.js';
import { s3Environment, stack } from './system.js';

/** The variables of one of the stack's services, but for its port. */
export function serviceEnvironment(name) {
  return {
    ...s3Environment(),
    AWS_EC2_METADATA_DISABLED: 'true',
    DATABASE_URL: stack.databaseUrl,
    KAFKA_BROKERS: stack.kafkaBrokers,
    KAFKA_SECURITY_PROTOCOL: 'SASL_PLAINTEXT',
    OIDC_ISSUER: stack.issuer,
    CLIENT_ID: stack.serviceClients[name].clientId,
    CLIENT_SECRET: stack.serviceClients[name].clientSecret,
    GATEWAY_URL: stack.serviceUrls.gateway,
    CATALOG_URL: stack.serviceUrls.catalog,
    METADATA_INDEX_URL: stack.serviceUrls['metadata-index'],
    ORCHESTRATOR_URL: stack.serviceUrls.orchestrator,
    SCRATCH_DIR: temporaryFolder(),
  };
}

/** A further catalog. It takes part in no ingestion, so its outages leave the other tests alone. */
export async function startCatalog(changes) {
  const address = await stoppedAddress();
  const env = { ...serviceEnvironment('catalog'), PORT: address.split(':')[1], ...changes };
  const child = spawn(process.execPath, ['dist/catalog.js'], { env });
  cleanUp(() => child.kill('SIGKILL'));
  const service = { child, log: '', exited: once(child, 'close').then(([code]) => code) };
  child.stderr.on('data', (bytes) => (service.log += bytes));
  service.get = async (path) => {
    const response = await fetch(`http://${address}${path}`);
    return [response.status, await response.json()];
  };
  service.becomes = (status, message) =>
    eventually(async () => {
      const [actual, { error }] = await service.get('/health/ready');
      expect([actual, error?.message]).toEqual([status, message]);
    });
  return service;
}

/** The rows of one statement on the stack's PostgreSQL. */
export async function sql(text, url = stack.databaseUrl) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

export const urlWith = (url, parts) => Object.assign(new URL(url), parts).href;

/** The URL of a new database on the stack's PostgreSQL. */
export async function emptyDatabase() {
  const name = `test_${randomUUID().slice(0, 8)}`;
  await sql(`CREATE DATABASE ${name}`);
  cleanUp(() => sql(`DROP DATABASE ${name} WITH (FORCE)`));
  return urlWith(stack.databaseUrl, { pathname: name });
}

/** Runs `lakegate doctor --json`. `wrong` maps each failed check to the settings that it names. */
export async function doctor(env, args = [], nodeArgs = []) {
  const { status, stdout, stderr } = await lakegate(['doctor', '--json', ...args], env, nodeArgs);
  const { findings } = JSON.parse(stdout);
  const faults = findings.filter((finding) => finding.status === 'wrong');
  const wrong = {};
  for (const { check, settings } of faults) wrong[check] = [...(wrong[check] ?? []), ...settings];
  return { status, findings, wrong, output: stdout + stderr };
}
