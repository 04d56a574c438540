import { InputError } from '@lakegate/errors';
import type { CatalogTable } from './catalog.js';
import { CONTROL_RETENTION, type SLA_PARAMETERS } from './control-tables.js';
import { NOW, type Control } from './control.js';
import { createTable } from './tables.js';

export type RunType = keyof typeof SLA_PARAMETERS;

/** A row of `ctr_data_pipeline`. */
export interface Watermark {
  table_type: string;
  data_date: string;
  run_date: string;
  run_type: RunType | null;
  run_count_now: string;
  run_count_max: string;
  rtt_value: string;
  /** A column or an expression. */
  rtt_column: string | null;
}

const DATE_COLUMNS = new Map<string, RunType>([
  ['start_of_week', 'weekly'],
  ['start_of_month', 'monthly'],
  ['start_of_year', 'yearly'],
  ['data_date', 'daily'],
  ['run_date', 'daily'],
  ['update_date', 'daily'],
]);

export const NO_DATA_DATE = '1990-01-01';

export async function register(control: Control, { name, create }: CatalogTable): Promise<void> {
  const column = Object.keys(create.features).find((one) => DATE_COLUMNS.has(one));
  const [months, retentionColumn] = CONTROL_RETENTION[name] ?? [0, column ?? 'undefined'];
  const type = name.startsWith('ai_report_') ? 'report' : (column ?? months > 0) ? 'transaction' : 'master';
  await control.rows(
    `INSERT INTO ${control.at('ctr_data_pipeline')} (system_type, table_name, table_type, data_date, run_date, update_date,
       run_type, run_count_now, run_count_max, rtt_value, rtt_column, active_flg)
     VALUES ($1, $2, $3, $4, $4, ${NOW}, $5, 0, 0, $6, $7, 'Y') ON CONFLICT DO NOTHING`,
    ...[
      /^(ai|ctr)_/.test(name) ? 'internal' : 'external',
      name,
      type,
      control.parameters.data_setup_initial_date || NO_DATA_DATE,
    ],
    ...[DATE_COLUMNS.get(column ?? '') ?? 'daily', months, retentionColumn],
  );
}

/** Makes the table and its row where they are missing. */
export async function watermarkOf(control: Control, table: CatalogTable): Promise<Watermark> {
  if (!(await control.exists(table.name))) await createTable(control, table);
  await register(control, table);
  const [row] = await control.rows<Watermark>(
    `SELECT * FROM ${control.at('ctr_data_pipeline')} WHERE table_name = $1 AND active_flg = 'Y'`,
    table.name,
  );
  if (row) return { ...row, rtt_column: row.rtt_column === 'undefined' ? null : row.rtt_column || null };
  throw InputError.of('inactive', `${table.name} is not active. Set its active_flg in ctr_data_pipeline to Y.`);
}

export async function newestDate(
  control: Control,
  table: string,
  { rtt_column }: Watermark,
): Promise<string | undefined> {
  return rtt_column ? control.value(`SELECT max((${rtt_column})::date) FROM ${control.at(table)}`) : undefined;
}

export async function storeWatermark(control: Control, table: string, changes: Partial<Watermark>): Promise<void> {
  const assignments = Object.keys(changes).map((column, index) => `${column} = $${index + 2}`);
  await control.rows(
    `UPDATE ${control.at('ctr_data_pipeline')} SET ${assignments.join(', ')}, update_date = ${NOW} WHERE table_name = $1`,
    ...[table, ...Object.values(changes)],
  );
}
