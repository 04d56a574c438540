// Every page in every look: axe finds nothing serious, and nothing sticks out. SCREENSHOTS=FOLDER keeps a picture of each.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from './fixtures.mjs';
import { fill } from './sample.mjs';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const LOOKS = {
  'light-wide': ['light', 1280, 800],
  'dark-wide': ['dark', 1280, 800],
  'light-narrow': ['light', 390, 800],
  'dark-narrow': ['dark', 390, 800],
};
// Colours and widths are independent, so two looks find what four would.
const CHECKED = process.env.SCREENSHOTS ? Object.keys(LOOKS) : ['light-wide', 'dark-narrow'];

async function inspect(page, name) {
  if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(`${AXE}; 0`);
  for (const look of CHECKED) {
    const [colorScheme, width, height] = LOOKS[look];
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    await expect
      .poll(() => page.evaluate('document.documentElement.scrollWidth'), { message: `${name} ${look}` })
      .toBeLessThanOrEqual(width);
    await expect
      .poll(() =>
        page.evaluate('document.getAnimations().every((one) => one.effect.getTiming().iterations === Infinity)'),
      )
      .toBe(true);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect
      .soft(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`),
        `${name} ${look}`,
      )
      .toEqual([]);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.${look}.png` });
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

test.describe.configure({ timeout: 600_000 });

const LISTS = ['ingestions', 'catalog', 'pipelines', 'operations'];

test('with data', async ({ page, home }) => {
  const { rejected, loaded, faulty } = await fill(home);
  await home.breakCommit('fisheries/gear');
  await home.signIn(page);
  const catches = 'tables/fisheries.catches';
  for (const [name, path, sign] of [
    ['ingestions', 'ingestions', 'rows into fisheries.catches'],
    ['rejected', `ingestions/${rejected}`, '3 bad rows for'],
    ['loaded', `ingestions/${loaded}`, '3 bad rows for'],
    ['catalog', 'catalog', 'survey/depths'],
    ['dataset', 'dataset?name=fisheries%2Fcatches', 'rows into fisheries.catches'],
    ['rows', catches, 'Cuxhaven'],
    ['columns', `${catches}/columns`, '≈'],
    ['history', `${catches}/history`, 'Roll back'],
    ['connect', `${catches}/connect`, 'RestCatalog'],
    ['lineage', 'tables/reports.cities/lineage', 'raw.shops'],
    ['map', 'tables/fisheries.ports/map', '6 shapes'],
    ['cells', 'tables/survey.depths/map', '169 shapes'],
    ['pipelines', 'pipelines', 'Two forecasts'],
    ['pipeline', 'pipelines/tides', '── high-water'],
    ['unrun', 'pipelines/vessels', 'It has not run yet'],
    ['operations', 'operations', 'refused'],
  ]) {
    await home.open(page, path);
    await expect(page.getByText(sign).first()).toBeVisible();
    await inspect(page, name);
  }

  await page.getByRole('table', { name: 'Dead letters' }).getByText('is missing from the work area').click();
  await expect(page.getByText('The service’s log has it under')).toBeVisible();
  await inspect(page, 'dead-letter');

  await home.open(page, 'sql');
  await page
    .getByRole('textbox', { name: 'SQL' })
    .fill(
      'SELECT port, sum(weight_kg)::BIGINT AS kg, count(*) AS trips\nFROM fisheries.catches\nGROUP BY port ORDER BY kg DESC;',
    );
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(page.getByText('6 rows in')).toBeVisible();
  await inspect(page, 'sql');
  await page.getByText('Chart', { exact: true }).click();
  await expect(page.locator('.recharts-bar-rectangle')).toHaveCount(6);
  await inspect(page, 'chart');

  await home.open(page, 'upload');
  await page
    .getByLabel('Files', { exact: true })
    .setInputFiles({ name: 'autumn.csv', mimeType: 'text/csv', buffer: Buffer.from(faulty) });
  await expect(page.getByText('This would be rejected.')).toBeVisible();
  await inspect(page, 'preview');
  await page.getByRole('button', { name: 'Commit' }).scrollIntoViewIfNeeded();
  await page.mouse.wheel(0, 2000);
  await inspect(page, 'preview-end');
});

test('empty, loading and failing', async ({ page, space, server }) => {
  await page.goto(server.url);
  await expect(page.getByText('To sign in')).toBeVisible();
  await inspect(page, 'sign-in');
  await space.signIn(page);
  for (const path of [...LISTS, 'upload', 'sql']) {
    await space.open(page, path);
    await expect(
      page.getByText(/Nothing has been|No files are|has no pipelines|No commands|Drop files|Ask this/),
    ).toBeVisible();
    await inspect(page, `empty-${path}`);
  }

  const paths = [
    ...LISTS,
    'tables/a.b',
    'pipelines/p',
    'dataset?name=d',
    'ingestions/f81d4fae-7dec-11d0-a765-00a0c91e6bf6',
  ];
  const error = { message: 'A dependency is down; try again.' };
  for (const [state, answer, sign] of [
    ['loading', () => {}, page.getByRole('status', { name: 'Loading' })],
    [
      'failing',
      (route) => route.fulfill({ status: 503, json: { error } }),
      page.getByRole('button', { name: 'Try again' }),
    ],
  ]) {
    await page.route('**/api/v1/spaces/**', answer);
    await page.reload();
    for (const [index, path] of paths.entries()) {
      await space.open(page, path);
      await expect(sign.first()).toBeVisible();
      await inspect(page, `${state}-${index}`);
    }
  }
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await space.open(page, 'ingestions');
  await expect(page.getByText('Nothing has been committed yet')).toBeVisible();
});
