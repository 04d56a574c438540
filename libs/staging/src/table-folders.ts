import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@lakegate/errors';
import { isPartitionFolder, isUnionFolder } from '@lakegate/readers';
import { fullName, namePart, parseTableName, type Contract, type TableName } from '@lakegate/schema';
import { PACKAGE_FILE, README_FILE, type DataFile } from './commit-files.js';
import type { ContractFile, ContractFiles, Resource } from './contract-files.js';
import type { Job } from './job.js';

/** The files that make one table, or one for each of their sheets. */
export interface TableFolder {
  name: TableName;
  /** What gave the name, for messages. */
  origin: string;
  /** Later ones win. */
  contracts: ContractFile[];
  /** Contracts around the folder that do not describe its table. Their masking rules hold for it all the same. */
  inherited: Contract[];
  files: DataFile[];
  /** The commit has other folders that make tables. */
  hasSiblings?: boolean;
}

export function withPart({ namespace, name }: TableName, part: string): TableName {
  return { namespace, name: namePart(`${name}_${namePart(part)}`) };
}

export function sameName(name: TableName, origins: string[]): InputError {
  return InputError.of(
    'same-table-name',
    `${origins.join(' and ')} both give the table name ${fullName(name)}. Rename one, or name its table in a README.txt.`,
  );
}

/** Sorts a commit's files into tables. A README or a masking rule without data still reaches its table. */
export async function tableFolders(job: Job, files: DataFile[], contractFiles: ContractFiles): Promise<TableFolder[]> {
  const { rootDir, options } = job.ingestion;
  const defaultNamespace = job.settings.HIVE_DEFAULT_SCHEMA;
  const rootParts = rootDir.split('/');

  /** The first two folders name the table. A bundle takes the first, and its own name. */
  const namingParts = (folder: string, bundle?: string): string[] => {
    const parts = [
      ...rootParts,
      ...(folder === '.' ? [] : folder.split('/').filter((name) => !isPartitionFolder(name) && !isUnionFolder(name))),
    ];
    if (!bundle) return parts.slice(0, 2);
    return parts.length === 1 && parts[0] === bundle ? parts : [parts[0]!, bundle];
  };
  const originOf = (folder: string, bundle?: string): string =>
    options.table ?? (bundle ? posix.join(rootDir, folder, bundle) : namingParts(folder).join('/'));

  /** A fault in a README that is not the table's matters only if it may hide a masking rule. */
  const readmeUnlessProse = (folder: string): Promise<ContractFile | undefined> =>
    contractFiles.readmeIn(folder).catch((error: unknown) => {
      if (error instanceof InputError && !contractFiles.speakOfMasking) return undefined;
      throw error;
    });

  async function tableOf(folder: string, file?: Pick<DataFile, 'place' | 'name' | 'companions'>): Promise<TableFolder> {
    const bundle = file?.companions && posix.parse(file.place).name;
    const above = ancestorsOf(folder);
    const readme = await firstFound(
      above.filter((ancestor) => originOf(ancestor) === originOf(folder)),
      (ancestor) => contractFiles.readmeIn(ancestor),
    );
    const resources = (await Promise.all(above.map((ancestor) => contractFiles.resourcesIn(ancestor)))).flat();
    const resource = file && resources.find(({ places }) => places.some((place) => describes(place, file)));

    const parts = namingParts(folder, bundle);
    const namespace = parts.length > 1 ? parts[0]! : defaultNamespace;
    let [name, origin] = options.table
      ? [parseTableName(options.table, defaultNamespace), options.table]
      : readme?.contract.table
        ? [parseTableName(readme.contract.table, namespace), readme.file]
        : [{ namespace: namePart(namespace), name: namePart(parts.at(-1)!) }, originOf(folder, bundle)];

    // Resources that share a folder are its parts, as sheets are a workbook's.
    const sharesFolder = (other: Resource): boolean =>
      other !== resource && other.places.some((place) => originOf(posix.dirname(place)) === originOf(folder));
    if (resource?.contract.table && !bundle && resources.some(sharesFolder)) {
      [name, origin] = [withPart(name, resource.contract.table), `${origin} (${resource.contract.table})`];
    }
    const outer = (await Promise.all(above.toReversed().map(readmeUnlessProse))).filter((other) => other !== readme);
    const inherited = [...outer, ...(resource ? [] : resources)].flatMap((other) => other?.contract ?? []);
    return { name, origin, contracts: [resource, readme].filter((found) => found !== undefined), inherited, files: [] };
  }

  const tables = new Map<string, TableFolder>();
  for (const file of files) {
    const own = await tableOf(posix.dirname(file.place), file);
    const table = tables.get(fullName(own.name)) ?? own;
    if (table.origin !== own.origin) throw sameName(own.name, [table.origin, own.origin]);
    if (!isDeepStrictEqual(table.contracts, own.contracts)) table.contracts = agreedContracts(table, own, file);
    table.files.push(file);
    if (table !== own) table.inherited = [...new Set([...table.inherited, ...own.inherited])];
    tables.set(fullName(table.name), table);
  }
  for (const folder of contractFiles.foldersWithNew(README_FILE)) {
    const readme = await contractFiles.readmeIn(folder);
    if (!readme || [...tables.values()].some(({ contracts }) => contracts.includes(readme))) continue;
    const table = await tableOf(folder);
    if (!tables.has(fullName(table.name))) tables.set(fullName(table.name), table);
  }
  for (const folder of contractFiles.foldersWithNew(PACKAGE_FILE)) {
    for (const { contract, places } of await contractFiles.resourcesIn(folder)) {
      for (const place of contract.columns.some(({ anonymize }) => anonymize) ? places : []) {
        const table = await tableOf(posix.dirname(place), { place, name: place });
        if (!tables.has(fullName(table.name))) tables.set(fullName(table.name), table);
      }
    }
  }
  return [...tables.values()].map((table) => ({ ...table, hasSiblings: tables.size > 1 }));
}

function describes(place: string, file: Pick<DataFile, 'place' | 'name'>): boolean {
  return [file.place, file.name].some((name) => name.normalize('NFC') === place);
}

function agreedContracts(table: TableFolder, other: TableFolder, file: DataFile): ContractFile[] {
  const [ours, theirs] = [table.contracts, other.contracts];
  if (ours.length === 0 || theirs.length === 0) return [...ours, ...theirs];
  const statements = (files: ContractFile[]): unknown => files.map(({ contract }) => contract);
  if (isDeepStrictEqual(statements(ours), statements(theirs))) return ours;
  throw InputError.of(
    'two-contracts',
    `belongs to ${fullName(table.name)}, which ${ours.at(-1)!.file} and ${theirs.at(-1)!.file} describe differently. Keep one description, or name another table in it.`,
    { file: file.name },
  );
}

/** The folder itself first, the dataset's last. */
function ancestorsOf(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...ancestorsOf(posix.dirname(folder))];
}

async function firstFound<Found>(
  folders: string[],
  find: (folder: string) => Promise<Found | undefined>,
): Promise<Found | undefined> {
  for (const folder of folders) {
    const found = await find(folder);
    if (found) return found;
  }
  return undefined;
}
