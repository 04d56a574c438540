import { posix } from 'node:path';
import { Committers, Identity } from '@lakegate/auth';
import type { Outcome } from '@lakegate/bus';
import { TransientError } from '@lakegate/errors';
import {
  INDEXED,
  MOVED,
  outgoing,
  platformTime,
  status,
  takesNoFiles,
  type DatasetDocument,
  type Ingestion,
} from '@lakegate/events';
import { readMetadataFile } from '@lakegate/readers';
import { StageSubscription } from '@lakegate/service';
import {
  INGEST_FILE,
  Layout,
  META_FILE,
  ObjectGoneError,
  Storage,
  WorkArea,
  type StoredObject,
} from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { decodeJwt } from 'jose';
import { Documents } from './documents.js';
import { IndexerSettings } from './indexer-settings.js';
import { indexingDone } from './indexer.stage.js';
import { IngestFiles } from './ingest-files.js';

/** Indexes a dataset as main storage has it, so a hit never points at missing files. */
@Injectable()
export class IndexStage extends StageSubscription {
  readonly topic = MOVED;
  readonly stage = 'index';

  constructor(
    private readonly settings: IndexerSettings,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly documents: Documents,
    private readonly ingestFiles: IngestFiles,
    private readonly committers: Committers,
    private readonly identity: Identity,
  ) {
    super();
  }

  async handle(ingestion: Ingestion): Promise<Outcome> {
    if (takesNoFiles(ingestion.options)) return { emit: [status(ingestion, this.stage, 'passed')] };
    return this.index(ingestion).catch((error: unknown) => {
      throw error instanceof ObjectGoneError
        ? new TransientError('A later move is under way.', { cause: error })
        : error;
    });
  }

  private async index(ingestion: Ingestion): Promise<Outcome> {
    const [objects, userId] = await Promise.all([
      this.storage.list(this.layout.main(ingestion)),
      this.userIdOf(ingestion),
    ]);
    const { id, notices } = await this.ingestFiles.settleId(ingestion, objects);
    const [document, writeIngestFile] = await Promise.all([
      this.describe(ingestion, id, objects),
      this.ingestFiles.prepare(ingestion, objects, userId, id),
    ]);
    await writeIngestFile();
    return {
      save: this.documents.saving(document),
      emit: [
        status(ingestion, this.stage, 'passed', { notices }),
        this.settings.INDEXER_URL ? outgoing(INDEXED, ingestion) : indexingDone(ingestion, id),
      ],
    };
  }

  private async describe(ingestion: Ingestion, uuid: string, objects: StoredObject[]): Promise<DatasetDocument> {
    const { organization, space, rootDir: rootdir } = ingestion;
    const main = this.layout.main(ingestion);
    const metaFile = objects.find(({ key }) => key === main + META_FILE);
    const metadata = metaFile ? await readMetadataFile(this.storage, metaFile) : {};
    const massdata = objects
      .map(({ key, size, modifiedAt }) => ({
        name: posix.basename(key),
        location: `${rootdir}/${key.slice(main.length)}`,
        dateCreated: platformTime(modifiedAt),
        size,
      }))
      .filter(({ name }) => name !== META_FILE && name !== INGEST_FILE);
    return { uuid, organization, space, rootdir, metadata: { ...metadata }, massdata };
  }

  /** The `sub` of the committer's token, as the gateway saw it or the exchange gives it. Failing both, the name. */
  private async userIdOf(ingestion: Ingestion): Promise<string> {
    const seen = await new WorkArea(this.storage, this.layout, ingestion).committerId.find();
    if (seen) return seen;
    const committer = this.committers.as(ingestion);
    if (!this.settings.INDEXER_URL || committer === this.identity) return ingestion.userName;
    // Sending the document needs the same token, and reports or retries its failure.
    const token = await committer.accessToken().catch(() => undefined);
    return (token && decodeJwt(token).sub) ?? ingestion.userName;
  }
}
