import { exactPath, identifier, literal, literalList, SOURCE_FILE } from '@lakegate/engine';
import { shown } from '@lakegate/errors';
import { refuseLegacyDates } from '@lakegate/readers';
import { wholeStruct } from '@lakegate/tables';
import { isOn, lowerCased, type Dataset } from '../dataset.js';
import { checkReadable, checkWholeFiles, columnMappingOf } from './features.js';
import type { DeltaFolder } from './folder.js';
import { fieldsIn, fieldsOf, sqlType, type DeltaField, type DeltaType, type NameOf } from './schema.js';
import { Snapshot, type DataFile } from './snapshot.js';

/** A query for the table's columns and `SOURCE_FILE`. Undefined where there is no table. */
export async function readTable(folder: DeltaFolder, dataset: Dataset): Promise<string | undefined> {
  const snapshot = await Snapshot.of(folder, versionWanted(dataset, folder));
  if (!snapshot) return undefined;
  checkReadable(snapshot, folder);
  const [fields, files] = [fieldsOf(snapshot.metadata, folder), await snapshot.files()];
  checkWholeFiles(files, folder);
  checkInside(files, folder);
  if (files.length === 0) {
    const nulls = fields.map(({ name, type }) => `NULL::${sqlType(type)} AS ${identifier(name)}`);
    return `SELECT ${nulls.join(', ')}, '' AS ${SOURCE_FILE} LIMIT 0`;
  }

  const { storedName, keyOf } = mappingOf(snapshot, fields, folder);
  const schema: string[] = [];
  const columns = fields.map((field, index) => {
    const { name, type } = field;
    if (snapshot.metadata.partitionColumns.includes(name)) {
      const texts = files.map(({ partitionValues }) => partitionValues?.[storedName(field)]);
      return `${partitionValues(field, texts, dataset, folder)}[file_index::INTEGER + 1] AS ${identifier(name)}`;
    }
    // In SQL a column goes by its place, so users' names never meet DuckDB's own.
    schema.push(
      `${keyOf(field)}: {name: 'f${index}', type: ${literal(sqlType(type, storedName))}, default_value: NULL}`,
    );
    const value = typeof type !== 'string' && type.type === 'struct' ? `(${wholeStruct(`f${index}`)})` : `f${index}`;
    return `${renamed(type, value, storedName)} AS ${identifier(name)}`;
  });
  const uris = literalList(files.map(({ path }) => folder.location.uriOf(folder.prefix + path)));
  const paths = await folder.localPaths(files);
  await folder.session((session) => refuseLegacyDates(session, paths, folder.name));
  return `SELECT ${columns.join(', ')}, ${uris}[file_index::INTEGER + 1] AS ${SOURCE_FILE}
          FROM read_parquet([${paths.map(exactPath).join(', ')}], hive_partitioning = false, schema = MAP {${schema.join(', ')}})`;
}

function versionWanted({ readoptions }: Dataset, folder: DeltaFolder): number | undefined {
  const { versionasof: version, timestampasof, readchangefeed, readchangedata } = lowerCased(readoptions);
  if (timestampasof !== undefined || isOn(readchangefeed) || isOn(readchangedata))
    throw folder.refusal('cannot be read with timestampAsOf or readChangeFeed. Use versionAsOf.');
  if (version === undefined) return undefined;
  if (/^\d{1,15}$/.test(version)) return Number(version);
  throw folder.refusal(`has no version ${shown(version)}. Give versionAsOf a whole number.`);
}

/** A log must not lead to other files that its reader has the right to see. */
function checkInside(files: DataFile[], folder: DeltaFolder): void {
  const outside = files.find(({ path }) => /^\w+:\/|(^|\/)\.{0,2}(\/|$)/.test(path));
  if (!outside) return;
  throw folder.refusal(
    `names a file outside its folder, as a shallow clone does: ${shown(outside.path)}. Read a deep clone of it.`,
  );
}

/** How data files and partition values name a field, and its key in the `schema` of `read_parquet`. */
function mappingOf(
  snapshot: Snapshot,
  fields: DeltaField[],
  folder: DeltaFolder,
): Record<'storedName' | 'keyOf', NameOf> {
  const mode = columnMappingOf(snapshot);
  if (mode === 'none') return { storedName: ({ name }) => name, keyOf: ({ name }) => literal(name) };
  const mapped = ({ name, metadata }: DeltaField, key: string): string | number => {
    const value = metadata[`delta.columnMapping.${key}`];
    if (typeof value === (key === 'id' ? 'number' : 'string')) return value as string | number;
    throw folder.damaged(`its column ${shown(name)} has no ${key}`);
  };
  const storedName: NameOf = (field) => String(mapped(field, 'physicalName'));
  if (mode === 'name') return { storedName, keyOf: (field) => literal(storedName(field)) };
  // DuckDB finds a struct's fields only by their names.
  if (mode === 'id' && fields.every(({ type }) => fieldsIn(type).length === 0))
    return { storedName, keyOf: (field) => String(mapped(field, 'id')) };
  throw folder.refusal(
    `uses columnMapping by ${shown(mode)}, which Lakegate reads by name, or by id without structs. Copy it to a table without that.`,
  );
}

/** The value with its structs' fields under the names that users see. */
function renamed(type: DeltaType, value: string, storedName: NameOf): string {
  if (typeof type === 'string' || fieldsIn(type).every((field) => storedName(field) === field.name)) return value;
  if (type.type === 'array')
    return `list_transform(${value}, lambda item: ${renamed(type.elementType, 'item', storedName)})`;
  if (type.type === 'map') {
    const entry = `{key: ${renamed(type.keyType, 'item.key', storedName)}, value: ${renamed(type.valueType, 'item.value', storedName)}}`;
    return `map_from_entries(list_transform(map_entries(${value}), lambda item: ${entry}))`;
  }
  const members = type.fields.map(
    (field, index) =>
      `${identifier(field.name)}: ${renamed(field.type, `struct_extract_at(${value}, ${index + 1})`, storedName)}`,
  );
  return `CASE WHEN ${value} IS NOT NULL THEN {${members.join(', ')}} END`;
}

/** A list with a typed value for each file. Empty text is a null. */
function partitionValues(
  { name, type }: DeltaField,
  texts: (string | null | undefined)[],
  { sparkconf }: Dataset,
  folder: DeltaFolder,
): string {
  if (type === 'binary' || typeof type !== 'string') {
    const cause = `is partitioned by ${shown(name)} of type ${sqlType(type)}, which writers spell in different ways.`;
    throw folder.refusal(`${cause} Copy it to a table with other partitions.`);
  }
  // The log does not record the zone of a writer that leaves it out.
  const lacksZone = (text?: string | null): boolean => type === 'timestamp' && /:\d\d:[\d.]+$/.test(text ?? '');
  const zone = sparkconf['spark.sql.session.timeZone'];
  if (!zone && texts.some(lacksZone)) {
    const cause = `has partition values of ${shown(name)} without a time zone.`;
    throw folder.refusal(`${cause} Name that of its writer, as with the option spark.sql.session.timeZone=UTC.`);
  }
  const values = texts.map((text) => {
    if (!text) return 'NULL';
    return zone && lacksZone(text) ? `timezone(${literal(zone)}, ${literal(text)}::TIMESTAMP)::VARCHAR` : literal(text);
  });
  return `([${values.join(', ')}]::VARCHAR[]::${sqlType(type)}[])`;
}
