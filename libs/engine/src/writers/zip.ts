import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { constants, crc32, deflateRaw, deflateRawSync } from 'node:zlib';
import type { ZipInputFile } from 'fflate';

/** Of an entry in a zip without the 64-bit extension. */
export const MOST_ENTRY_BYTES = 2 ** 32 - 2;
const DEFLATED = 8;
const CHUNK_BYTES = 2 << 20;
const THREADS = 4;

// A chunk that ends in such a flush can be followed by one that was packed apart from it.
const pack = (chunk: Buffer): Promise<Buffer> =>
  promisify(deflateRaw)(chunk, { level: 1, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CHUNK_BYTES / 4 });

/**
 * Zips small texts and one large file. The library only frames the entries: zlib packs and sums the large one, on
 * several threads, where the zip libraries use one and sum in JavaScript.
 */
export async function writeZip(
  target: string,
  texts: Record<string, string>,
  large: { name: string; path: string },
): Promise<void> {
  const [{ Zip, ZipDeflate }, { pMapIterable }] = await Promise.all([import('fflate'), import('p-map')]);
  const framed: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    framed.push(bytes);
  });
  for (const [name, text] of Object.entries(texts)) {
    const small = new ZipDeflate(name);
    zip.add(small);
    small.push(Buffer.from(text), true);
  }
  const entry: ZipInputFile = { filename: large.name, compression: DEFLATED, size: 0, crc: 0 };
  zip.add(entry);

  async function* summed(): AsyncGenerator<Buffer> {
    for await (const chunk of createReadStream(large.path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
      [entry.size, entry.crc] = [entry.size + chunk.length, crc32(chunk, entry.crc)];
      yield chunk;
    }
  }
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const packed of pMapIterable(summed(), pack, { concurrency: THREADS })) {
      entry.ondata!(null, packed as Uint8Array<ArrayBuffer>, false);
      yield* framed.splice(0);
    }
    entry.ondata!(null, deflateRawSync(''), true);
    zip.end();
    yield* framed;
  }
  await pipeline(bytes, createWriteStream(target));
}
