import { isDeepStrictEqual } from 'node:util';
import type { Delivery, Outcome } from '@lakegate/bus';
import { ADMITTED, CLEARED, DESCRIBED, outgoing, status, type Ingestion } from '@lakegate/events';
import { MetadataRules, metadataText, readMetadata } from '@lakegate/policy';
import { StageSubscription, stopIfCancelled } from '@lakegate/service';
import { frozenOriginals, Stager } from '@lakegate/staging';
import {
  Layout,
  META_FILE,
  PARALLEL_REQUESTS,
  sha256Of,
  Storage,
  useFrozen,
  WorkArea,
  type DatasetFile,
  type Description,
  type FileFacts,
} from '@lakegate/storage';
import { Injectable } from '@nestjs/common';
import { lookup } from 'mime-types';
import pMap from 'p-map';
import { template } from './template.js';

/** Generates, anonymizes and enriches `meta.json`. The result waits in the work area and joins the move. */
@Injectable()
export class DescribeStage extends StageSubscription {
  readonly topic = ADMITTED;
  readonly stage = 'metadata';

  constructor(
    private readonly rules: MetadataRules,
    private readonly stager: Stager,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {
    super();
  }

  async handle(ingestion: Ingestion, delivery: Delivery): Promise<Outcome> {
    stopIfCancelled(delivery);
    const work = new WorkArea(this.storage, this.layout, ingestion);
    const files = await work.frozenFiles.get();
    if (files.length > 0) await work.description.put(await this.describe(ingestion, files));
    const passed = status(ingestion, this.stage, 'passed');
    if (!ingestion.skipsValidation) return { emit: [outgoing(DESCRIBED, ingestion), passed] };

    // Staging finds the files that hold clear values, and the move must know them. It refuses nothing here.
    if (await this.stager.mayMask(ingestion, files)) {
      await this.stager.stage(ingestion, frozenOriginals(this.layout, ingestion, files));
    }
    return { emit: [outgoing(CLEARED, ingestion), passed] };
  }

  private async describe(ingestion: Ingestion, files: DatasetFile[]): Promise<Description> {
    const upload = files.find(({ path }) => path === META_FILE);
    const others = files.filter((file) => file !== upload);
    const [metadata, facts] = await Promise.all([
      upload ? this.uploaded(ingestion, upload) : this.generated(ingestion, files[0]!),
      pMap(others, (file) => this.factsOf(ingestion, file), PARALLEL_REQUESTS),
    ]);
    return { ...metadata, files: facts };
  }

  private async uploaded(ingestion: Ingestion, file: DatasetFile): Promise<Description> {
    const clear = await useFrozen(this.layout, ingestion, file, (object) =>
      readMetadata(this.storage, { ...object, size: file.size }),
    );
    const prepared = this.rules.prepared(ingestion, clear);
    return { uploaded: metadataText(prepared), isAsUploaded: isDeepStrictEqual(prepared, clear) };
  }

  /** The move uses it only if the dataset has none by then. */
  private async generated(ingestion: Ingestion, first: DatasetFile): Promise<Description> {
    if (!ingestion.generatesMetadata) return {};
    const createdAt = (await this.storage.stat(this.layout.source(ingestion) + first.path))?.modifiedAt ?? Date.now();
    const generated = this.rules.template(ingestion, template(ingestion, createdAt));
    return { generated: metadataText(this.rules.prepared(ingestion, generated)) };
  }

  private async factsOf(ingestion: Ingestion, file: DatasetFile): Promise<FileFacts> {
    const noted = await new WorkArea(this.storage, this.layout, ingestion).notedChecksum(file);
    const sha256 =
      noted ??
      (await useFrozen(this.layout, ingestion, file, async (object) => sha256Of([await this.storage.read(object)])));
    return { name: file.path, size: file.size, sha256, mediaType: lookup(file.path) || 'application/octet-stream' };
  }
}
