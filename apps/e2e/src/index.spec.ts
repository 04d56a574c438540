import { randomUUID } from 'node:crypto';
import {
  eventually,
  freshSpace,
  layout,
  metadataService,
  noticesOf,
  ownServer,
  systemStorage,
  uniqueName,
} from '@lakegate/testing';
import { decodeJwt } from 'jose';

const storage = await systemStorage();
const meta = (metadata) => ({ 'meta.json': JSON.stringify(metadata) });
const NOTE = { 'note.md': 'x' };
const mainOf = (space, rootDir = 'data') => layout.main({ ...space, rootDir });
const locationsOf = ({ massdata }) => massdata.map(({ location }) => location);
const idOf = async (space, dataset = 'data') => (await space.client.document(dataset)).uuid;

/** What the platform's ingest leaves in main storage. */
function oldFile(space, docid, rootdir = 'data') {
  return JSON.stringify({ organization: space.organization, space: space.space, rootdir, userid: 'u', docid });
}

async function leave(space, files, where = storage) {
  for (const [path, text] of Object.entries(files)) await where.write(mainOf(space) + path, Buffer.from(text));
}

describe('a document', () => {
  test('fault 10: parallel commits, a supplier’s too, and a lost ingest.json leave one document', async () => {
    const space = freshSpace();
    await Promise.all([space.load({ 'a.md': 'a' }), space.as('supplier').load({ 'b.md': 'b' })]);
    const docid = await idOf(space);
    await storage.remove({ key: `${mainOf(space)}ingest.json` });
    const supplier = space.as('supplier');
    await supplier.load({ 'c.md': 'c' });

    expect(await space.client.search('')).toMatchObject({
      total: 1,
      hits: [{ uuid: docid, fileCount: 3, index: `${space.organization}_${space.space}_measurements` }],
    });
    expect(await storage.readJson(`${mainOf(space)}ingest.json`)).toEqual({
      ...{ organization: space.organization, space: space.space, rootdir: 'data', docid },
      userid: decodeJwt(await supplier.client.token()).sub,
    });
  });

  test('fault 11: an update corrects and removes values, and lists a file once', async () => {
    const space = freshSpace();
    await space.load({ 'a.md': 'a', ...meta({ port: 'Kiel', crew: ['Ann', 'Bo'], draft: true }) });
    await space.load({ 'a.md': 'longer', ...meta({ port: 'Sète', crew: ['Bo'], skipper: null }) });
    const { metadata, massdata } = await space.client.document('data');
    expect(metadata).toMatchObject({ port: 'Sète', crew: ['Bo'], skipper: null });
    expect(metadata).not.toHaveProperty('draft');
    expect(massdata).toEqual([
      { name: 'a.md', location: 'data/a.md', size: 6, dateCreated: expect.stringMatching(/:\d\d\+0000$/) },
    ]);
    expect((await space.client.search('kiel')).total).toBe(0);
  });

  test('fault 12: only the dataset’s own meta.json counts, and an uploaded ingest.json picks nothing', async () => {
    const space = freshSpace();
    const chosen = randomUUID();
    await space.load({
      ...meta({ name: 'outer' }),
      'a/meta.json': '{"name":"inner"}',
      'ingest.json': oldFile(space, chosen),
      'a/ingest.json': oldFile(space, chosen),
    });
    const { uuid, metadata, massdata } = await space.client.document('data');
    expect([metadata.name, massdata]).toEqual(['outer', []]);
    expect(uuid).not.toBe(chosen);
  });

  test('fault 14: names with #, ? and % are indexed', async () => {
    const [space, dataset] = [freshSpace(), 'run #1? 100%25'];
    await space.load({ 'a#b?c%20d.md': 'x', ...meta({ name: 'odd' }) }, { dataset });
    expect(await space.client.document(dataset)).toMatchObject({ metadata: { name: 'odd' } });
    const filter = [{ property: 'massdata.name', operator: 'EQ', value: 'a#b?c%20d.md' }];
    expect((await space.client.search('', { filter })).hits.map(locationsOf)).toEqual([[`${dataset}/a#b?c%20d.md`]]);
  });

  test.each([[['data', 'data/b']], [['data/b', 'data']]])('nested datasets keep their own: %j', async (order) => {
    const space = freshSpace();
    for (const dataset of [...order, ...order]) {
      expect(noticesOf(await space.load({ ...NOTE, ...meta({ name: dataset }) }, { dataset }))).not.toMatch(/adopted/);
    }
    const { hits } = await space.client.search('');
    expect(hits.map(({ rootdir, metadata }) => [rootdir, metadata.name])).toEqual(
      order.toReversed().map((name) => [name, name]),
    );
    for (const { rootdir, uuid } of hits) {
      expect(await storage.readJson(`${mainOf(space, rootdir)}ingest.json`)).toMatchObject({ rootdir, docid: uuid });
    }
  });

  test('a hit stays small, and all of the document is searched and can be fetched', async () => {
    const space = freshSpace();
    const files = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`f${n + 100}.md`, 'x']));
    const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`key${n}`, `word${n}`]));
    await space.load({ ...files, ...meta({ 'nul\0': 'a\0\ud800', long: 'x'.repeat(50_000), wide }) });
    const { hits } = await space.client.search('f124 word4999');
    expect(hits).toMatchObject([{ fileCount: 25, totalBytes: 25, isShortened: true }]);
    expect(JSON.stringify(hits).length).toBeLessThan(30_000);
    expect(await space.client.document('data')).toMatchObject({ metadata: { wide }, massdata: { length: 25 } });
    await expect(space.client.document('other')).rejects.toMatchObject({ status: 404 });
  });

  test('words past what the index holds are found too', async () => {
    const space = freshSpace();
    const words = Array.from({ length: 9000 }, (_, n) => `w${n}`.padEnd(95, 'x'));
    await space.load(meta({ words: words.join(' ') }));
    const found = ['w8999x', 'w0x w8998x', 'w0x absent', '8999x', 'more'].map((text) => space.client.search(text));
    expect((await Promise.all(found)).map(({ total }) => total)).toEqual([1, 1, 0, 0, 0]);
  });
});

describe('an ingest.json in main storage', () => {
  // The files left there, given the id in question; whether it is adopted; and the notice.
  test.each([
    ['at the top', (s, id) => ({ 'ingest.json': oldFile(s, id, 'data/') }), true],
    ['deeper', (s, id) => ({ 'x/y/ingest.json': oldFile(s, id) }), true],
    ['of a renamed folder', (s, id) => ({ 'ingest.json': oldFile(s, id, 'before') }), true],
    [
      'above another',
      (s, id) => ({ 'ingest.json': oldFile(s, id), 'a/ingest.json': oldFile(s, randomUUID()) }),
      true,
      /^a\/ingest.json.*another one was/m,
    ],
    ['below a damaged one', (s, id) => ({ 'ingest.json': '{"doc', 'a/ingest.json': oldFile(s, id) }), true, /damaged/],
    ['with a null docid', (s) => ({ 'ingest.json': oldFile(s, null) }), false],
    ['of a nested dataset', (s, id) => ({ 'b/ingest.json': oldFile(s, id, 'data/b') }), false],
    ['of another space', (_s, id) => ({ 'ingest.json': oldFile(freshSpace(), id) }), false, /another dataset/],
  ])('%s', async (_name, filesOf, isAdopted, notice = undefined) => {
    const [space, id] = [freshSpace(), randomUUID()];
    await leave(space, filesOf(space, id));
    const notices = noticesOf(await space.load(NOTE));
    if (notice) expect(notices).toMatch(notice);
    else expect(notices).not.toMatch(/adopted/);
    const docid = await idOf(space);
    expect(docid === id).toBe(isAdopted);
    expect(await storage.readJson(`${mainOf(space)}ingest.json`)).toMatchObject({ docid, rootdir: 'data' });
  });

  test('takes neither the id of another space’s document, nor that of the folder it was copied from', async () => {
    const [owner, space, copied] = [freshSpace(), freshSpace(), randomUUID()];
    await owner.load({ 'own.md': 'x' });
    const taken = await idOf(owner);
    await leave(space, { 'ingest.json': oldFile(space, taken), 'copy/ingest.json': oldFile(space, copied, 'first') });
    await storage.write(`${mainOf(space, 'first')}ingest.json`, Buffer.from(oldFile(space, copied, 'first')));
    expect(noticesOf(await space.load(NOTE))).toMatch(/another dataset has its id[^]*belongs to another dataset/);
    expect([taken, copied]).not.toContain(await idOf(space));
    expect(locationsOf(await owner.client.document('data'))).toEqual(['data/own.md']);
  });
});

describe('search', () => {
  const space = freshSpace();
  const found = async (text, options) =>
    (await space.client.search(text, options)).hits
      .map((hit) => hit.rootdir)
      .sort()
      .join('');
  const where = (property, operator, value, more) => ({ property: `metadata.${property}`, operator, value, ...more });

  beforeAll(async () => {
    const datasets = {
      a: '{"port":"Sète","depth":9,"at":"2024-03-01T23:30:00-0200","crew":[{"name":"Ann"},{"name":"Bo"}],"code":"007"}',
      b: '{"port":"Θεσσαλονίκης","depth":10.0,"at":"2024-03-02T01:00:00+0000","open":true,"serial":9007199254740993}',
      c: '{"port":"Tromsø 100%","depth":"100","at":"2024-03-01","crew":[{"name":"Bo"}],"code":7,"serial":9007199254740992}',
    };
    for (const [dataset, text] of Object.entries(datasets))
      await space.load({ ...NOTE, 'meta.json': text }, { dataset });
  });

  test.each([
    ['SETE', 'a'],
    ['θεσσαλονικησ', 'b'],
    ['ΘΕΣΣΑΛ', 'b'],
    ['tromso bo', 'c'],
    ["sete' | !b:*", 'a'],
    ['sete tromso', ''],
  ])('by the text %s', async (text, expected) => expect(await found(text)).toBe(expected));

  test.each([
    [[where('port', 'EQ', 'sete')], 'a'],
    [[where('port', 'EQ', 'Set')], ''],
    [[where('port', 'LIKE', 'ΣΑΛΟΝΙ')], 'b'],
    [[where('port', 'LIKE', '%')], 'c'],
    [[where('port', 'EQ', 'Sète'), where('port', 'LIKE', 'roms')], 'ac'],
    [[where('crew.name', 'EQ', 'Bo'), where('depth', 'EQ', 9)], 'a'],
    [[where('crew.name', 'NOT', 'Ann')], 'bc'],
    [[where('depth', 'GT', '9')], 'bc'],
    [[where('depth', 'GT', '9', { dataType: 'STRING' })], ''],
    [[where('depth', 'GTE', 10), where('depth', 'LT', 100)], 'b'],
    [[where('depth', 'EQ', '1e1')], 'b'],
    [[where('depth', 'BETWEEN', undefined, { lowerBound: '9', upperBound: '10', dataType: 'NUMBER' })], 'ab'],
    [[where('code', 'EQ', '007')], 'a'],
    [[where('code', 'EQ', 7)], 'c'],
    [[where('serial', 'GT', '9007199254740992')], 'b'],
    [[where('open', 'EQ', 'true', { dataType: 'BOOLEAN' })], 'b'],
    [[where('at', 'GT', '2024-03-02T01:15:00Z')], 'a'],
    [[where('at', 'EQ', '2024-03-02T02:30+01:00')], 'a'],
    [[where('at', 'EQ', '2024-03-02')], 'ab'],
    [[where('at', 'LTE', '2024-03-02')], 'abc'],
    [[where('at', 'LT', '2024-03-02', { dataType: 'DATE' })], 'c'],
    [[where("x') OR true --", 'LIKE', "' OR true --")], ''],
    [[{ property: '_all_fields', operator: 'EQ', value: 'ann', dataType: 'ALLFIELDS' }], 'a'],
  ])('by the filters %j', async (filter, expected) => expect(await found('', { filter })).toBe(expected));

  test.each([
    [{ filter: [where('depth', 'GT', 'deep', { dataType: 'NUMBER' })] }, /needs a number/],
    [{ filter: [where('depth', 'BETWEEN', 1)] }, /lowerBound and upperBound/],
    [{ filter: [{ property: 'depth', operator: 'EQ', value: 1 }] }, /names no field/],
    [{ since: '2024-02-30' }, /ISO 8601/],
  ])('refuses %j', async (options, message) => {
    await expect(found('', options)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(message) });
  });

  test('by time, and in pages with the latest first', async () => {
    const page = await (
      await space.fetch(`/api/v1/spaces/${space.organization}/${space.space}/search?limit=1&offset=1`)
    ).json();
    expect(page).toMatchObject({ total: 3, hits: [{ rootdir: 'b', isShortened: false }] });
    expect(await found('', { since: page.hits[0].indexedAt })).toBe('bc');
    expect(await found('', { until: page.hits[0].indexedAt })).toBe('ab');
  });

  test('from the command line', async () => {
    const filters = ['--where', 'metadata.depth in 9..100', '--where', 'metadata.port != Sète'];
    const { stdout } = await space.cli('search', ...filters, '--since', '2024-01-01', '--limit', '1', '--offset', '1');
    expect(stdout).toMatch(/\nb +1 .*\n\(2 to 2 of 2 datasets\)\n$/);
    expect((await space.cli('search', '--where', 'depth')).status).toBe(2);
  });
});

describe('with INDEXER_URL', () => {
  let service, server;
  const newSpace = () => server.space(uniqueName(), 'fleet');
  const sent = ({ organization }) => [...service.documents].filter(([key]) => key.startsWith(organization));

  beforeAll(async () => {
    service = await metadataService();
    server = await ownServer({ env: { INDEXER_URL: service.url } });
  });
  afterEach(() => (service.outage = undefined));

  test('fault 11: the platform’s document is corrected under its old id, and made anew if it is gone', async () => {
    const [space, uuid] = [newSpace(), randomUUID()];
    const key = `${space.organization}_fleet_measurements/${uuid}`;
    service.documents.set(key, {
      uuid,
      metadata: { port: 'Kiel', draft: true },
      massdata: [{ name: 'note.md', size: 9 }],
    });
    await leave(space, { 'ingest.json': oldFile(space, uuid) }, server.storage);
    for (const port of ['Sète', 'Bergen']) {
      await space.load({ ...NOTE, ...meta({ port }) });
      const { rootdir: rootDir, ...document } = await space.client.document('data');
      await eventually(() => expect(sent(space)).toEqual([[key, document]]), 20);
      const done = { topic: 'indexing-done', accountName: space.organization, containerName: 'fleet', rootDir, uuid };
      expect(service.events.splice(0)).toEqual([done]);
      service.documents.delete(key);
    }
  });

  test('an outage holds up no commit, and the document arrives after it', async () => {
    const space = newSpace();
    service.outage = 'reset';
    await space.load(NOTE);
    expect((await space.client.search('note')).total).toBe(1);
    for (const outage of ['reset', 500]) {
      Object.assign(service, { outage, refusals: 0 });
      await eventually(() => expect(service.refusals).toBeGreaterThan(0), 30);
    }
    service.outage = undefined;
    await eventually(() => expect(sent(space)).toHaveLength(1));
  });

  test('a refusal is told in the ingestion', async () => {
    const space = newSpace();
    service.outage = 403;
    const { id } = await space.load(NOTE);
    await eventually(
      async () => expect(noticesOf(await space.client.ingestion(id))).toMatch(/service answered 403/),
      20,
    );
  });

  test('fault 18: only a supplier’s commit writes a document, though the platform’s service would take anyone’s', async () => {
    const space = newSpace();
    await expect(space.as('user').client.commit(randomUUID(), 'forged', {})).rejects.toMatchObject({ status: 403 });
    const json = {
      docid: randomUUID(),
      organization: space.organization,
      space: 'fleet',
      rootdir: 'forged',
      metadata: {},
      massdata: [],
    };
    for (const path of ['/metadata/v1.0/index', `/api/v1/spaces/${space.organization}/fleet/document?dataset=forged`]) {
      for (const method of ['POST', 'PUT']) expect((await space.fetch(path, { method, json })).status).toBe(404);
    }
    await space.as('supplier').load(NOTE);
    await eventually(
      () => expect(sent(space).map(([, document]) => locationsOf(document))).toEqual([['data/note.md']]),
      20,
    );
  });
});
