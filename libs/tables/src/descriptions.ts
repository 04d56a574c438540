import { currentSchema, docsIn, LAST_ADDED, withDocs, type TableDraft, type TableMetadata } from '@lakegate/iceberg';
import { byColumnKey, columnKey, CONTRACT_PROPERTY, NO_CONTRACT, type Contract } from '@lakegate/schema';

/** Spark and Trino keep a table's description there too. */
export const DESCRIPTION_PROPERTY = 'comment';

export function contractOf({ properties }: TableMetadata): Contract {
  const json = properties[CONTRACT_PROPERTY];
  return json ? (JSON.parse(json) as Contract) : NO_CONTRACT;
}

/** After a rollback, gives the table the descriptions that it had before. Only those of a README go back with that README. */
export function keepDescriptions(draft: TableDraft, before: TableMetadata): void {
  const [later, restored] = [contractOf(before), contractOf(draft.metadata)];
  if (later.description === restored.description) {
    const description = before.properties[DESCRIPTION_PROPERTY];
    if (description) draft.setProperties({ [DESCRIPTION_PROPERTY]: description });
    else draft.apply({ action: 'remove-properties', removals: [DESCRIPTION_PROPERTY] });
  }

  const [laterColumns, restoredColumns] = [byColumnKey(later.columns), byColumnKey(restored.columns)];
  const docs = docsIn(currentSchema(before).fields);
  const schema = currentSchema(draft.metadata);
  for (const { id, name } of schema.fields) {
    const key = columnKey(name);
    if (laterColumns.get(key)?.description !== restoredColumns.get(key)?.description) docs.delete(id);
  }
  draft.apply(
    { action: 'add-schema', schema: { ...schema, fields: withDocs(schema.fields, docs) } },
    { action: 'set-current-schema', 'schema-id': LAST_ADDED },
  );
}
