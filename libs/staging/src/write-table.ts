import { traitsOf } from '@lakegate/events/modes';
import { widenAsDeclared, widenAsNeeded } from './evolution.js';
import { Findings, type FindingsReport } from './findings.js';
import { groupInputs, type InputGroup } from './input-groups.js';
import { withoutRows, type Input } from './input.js';
import type { ReadingJob } from './job.js';
import type { TableColumns } from './table-columns.js';
import type { TablePlan } from './table-plan.js';
import type { Part, TypedRows } from './typed-rows.js';

export interface WrittenTable {
  /** The good rows, by the first input of each group. Empty if bad rows refuse the commit. */
  parts: Map<Input, Part>;
  /** For inputs that share a part, each one's rows. */
  shares?: Map<Input, number>;
  report: FindingsReport;
  findings?: Findings;
  inputsWithBadRows: Input[];
}

const NO_FINDINGS: FindingsReport = { badRows: 0, counts: [], examples: [], exampleRows: [] };

/** Writes a table's inputs by the cheapest way that proves every row: at once, after settling types, or row by row. */
export async function writeTable(
  job: ReadingJob,
  plan: TablePlan,
  columns: TableColumns,
  typed: TypedRows,
): Promise<WrittenTable> {
  const inputs = plan.steps.flatMap((step) => step.inputs.map((input) => ({ step, input })));
  // A rebuild loads rows that have passed before, and later ones may rightly repeat them.
  const unique = job.ingestion.options.reprocess
    ? []
    : columns.all.filter((column) => column.contract.unique && column.variants.size > 0);

  const groups: InputGroup[] = [];
  for (const step of plan.steps) groups.push(...(await groupInputs(job.session, columns, step)));

  const writeAll = async (): Promise<WrittenTable | undefined> => {
    if (unique.length > 0 || typed.hasOpenDoubts) return undefined;
    const parts = new Map<Input, Part>();
    for (const { step, first, query } of groups) {
      const part = await query(
        async (rows) => (first.hasBrokenRows ? undefined : typed.write(step, first, rows)),
        (written) => written?.rows,
      );
      if (!part) return undefined;
      parts.set(first, part);
    }
    return {
      parts,
      shares: new Map(groups.flatMap(({ counts = [] }) => [...counts])),
      report: NO_FINDINGS,
      inputsWithBadRows: [],
    };
  };

  await widenAsDeclared(job, plan, columns);
  await typed.guess();
  const guessedRight = await writeAll();
  if (guessedRight) return guessedRight;
  await typed.settle(groups);
  while (await widenAsNeeded(job, plan, columns)) {
    columns.decide();
    await typed.settle(groups);
  }
  typed.checkDoubts();
  const settled = await writeAll();
  if (settled) return settled;

  const findings = new Findings(job, plan, columns, typed);
  const report = await findings.collect(unique);
  const written: WrittenTable = { parts: new Map(), report, findings, inputsWithBadRows: [] };
  const leavesOut =
    job.ingestion.options.onError === 'quarantine' && plan.steps.every(({ mode }) => !traitsOf(mode).isWholeTruth);
  if (report.badRows > 0 && !leavesOut) return written;
  for (const { step, input } of inputs) {
    const badRows = findings.badRowsOf(input);
    const hasBadRows = (await job.session.count(badRows)) > 0;
    if (hasBadRows) written.inputsWithBadRows.push(input);
    // The checks must not see a bad row, so the join comes first.
    if (hasBadRows)
      await job.session.run(`CREATE OR REPLACE TEMP TABLE good_rows AS ${withoutRows(input.located!, badRows)}`);
    const part = await input.query(
      (rows) => typed.write(step, input, hasBadRows ? 'good_rows' : rows),
      (good) => good?.rows,
    );
    if (!part || (input.hasBrokenRows && !hasBadRows))
      throw new Error(`A row of ${input.label} failed a check that it had passed.`);
    written.parts.set(input, part);
  }
  return written;
}
