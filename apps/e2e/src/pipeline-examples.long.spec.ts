import { copyFileSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, lakegate, outsideSql, ownPipelines, runsDatabaseOf, temporaryFolder } from '@lakegate/testing';

const EXAMPLES = resolve('examples/pipelines');

let pipelines, space;
beforeAll(async () => {
  pipelines = await ownPipelines({ folder: EXAMPLES, env: { DROP_QUIET_SECONDS: '0.5', APIKEY: 'example-key' } });
  ({ space } = pipelines);
});

test('the tutorial: a drop triggers a clean-up, an SCD2 table and a report', async () => {
  const folder = join(pipelines.server.dataDir, 'storage/raw/raw/shops');
  for (const [index, month] of ['march', 'april'].entries()) {
    mkdirSync(folder, { recursive: true });
    copyFileSync(join(EXAMPLES, `data/shops-${month}.csv`), join(folder, `shops-${month}.csv`));
    await eventually(async () => {
      const runs = await space.client.runs({ pipeline: 'shops' });
      expect(runs.map(({ cause, state }) => `${cause} ${state}`)).toEqual(Array(index + 1).fill('trigger succeeded'));
    });
  }
  expect(await space.cells('(SELECT id, city, valid_from, valid_to FROM history.shops)', 'ORDER BY ALL')).toEqual([
    ['1', 'BERGEN', '2024-04-01', '9999-12-31'],
    ['1', 'OSLO', '2024-03-01', '2024-03-31'],
    ['2', 'BERGEN', '2024-03-01', '9999-12-31'],
    ['4', 'TROMSØ', '2024-04-01', '9999-12-31'],
  ]);
  expect(await space.query('FROM reports.cities ORDER BY city')).toEqual([
    { city: 'BERGEN', shops: 2 },
    { city: 'TROMSØ', shops: 1 },
  ]);
});

test('the ETLs: one from HOCON and YAML that publishes, and an incremental one in TypeScript', async () => {
  for (const id of ['vessels', 'long-vessels', 'vessels', 'long-vessels'])
    expect((await pipelines.runId(id)).state).toBe('succeeded');
  expect(
    await space.cells('(SELECT vessel_id, vessel_name, length_m, built FROM public.vessels)', 'ORDER BY 1'),
  ).toEqual([
    ['1', 'Havbris', '14.9', '1998-05-03'],
    ['2', 'Nordlys', '27.4', '2011-11-21'],
    ['3', 'Terna', null, null],
  ]);
  expect((await space.fields('harbour.vessels')).find(({ name }) => name === 'length_m').doc).toBe(
    'Length over all, in metres',
  );
  expect(await space.query('SELECT vessel_name FROM harbour.long_vessels')).toEqual([{ vessel_name: 'NORDLYS' }]);
});

test('the catalog, by its key; and a backup of the running server holds its database', async () => {
  const post = async (route, form, APIKEY = 'example-key') => {
    const body = new URLSearchParams({ pipeline_name: 'fish_sales', background: 'N', ...form });
    return (await fetch(`${space.url}/api/ai/run/${route}`, { method: 'POST', headers: { APIKEY }, body })).status;
  };
  expect(await post('setup', { drop_before_create: 'Y', initial_data: 'Y' })).toBe(200);
  expect(await post('data', { run_date: '2024-03-02' }, 'example-kez')).toBe(403);
  expect(await post('data', { run_date: '2024-03-02' })).toBe(200);

  const [archive, dataDir] = [join(temporaryFolder(), 'backup.tar'), pipelines.server.dataDir];
  expect(await lakegate(['backup', archive, '--data-dir', dataDir])).toMatchObject({ status: 0 });
  const restored = join(temporaryFolder(), 'restored');
  expect(await lakegate(['restore', archive, '--data-dir', restored])).toMatchObject({ status: 0 });
  const { server } = await ownPipelines({ dataDir: restored });
  expect(await outsideSql(runsDatabaseOf(server), 'SELECT shop, total FROM ai.ai_fish_sales ORDER BY 1')).toEqual([
    ['Havgodt', '14.75'],
    ['Kaia', '7.00'],
  ]);
});

test('the DAG, without a server', async () => {
  const { status, stderr } = await lakegate(
    ['pipeline', 'run', 'tides', '--date', '2024-02-28', '--data-dir', temporaryFolder()],
    { PIPELINES_DIR: EXAMPLES },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('task-postprocessing | Next on 2024-02-29')]);
});
