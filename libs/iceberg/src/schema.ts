import { byColumnKey, columnKey, decimalOf, sameType, type DataType, type PrimitiveType } from '@lakegate/schema';
import { z } from 'zod';

export type IcebergType =
  | PrimitiveType
  | { type: 'struct'; fields: Field[] }
  | { type: 'list'; 'element-id': number; element: IcebergType; 'element-required': boolean }
  | {
      type: 'map';
      'key-id': number;
      key: IcebergType;
      'value-id': number;
      value: IcebergType;
      'value-required': boolean;
    };

export interface Field {
  id: number;
  name: string;
  required: boolean;
  type: IcebergType;
  doc?: string;
}

// Type names reach SQL, so only the specification's are let in.
const primitive = z
  .string()
  .regex(
    /^(boolean|int|long|float|double|date|time|timestamp|timestamptz|string|uuid|binary|fixed\[\d+]|decimal\(\d+, ?\d+\))$/,
  ) as z.ZodType<PrimitiveType>;

const icebergType: z.ZodType<IcebergType> = z.lazy(() =>
  z.union([
    primitive,
    z.object({ type: z.literal('struct'), fields: z.array(field) }),
    z.object({ type: z.literal('list'), 'element-id': z.int(), element: icebergType, 'element-required': z.boolean() }),
    z.object({
      type: z.literal('map'),
      'key-id': z.int(),
      key: icebergType,
      'value-id': z.int(),
      value: icebergType,
      'value-required': z.boolean(),
    }),
  ]),
);

// Dropping a default in silence would turn it into nulls.
const noDefault = z.null('a default value needs format version 3').optional();

const field: z.ZodType<Field> = z.object({
  id: z.int(),
  name: z.string(),
  required: z.boolean(),
  type: icebergType,
  doc: z.string().optional(),
  'initial-default': noDefault,
  'write-default': noDefault,
});

export const tableSchema = z.object({
  type: z.literal('struct'),
  'schema-id': z.int().default(0),
  'identifier-field-ids': z.array(z.int()).optional(),
  fields: z.array(field),
});
export type TableSchema = z.infer<typeof tableSchema>;

export function highestId(fields: readonly Pick<Field, 'id' | 'type'>[]): number {
  return fields.reduce((highest, { id, type }) => Math.max(highest, id, highestId(childrenOf(type))), 0);
}

export function idsIn(fields: readonly Pick<Field, 'id' | 'type'>[]): number[] {
  return fields.flatMap(({ id, type }) => [id, ...idsIn(childrenOf(type))]);
}

/** A nested type's parts, under the names that Parquet gives them. */
export function childrenOf(type: IcebergType): Pick<Field, 'id' | 'name' | 'type'>[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') return type.fields;
  if (type.type === 'list') return [{ id: type['element-id'], name: 'element', type: type.element }];
  return [
    { id: type['key-id'], name: 'key', type: type.key },
    { id: type['value-id'], name: 'value', type: type.value },
  ];
}

/** Descriptions by field id. Empty text stands for none. */
export type Docs = Map<number, string>;

export function docsIn(fields: readonly Pick<Field, 'id' | 'type' | 'doc'>[]): Docs {
  return new Map(fields.flatMap(({ id, type, doc }) => [[id, doc ?? ''] as const, ...docsIn(childrenOf(type))]));
}

/** The fields with these descriptions, at any depth. The others keep theirs. */
export function withDocs(fields: Field[], docs: Docs): Field[] {
  const typeOf = (type: IcebergType): IcebergType => {
    if (typeof type === 'string') return type;
    if (type.type === 'struct') return { ...type, fields: withDocs(type.fields, docs) };
    if (type.type === 'list') return { ...type, element: typeOf(type.element) };
    return { ...type, key: typeOf(type.key), value: typeOf(type.value) };
  };
  return fields.map(({ doc: stored, ...field }) => {
    const doc = docs.get(field.id) ?? stored;
    return { ...field, type: typeOf(field.type), ...(doc && { doc }) };
  });
}

export interface Column {
  name: string;
  type: DataType;
  doc?: string;
}

/** Gives columns their field ids. One that `stored` has keeps its description, and its id unless Iceberg forbids its change of type. */
export function assignIds(columns: readonly Column[], stored: readonly Field[], lastId: number): Field[] {
  const fieldsOf = (wanted: readonly Column[], known: readonly Field[]): Field[] => {
    const knownByKey = byColumnKey(known);
    // Ids go level by level, as Iceberg's own writers give them.
    const matched = wanted.map(({ name, type }) => {
      const before = knownByKey.get(columnKey(name));
      return before && continues(before.type, type) ? before : { id: ++lastId, required: false, type: undefined };
    });
    return wanted.map(({ name, type, doc = knownByKey.get(columnKey(name))?.doc }, index) => {
      const { id, required, type: before } = matched[index]!;
      return { id, name, required, type: typeOf(type, before), ...(doc && { doc }) };
    });
  };
  const typeOf = (type: DataType, before?: IcebergType): IcebergType => {
    if (typeof type === 'string') return type;
    const [first, second] = before ? childrenOf(before) : [];
    if (type.type === 'struct')
      return { type: 'struct', fields: fieldsOf(type.fields, (before && (childrenOf(before) as Field[])) ?? []) };
    if (type.type === 'list') {
      const id = first?.id ?? ++lastId;
      return { type: 'list', 'element-id': id, element: typeOf(type.element, first?.type), 'element-required': false };
    }
    const ids = { 'key-id': first?.id ?? ++lastId, 'value-id': second?.id ?? ++lastId };
    const [key, value] = [typeOf(type.key, first?.type), typeOf(type.value, second?.type)];
    return { type: 'map', ...ids, key, value, 'value-required': false };
  };
  return fieldsOf(columns, stored);
}

function isPromotion(before: DataType, after: DataType): boolean {
  const [from, to] = [decimalOf(before), decimalOf(after)];
  if (from && to) return from.scale === to.scale && from.precision < to.precision;
  return (before === 'int' && after === 'long') || (before === 'float' && after === 'double');
}

function continues(before: DataType, after: DataType): boolean {
  if (typeof before === 'string' || typeof after === 'string')
    return sameType(before, after) || isPromotion(before, after);
  if (before.type === 'list' && after.type === 'list') return continues(before.element, after.element);
  if (before.type === 'map' && after.type === 'map') {
    return continues(before.key, after.key) && continues(before.value, after.value);
  }
  return before.type === after.type;
}
