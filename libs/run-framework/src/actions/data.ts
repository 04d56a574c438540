import { InputError } from '@lakegate/errors';
import { DateTime } from 'luxon';
import type { Process } from '../catalog-schemas.js';
import { SLA_PARAMETERS } from '../control-tables.js';
import type { Control } from '../control.js';
import { valueOf, type Parameters } from '../statements.js';
import { RUNNING, SUCCESS, type FunctionCaller, type TableWork } from '../table-work.js';
import { newestDate, NO_DATA_DATE, storeWatermark, watermarkOf, type RunType, type Watermark } from '../watermarks.js';

const UNITS = { daily: 'days', weekly: 'weeks', monthly: 'months', yearly: 'years' } as const;

/** A week starts on Monday, as its guide and PostgreSQL's `date_trunc` have it. */
function periodStart(date: string, type: RunType): DateTime {
  return DateTime.fromISO(date, { zone: 'utc' }).startOf(UNITS[type].slice(0, -1) as 'day');
}

function datesFor(
  { date, fields, control, table }: TableWork,
  stored: Watermark,
): { run_date: string; data_date: string } {
  if (fields.run_mode !== 'rerun') {
    if (date >= stored.run_date) return { run_date: date, data_date: stored.data_date };
    throw InputError.of(
      'run-date',
      `The run date ${date} is before ${stored.run_date}, when ${table.name} last ran. Use the run_mode rerun.`,
    );
  }
  const type = stored.run_type && stored.run_type in UNITS ? stored.run_type : 'daily';
  const start = periodStart(date, type);
  const earlier = start.minus({ [UNITS[type]]: 1 + Number(control.parameters[SLA_PARAMETERS[type]] ?? 0) });
  return { run_date: start.toISODate()!, data_date: date < stored.data_date ? earlier.toISODate()! : stored.data_date };
}

function chosenProcesses({ table, control }: TableWork, choose: string[]): [string, Process][] {
  const wanted = choose.filter((name) => !name.startsWith('!'));
  const skipsMockups = control.parameters.data_normal_common_filter_mockup === 'Y';
  return Object.entries(table.update)
    .filter(([name]) => (wanted.length === 0 || wanted.includes(name)) && !choose.includes(`!${name}`))
    .filter(([name]) => !(skipsMockups && name.startsWith('mockup_data')))
    .sort(([, a], [, b]) => a.priority - b.priority);
}

async function runProcess(
  control: Control,
  process: Process,
  values: Parameters,
  call: FunctionCaller,
): Promise<number> {
  if ('statement' in process) return control.count(control.sqlOf(process.statement, values));
  const rows = await control.rows(control.sqlOf(process.load, values));
  if (rows.length === 0) return 0;
  const parameters = process.parameters.map((name): [string, string] => [
    name,
    valueOf(name, { ...control.parameters, ...values }),
  ]);
  const made = (await call(process.function, { ...Object.fromEntries(parameters), input_df: rows })) ?? '';
  if (typeof made !== 'string')
    throw InputError.of(
      'function',
      `${process.function} must return the text of SQL values, such as "(1, 'a'), (2, 'b')".`,
    );
  return made ? control.count(control.sqlOf(process.save, { ...values, function_value: made })) : 0;
}

/** Runs a table's processes, each in a transaction of its own. */
export async function runData(work: TableWork, choose: string[], call: FunctionCaller): Promise<string> {
  const { control, table, date } = work;
  const mode = work.fields.run_mode ?? 'common';
  // Kept, since the run changes it.
  const stored = await work.step('watermark', () => watermarkOf(control, table));
  const dates = datesFor(work, stored);
  const [count, most] = [Number(stored.run_count_now), Number(stored.run_count_max)];
  if (date === stored.run_date && most !== 0 && count >= most) {
    return `Warning: ${table.name} has used up its quota of ${most} more runs for ${date}, and was skipped`;
  }

  const counts: number[] = [];
  const log = (status: string): Promise<void> =>
    work.log(mode, status, {
      runDate: dates.run_date,
      dataDate: dates.data_date,
      rows: `{${counts.map((rows, index) => `${index + 1}: ${rows}`).join(', ')}}`,
    });
  const deletes =
    mode === 'rerun' && stored.table_type === 'transaction' && control.parameters.data_normal_rerun_reset_data === 'Y';
  await log(RUNNING);
  for (const [name, process] of chosenProcesses(work, choose)) {
    const run = async (): Promise<number> => {
      // With the first process, so that a failure of that one loses no rows.
      if (deletes && stored.rtt_column && counts.length === 0) {
        await control.rows(
          `DELETE FROM ${control.at(table.name)} WHERE (${stored.rtt_column})::date >= $1`,
          dates.run_date,
        );
      }
      return runProcess(control, process, { ...work.values, ...dates }, call);
    };
    counts.push(await work.step(`process ${name}`, run));
    await log(RUNNING);
  }

  const rows = counts.reduce((sum, one) => sum + one, 0);
  await work.step('end', async () => {
    const progress = mode === 'common' && {
      run_date: date,
      run_count_now: String(date === stored.run_date && rows > 0 ? count + 1 : 0),
    };
    await storeWatermark(control, table.name, {
      data_date: (await newestDate(control, table.name, stored)) ?? NO_DATA_DATE,
      ...progress,
    });
  });
  await log(SUCCESS);
  return work.success(mode, rows);
}
