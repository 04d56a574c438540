import { InputError, shown } from '@lakegate/errors';
import { idsIn, type Field } from '@lakegate/iceberg';
import { fullName, isWidening, nativeReading, sameType, typeName, type DataType } from '@lakegate/schema';
import { columnOf } from '@lakegate/tables';
import type { ReadingJob } from './job.js';
import type { TableColumn } from './table-column.js';
import type { TableColumns } from './table-columns.js';
import type { TablePlan } from './table-plan.js';

const WIDE_WHOLE = 'decimal(38, 0)';

/** Widens the columns that a contract declares wider than the table has them. Any other change of type is refused. */
export async function widenAsDeclared(job: ReadingJob, plan: TablePlan, columns: TableColumns): Promise<void> {
  for (const column of columns.all) {
    const { name, contract, stored } = column;
    const { type } = contract;
    if (!type || stored?.type !== 'binding' || sameType(type, stored.field.type)) continue;
    if (await tryWidening(job, plan, column, type)) continue;
    throw InputError.of(
      'type-change',
      `is declared as ${typeName(type)}, but ${fullName(plan.stored.name)} holds it as ${typeName(stored.field.type)}. Retype it from its originals, then commit again: ${columns.retypeCommand(name, type)}`,
      { column: name },
    );
  }
}

/** Widens the undeclared columns whose new values need it. Returns whether any was. */
export async function widenAsNeeded(job: ReadingJob, plan: TablePlan, columns: TableColumns): Promise<boolean> {
  let changed = false;
  for (const column of columns.all) {
    const hasMisfits = [...column.variants.values()].some((variant) => variant.hasMisfits);
    if (!hasMisfits || column.contract.type || column.stored?.type !== 'binding') continue;
    // A double cannot hold every whole number.
    const choices = [column.type, ...(column.stored.field.type === 'long' ? [WIDE_WHOLE as DataType] : [])];
    for (const type of choices.map((base) => column.typeWithRoomFor(base))) {
      const isWider = !sameType(type, column.type) && isWidening(column.type, type);
      if (!isWider || !(await tryWidening(job, plan, column, type))) continue;
      changed = true;
      break;
    }
  }
  return changed;
}

async function tryWidening(
  { session }: ReadingJob,
  plan: TablePlan,
  column: TableColumn,
  type: DataType,
): Promise<boolean> {
  const { field } = column.stored!;
  if (!isWidening(field.type, type)) return false;
  const { misfit } = nativeReading(columnOf(field), field.type, type);
  const rows = (await plan.stored.scan()).rows([field]);
  if ((await session.count(`(FROM ${rows} WHERE ${misfit} LIMIT 1)`)) > 0) return false;
  column.widened = type;
  return true;
}

/** Engines cannot open a table whose partition specs, earlier ones too, name a column that is gone. */
export function checkPartitionSources({ stored }: TablePlan, fields: Field[]): void {
  const sources = new Set(
    stored.metadata?.['partition-specs'].flatMap((spec) => spec.fields.map((field) => field['source-id'])),
  );
  const kept = new Set(idsIn(fields));
  const lost = stored.fields.find((field) => idsIn([field]).some((id) => sources.has(id) && !kept.has(id)));
  if (!lost) return;
  const cause = `${fullName(stored.name)} is or was partitioned by ${shown(lost.name)}, so that column must stay, as ${typeName(lost.type)}.`;
  throw InputError.of('partitioning', `${cause} Correct the files, or load them into a new table.`);
}
