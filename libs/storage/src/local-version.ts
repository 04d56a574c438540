import { randomInt } from 'node:crypto';
import { utimesSync, type BigIntStats } from 'node:fs';
import { lstat, utimes } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { fingerprintFile } from './fingerprint-file.js';

// Archives, and file systems such as FAT, round times to this many microseconds or more.
const COARSE = 10_000;

const checksums = new LRUCache<string, string>({ max: 100_000 });
let lastStamp = 0;

/** In microseconds, the finest time that Node can set. */
export function modifiedTimeOf({ mtimeNs }: BigIntStats): number {
  return Number(mtimeNs / 1000n);
}

export function setModifiedTime(path: string, microseconds: number): Promise<void> {
  return utimes(path, inSeconds(microseconds), inSeconds(microseconds));
}

/** The half keeps the float from falling into the microsecond before. A string may also be negative. */
function inSeconds(microseconds: number): string {
  return String((microseconds + 0.5) / 1e6);
}

/** Gives a new file a time of its own. The kernel gives the same one to all files of one tick. */
export function stamp(path: string): void {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000 + randomInt(1000));
  utimesSync(path, inSeconds(lastStamp), inSeconds(lastStamp));
}

/**
 * Size and time, which a faithful copy of the folder keeps. Where the time is too coarse to tell two files apart,
 * their content does.
 */
export async function versionOf(path: string, stats: BigIntStats): Promise<string> {
  const time = modifiedTimeOf(stats);
  const version = `${stats.size.toString(36)}-${time.toString(36)}`;
  return time % COARSE === 0 ? `${version}-${await checksumOf(path, stats)}` : version;
}

async function checksumOf(path: string, stats: BigIntStats): Promise<string> {
  const known = checksums.get(stateOf(stats));
  if (known) return known;
  const checksum = (await fingerprintFile(path)).checksums.CRC32!;
  const after = await lstat(path, { bigint: true });
  if (after.ino !== stats.ino || after.mtimeNs !== stats.mtimeNs) return 'replaced';
  // A further change within the kernel's tick would not show in the state.
  if (Date.now() - Number(stats.ctimeMs) > 100) checksums.set(stateOf(stats), checksum);
  return checksum;
}

function stateOf({ dev, ino, size, ctimeNs }: BigIntStats): string {
  return [dev, ino, size, ctimeNs].join();
}
