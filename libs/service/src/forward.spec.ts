import { once } from 'node:events';
import { createServer } from 'node:http';

// Jest cannot load Nest's HTTP platform on Node 20.
import.meta.jest.unstable_mockModule('./http-app.js', () => ({ jsonTextOf: () => undefined }));
const { forward } = await import('./forward.js');

test('a request that may have arrived fails with 502, and one that cannot have does not', async () => {
  const server = createServer((request) => request.socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const target = `http://127.0.0.1:${server.address().port}`;
  const send = () => forward({ method: 'POST', headers: {}, raw: { readableEnded: true } }, {}, target);
  await expect(send()).rejects.toMatchObject({ status: 502 });
  await once(server.close(), 'close');
  await expect(send()).rejects.toMatchObject({ code: 'ECONNREFUSED' });
});
