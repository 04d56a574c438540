import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { lines, noticesOf, ownServer, pathsUnder, uniqueName } from '@lakegate/testing';
import { zipSync } from 'fflate';

const RULES = 'authors.email=pseudonymize, authors.*.name=mask, Contact=drop';
const server = await ownServer({
  env: {
    'ACME.ANONYMIZE': RULES,
    SKIPPED_ANONYMIZE: RULES,
    ACME_METADATA_DEFAULTS: '{"licence":"CC-BY-4.0","project":{"type":"survey"}}',
    SKIP_VALIDATE_ORGANIZATIONS: 'skipped',
    LOG_LEVEL: 'debug',
  },
});

// Every clear value starts with this, so one search finds any leak.
const SECRET = 'secret';
const README = lines(
  'Schema:',
  '- email (VARCHAR, pseudonymize)',
  '- phone (BIGINT, mask)',
  '- note (VARCHAR, drop)',
  '- kg (BIGINT)',
);
const people = (...rows) => lines('email,phone,note,kg', ...rows);
const ANNA = `${SECRET}.anna@example.org,${SECRET}1,${SECRET} note,1`;
const BEN = `${SECRET}.ben@example.org,,,2`;
const PSEUDONYM = expect.stringMatching(/^ps_[0-9a-f]{64}$/);
const spaceOf = (organization = 'acme') => server.space(organization, uniqueName('s'));

describe.each(['acme', 'skipped'])('in %s', (organization) => {
  test('metadata and columns are anonymized alike, and the clear originals are for trustees', async () => {
    const space = spaceOf(organization);
    const authors = [{ name: `${SECRET} Anna`, email: `${SECRET}.anna@example.org`, role: 'skipper' }];
    const metadata = JSON.stringify({
      name: 'crew',
      authors,
      contact: { phone: `${SECRET}1` },
      'authors.email': `${SECRET}1`,
      'contact.fax': `${SECRET}1`,
    });
    const files = {
      'README.txt': README,
      'a.csv': people(ANNA, BEN),
      'meta.json': metadata,
      'old/meta.json': metadata,
    };
    const { id } = await space.as('supplier').commitZone(server.storage, files);

    const rows = await space.query('FROM data ORDER BY kg');
    expect(rows).toEqual([
      { email: PSEUDONYM, phone: '***', kg: 1 },
      { email: PSEUDONYM, phone: null, kg: 2 },
    ]);
    const [{ metadata: indexed }] = (await space.client.search('crew')).hits;
    expect(indexed.authors).toEqual([{ name: '***', email: rows[0].email, role: 'skipper' }]);
    expect(indexed).not.toHaveProperty('contact');
    const kept = await space.client.withheld(id);
    expect(kept.map(({ path }) => path)).toEqual(['a.csv', 'meta.json', 'old/meta.json']);
    expect(await text(await space.client.withheldFile(id, kept[0]))).toBe(files['a.csv']);

    await space
      .as('supplier')
      .load({ 'meta.json': metadata, 'b.jsonl': JSON.stringify({ EMAIL: `${SECRET}.anna@example.org`, kg: 3 }) });
    await space.load({}, { table: 'tables.data', reprocess: true });
    expect(await space.query('SELECT email FROM data WHERE kg = 3')).toEqual([{ email: rows[0].email }]);
  });

  test('a commit right behind the one that brings the rules is masked too', async () => {
    const space = spaceOf(organization);
    await Promise.all(
      [
        await space.start({ 'README.txt': README, 'a.csv': people(ANNA) }),
        await space.start({ 'b.csv': people(BEN) }),
      ].map((one) => space.finish(one)),
    );
    expect(await space.query('SELECT email FROM data')).toEqual([{ email: PSEUDONYM }, { email: PSEUDONYM }]);
  });

  test.each([
    ['a shifted row', people(BEN, `x,,,${SECRET}.anna@example.org`, `${ANNA},${SECRET}1`)],
    ['no header', lines(ANNA.replace(/1$/, 'x'), BEN.replace(/2$/, 'y'))],
    ['a renamed column', lines('e-mail,phone,note,kg', ANNA)],
  ])('%s is told without a value', async (_fault, content) => {
    const space = spaceOf(organization);
    await space.load({ 'README.txt': README, 'a.csv': people(BEN) });
    const ingestion = await space.commit({ 'b.csv': content });
    expect(ingestion.errors[0]).toMatchObject({ file: 'b.csv' });
    expect(JSON.stringify([ingestion, await space.client.report(ingestion.id)])).not.toContain(SECRET);
    expect(await space.query('SELECT count(*) AS n FROM data')).toEqual([{ n: 1 }]);
  });
});

describe('no clear value gets past a rule by', () => {
  const PACKAGE = JSON.stringify({
    resources: [{ name: 'a', path: 'People.csv', schema: { fields: [{ name: 'email', anonymize: 'mask' }] } }],
  });
  const EMAILS = lines('email,kg', `${SECRET}.anna@example.org,1`);
  test.each([
    ['a deeper table', [{ 'README.txt': README }, { '2024/a.csv': people(ANNA) }]],
    ['a path in another case', [{ 'datapackage.json': PACKAGE, 'people.csv': EMAILS }]],
    [
      'a package that is overwritten',
      [{ 'datapackage.json': PACKAGE }, { 'datapackage.json': '{"resources":[]}', 'a.csv': EMAILS }],
    ],
    ['a list under another heading', [{ 'README.txt': README.replace('Schema', 'Columns'), 'a.csv': people(ANNA) }]],
    [
      'a repeated header',
      [{ 'README.txt': README, 'a.csv': lines('email,phone,note,kg,email', `${ANNA},${SECRET}.ben`) }],
    ],
    ['a failed first commit', [{ 'README.txt': README, 'a.csv': people(`${ANNA}x`) }, { 'b.csv': people(ANNA) }]],
    ['a backup', [{ 'README.txt': README, 'a.csv': people(BEN) }, { 'a.csv.bak': people(ANNA) }]],
    ['another spelling of meta.json', [{ 'Meta.json': `{"contact":"${SECRET}1"}` }]],
  ])('%s', async (_way, commits) => {
    const space = spaceOf('skipped');
    for (const files of commits) await space.as('supplier').commit(files);
    const main = await server.storage.list(`skipped/${space.space}/`);
    const tables = await space.query('SELECT schema, name FROM (SHOW ALL TABLES)');
    const contents = [
      ...main.map((object) => server.storage.readText(object)),
      ...tables.map(({ schema, name }) => space.query(`FROM "${schema}"."${name}"`)),
    ];
    expect(JSON.stringify(await Promise.all(contents))).not.toContain(SECRET);
  });

  test('a rename', async () => {
    const space = spaceOf();
    await space.load({ 'README.txt': README, 'a.csv': people(ANNA) });
    const [source, destination] = ['data', 'crew'].map((name) => ({ namespace: ['tables'], name }));
    await space.fetch(`/iceberg/v1/acme/${space.space}/tables/rename`, { json: { source, destination } });
    await space.load({}, { table: 'tables.crew', reprocess: true });
    expect(await space.query('SELECT email FROM crew')).toEqual([{ email: PSEUDONYM }]);
    const renamed = { 'a.csv': EMAILS.replace('email', 'mail') };
    expect(await space.refused(renamed, { dataset: 'other', table: 'tables.data' })).toMatchObject([
      { code: 'masking' },
    ]);
  });

  test('an archive', async () => {
    const zip = zipSync({ 'meta.json': Buffer.from('{"contact":"x"}'), 'a.txt': Buffer.from('x') });
    expect(noticesOf(await spaceOf().load({ 'a.zip': zip }))).toContain('a.zip/meta.json was filtered out');
  });
});

test('a skipped commit whose rules cannot be read keeps its data from main storage', async () => {
  const space = spaceOf('skipped');
  expect(await space.commit({ 'README.txt': `${README}- port (VARCHR)`, 'a.csv': people(ANNA) })).toMatchObject({
    status: 'failed',
  });
  expect(await pathsUnder(server.storage, `skipped/${space.space}/data/`)).toEqual(['README.txt', 'ingest.json']);
});

test('bad rows are kept in the clear for trustees, who mend them and commit them again', async () => {
  const space = spaceOf();
  const ingestion = await space.load(
    { 'README.txt': README, 'a.csv': people(ANNA, BEN.replace(/2$/, 'two')) },
    { onError: 'quarantine' },
  );
  expect(noticesOf(ingestion)).toContain(`lakegate withheld ${ingestion.id}`);
  expect(await space.metadata('tables.data__quarantine')).toBeUndefined();
  const kept = await text(
    await space.client.withheldFile(ingestion.id, { area: 'restricted', path: 'tables.data.quarantine.csv' }),
  );
  await space.load({ 'mended.csv': kept.replace(',two,', ',2,') });
  expect(await space.cells('data', 'ORDER BY kg')).toEqual([
    [PSEUDONYM, '***', '1'],
    [PSEUDONYM, null, '2'],
  ]);
});

test('pseudonyms differ between organizations, and serve as keys', async () => {
  const emails = [];
  for (const space of [spaceOf('acme'), spaceOf('other')]) {
    const fields = [{ name: 'email', type: 'string', anonymize: 'pseudonymize' }];
    const contract = JSON.stringify({
      resources: [{ name: 'a', path: 'a.csv', schema: { fields, primaryKey: 'email' } }],
    });
    await space.load({ 'datapackage.json': contract, 'a.csv': people(BEN) });
    expect((await space.load({ 'b.csv': people(BEN) })).tables).toMatchObject([{ rows: 1, updated: 1 }]);
    emails.push((await space.query('FROM data'))[0].email);
  }
  expect(new Set(emails).size).toBe(2);
});

test('a rule outlives its README; changing it takes a trustee and all rows anew', async () => {
  const space = spaceOf();
  const [supplier, lifted] = [space.as('supplier'), README.replace('pseudonymize', 'clear')];
  await supplier.load({ 'README.txt': README, 'a.csv': people(ANNA) });
  await supplier.load({ 'README.txt': 'Description: Crew', 'b.csv': people(BEN) });
  expect(await space.query('SELECT email FROM data')).toEqual([{ email: PSEUDONYM }, { email: PSEUDONYM }]);

  const files = { 'README.txt': lifted, 'c.csv': people('office@example.org,,,3') };
  expect(await supplier.refused(files)).toMatchObject([{ code: 'forbidden' }]);
  expect(await space.refused(files)).toMatchObject([{ code: 'masking', column: 'email' }]);
  await space.load(files, { mode: 'replace' });
  expect(await space.query('SELECT email FROM data')).toEqual([{ email: 'office@example.org' }]);
});

test('a new rule ends the history that would show what it hides', async () => {
  const space = spaceOf();
  await space.load({ 'a.csv': people('office@example.org,,,3') });
  const { snapshotId } = await space.client.table('data');
  const result = await space.load({ 'README.txt': README, 'b.csv': people(ANNA) }, { mode: 'replace' });
  expect(noticesOf(result)).toContain('its history ends here');
  await expect(space.query(`FROM data AT (VERSION => ${snapshotId})`)).rejects.toThrow('keeps no snapshot');
  expect(await space.query('SELECT email FROM data')).toEqual([{ email: PSEUDONYM }]);
});

test('the organization’s defaults fill what meta.json leaves out, and replace the template’s values', async () => {
  const space = spaceOf();
  await space.load({ 'meta.json': '{"licence":"MIT","project":{"name":"p"}}' }, { dataset: 'own' });
  await space.load({ 'a.txt': 'x' }, { dataset: 'generated' });
  const stored = (root) => server.storage.readJson(`acme/${space.space}/${root}/meta.json`);
  expect(await stored('own')).toMatchObject({ licence: 'MIT', project: { name: 'p', type: 'survey' } });
  expect(await stored('generated')).toMatchObject({
    licence: 'CC-BY-4.0',
    project: { name: space.space, type: 'survey' },
  });
});

test('after all that, clear values lie only where trustees reach them', async () => {
  await server.stop();
  const files = readdirSync(server.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const holders = files.filter((path) => new RegExp(`${SECRET}[.1 ]`).test(readFileSync(path, 'latin1')));
  // The database holds every event, status and document. A rejected upload stays where it was put.
  const places = new Set(
    holders.map((path) => relative(server.dataDir, path).replace(/^storage\/_lakegate\/\w+\/\w+\/(\w+).*/, '$1')),
  );
  expect([...places].filter((place) => place !== 'uploads')).toEqual(['restricted']);
  expect(server.log).not.toMatch(new RegExp(`${SECRET}[.1 ]`));
});
