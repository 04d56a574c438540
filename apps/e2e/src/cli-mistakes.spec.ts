import { freshSpace, lakegate, serveOnLoopback } from '@lakegate/testing';

/** A gateway whose answers are set by the test, for outages that the shared server must not have. */
async function gatewayAnswering(answers) {
  const LAKEGATE_URL = await serveOnLoopback((request, response) => {
    const [status, body] = answers[new URL(request.url, 'http://gateway').pathname.split('/').at(-1)];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  return { LAKEGATE_URL, LAKEGATE_CLIENT_ID: 'loader', LAKEGATE_CLIENT_SECRET: 'secret' };
}

test('refused credentials are named by their variables', async () => {
  const { environment } = freshSpace();
  const secret = await lakegate(['status'], { ...environment, LAKEGATE_CLIENT_SECRET: 'wrong' });
  expect(secret.stderr).toContain('refuses LAKEGATE_CLIENT_ID and LAKEGATE_CLIENT_SECRET');
  const token = await lakegate(['status'], { ...environment, LAKEGATE_TOKEN: 'stale' });
  expect(token.stderr).toContain('refuses the token of LAKEGATE_TOKEN');
});

test('--role is refused where the token would hold more than that role', async () => {
  const env = await gatewayAnswering({ tokens: [200, { access_token: 'of-a-trustee', expires_in: 60 }] });
  expect(await lakegate(['token'], env)).toMatchObject({ status: 0, stdout: 'of-a-trustee\n' });
  expect(await lakegate(['token', '--role', 'user'], env)).toMatchObject({ status: 2, stdout: '' });
});

test('an outage on the way to a token names the services on that way', async () => {
  const env = await gatewayAnswering({ tokens: [503, { error: { message: 'A dependency is down.' } }] });
  expect((await lakegate(['status'], env)).stderr).toContain('the catalog, which asks the identity provider');
});

test('status and doctor name the service that a stuck commit waits for', async () => {
  const createdAt = new Date().toISOString();
  const progress = { state: 'stuck', stage: 'conversion', since: createdAt };
  const env = await gatewayAnswering({
    live: [200, { service: 'gateway' }],
    ready: [200, {}],
    'sign-in': [200, { provider: null }],
    tokens: [200, { access_token: 'token', expires_in: 60 }],
    tables: [200, { tables: [] }],
    status: [200, { running: 1, stuck: 1, lastDay: { succeeded: 0, rejected: 0, failed: 0, deadLetters: 0 } }],
    ingestions: [200, [{ id: 'a', rootDir: 'd', status: 'running', createdAt, progress, errors: [], tables: [] }]],
  });
  for (const command of ['status', 'doctor']) {
    expect(await lakegate([command], env)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('the service converter'),
    });
  }
});

test('a port past 65535 is a wrong call', async () => {
  expect((await lakegate(['serve', '--port', '80900'])).status).toBe(2);
});

test('codes with leading zeros are aligned as text, so that they do not pass for numbers', async () => {
  const { stdout } = await freshSpace().cli('query', "SELECT '007' AS code, 0.5 AS share");
  expect(stdout).toContain('007     0.5');
});
