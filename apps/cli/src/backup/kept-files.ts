import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '@lakegate/errors';

const KEPT = ['origin.json', 'secrets.json', 'database', 'storage', 'runs', 'pipelines'];

export interface KeptEntry {
  /** Inside the data folder, with `/` between its parts. */
  name: string;
  isFolder: boolean;
}

/** What a backup holds of a data folder, each folder before its content. Like the storage, it passes over links. */
export function* keptEntries(root: string): Generator<KeptEntry> {
  function* within(folder: string): Generator<KeptEntry> {
    yield { name: folder, isFolder: true };
    for (const entry of unlessRemoved(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const name = `${folder}/${entry.name}`;
      if (entry.isDirectory()) yield* within(name);
      else if (entry.isFile()) yield { name, isFolder: false };
    }
  }
  for (const name of KEPT.filter((name) => existsSync(join(root, name)))) {
    if (name.endsWith('.json')) yield { name, isFolder: false };
    else yield* within(name);
  }
}

export function isKept(name: string): boolean {
  const parts = name.split(process.platform === 'win32' ? /[/\\]/ : '/');
  return KEPT.includes(parts[0]!) && !parts.includes('..');
}

/** A removal that was under way as the walk began may still happen. */
export function unlessRemoved<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
