import { setTimeout as sleep } from 'node:timers/promises';
import type { BlobGetPropertiesResponse as Properties } from '@azure/storage-blob';
import { codeOf } from '@lakegate/errors';
import { ObjectGoneError, unlessGone, type ObjectRef, type StoredObject } from '../storage.js';
import { badCopy, verifyCopy, type Fingerprint } from '../verify-copy.js';
import { objectOf, type Blob } from './blob.js';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** Azure copies by itself, at any size and between accounts. It may accept a copy and fail it later. */
export async function copyBlob(
  source: Blob,
  version: string | undefined,
  target: Blob,
  compareBytes: (source: ObjectRef, copy: ObjectRef) => Promise<void>,
): Promise<StoredObject> {
  const original = await current(source, version);
  const copyId = await unlessGone(start(source, original.etag, target));
  const copy = copyId ? await outcome(target, copyId) : undefined;
  if (!copy || copy.copyId !== copyId || copy.copyStatus !== 'success') {
    // A change of the source fails the copy too, and then no further try can help.
    await current(source, objectOf(source.key, original)!.version);
    const fault =
      copy && copy.copyId === copyId ? `ended as ${copy.copyStatus}` : 'was refused, or overwritten at once';
    throw badCopy(source.key, copy?.copyStatusDescription ? `${fault} (${copy.copyStatusDescription})` : fault);
  }
  const isVerified = verifyCopy(source.key, fingerprintOf(original), fingerprintOf(copy));
  const exposesSas = source.container.sharesItsSas && target.container.sharesItsSas;
  const stored = objectOf(target.key, exposesSas ? await forgetSource(target, copy) : copy)!;
  if (!isVerified) await compareBytes(objectOf(source.key, original)!, stored);
  return stored;
}

async function current(blob: Blob, version: string | undefined): Promise<Properties> {
  const properties = await blob.properties();
  const found = objectOf(blob.key, properties);
  if (!found || (version && found.version !== version)) throw new ObjectGoneError(blob.key);
  return properties!;
}

async function start(source: Blob, etag: string | undefined, target: Blob): Promise<string | undefined> {
  const send = (): Promise<string | undefined> =>
    target.request(
      'write',
      async (client, limit) => {
        const url = await source.container.readableUrl(source.name);
        // The SDK's own polling would go on with the SAS that it began with.
        const poller = await client.beginCopyFromURL(url, { ...limit, sourceConditions: { ifMatch: etag } });
        return (poller.getOperationState() as { copyId?: string }).copyId;
      },
      source,
    );
  return send().catch(async (error: unknown) => {
    if (codeOf(error) !== 'PendingCopyOperation') throw error;
    // A worker died while it waited for this one.
    await abort(target, (await target.properties())?.copyId);
    return send();
  });
}

/** A copy may take any time, as long as it advances. */
async function outcome(target: Blob, copyId: string): Promise<Properties | undefined> {
  let [progress, advancedAt] = ['', Date.now()];
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const properties = await target.properties();
    if (properties?.copyId !== copyId || properties.copyStatus !== 'pending') return properties;
    const { copyProgress = '' } = properties;
    if (copyProgress !== progress) [progress, advancedAt] = [copyProgress, Date.now()];
    if (Date.now() - advancedAt > target.timeoutMs) {
      await abort(target, copyId);
      return { ...properties, copyStatus: 'aborted', copyStatusDescription: `it stalled at ${progress} bytes` };
    }
    await sleep(pause);
  }
}

async function abort(target: Blob, copyId = ''): Promise<void> {
  await target
    .request('write', (client, limit) => client.abortCopyFromURL(copyId, limit))
    .catch((error: unknown) => {
      if (codeOf(error) !== 'NoPendingCopyOperation') throw error;
    });
}

/**
 * Until its properties are set, a copy shows its readers the source's URL, and with it a SAS for the whole
 * loading zone.
 */
async function forgetSource(target: Blob, copy: Properties): Promise<Properties> {
  const headers = {
    blobCacheControl: copy.cacheControl,
    blobContentDisposition: copy.contentDisposition,
    blobContentEncoding: copy.contentEncoding,
    blobContentLanguage: copy.contentLanguage,
    blobContentMD5: copy.contentMD5,
    blobContentType: copy.contentType,
  };
  const conditions = { ifMatch: copy.etag };
  const changed = await unlessGone(
    target.request('write', (client, limit) => client.setHTTPHeaders(headers, { ...limit, conditions })),
  );
  if (!changed) throw badCopy(target.key, 'was overwritten at once');
  return { ...copy, etag: changed.etag, lastModified: changed.lastModified };
}

function fingerprintOf({ contentLength = 0, contentMD5 }: Properties): Fingerprint {
  return { size: contentLength, checksums: { MD5: contentMD5 && Buffer.from(contentMD5).toString('hex') } };
}
