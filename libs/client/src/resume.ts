// The console uses this too, so it needs nothing of Node's.
import { isTransient } from '@lakegate/errors';
import type { UploadedFile } from '@lakegate/events/uploads';
import { ApiError } from './api-error.js';

const sleep = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));

// From the first failure on. A count of tries would multiply the wait for a server that is silent.
const PATIENCE_MILLISECONDS = 60_000;

function mayPass(error: unknown): boolean {
  return error instanceof ApiError ? [408, 423, 429, 502, 503, 504].includes(error.status) : isTransient(error);
}

/** Repeats a request that is safe to repeat. The attempt calls `progressed` to have its earlier failures forgiven. */
export async function retrying<Result>(attempt: (progressed: () => void) => Promise<Result>): Promise<Result> {
  let giveUpAt = Infinity;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(() => (failures = 0));
    } catch (error) {
      if (failures === 0) giveUpAt = Date.now() + PATIENCE_MILLISECONDS;
      if (!mayPass(error) || Date.now() >= giveUpAt) throw error;
      await sleep(Math.min(100 * 2 ** failures, 5000));
    }
  }
}

/** Sends a file in one request. Only if that fails, or the file is begun, does it ask what has arrived. */
export function resuming(
  size: number,
  sendFrom: (offset: number) => Promise<void>,
  look: () => Promise<UploadedFile | undefined>,
  isBegun = false,
): Promise<void> {
  let offset = isBegun ? 0 : undefined;
  return retrying(async (progressed) => {
    if (offset === undefined) return sendFrom((offset = 0));
    let file = await look();
    while (file?.state === 'receiving') file = await sleep(250).then(look);
    if (file?.state === 'complete' && file.received === size) return;
    const received = file?.state === 'unfinished' ? file.received : 0;
    if (received > offset) progressed();
    return sendFrom((offset = received));
  });
}
