import type { Field } from '@lakegate/iceberg';
import {
  checkedReading,
  columnKey,
  commonType,
  duckdbType,
  isNumeric,
  nativeReading,
  sameType,
  TextColumn,
  withNulls,
  type ColumnContract,
  type ColumnReading,
  type DataType,
  type DecimalMark,
  type Spelling,
} from '@lakegate/schema';
import type { Input, InputColumn } from './input.js';
import type { Learned } from './stored-table.js';

/** A column as files of one dialect have it. They share what is known of its values. */
export class Variant {
  readonly values: TextColumn;
  /** SQL for the value as text. */
  readonly text: string;
  reading!: ColumnReading;
  /** The last search found a value that does not fit `reading`. */
  hasMisfits = false;
  private readonly declared: Spelling;

  constructor(
    readonly column: TableColumn,
    readonly dialect: string,
    readonly native: DataType | undefined,
    { holds = 'anything' }: InputColumn,
    { options, source, spellings }: Input,
  ) {
    const { sql, contract, learned } = column;
    const isNested = native !== undefined && typeof native !== 'string';
    this.text = isNested
      ? `to_json(${sql})::VARCHAR`
      : native
        ? `${sql}::VARCHAR`
        : withNulls(sql, options.nullValues ?? []);
    const before = spellings?.get(columnKey(column.name));
    this.declared = {
      decimalMark: before?.decimalMark ?? contract.decimalMark ?? options.decimalMark,
      dateOrder: before?.dateOrder ?? contract.dateOrder ?? options.dateOrder,
    };
    this.values = new TextColumn(this.text, {
      holds: native && isNumeric(native) ? 'numbers' : holds,
      declared: this.declared,
      learned,
      semicolons: source.semicolons ?? false,
    });
  }

  /** Undefined where nothing about the values could have been read in two ways. */
  get spelling(): Spelling | undefined {
    const { decimalMark = this.declared.decimalMark, dateOrder = this.declared.dateOrder } =
      this.reading.spelling ?? {};
    return (decimalMark ?? dateOrder) ? { decimalMark, dateOrder } : undefined;
  }
}

/** One column of a table, across all the files that bring it. */
export class TableColumn {
  readonly variants = new Map<string, Variant>();
  isUnnamed = true;
  isGeometry = false;
  description?: string;
  /** The header behind a numbered name. */
  header?: string;
  type: DataType = 'string';
  /** No file has shown a value. */
  isEmpty = false;
  /** A wider type that the stored values are known to survive. It takes the place of the stored one. */
  widened?: DataType;

  constructor(
    readonly name: string,
    /** Its name in the SQL of `TypedRows`. */
    readonly sql: string,
    readonly contract: ColumnContract,
    readonly learned: Learned,
    /** `binding`: rows of this type stay. `preferred`: they go, but readers know the type. `open`: it means nothing. */
    readonly stored: { field: Field; type: 'binding' | 'preferred' | 'open' } | undefined,
  ) {}

  variantFor(input: Input, column: InputColumn, dialect: string): Variant {
    this.isUnnamed &&= column.isUnnamed;
    this.isGeometry ||= column.isGeometry ?? false;
    if (column.header !== this.name && columnKey(column.header) !== columnKey(this.name)) this.header ??= column.header;
    this.description ??= column.description;
    const particulars = [column.type, column.holds, input.spellings?.get(columnKey(this.name))];
    const key = particulars.some(Boolean) ? dialect + JSON.stringify(particulars) : dialect;
    if (!this.variants.has(key)) this.variants.set(key, new Variant(this, dialect, column.type, column, input));
    return this.variants.get(key)!;
  }

  /** Declared types come first, then the table's, then what the values show. */
  decide(markOf: (dialect: string) => DecimalMark | undefined): void {
    const variants = [...this.variants.values()];
    const bound = this.stored?.type === 'binding' ? (this.widened ?? this.stored.field.type) : undefined;
    const fixed = typeof bound === 'object' ? this.grown(bound) : (bound ?? this.contract.type);
    const own = fixed ? [] : variants.map((variant) => this.ownReading(variant, markOf(variant.dialect)));
    const preferred = this.stored?.type === 'preferred' ? [this.stored.field.type] : [];

    const shown = [...preferred, ...own.filter(({ empty }) => !empty).map(({ type }) => type)];
    const { numeric } = this.contract;

    this.isEmpty = !fixed && own.every(({ empty }) => empty);
    this.type = fixed ?? widest(numeric ? ['double', ...shown.filter(isNumeric)] : shown);
    for (const [index, variant] of variants.entries()) {
      const inferred = own[index];
      const fits = inferred && sameType(inferred.type, this.type);
      variant.reading = fits ? inferred : this.readingAs(variant, markOf(variant.dialect));
    }
  }

  /** The type that would hold the stored values and the new ones alike. */
  get widerType(): DataType {
    const wider = this.typeWithRoomFor(this.type);
    return typeof wider === 'string' && !sameType(wider, this.type) ? wider : 'string';
  }

  typeWithRoomFor(stored: DataType): DataType {
    const readings = [...this.variants.values()].map((variant) => this.ownReading(variant));
    return widest([stored, ...readings.filter(({ empty }) => !empty).map(({ type }) => type)]);
  }

  private ownReading({ native, values }: Variant, mark?: DecimalMark): ColumnReading {
    return native ? nativeReading(this.sql, native, native) : values.reading(mark);
  }

  private readingAs({ native, values }: Variant, mark: DecimalMark | undefined): ColumnReading {
    const { type, sql } = this;
    if (native && sameType(native, type)) return nativeReading(sql, native, type);
    if (typeof type === 'string') return values.reading(mark, { type, isDeclared: this.contract.type !== undefined });
    if (native && commonType(type, native, true)) return nativeReading(sql, native, type);
    return checkedReading(type, sql, `NULL::${duckdbType(type)}`);
  }

  /** A stored struct gains the fields that the files bring. */
  private grown(type: DataType): DataType {
    return [...this.variants.values()].reduce(
      (sum, { native }) => (native && commonType(sum, native, true)) ?? sum,
      type,
    );
  }
}

function widest(types: DataType[]): DataType {
  return types.length === 0 ? 'string' : types.reduce((a, b) => commonType(a, b, false) ?? 'string');
}
