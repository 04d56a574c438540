import {
  childrenOf,
  NAME_MAPPING_PROPERTY,
  nameMappingOf,
  Partitioning,
  type Field,
  type LiveFile,
  type TableMetadata,
} from '@lakegate/iceberg';
import { duckdbType } from '@lakegate/schema';
import { storedSchemasOf, type StoredNode } from './footers.js';
import { columnOf, readColumns, readParquet, wholeStruct } from './parquet.js';
import { partitionValueSql } from './partitions.js';
import { constantOf, Projection } from './projection.js';

/** A query for some fields of data files, with each row's `file` (its index among them) and `position`. */
export type DataReader = (fields: readonly Field[]) => string;

export async function dataReaderOf(table: TableMetadata, files: LiveFile[], paths: string[]): Promise<DataReader> {
  if (paths.length === 0 || !needsFooters(table)) return (fields) => matchedByDuckdb(paths, fields);
  const mapping = nameMappingOf(table);
  const groups = new Map<StoredNode, Map<number, number[]>>();
  for (const [index, root] of (await storedSchemasOf(paths)).entries()) {
    const [bySpec, { specId }] = [groups.get(root) ?? new Map<number, number[]>(), files[index]!];
    groups.set(root, bySpec.set(specId, bySpec.get(specId) ?? []));
    bySpec.get(specId)!.push(index);
  }

  const readerOf = (root: StoredNode, specId: number, indexes: number[]): DataReader => {
    const byFile = (valueOf: (index: number) => string | number): string =>
      `[${indexes.map(valueOf).join(', ')}][file_index::BIGINT + 1]`;
    const constants = new Partitioning(table, specId).fields.flatMap(({ transform, sourceId: id, type }, place) => {
      if (transform !== 'identity') return [];
      const values = byFile((index) => partitionValueSql(type, Object.values(files[index]!.partition)[place] ?? null));
      return { id, sql: `${values}::${duckdbType(type)} AS ${constantOf({ id })}` };
    });
    const ids = constants.map(({ id }) => id);
    const projection = new Projection(root, mapping, ids);
    const own = indexes.map((index) => paths[index]!);
    const added = [`${byFile((index) => index)} AS file`, 'file_row_number AS position'];
    return (fields) => {
      const { columns, values } = projection.of(fields);
      return `SELECT ${values.join(', ')}, file, position
              FROM (SELECT *, ${[...added, ...constants.map(({ sql }) => sql)].join(', ')} FROM ${readColumns(own, columns)})`;
    };
  };
  const readers = [...groups].flatMap(([root, bySpec]) => [...bySpec].map((group) => readerOf(root, ...group)));
  return (fields) => readers.map((reader) => reader(fields)).join(' UNION ALL ');
}

function matchedByDuckdb(paths: string[], fields: readonly Field[]): string {
  const columns = fields.map((field) =>
    typeof field.type !== 'string' && field.type.type === 'struct'
      ? `${wholeStruct(columnOf(field))} AS ${columnOf(field)}`
      : columnOf(field),
  );
  return `SELECT ${columns.join(', ')}, file_index::INTEGER AS file, file_row_number AS position FROM ${readParquet(paths, fields)}`;
}

/**
 * DuckDB finds a column by its id, but knows no name mapping, and finds a struct's members by name. That is right as long
 * as structs have only gained members.
 */
function needsFooters({ properties, schemas }: TableMetadata): boolean {
  if (NAME_MAPPING_PROPERTY in properties) return true;
  const ordered = schemas.toSorted((a, b) => a['schema-id'] - b['schema-id']);
  const structs = ordered.flatMap(({ fields }) => structsIn(fields));
  // Schemas that have been removed cannot tell.
  if (ordered.at(-1)!['schema-id'] >= ordered.length) return structs.length > 0;
  const before = new Map<number, string[]>();
  return structs.some(({ id, members }) => {
    const [earlier = [], now] = [before.get(id), new Set(members)];
    before.set(id, members);
    return earlier.some((member) => !now.has(member));
  });
}

function structsIn(fields: readonly Pick<Field, 'id' | 'type'>[]): { id: number; members: string[] }[] {
  return fields.flatMap(({ id, type }) => [
    ...(typeof type !== 'string' && type.type === 'struct'
      ? [{ id, members: type.fields.map((member) => `${member.id} ${member.name}`) }]
      : []),
    ...structsIn(childrenOf(type)),
  ]);
}
