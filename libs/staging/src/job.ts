import type { Session } from '@lakegate/engine';
import type { Notice } from '@lakegate/errors';
import type { Ingestion } from '@lakegate/events';
import type { CatalogClient, TableFiles } from '@lakegate/iceberg';
import type { Anonymizer } from '@lakegate/policy';
import type { ReaderPool } from '@lakegate/readers';
import type { DatasetFile, Layout, Storage, Workspace } from '@lakegate/storage';
import type { StagingSettings } from './staging-settings.js';

/** What it takes to read files and type their rows. */
export interface ReadingJob {
  ingestion: Ingestion;
  readers: ReaderPool;
  session: Session;
  workspace: Pick<Workspace, 'newPath'>;
  notices: Notice[];
  /** Absent where no column can be masked. */
  anonymizer?: Anonymizer;
  /** The SHA-256 of a file of the commit, where an earlier stage has noted it. */
  checksumOf?(file: DatasetFile): Promise<string | undefined>;
}

/** What every step of staging one commit works with. */
export interface Job extends ReadingJob {
  settings: StagingSettings;
  storage: Storage;
  layout: Layout;
  catalog: CatalogClient;
  tableFiles: TableFiles;
  anonymizer: Anonymizer;
  workspace: Workspace;
}
