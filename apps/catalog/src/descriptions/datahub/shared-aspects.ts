import { isDeepStrictEqual } from 'node:util';
import type { Aspect } from './datahub-client.js';
import { FILE_PLATFORM } from './urns.js';

// A write replaces a whole aspect, and DataHub's users add to these three. So Lakegate marks its own entries,
// exchanges only those, and writes on condition that the aspect is still as it was read.

const MARK = 'lakegate';

export interface SharedAspects {
  globalTags: Aspect<{ tags: { tag: string; context?: string }[] }>;
  ownership: Aspect<{ owners: { owner: string; type: string; source?: { type: string; url?: string } }[] }>;
  upstreamLineage: Aspect<{ upstreams: { dataset: string; type: string; properties?: Record<string, string> }[] }>;
}

export const SHARED_ASPECTS = ['globalTags', 'ownership', 'upstreamLineage'] as const;

type Stored = Partial<SharedAspects>;

/** The aspects that must change for Lakegate's entries to be these URNs. */
export function sharedAspects(stored: Stored, own: Record<'tags' | 'owners' | 'upstreams', string[]>): Stored {
  const { globalTags, ownership, upstreamLineage } = stored;
  const tags = exchange(globalTags?.value.tags, own.tags, {
    urnOf: ({ tag }) => tag,
    isOwn: ({ context }) => context === MARK,
    make: (tag) => ({ tag, context: MARK }),
  });
  const owners = exchange(ownership?.value.owners, own.owners, {
    urnOf: ({ owner }) => owner,
    isOwn: ({ source }) => source?.url === MARK,
    make: (owner) => ({ owner, type: 'TECHNICAL_OWNER', source: { type: 'SERVICE', url: MARK } }),
  });
  const upstreams = exchange(upstreamLineage?.value.upstreams, own.upstreams, {
    urnOf: ({ dataset }) => dataset,
    isOwn: ({ properties }) => properties?.source === MARK,
    make: (dataset) => ({ dataset, type: 'TRANSFORMED', properties: { source: MARK } }),
  });
  return {
    globalTags: tags && amended(globalTags, { tags }),
    ownership: owners && amended(ownership, { owners }),
    upstreamLineage: upstreams && amended(upstreamLineage, { upstreams }),
  };
}

export function ownFiles({ upstreamLineage }: Stored): string[] {
  const upstreams = upstreamLineage?.value.upstreams ?? [];
  const own = upstreams.filter(({ properties }) => properties?.source === MARK).map(({ dataset }) => dataset);
  return own.filter((urn) => urn.includes(`(${FILE_PLATFORM},`));
}

interface Entries<Entry> {
  urnOf: (entry: Entry) => string;
  isOwn: (entry: Entry) => boolean;
  make: (urn: string) => Entry;
}

/** Undefined if nothing changes. An entry that a user made first stays the user's. */
function exchange<Entry>(
  stored: Entry[] = [],
  wanted: string[],
  entries: Entries<NoInfer<Entry>>,
): Entry[] | undefined {
  const kept = stored.filter((entry) => !entries.isOwn(entry) || wanted.includes(entries.urnOf(entry)));
  const present = new Set(kept.map(entries.urnOf));
  const next = [...kept, ...wanted.filter((urn) => !present.has(urn)).map(entries.make)];
  return isDeepStrictEqual(next, stored) ? undefined : next;
}

function amended<Value>(stored: Aspect<Value> | undefined, value: Value): Aspect<Value> {
  // DataHub counts an absent aspect as version -1, and one older than its version numbers as 1.
  const version = stored ? (stored.systemMetadata?.version ?? '1') : '-1';
  return { value: { ...stored?.value, ...value }, headers: { 'If-Version-Match': version } };
}
