import { currentSchema, findSnapshot, type Snapshot, type TableDraft, type TableMetadata } from '@lakegate/iceberg';
import { byColumnKey, columnKey } from '@lakegate/schema';
import { contractOf } from './descriptions.js';
import { hasSources, INGESTION_KEY } from './sources.js';

/** Table properties, and what holds without them. */
const RETENTION = {
  maxAge: ['history.expire.max-snapshot-age-ms', 7 * 86_400_000],
  least: ['history.expire.min-snapshots-to-keep', 10],
  // Every commit writes the whole list, so a busy table would slow down without this.
  most: ['lakegate.history.max-snapshots', 100],
} as const;

/** A snapshot and those before it that the table still has, latest first. */
export function ancestry(table: TableMetadata, id = table['current-snapshot-id']): Snapshot[] {
  const byId = new Map(table.snapshots.map((snapshot) => [snapshot['snapshot-id'], snapshot]));
  const line = new Set<Snapshot>();
  for (let at = findSnapshot(table, id); at && !line.has(at); at = byId.get(at['parent-snapshot-id']!)) line.add(at);
  return [...line];
}

export function mayCollectGarbage({ properties }: TableMetadata): boolean {
  return properties['gc.enabled']?.toLowerCase() !== 'false';
}

/** Each snapshot's distance from the first. Those of one ingestion count as one, or a rebuild would push out all others. */
function ranksOf(line: Snapshot[]): number[] {
  let rank = -1;
  return line.map(({ summary }, index) => {
    const isSame = summary[INGESTION_KEY] && summary[INGESTION_KEY] === line[index - 1]?.summary[INGESTION_KEY];
    return isSame ? rank : ++rank;
  });
}

/** The snapshots that show values which the draft's contract starts to mask. */
function unmasked({ base, metadata }: TableDraft): Snapshot[] {
  if (!base) return [];
  const [before, after] = [byColumnKey(contractOf(base).columns), byColumnKey(contractOf(metadata).columns)];
  const hidesMore = currentSchema(base).fields.some(({ name }) => {
    const rule = after.get(columnKey(name))?.anonymize;
    return rule && rule !== before.get(columnKey(name))?.anonymize;
  });
  return hidesMore ? base.snapshots : [];
}

/** Forgets old snapshots. Their files stay until the sweep for orphans, so no reader under way loses one. */
export function expireSnapshots(draft: TableDraft): void {
  const table = draft.metadata;
  if (!mayCollectGarbage(table)) return;
  const [maxAge, least, most] = Object.values(RETENTION).map(([name, usual]) =>
    Number(table.properties[name]) > 0 ? Number(table.properties[name]) : usual,
  ) as [number, number, number];
  const isYoung = (snapshot: Snapshot, age = maxAge): boolean => Date.now() - snapshot['timestamp-ms'] < age;

  const [kept, main] = [new Set<Snapshot>(), new Set(ancestry(table))];
  for (const [name, ref] of Object.entries(table.refs)) {
    const line = ancestry(table, ref['snapshot-id']).slice(0, ref.type === 'tag' ? 1 : undefined);
    const ranks = ranksOf(line);
    const keeps = (snapshot: Snapshot, index: number): boolean =>
      index < (ref['min-snapshots-to-keep'] ?? least) ||
      (isYoung(snapshot, ref['max-snapshot-age-ms']) && (name !== 'main' || ranks[index]! < most));
    for (const snapshot of line.filter(keeps)) kept.add(snapshot);
  }
  // The others were rolled back, or are staged by an engine that may yet publish them.
  const latest = new Set(table.snapshots.slice(-most));
  const staysAside = (snapshot: Snapshot): boolean =>
    !main.has(snapshot) && isYoung(snapshot) && (latest.has(snapshot) || !hasSources(snapshot));
  const named = new Set(Object.values(table.refs).map((ref) => ref['snapshot-id']));
  const revealing = new Set(unmasked(draft).filter((snapshot) => !named.has(snapshot['snapshot-id'])));
  const expired = table.snapshots.filter(
    (snapshot) => revealing.has(snapshot) || (!kept.has(snapshot) && !staysAside(snapshot)),
  );
  if (expired.length > 0)
    draft.apply({ action: 'remove-snapshots', 'snapshot-ids': expired.map((one) => one['snapshot-id']) });
}
