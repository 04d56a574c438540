import { chmodSync, existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { doctor, lakegate, ownServer, serveOnLoopback, temporaryFolder } from '@lakegate/testing';
import Provider from 'oidc-provider';

const FULL_DISK = `data:text/javascript,${encodeURIComponent(`
  import fs from 'node:fs/promises';
  import { syncBuiltinESMExports } from 'node:module';
  fs.statfs = async () => ({ bavail: 1000, bsize: 4096 });
  syncBuiltinESMExports();`)}`;

test('before the first start it finds no fault, and makes no folder', async () => {
  const dataDir = join(temporaryFolder(), 'new');
  const { status, stdout } = await lakegate(['doctor', '--data-dir', dataDir]);
  expect(stdout).toMatch(/^ok +settings .*\nok +data folder .* can be made, with .* MB free.*No fault found/s);
  expect([status, existsSync(dataDir)]).toEqual([0, false]);
});

test('it names wrong variables and a disk that is nearly full', async () => {
  const env = { ENGINE_MEMORY_MB: 'much', LOG_LEVEL: 'loud' };
  const { status, wrong, output } = await doctor(env, ['--data-dir', temporaryFolder()], ['--import', FULL_DISK]);
  expect([status, wrong]).toEqual([1, { settings: ['LOG_LEVEL', 'ENGINE_MEMORY_MB'], 'data folder': ['--data-dir'] }]);
  expect(output).toContain('only 4 MB free');
});

test('it checks a running server through its folder and by its address, and then the secrets', async () => {
  const server = await ownServer();
  const args = ['--data-dir', server.dataDir];
  const running = await doctor({}, args);
  expect(running.status).toBe(0);
  expect(running.output).toContain(`Held by the server. Ready at ${server.url}.`);
  expect((await doctor({ LAKEGATE_URL: server.url }, args)).findings).toMatchObject([
    { check: 'server', status: 'ok' },
    { check: 'credentials', status: 'ok' },
    { check: 'commits', status: 'ok' },
    { check: 'console sign-in', status: 'ok' },
  ]);
  const refused = await doctor({ LAKEGATE_URL: server.url, LAKEGATE_TOKEN: 'expired-token' });
  expect(refused.wrong).toEqual({ credentials: ['LAKEGATE_TOKEN'] });
  await server.stop();
  expect((await doctor({ LAKEGATE_URL: server.url }, args)).wrong).toEqual({ server: ['LAKEGATE_URL'] });

  const elsewhere = join(temporaryFolder(), 'moved');
  renameSync(server.dataDir, elsewhere);
  expect((await doctor({}, ['--data-dir', elsewhere])).wrong).toEqual({ place: ['--data-dir'] });
  renameSync(elsewhere, server.dataDir);

  const secrets = join(server.dataDir, 'secrets.json');
  chmodSync(secrets, 0o644);
  expect((await doctor({}, args)).output).toContain('Other users can read');
  writeFileSync(secrets, `x${server.owner.clientSecret}`);
  const damaged = await doctor({}, args);
  expect(damaged.wrong).toEqual({ secrets: ['--data-dir'] });
  expect(damaged.output).not.toContain(server.owner.clientSecret.slice(0, 8));
}, 180_000);

test('a service is asked only for its own variables', async () => {
  const env = { KAFKA_BROKERS: 'unused:9092', STORAGE_TYPE: 's3' };
  const missing = async (service) => (await doctor(env, ['--settings-only', '--service', service])).wrong.settings;
  const common = ['DATABASE_URL', 'OIDC_ISSUER', 'CLIENT_ID', 'CLIENT_SECRET'];
  expect(await missing('move-data')).toEqual(common);
  expect(await missing('skip-validation')).toEqual([...common, 'COMMIT_SIGNING_KEY']);
});

test('a secret that a server repeats is not printed', async () => {
  const url = await serveOnLoopback(({ headers }, response) => {
    if (!headers.authorization) return response.end('{"service":"gateway"}');
    response.writeHead(401).end(JSON.stringify({ error: { message: `Unknown: ${headers.authorization}` } }));
  });
  for (const token of ['private-token', 'private'.repeat(100)]) {
    const { output } = await doctor({ LAKEGATE_URL: url, LAKEGATE_TOKEN: token });
    expect(output).toContain('Unknown: Bearer ***');
    expect(output).not.toContain('private');
  }
});

test('it tries the console’s client at the provider', async () => {
  let clientId;
  // A real provider, behind what the check needs of a gateway.
  const url = await serveOnLoopback((request, response) => {
    if (request.url === '/api/v1/sign-in') return response.end(JSON.stringify({ provider: { issuer: url, clientId } }));
    return provider.callback()(request, response);
  });
  const open = { token_endpoint_auth_method: 'none', redirect_uris: [`${url}/`] };
  const provider = new Provider(url, {
    routes: { token: '/iceberg/v1/oauth/tokens' },
    clients: [
      { ...open, client_id: 'right' },
      { ...open, client_id: 'elsewhere', redirect_uris: [`${url}/old`] },
      { client_id: 'confidential', client_secret: 'secret', redirect_uris: [`${url}/`] },
    ],
  });
  for (const [id, status, words] of [
    ['right', 'ok', `would sign people in at ${url}/`],
    ['elsewhere', 'wrong', `return to ${url}/`],
    ['confidential', 'wrong', 'has no public client'],
    ['absent', 'wrong', 'has no public client'],
  ]) {
    clientId = id;
    const { findings } = await doctor({ LAKEGATE_URL: url });
    expect(findings.at(-1)).toMatchObject({
      check: 'console sign-in',
      status,
      message: expect.stringContaining(words),
    });
  }
}, 180_000);
