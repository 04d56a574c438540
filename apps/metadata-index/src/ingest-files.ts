import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Notice } from '@lakegate/errors';
import { datasetKey, rootDir, type Dataset } from '@lakegate/events';
import { INGEST_FILE, keepOriginal, Layout, Storage, type StoredObject } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { v5 as uuidFromName } from 'uuid';
import { z } from 'zod';
import { Documents } from './documents.js';

const LARGEST_BYTES = 1 << 16;

const ingestFile = z.object({
  organization: z.string(),
  space: z.string(),
  rootdir: rootDir,
  docid: z
    .string()
    .regex(/^[!-~]{1,255}$/)
    .nullable(),
});
type IngestFile = z.infer<typeof ingestFile>;

/**
 * `ingest.json`, which names a dataset's document. Admission moves none that was uploaded, so those in main storage
 * come from Lakegate or from the ingest that it replaces.
 */
@Injectable()
export class IngestFiles {
  constructor(
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly documents: Documents,
  ) {}

  /** Settles the id before anything carries it, so that no crash and no race can make a second document. */
  async settleId(dataset: Dataset, objects: StoredObject[]): Promise<{ id: string; notices: Notice[] }> {
    const main = this.layout.main(dataset);
    const notices: Notice[] = [];
    let id = await this.documents.idOf(dataset);
    if (id) return { id, notices };

    const depthOf = ({ key }: StoredObject): number => key.split('/').length;
    const found = objects.filter(({ key }) => posix.basename(key) === INGEST_FILE);
    for (const object of found.sort((a, b) => depthOf(a) - depthOf(b) || b.modifiedAt - a.modifiedAt)) {
      const passOver = (cause: string): void =>
        void notices.push({ message: `${object.key.slice(main.length)} in main storage was not adopted: ${cause}.` });
      const file = await this.read(object);
      if (!file) passOver('it is damaged');
      else if (file.docid === null || this.isNested(dataset, file, object)) continue;
      else if (await this.isForeign(dataset, file, object)) passOver('it belongs to another dataset');
      else {
        const adopted: string | undefined = id;
        id ??= await this.documents.reserve(dataset, file.docid);
        if (id !== file.docid) passOver(adopted ? 'another one was' : 'another dataset has its id');
      }
    }
    // Derived from the name, so that it stays the same even if the database and the file are both lost.
    id ??= await this.documents.reserve(dataset, uuidFromName(`lakegate:${datasetKey(dataset)}`, uuidFromName.URL));
    id ??= await this.documents.reserve(dataset, randomUUID());
    return { id: id!, notices };
  }

  /** Compares with the stored file, and returns the write. */
  async prepare(
    dataset: Dataset,
    objects: StoredObject[],
    userid: string,
    docid: string,
  ): Promise<() => Promise<void>> {
    const { organization, space, rootDir: rootdir } = dataset;
    const key = this.layout.main(dataset) + INGEST_FILE;
    const content = Buffer.from(JSON.stringify({ organization, space, rootdir, userid, docid }, undefined, 4));
    const stored = objects.find((object) => object.key === key);
    const isSame = stored?.size === content.length && (await this.storage.readText(stored)) === content.toString();
    return async () => {
      if (isSame) return;
      if (stored) await keepOriginal(this.storage, this.layout, dataset, INGEST_FILE, stored.version);
      await this.storage.write(key, content);
    };
  }

  private async read(object: StoredObject): Promise<IngestFile | undefined> {
    if (object.size > LARGEST_BYTES) return undefined;
    const text = await this.storage.readText(object);
    try {
      return ingestFile.parse(JSON.parse(text));
    } catch {
      return undefined;
    }
  }

  /** Whether it is the file of a dataset inside this one. */
  private isNested(dataset: Dataset, { rootdir }: IngestFile, { key }: StoredObject): boolean {
    return (
      rootdir.startsWith(`${dataset.rootDir}/`) && key.startsWith(this.layout.main({ ...dataset, rootDir: rootdir }))
    );
  }

  /** A file that names a folder which has none of its own came with a renamed dataset, and is not foreign. */
  private async isForeign(dataset: Dataset, file: IngestFile, { key }: StoredObject): Promise<boolean> {
    if (file.organization !== dataset.organization || file.space !== dataset.space) return true;
    if (file.rootdir === dataset.rootDir) return false;
    const named = this.layout.main({ ...dataset, rootDir: file.rootdir });
    return key.startsWith(named) || (await this.storage.stat(named + INGEST_FILE)) !== undefined;
  }
}
