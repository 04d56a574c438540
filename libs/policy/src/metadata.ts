import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@lakegate/errors';
import type { Dataset, Ingestion } from '@lakegate/events';
import { readMetadataFile } from '@lakegate/readers';
import { byOrganization, type Environment } from '@lakegate/settings';
import {
  META_FILE,
  type Description,
  type FileFacts,
  type Layout,
  type ObjectRef,
  type Storage,
  type StoredObject,
} from '@lakegate/storage';
import { parse, stringify } from 'lossless-json';
import { z } from 'zod';
import { Anonymizer, isObject } from './anonymizer.js';

export type Metadata = Record<string, unknown>;

/** The one key of `meta.json` that is Lakegate's. */
const ENRICHMENT = 'enrichment';
// Keeps meta.json well below the size that Lakegate reads.
const MOST_ENRICHMENT_BYTES = 2 << 20;

const UNREADABLE: Metadata = {};

const jsonObject = z.string().transform((text, context) => {
  try {
    const value = parse(text);
    if (isObject(value)) return value;
  } catch {
    // Told below, without the text.
  }
  context.addIssue('expected a JSON object');
  return z.NEVER;
});

/** Reads `meta.json` so that writing it again changes no digit. */
export function readMetadata(storage: Storage, object: ObjectRef & { size: number }): Promise<Metadata> {
  return readMetadataFile(storage, object, parse);
}

/** The dataset's `meta.json` in main storage. One that cannot be read counts as empty, so a trustee can replace it. */
export async function storedMetadata(
  storage: Storage,
  layout: Layout,
  dataset: Dataset,
): Promise<Metadata | undefined> {
  const object = await storage.stat(layout.main(dataset) + META_FILE);
  return object && metadataIn(storage, object);
}

export function metadataIn(storage: Storage, object: StoredObject): Promise<Metadata> {
  return readMetadata(storage, { key: object.key, size: object.size }).catch((error: unknown) => {
    if (error instanceof InputError) return UNREADABLE;
    throw error;
  });
}

export function metadataText(metadata: Metadata): string {
  return stringify(metadata, undefined, 4)!;
}

export function ownPart(metadata: Metadata): Metadata {
  return Object.fromEntries(Object.entries(metadata).filter(([name]) => name !== ENRICHMENT));
}

export function isEnriched(metadata: Metadata): boolean {
  return ENRICHMENT in metadata;
}

export function changedMetadata(file: string): InputError {
  const fix = 'Leave it out to add files, or ask a trustee to commit it.';
  return InputError.of('forbidden', `differs from the stored one, which only a trustee may change. ${fix}`, { file });
}

/** What becomes of an organization's `meta.json` files. */
export class MetadataRules {
  readonly anonymizer: Anonymizer;
  private readonly defaults: Map<string, Metadata>;

  constructor(environment: Environment) {
    this.anonymizer = new Anonymizer(environment);
    this.defaults = byOrganization(environment, 'METADATA_DEFAULTS', jsonObject);
  }

  withDefaults({ organization, skipsValidation }: Ingestion, metadata: Metadata): Metadata {
    return skipsValidation ? metadata : filledFrom(this.defaults.get(organization) ?? {}, metadata);
  }

  /** In a template, the organization's defaults replace the fixed values. */
  template({ organization }: Ingestion, fixed: Metadata): Metadata {
    return { ...fixed, ...filledFrom(fixed, this.defaults.get(organization) ?? {}) };
  }

  prepared(ingestion: Ingestion, metadata: Metadata): Metadata {
    return this.anonymizer.metadata(ingestion.organization, this.withDefaults(ingestion, metadata));
  }

  /** The dataset's `meta.json` after a commit, if there is one to write. A supplier's change is refused. */
  after(ingestion: Ingestion, stored: Metadata | undefined, description: Description): Metadata | undefined {
    const [uploaded, generated] = [description.uploaded, description.generated].map((text) =>
      text === undefined ? undefined : (parse(text) as Metadata),
    );
    const kept = stored && this.prepared(ingestion, stored);
    if (uploaded && kept && ingestion.role !== 'trustee' && !isDeepStrictEqual(ownPart(uploaded), ownPart(kept))) {
      throw changedMetadata(META_FILE);
    }
    if (stored === UNREADABLE && !uploaded) return undefined;
    const metadata = uploaded ?? kept ?? generated;
    if (!metadata || !description.files || ingestion.skipsValidation) return metadata;
    return { ...metadata, [ENRICHMENT]: { files: latest([...listedIn(stored), ...description.files]) } };
  }
}

function filledFrom(defaults: Metadata, own: Metadata): Metadata {
  const filled = Object.entries(defaults).map(([name, fallback]): [string, unknown] => {
    const value = Object.hasOwn(own, name) ? own[name] : fallback;
    return [name, isObject(value) && isObject(fallback) ? filledFrom(fallback, value) : value];
  });
  return { ...own, ...Object.fromEntries(filled) };
}

function listedIn(stored: Metadata | undefined): FileFacts[] {
  const files = (stored?.[ENRICHMENT] as { files?: unknown } | undefined)?.files;
  return Array.isArray(files)
    ? (files.filter((file) => isObject(file) && typeof file.name === 'string') as FileFacts[])
    : [];
}

/** Each name once, and as many of the last as fit. */
function latest(files: FileFacts[]): FileFacts[] {
  const newestFirst = new Map<string, FileFacts>();
  let bytes = 0;
  for (const file of files.toReversed()) {
    if (newestFirst.has(file.name)) continue;
    if ((bytes += Buffer.byteLength(stringify(file)!)) > MOST_ENRICHMENT_BYTES) break;
    newestFirst.set(file.name, file);
  }
  return [...newestFirst.values()].reverse();
}
