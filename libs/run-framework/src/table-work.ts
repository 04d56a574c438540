import { counted } from '@lakegate/errors';
import type { TaskContext } from '@lakegate/pipelines';
import type { CatalogTable } from './catalog.js';
import { NOW, type Control } from './control.js';
import type { Job } from './job.js';
import type { Parameters } from './statements.js';

/** Calls a TypeScript function by its dotted path. */
export type FunctionCaller = (path: string, args: Record<string, unknown>) => Promise<unknown>;

export const [SUCCESS, FAILED, RUNNING] = ['0', '1', '2'];

/** One action on one table for one date. */
export class TableWork {
  private readonly startedAt = Date.now();
  private logged?: { action: string; runDate: string };

  constructor(
    readonly control: Control,
    readonly table: CatalogTable,
    readonly date: string,
    readonly fields: Job['fields'],
    private readonly processId: string,
    private readonly context: TaskContext,
  ) {}

  /** What its SQL may name, beside the stored parameters. */
  get values(): Parameters {
    return { run_mode: 'common', ...this.fields, run_date: this.date, run_id: this.processId };
  }

  /** A transaction that no later start or attempt of this task repeats. */
  step<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.control.once(JSON.stringify([this.context.run.id, this.context.task, this.table.name, name]), work);
  }

  /** Writes the row of `ctr_data_logging`, over that of an earlier run. */
  async log(
    action: string,
    status: string,
    { rows = '0', runDate = this.date, dataDate }: { rows?: string; runDate?: string; dataDate?: string } = {},
  ): Promise<void> {
    this.logged = { action, runDate };
    await this.control.rows(
      `INSERT INTO ${this.control.at('ctr_data_logging')} (table_name, run_date, action_type, data_date, row_record, process_time, status, update_date)
       VALUES ($1, $2, $3, $4, $5, $6, $7, ${NOW}) ON CONFLICT (table_name, run_date, action_type) DO UPDATE
       SET (data_date, row_record, process_time, status, update_date) = (excluded.data_date, excluded.row_record, excluded.process_time, excluded.status, excluded.update_date)`,
      ...[this.table.name, runDate, action, dataDate, rows, this.seconds, status],
    );
  }

  async logFailure(): Promise<void> {
    if (!this.logged) return;
    await this.control.rows(
      `UPDATE ${this.control.at('ctr_data_logging')} SET status = $4, update_date = ${NOW} WHERE (table_name, run_date, action_type) = ($1, $2, $3)`,
      ...[this.table.name, this.logged.runDate, this.logged.action, FAILED],
    );
  }

  success(what: string, rows: number): string {
    return `Success: ${this.table.name}, ${what}, ${counted(rows, 'row')}, ${this.seconds} seconds`;
  }

  private get seconds(): string {
    return String(Math.round((Date.now() - this.startedAt) / 1000));
  }
}
