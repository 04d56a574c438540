import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { button, choose, csv, ends, expect, test } from './fixtures.mjs';

const confirm = async (page, name) => (
  await button(page, name).click(),
  button(page.getByRole('dialog'), name).click()
);

async function download(page, menu, format) {
  await page.getByRole('button', { name: menu }).click();
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: format, exact: true }).click(),
  ]);
  return readFileSync(await file.path(), 'utf8');
}

test('from a dropped file to a query', async ({ page, space }) => {
  await space.signIn(page);
  await page.getByRole('link', { name: 'Upload', exact: true }).click();
  const dataTransfer = await page.evaluateHandle(`{
    const transfer = new DataTransfer();
    transfer.items.add(new File(['id,postcode,code,big\\n1,00123,7,9007199254740993\\n2,24103,8,\\n2,24105,9,\\n'], 'Landings.csv'));
    transfer;
  }`);
  await page.getByText('Drop files or folders here').dispatchEvent('drop', { dataTransfer });
  await expect(page.getByRole('heading', { name: 'tables.landings' })).toBeVisible();
  await expect(page.getByLabel('Type of postcode').locator(':checked')).toHaveText('VARCHAR (as found)');
  await expect(page.getByText('00123 · 24103 · 24105')).toBeVisible();
  await page.getByLabel('Type of code').selectOption('VARCHAR');
  await page.getByRole('combobox', { name: 'Key' }).click();
  await page.getByRole('option', { name: 'id', exact: true }).click();
  await expect(page.getByText('merge by id')).toBeVisible();
  expect(await space.client.tables({ offset: 0, limit: 1 })).toMatchObject({ total: 0 });

  await button(page, 'Commit').click();
  await ends(page, 'succeeded');
  await expect(page.getByRole('list', { name: 'Stages' }).getByText('passed')).toHaveCount(6);
  await page.getByRole('link', { name: 'tables.landings' }).click();
  await page.getByRole('link', { name: 'Query' }).click();
  // The table's page shows the same cells, and stays until the editor has loaded.
  await expect(page.getByText('2 rows in')).toBeVisible();
  await expect(page.getByRole('columnheader')).toHaveText(['idBIGINT', 'postcodeVARCHAR', 'codeVARCHAR', 'bigBIGINT']);
  await expect(page.getByRole('cell')).toHaveText(['1', '00123', '7', '9007199254740993', '2', '24105', '9', 'null']);
  expect(await download(page, 'Download', 'CSV')).toContain('1,00123,7,9007199254740993');

  await page.getByRole('link', { name: 'Ingestions' }).click();
  await expect(page.getByRole('row')).toHaveCount(2);
  await space.commit('later', { 'a.csv': 'port,n\nKiel,1\n' });
  await expect(page.getByText('1 row into tables.later')).toBeVisible();
});

test('a folder keeps its shape, and a replacement asks first', async ({ page, space }, { outputDir }) => {
  const folder = join(outputDir, 'fleet');
  for (const path of ['boats/a.csv', 'crews/b.csv', '.git/c.csv']) {
    mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(join(folder, path), 'name,n\nx,1\n');
  }
  await space.signIn(page);
  await space.open(page, 'upload');
  await page.getByLabel('Folder', { exact: true }).setInputFiles(folder);
  await expect(page.getByRole('heading', { name: /^fleet\./ })).toHaveText(['fleet.boats', 'fleet.crews']);
  await button(page, 'Remove crews/b.csv').click();
  await page.getByLabel('Mode').selectOption('replace');
  await expect(page.getByText('1 row · replace')).toHaveCount(1);
  await confirm(page, 'Commit');
  await ends(page, 'succeeded');
  expect((await space.client.tables({ offset: 0, limit: 9 })).tables.map(({ name }) => name)).toEqual(['fleet.boats']);
});

test('an upload goes on from where it was cut off, also after a reload', async ({ page, space, server }, {
  outputDir,
}) => {
  // Passes requests on, and cuts a connection off whenever it has carried 2 MB more.
  const link = { cuts: 0, isOpen: true };
  const relay = createServer((near) => {
    const far = connect(new URL(server.url).port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from
        .on('error', () => {})
        .on('close', () => to.end())
        .pipe(to);
    near.on('data', () => {
      if (near.bytesRead < 2e6 || near.isPaused()) return;
      link.cuts++;
      near.unpipe(far);
      if (link.isOpen) near.destroy();
      else link.held = near;
    });
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const relayed = await page.context().newPage();
  relayed.on('dialog', (dialog) => dialog.accept());
  const origin = `http://127.0.0.1:${relay.address().port}`;
  await relayed.goto((await space.link()).replace(server.url, origin));
  await relayed.getByRole('link', { name: 'Upload', exact: true }).click();

  const path = join(outputDir, 'long.csv');
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(path, `id,text\n${Array.from({ length: 200_000 }, (_, id) => `${id},${'x'.repeat(30)}`).join('\n')}\n`);
  link.isOpen = false;
  await choose(relayed, path);
  await expect(relayed.getByRole('progressbar', { name: 'Upload progress' })).toBeVisible();
  await expect.poll(() => link.cuts).toBe(1);
  await relayed.reload();
  link.isOpen = true;
  link.held.destroy();
  await expect(relayed.getByText('The upload was interrupted')).toBeVisible();
  await choose(relayed, path);
  await expect(relayed.getByText('200,000 rows')).toBeVisible({ timeout: 60_000 });
  expect(link.cuts).toBeGreaterThan(1);
  await relayed.close();
  relay.close();
});

test('a rejection is shown in its row, and mended', async ({ page, space }) => {
  await space.commit('catches', { 'a.csv': 'port,kg\nKiel,1\n' });
  await space.commit('catches', { 'b.csv': 'port,kg\nOslo,2\nVigo,heavy\nHull,3,4\n' });
  await space.signIn(page);
  await space.open(page, 'ingestions?status=rejected');
  await page.getByRole('link', { name: 'catches' }).click();
  await expect(page.getByRole('row', { name: '3 Vigo heavy' }).locator('.bad-cell')).toHaveText('heavy');
  await expect(page.getByRole('row', { name: '4 Hull,3,4' })).toBeVisible();
  await expect(page.getByText(/b\.csv, line 3, column "kg": "heavy" .*BIGINT.*“Retype” and VARCHAR\.$/)).toBeVisible();
  await expect(page.getByText('choose “Set them aside” under “Bad rows”')).toBeVisible();

  await button(page, 'Mend').click();
  await expect(page.getByText('This would be rejected.')).toBeVisible();
  await expect(button(page, 'Commit')).toBeDisabled();
  await choose(page, csv('b.csv', 'port,kg', 'Oslo,2', 'Vigo,9', 'Hull,3,4'));
  await expect(page.getByText('1 bad row for')).toBeVisible();
  await page.getByLabel('Bad rows', { exact: true }).selectOption('quarantine');
  await button(page, 'Commit').click();
  await ends(page, 'succeeded');
  expect(await download(page, 'Rows set aside', 'CSV')).toContain('"Hull,3,4"');
  expect(await space.client.table('tables.catches')).toMatchObject({ rows: 3 });

  await confirm(page, 'Undo');
  await expect(page.getByText('Taken back from')).toBeVisible();
  expect(await space.client.table('tables.catches')).toMatchObject({ rows: 1 });
});

test('an operator pauses, cancels, resumes and retries', async ({ page, space }) => {
  await space.signIn(page);
  await space.open(page, 'operations');
  await confirm(page, 'Pause');
  await expect(button(page, 'Resume')).toBeVisible();
  const { id } = await space.start('held', { 'a.csv': 'port,n\nKiel,1\n' });
  await space.open(page, `ingestions/${id}`);
  await ends(page, 'paused');
  await confirm(page, 'Cancel');
  await space.open(page, 'operations');
  await button(page, 'Resume').click();
  await expect(button(page, 'Pause')).toBeVisible();
  await space.open(page, `ingestions/${id}`);
  await button(page, 'Retry').click();
  await ends(page, 'succeeded');
});

test('a dead letter leads to its ingestion, which is retried', async ({ page, space }) => {
  const id = await space.breakCommit('gear');
  await space.signIn(page);
  await space.open(page, 'operations');
  const letters = page.getByRole('table', { name: 'Dead letters' });
  await expect(letters).toContainText(/basic-metadata.*files\.json is missing/);
  await letters.getByRole('link', { name: id.slice(0, 8) }).click();
  await button(page, 'Retry').click();
  await ends(page, 'succeeded');
});

test('a stuck commit names the service that it waits for', async ({ page, space }) => {
  const ended = await space.commit('held', { 'a.csv': 'port,n\nKiel,1\n' });
  // Embedded, no service can be down alone, so this is the answer of a gateway whose converter is.
  const progress = { stage: 'conversion', state: 'stuck', since: ended.createdAt };
  const stuck = { ...ended, status: 'running', stages: ended.stages.slice(0, 4), tables: [], progress };
  await page.route(/\/ingestions\?/, (route) => route.fulfill({ json: [stuck] }));
  await page.route(`**/ingestions/${ended.id}`, (route) => route.fulfill({ json: stuck }));
  await space.signIn(page);
  await space.open(page, 'ingestions');
  await expect(page.getByRole('row', { name: 'held' })).toContainText('No word from the service converter');
  await page.getByRole('link', { name: 'held' }).click();
  await expect(page.getByRole('alert')).toContainText('Stuck at conversionNo word from the service converter');
});

test('a dataset’s metadata keeps every digit', async ({ page, space }) => {
  await space.commit('notes', { 'meta.json': '{"name": "notes", "serial": 12345678901234567891}', 'a.txt': 'text' });
  await space.signIn(page);
  await space.open(page, 'dataset?name=notes');
  await expect(page.getByText('"serial": 12345678901234567891')).toBeVisible();
});

test('a pipeline runs with live states and a log', async ({ page, home, server }) => {
  const gate = join(server.pipelines, '.gate');
  const tasks = {
    wait: { type: 'bash', command: `echo 'hello <b>there</b>'; until [ -e ${gate} ]; do sleep 0.1; done` },
    count: { type: 'sql', after: 'wait', table: 'made.counts', sql: 'SELECT 1 AS one' },
  };
  writeFileSync(join(server.pipelines, 'gated.yaml'), JSON.stringify({ tasks }));
  await home.signIn(page);
  await page.getByRole('link', { name: 'Pipelines', exact: true }).click();
  await page.getByRole('link', { name: 'gated' }).click();
  await button(page, 'Run').click();
  const graph = page.getByRole('group', { name: 'Task graph' });
  await expect(graph).toContainText(/bash · running.*sql · pending/);
  await expect(page.getByRole('log')).toContainText('hello <b>there</b>');
  writeFileSync(gate, '');
  await expect(graph).toContainText(/bash · succeeded.*sql · succeeded/);
  await graph.getByRole('button', { name: /count/ }).click();
  await expect(page.getByRole('log')).toHaveText(/^── count\s+Ingestion .* succeeded/);
  await expect(page.getByRole('table', { name: 'Runs' })).toContainText('succeeded');
});

test('by keyboard alone: search, open a table, complete and run a large query', async ({ page, space }) => {
  await space.commit('boats', { 'a.csv': 'name,tonnage\nAnna,12\n' });
  await space.commit('crews', { 'a.csv': 'name,age\nBo,40\n' });
  await space.signIn(page);
  const { keyboard } = page;
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; presses < 40 && !(await target.evaluate((element) => element.matches(':focus'))); presses++)
      await keyboard.press('Tab');
    await expect(target).toBeFocused();
  }
  await tabTo(page.getByRole('searchbox'));
  await keyboard.type('tonn');
  await expect(page.getByText('Columns: tonnage')).toBeVisible();
  await expect(page.getByRole('link', { name: 'tables.crews' })).toHaveCount(0);
  await tabTo(page.getByRole('link', { name: 'tables.boats' }));
  await keyboard.press('Enter');
  await tabTo(page.getByRole('tab', { name: 'Rows' }));
  await keyboard.press('ArrowRight');
  await expect(page.getByRole('columnheader', { name: 'Nulls' })).toBeVisible();

  await tabTo(page.getByRole('link', { name: 'SQL' }));
  await keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: 'SQL' })).toBeFocused();
  const complete = async (start, word) => {
    await keyboard.type(start);
    await expect(async () => {
      await keyboard.press('Control+Space');
      await expect(page.getByRole('option', { name: word, selected: true })).toBeVisible({ timeout: 500 });
    }).toPass();
    // The editor ignores a key that comes just as the list opens.
    await page.waitForTimeout(150);
    await keyboard.press('Enter');
  };
  await complete('FROM range(300000), tables.bo', 'boats');
  await complete(' SELECT range, tonn', 'tonnage');
  await keyboard.press('Control+Enter');
  await expect(page.getByText('The first 100,000 rows')).toBeVisible();
  await tabTo(page.getByRole('table', { name: 'Result' }));
  await keyboard.press('End');
  await expect(page.locator('[aria-rowindex="100001"]')).toContainText('12');
  expect(await page.getByRole('row').count()).toBeLessThan(100);
});
