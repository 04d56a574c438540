import { closeSync, fsync, openSync } from 'node:fs';
import { promisify } from 'node:util';

async function sync(path: string, flags: string): Promise<void> {
  const descriptor = openSync(path, flags);
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}

/** For each folder, the sync under way and the one that will follow it. */
const folders = new Map<string, { running: Promise<void>; next?: Promise<void> }>();

/** Callers that come during a sync share the next. Windows can neither open a folder nor needs to: NTFS journals its names. */
export function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return Promise.resolve();
  const state = folders.get(path);
  const again = (): Promise<void> => syncFolder(path);
  if (state) return (state.next ??= state.running.then(again, again));
  const running = sync(path, 'r').finally(() => folders.delete(path));
  folders.set(path, { running });
  return running;
}

export function syncFile(path: string): Promise<void> {
  return sync(path, 'r+');
}
