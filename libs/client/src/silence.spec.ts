import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { serveOnLoopback } from '@lakegate/testing';
import { LakegateClient } from './client.js';

const clientOf = async (handler) =>
  new LakegateClient(
    await serveOnLoopback(handler),
    { token: 'token' },
    { organization: 'a', space: 'b' },
    { silenceSeconds: 0.2 },
  );

test('a frozen gateway ends a request, before its answer, within it, or in an upload', async () => {
  const client = await clientOf(({ url }, response) => url.endsWith('/query') && response.write('n\n1\n'));
  const rows = async () => text(await client.query('FROM t', 'csv'));
  const requests = [client.status(), rows(), client.upload('id', 'a.csv', new PassThrough())];
  const reason = { code: 'ETIMEDOUT', message: expect.stringContaining('has been silent') };
  expect(await Promise.allSettled(requests)).toMatchObject([{ reason }, { reason }, { reason }]);
});

test('a query may be silent for as long as the gateway answers health checks', async () => {
  let query;
  let checks = 0;
  const client = await clientOf(({ url }, response) => {
    if (url !== '/health/live') return (query = response);
    response.end();
    if (++checks === 2) query.write('n\n');
    if (checks === 4) query.end('1\n');
  });
  expect(await text(await client.query('FROM t', 'csv'))).toBe('n\n1\n');
});
