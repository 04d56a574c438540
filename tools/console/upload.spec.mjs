import { button, choose, csv, ends, expect, test } from './fixtures.mjs';

test.beforeEach(async ({ page, space }) => {
  await space.signIn(page);
  await space.open(page, 'upload');
});

test('a messy file and next month’s reach one table, which is then retyped', async ({ page, space }) => {
  await choose(page, csv('March.csv', 'code,day,kg', '1,01/03/2024,2', 'Total,,2', 'Weighed wet'));
  await page.getByLabel('Footer starts with').fill('Total');
  await expect(page.getByText(/Set "Date order: day first" or .* under “How to read”/)).toBeVisible();
  await expect(page.getByText('README.txt')).toHaveCount(0);
  await page.getByLabel('Date order').selectOption('month first');
  await expect(page.getByLabel('Type of day').locator(':checked')).toHaveText('DATE (as found)');
  await button(page, 'Commit').click();
  await ends(page, 'succeeded');

  await space.open(page, 'upload');
  await choose(page, csv('April.csv', 'code,day,kg', '2,01/04/2024,3'));
  await button(page, 'Load into tables.march').click();
  await expect(page.getByText('existing table · 1 row')).toBeVisible();
  await expect(page.getByLabel('Date order').locator(':checked')).toHaveText('month first (in force)');
  await expect(page.getByLabel('Footer starts with')).toHaveAttribute('placeholder', 'Total (in force)');
  await button(page, 'Commit').click();
  await ends(page, 'succeeded');

  await page.getByRole('link', { name: 'tables.march' }).click();
  await button(page, 'Retype').click();
  await page.getByLabel('New type').selectOption('VARCHAR');
  await page.getByLabel('Date order').selectOption('day first');
  await button(page, 'Build again').click();
  await ends(page, 'succeeded');
  await page.getByRole('link', { name: 'tables.march' }).click();
  await expect(page.getByRole('columnheader')).toHaveText(['codeVARCHAR', 'dayDATE', 'kgBIGINT']);
  await expect(page.getByRole('cell')).toHaveText(['1', '2024-03-01', '2', '2', '2024-04-01', '3']);
});

test('a type can be taken back after its column has gone', async ({ page }) => {
  await choose(page, csv('a.csv', 'kode,port', '1,Kiel'));
  await page.getByLabel('Type of kode').selectOption('VARCHAR');
  await choose(page, csv('a.csv', 'code,port', '12,Kiel'));
  await expect(page.getByText('This would be rejected.')).toBeVisible();
  await button(page, 'Take back VARCHAR for kode').press('Enter');
  await expect(button(page, 'Commit')).toBeEnabled();
});

test('files that the server has lost are not left out of a commit unseen', async ({ page, space }) => {
  const sent = page.waitForRequest((request) => request.method() === 'PUT');
  await choose(page, [csv('a.csv', 'port', 'Kiel'), csv('b.csv', 'port', 'Oslo')]);
  await expect(button(page, 'Commit')).toBeEnabled();
  const request = await sent;
  const headers = { authorization: request.headers().authorization };
  expect((await fetch(request.url(), { method: 'DELETE', headers })).ok).toBe(true);

  await button(page, 'Commit').click();
  await expect(page.getByText('The server no longer has it')).toHaveCount(1);
  expect(await space.client.tables({ offset: 0, limit: 1 })).toMatchObject({ total: 0 });
});

test('a slow removal does not take out the file that was added after it', async ({ page }) => {
  await choose(page, [csv('a.csv', 'port', 'Kiel'), csv('b.csv', 'port', 'Oslo')]);
  await expect(button(page, 'Commit')).toBeEnabled();
  const held = [];
  await page.route(/\/files\?/, (route) =>
    route.request().method() === 'DELETE' && held.length === 0 ? held.push(route) : route.continue(),
  );
  await button(page, 'Remove b.csv').click();
  await expect(button(page, 'Commit')).toBeHidden();
  await choose(page, csv('b.csv', 'port', 'Oslo', 'Vigo'));
  await held[0].continue();
  await expect(page.getByText('new table · 3 rows')).toBeVisible();
});

test('a duplicated tab starts a draft of its own', async ({ page }) => {
  await choose(page, csv('a.csv', 'port', 'Kiel'));
  await expect(button(page, 'Commit')).toBeEnabled();
  await page.reload();
  await expect(button(page, 'Commit')).toBeEnabled();
  const [twin] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open(location.href)')]);
  await expect(twin.getByText('Drop files or folders here')).toBeVisible();
});

test('a commit whose answer was lost is sent again, and loads once', async ({ page, space }) => {
  await choose(page, csv('a.csv', 'port', 'Kiel'));
  await expect(button(page, 'Commit')).toBeEnabled();
  await page.route(/\/commit$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Commit').click();
  await expect(page.getByText('The server cannot be reached.')).toBeVisible();
  await button(page, 'Commit').press('Enter');
  await ends(page, 'succeeded');
  expect(await space.client.ingestions({ dryRuns: 'false' })).toHaveLength(1);
});
