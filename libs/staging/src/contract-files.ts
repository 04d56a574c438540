import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { InputError } from '@lakegate/errors';
import { decodeDocument, LIMITS, pastLimit } from '@lakegate/readers';
import { columnLine, parseDataPackage, parseReadme, type Contract } from '@lakegate/schema';
import type { StoredObject } from '@lakegate/storage';
import { baseNameOf, isContractFile, PACKAGE_FILE, README_FILE, type CommitFile } from './commit-files.js';
import type { Job } from './job.js';

export interface ContractFile {
  file: string;
  /** It came with this commit, not with an earlier one of the dataset. */
  isNew: boolean;
  contract: Contract;
}

export interface Resource extends ContractFile {
  places: string[];
}

interface Document {
  file: string;
  isNew: boolean;
  text: string;
}

const STORED_SPELLINGS = {
  [README_FILE]: ['README.txt', 'readme.txt', 'Readme.txt', 'README.TXT'],
  [PACKAGE_FILE]: [PACKAGE_FILE],
};

/** The READMEs and data packages of a dataset's folders: the commit's own, else those in main storage. */
export class ContractFiles {
  /** A document that was read seems to have a masking rule, whether or not it could be parsed. */
  speakOfMasking = false;
  private readonly committed = new Map<string, CommitFile>();
  private readonly stored = new Map<string, Promise<StoredObject[]>>();
  private readonly readmes = new Map<string, Promise<ContractFile | undefined>>();
  private readonly packages = new Map<string, Promise<Resource[]>>();

  constructor(private readonly job: Job) {}

  with(files: CommitFile[]): this {
    for (const file of files.filter(({ place }) => isContractFile(place))) {
      this.committed.set(posix.join(file.place, '..', baseNameOf(file.place)), file);
    }
    return this;
  }

  /** The folders that have a README, or a data package, in this commit. The dataset's own is `.`. */
  foldersWithNew(name: keyof typeof STORED_SPELLINGS): string[] {
    return [...this.committed.keys()].filter((path) => baseNameOf(path) === name).map((path) => posix.dirname(path));
  }

  readmeIn(folder: string): Promise<ContractFile | undefined> {
    return remembered(this.readmes, folder, async () => {
      const document = await this.find(folder, README_FILE);
      if (!document) return undefined;
      const remarks: string[] = [];
      const contract = parseReadme(document.text, document.file, remarks);
      checkMasksApply(document, contract);
      this.tell(document, remarks);
      return contract && { file: document.file, isNew: document.isNew, contract };
    });
  }

  resourcesIn(folder: string): Promise<Resource[]> {
    return remembered(this.packages, folder, async () => {
      const document = await this.find(folder, PACKAGE_FILE);
      if (!document) return [];
      const { file, isNew, text } = document;
      return parseDataPackage(text, file).map(({ paths, contract, remarks = [] }) => {
        this.tell(document, remarks);
        return { file, isNew, contract, places: paths.map((path) => posix.join(folder, path).normalize('NFC')) };
      });
    });
  }

  private tell({ file, isNew }: Document, remarks: string[]): void {
    if (isNew) for (const remark of remarks) this.job.notices.push({ message: `${file} ${remark}` });
  }

  private async find(folder: string, name: keyof typeof STORED_SPELLINGS): Promise<Document | undefined> {
    const committed = this.committed.get(posix.join(folder, name));
    if (committed) return this.read(committed.name, true, committed.size, () => committed.localPath());

    const { layout, ingestion, workspace } = this.job;
    const main = layout.main(ingestion);
    const [stored] = (await this.storedIn(folder))
      .filter(({ key }) => baseNameOf(key) === name)
      .sort((a, b) => b.modifiedAt - a.modifiedAt);
    return stored && this.read(stored.key.slice(main.length), false, stored.size, () => workspace.pathOf(stored));
  }

  /** Both kinds at once, as a folder that is asked for one is asked for the other. */
  private storedIn(folder: string): Promise<StoredObject[]> {
    const { storage, layout, ingestion } = this.job;
    return remembered(this.stored, folder, async () => {
      const names = Object.values(STORED_SPELLINGS).flat();
      const found = await Promise.all(
        names.map((name) => storage.stat(layout.main(ingestion) + posix.join(folder, name))),
      );
      return found.filter((object) => object !== undefined);
    });
  }

  private async read(file: string, isNew: boolean, size: number, pathOf: () => Promise<string>): Promise<Document> {
    if (size > LIMITS.documentBytes) {
      throw pastLimit(`is larger than ${LIMITS.documentBytes >> 20} MB`, 'Shorten or rename it.', { file });
    }
    const text = decodeDocument(await readFile(await pathOf()));
    this.speakOfMasking ||= /[,;] ?(drop|mask|pseudo)|"anonym/i.test(text);
    return { file, isNew, text };
  }
}

/** Other lines outside the list pass for prose, but a masking rule must never be overlooked. */
function checkMasksApply({ file, text }: Document, contract: Contract | undefined): void {
  const applied = contract?.columns.filter(({ anonymize }) => anonymize).length ?? 0;
  const written = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const column = /[,;] ?(drop|mask|pseudo|clear)/i.test(line) ? columnLine(line)?.column : undefined;
    return column?.type && column.anonymize ? index + 1 : [];
  });
  if (written.length <= applied) return;
  const cause = 'has a masking rule outside the list of columns. Put "Schema:" on the line above that list.';
  throw InputError.of('masking', cause, { file, line: written.at(-1) });
}

export function remembered<Value>(cache: Map<string, Value>, key: string, make: () => Value): Value {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}
