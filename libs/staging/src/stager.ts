import { Engine, type Session } from '@lakegate/engine';
import type { Notice } from '@lakegate/errors';
import type { Ingestion, Space } from '@lakegate/events';
import { CatalogClient, TableFiles } from '@lakegate/iceberg';
import { Anonymizer } from '@lakegate/policy';
import { isArchive, ReaderPool } from '@lakegate/readers';
import {
  Layout,
  Storage,
  useFrozen,
  WorkArea,
  Workspaces,
  type DatasetFile,
  type WorkDocument,
  type Workspace,
} from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { isContractFile } from './commit-files.js';
import { FEW_FILES } from './input-groups.js';
import type { Job } from './job.js';
import { typedFiles, type LooseFiles, type TypedFile } from './loose-files.js';
import { CommitStaging } from './stage-commit.js';
import type { Staged } from './staged.js';
import { StagingSettings } from './staging-settings.js';

/** Where a commit's files lie just now: before the move or after it. */
export interface Originals {
  files: DatasetFile[];
  fetch: (file: DatasetFile, workspace: Workspace) => Promise<string>;
}

export function frozenOriginals(layout: Layout, ingestion: Ingestion, files: DatasetFile[]): Originals {
  return {
    files,
    fetch: (file, workspace) => useFrozen(layout, ingestion, file, (object) => workspace.pathOf(object)),
  };
}

/** The one step that parses a commit. `validate` and `converter` share it and its result. */
@Injectable()
export class Stager {
  constructor(
    private readonly settings: StagingSettings,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly catalog: CatalogClient,
    private readonly readers: ReaderPool,
    private readonly anonymizer: Anonymizer,
    private readonly engine: Engine,
    private readonly workspaces: Workspaces,
  ) {}

  find(ingestion: Ingestion): Promise<Staged | undefined> {
    return this.document(ingestion).find();
  }

  /** Reads every row against the tables as they are now, and leaves the result and the report in the work area. */
  stage(ingestion: Ingestion, { files, fetch }: Originals): Promise<Staged> {
    const work = new WorkArea(this.storage, this.layout, ingestion);
    return this.workspaces.use((workspace) =>
      this.engine.session(async (session) => {
        const staging = new CommitStaging(this.jobOf(ingestion, session, workspace, checksumsIn(work, files)));
        await staging.run(files, (file) => fetch(file, workspace));
        const { staged, reports, restricted } = staging;
        await Promise.all([
          work.report.put({ tables: reports, notices: staged.notices, errors: staged.errors }),
          restricted.size > 0 && work.restrictedPaths.put([...restricted]),
          this.document(ingestion).put(staged),
        ]);
        return staged;
      }),
    );
  }

  /** Reads files by a commit's rules, and stores nothing. */
  read(
    space: Space,
    loose: LooseFiles,
    workspace: Workspace,
    signal: AbortSignal,
  ): Promise<{ files: TypedFile[]; notices: Notice[] }> {
    return this.engine.session(
      (session) => typedFiles(space, { session, workspace, readers: this.readers }, loose),
      signal,
    );
  }

  /** Removes the staged Parquet, once the tables have their copies or never will. */
  discard(ingestion: Ingestion): Promise<void> {
    return this.storage.removeAll(`${this.layout.work(ingestion, ingestion.id)}staged/`);
  }

  /** False only if no table of the commit can have masked columns. It reads no file. */
  async mayMask(ingestion: Ingestion, files: DatasetFile[]): Promise<boolean> {
    if (files.some(({ path }) => isContractFile(path) || isArchive(path))) return true;
    const [records, archived] = await Promise.all([
      this.storage.list(this.layout.masks(ingestion)),
      this.storage.list(this.layout.main(ingestion)),
    ]);
    return records.length > 0 || archived.some(({ key }) => isContractFile(key));
  }

  private jobOf(ingestion: Ingestion, session: Session, workspace: Workspace, checksumOf: Job['checksumOf']): Job {
    const { settings, storage, layout, catalog, readers, anonymizer } = this;
    return {
      ...{ ingestion, settings, storage, layout, catalog, readers, anonymizer, session, workspace, checksumOf },
      tableFiles: new TableFiles(storage, layout, ingestion),
      notices: [],
    };
  }

  private document(ingestion: Ingestion): WorkDocument<Staged> {
    return new WorkArea(this.storage, this.layout, ingestion).document('staged.json');
  }
}

/** For many files, one read of the description spares a pass over each. */
function checksumsIn(work: WorkArea, files: DatasetFile[]): Job['checksumOf'] {
  if (files.length <= FEW_FILES) return (file) => work.notedChecksum(file);
  let described: Promise<Map<string, string>> | undefined;
  return async (file) => {
    described ??= work.description
      .find()
      .then((found) => new Map(found?.files?.map(({ name, sha256 }) => [name, sha256])));
    return (await described).get(file.path) ?? work.notedChecksum(file);
  };
}
