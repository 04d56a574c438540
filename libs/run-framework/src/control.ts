import { identifier } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import type { PipelineSettings } from '@lakegate/pipelines';
import { DateTime } from 'luxon';
import type pg from 'pg';
import type { Catalog } from './catalog.js';
import { SLA_PARAMETERS } from './control-tables.js';
import { fill, type Parameters, type Statement } from './statements.js';

/** The time of the moment in the framework's zone, which each connection has. */
export const NOW = 'clock_timestamp()::timestamp';

/** One connection to the runs database, and the parameters as they stood when it began. */
export class Control {
  parameters: Parameters = {};

  constructor(
    private readonly client: pg.ClientBase,
    readonly catalog: Catalog,
    readonly settings: PipelineSettings,
  ) {}

  get today(): string {
    return DateTime.now().setZone(this.settings.RUNS_TIME_ZONE).toISODate()!;
  }

  /** A table of the working schema, as SQL. */
  at(table: string): string {
    return `${this.settings.AI_SCHEMA}.${identifier(table)}`;
  }

  async rows<Row = Record<string, string | null>>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return (await this.client.query(sql, values)).rows as Row[];
  }

  async value(sql: string, ...values: unknown[]): Promise<string | undefined> {
    return Object.values((await this.rows(sql, ...values))[0] ?? {})[0] ?? undefined;
  }

  /** The rows that the last of some statements touched. If it selects a single number, that is its count. */
  async count(sql: string, ...values: unknown[]): Promise<number> {
    const { command, rows, rowCount } = [await this.client.query<object>(sql, values)].flat().at(-1)!;
    const cells = command === 'SELECT' && rows.length === 1 ? Object.values(rows[0]!) : [];
    return cells.length === 1 && /^\d+$/.test(String(cells[0])) ? Number(cells[0]) : (rowCount ?? 0);
  }

  async exists(table: string): Promise<boolean> {
    return (await this.value('SELECT to_regclass($1)', this.at(table))) !== undefined;
  }

  sqlOf(statement: Statement, values: Parameters = {}): string {
    return fill(statement, { ...this.parameters, ...values });
  }

  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.rows('BEGIN');
    try {
      const result = await work();
      await this.rows('COMMIT');
      return result;
    } catch (error) {
      await this.rows('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }

  /** A transaction that takes effect once for its key. A repeat gets the first one's result. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return this.transaction(async () => {
      if ((await this.count('INSERT INTO lakegate.steps (key) VALUES ($1) ON CONFLICT DO NOTHING', key)) === 0) {
        return JSON.parse((await this.value('SELECT result FROM lakegate.steps WHERE key = $1', key))!) as Result;
      }
      const result = await work();
      await this.rows('UPDATE lakegate.steps SET result = $2 WHERE key = $1', key, JSON.stringify(result ?? null));
      return result;
    });
  }

  async readParameters(): Promise<void> {
    const { AI_SCHEMA, MAIN_SCHEMA, RUNS_TIME_ZONE } = this.settings;
    const stored = !(await this.exists('ctr_data_parameter'))
      ? []
      : await this.rows<{ name: string; value: string }>(
          `SELECT parameter_name AS name, CASE WHEN active_flg <> 'N' THEN parameter_value WHEN parameter_type = 'int' THEN '0'
             WHEN parameter_type = 'list' THEN '[]' WHEN parameter_type = 'dict' THEN '{}' ELSE '' END AS value
           FROM ${this.at('ctr_data_parameter')}`,
        );
    const values = Object.fromEntries(stored.map(({ name, value }) => [name, value]));
    if (values.data_normal_rerun_reset_sla === 'Y')
      for (const name of Object.values(SLA_PARAMETERS)) values[name] = '0';
    const lessBy = values.proportion_inc_current_month_flag === 'N' ? 0 : 1;
    this.parameters = {
      ...values,
      ...{ window_start: String(Number(values.proportion_value ?? 1) - lessBy), window_end: String(1 - lessBy) },
      ...{ ai_schema_name: AI_SCHEMA, main_schema_name: MAIN_SCHEMA, run_date: this.today },
      database_name: (await this.value('SELECT quote_ident(current_database())'))!,
      update_date: DateTime.now().setZone(RUNS_TIME_ZONE).toFormat('yyyy-MM-dd HH:mm:ss'),
    };
  }

  require(parameter: string, forWhat: string): void {
    if (this.parameters[parameter] !== 'Y')
      throw InputError.of('forbidden', `${forWhat} needs the parameter ${parameter} to be Y.`);
  }
}
