import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { parseExactJson, stringifyExactJson } from '@lakegate/events';
import { freshSpace, lines, pathsUnder, systemStorage } from '@lakegate/testing';

const storage = await systemStorage();
const keyOf = (uri) => uri.slice(storage.baseUri.length);
const filesUnder = (location) => pathsUnder(storage, `${keyOf(location)}/`);

const column = (id, name, type = 'long') => ({ id, name, type, required: false });
const schema = { type: 'struct', fields: [column(1, 'id')] };
const id = (name, namespace = ['ns']) => ({ namespace, name });
const refusal = (status, type, message = /./) => ({
  status,
  error: { code: status, type, message: expect.stringMatching(message) },
});
const badRequest = (message) => refusal(400, 'BadRequestException', message);
const version = (sql) => ({
  ...{ 'version-id': 1, 'timestamp-ms': Date.now(), 'schema-id': 0, summary: {}, 'default-namespace': ['ns'] },
  representations: [{ type: 'sql', dialect: 'spark', sql }],
});

/** A fresh space with the namespace `ns`, through the REST protocol. An answer is its body with its `status`. */
async function catalog() {
  const space = freshSpace();
  const call = async (method, path, body) => {
    const response = await fetch(`${space.url}/iceberg/v1/${space.organization}/${space.space}/${path}`, {
      method,
      headers: { authorization: `Bearer ${await space.client.token()}`, 'content-type': 'application/json' },
      body: body && stringifyExactJson(body),
    });
    return { status: response.status, ...parseExactJson((await response.text()) || '{}') };
  };
  const post = (path, body) => call('POST', path, body);
  await post('namespaces', { namespace: ['ns'] });
  return {
    space,
    post,
    get: (path) => call('GET', path),
    drop: (path) => call('DELETE', path),
    create: (name, more = {}) => post('namespaces/ns/tables', { name, schema, ...more }),
    createView: (name, more = {}) =>
      post('namespaces/ns/views', { name, schema, 'view-version': version('SELECT 1'), ...more }),
    update: (name, ...updates) => post(`namespaces/ns/tables/${name}`, { requirements: [], updates }),
    register: (name, uri, more = {}) => post('namespaces/ns/register', { name, 'metadata-location': uri, ...more }),
  };
}

/** The updates that add a snapshot and point a ref at it. Nothing here reads its manifest list. */
function snapshotOn({ location }, snapshotId, sequence, ref = 'main') {
  const snapshot = {
    ...{ 'snapshot-id': snapshotId, 'sequence-number': sequence, 'timestamp-ms': Date.now() },
    ...{ 'manifest-list': `${location}/metadata/${sequence}.avro`, summary: { operation: 'append' } },
  };
  return [
    { action: 'add-snapshot', snapshot },
    { action: 'set-snapshot-ref', 'ref-name': ref, type: 'branch', 'snapshot-id': snapshotId },
  ];
}

describe('namespaces', () => {
  test('have levels, are listed by parent, and are dropped only when empty', async () => {
    const { get, post, drop } = await catalog();
    await post('namespaces', { namespace: ['a', 'b c', 'd'] });
    expect((await get('namespaces')).namespaces).toEqual([['a'], ['ns']]);
    expect((await get('namespaces?parent=a%1Fb+c')).namespaces).toEqual([['a', 'b c', 'd']]);
    expect(await get('namespaces?parent=b')).toEqual(refusal(404, 'NoSuchNamespaceException'));
    expect(await post('namespaces', { namespace: ['a'] })).toEqual(refusal(409, 'AlreadyExistsException'));
    expect(await post('namespaces', { namespace: ['a.x'] })).toEqual(badRequest(/no dot/));

    await post('namespaces/a%1Fb%20c%1Fd/tables', { name: 'x+y', schema });
    expect((await get('namespaces/a%1Fb+c%1Fd/tables')).identifiers).toEqual([id('x+y', ['a', 'b c', 'd'])]);
    for (const path of ['a', 'a%1Fb+c%1Fd']) {
      expect(await drop(`namespaces/${path}`)).toEqual(refusal(409, 'NamespaceNotEmptyException'));
    }
    for (const path of ['a%1Fb+c%1Fd/tables/x%2By', 'a%1Fb+c%1Fd', 'a%1Fb+c', 'a']) {
      expect(await drop(`namespaces/${path}`)).toEqual({ status: 204 });
    }
  });

  test('keep every property that is set at the same moment', async () => {
    const { get, post } = await catalog();
    const change = (body) => post('namespaces/ns/properties', body);
    await Promise.all([...'abcd'].map((key) => change({ updates: { [key]: '1' } })));
    const answer = await change({ updates: { a: '2' }, removals: ['b', 'x'] });
    expect(answer).toEqual({ status: 200, updated: ['a'], removed: ['b'], missing: ['x'] });
    expect((await get('namespaces/ns')).properties).toEqual({ a: '2', c: '1', d: '1', location: expect.any(String) });
    expect((await change({ updates: { a: '3' }, removals: ['a'] })).status).toBe(422);
    expect(await change({ updates: { location: 's3://elsewhere/x' } })).toEqual(badRequest(/outside/));
  });
});

test('pages skip nothing when an earlier table is dropped, and a client that does not page gets all', async () => {
  const { create, get, drop } = await catalog();
  for (const name of 'abcd') await create(name);
  const first = await get('namespaces/ns/tables?pageToken=&pageSize=2');
  expect(first.identifiers).toEqual([id('a'), id('b')]);
  await drop('namespaces/ns/tables/a');
  const second = await get(`namespaces/ns/tables?pageToken=${first['next-page-token']}&pageSize=2`);
  expect(second).toEqual({ status: 200, identifiers: [id('c'), id('d')], 'next-page-token': null });
  expect((await get('namespaces/ns/tables?pageSize=1')).identifiers).toHaveLength(3);
});

describe('a table', () => {
  test('gets ids of its own, and is not there while only staged', async () => {
    const { create, get } = await catalog();
    const { metadata } = await create('t', {
      schema: {
        type: 'struct',
        fields: [column(7, 'a', { type: 'struct', fields: [column(3, 'x')] }), column(5, 'b')],
      },
      'partition-spec': { fields: [{ 'source-id': 5, transform: 'bucket[4]', name: 'b_bucket' }] },
      'stage-create': true,
    });
    expect(metadata.schemas[0].fields).toEqual([
      column(1, 'a', { type: 'struct', fields: [column(3, 'x')] }),
      column(2, 'b'),
    ]);
    expect(metadata['partition-specs'][0].fields).toMatchObject([{ 'source-id': 2, 'field-id': 1000 }]);
    expect(await get('namespaces/ns/tables/t')).toEqual(refusal(404, 'NoSuchTableException'));
  });

  test('refuses what would leave it unreadable', async () => {
    const { create, update } = await catalog();
    await create('t', { 'partition-spec': { fields: [{ 'source-id': 1, transform: 'identity', name: 'id' }] } });
    const evolve = (...fields) =>
      update(
        't',
        { action: 'add-schema', schema: { ...schema, fields } },
        { action: 'set-current-schema', 'schema-id': -1 },
      );
    expect(await evolve(column(2, 'other'))).toEqual(badRequest(/partitioned/));
    expect(await evolve(column(1, 'id'), column(1, 'twin'))).toEqual(badRequest(/used twice/));
    expect(await update('t', { action: 'remove-schemas', 'schema-ids': [0] })).toEqual(badRequest(/current schema/));
    expect(await update('t', { action: 'unheard-of' })).toEqual(badRequest());
    expect(await create('v3', { properties: { 'format-version': '3' } })).toEqual(badRequest(/version 2/));
  });

  test('keeps 64-bit snapshot ids, logs only what readers could see, and forgets a snapshot’s statistics', async () => {
    const { create, update, get } = await catalog();
    const { metadata } = await create('t');
    const [first, second] = [2n ** 62n + 1n, 2n ** 62n + 2n];
    const statistics = { 'snapshot-id': first, 'statistics-path': `${metadata.location}/s`, 'file-size-in-bytes': 1 };
    const committed = await update('t', ...snapshotOn(metadata, first, 1), ...snapshotOn(metadata, second, 2), {
      action: 'set-partition-statistics',
      'partition-statistics': statistics,
    });
    const ids = (items) => items.map((item) => item['snapshot-id']);
    expect(ids(committed.metadata['snapshot-log'])).toEqual([second]);
    expect(committed.metadata['partition-statistics']).toEqual([statistics]);
    expect(ids((await get('namespaces/ns/tables/t')).metadata.snapshots)).toEqual([first, second]);
    expect(ids((await get('namespaces/ns/tables/t?snapshots=refs')).metadata.snapshots)).toEqual([second]);
    const expired = await update('t', { action: 'remove-snapshots', 'snapshot-ids': [first] });
    expect(expired.metadata['partition-statistics']).toEqual([]);
  });

  test('keeps its rows through a rename, and through unregistering and registering', async () => {
    const { space, post, register } = await catalog();
    await space.load({ 'a.csv': lines('id,port', '1,Sète') });
    await post('namespaces', { namespace: ['ns', 'deep'] });
    await post('tables/rename', { source: id('data', ['tables']), destination: id('moved', ['ns', 'deep']) });
    expect(await space.cells('"ns.deep".moved')).toEqual([['1', 'Sète']]);
    const { 'metadata-location': uri } = await post('namespaces/ns%1Fdeep/tables/moved/unregister');
    await expect(space.query('FROM "ns.deep".moved')).rejects.toThrow();
    await register('back', uri);
    expect(await space.cells('ns.back')).toEqual([['1', 'Sète']]);
    expect(await register('back', uri)).toEqual(refusal(409, 'AlreadyExistsException'));
    expect((await register('back', uri, { overwrite: true })).status).toBe(200);
  });

  test('is registered from metadata that leaves out what is optional', async () => {
    const { create, register, update } = await catalog();
    const { metadata } = await create('t', { 'stage-create': true });
    const uri = `${metadata.location}/metadata/v7.metadata.json`;
    expect(await register('t', uri)).toEqual(badRequest(/does not exist/));
    await storage.write(keyOf(uri), Buffer.from('no JSON'));
    expect(await register('t', uri)).toEqual(badRequest(/is not uncompressed metadata/));
    const optional = ['refs', 'snapshots', 'snapshot-log', 'metadata-log', 'properties'].map((key) => [key, undefined]);
    await storage.writeJson(keyOf(uri), { ...metadata, ...Object.fromEntries(optional), 'current-snapshot-id': -1 });
    await register('t', uri);
    expect((await update('t', ...snapshotOn(metadata, 1, 1)))['metadata-location']).toMatch(/\/00008-/);
  });

  test('loses its files in a purge, at every location that it had, and keeps them in a plain drop', async () => {
    const { create, update, drop } = await catalog();
    const { location } = (await create('purged')).metadata;
    await create('dropped', { location: `${location}-neighbour` });
    await update('purged', { action: 'set-location', location: `${location}-next` });
    const counts = () =>
      Promise.all(['', '-next', '-neighbour'].map(async (end) => (await filesUnder(location + end)).length));
    expect(await counts()).toEqual([1, 1, 1]);
    await drop('namespaces/ns/tables/purged?purgeRequested=True');
    await drop('namespaces/ns/tables/dropped?purgeRequested=false');
    expect(await counts()).toEqual([0, 0, 1]);
    expect((await create('again', { location })).status).toBe(200);
  });
});

describe('writers at the same moment', () => {
  const set = (key) => ({ action: 'set-properties', updates: { [key]: 'set' } });
  const twenty = Array.from({ length: 20 }, (_, index) => index + 1);
  const successes = (answers) => answers.filter(({ status }) => status < 300).length;

  test('all succeed while their requirements hold, in transactions of either order', async () => {
    const { create, post, get } = await catalog();
    await Promise.all([create('a'), create('b')]);
    const transact = (key, names) =>
      post('transactions/commit', {
        'table-changes': names.map((name) => ({ identifier: id(name), requirements: [], updates: [set(key)] })),
      });
    expect(successes(await Promise.all(twenty.map((n) => transact(n, n % 2 ? ['a', 'b'] : ['b', 'a']))))).toBe(20);
    for (const name of 'ab') {
      expect(Object.keys((await get(`namespaces/ns/tables/${name}`)).metadata.properties)).toHaveLength(20);
    }
  });

  test('one wins a branch, a name or a location', async () => {
    const { create, createView, post } = await catalog();
    const { metadata } = await create('t');
    const requirements = [{ type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': null }];
    const races = [
      (n) => post('namespaces/ns/tables/t', { requirements, updates: snapshotOn(metadata, n, n) }),
      (n) => (n % 2 ? create : createView)('wanted'),
      (n) => (n % 2 ? create : createView)(`n${n}`, { location: `${metadata.location}-wanted` }),
    ];
    for (const race of races) {
      const answers = await Promise.all(twenty.map(race));
      expect(successes(answers)).toBe(1);
      expect(answers.filter(({ status }) => status >= 500)).toEqual([]);
    }
  });

  test('a stale sequence number is refused, unless its snapshot starts afresh', async () => {
    const { create, update } = await catalog();
    const { metadata } = await create('t');
    await update('t', ...snapshotOn(metadata, 1, 5));
    const [add] = snapshotOn(metadata, 2, 4);
    const child = { ...add, snapshot: { ...add.snapshot, 'parent-snapshot-id': 1 } };
    expect(await update('t', child)).toEqual(refusal(409, 'CommitFailedException'));
    expect((await update('t', add)).metadata['last-sequence-number']).toBe(5);
  });

  test('a transaction whose last change is refused changes no table', async () => {
    const { create, post, get } = await catalog();
    const [a] = await Promise.all([create('a'), create('b')]);
    const moveIn = { action: 'set-location', location: a.metadata.location };
    const answer = await post('transactions/commit', {
      'table-changes': [
        { identifier: id('a'), requirements: [], updates: [set('x')] },
        { identifier: id('b'), requirements: [], updates: [moveIn] },
      ],
    });
    expect(answer).toEqual(badRequest(/overlaps the location of ns\.a/));
    expect((await get('namespaces/ns/tables/a')).metadata).toEqual(a.metadata);
    expect(await filesUnder(a.metadata.location)).toHaveLength(1);
  });
});

describe('views', () => {
  test('get versions, reuse an equal one, and forget old ones', async () => {
    const { createView, post } = await catalog();
    const { metadata } = await createView('v', { properties: { 'version.history.num-entries': '2' } });
    const replace = async (sql, uuid = metadata['view-uuid']) =>
      post('namespaces/ns/views/v', {
        requirements: [{ type: 'assert-view-uuid', uuid }],
        updates: [
          { action: 'add-view-version', 'view-version': version(sql) },
          { action: 'set-current-view-version', 'view-version-id': -1 },
        ],
      });
    const state = ({ metadata }) => [
      metadata['current-version-id'],
      metadata.versions.map((item) => item['version-id']),
    ];
    expect(state(await replace('SELECT 2'))).toEqual([2, [1, 2]]);
    expect(state(await replace('SELECT 1'))).toEqual([1, [1, 2]]);
    expect(state(await replace('SELECT 3'))).toEqual([3, [2, 3]]);
    expect(await replace('SELECT 4', randomUUID())).toEqual(refusal(409, 'CommitFailedException'));
  });

  test('share their names with tables, in any case, and are no tables', async () => {
    const { space, create, createView, post, get, drop } = await catalog();
    await Promise.all([create('t'), createView('v')]);
    const exists = refusal(409, 'AlreadyExistsException');
    expect([await create('v'), await create('T'), await createView('t')]).toEqual([exists, exists, exists]);
    expect(await post('views/rename', { source: id('v'), destination: id('t') })).toEqual(exists);
    expect(await get('namespaces/ns/tables/v')).toEqual(refusal(404, 'NoSuchTableException'));
    expect(await drop('namespaces/ns/views/t')).toEqual(refusal(404, 'NoSuchViewException'));
    expect((await get('namespaces/ns/tables')).identifiers).toEqual([id('t')]);
    const { errors } = await space.commit({ 'a.csv': lines('id,port', '1,Sète') }, { table: 'ns.v' });
    expect(errors).toMatchObject([{ message: expect.stringMatching(/View with same name/) }]);
  });
});

describe('locations', () => {
  test('are never shared or nested, even with one that a table has left', async () => {
    const { create, createView, update, register } = await catalog();
    const first = await create('first');
    const { location: left } = first.metadata;
    const view = (await createView('view')).metadata.location;
    await Promise.all([update('first', { action: 'set-location', location: `${left}-now` }), create('second')]);
    const overlaps = badRequest(/overlaps/);
    for (const location of [left, `${left}/`, `${left}-NOW`, `${left}-now/data`, left.replace(/\/[^/]+$/, ''), view]) {
      expect(await create('t', { location })).toEqual(overlaps);
      expect(await createView('v', { location })).toEqual(overlaps);
      expect(await update('second', { action: 'set-location', location })).toEqual(overlaps);
    }
    expect(await register('twin', first['metadata-location'])).toEqual(overlaps);
    const elsewhere = { 'write.data.path': `${left}/data` };
    expect(await update('second', { action: 'set-properties', updates: elsewhere })).toEqual(
      badRequest(/must lie under/),
    );
    expect((await update('first', { action: 'set-location', location: left })).status).toBe(200);
  });

  test('and what a table names stay inside the space', async () => {
    const [{ space, create, createView, update, register }, other] = await Promise.all([catalog(), catalog()]);
    await other.space.load({ 'a.csv': lines('id,port', '1,Sète') });
    const foreign = await other.get('namespaces/tables/tables/data');
    const { metadata } = await create('t');
    const outside = badRequest(/outside the tables of this space/);
    const root = metadata.location.replace(/\/ns\/t\/.*/, '');
    for (const location of [foreign.metadata.location, `${root}/../uploads`, root, `${root}x/t`, 'file:///tmp/t']) {
      expect([await create('u', { location }), await createView('v', { location })]).toEqual([outside, outside]);
      const statistics = { 'snapshot-id': 1, 'statistics-path': location, 'file-size-in-bytes': 1 };
      expect(await update('t', { action: 'set-partition-statistics', 'partition-statistics': statistics })).toEqual(
        outside,
      );
      expect(await update('t', { action: 'set-properties', updates: { 'write.metadata.path': location } })).toEqual(
        outside,
      );
    }
    expect(await create('u', { properties: { 's3.signer.uri': space.url } })).toEqual(
      badRequest(/setting of the client/),
    );

    expect(await register('u', foreign['metadata-location'])).toEqual(outside);
    await storage.writeJson(keyOf(`${root}/copy/1.metadata.json`), { ...foreign.metadata, location: `${root}/copy` });
    expect(await register('u', `${root}/copy/1.metadata.json`)).toEqual(outside);

    // A writer can change a manifest list after its commit, so what that names is checked when it is followed.
    const list = await buffer(await storage.read({ key: keyOf(foreign.metadata.snapshots[0]['manifest-list']) }));
    const [add, point] = snapshotOn(metadata, 1, 1);
    await update('t', add, point);
    await storage.write(keyOf(add.snapshot['manifest-list']), list);
    await expect(space.query('FROM ns.t')).rejects.toThrow(/outside the tables of this space/);
  });
});

test('an unknown warehouse and a default value are refused by name', async () => {
  const { space, create } = await catalog();
  for (const query of ['', '?warehouse=s3://bucket', `?warehouse=${space.organization}/${space.space}/more`]) {
    const answer = await space.fetch(`/iceberg/v1/config${query}`);
    expect({ status: answer.status, ...(await answer.json()) }).toEqual(refusal(404, 'NoSuchWarehouseException'));
  }
  const fields = [{ ...column(1, 'id'), 'initial-default': 7 }];
  expect(await create('t', { schema: { ...schema, fields } })).toEqual(badRequest(/format version 3/));
});

test('a partition field that comes without an id is given one', async () => {
  const { create, update } = await catalog();
  const by = (transform) => ({ 'source-id': 1, transform, name: transform.slice(0, 6) });
  await create('t', { 'partition-spec': { fields: [by('bucket[4]')] } });
  const { metadata } = await update('t', {
    action: 'add-spec',
    spec: { fields: [by('truncate[9]'), by('bucket[4]')] },
  });
  expect(metadata['partition-specs'][1].fields.map((field) => field['field-id'])).toEqual([1001, 1000]);
  expect(metadata['last-partition-id']).toBe(1001);
});
