import { InputError, problem } from '@lakegate/errors';
import type { Ingestion, SpaceSettings } from '@lakegate/events';
import { MetadataRules, metadataText, ownPart, readMetadata, storedMetadata, violations } from '@lakegate/policy';
import { Layout, META_FILE, Storage, useFrozen, WorkArea, type DatasetFile } from '@lakegate/storage';
import { Injectable } from '@nestjs/common';

/** Holds the `meta.json` that a commit brings to its committer's rights and to the space's JSON Schema. */
@Injectable()
export class MetadataCheck {
  constructor(
    private readonly rules: MetadataRules,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {}

  async run(
    ingestion: Ingestion,
    files: DatasetFile[],
    metadataSchema: SpaceSettings['metadataSchema'],
  ): Promise<void> {
    const upload = files.find(({ path }) => path === META_FILE);
    if (files.length === 0 || (!upload && !metadataSchema)) return;
    const [description, stored] = await Promise.all([
      new WorkArea(this.storage, this.layout, ingestion).description.get(),
      storedMetadata(this.storage, this.layout, ingestion),
    ]);
    // The move decides for good; asking now spares reading the rows, and tells a dry run.
    const after = this.rules.after(ingestion, stored, description);
    if (!metadataSchema || (stored && !upload)) return;
    if (!after) throw InputError.of('no-metadata', 'is missing, but the space needs one. Add it.', { file: META_FILE });

    // The clear document counts, since anonymizing may drop what the schema requires.
    const clear =
      upload &&
      (await useFrozen(this.layout, ingestion, upload, (object) =>
        readMetadata(this.storage, { ...upload, ...object }),
      ));
    const own = ownPart(clear ? this.rules.withDefaults(ingestion, clear) : after);
    const problems = await violations(metadataSchema, metadataText(own));
    if (problems.length === 0) return;
    if (upload) throw new InputError(problems);
    const cause = "is missing, and a generated one would not follow the space's schema. Add one.";
    throw new InputError([problem('no-metadata', cause, { file: META_FILE }), ...problems]);
  }
}
