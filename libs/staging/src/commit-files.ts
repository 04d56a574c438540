import { posix } from 'node:path';
import { InputError, listed, type Notice } from '@lakegate/errors';
import {
  extensionOf,
  incompleteBundles,
  isArchive,
  LIMITS,
  READERS,
  readersFor,
  unpack,
  withoutExtension,
  type InputFile,
  deltaAsFiles,
  deltaTableOf,
  managedTableOf,
  refuseStreamOutput,
} from '@lakegate/readers';
import { INGEST_FILE, META_FILE, PARALLEL_REQUESTS, type DatasetFile, type Workspace } from '@lakegate/storage';
import pMap from 'p-map';
import { mayBeUnnamedParquet, withoutJobLitter, withParquetEnding } from './job-output.js';

/** A file of the commit, or of an archive in it. */
export interface CommitFile {
  /** How messages name it. */
  name: string;
  /** Its path in the dataset, as if its archive had been unpacked where it lies. */
  place: string;
  size: number;
  original: DatasetFile;
  localPath(): Promise<string>;
}

/** A file that a reader takes, with the other parts of its bundle. */
export interface DataFile extends CommitFile {
  companions?: CommitFile[];
}

export type Fetch = (file: DatasetFile) => Promise<string>;

export const README_FILE = 'readme.txt';
export const PACKAGE_FILE = 'datapackage.json';

export const baseNameOf = (place: string): string => posix.basename(place).toLowerCase();

/** What macOS and Office leave beside people's files. */
function isLitter(place: string): boolean {
  return /(^|\/)(__MACOSX\/|\.[^/]|~\$)/.test(place);
}

export function isContractFile(place: string): boolean {
  return [README_FILE, PACKAGE_FILE].includes(baseNameOf(place));
}

export function mayHoldRows(path: string): boolean {
  return !isContractFile(path) && baseNameOf(path) !== META_FILE;
}

function isData(place: string): boolean {
  return readersFor(place).length > 0 && ![META_FILE, INGEST_FILE, PACKAGE_FILE].includes(baseNameOf(place));
}

function matters(place: string): boolean {
  const parts = READERS.flatMap(({ companions }) =>
    companions ? [...companions.required, ...companions.optional] : [],
  );
  const isOfJob = mayBeUnnamedParquet(place) || managedTableOf(place) !== undefined;
  return !isLitter(place) && (isData(place) || isContractFile(place) || parts.includes(extensionOf(place)) || isOfJob);
}

/** The files that bear on tables, with archives unpacked. */
export async function commitFiles(
  files: DatasetFile[],
  fetch: Fetch,
  workspace: Pick<Workspace, 'newPath'>,
): Promise<CommitFile[]> {
  const budget = { bytes: LIMITS.unpackedBytes, files: LIMITS.filesPerCommit - files.length };
  const found: CommitFile[] = [];
  for (const original of files) {
    const { path: name, size } = original;
    if (matters(name)) found.push({ name, place: name, size, original, localPath: () => fetch(original) });
    if (!isArchive(name) || isLitter(name)) continue;
    const context = { wanted: matters, newPath: () => workspace.newPath(), budget };
    for (const member of await unpack({ name, path: await fetch(original) }, context)) {
      found.push({
        name: extensionOf(name) === 'zip' ? `${name}/${member.name}` : name,
        place: posix.join(posix.dirname(name), member.name),
        size: member.size,
        original,
        localPath: () => Promise.resolve(member.path),
      });
    }
  }
  return pMap(found, withParquetEnding, PARALLEL_REQUESTS);
}

export function dataFiles(files: CommitFile[], notices: Notice[] = []): DataFile[] {
  const log = files.find(({ place }) => deltaTableOf(place) !== undefined);
  if (log) throw deltaAsFiles(log.name);
  refuseStreamOutput(files.map(({ name }) => name));
  for (const { parts, lacking } of incompleteBundles(files.map(({ place }) => place))) {
    // Other programs write .dbf and .prj files too, so those alone are just files.
    const file = parts.find((part) => !['dbf', 'prj'].includes(extensionOf(part)));
    if (!file) continue;
    const cause = `is part of a bundle that lacks ${listed(lacking.map((part) => posix.basename(part)))}.`;
    throw InputError.of('incomplete-bundle', `${cause} Commit all its parts together.`, { file });
  }
  // Two archives may hold parts of the same name, so a part is sought beside its file first.
  const byName = new Map(files.map((file) => [file.name.toLowerCase(), file]));
  const byPlace = new Map(files.map((file) => [file.place.toLowerCase(), file]));
  const partOf = (file: CommitFile, part: string): CommitFile | [] =>
    byName.get(`${withoutExtension(file.name)}.${part}`.toLowerCase()) ??
    byPlace.get(`${withoutExtension(file.place)}.${part}`.toLowerCase()) ??
    [];
  const data = files.filter(({ place }) => isData(place));
  return withoutJobLitter(data, notices).map((file) => {
    const { companions } = readersFor(file.place)[0]!;
    if (!companions) return file;
    return {
      ...file,
      companions: [...companions.required, ...companions.optional].flatMap((part) => partOf(file, part)),
    };
  });
}

export async function inputFileOf(file: DataFile): Promise<InputFile> {
  const companions = (file.companions ?? []).map(
    async (part) => [extensionOf(part.place), await part.localPath()] as const,
  );
  return {
    name: file.name,
    path: await file.localPath(),
    companions: Object.fromEntries(await Promise.all(companions)),
  };
}
