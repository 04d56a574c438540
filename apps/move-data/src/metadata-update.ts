import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TransientError } from '@lakegate/errors';
import type { Ingestion } from '@lakegate/events';
import { isEnriched, metadataIn, metadataText, ownPart, type MetadataRules } from '@lakegate/policy';
import {
  keepOriginal,
  META_FILE,
  ObjectGoneError,
  type Description,
  type Layout,
  type Storage,
  type StoredObject,
} from '@lakegate/storage';

/** Brings a commit's description into the dataset's `meta.json`. Only at the move have all earlier commits arrived. */
export class MetadataUpdate {
  constructor(
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly rules: MetadataRules,
    private readonly ingestion: Ingestion,
    private readonly description: Description | undefined,
    /** The dataset's `meta.json` as this try found it. */
    private readonly found: StoredObject | undefined,
  ) {}

  /** Whether an uploaded file is metadata that must not reach main storage as it is. */
  withholds(path: string): boolean {
    if (path === META_FILE) return !this.movesAsUploaded;
    return (
      posix.basename(path).toLowerCase() === META_FILE && this.rules.anonymizer.hasRulesFor(this.ingestion.organization)
    );
  }

  /** Refuses a change that the committer may not make, and returns the write. */
  async prepare(): Promise<() => Promise<void>> {
    const { storage, layout, ingestion, description } = this;
    const key = layout.main(ingestion) + META_FILE;
    const earlier = description && this.found;
    const stored = earlier && (await metadataIn(storage, earlier));
    const after = description && this.rules.after(ingestion, stored, description);
    return async () => {
      if (!after || this.movesAsUploaded || isDeepStrictEqual(after, stored)) return;
      // A version that differs only in its list of files is Lakegate's own work, not an original.
      const isOriginal = stored && !(isEnriched(stored) && isDeepStrictEqual(ownPart(stored), ownPart(after)));
      if (isOriginal) await keepOriginal(storage, layout, ingestion, META_FILE, earlier.version);
      // A worker that has stalled here must not write over a later commit's.
      await storage
        .replace({ key, version: earlier?.version }, Buffer.from(metadataText(after)))
        .catch((cause: unknown) => {
          throw cause instanceof ObjectGoneError
            ? new TransientError(`${key} has changed meanwhile.`, { cause })
            : cause;
        });
    };
  }

  private get movesAsUploaded(): boolean {
    return this.description?.isAsUploaded === true && this.ingestion.skipsValidation;
  }
}
