import { identifier, literal } from '@lakegate/engine';
import { InputError, shown } from '@lakegate/errors';
import { childrenOf, type Field, type IcebergType, type MappedField } from '@lakegate/iceberg';
import { duckdbType } from '@lakegate/schema';
import { elementOf, type StoredNode } from './footers.js';
import { columnOf, wholeStruct, type ParquetColumn } from './parquet.js';

// "Column Projection" in Iceberg's specification, for the files that DuckDB cannot match by itself. Each column is read
// under the names that the file has, and then put together under those of the table.

/** The type to read something as, and how SQL of that type becomes the table's value. */
interface Reading {
  type: string;
  valueOf: (stored: string) => string;
}

/** What a file's partition says of a field. */
export const constantOf = ({ id }: Pick<Field, 'id'>): string => `p${id}`;

/** How the files of one schema give a table's fields. */
export class Projection {
  constructor(
    private readonly root: StoredNode,
    private readonly mapping: MappedField[],
    /** The fields that the files are partitioned by as they are. */
    private readonly constants: number[],
  ) {}

  /** The columns to read, and over them an expression for each field. */
  of(fields: readonly Field[]): { columns: ParquetColumn[]; values: string[] } {
    const { stored, valuesOf } = this.members(fields, this.root, this.mapping);
    const alias = (name: string): string => `c${stored.get(name)!.place}`;
    return {
      columns: [...stored].map(([name, { type }]) => ({ key: literal(name), name: alias(name), type })),
      values: valuesOf((name) =>
        stored.get(name)!.type.startsWith('STRUCT') ? `(${wholeStruct(alias(name))})` : alias(name),
      ).map((value, index) => `${value} AS ${columnOf(fields[index]!)}`),
    };
  }

  private members(
    fields: readonly Field[],
    { children }: StoredNode,
    mapping: MappedField[],
  ): {
    stored: Map<string, { type: string; place: number }>;
    valuesOf: (member: (name: string) => string) => string[];
  } {
    checkDistinct(children);
    const mapped = new Map(mapping.flatMap((entry) => entry.names.map((name) => [name, entry])));
    const byId = new Map(children.map((node) => [node.id ?? mapped.get(node.name)?.['field-id'], node]));
    const stored = new Map<string, { type: string; place: number }>();
    const values = fields.map((field): ((member: (name: string) => string) => string) => {
      const node = byId.get(field.id);
      if (node?.id !== field.id && this.constants.includes(field.id)) return () => constantOf(field);
      if (!node) return () => `NULL::${duckdbType(field.type)}`;
      const { type, valueOf } = this.reading(field.type, node, mapped.get(node.name)?.fields ?? []);
      stored.set(node.name, { type, place: stored.size });
      return (member) => valueOf(member(node.name));
    });
    // Something has to be read to learn which rows there are, and anything can be read as text.
    if (stored.size === 0) stored.set(children[0]!.name, { type: 'VARCHAR', place: 0 });
    return { stored, valuesOf: (member) => values.map((value) => value(member)) };
  }

  private reading(type: IcebergType, node: StoredNode, mapping: MappedField[]): Reading {
    if (type === 'string' && node.isBytes) return { type: 'BLOB', valueOf: (bytes) => `decode(${bytes})` };
    if (typeof type === 'string') return { type: duckdbType(type), valueOf: (value) => value };
    if (type.type === 'struct') {
      const { stored, valuesOf } = this.members(type.fields, node, mapping);
      const valueOf = (struct: string): string => {
        const values = valuesOf((name) => `struct_extract(${struct}, ${literal(name)})`);
        const named = type.fields.map(({ name }, index) => `${identifier(name)} := ${values[index]}`);
        return `CASE WHEN ${struct} IS NOT NULL THEN struct_pack(${named.join(', ')}) END`;
      };
      return { type: `STRUCT(${[...stored].map(([name, one]) => `${identifier(name)} ${one.type}`).join()})`, valueOf };
    }

    const nodes = type.type === 'list' ? [elementOf(node)] : node.children[0]!.children;
    const [first, second] = childrenOf(type).map((part, index) =>
      this.reading(part.type, nodes[index]!, mapping.find(({ names }) => names.includes(part.name))?.fields ?? []),
    ) as [Reading, Reading];
    const item = `item${childrenOf(type)[0]!.id}`;
    const each = (list: string, value: string): string => `list_transform(${list}, lambda ${item}: ${value})`;
    if (type.type === 'list') return { type: `${first.type}[]`, valueOf: (list) => each(list, first.valueOf(item)) };
    const entry = `(${first.valueOf(`${item}.key`)}, ${second.valueOf(`${item}.value`)})`;
    return {
      type: `MAP(${first.type}, ${second.type})`,
      valueOf: (map) => `map_from_entries(${each(`map_entries(${map})`, entry)})`,
    };
  }
}

/** DuckDB ignores the case of ASCII letters in a name. */
const asDuckdbSees = (name: string): string => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

function checkDistinct(nodes: StoredNode[]): void {
  const last = new Map(nodes.map((node) => [asDuckdbSees(node.name), node]));
  const twin = nodes.find((node) => last.get(asDuckdbSees(node.name)) !== node);
  if (!twin) return;
  const cause = `A data file of the table has ${shown(twin.name)} twice, in the same or another case.`;
  throw InputError.of('unsupported-table', `${cause} Rewrite that file with the engine that added it.`);
}
