import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { azureEnvironment, azurite, organizationKeys, stack, temporaryFolder, uniqueName } from '@lakegate/testing';
import { DiskCache } from './disk-cache.js';
import { LocalStorage } from './local-storage.js';
import { openStorage } from './open-storage.js';
import { partBytes } from './remote-storage.js';
import { S3Storage } from './s3-storage.js';
import { ObjectGoneError } from './storage.js';

const scratch = temporaryFolder();
const storages = { local: new LocalStorage(temporaryFolder(), scratch) };
if (stack) {
  const { endpoint, region, bucket, accessKeyId, secretAccessKey } = stack.s3;
  const config = { endpoint, region, forcePathStyle: true, credentials: { accessKeyId, secretAccessKey } };
  storages.s3 = new S3Storage(config, bucket, new DiskCache(scratch, 1 << 20), 60_000, 5 << 20);
}
if (azurite) storages.azure = await openStorage({ ...azureEnvironment(), ...organizationKeys() }, scratch);

describe.each(Object.entries(storages))('%s storage', (_name, storage) => {
  let at;
  beforeEach(() => void (at = `acme/${uniqueName()}/`));

  async function put(name, content) {
    await storage.write(at + name, Buffer.from(content));
    return storage.stat(at + name);
  }

  test('lists every depth of a prefix in order, and nothing beside it', async () => {
    const names = ['a/b c#?%+.csv', 'a/deep/er/Ω', 'a/empty'];
    for (const name of [...names, 'ab/x']) await put(name, name.endsWith('empty') ? '' : 'xy');
    expect(await storage.list(`${at}a/`)).toMatchObject(
      names.map((name) => ({ key: at + name, size: name.endsWith('empty') ? 0 : 2 })),
    );
    expect(await storage.list(`${at}none/`)).toEqual([]);
    expect(await storage.stat(`${at}a`)).toBeUndefined();
  });

  test('a listing gives the versions that reads go by', async () => {
    await put('a', 'one');
    const [listed] = await storage.list(at);
    expect(await storage.readText(listed)).toBe('one');
    expect(Math.abs(listed.modifiedAt - Date.now())).toBeLessThan(600_000);
  });

  test('an overwritten version can be neither read, copied nor removed', async () => {
    const old = await put('a', 'one');
    await put('a', 'two');
    for (const use of [
      () => storage.read(old),
      () => storage.localCopy(old),
      () => storage.copy(old, `${at}b`),
      () => storage.copy(old, `${at}b`, { immutable: true }),
    ]) {
      await expect(use()).rejects.toBeInstanceOf(ObjectGoneError);
    }
    await storage.remove(old);
    expect(await storage.list(at)).toMatchObject([{ key: `${at}a` }]);
  });

  test('a writer that has seen an old state replaces nothing', async () => {
    const key = `${at}a`;
    await storage.replace({ key }, Buffer.from('one'));
    const old = await storage.stat(key);
    await storage.replace(old, Buffer.from('two'));
    for (const stale of [old, { key }]) {
      await expect(storage.replace(stale, Buffer.from('late'))).rejects.toBeInstanceOf(ObjectGoneError);
    }
    expect(await storage.readText({ key })).toBe('two');
  });

  test('a missing object is gone, and removing it is no error', async () => {
    await expect(storage.read({ key: `${at}a` })).rejects.toBeInstanceOf(ObjectGoneError);
    expect(await storage.readJson(`${at}a`)).toBeUndefined();
    await storage.remove({ key: `${at}a` });
  });

  test.each([false, true])('a copy outlives its source (immutable: %s)', async (immutable) => {
    const source = await put('a #?%+é', 'one');
    const copy = await storage.copy(source, `${at}new/b`, { immutable });
    await storage.remove(source);
    expect(await storage.list(at)).toMatchObject([{ key: copy.key, version: copy.version }]);
    expect(await storage.readText(copy)).toBe('one');
  });

  test.each(['a #1.csv', 'a?b=c&d.csv', '100%.csv', '%41%2F%25.csv', "a+b;c='d'.csv", ' é/Ω <&>.csv'])(
    'fault 14: %j keeps its name through every area',
    async (name) => {
      const tail = `${uniqueName()}/${name}`;
      let object = await put(name, name);
      for (const area of ['acme/loadingzone/', '_lakegate/acme/lab/', 'globex/lab/', 'raw/']) {
        const copy = await storage.copy(object, area + tail);
        await storage.remove(object);
        expect(await storage.stat(object.key)).toBeUndefined();
        expect(await storage.list(area + tail.replace(/[^/]*$/, ''))).toMatchObject([{ key: area + tail }]);
        expect(await storage.readText(copy)).toBe(name);
        object = copy;
      }
      await storage.remove(object);
    },
  );

  test('an empty object is read and copied', async () => {
    expect(await storage.readText(await storage.copy(await put('a', ''), `${at}b`))).toBe('');
  });

  test('a large stream is written and copied whole', async () => {
    const content = randomBytes(17 << 20);
    await storage.write(`${at}a`, Readable.from([content.subarray(0, 5), content.subarray(5)]));
    const copy = await storage.copy({ key: `${at}a` }, `${at}b`);
    expect(content.equals(await buffer(await storage.read(copy)))).toBe(true);
  });

  test('an excerpt has the bytes that it asked for, in their places', async () => {
    const content = randomBytes(6 << 20);
    await storage.write(`${at}a`, content);
    const ranges = [
      [0, 1],
      [1000, 5 << 20],
      [content.length - 3, content.length],
    ];
    const excerpt = { name: 'some', size: content.length, fill: (_path, fetch) => fetch(ranges) };
    const copy = readFileSync((await storage.localCopy({ key: `${at}a` }, excerpt)).path);
    for (const range of ranges) expect(copy.subarray(...range).equals(content.subarray(...range))).toBe(true);
    expect(content.equals(readFileSync((await storage.localCopy({ key: `${at}a` })).path))).toBe(true);
  });

  test('a stream that breaks off leaves the earlier object', async () => {
    await put('a', 'one');
    async function* broken(bytes) {
      yield Buffer.alloc(bytes);
      throw new Error('hung up');
    }
    await expect(storage.write(`${at}a`, Readable.from(broken(4)))).rejects.toThrow('hung up');
    await expect(storage.write(`${at}a`, Readable.from(broken(17 << 20)))).rejects.toThrow('hung up');
    expect(await storage.readText({ key: `${at}a` })).toBe('one');
  });

  test('a local copy stays that version while it is held', async () => {
    const path = join(scratch, uniqueName());
    writeFileSync(path, 'one');
    await storage.adopt(path, `${at}a`);
    const copy = await storage.localCopy(await storage.stat(`${at}a`));
    await put('a', 'two');
    expect(readFileSync(copy.path, 'utf8')).toBe('one');
    await copy.release();
  });
});

test.each(['../a', 'a/../../b', '/a', 'a/./b'])('local storage refuses the key %s', async (key) => {
  await expect(storages.local.write(key, Buffer.alloc(0))).rejects.toThrow('not a storage key');
});

(azurite ? describe : describe.skip)('the layout on Azure', () => {
  test("an organization is an account and a space a container, while Lakegate's areas lie elsewhere", async () => {
    const { BlobServiceClient, StorageSharedKeyCredential } = await import('@azure/storage-blob');
    const namesIn = async (account, container) => {
      const credential = new StorageSharedKeyCredential(account, azurite.keys[account]);
      const client = new BlobServiceClient(`${azurite.origin}/${account}`, credential).getContainerClient(container);
      return Readable.from(client.listBlobsFlat())
        .map(({ name }) => name)
        .toArray();
    };
    const [environment, space] = [azureEnvironment(), uniqueName()];
    const storage = await openStorage({ ...environment, ...organizationKeys(), HIVE_PREFIX: 'lake/hive' }, scratch);
    const own = [
      `_lakegate/acme/${space}/quarantine/a`,
      'lake/hive/a',
      'processed/data/a',
      'raw/data/a',
      'staging/id1/a',
    ];
    for (const key of [`acme/${space}/data/a`, ...own]) await storage.write(key, Buffer.alloc(1));
    expect(await namesIn('acme', space)).toEqual(['data/a']);
    expect(await namesIn('lakegate', environment.AZURE_STORAGE_CONTAINER)).toEqual(own);
    expect(storage.baseUri).toBe(`abfss://${environment.AZURE_STORAGE_CONTAINER}@lakegate.dfs.core.windows.net/`);
  });

  test.each([
    ['lakegate/lab/a', "Lakegate's own storage account"],
    ['initech/lab/a', 'INITECH.AZURE_STORAGE_KEY'],
    ['acme/a--b/a', 'hyphens only between'],
    ['acme/lab/../loadingzone/a', 'not a storage key'],
  ])('has no place for %s', async (key, message) => {
    await expect(storages.azure.stat(key)).rejects.toThrow(message);
  });
});

test("S3's largest object fits into 10,000 parts of at most 5 GiB", () => {
  expect(partBytes(10_000 * 5 * 2 ** 30, 2 ** 30, 10_000)).toBe(5 * 2 ** 30);
  expect(partBytes(10_000 * 2 ** 30 + 1, 2 ** 30, 10_000)).toBe(2 ** 30 + 1);
  expect(partBytes(6e9, 2 ** 30, 10_000)).toBe(2 ** 30);
});

test('the disk cache stays within its size, but never drops what is held', async () => {
  const cache = new DiskCache(temporaryFolder(), 10);
  const hold = (name) => cache.hold(name, async (path) => writeFileSync(path, '123456'));
  const [a, b] = [await hold('a'), await hold('b')];
  expect([a, b].map(({ path }) => existsSync(path))).toEqual([true, true]);
  await a.release();
  await b.release();
  expect([a, b].map(({ path }) => existsSync(path))).toEqual([false, true]);
  expect((await hold('b')).path).toBe(b.path);
});

test.each([64 << 10, (64 << 10) + 1, 70 << 20])('local storage keeps all of %i bytes', async (size) => {
  const content = Buffer.alloc(size, randomBytes(1021));
  for (const body of [content, Readable.from([content.subarray(0, size / 2), content.subarray(size / 2)])]) {
    await storages.local.write('sized', body);
    expect(content.equals(await buffer(await storages.local.read({ key: 'sized' })))).toBe(true);
  }
});

describe('local versions', () => {
  test('survive a copy of the folder, and tell apart files of one size that were written together', async () => {
    const [root, copy] = [temporaryFolder(), temporaryFolder()];
    const storage = new LocalStorage(root, scratch);
    await Promise.all(Array.from({ length: 30 }, (_, n) => storage.write(`a/${n}`, Buffer.from('x'))));
    execFileSync('cp', ['-a', join(root, 'a'), copy]);
    const objects = await storage.list('a/');
    expect(await new LocalStorage(copy, scratch).list('a/')).toEqual(objects);
    expect(new Set(objects.map(({ version }) => version)).size).toBe(30);
  });

  test('go by content where another program has set a round time', async () => {
    const root = temporaryFolder();
    const storage = new LocalStorage(root, scratch);
    const unzip = (content) => {
      writeFileSync(join(root, 'a'), content);
      utimesSync(join(root, 'a'), 1e9, 1e9);
      return storage.stat('a');
    };
    const [first, second] = [await unzip('one'), await unzip('two')];
    await storage.remove(first);
    expect(await storage.readText(second)).toBe('two');
  });
});
