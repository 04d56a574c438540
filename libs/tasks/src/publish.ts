import { lakeTableOf, reaching, type Dataset } from '@lakegate/connectors';
import { identifier } from '@lakegate/engine';
import { counted, InputError, isTransient, messageOf, shown } from '@lakegate/errors';
import { currentSchema, WHOLE_TABLE_KEY, type TableSchema } from '@lakegate/iceberg';
import { findColumn, fullName, type TableName } from '@lakegate/schema';
import { z } from 'zod';
import type { TaskTools } from './task-type.js';

const LONGEST_COMMENT = 255;

const documentation = z.array(z.object({ col_name: z.string(), comment: z.string().nullish() }));

/** Sets a dataset's column comments and makes its view, if it names any. */
export async function publish(dataset: Dataset, tools: TaskTools): Promise<string[]> {
  const { documentationpath, view } = dataset;
  if (!documentationpath && !view) return [];
  const { lake, task } = tools;
  const name = lakeTableOf(dataset, lake.access.defaultSchema);
  const table = name && (await lake.find(name));
  if (!table)
    throw InputError.of(
      'publish',
      `The dataset ${shown(dataset.id)} has no table to publish. Give it one, and load it.`,
    );
  const [schema, results] = [currentSchema(table.metadata), [] as string[]];
  try {
    if (documentationpath) results.push(await comment(table.name, schema, dataset, tools));
  } catch (error) {
    if (isTransient(error)) throw error;
    task.log(`The comments of ${documentationpath} were not set: ${messageOf(error)}\n`);
  }
  if (view) results.push(await putView(lake.nameOf(`${view.database}.${view.name}`), table.name, schema, tools));
  return results;
}

async function comment(
  table: TableName,
  { fields }: TableSchema,
  { documentationpath, sparkconf }: Dataset,
  { locations, lake }: TaskTools,
): Promise<string> {
  const { storage, key } = await locations.open(documentationpath!, sparkconf);
  if (!(await storage.stat(key))) throw new Error('there is no such file.');
  const columns = documentation.parse(JSON.parse(await storage.readText({ key }))).flatMap(({ col_name, comment }) => {
    const name = findColumn(fields, col_name)?.name;
    return name && comment ? { name, description: [...comment].slice(0, LONGEST_COMMENT).join('') } : [];
  });
  await reaching(lake.access.gateway.changeDescription(fullName(table), { columns }));
  return `${counted(columns.length, 'column')} described.`;
}

async function putView(view: TableName, table: TableName, schema: TableSchema, { lake }: TaskTools): Promise<string> {
  if (fullName(view) === fullName(table))
    throw InputError.of('publish', `The view ${fullName(view)} has its table’s name. Give it another.`);
  const select = (quoted: (name: string) => string): string =>
    `SELECT ${schema.fields.map(({ name }) => quoted(name)).join(', ')} FROM ${quoted(table.namespace)}.${quoted(table.name)}`;
  const { catalog } = lake.access;
  await catalog.ensureNamespace(lake.space, view.namespace);
  // Its files stay, so that it can be registered again.
  await catalog.drop(lake.space, view);
  await catalog.putView(lake.space, view, {
    schema,
    'view-version': {
      ...{
        'version-id': 1,
        'schema-id': schema['schema-id'],
        'timestamp-ms': Date.now(),
        'default-namespace': [table.namespace],
      },
      summary: { [WHOLE_TABLE_KEY]: fullName(table) },
      representations: [
        { type: 'sql', dialect: 'trino', sql: select(identifier) },
        { type: 'sql', dialect: 'spark', sql: select((name) => `\`${name.replaceAll('`', '``')}\``) },
      ],
    },
  });
  return `The view ${fullName(view)} shows it.`;
}
