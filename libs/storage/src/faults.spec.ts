import { isTransient } from '@lakegate/errors';
import {
  azureEnvironment,
  azurite,
  faultyProxy,
  isCopy,
  organizationKeys,
  s3Environment,
  stack,
  temporaryFolder,
  uniqueName,
} from '@lakegate/testing';
import { openStorage } from './open-storage.js';
import { ObjectGoneError } from './storage.js';

let proxy, storage, source, target;

const STORES = {
  Azure: azurite && {
    origin: azurite.origin,
    environment: (origin) => ({ ...azureEnvironment(origin), ...organizationKeys(origin) }),
    wrongChecksum: { 'content-md5': Buffer.alloc(16).toString('base64') },
  },
  S3: stack && {
    origin: stack.s3.endpoint,
    environment: (origin) => ({ ...s3Environment(), STORAGE_DOMAIN: origin }),
    wrongChecksum: { etag: `"${'0'.repeat(32)}"` },
  },
};

function on(name) {
  const store = STORES[name];
  const open = (env) => openStorage({ ...store.environment(proxy.origin), ...env }, temporaryFolder());
  async function prepare() {
    proxy = await faultyProxy(store.origin);
    storage = await open();
    const [key, space] = [`acme/loadingzone/${uniqueName()}/a`, uniqueName()];
    await storage.write(key, Buffer.from('content'));
    [source, target] = [await storage.stat(key), `globex/${space}/target`];
  }
  const impatient = () => open({ STORAGE_TIMEOUT_SECONDS: '1' });
  return { ...store, prepare, impatient, describe: store ? describe : describe.skip };
}

/** Changes what the store says of the copy. */
function reportCopyAs(headers) {
  proxy.after = async ({ method, url }, answer) => {
    if (method === 'HEAD' && url.endsWith('/target')) Object.assign(answer.headers, await headers());
  };
}

/** Under a KMS key, an ETag is no MD5. */
function withoutChecksums(headers) {
  for (const name of Object.keys(headers)) if (/checksum|md5/.test(name)) delete headers[name];
  return Object.assign(headers, { 'x-amz-server-side-encryption': 'aws:kms' });
}

async function failsForNow(operation, message = '') {
  const error = await operation.then(
    () => undefined,
    (error) => error,
  );
  expect([isTransient(error), error?.message]).toEqual([true, expect.stringContaining(message)]);
}

for (const name of Object.keys(STORES)) {
  const { describe, prepare, impatient, wrongChecksum } = on(name);
  describe(name, () => {
    beforeEach(prepare);

    test('fault 1: a copy of another size or checksum is no copy', async () => {
      reportCopyAs(() => ({ 'content-length': '3' }));
      await failsForNow(storage.copy(source, target), 'has 3 of 7 bytes');
      reportCopyAs(() => wrongChecksum);
      await failsForNow(storage.copy(source, target), 'has another MD5');
    });

    test('fault 1: a copy that shares no checksum with its source is read back', async () => {
      let isSpoilt = false;
      proxy.after = ({ method, url }, answer, response) => {
        if (!url.split('?')[0].endsWith('/target')) return;
        if (method === 'HEAD') withoutChecksums(answer.headers);
        return (
          method === 'GET' &&
          isSpoilt &&
          response.writeHead(answer.statusCode, withoutChecksums(answer.headers)).end('CONTENT')
        );
      };
      expect(await storage.copy({ key: source.key }, target)).toMatchObject({ key: target, size: 7 });
      isSpoilt = true;
      await failsForNow(storage.copy({ key: source.key }, target), 'has other bytes');
    });

    test('fault 15: a request that gets no answer ends, for another try', async () => {
      storage = await impatient();
      proxy.before = () => true;
      const operations = [
        storage.list('acme/loadingzone/'),
        storage.stat(source.key),
        storage.read(source),
        storage.write(target, Buffer.from('a')),
        storage.copy(source, target),
        storage.remove({ key: source.key }),
      ];
      await Promise.all(operations.map((operation) => failsForNow(operation)));
    });

    test('fault 15: a download that stops halfway ends, for another try', async () => {
      storage = await impatient();
      proxy.after = (_request, answer, response) => (
        response.writeHead(answer.statusCode, answer.headers).write('con'),
        true
      );
      await failsForNow(storage.readText(source));
    });

    test('a download that is cut off is not taken for the whole', async () => {
      proxy.after = (_request, answer, response) => (
        response.writeHead(answer.statusCode, answer.headers).write('con', () => response.destroy()),
        true
      );
      await failsForNow(storage.readText(source));
    });
  });
}

const s3 = on('S3');
s3.describe('a copy on S3 whose size is told', () => {
  beforeEach(s3.prepare);

  test('needs no look at a source whose version is its MD5', async () => {
    const methods = [];
    proxy.before = ({ method }) => void methods.push(method);
    await storage.copy(source, target);
    expect(methods).toEqual(['PUT', 'HEAD']);
  });

  test('fault 1: is compared with a source that was named without a version', async () => {
    reportCopyAs(() => s3.wrongChecksum);
    await failsForNow(storage.copy({ key: source.key, size: source.size }, target), 'has another MD5');
  });

  test('is compared with its source where an ETag is no MD5', async () => {
    reportCopyAs(() => ({ 'content-length': '3', 'x-amz-server-side-encryption': 'aws:kms' }));
    await failsForNow(storage.copy(source, target), 'has 3 of 7 bytes');
  });
});

// Azurite finishes every copy at once, so the proxy reports the other states.
const azure = on('Azure');
azure.describe('a copy that Azure finishes later', () => {
  const state = (status, more) => ({ 'x-ms-copy-status': status, 'content-length': '0', ...more });
  beforeEach(azure.prepare);

  test('is waited for', async () => {
    let polls = 0;
    reportCopyAs(() => (++polls < 4 ? state('pending', { 'x-ms-copy-progress': `${polls}/7` }) : {}));
    expect(await storage.copy(source, target)).toMatchObject({ key: target, size: 7 });
    expect(polls).toBe(4);
  });

  test.each(['failed', 'aborted'])('fault 1: is no copy if it ends as %s, and leaves no object', async (status) => {
    let polls = 0;
    reportCopyAs(() => state(++polls < 2 ? 'pending' : status, { 'content-length': '7' }));
    await failsForNow(storage.copy(source, target), `ended as ${status}`);
    expect(await storage.stat(target)).toBeUndefined();
  });

  test('fault 1: is no copy if another has taken its place', async () => {
    reportCopyAs(() => ({ 'x-ms-copy-id': 'another' }));
    await failsForNow(storage.copy(source, target), 'overwritten at once');
  });

  test('names the source if a change to it made the copy fail', async () => {
    reportCopyAs(async () => (await storage.write(source.key, Buffer.from('new')), state('failed')));
    await expect(storage.copy(source, target)).rejects.toEqual(new ObjectGoneError(source.key));
  });

  test('fault 15: is aborted when it no longer advances', async () => {
    const requests = [];
    proxy.before = ({ headers }) => void requests.push(headers['x-ms-copy-action']);
    reportCopyAs(() => state('pending', { 'x-ms-copy-progress': '3/7' }));
    await failsForNow((await azure.impatient()).copy(source, target), 'stalled at 3/7');
    expect(requests).toContain('abort');
  });

  test('gives way to a new one after a crash', async () => {
    await storage.copy(source, target);
    let isPending = true;
    proxy.before = (request, response) => {
      if (request.headers['x-ms-copy-action'] === 'abort') isPending = false;
      return (
        isPending && isCopy(request) && response.writeHead(409, { 'x-ms-error-code': 'PendingCopyOperation' }).end()
      );
    };
    expect(await storage.readText(await storage.copy(source, target))).toBe('content');
  });
});
