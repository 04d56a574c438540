import { createReadStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError, isTransient, messageOf, TransientError } from '@lakegate/errors';
import type { Environment } from '@lakegate/settings';
import { deltaAsFiles, deltaTableOf, isHidden, refuseStreamOutput } from '@lakegate/readers';
import { LocalStorage, openStorage, type Storage, type StoredObject } from '@lakegate/storage';
import { storageSettings } from './storage-access.js';

/** A key or a prefix in some storage. */
export interface Location {
  storage: Storage;
  /** Without a slash at either end. */
  key: string;
  uriOf: (key: string) => string;
  /** Call before writing. */
  prepare?: () => Promise<unknown>;
  /** Call in its place to get the storage that writes `key` itself, as one file. */
  prepareFile?: () => Promise<Storage>;
}

/** Opens the storages that datasets name. */
export class Locations {
  constructor(
    private readonly environment: Environment,
    /** Relative paths start here. */
    private readonly folder: string,
    private readonly scratch: string,
  ) {}

  async open(location: string, sparkconf: Record<string, string> = {}): Promise<Location> {
    const [, scheme, authority, path = ''] = /^(\w+):\/\/([^/]*)(\/.*)?$/s.exec(location) ?? [];
    if (!scheme || scheme === 'file')
      return local(scheme ? fileURLToPath(location) : isAbsolute(location) ? location : join(this.folder, location));
    const settings = storageSettings(scheme, authority!, sparkconf, this.environment);
    return {
      storage: await openStorage(settings, this.scratch),
      key: path.split('/').filter(Boolean).join('/'),
      uriOf: (key) => `${scheme}://${authority}/${key}`,
    };
  }
}

function local(path: string): Location {
  const parts = resolve(path).split('/');
  // The root is the last folder before the name, or before a wildcard.
  const depth = Math.min(parts.length - 1, ...parts.flatMap((part, index) => (/[*?]/.test(part) ? index : [])));
  const root = parts.slice(0, depth).join('/') || '/';
  const key = parts.slice(depth).join('/');
  // Files are written aside on the same disk, under a name that readers of such folders pass over.
  const aside = join(root, key, '_temporary');
  return {
    storage: new LocalStorage(root, aside),
    key,
    uriOf: (found) => pathToFileURL(join(root, found)).href,
    prepare: () => mkdir(aside, { recursive: true }),
    prepareFile: () => mkdir(root, { recursive: true }).then(() => new LocalStorage(root, root)),
  };
}

/** An SDK's own errors name no place, and often no cause. */
export async function withStorage<Result>(
  { storage, key, uriOf }: Location,
  work: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(storage);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { statusCode, $metadata } = error as { statusCode?: number; $metadata?: { httpStatusCode?: number } };
    const isDenied = [401, 403].includes(statusCode ?? $metadata?.httpStatusCode ?? 0);
    const cause = isDenied ? 'access is denied' : messageOf(error).split('\n')[0]!.replace(/\.$/, '');
    const message = `${uriOf(key)} cannot be reached (${cause}). Check the address, the endpoint and the keys.`;
    throw isTransient(error) ? new TransientError(message, { cause: error }) : InputError.of('storage', message);
  }
}

/** Puts a local file at the location itself. Readers see the earlier file or the new one. */
export async function storeFile(location: Location, path: string): Promise<void> {
  const { size } = await stat(path);
  await withStorage(location, async (storage) =>
    ((await location.prepareFile?.()) ?? storage).write(location.key, createReadStream(path), { size }),
  );
}

/** The file at the location, those under it or those that its wildcards match, without hidden ones. */
export function filesAt(location: Location): Promise<StoredObject[]> {
  return withStorage(location, (storage) => find(storage, location.key));
}

async function find(storage: Storage, key: string): Promise<StoredObject[]> {
  const isPattern = /[*?]/.test(key);
  const file = isPattern || !key ? undefined : await storage.stat(key);
  // Some clients mark a folder with an empty object of its name.
  if (file && (file.size > 0 || storage instanceof LocalStorage)) return [file];
  const prefix = isPattern ? key.replace(/[^/]*[*?].*/s, '') : key && `${key}/`;
  const escaped = key
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('*', '[^/]*')
    .replaceAll('?', '[^/]');
  const pattern = new RegExp(isPattern ? `^${escaped}(/|$)` : '');
  const listed = await storage.list(prefix);
  const under = listed.filter((object) => pattern.test(object.key) && !isHidden(object.key.slice(prefix.length)));
  if (!isPattern) refuseStreamOutput(listed.map((object) => object.key));
  for (const [table, log] of new Map(listed.map((object) => [deltaTableOf(object.key), object.key])))
    if (table !== undefined && under.some((object) => object.key.startsWith(table))) throw deltaAsFiles(log);
  return file && under.length === 0 ? [file] : under;
}
