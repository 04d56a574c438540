import { literal } from '@lakegate/engine';
import { InputError, listed, shown } from '@lakegate/errors';
import {
  currentSchema,
  Partitioning,
  unscaled,
  type Field,
  type PartitionColumn,
  type PartitionValue,
  type TableMetadata,
} from '@lakegate/iceberg';
import { decimalOf, findColumn, typeName, type PrimitiveType } from '@lakegate/schema';
import { columnOf } from './parquet.js';

export const MOST_PARTITIONS_PER_LOAD = 10_000;

const EPOCH_DAYS = (column: string): string => `(${column}::DATE - DATE '1970-01-01')`;
const TEMPORAL = /^(date|timestamp|timestamptz)$/;

/** Each transform that Lakegate writes: the types that it takes, and its value as SQL. Sessions run in UTC. */
const TRANSFORMS: Record<string, { takes: RegExp; sql: (column: string, type: string) => string } | undefined> = {
  identity: {
    takes: /^(boolean|int|long|decimal.*|date|timestamp|timestamptz|string)$/,
    sql: (column, type) =>
      type === 'date' ? EPOCH_DAYS(column) : TEMPORAL.test(type) ? `epoch_us(${column})` : column,
  },
  year: { takes: TEMPORAL, sql: (column) => `(year(${column}) - 1970)` },
  month: { takes: TEMPORAL, sql: (column) => `((year(${column}) - 1970) * 12 + month(${column}) - 1)` },
  day: { takes: TEMPORAL, sql: EPOCH_DAYS },
};

/** Undefined for what Lakegate cannot work out, such as another engine's buckets. */
export function partitionSql({ field, transform }: PartitionColumn): string | undefined {
  const { type } = field;
  const known = TRANSFORMS[transform];
  return typeof type === 'string' && known?.takes.test(type) ? known.sql(columnOf(field), type) : undefined;
}

/** An identity partition's value, as a manifest holds it, in SQL that can be cast to its type. */
export function partitionValueSql(type: PrimitiveType, value: PartitionValue): string {
  if (value === null) return 'NULL';
  if (Buffer.isBuffer(value)) {
    const scale = decimalOf(type)?.scale;
    if (scale !== undefined) return literal(withPoint(unscaled(value), scale));
    return type === 'uuid' ? `'${value.toString('hex')}'` : `unhex('${value.toString('hex')}')`;
  }
  const text = literal(String(value));
  if (type === 'date') return `DATE '1970-01-01' + ${text}::INTEGER`;
  return type.startsWith('time') ? `make_timestamp(${text}::BIGINT)` : text;
}

function withPoint(units: bigint, scale: number): string {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`;
}

/** The column that `port` or `month(day)` names, and the transform. */
export function parsePartition(text: string): { name: string; transform: string } {
  const [, transform, name] = /^(year|month|day)s?\s*\(\s*(.+?)\s*\)$/is.exec(text.trim()) ?? [];
  return transform ? { name: name!, transform: transform.toLowerCase() } : { name: text, transform: 'identity' };
}

export function partitionColumns(texts: string[], fields: Field[]): PartitionColumn[] {
  const refuse = (cause: string): InputError =>
    InputError.of('partitioning', `The table cannot be partitioned ${cause}`);
  const columns = texts.map((text) => {
    const { name, transform } = parsePartition(text);
    const field = findColumn(fields, name);
    if (!field) {
      const names = listed(fields.map((one) => shown(one.name)));
      throw refuse(`by ${shown(text)}. Name one of ${names}, alone or inside year(), month() or day().`);
    }
    if (partitionSql({ field, transform })) return { field, transform };
    throw refuse(
      `by ${shown(text)}, since that column is ${typeName(field.type)}. Declare another type, or choose another column.`,
    );
  });
  if (new Set(columns.map(({ field }) => field)).size === columns.length) return columns;
  throw refuse('by one column twice. Keep the finer of the two.');
}

/** The table's default partitioning, if Lakegate can work it out. */
export function defaultColumns(table: TableMetadata): PartitionColumn[] | undefined {
  const { fields } = currentSchema(table);
  const columns = new Partitioning(table, table['default-spec-id']).fields.map(({ sourceId, transform }) => {
    const field = fields.find(({ id }) => id === sourceId);
    return field && partitionSql({ field, transform }) ? { field, transform } : undefined;
  });
  return columns.every((column) => column !== undefined) ? columns : undefined;
}
