import type { Int64 } from '@lakegate/events';
import { z } from 'zod';
import { checkTable } from './consistency.js';
import {
  findSnapshot,
  formatVersion,
  partitionField,
  partitionSpec,
  partitionStatisticsFile,
  snapshot,
  snapshotId,
  snapshotRef,
  sortOrder,
  statisticsFile,
  type Snapshot,
  type TableMetadata,
} from './metadata.js';
import { highestId, tableSchema } from './schema.js';
import { action, applyShared, invalid, LAST_ADDED, Numbering, SHARED_UPDATES } from './shared-updates.js';

export { LAST_ADDED };

const requestedSpec = partitionSpec.extend({ fields: z.array(partitionField.partial({ 'field-id': true })) });

export const tableUpdate = z.discriminatedUnion('action', [
  action('assign-uuid', { uuid: z.guid() }),
  action('upgrade-format-version', { 'format-version': formatVersion }),
  action('add-schema', { schema: tableSchema, 'last-column-id': z.int().optional() }),
  action('set-current-schema', { 'schema-id': z.int() }),
  action('add-spec', { spec: requestedSpec }),
  action('set-default-spec', { 'spec-id': z.int() }),
  action('add-sort-order', { 'sort-order': sortOrder }),
  action('set-default-sort-order', { 'sort-order-id': z.int() }),
  action('add-snapshot', { snapshot }),
  action('set-snapshot-ref', { 'ref-name': z.string(), ...snapshotRef.shape }),
  action('remove-snapshots', { 'snapshot-ids': z.array(snapshotId) }),
  action('remove-snapshot-ref', { 'ref-name': z.string() }),
  action('set-statistics', { statistics: statisticsFile }),
  action('remove-statistics', { 'snapshot-id': snapshotId }),
  action('set-partition-statistics', { 'partition-statistics': partitionStatisticsFile }),
  action('remove-partition-statistics', { 'snapshot-id': snapshotId }),
  action('remove-partition-specs', { 'spec-ids': z.array(z.int()) }),
  action('remove-schemas', { 'schema-ids': z.array(z.int()) }),
  ...SHARED_UPDATES,
]);
export type TableUpdate = z.infer<typeof tableUpdate>;

/** The table has moved on since the writer read it: it should read it again and retry. */
export class CommitConflict extends Error {}

/** The updates that make a table out of blank metadata. */
export function creation(table: {
  uuid: string;
  location: string;
  schema: z.infer<typeof tableSchema>;
  spec?: z.infer<typeof partitionSpec>;
  order?: z.infer<typeof sortOrder>;
}): TableUpdate[] {
  return [
    { action: 'assign-uuid', uuid: table.uuid },
    { action: 'set-location', location: table.location },
    { action: 'add-schema', schema: table.schema },
    { action: 'set-current-schema', 'schema-id': LAST_ADDED },
    { action: 'add-spec', spec: table.spec ?? { 'spec-id': 0, fields: [] } },
    { action: 'set-default-spec', 'spec-id': LAST_ADDED },
    { action: 'add-sort-order', 'sort-order': table.order ?? { 'order-id': 0, fields: [] } },
    { action: 'set-default-sort-order', 'sort-order-id': LAST_ADDED },
  ];
}

/** Leaves `base` as it is. */
export function applyUpdates(base: TableMetadata, updates: readonly TableUpdate[]): TableMetadata {
  const now = Math.max(Date.now(), base['last-updated-ms']);
  const table: TableMetadata = { ...base, 'last-updated-ms': now };
  const numbering = new Numbering();
  for (const update of updates) apply(table, update, numbering);

  // The log holds what readers could see, so none of the snapshots that a commit only passed through.
  const current = (table['current-snapshot-id'] = table.refs.main?.['snapshot-id']);
  if (current !== undefined && current !== base['current-snapshot-id']) {
    table['snapshot-log'] = [...table['snapshot-log'], { 'snapshot-id': current, 'timestamp-ms': now }];
  }
  checkTable(table);
  return table;
}

function apply(table: TableMetadata, update: TableUpdate, numbering: Numbering): void {
  switch (update.action) {
    case 'assign-uuid':
      if (![update.uuid, ''].includes(table['table-uuid'])) throw invalid('A table keeps its UUID.');
      table['table-uuid'] = update.uuid;
      return;
    case 'upgrade-format-version':
      return;
    case 'add-schema':
      table.schemas = numbering.addSchema(table.schemas, update.schema);
      table['last-column-id'] = Math.max(
        table['last-column-id'],
        update['last-column-id'] ?? 0,
        highestId(update.schema.fields),
      );
      return;
    case 'set-current-schema':
      table['current-schema-id'] = numbering.pick(table.schemas, 'schema-id', update['schema-id']);
      return;
    case 'remove-schemas':
      table.schemas = table.schemas.filter((schema) => !update['schema-ids'].includes(schema['schema-id']));
      return;
    case 'add-spec':
      return addSpec(table, update.spec, numbering);
    case 'set-default-spec':
      table['default-spec-id'] = numbering.pick(table['partition-specs'], 'spec-id', update['spec-id']);
      return;
    case 'remove-partition-specs':
      table['partition-specs'] = table['partition-specs'].filter(
        (spec) => !update['spec-ids'].includes(spec['spec-id']),
      );
      return;
    case 'add-sort-order': {
      // Order id 0 is reserved for "unsorted".
      const order = update['sort-order'];
      const ids = order.fields.length > 0 ? { first: 1 } : { fixed: 0 };
      table['sort-orders'] = numbering.add(table['sort-orders'], 'order-id', order, ids);
      return;
    }
    case 'set-default-sort-order':
      table['default-sort-order-id'] = numbering.pick(table['sort-orders'], 'order-id', update['sort-order-id']);
      return;
    case 'add-snapshot':
      return addSnapshot(table, update.snapshot);
    case 'set-snapshot-ref': {
      const ref = snapshotRef.parse(update);
      if (!findSnapshot(table, ref['snapshot-id'])) throw invalid(`The table has no snapshot ${ref['snapshot-id']}.`);
      table.refs = { ...table.refs, [update['ref-name']]: ref };
      return;
    }
    case 'remove-snapshots':
      return removeSnapshots(table, new Set(update['snapshot-ids']));
    case 'remove-snapshot-ref':
      table.refs = Object.fromEntries(Object.entries(table.refs).filter(([name]) => name !== update['ref-name']));
      return;
    case 'set-statistics':
      table.statistics = [...without(table.statistics, update.statistics), update.statistics];
      return;
    case 'remove-statistics':
      table.statistics = without(table.statistics, update);
      return;
    case 'set-partition-statistics': {
      const file = update['partition-statistics'];
      table['partition-statistics'] = [...without(table['partition-statistics'], file), file];
      return;
    }
    case 'remove-partition-statistics':
      table['partition-statistics'] = without(table['partition-statistics'], update);
      return;
    default:
      return applyShared(table, update);
  }
}

/** A field that comes without an id gets the one that it had in an earlier spec, or the next. */
function addSpec(table: TableMetadata, spec: z.infer<typeof requestedSpec>, numbering: Numbering): void {
  const earlier = table['partition-specs'].flatMap(({ fields }) => fields);
  let lastId = Math.max(table['last-partition-id'], ...spec.fields.map((field) => field['field-id'] ?? 0));
  const fields = spec.fields.map((field) => {
    const known = earlier.find((one) => one['source-id'] === field['source-id'] && one.transform === field.transform);
    return { ...field, 'field-id': field['field-id'] ?? known?.['field-id'] ?? ++lastId };
  });
  table['partition-specs'] = numbering.add(table['partition-specs'], 'spec-id', { ...spec, fields });
  table['last-partition-id'] = lastId;
}

function addSnapshot(table: TableMetadata, added: Snapshot): void {
  if (findSnapshot(table, added['snapshot-id'])) throw invalid('The table has this snapshot already.');
  // One without a parent, as from REPLACE TABLE, shares no files with the others, so its number orders nothing.
  if (added['sequence-number'] <= table['last-sequence-number'] && added['parent-snapshot-id'] !== undefined) {
    throw new CommitConflict('Another snapshot has taken this sequence number.');
  }
  table.snapshots = [...table.snapshots, added];
  table['last-sequence-number'] = Math.max(table['last-sequence-number'], added['sequence-number']);
}

interface OfSnapshot {
  'snapshot-id': Int64;
}

function without<Item extends OfSnapshot>(items: Item[] = [], { 'snapshot-id': id }: OfSnapshot): Item[] {
  return items.filter((item) => item['snapshot-id'] !== id);
}

function removeSnapshots(table: TableMetadata, ids: Set<Int64>): void {
  const stays = (item: OfSnapshot): boolean => !ids.has(item['snapshot-id']);
  table.snapshots = table.snapshots.filter(stays);
  table.statistics &&= table.statistics.filter(stays);
  table['partition-statistics'] &&= table['partition-statistics'].filter(stays);
  table.refs = Object.fromEntries(Object.entries(table.refs).filter(([, ref]) => stays(ref)));
  // A gap in the log would answer a query by time with the wrong snapshot.
  table['snapshot-log'] = table['snapshot-log'].slice(table['snapshot-log'].findLastIndex((item) => !stays(item)) + 1);
}
