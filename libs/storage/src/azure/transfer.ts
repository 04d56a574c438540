// Bytes travel in blocks, one request each, so that every request has a time limit and a SAS that is still valid.
import { createHash, randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { BlobRequestConditions } from '@azure/storage-blob';
import { codeOf } from '@lakegate/errors';
import { pMapIterable } from 'p-map';
import { etagOf, partBytes } from '../remote-storage.js';
import { ObjectGoneError } from '../storage.js';
import { objectOf, type Blob } from './blob.js';

const BLOCK_BYTES = 8 << 20;
const MOST_BLOCKS = 50_000;
const BLOCKS_AT_A_TIME = { concurrency: 4 };

interface Range {
  bytes: Buffer;
  version: string;
  total: number;
}

export async function download(blob: Blob, version: string | undefined): Promise<Readable> {
  const first = await rangeOf(blob, 0, version).catch(async (error: unknown) => {
    // An empty blob has no first byte.
    if (codeOf(error) !== 'InvalidRange') throw error;
    return rangeOf(blob, undefined, version);
  });
  const starts = [];
  for (let start = first.bytes.length; start < first.total; start += BLOCK_BYTES) starts.push(start);
  const rest = pMapIterable(starts, (start) => rangeOf(blob, start, first.version), BLOCKS_AT_A_TIME);
  async function* blocks(): AsyncGenerator<Buffer> {
    yield first.bytes;
    for await (const { bytes } of rest) yield bytes;
  }
  return Readable.from(blocks(), { objectMode: false });
}

export function rangeOf(
  blob: Blob,
  start: number | undefined,
  version: string | undefined,
  length = BLOCK_BYTES,
): Promise<Range> {
  return blob.request('read', async (client, limit) => {
    const options = { ...limit, conditions: { ifMatch: etagOf(version) } };
    const response = await client.download(start, start === undefined ? undefined : length, options);
    const body = response.readableStreamBody as Readable;
    const bytes = Buffer.concat(await body.toArray({ signal: limit.abortSignal }));
    const found = objectOf(blob.key, response);
    if (!found) throw new ObjectGoneError(blob.key);
    return { bytes, version: found.version, total: Number(response.contentRange?.split('/')[1] ?? bytes.length) };
  });
}

export async function uploadWhole(blob: Blob, bytes: Buffer, conditions?: BlobRequestConditions): Promise<void> {
  const options = { conditions, blobHTTPHeaders: { blobContentMD5: md5(bytes) } };
  await blob.request('write', (client, limit) => client.upload(bytes, bytes.length, { ...limit, ...options }));
}

/** The blob changes only with the last request. Azure checks each block's MD5, and keeps that of the whole. */
export async function upload(blob: Blob, body: Readable | Buffer, size = 0): Promise<void> {
  const blockBytes = partBytes(size, BLOCK_BYTES, MOST_BLOCKS);
  const blocks = blocksOf(Buffer.isBuffer(body) ? [body] : body, blockBytes);
  const first = (await blocks.next()).value ?? Buffer.alloc(0);
  if (first.length < blockBytes) return uploadWhole(blob, first);

  const whole = createHash('md5');
  async function* all(): AsyncGenerator<Buffer> {
    whole.update(first);
    yield first;
    for await (const block of blocks) {
      whole.update(block);
      yield block;
    }
  }
  const stage = async (block: Buffer): Promise<string> => {
    // Random, so that two writers of one blob never commit each other's blocks.
    const id = btoa(randomUUID());
    const transactionalContentMD5 = md5(block);
    await blob.request('write', (client, limit) =>
      client.stageBlock(id, block, block.length, { ...limit, transactionalContentMD5 }),
    );
    return id;
  };
  const ids: string[] = [];
  for await (const id of pMapIterable(all(), stage, BLOCKS_AT_A_TIME)) ids.push(id);
  const blobHTTPHeaders = { blobContentMD5: whole.digest() };
  await blob.request('write', (client, limit) => client.commitBlockList(ids, { ...limit, blobHTTPHeaders }));
}

/** Only the last block is shorter. */
async function* blocksOf(
  chunks: Buffer[] | AsyncIterable<Buffer | string>,
  bytes: number,
): AsyncGenerator<Buffer, undefined> {
  let [held, length] = [[] as Buffer[], 0];
  for await (const chunk of chunks) {
    held.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
    length += held.at(-1)!.length;
    if (length < bytes) continue;
    let rest = Buffer.concat(held);
    for (; rest.length >= bytes; rest = rest.subarray(bytes)) yield rest.subarray(0, bytes);
    [held, length] = [[rest], rest.length];
  }
  if (length > 0) yield Buffer.concat(held);
}

function md5(bytes: Buffer): Buffer {
  return createHash('md5').update(bytes).digest();
}
