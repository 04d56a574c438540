import { identifier } from '@lakegate/engine';
import { DefinitionFile } from '@lakegate/pipelines';
import type { CatalogTable } from './catalog.js';
import type { Control } from './control.js';
import type { Parameters } from './statements.js';

/** A partitioned table gets one partition that takes any row; the operator may attach more. */
export async function createTable(control: Control, { name, create }: CatalogTable, as = name): Promise<void> {
  const { features, primary_key, foreign_key, partition } = create;
  const parts = [
    ...Object.entries(features).map(([column, type]) => `${identifier(column)} ${type}`),
    ...(primary_key.length > 0 ? [`PRIMARY KEY (${primary_key.map(identifier).join(', ')})`] : []),
    ...Object.entries(foreign_key).map(
      ([column, target]) =>
        `FOREIGN KEY (${identifier(column)}) REFERENCES ${control.settings.AI_SCHEMA}.${target.trim()}`,
    ),
  ];
  const partitioning = partition
    ? `PARTITION BY ${partition.type} (${partition.columns.map(identifier).join(', ')})`
    : '';
  await control.rows(`CREATE TABLE ${control.at(as)} (${parts.join(', ')}) ${partitioning}`);
  if (!partition) return;
  const bounds = partition.type === 'hash' ? 'FOR VALUES WITH (MODULUS 1, REMAINDER 0)' : 'DEFAULT';
  await control.rows(`CREATE TABLE ${control.at(`${as}_rest`)} PARTITION OF ${control.at(as)} ${bounds}`);
}

/** Returns the number of rows. */
export async function loadInitialRows(
  control: Control,
  { name, initial }: CatalogTable,
  values?: Parameters,
): Promise<number> {
  const table = control.at(name);
  if (initial?.statement) return control.count(control.sqlOf(initial.statement, values));
  if (initial?.values) return control.count(`INSERT INTO ${table} VALUES (${control.sqlOf(initial.values, values)})`);
  if (!initial?.file) return 0;
  const json = DefinitionFile.text(control.catalog.folder, initial.file);
  const list = json.trimStart().startsWith('[') ? json : `[${json}]`;
  const columns = [...new Set((JSON.parse(list) as object[]).flatMap(Object.keys))].map(identifier).join(', ');
  return columns
    ? control.count(
        `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM jsonb_populate_recordset(NULL::${table}, $1)`,
        list,
      )
    : 0;
}
