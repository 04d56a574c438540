import { createReadStream, readFileSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import pMap from 'p-map';
import type { LakegateClient } from './client.js';
import type { LocalFile } from './local-files.js';

const SMALL_BYTES = 1 << 20;
// Below the gateway's limits, and little to send again after a lost connection.
const [BUNDLED_BYTES, BUNDLED_FILES] = [4 << 20, 250];

function changed(path: string): Error {
  return new Error(`${path} changed during its upload, so nothing was committed. Try again once it is written.`);
}

/** Small files go in bundles, and each other in a request that can resume. */
export async function uploadFiles(
  client: LakegateClient,
  id: string,
  files: LocalFile[],
  onProgress?: (sent: string) => void,
): Promise<void> {
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let [sent, done] = [0, 0];
  const count = (bytes: number, whole = 0): void => {
    [sent, done] = [sent + bytes, done + whole];
    onProgress?.(`${megabytes(sent)} of ${megabytes(total)} MB, ${done} of ${files.length} files`);
  };
  const small = files.filter(({ size }) => size <= SMALL_BYTES);
  const bundled = new Set(small.length > 4 ? small : []);
  const sendings = files.flatMap((file) => (bundled.has(file) ? [] : () => sendAlone(client, id, file, count)));
  for (const bundle of bundlesOf(bundled)) sendings.push(() => sendBundle(client, id, bundle, count));
  await pMap(sendings, (send) => send(), { concurrency: 8 });
}

function bundlesOf(files: Iterable<LocalFile>): LocalFile[][] {
  const bundles: LocalFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    if (bytes + file.size > BUNDLED_BYTES || bundles.at(-1)!.length === BUNDLED_FILES) {
      bundles.push([]);
      bytes = 0;
    }
    bundles.at(-1)!.push(file);
    bytes += file.size;
  }
  return bundles;
}

type Count = (bytes: number, wholeFiles?: number) => void;

async function sendBundle(client: LakegateClient, id: string, files: LocalFile[], count: Count): Promise<void> {
  const contents = files.map(({ path, location, size }): [string, Buffer] => {
    const content = readFileSync(location);
    if (content.length !== size) throw changed(path);
    return [path, content];
  });
  await client.uploadBundle(id, new Map(contents));
  for (const { size } of files) count(size, 1);
}

async function sendAlone(
  client: LakegateClient,
  id: string,
  { path, location, size }: LocalFile,
  count: Count,
): Promise<void> {
  const { mtimeMs } = statSync(location);
  // Otherwise the server could get the pieces of two versions.
  const requireUnchanged = (): void => {
    const now = statSync(location);
    if (now.size !== size || now.mtimeMs !== mtimeMs) throw changed(path);
  };
  let position = 0;
  const moveTo = (next: number): void => (count(next - position), void (position = next));
  const open = (start: number): Readable => {
    requireUnchanged();
    moveTo(start);
    if (start === size) return Readable.from([]);
    const content = createReadStream(location, { start, end: size - 1, highWaterMark: Math.min(size, 1 << 20) });
    // Paused, or listening would start the flow before the request is ready for it.
    return content.pause().on('data', (chunk) => moveTo(position + chunk.length));
  };
  await client.uploadResuming(id, path, { size, open });
  requireUnchanged();
  count(0, 1);
}
