import type { Readable } from 'node:stream';
import { Committers, Identity, IdentitySettings } from '@lakegate/auth';
import { InputError, shown } from '@lakegate/errors';
import type { Environment } from '@lakegate/settings';
import type { DiskCache } from '../disk-cache.js';
import { Layout } from '../layout.js';
import { etagOf, RemoteStorage } from '../remote-storage.js';
import { byKey, unlessGone, type ByteRange, type ObjectRef, type StoredObject } from '../storage.js';
import { Accounts } from './accounts.js';
import { AzureSettings } from './azure-settings.js';
import { Blob, objectOf } from './blob.js';
import { copyBlob } from './copy-blob.js';
import { SasTokens } from './sas-tokens.js';
import { download, rangeOf, upload, uploadWhole } from './transfer.js';

const MOST_NAME_PARTS = 254;

export class AzureStorage extends RemoteStorage {
  /** Tables lie in Lakegate's own container, so one base serves them all. */
  readonly baseUri: string;
  private readonly accounts: Accounts;

  constructor(
    environment: Environment,
    cache: DiskCache,
    private readonly timeoutMs: number,
  ) {
    super(cache);
    const settings = new AzureSettings(environment);
    const committers = (): Committers => new Committers(new Identity(new IdentitySettings(environment)), environment);
    const tokens = settings.sasEndpoints && new SasTokens(settings.sasEndpoints, committers(), timeoutMs);
    this.accounts = new Accounts(settings, new Layout(environment), tokens);
    this.baseUri = this.accounts.own.uri;
  }

  override asUser<Result>(userName: string, work: () => Promise<Result>): Promise<Result> {
    return this.accounts.tokens?.asUser(userName, work) ?? work();
  }

  async list(prefix: string): Promise<StoredObject[]> {
    const folder = this.blob(prefix);
    const options = { prefix: folder.name || undefined, includeCopy: true, includeMetadata: true };
    const objects: StoredObject[] = [];
    let continuationToken: string | undefined;
    do {
      const page = await unlessGone(
        folder.askContainer('read', (container, limit) =>
          container
            .listBlobsFlat({ ...options, ...limit })
            .byPage({ continuationToken })
            .next(),
        ),
      );
      if (!page || page.done) break;
      for (const { name, properties, metadata } of page.value.segment.blobItems) {
        const found = objectOf(prefix + name.slice(folder.name.length), { ...properties, metadata });
        if (found) objects.push(found);
      }
      continuationToken = page.value.continuationToken;
    } while (continuationToken);
    return objects.sort(byKey);
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    return objectOf(key, await this.blob(key).properties());
  }

  async read({ key, version }: ObjectRef): Promise<Readable> {
    return download(this.blob(key), version);
  }

  async write(key: string, body: Readable | Buffer, { size }: { size?: number } = {}): Promise<void> {
    await upload(this.target(key), body, size);
  }

  async replace({ key, version }: ObjectRef, body: Buffer): Promise<void> {
    await uploadWhole(this.target(key), body, version ? { ifMatch: etagOf(version) } : { ifNoneMatch: '*' });
  }

  async copy({ key: sourceKey, version }: ObjectRef, key: string): Promise<StoredObject> {
    return copyBlob(this.blob(sourceKey), version, this.target(key), (source, copy) => this.compareBytes(source, copy));
  }

  async remove({ key, version }: ObjectRef): Promise<void> {
    // Azure refuses to delete a blob without its snapshots.
    const options = { conditions: { ifMatch: etagOf(version) }, deleteSnapshots: 'include' } as const;
    await unlessGone(this.blob(key).request('delete', (blob, limit) => blob.delete({ ...options, ...limit })));
  }

  protected async readRange({ key, version }: ObjectRef, [start, end]: ByteRange): Promise<Buffer> {
    return (await rangeOf(this.blob(key), start, version, end - start)).bytes;
  }

  /** Azure silently drops the dots that end a part of a name, so that one file could overwrite another. */
  private target(key: string): Blob {
    const blob = this.blob(key);
    const parts = blob.name.split('/');
    const dotted = parts.find((part) => part.endsWith('.'));
    if (!dotted && parts.length <= MOST_NAME_PARTS) return blob;
    const rule = dotted ? 'no name ends in a dot' : `a path has at most ${MOST_NAME_PARTS} parts`;
    throw InputError.of(
      'file-name',
      `${shown(dotted ?? parts.at(-1)!)} cannot be stored on Azure, where ${rule}. Rename it.`,
    );
  }

  private blob(key: string): Blob {
    // A URL resolves dot segments, which would lead out of the container.
    if (/^\/|(^|\/)\.\.?(\/|$)|\\/.test(key)) throw new Error(`${JSON.stringify(key)} is not a storage key.`);
    const { container, name } = this.accounts.locate(key);
    return new Blob(key, container, name, this.timeoutMs);
  }
}
