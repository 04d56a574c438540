import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { LakegateClient } from '@lakegate/client';
import {
  eventually,
  freshSpace,
  lakegate,
  layout,
  noticesOf,
  ownServer,
  pathsUnder,
  systemStorage,
  temporaryFolder,
  tokenWith,
  uniqueName,
  stack,
} from '@lakegate/testing';

const storage = await systemStorage();
const CONTENT = randomBytes(3_000_000);
const body = (text) => Readable.from([Buffer.from(text)]);
const uploadsOf = (space) => layout.upload(space, '').slice(0, -1);

async function expectArchived(space, path, content, where = storage) {
  const stored = await buffer(await where.read({ key: layout.main({ ...space, rootDir: 'data' }) + path }));
  expect(stored.equals(content)).toBe(true);
}

/** The file `a.bin` of one upload, handled request by request. */
function file(space, id = randomUUID(), content = CONTENT) {
  const url = `${space.url}/api/v1/spaces/${space.organization}/${space.space}/uploads/${id}/files?path=a.bin`;
  const authorized = async (headers) => ({ ...headers, authorization: `Bearer ${await space.client.token()}` });
  const call = async (method, headers, body) => fetch(url, { method, headers: await authorized(headers), body });
  const reaches = (state) =>
    eventually(async () => {
      const [found] = await space.client.uploadedFiles(id);
      expect(found).toMatchObject({ path: 'a.bin', state });
      return found.received;
    }, 30);
  return {
    ...{ id, call, reaches },
    send: async (first, end = content.length, size = content.length) =>
      (await call('PUT', { 'content-range': `bytes ${first}-${end - 1}/${size}` }, content.subarray(first, end)))
        .status,
    /** Announces the whole file, sends a third, and leaves the connection open. */
    async begin() {
      const headers = await authorized({ 'content-length': content.length });
      const outgoing = request(url, { method: 'PUT', headers }).on('error', () => {});
      await new Promise((resolve) => outgoing.write(content.subarray(0, content.length / 3), resolve));
      return outgoing;
    },
    commit: async () => space.finish(await space.client.commit(id, 'data', {})),
  };
}

test('a file that was cut off stops the commit by name, and goes on from what arrived', async () => {
  const space = freshSpace();
  const upload = file(space);
  const outgoing = await upload.begin();
  await upload.reaches('receiving');
  await expect(upload.commit()).rejects.toMatchObject({ status: 409, message: expect.stringContaining('"a.bin"') });
  expect(await upload.send(0, 10)).toBe(423);

  outgoing.destroy();
  const received = await upload.reaches('unfinished');
  expect(received).toBeGreaterThan(0);
  await expect(upload.commit()).rejects.toMatchObject({ status: 409, message: expect.stringContaining('"a.bin"') });
  expect(await upload.send(received)).toBe(204);
  expect(await upload.reaches('complete')).toBe(CONTENT.length);
  expect(await upload.commit()).toMatchObject({ status: 'succeeded' });
  await expectArchived(space, 'a.bin', CONTENT);
  expect(await pathsUnder(storage, uploadsOf(space))).toEqual([]);
  expect(await upload.send(0)).toBe(409);
});

test('ranges must follow each other, and offset 0 starts afresh', async () => {
  const space = freshSpace();
  const upload = file(space);
  expect(await upload.send(10, 20)).toBe(409);
  expect(await file(space, upload.id, Buffer.from('another file')).send(0, 5)).toBe(204);
  expect([await upload.send(0, 10), await upload.send(10, 20)]).toEqual([204, 204]);
  expect([await upload.send(10, 20), await upload.send(21, 30), await upload.send(20, 30, 30)]).toEqual([
    409, 409, 409,
  ]);
  for (const range of ['bytes 20-29/3000000', 'bytes 20-20/20', 'bytes 20-20/*', 'bytes */20']) {
    expect((await upload.call('PUT', { 'content-range': range }, 'x')).status).toBe(400);
  }
  expect(await upload.send(20)).toBe(204);
  await upload.commit();
  await expectArchived(space, 'a.bin', CONTENT);
});

test('a small file that was cut off stops the commit until it is sent again or taken out', async () => {
  for (const [method, content, expected] of [
    ['PUT', 'abc', 2],
    ['DELETE', undefined, 1],
  ]) {
    const space = freshSpace();
    const upload = file(space, randomUUID(), Buffer.from('abcdef'));
    await space.client.upload(upload.id, 'b.md', body('b'));
    (await upload.begin()).socket.end();
    await eventually(
      async () =>
        expect(await space.client.uploadedFiles(upload.id)).toContainEqual({
          path: 'a.bin',
          received: 0,
          state: 'unfinished',
        }),
      20,
    );
    await expect(upload.commit()).rejects.toMatchObject({ status: 409 });
    expect((await upload.call(method, {}, content)).status).toBe(204);
    await upload.commit();
    expect((await space.client.document('data')).massdata).toHaveLength(expected);
  }
});

test('a small file is whole if the first request is cut off while its repeat is arriving', async () => {
  const space = freshSpace();
  const upload = file(space, randomUUID(), Buffer.from('abcdef'));
  const [first, repeat] = [await upload.begin(), await upload.begin()];
  // Nothing shows when the repeat has passed its checks.
  await sleep(500);
  first.socket.end();
  await upload.reaches('unfinished');
  const [answer] = await once(repeat.end('cdef'), 'response');
  expect(answer.resume().statusCode).toBe(204);
  expect(await upload.reaches('complete')).toBe(6);
  expect(await upload.commit()).toMatchObject({ status: 'succeeded' });
});

describe('lakegate ingest', () => {
  /** Runs it through a proxy that drops the first two connections to carry a megabyte. */
  async function ingestWithDrops(space, folder, onDrop = () => {}) {
    const seen = { drops: 0, bytes: 0 };
    const proxy = createServer((client) => {
      const gateway = connect(new URL(space.url).port, '127.0.0.1').on('error', () => client.destroy());
      let carried = 0;
      gateway.pipe(client).on('error', () => gateway.end());
      client.on('end', () => gateway.end());
      client.on('data', (bytes) => {
        gateway.write(bytes);
        seen.bytes += bytes.length;
        if ((carried += bytes.length) < 1e6 || seen.drops === 2) return;
        seen.drops++;
        onDrop();
        client.destroy();
        // Long after the gateway has read the rest, as when a line goes dead.
        setTimeout(() => gateway.end(), 1000);
      });
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const args = ['ingest', join(folder, 'data'), '--org', space.organization, '--space', space.space];
    const environment = {
      LAKEGATE_URL: `http://127.0.0.1:${proxy.address().port}`,
      LAKEGATE_TOKEN: await space.client.token(),
    };
    return { ...(await lakegate(args, environment)), ...seen };
  }

  test('goes on after dropped connections, without starting over', async () => {
    const space = freshSpace();
    const result = await ingestWithDrops(space, temporaryFolder({ 'data/a.bin': CONTENT, 'data/empty.md': '' }));
    expect(result).toMatchObject({ status: 0, drops: 2 });
    expect(result.bytes).toBeLessThan(CONTENT.length + 1e6);
    await expectArchived(space, 'a.bin', CONTENT);
    await expectArchived(space, 'empty.md', Buffer.alloc(0));
  });

  test('does not join two versions of a file', async () => {
    const [space, folder] = [freshSpace(), temporaryFolder({ 'data/a.bin': CONTENT })];
    const result = await ingestWithDrops(space, folder, () => appendFileSync(join(folder, 'data/a.bin'), 'x'));
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('a.bin changed during its upload') });
    expect(await space.client.ingestions()).toEqual([]);
  });
});

describe('fault 9: a gateway upload', () => {
  const space = freshSpace();
  const id = randomUUID();
  beforeAll(() => space.client.upload(id, 'mine.md', body('mine')));
  afterEach(async () => expect(await pathsUnder(storage, layout.upload(space, id))).toEqual(['mine.md']));

  async function expectClosedTo(client, status) {
    await expect(client.upload(id, 'theirs.md', body('x'))).rejects.toMatchObject({ status });
    await expect(client.uploadedFiles(id)).rejects.toMatchObject({ status });
    await expect(client.commit(id, 'data', {})).rejects.toMatchObject({ status });
    const path = `api/v1/spaces/${client.space.organization}/${client.space.space}/uploads/${id}/files?path=mine.md`;
    const headers = { authorization: `Bearer ${await client.token()}` };
    expect((await fetch(`${space.url}/${path}`, { method: 'DELETE', headers })).status).toBe(status);
  }

  test('is closed to another supplier who learns its id', async () => {
    const roles = [`org_${space.organization}_access`, `${space.organization}_${space.space}_supplier`];
    await expectClosedTo(
      new LakegateClient(space.url, { token: await tokenWith(roles, { sub: 'other' }) }, space),
      403,
    );
  });

  test('is closed to another space', () => expectClosedTo(freshSpace(space.organization).client, 404));

  test('mixes with no other upload of its dataset', async () => {
    await space.load({ 'other.md': 'x' });
    expect((await space.client.document('data')).massdata).toMatchObject([{ name: 'other.md' }]);
  });

  test('is out of reach of every path and rootDir', async () => {
    for (const path of [`../${id}/mine.md`, `/${layout.upload(space, id)}mine.md`, `..\\${id}\\mine.md`]) {
      await expect(space.client.upload(randomUUID(), path, body('x'))).rejects.toMatchObject({ status: 400 });
    }
    const dataset = `../../${layout.upload(space, id)}`;
    await expect(space.client.commit(randomUUID(), dataset, {})).rejects.toMatchObject({ status: 400 });
    expect(noticesOf(await space.commitZone(storage, {}, layout.upload(space, id)))).toMatch(/no files/);
  });
});

describe('across restarts', () => {
  const SLOW = 240_000;
  let server;
  beforeAll(async () => (server = await ownServer({ env: { UPLOAD_IDLE_SECONDS: '0.5' } })), SLOW);

  async function restart(signal, env) {
    await server.stop(signal);
    server = await ownServer({ dataDir: server.dataDir, env });
  }

  test(
    'an upload outlives a silent connection, a crash and a shutdown',
    async () => {
      const [organization, id] = [uniqueName(), randomUUID()];
      const upload = () => file(server.space(organization), id);
      await upload().begin();
      await upload().reaches('unfinished');
      await restart('SIGKILL');
      expect(await upload().send(1e6, 2e6)).toBe(204);

      await upload().begin();
      await upload().reaches('receiving');
      await restart('SIGTERM');
      expect(await upload().reaches('unfinished')).toBe(1e6);
      expect(await upload().send(1e6)).toBe(204);
      await upload().commit();
      await expectArchived(server.space(organization), 'a.bin', CONTENT, server.storage);
    },
    SLOW,
  );

  test(
    'abandoned and rejected uploads are removed, and take no more files',
    async () => {
      const [organization, id] = [uniqueName(), randomUUID()];
      const space = () => server.space(organization);
      const left = () => pathsUnder(server.storage, uploadsOf(space()));
      await space().client.upload(id, 'b.md', body('b'));
      await file(space(), id).send(0, 10);
      const rejected = await space().commit({ 'meta.json': '{' });
      expect(rejected.status).toBe('rejected');
      expect(await left()).toHaveLength(3);

      await restart('SIGKILL', { UPLOAD_KEEP_HOURS: String(1 / 3600) });
      await eventually(async () => expect(await left()).toEqual([]), 30);
      expect((await file(space(), id).call('PUT', {}, 'x')).status).toBe(410);
      await expect(file(space(), id).commit()).rejects.toMatchObject({ status: 410 });
      expect(await space().client.commit(rejected.id, 'data', {})).toEqual(rejected);
    },
    SLOW,
  );
});

test('an upload is copied by its owner alone, and can be given up', async () => {
  const [own, from, id] = [freshSpace(), randomUUID(), randomUUID()];
  const base = `/api/v1/spaces/${own.organization}/${own.space}/uploads`;
  await own.client.upload(from, 'a.csv', Readable.from([Buffer.from('port,n\nKiel,1\n')]));
  if (!stack) {
    const token = await tokenWith([`org_${own.organization}_access`, `${own.organization}_${own.space}_trustee`], {
      sub: 'other',
    });
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const stolen = await fetch(`${own.url}${base}/${randomUUID()}/copy`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ from }),
    });
    expect(stolen.status).toBe(403);
  }
  expect(await (await own.fetch(`${base}/${id}/copy`, { json: { from } })).json()).toMatchObject([
    { path: 'a.csv', state: 'complete' },
  ]);
  expect((await own.fetch(`${base}/${from}`, { method: 'DELETE' })).status).toBe(204);
  await expect(own.client.commit(from, 'data', {})).rejects.toMatchObject({ status: 410 });
  expect((await own.finish(await own.client.commit(id, 'data', {}))).tables).toMatchObject([{ rows: 1 }]);
  expect((await own.fetch(`${base}/${id}`, { method: 'DELETE' })).status).toBe(409);
});
