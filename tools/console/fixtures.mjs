// An embedded server with the example pipelines, and pages that may break no rule of the content security policy.
import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { test as base, expect } from '@playwright/test';
import { BIN, clientOf, startEmbedded } from '../embedded-server.mjs';
import { Supervisor } from '../stack/supervisor.mjs';

export { expect };

export const csv = (name, ...lines) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(`${lines.join('\n')}\n`) });

export const choose = (page, files) => page.getByLabel('Files', { exact: true }).setInputFiles(files);
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const ends = (page, state) => expect(page.getByRole('status').filter({ hasText: state })).toBeVisible();

class Space {
  constructor(server, organization, space) {
    Object.assign(this, { server, organization, space, client: clientOf(server, { organization, space }) });
  }

  async link(role = 'trustee') {
    const where = ['--data-dir', this.server.dataDir, '--org', this.organization, '--space', this.space];
    return (await promisify(execFile)(process.execPath, [BIN, 'console', ...where, '--role', role])).stdout.trim();
  }

  async signIn(page, role) {
    await page.goto('about:blank');
    await page.goto(await this.link(role));
    await expect(page.getByRole('heading', { name: 'Catalog' })).toBeVisible();
  }

  open(page, path) {
    return page.goto(`${this.server.url}/#/${this.organization}/${this.space}/${path}`);
  }

  async start(dataset, files, options = {}) {
    const id = randomUUID();
    for (const [path, content] of Object.entries(files))
      await this.client.upload(id, path, Readable.from([Buffer.from(content)]));
    return this.client.commit(id, dataset, options);
  }

  /** Makes a dead letter: a commit's list of files goes missing while it waits. Returns the ingestion's id. */
  async breakCommit(dataset) {
    await this.client.command({ command: 'pause' });
    const { id } = await this.start(dataset, { 'a.csv': 'port,n\nKiel,1\n' });
    await expect.poll(async () => (await this.client.ingestion(id)).stages.length).toBe(1);
    const storage = join(this.server.dataDir, 'storage');
    const list = readdirSync(storage, { recursive: true }).find((path) => path.endsWith(`${id}/files.json`));
    rmSync(join(storage, list));
    await this.client.command({ command: 'resume' });
    await this.client.ingestion(id, 60);
    return id;
  }

  async commit(...commit) {
    return this.client.ingestion((await this.start(...commit)).id, 60);
  }
}

export const test = base.extend({
  server: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), 'lakegate-console-'));
      const [supervisor, dataDir] = [new Supervisor(join(folder, 'logs')), join(folder, 'data')];
      const pipelines = join(folder, 'pipelines');
      cpSync('examples/pipelines', pipelines, { recursive: true });
      await use({
        ...(await startEmbedded(supervisor, 'lakegate', dataDir, { PIPELINES_DIR: pipelines })),
        dataDir,
        pipelines,
      });
      await supervisor.stop();
      rmSync(folder, { recursive: true });
    },
    { scope: 'worker' },
  ],
  space: ({ server }, use) => use(new Space(server, 'acme', `s${randomBytes(4).toString('hex')}`)),
  /** The space that has the pipelines. */
  home: [({ server }, use) => use(new Space(server, 'local', 'default')), { scope: 'worker' }],

  async page({ page, server }, use) {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on(
      'request',
      (request) =>
        /^https?:/.test(request.url()) && !request.url().startsWith(server.url) && faults.push(request.url()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});
