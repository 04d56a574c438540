import { InputError } from '@lakegate/errors';
import { holds, signalsOf, type Pipeline } from '@lakegate/pipelines';
import { NOW, type Control } from './control.js';
import type { Job } from './job.js';
import { FAILED, RUNNING, SUCCESS } from './table-work.js';

type Tracking = 'PROCESSING' | 'SUCCESS' | 'FAILED';

/** A request's row of `ctr_task_process`. */
export class ProcessRow {
  constructor(
    private readonly control: Control,
    private readonly id: string,
  ) {}

  async open({ isBackground, kind, name, module }: Job, dates: string[], total: number): Promise<void> {
    await this.control.rows(
      `INSERT INTO ${this.table} (process_id, process_type, process_name_put, run_date_put, process_number_put, process_module, status, process_time, update_date)
       VALUES ($1, $2, $3, $4, $5, $6, $7, '0', ${NOW}) ON CONFLICT DO NOTHING`,
      ...[
        this.id,
        `${isBackground ? 'background' : 'foreground'}|${kind}`,
        name,
        dates.join(', ').slice(0, 256),
        total,
      ],
      ...[`${module === 'payload' ? 'ingestion' : 'framework'}|${module}`, RUNNING],
    );
  }

  async reach(name: string, date: string, position: number): Promise<void> {
    await this.update('process_name_get = $2, run_date_get = $3, process_number_get = $4', name, date, position);
  }

  async close(hasFailed: boolean, message: string, seconds: number): Promise<void> {
    const cleared = hasFailed ? '' : ', process_name_get = NULL, run_date_get = NULL';
    await this.update(
      `status = $2, process_message = $3, process_time = $4 ${cleared}`,
      hasFailed ? FAILED : SUCCESS,
      message.replaceAll('\n', '|'),
      seconds,
    );
  }

  async read(): Promise<{ status: number; logging: string; percent: number } | undefined> {
    const [row] = await this.control.rows(`SELECT * FROM ${this.table} WHERE process_id = $1`, this.id);
    if (!row) return undefined;
    const done = Math.max(Number(row.process_number_get) - 1, 0) / (Number(row.process_number_put) || 1);
    return {
      status: Number(row.status),
      logging: row.process_message?.replaceAll('|', '\n') ?? '',
      percent: row.status === SUCCESS ? 1 : done,
    };
  }

  private get table(): string {
    return this.control.at('ctr_task_process');
  }

  private async update(assignments: string, ...values: unknown[]): Promise<void> {
    await this.control.rows(
      `UPDATE ${this.table} SET ${assignments}, update_date = ${NOW} WHERE process_id = $1`,
      this.id,
      ...values,
    );
  }
}

export async function track(control: Control, ids: string[], tracking: Tracking): Promise<void> {
  await control.rows(
    `UPDATE ${control.at('ctr_task_schedule')} SET tracking = $2, update_date = ${NOW} WHERE pipeline_id = ANY ($1)`,
    ids,
    tracking,
  );
}

export interface ScheduleRow {
  tracking: Tracking;
  /** It sorts as text. */
  at: string;
}

/** The active rows of `ctr_task_schedule`, by id. */
export async function scheduleRows(control: Control): Promise<Map<string, ScheduleRow>> {
  const rows = await control.rows<ScheduleRow & { id: string }>(
    `SELECT pipeline_id AS id, tracking, to_char(update_date, 'YYYY-MM-DD HH24:MI:SS.US') AS at FROM ${control.at('ctr_task_schedule')} WHERE active_flg::text IN ('true', 'Y')`,
  );
  return new Map(rows.map(({ id, ...row }) => [id, row]));
}

/** If its trigger holds, text that stays the same until the pipeline has run. */
export function dueOccasion({ id, trackedAs, trigger }: Pipeline, rows: Map<string, ScheduleRow>): string | undefined {
  const own = rows.get(trackedAs!);
  if (!own || !trigger) return undefined;
  const absent = signalsOf(trigger).find((upstream) => !rows.has(upstream));
  if (absent)
    throw InputError.of(
      'trigger',
      `The trigger of ${id} names ${absent}, which has no active row in ctr_task_schedule.`,
    );
  const isDue = holds(trigger, (upstream) => {
    const { tracking, at } = rows.get(upstream)!;
    return tracking === 'SUCCESS' && (own.tracking === 'FAILED' || (own.tracking === 'SUCCESS' && at > own.at));
  });
  return isDue ? own.at : undefined;
}
