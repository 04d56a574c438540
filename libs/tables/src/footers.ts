import { Engine, EngineSettings, exactPath } from '@lakegate/engine';
import type { ByteRange } from '@lakegate/storage';

/** A column or a group in a Parquet file's schema. */
export interface StoredNode {
  name: string;
  id: number | null;
  isList: boolean;
  /** Bytes that the file does not say are text. */
  isBytes: boolean;
  children: StoredNode[];
}

type Element = Omit<StoredNode, 'children'> & { childCount: number | null };

let engine: Engine | undefined;

/** Only footers are read, so a scan need not bring a session. */
function rowsOf<Row>(sql: string): Promise<Row[]> {
  engine ??= new Engine(new EngineSettings({}), '');
  return engine.session((session) => session.rows<Row>(sql));
}

/** The root of each file's schema. Files of one schema share an object. */
export async function storedSchemasOf(paths: string[]): Promise<StoredNode[]> {
  const schemas = await rowsOf<{ elements: Element[]; files: string[] }>(
    `SELECT elements, list(file_name) AS files FROM (
         SELECT file_name, list({
           name: name, id: field_id::INTEGER, "childCount": num_children::INTEGER, "isList": converted_type = 'LIST',
           "isBytes": type = 'BYTE_ARRAY' AND converted_type IS NULL AND logical_type IS NULL} ORDER BY column_id) AS elements
         FROM parquet_schema([${[...new Set(paths)].map(exactPath).join(', ')}]) GROUP BY file_name
       ) GROUP BY elements`,
  );
  const byPath = new Map(
    schemas.flatMap(({ elements, files }) => {
      const root = treeOf(elements.values());
      return files.map((file) => [file, root] as const);
    }),
  );
  return paths.map((path) => byPath.get(path)!);
}

/** Where a file keeps its values, each range with the field id of its top-level column. */
export async function columnChunksOf(path: string): Promise<{ id: number | null; range: ByteRange }[]> {
  // Some writers give 0 for a dictionary that does not exist.
  const [[root], chunks] = await Promise.all([
    storedSchemasOf([path]),
    rowsOf<{ leaf: number; start: number; bytes: number }>(
      `SELECT column_id::INTEGER AS leaf, least(nullif(dictionary_page_offset, 0), data_page_offset)::DOUBLE AS start,
              total_compressed_size::DOUBLE AS bytes FROM parquet_metadata(${exactPath(path)})`,
    ),
  ]);
  const leavesOf = (node: StoredNode): StoredNode[] =>
    node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];
  const ids = root!.children.flatMap((column) => leavesOf(column).map(() => column.id));
  return chunks.map(({ leaf, start, bytes }) => ({ id: ids[leaf] ?? null, range: [start, start + bytes] }));
}

/** A footer lists its elements depth first. */
function treeOf(elements: Iterator<Element>): StoredNode {
  const { childCount, ...node } = elements.next().value as Element;
  return { ...node, children: Array.from({ length: childCount ?? 0 }, () => treeOf(elements)) };
}

/** By Parquet's rules for lists, which allow older writers one or two levels in place of three. */
export function elementOf(list: StoredNode): StoredNode {
  if (!list.isList) return list;
  const repeated = list.children[0]!;
  const isWrapper = repeated.children.length === 1 && !['array', `${list.name}_tuple`].includes(repeated.name);
  return isWrapper ? repeated.children[0]! : repeated;
}
