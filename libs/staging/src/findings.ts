import { literal } from '@lakegate/engine';
import { problem, shown, type Problem } from '@lakegate/errors';
import type { TableReport } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import type { Field } from '@lakegate/iceberg';
import { findColumn } from '@lakegate/schema';
import { columnOf, columnsOf } from '@lakegate/tables';
import { ruleChecks, typeChecks } from './checks.js';
import type { Input } from './input.js';
import type { ReadingJob } from './job.js';
import type { TableColumn } from './table-column.js';
import type { TableColumns } from './table-columns.js';
import type { Step, TablePlan } from './table-plan.js';
import type { TypedRows } from './typed-rows.js';

interface Kind {
  rule: string;
  column?: string;
  complaint: string;
}

export type FindingsReport = Pick<TableReport, 'badRows' | 'counts' | 'examples' | 'exampleRows'>;

const EXAMPLES_PER_RULE = 20;
const MOST_EXAMPLES = 1000;
const [MOST_EXAMPLE_ROWS, MOST_EXAMPLE_CELLS] = [50, 5000];
const BROKEN_ROW = 0;

/** Every fault of every row of one table's inputs, in the temporary table `findings`. */
export class Findings {
  private readonly kinds: Kind[] = [{ rule: 'broken-row', complaint: '' }];
  private readonly inputs: Input[];

  constructor(
    private readonly job: ReadingJob,
    private readonly plan: TablePlan,
    private readonly columns: TableColumns,
    private readonly typed: TypedRows,
  ) {
    this.inputs = plan.steps.flatMap(({ inputs }) => inputs);
  }

  async collect(uniqueColumns: TableColumn[]): Promise<FindingsReport> {
    await this.job.session.run(
      'CREATE OR REPLACE TEMP TABLE findings (input INTEGER, row BIGINT, line BIGINT, kind INTEGER, value VARCHAR)',
    );
    for (const step of this.plan.steps) for (const input of step.inputs) await this.checkRows(step, input);
    for (const column of uniqueColumns) await this.checkUnique(this.plan.steps[0]!, column);
    return this.summarize();
  }

  /** The numbers of an input's bad rows, as a relation. */
  badRowsOf(input: Input): string {
    return `(SELECT DISTINCT row FROM findings WHERE input = ${this.inputs.indexOf(input)})`;
  }

  /** The same, each with its `reason`. */
  reasonsOf(input: Input): string {
    const reasons = this.kinds.map(({ rule, column, complaint }, kind) =>
      kind === BROKEN_ROW ? 'value' : literal(`${rule}: the value of ${shown(column!)} ${complaint}`),
    );
    return `(SELECT row, string_agg(CASE kind ${reasons.map((reason, kind) => `WHEN ${kind} THEN ${reason}`).join(' ')} END, ' ' ORDER BY kind) AS reason
             FROM findings WHERE input = ${this.inputs.indexOf(input)} GROUP BY row)`;
  }

  private kindOf(kind: Kind): number {
    const known = this.kinds.findIndex((other) => other.column === kind.column && other.complaint === kind.complaint);
    return known >= 0 ? known : this.kinds.push(kind) - 1;
  }

  private async checkRows(step: Step, input: Input): Promise<void> {
    const { session } = this.job;
    const checks = [...typeChecks(this.columns, this.plan, input), ...ruleChecks(this.columns, step, input)];
    const isBad = `CASE WHEN false THEN true ${checks.map(({ broken }) => `WHEN ${broken} THEN true`).join(' ')} END`;
    const [tally] = await input.query(
      (rows) =>
        session.rows<{ total: string; bad: string }>(
          `SELECT count(*) AS total, count(${isBad}) AS bad FROM ${this.typed.aligned(input, rows)}`,
        ),
      ([tally]) => Number(tally!.total),
    );
    if (Number(tally!.bad) === 0 && !input.hasBrokenRows) return;

    const found = checks.map(({ name: rule, broken, complaint, variant }) => {
      const kind = this.kindOf({ rule, column: variant.column.name, complaint });
      return `CASE WHEN fault IS NULL AND ${broken} THEN coalesce(left(${variant.text}, 200), '') END AS "${kind}"`;
    });
    await session.run(
      `INSERT INTO findings SELECT ${this.inputs.indexOf(input)}, row, line, kind::INTEGER, value
       FROM (SELECT ${['row', 'line', `fault AS "${BROKEN_ROW}"`, ...found].join(', ')}
             FROM ${this.typed.aligned(input, await input.locate(), 'row', 'line', 'fault')})
       UNPIVOT (value FOR kind IN (COLUMNS(* EXCLUDE (row, line))))`,
    );
  }

  /** A value is unique among the good rows before it, and among the stored rows that stay. */
  private async checkUnique(step: Step, column: TableColumn): Promise<void> {
    const field = this.columns.fieldOf(column)!;
    const key = traitsOf(step.mode).key !== 'ignored' ? step.key.map((name) => this.columns.fieldOf({ name })!) : [];
    const fields = [...new Set([field, ...key])];
    const selects: string[] = [];
    for (const input of step.inputs) {
      const variants = this.columns.of(input).map(({ variant }) => variant);
      const values = fields.map((wanted) => {
        const variant = variants.find((candidate) => this.columns.fieldOf(candidate.column) === wanted);
        return `${variant?.reading.value ?? 'NULL'} AS ${columnOf(wanted)}`;
      });
      const rows = this.typed.aligned(input, await input.locate(), 'row', 'line');
      selects.push(`SELECT ${this.inputs.indexOf(input)} AS input, row, line, ${values.join(', ')} FROM ${rows}`);
    }

    const value = columnOf(field);
    const keepsOthers = !this.plan.startsAfresh && !traitsOf(step.mode).isWholeTruth;
    const stored = keepsOthers
      ? (await this.plan.stored.scan()).rows([...new Set(fields.map((one) => this.storedAs(one)))])
      : undefined;
    const renamed = `(SELECT ${fields.map((one) => `${columnOf(this.storedAs(one))} AS ${columnOf(one)}`).join(', ')} FROM ${stored})`;
    const staying = key.length > 0 ? `${renamed} ANTI JOIN good USING (${columnsOf(key)})` : renamed;
    const kind = this.kindOf({
      rule: 'unique',
      column: column.name,
      complaint: 'occurs in another row, but the column is unique. Correct one of them.',
    });
    await this.job.session.run(
      `INSERT INTO findings
       WITH good AS (FROM (${selects.join(' UNION ALL ')}) ANTI JOIN findings USING (input, row))
       SELECT input, row, line, ${kind}, left(${value}::VARCHAR, 200) FROM good WHERE ${value} IS NOT NULL
       QUALIFY row_number() OVER (PARTITION BY ${value} ORDER BY input, row) > 1
               ${stored ? `OR ${value} IN (SELECT ${value} FROM ${staying})` : ''}`,
    );
  }

  /** A column that this commit widens is still stored under its earlier field. */
  private storedAs(field: Field): Field {
    const column = findColumn(this.columns.all, field.name)!;
    return column.widened ? column.stored!.field : field;
  }

  private async summarize(): Promise<FindingsReport> {
    const { session } = this.job;
    type Example = { input: number; row: string; line: string; value: string };
    const found = await session.rows<{ kind: number; count: string; first: Example[] }>(
      `SELECT kind, count(*) AS count,
              arg_min({input: input, row: row, line: line, value: value}, (input::BIGINT << 40) + row, ${EXAMPLES_PER_RULE}) AS first
       FROM findings GROUP BY kind ORDER BY kind`,
    );
    const first = found
      .flatMap(({ kind, first }) => first.map((example) => ({ ...example, kind })))
      .sort((a, b) => a.input - b.input || Number(a.row) - Number(b.row))
      .slice(0, MOST_EXAMPLES);
    const examples = first.map(({ input, line, kind, value }): Problem => {
      const { rule, column, complaint } = this.kinds[kind]!;
      const place = { file: this.inputs[input]!.label, line: Number(line) };
      if (kind === BROKEN_ROW) return problem(rule, value, place);
      return problem(rule, `${value ? shown(value) : 'an empty value'} ${complaint}`, { ...place, column, value });
    });
    return {
      badRows: await session.count('(SELECT DISTINCT input, row FROM findings)'),
      counts: found.map(({ kind, count }) => ({
        column: this.kinds[kind]!.column,
        rule: this.kinds[kind]!.rule,
        count: Number(count),
      })),
      examples,
      exampleRows: await this.rowsOf(first),
    };
  }

  private async rowsOf(findings: { input: number; row: string }[]): Promise<FindingsReport['exampleRows']> {
    const most = Math.min(MOST_EXAMPLE_ROWS, Math.ceil(MOST_EXAMPLE_CELLS / this.columns.all.length));
    const places = [...new Map(findings.map((one) => [`${one.input}/${one.row}`, one])).values()].slice(0, most);
    const shown: FindingsReport['exampleRows'] = [];
    for (const index of new Set(places.map(({ input }) => input))) {
      const input = this.inputs[index]!;
      const variants = this.columns.of(input).map(({ variant }) => variant);
      const rows = await this.job.session.rows<{ line: string; raw: string | null; values: (string | null)[] }>(
        `SELECT line, left(raw, 1000) AS raw, [${variants.map(({ text }) => `left(${text}, 200)`).join(', ')}] AS "values"
         FROM ${this.typed.aligned(input, await input.locate(), 'row', 'line', 'raw')}
         WHERE row IN (${places.flatMap((place) => (place.input === index ? place.row : [])).join(', ')}) ORDER BY row`,
      );
      for (const { line, raw, values } of rows) {
        const cells =
          raw === null ? variants.map(({ column }, at) => ({ column: column.name, value: values[at]! })) : [];
        shown.push({ file: input.label, line: Number(line), cells, raw: raw ?? undefined });
      }
    }
    return shown;
  }
}
