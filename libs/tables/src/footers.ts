import { Engine, EngineSettings, exactPath } from '@lakegate/engine';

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

/** The root of each file's schema. Files of one schema share an object. Only footers are read, so a scan need not bring a session. */
export async function storedSchemasOf(paths: string[]): Promise<StoredNode[]> {
  engine ??= new Engine(new EngineSettings({}), '');
  const schemas = await engine.session((session) =>
    session.rows<{ elements: Element[]; files: string[] }>(
      `SELECT elements, list(file_name) AS files FROM (
         SELECT file_name, list({
           name: name, id: field_id::INTEGER, "childCount": num_children::INTEGER, "isList": converted_type = 'LIST',
           "isBytes": type = 'BYTE_ARRAY' AND converted_type IS NULL AND logical_type IS NULL} ORDER BY column_id) AS elements
         FROM parquet_schema([${[...new Set(paths)].map(exactPath).join(', ')}]) GROUP BY file_name
       ) GROUP BY elements`,
    ),
  );
  const byPath = new Map(
    schemas.flatMap(({ elements, files }) => {
      const root = treeOf(elements.values());
      return files.map((file) => [file, root] as const);
    }),
  );
  return paths.map((path) => byPath.get(path)!);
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
