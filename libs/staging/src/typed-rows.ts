import { literalList } from '@lakegate/engine';
import { InputError, messageOf } from '@lakegate/errors';
import type { WrittenFile } from '@lakegate/iceberg';
import { duckdbType, MISFIT, MISSING_MARKERS, raiseMisfit, typeName } from '@lakegate/schema';
import { columnOf, writeParquet } from '@lakegate/tables';
import { ruleChecks } from './checks.js';
import type { InputGroup } from './input-groups.js';
import type { Input } from './input.js';
import type { ReadingJob } from './job.js';
import type { Variant } from './table-column.js';
import type { TableColumns } from './table-columns.js';
import type { Step } from './table-plan.js';

export interface Part extends WrittenFile {
  path: string;
}

const SAMPLE_ROWS = 200;
// No number or date is this long, so the rest of a value decides nothing.
const TELLING_LENGTH = 120;
const SHAPES_PER_COLUMN = 200;

/**
 * Turns inputs into typed Parquet. Types are guessed from a sample and every value is checked while it is
 * written, so the usual file is parsed once. Only a miss costs a search for the values that decide.
 */
export class TypedRows {
  bytesPerRow = 0;

  constructor(
    private readonly job: ReadingJob,
    private readonly columns: TableColumns,
    private readonly inputs: Input[],
  ) {}

  /** The rows with their columns under the table's SQL names. */
  aligned(input: Input, rows: string, ...others: string[]): string {
    const names = this.columns.of(input).map(({ source, variant }) => `${source.sql} AS ${variant.column.sql}`);
    return `(SELECT ${[...others, ...names].join(', ')} FROM ${rows})`;
  }

  async guess(): Promise<void> {
    const sampled = new Set<Variant>();
    for (const input of this.inputs) {
      const variants = this.columns.of(input).map(({ variant }) => variant);
      if (variants.every((variant) => sampled.has(variant))) continue;
      const texts = `[${variants.map(({ text }) => text).join(', ')}]`;
      const rows = await input.query((relation) =>
        this.job.session.rows<{ texts: (string | null)[]; bytes: string | null }>(
          `SELECT [left(text, ${TELLING_LENGTH}) FOR text IN whole] AS texts, list_sum([strlen(text) FOR text IN whole]) AS bytes
           FROM (SELECT ${texts} AS whole FROM (FROM ${this.aligned(input, relation)} LIMIT ${SAMPLE_ROWS}))`,
        ),
      );
      for (const { texts } of rows) texts.forEach((text, index) => text !== null && variants[index]!.values.see(text));
      const bytes = rows.reduce((sum, row) => sum + Number(row.bytes), 0);
      this.bytesPerRow = Math.max(this.bytesPerRow, bytes / Math.max(rows.length, 1));
      for (const variant of variants) sampled.add(variant);
    }
    this.columns.decide();
  }

  /** Adds values that do not fit to what is known and decides again, until that changes nothing. */
  async settle(groups: InputGroup[]): Promise<void> {
    const checked = new Map<Variant, string | undefined>();
    for (;;) {
      const unchecked = new Set(
        this.columns.variants.filter((variant) => variant.reading.misfit !== checked.get(variant)),
      );
      if (unchecked.size === 0) return;
      for (const variant of unchecked) variant.hasMisfits = false;
      for (const group of groups) {
        const variants = this.columns
          .of(group.first)
          .flatMap(({ variant }) => (unchecked.has(variant) && variant.reading.misfit ? variant : []));
        if (variants.length > 0) await this.seeMisfits(group, variants);
      }
      for (const variant of unchecked) checked.set(variant, variant.reading.misfit);
      this.columns.decide();
    }
  }

  /** A column with a given type cannot stay text, so a doubt that no row has settled refuses the commit. */
  checkDoubts(): void {
    for (const input of this.inputs) {
      for (const { column, reading } of this.columns.of(input).map(({ variant }) => variant)) {
        if (!reading.doubt || column.type === 'string') continue;
        const { cause, fix } = reading.doubt;
        throw InputError.of('ambiguous', `should be ${typeName(column.type)}, but ${cause}. ${fix}`, {
          file: input.label,
          column: column.name,
        });
      }
    }
  }

  get hasOpenDoubts(): boolean {
    return this.columns.variants.some(({ column, reading }) => reading.doubt && column.type !== 'string');
  }

  /** Undefined if a value does not fit its type or breaks a rule. */
  async write(step: Step, input: Input, rows: string): Promise<Part | undefined> {
    const variants = new Map(
      this.columns.of(input).map(({ variant }) => [this.columns.fieldOf(variant.column), variant]),
    );
    const { fields } = this.columns;
    const values = fields.map(
      (field) => `${variants.get(field)?.reading.guarded ?? `NULL::${duckdbType(field.type)}`} AS ${columnOf(field)}`,
    );
    const leftOut = this.columns.of(input).filter(({ variant }) => !this.columns.fieldOf(variant.column));
    const faults = [
      ...ruleChecks(this.columns, step, input).map(({ broken }) => broken),
      ...leftOut.map(({ variant }) => variant.reading.misfit),
    ];
    const guard =
      faults.length > 0
        ? `WHERE CASE ${faults.map((fault) => `WHEN ${fault} THEN ${raiseMisfit}`).join(' ')} ELSE true END`
        : '';
    if (fields.length === 0)
      throw InputError.of('empty-file', 'has no columns with a name or a value.', { file: input.label });

    const path = this.job.workspace.newPath();
    const query = `SELECT ${values.join(', ')} FROM ${this.aligned(input, rows)} ${guard}`;
    try {
      return {
        path,
        ...(await writeParquet(this.job.session, { rows: query, fields, path, bytesPerRow: this.bytesPerRow })),
      };
    } catch (error) {
      if (messageOf(error).startsWith(`Invalid Input Error: ${MISFIT}`)) return undefined;
      throw error;
    }
  }

  /** Values of one shape, such as `99.99`, tell the same; so the least and greatest of each shape are enough. */
  private async seeMisfits({ first: input, query }: InputGroup, variants: Variant[]): Promise<void> {
    const misfits = variants.map(
      ({ reading, text }, index) =>
        `CASE WHEN ${reading.misfit} THEN left(${text}, ${TELLING_LENGTH}) END AS "${index}"`,
    );
    const found = await query((rows) =>
      this.job.session.rows<{ variant: string; examples: string[] }>(
        `SELECT variant, [min(text), max(text)] AS examples
         FROM (SELECT ${misfits.join(', ')} FROM ${this.aligned(input, rows)}) UNPIVOT (text FOR variant IN (COLUMNS(*)))
         GROUP BY variant, CASE WHEN list_contains(${literalList(MISSING_MARKERS)}, trim(text)) THEN text
                                ELSE regexp_replace(translate(text, '012345678', '999999999'), '\\pL+', 'a', 'g') END
         QUALIFY row_number() OVER (PARTITION BY variant ORDER BY min(length(text)), min(text)) <= ${SHAPES_PER_COLUMN}`,
      ),
    );
    for (const { variant, examples } of found) {
      const { values, reading } = variants[Number(variant)]!;
      variants[Number(variant)]!.hasMisfits = true;
      for (const example of examples) values.see(example, reading);
    }
  }
}
