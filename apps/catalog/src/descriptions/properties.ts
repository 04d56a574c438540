import type { TableDescription } from '@lakegate/events';
import { currentSchema, type TableMetadata } from '@lakegate/iceberg';
import { findColumn } from '@lakegate/schema';
import { contractOf, DESCRIPTION_PROPERTY } from '@lakegate/tables';

/** Spark keeps a table's owner in `owner` too. */
export const PROPERTIES = { description: DESCRIPTION_PROPERTY, owner: 'owner', tags: 'tags' } as const;

export function labelsOf({ properties }: TableMetadata): Pick<TableDescription, keyof typeof PROPERTIES> {
  const tags = (properties[PROPERTIES.tags] ?? '').split(',').map((tag) => tag.trim());
  return {
    description: properties[PROPERTIES.description] || null,
    // DataHub refuses an owner that ends in a space, and with it the whole table.
    owner: properties[PROPERTIES.owner]?.trim() || null,
    tags: [...new Set(tags.filter(Boolean))],
  };
}

export function geoOf({ properties }: TableMetadata): TableDescription['geo'] {
  const { 'geo.format': format, 'geo.crs': crs = null, 'geo.bounds': bounds = null } = properties;
  return format ? { format, crs, bounds } : null;
}

export function keyColumnsOf(metadata: TableMetadata): string[] {
  const { fields, 'identifier-field-ids': ids = [] } = currentSchema(metadata);
  const declared = contractOf(metadata).key?.flatMap((name) => findColumn(fields, name) ?? []);
  return (declared?.length ? declared : fields.filter(({ id }) => ids.includes(id))).map(({ name }) => name);
}

export function snapshotIdOf(metadata: TableMetadata): string | null {
  return metadata['current-snapshot-id']?.toString() ?? null;
}
