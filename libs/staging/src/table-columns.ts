import { shown } from '@lakegate/errors';
import { DEFAULT_SPACE, warehouseOf, type Ingestion } from '@lakegate/events';
import { assignIds, type Field } from '@lakegate/iceberg';
import { checkColumnCount } from '@lakegate/readers';
import {
  byColumnKey,
  columnKey,
  fullName,
  sameType,
  typeName,
  type ColumnContract,
  type DataType,
  type DecimalMark,
} from '@lakegate/schema';
import { modeColumns } from '@lakegate/tables';
import type { Input, InputColumn } from './input.js';
import type { Learned } from './stored-table.js';
import { TableColumn, type Variant } from './table-column.js';
import type { TablePlan } from './table-plan.js';

export interface Binding {
  source: InputColumn;
  variant: Variant;
}

/** The columns of a table and of the files for it, matched by name, and the schema that results. */
export class TableColumns {
  readonly all: TableColumn[];
  fields: Field[] = [];
  private readonly bindings = new Map<Input, Binding[]>();
  private fieldsByKey = new Map<string, Field>();

  constructor(
    private readonly plan: TablePlan,
    private readonly ingestion: Ingestion,
  ) {
    const { stored, contract, steps, startsAfresh } = plan;
    const [declared, storedFields] = [byColumnKey(contract.columns), byColumnKey(stored.fields)];
    const columns = new Map<string, TableColumn>();
    const columnNamed = (name: string, own: ColumnContract = { name }): TableColumn => {
      const key = columnKey(name);
      if (columns.has(key)) return columns.get(key)!;
      const field = storedFields.get(key);
      const learned = stored.learned.get(field?.name ?? name) ?? {};
      const isOpen = ingestion.options.reprocess || (learned.empty && !stored.sources.changedElsewhere);
      const type = isOpen ? 'open' : startsAfresh ? 'preferred' : 'binding';
      const column = new TableColumn(
        field?.name ?? name,
        `t${columns.size}`,
        declared.get(key) ?? own,
        learned,
        field && { field, type },
      );
      columns.set(key, column);
      return column;
    };

    if (!startsAfresh) for (const { name } of stored.fields) columnNamed(name);
    for (const input of steps.flatMap(({ inputs }) => inputs)) {
      const dialect = JSON.stringify([input.source.semicolons, input.options]);
      this.bindings.set(
        input,
        input.columns.map((source) => ({
          source,
          variant: columnNamed(source.name).variantFor(input, source, dialect),
        })),
      );
    }
    for (const { name, type } of steps.flatMap(({ mode }) => modeColumns(mode, stored.name, contract.modeColumns))) {
      columnNamed(name, { name, type: type as ColumnContract['type'] });
    }
    this.all = [...columns.values()].sort((a, b) => Number(a.isGeometry) - Number(b.isGeometry));
    checkColumnCount(this.all.length, { file: plan.origin });
  }

  of(input: Input): Binding[] {
    return this.bindings.get(input)!;
  }

  /** Undefined for a column that is left out: one with neither a name nor a value. */
  fieldOf(column: Pick<TableColumn, 'name'>): Field | undefined {
    return this.fieldsByKey.get(columnKey(column.name));
  }

  /** Decides every column on the values seen so far. */
  decide(): void {
    const proven = new Map<string, Set<DecimalMark>>();
    for (const { dialect, values } of this.variants) {
      const mark = values.provenMark();
      if (mark) proven.set(dialect, (proven.get(dialect) ?? new Set<DecimalMark>()).add(mark));
    }
    const markOf = (dialect: string): DecimalMark | undefined =>
      proven.get(dialect)?.size === 1 ? [...proven.get(dialect)!][0] : undefined;
    for (const column of this.all) column.decide(markOf);

    const { stored } = this.plan;
    const kept = this.all.filter((column) => column.stored ?? !(column.isUnnamed && column.isEmpty));
    const [before, declared] = [byColumnKey(stored.fields), byColumnKey(stored.contract.columns)];
    const described = kept.map(({ name, type, contract, description }) => {
      const [field, stated] = [before.get(columnKey(name)), contract.description];
      // A README that says the same as before leaves alone what has been set since.
      const isRepeated = field && stated === declared.get(columnKey(name))?.description;
      return { name, type, doc: stated === undefined ? (field?.doc ?? description) : isRepeated ? field.doc : stated };
    });
    this.fields = assignIds(described, stored.fields, stored.lastColumnId);
    this.fieldsByKey = byColumnKey(this.fields);
  }

  get variants(): Variant[] {
    return this.all.flatMap((column) => [...column.variants.values()]);
  }

  get learned(): Record<string, Learned> {
    const entries = this.all.map((column): [string, Learned] => {
      const spellings = [...column.variants.values()].map(({ reading }) => reading.spelling);
      const isOpen = column.isEmpty && column.stored?.type !== 'preferred';
      return [
        column.name,
        Object.assign({ header: column.header }, column.learned, ...spellings, {
          empty: isOpen || undefined,
        }) as Learned,
      ];
    });
    return Object.fromEntries(
      entries.filter(([name, learned]) => this.fieldOf({ name }) && Object.values(learned).some(Boolean)),
    );
  }

  /** What the user should know about the columns, once they are settled. */
  get notices(): string[] {
    const table = fullName(this.plan.stored.name);
    return this.all.flatMap((column) => {
      const remarks = new Set([...column.variants.values()].flatMap(({ reading }) => reading.remarks));
      const before = column.stored?.field.type;
      if (!before && this.plan.stored.metadata && this.fieldOf(column))
        remarks.add('is new; earlier rows have no value in it.');
      if (
        before &&
        !column.learned.empty &&
        (typeof before === 'string' || column.widened) &&
        !sameType(before, column.type)
      ) {
        remarks.add(`was ${typeName(before)} and is now ${typeName(column.type)}.`);
      }
      return [...remarks].map((remark) => `${table}: column ${shown(column.name)} ${remark}`);
    });
  }

  retypeCommand(column: string, type: DataType): string {
    const { organization, space } = this.ingestion;
    const where =
      warehouseOf(this.ingestion) === warehouseOf(DEFAULT_SPACE) ? '' : ` --org ${organization} --space ${space}`;
    const argument = `${column}=${typeName(type)}`;
    const quoted = /^\w+=\w+$/.test(argument) ? argument : `'${argument.replaceAll("'", `'\\''`)}'`;
    return `lakegate reprocess ${fullName(this.plan.stored.name)} --type ${quoted}${where}`;
  }
}
