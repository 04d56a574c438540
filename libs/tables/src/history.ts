import { InputError, shown } from '@lakegate/errors';
import type { HistoryEntry } from '@lakegate/events';
import { findSnapshot, idsIn, type Snapshot, type TableDraft, type TableMetadata } from '@lakegate/iceberg';
import { fullName, type TableName } from '@lakegate/schema';
import { keepDescriptions } from './descriptions.js';
import { ancestry } from './expiry.js';
import { headOf, INGESTION_KEY } from './sources.js';

/** Latest first. */
export function historyOf(table: TableMetadata): HistoryEntry[] {
  const line = ancestry(table);
  return table.snapshots.toReversed().map((snapshot) => {
    const { summary } = snapshot;
    const rows = Number(summary['total-records']) - Number(summary['total-position-deletes'] ?? 0);
    return {
      snapshot: String(snapshot['snapshot-id']),
      at: new Date(snapshot['timestamp-ms']).toISOString(),
      operation: summary['lakegate.mode'] ?? summary.operation,
      ingestion: summary[INGESTION_KEY],
      rows: Number.isSafeInteger(rows) ? rows : undefined,
      state: snapshot === line[0] ? 'current' : line.includes(snapshot) ? 'earlier' : 'rolled back',
    };
  });
}

/** The snapshot of an id, a tag or a branch, or the one that was current at a time. */
export function snapshotAt(
  name: TableName,
  table: TableMetadata,
  point: { version: string } | { time: number },
): Snapshot {
  const id =
    'time' in point
      ? table['snapshot-log'].findLast((entry) => entry['timestamp-ms'] <= point.time)?.['snapshot-id']
      : (table.snapshots.find((one) => String(one['snapshot-id']) === point.version) ?? table.refs[point.version])?.[
          'snapshot-id'
        ];
  const snapshot = findSnapshot(table, id);
  if (snapshot) return snapshot;
  const what = 'time' in point ? `as old as ${new Date(point.time).toISOString()}` : shown(point.version);
  throw InputError.of(
    'no-such-snapshot',
    `${fullName(name)} keeps no snapshot ${what}. List them with: lakegate history ${fullName(name)}`,
  );
}

/** The table as it was at a snapshot, for reading. */
export function asOf(table: TableMetadata, snapshot: Snapshot): TableMetadata {
  return {
    ...table,
    'current-snapshot-id': snapshot['snapshot-id'],
    'current-schema-id': snapshot['schema-id'] ?? table['current-schema-id'],
  };
}

/** Makes a snapshot current again, with the schema, partitioning and contract that it had. Later ones are kept. */
export async function rollBack(draft: TableDraft, snapshot: Snapshot): Promise<void> {
  const table = draft.metadata;
  const latest = ancestry(table)[0];
  const [then, now] = [await headOf(draft.files, snapshot), latest && (await headOf(draft.files, latest))];
  const [schemaId, specId] = [asOf(table, snapshot)['current-schema-id'], then?.specId ?? table['default-spec-id']];
  const ids = new Set(idsIn(table.schemas.find((schema) => schema['schema-id'] === schemaId)!.fields));
  // Engines cannot open a table with a spec whose column is gone, even one that no file follows.
  const orphaned = table['partition-specs'].filter(({ fields }) =>
    fields.some((field) => !ids.has(field['source-id'])),
  );
  if (orphaned.length > 0) {
    const cause = `${fullName(draft.name)} has been partitioned by a column that it did not have then.`;
    throw InputError.of('rollback', `${cause} Export the rows of that snapshot, and load them with the mode replace.`);
  }
  draft.apply(
    {
      action: 'set-snapshot-ref',
      'ref-name': 'main',
      ...table.refs.main,
      type: 'branch',
      'snapshot-id': snapshot['snapshot-id'],
    },
    { action: 'set-current-schema', 'schema-id': schemaId },
    { action: 'set-default-spec', 'spec-id': specId },
  );
  if (then) {
    const removals = Object.keys(now?.properties ?? {}).filter((name) => !(name in then.properties));
    draft.apply({ action: 'remove-properties', removals });
    draft.setProperties(then.properties);
  }
  keepDescriptions(draft, table);
}
