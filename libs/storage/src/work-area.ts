import { InputError } from '@lakegate/errors';
import type { Ingestion, Report, Space } from '@lakegate/events';
import type { Layout } from './layout.js';
import type { Storage } from './storage.js';

/** One version of a file, by its path inside the dataset. */
export interface DatasetFile {
  path: string;
  size: number;
  version: string;
  /** Set where it does not lie under its path: it was derived from an upload, or is restricted. */
  key?: string;
}

/** A smaller file is hashed sooner than its checksum is looked up. */
export const NOTED_CHECKSUM_BYTES = 4 << 20;

/** Documents about a dataset. They are archived and indexed, but never become tables. */
export const META_FILE = 'meta.json';
export const INGEST_FILE = 'ingest.json';

export interface FileFacts {
  name: string;
  size: number;
  sha256: string;
  mediaType: string;
}

/** What a commit brings to its dataset's `meta.json`. Documents are JSON text, which keeps every digit. */
export interface Description {
  /** Anonymized, and with the organization's defaults. */
  uploaded?: string;
  /** That changed nothing in it. */
  isAsUploaded?: boolean;
  generated?: string;
  /** All but `meta.json`. Their checksums find the originals again after their versions have changed. */
  files?: FileFacts[];
}

/** What the stages of one ingestion leave for each other, so that events need carry no lists. */
export class WorkArea {
  readonly prefix: string;

  constructor(
    private readonly storage: Storage,
    layout: Layout,
    ingestion: Space & Pick<Ingestion, 'id'>,
  ) {
    this.prefix = layout.work(ingestion, ingestion.id);
  }

  /** The file versions that admission claimed and let pass. */
  get frozenFiles(): WorkDocument<DatasetFile[]> {
    return this.document('files.json');
  }

  /** Those that it did not let pass. Absent if there are none. */
  get filteredFiles(): WorkDocument<DatasetFile[]> {
    return this.document('filtered.json');
  }

  /** The frozen files that hold clear values of masked columns. Absent if there are none. */
  get restrictedPaths(): WorkDocument<string[]> {
    return this.document('restricted.json');
  }

  /** The frozen files, by their versions in main storage. Written once every copy is verified. */
  get movedFiles(): WorkDocument<DatasetFile[]> {
    return this.document('moved.json');
  }

  get description(): WorkDocument<Description> {
    return this.document('description.json');
  }

  /** The `sub` of the token that committed an upload. */
  get committerId(): WorkDocument<string> {
    return this.document('committer.json');
  }

  checksumOf({ version }: Pick<DatasetFile, 'version'>): WorkDocument<string> {
    return this.document(`checksums/${encodeURIComponent(version)}`);
  }

  /** The SHA-256 of a file of the commit, where it was noted as the file arrived. */
  async notedChecksum(file: DatasetFile): Promise<string | undefined> {
    return file.size < NOTED_CHECKSUM_BYTES ? undefined : this.checksumOf(file).find();
  }

  get report(): WorkDocument<Report> {
    return this.document('report.json');
  }

  document<Content>(name: string): WorkDocument<Content> {
    return new WorkDocument(this.storage, this.prefix + name);
  }
}

export class WorkDocument<Content> {
  constructor(
    private readonly storage: Storage,
    readonly key: string,
  ) {}

  find(): Promise<Content | undefined> {
    return this.storage.readJson(this.key);
  }

  async get(): Promise<Content> {
    const content = await this.find();
    if (content === undefined) throw new Error(`${this.key} is missing from the work area.`);
    return content;
  }

  put(content: Content): Promise<void> {
    return this.storage.writeJson(this.key, content);
  }
}

export function superseded(path: string): InputError {
  return InputError.of(
    'superseded',
    'was overwritten or removed after this commit, so nothing was moved. The next commit of the folder takes all its files.',
    { file: path },
  );
}
