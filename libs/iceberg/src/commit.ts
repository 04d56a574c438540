import { loadedTable, type LoadedTable } from '@lakegate/events';
import type { TableName } from '@lakegate/schema';
import { z } from 'zod';
import { snapshotId, type TableMetadata } from './metadata.js';
import { CommitConflict, tableUpdate } from './updates.js';

export const tableRequirement = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assert-create') }),
  z.object({ type: z.literal('assert-table-uuid'), uuid: z.string() }),
  z.object({ type: z.literal('assert-ref-snapshot-id'), ref: z.string(), 'snapshot-id': snapshotId.nullish() }),
  z.object({ type: z.literal('assert-last-assigned-field-id'), 'last-assigned-field-id': z.int() }),
  z.object({ type: z.literal('assert-current-schema-id'), 'current-schema-id': z.int() }),
  z.object({ type: z.literal('assert-last-assigned-partition-id'), 'last-assigned-partition-id': z.int() }),
  z.object({ type: z.literal('assert-default-spec-id'), 'default-spec-id': z.int() }),
  z.object({ type: z.literal('assert-default-sort-order-id'), 'default-sort-order-id': z.int() }),
]);
export type TableRequirement = z.infer<typeof tableRequirement>;

/** A name that every engine can quote. */
export const catalogName = z
  .string()
  .regex(/^[^\p{Cc}./\\]{1,255}$/u, 'a name holds no dot, slash or control character');

/** Names an existing namespace. No level holds a dot, so joined by dots they are a `TableName`'s namespace. */
export const namespaceLevels = z.array(z.string()).refine(
  (levels) =>
    levels.join('.').length <= 255 &&
    levels
      .join('.')
      .split('.')
      .every((level) => catalogName.safeParse(level).success),
  'a namespace has at most 255 characters, and no empty level, slash or control character',
);

export const tableIdentifier = z.object({ namespace: namespaceLevels, name: catalogName });

export function nameOf({ namespace, name }: z.infer<typeof tableIdentifier>): TableName {
  return { namespace: namespace.join('.'), name };
}

export const tableCommit = z.object({ requirements: z.array(tableRequirement), updates: z.array(tableUpdate) });

export const tableChange = tableCommit.extend({ identifier: tableIdentifier });
export type TableChange = z.infer<typeof tableChange>;

/** Lakegate's addition to a transaction. The catalog stores it with the tables, which makes a repeat recognisable. */
export const ingestionMark = z.object({
  id: z.uuid(),
  dataset: z.string(),
  sequence: z.int(),
  attempt: z.int(),
  isForced: z.boolean().optional(),
  /** Of the try that made this commit. */
  fence: z.int(),
  /** One for each change, in the same order. */
  tables: z.array(loadedTable.omit({ metadataLocation: true })),
  notices: z.array(z.object({ message: z.string() })),
});
export type IngestionMark = z.infer<typeof ingestionMark>;

export interface IngestionReceipt extends Pick<IngestionMark, 'notices'> {
  tables: LoadedTable[];
}

export const transaction = z.object({ 'table-changes': z.array(tableChange) });

export const ingestionTransaction = transaction.extend({ ingestion: ingestionMark });

export function receiptOf({ tables, notices }: IngestionMark, metadataLocations: string[]): IngestionReceipt {
  return { tables: tables.map((table, index) => ({ ...table, metadataLocation: metadataLocations[index]! })), notices };
}

export interface LoadedMetadata {
  'metadata-location': string;
  metadata: TableMetadata;
}

// Java clients and their tests know a failure by these words.
const FAILURES: Record<TableRequirement['type'], string> = {
  'assert-create': 'table already exists',
  'assert-table-uuid': 'UUID does not match',
  'assert-ref-snapshot-id': 'branch or tag has changed',
  'assert-last-assigned-field-id': 'last assigned field id changed',
  'assert-current-schema-id': 'current schema changed',
  'assert-last-assigned-partition-id': 'last assigned partition id changed',
  'assert-default-spec-id': 'default partition spec changed',
  'assert-default-sort-order-id': 'default sort order changed',
};

export function checkRequirements(table: TableMetadata | undefined, requirements: TableRequirement[]): void {
  const unmet = requirements.find((requirement) => !isMet(table, requirement));
  if (unmet) throw new CommitConflict(`Requirement failed: ${FAILURES[unmet.type]}.`);
}

function isMet(table: TableMetadata | undefined, requirement: TableRequirement): boolean {
  switch (requirement.type) {
    case 'assert-create':
      return !table;
    case 'assert-table-uuid':
      return table?.['table-uuid'].toLowerCase() === requirement.uuid.toLowerCase();
    case 'assert-ref-snapshot-id':
      return table?.refs[requirement.ref]?.['snapshot-id'] === (requirement['snapshot-id'] ?? undefined);
    case 'assert-last-assigned-field-id':
      return table?.['last-column-id'] === requirement['last-assigned-field-id'];
    case 'assert-current-schema-id':
      return table?.['current-schema-id'] === requirement['current-schema-id'];
    case 'assert-last-assigned-partition-id':
      return table?.['last-partition-id'] === requirement['last-assigned-partition-id'];
    case 'assert-default-spec-id':
      return table?.['default-spec-id'] === requirement['default-spec-id'];
    case 'assert-default-sort-order-id':
      return table?.['default-sort-order-id'] === requirement['default-sort-order-id'];
  }
}
