import { counted, problem, shown, type Problem } from '@lakegate/errors';
import type { LoadMode, TableReport } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import { columnKey, fullName, speltOptions, typeName, type Spelling } from '@lakegate/schema';
import { DESCRIPTION_PROPERTY, MERGE_MODE_PROPERTY, modeColumns, modeFields } from '@lakegate/tables';
import { basisOf } from './basis.js';
import { consolidate, store } from './batches.js';
import { checkPartitionSources } from './evolution.js';
import type { FindingsReport } from './findings.js';
import { firstRows } from './first-rows.js';
import type { Job } from './job.js';
import { checkLateKey } from './late-key.js';
import { keepRestrictedRows } from './masking/restricted-rows.js';
import { checkPartitions } from './mode-rules.js';
import { keepLeftOut, quarantineOf, stageQuarantine } from './quarantine.js';
import { heldInputs, mergesByFile, noticeResentFiles, recordsOf } from './repeated-files.js';
import { sourceProperties } from './source-properties.js';
import type { StagedLoad, StagedTable } from './staged.js';
import { CONTRACT_PROPERTY, LEARNED_PROPERTY } from './stored-table.js';
import { TableColumns } from './table-columns.js';
import type { TablePlan } from './table-plan.js';
import { noticeTotalsRow } from './totals-row.js';
import { TypedRows } from './typed-rows.js';
import { writeTable } from './write-table.js';

export interface TableOutcome {
  /** The table, and its quarantine if it has bad rows. Empty if there are errors. */
  tables: StagedTable[];
  report: TableReport;
  errors: Problem[];
}

export async function stageTable(job: Job, planned: TablePlan): Promise<TableOutcome> {
  const { stored, contract } = planned;
  const table = fullName(stored.name);
  const notify = (message: string): number => job.notices.push({ message });
  await checkLateKey(job, planned);

  const records = await recordsOf(job, planned);
  const held = mergesByFile(job, planned) ? await heldInputs(job, planned, records) : undefined;
  await noticeResentFiles(job, planned, records);
  const steps = planned.steps
    .map((step) => ({ ...step, inputs: step.inputs.filter((input) => !held?.has(input)) }))
    .filter(({ inputs }) => inputs.length > 0);
  const plan = { ...planned, steps };
  const inputs = steps.flatMap((step) => step.inputs);

  const columns = new TableColumns(plan, job.ingestion);
  const typed = new TypedRows(job, columns, inputs);
  const { parts, shares, report: found, findings, inputsWithBadRows } = await writeTable(job, plan, columns, typed);
  const { fields } = columns;
  for (const { label, source } of inputs) for (const remark of source.remarks) notify(`${label} ${remark}`);
  columns.notices.forEach(notify);

  const sample = job.ingestion.options.dryRun ? await firstRows(job, fields, [...parts.values()]) : undefined;
  const report: TableReport = {
    name: table,
    mode: planned.steps.at(-1)?.mode ?? contract.mode ?? job.settings.INGESTION_MODE,
    key: contract.key ?? [],
    reading: speltOptions(planned.steps.at(-1)?.inputs[0]?.options),
    columns: fields.map(({ name, type, doc }, index) => ({
      name,
      type: typeName(type),
      description: doc,
      firstValues: sample?.map((row) => row[index]!),
    })),
    files: [...records.keys()].map((input) => ({
      name: input.label,
      rows: shares?.get(input) ?? parts.get(input)?.rows ?? 0,
      skipped: held?.has(input) ?? false,
    })),
    ...found,
  };
  const keepsNothing = plan.startsAfresh && [...parts.values()].every(({ rows }) => rows === 0);
  if (found.badRows > 0 && (parts.size === 0 || keepsNothing))
    return { tables: [], report, errors: rejection(table, found, keepsNothing && parts.size > 0, report.mode) };

  checkPartitionSources(plan, fields);
  await checkPartitions(job, plan, fields, [...parts.values()]);

  const loads: StagedLoad[] = [];
  for (const [index, { inputs, ...step }] of steps.entries()) {
    const key = traitsOf(step.mode).key === 'ignored' ? [] : step.key.map((name) => columns.fieldOf({ name })!);
    const written = inputs.flatMap((input) => parts.get(input) ?? []);
    await noticeTotalsRow(job, inputs, written, fields);
    const given = new Set(
      inputs.flatMap((input) => columns.of(input).map(({ variant }) => columns.fieldOf(variant.column))),
    );
    const lacking = fields.filter((field) => !given.has(field)).map(({ id }) => id);
    const roles = modeFields(modeColumns(step.mode, stored.name, contract.modeColumns), step.mode, fields, lacking);
    const latestBy = fields.find(({ id }) => id === roles.validFrom);
    const batch = await consolidate(job, written, { fields, key, latestBy, bytesPerRow: typed.bytesPerRow });
    if (batch.repeats > 0)
      notify(
        `${table}: a later row had the same key as ${counted(batch.repeats, 'row')}; the last of each key was kept.`,
      );

    const files = [];
    for (const input of inputs) {
      const badRows = inputsWithBadRows.includes(input) ? findings!.badRowsOf(input) : undefined;
      const spellings = columns
        .of(input)
        .flatMap(({ variant: { column, spelling } }): [string, Spelling][] =>
          spelling ? [[columnKey(column.name), spelling]] : [],
        );
      files.push({ ...(await records.get(input)!), spellings, leftOut: await keepLeftOut(job, input, badRows) });
    }
    loads.push({
      batch: {
        ...{ mode: step.mode, at: step.at, overwrites: step.overwrites, lacking, roles },
        startsAfresh: plan.startsAfresh && index === 0,
        key: key.map(({ id }) => id),
        files: await store(job, batch.parts),
      },
      record: { ...step, files },
    });
  }

  const verdicts = [...records].map(async ([input, file]) => ({ file: await file, isHeld: held?.has(input) ?? false }));
  const repeats = held && { rootDir: job.ingestion.rootDir, files: await Promise.all(verdicts) };
  const { reprocess = false, ifSnapshot } = job.ingestion.options;
  const basis = basisOf(stored.metadata, stored.wasScanned || reprocess || ifSnapshot !== undefined, repeats);
  const { partitionBy, mergeMode, ...remembered } = contract;
  const { description } = contract;
  const properties = {
    ...(mergeMode && { [MERGE_MODE_PROPERTY]: mergeMode }),
    // A README that says the same as before leaves alone what has been set since.
    ...(description && description !== stored.contract.description && { [DESCRIPTION_PROPERTY]: description }),
    ...sourceProperties(plan),
    [CONTRACT_PROPERTY]: JSON.stringify(remembered),
    [LEARNED_PROPERTY]: JSON.stringify(columns.learned),
  };
  const widened = columns.all.flatMap((column) => (column.widened ? column.stored!.field : []));
  const tables: StagedTable[] = [
    { name: stored.name, basis, fields, properties, partitionBy, widened, loads, quarantined: found.badRows },
  ];
  if (found.badRows > 0) {
    const isMasked = contract.columns.some(({ anonymize }) => anonymize);
    if (isMasked) await keepRestrictedRows(job, stored.name, findings!, inputsWithBadRows);
    else
      tables.push(
        await stageQuarantine(job, stored.name, { columns, typed, findings: findings!, inputs: inputsWithBadRows }),
      );
    const place = isMasked
      ? `where a trustee fetches them with: lakegate withheld ${job.ingestion.id} FOLDER`
      : `${fullName(quarantineOf(stored.name))}.`;
    notify(`${table}: ${counted(found.badRows, 'bad row')} (${tally(found)}) went to ${place}`);
  }
  return { tables, report, errors: [] };
}

function tally({ counts }: FindingsReport): string {
  const worst = counts.toSorted((a, b) => b.count - a.count).slice(0, 10);
  return worst.map(({ rule, column, count }) => `${count} × ${rule}${column ? ` in ${shown(column)}` : ''}`).join(', ');
}

function rejection(table: string, found: FindingsReport, wouldEmptyTable: boolean, mode: LoadMode): Problem[] {
  const fix = wouldEmptyTable
    ? 'No good row is left to replace the table with.'
    : traitsOf(mode).isWholeTruth
      ? 'Mend them: a snapshot would delete the keys of the rows that it left out.'
      : 'Mend them, or commit with --on-error quarantine to load the other rows.';
  const summary = problem('bad-rows', `${table} has ${counted(found.badRows, 'bad row')} (${tally(found)}). ${fix}`);
  return found.badRows > 1 || wouldEmptyTable || traitsOf(mode).isWholeTruth
    ? [...found.examples.slice(0, 20), summary]
    : found.examples.slice(0, 20);
}
