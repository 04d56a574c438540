import { createHash, timingSafeEqual } from 'node:crypto';
import { constants, copyFileSync, linkSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { basename, join } from 'node:path';
import { messageOf } from '@lakegate/errors';
import { keptEntries, unlessRemoved } from '../backup/kept-files.js';
import type { DataFolder } from '../data-folder.js';
import type { RunsDatabase } from './runs-database.js';

/** Answers with the name of a snapshot in the scratch folder, which lasts until the caller hangs up. */
export function snapshotHandler(folder: DataFolder, secret: string, runs: RunsDatabase): RequestListener {
  const digest = (text = ''): Buffer => createHash('sha256').update(text).digest();
  return ({ headers }, response) => {
    if (!timingSafeEqual(digest(headers.authorization), digest(`Bearer ${secret}`))) {
      return void response.writeHead(401).end();
    }
    try {
      const path = runs.whileStill(() => takeSnapshot(folder));
      // What stays goes with the scratch folder at the next start.
      response.on('close', () => void rm(path, { recursive: true, force: true }).catch(() => undefined));
      response.write(basename(path));
    } catch (error) {
      const message = `The server cannot take a snapshot (${messageOf(error)}). Stop it, and back up again.`;
      response.writeHead(500).end(JSON.stringify({ error: { message } }));
    }
  };
}

/**
 * The database and every service run on this thread, so while it is busy here none of them takes a further step.
 * The snapshot is thus what a kill would leave. Stored files are never changed in place, so links keep them.
 */
function takeSnapshot(folder: DataFolder): string {
  const snapshot = mkdtempSync(join(folder.at('scratch'), 'snapshot-'));
  try {
    for (const { name, isFolder } of keptEntries(folder.path)) {
      const [from, to] = [join(folder.path, name), join(snapshot, name)];
      if (isFolder) mkdirSync(to);
      else if (name.startsWith('storage/')) unlessRemoved(() => linkSync(from, to));
      else copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
    return snapshot;
  } catch (error) {
    rmSync(snapshot, { recursive: true, force: true });
    throw error;
  }
}
