import { InputError, listed, shown } from '@lakegate/errors';
import type { DescriptionChange } from '@lakegate/events';
import {
  currentSchema,
  LAST_ADDED,
  withDocs,
  type Docs,
  type TableChange,
  type TableMetadata,
  type TableRequirement,
  type TableUpdate,
} from '@lakegate/iceberg';
import { findColumn } from '@lakegate/schema';
import { describedColumns } from './columns.js';
import { PROPERTIES } from './properties.js';

/** The Iceberg commit that makes a change of descriptions. It has no updates if nothing differs. */
export function commitOf(metadata: TableMetadata, change: DescriptionChange): Omit<TableChange, 'identifier'> {
  const docs = docsOf(metadata, change);
  const wanted = {
    [PROPERTIES.description]: change.description,
    [PROPERTIES.owner]: change.owner,
    [PROPERTIES.tags]: change.tags && [...new Set(change.tags)].join(','),
  };
  const changed = Object.entries(wanted).filter(
    ([name, value]) => value !== undefined && (value ?? '') !== (metadata.properties[name] ?? ''),
  );
  const set = changed.filter((entry): entry is [string, string] => Boolean(entry[1]));
  const removals = changed.flatMap(([name, value]) => (value ? [] : name));

  const updates: TableUpdate[] = [];
  const requirements: TableRequirement[] = [{ type: 'assert-table-uuid', uuid: metadata['table-uuid'] }];
  if (set.length > 0) updates.push({ action: 'set-properties', updates: Object.fromEntries(set) });
  if (removals.length > 0) updates.push({ action: 'remove-properties', removals });
  if (docs.size > 0) {
    const schema = currentSchema(metadata);
    updates.push(
      { action: 'add-schema', schema: { ...schema, fields: withDocs(schema.fields, docs) } },
      { action: 'set-current-schema', 'schema-id': LAST_ADDED },
    );
    requirements.push({ type: 'assert-current-schema-id', 'current-schema-id': metadata['current-schema-id'] });
  }
  return { requirements, updates };
}

function docsOf(metadata: TableMetadata, change: DescriptionChange): Docs {
  const columns = describedColumns(metadata);
  const exact = new Map(columns.map((column) => [column.name, column]));
  const docs: Docs = new Map();
  for (const { name, description } of change.columns ?? []) {
    const { field } = exact.get(name) ?? findColumn(columns, name) ?? {};
    if (!field) {
      const names = listed([...exact.keys()].map(shown));
      throw InputError.of('unknown-column', `The table has no column ${shown(name)}. It has ${names}.`);
    }
    if ((description ?? '') !== (field.doc ?? '')) docs.set(field.id, description ?? '');
  }
  return docs;
}
