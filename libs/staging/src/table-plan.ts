import { isDeepStrictEqual } from 'node:util';
import { InputError, listed, problem, shown } from '@lakegate/errors';
import type { CommitOptions, LoadMode } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import {
  byColumnKey,
  columnKey,
  combineContracts,
  combineReading,
  DECLARABLE_TYPES,
  declaredType,
  findColumn,
  fullName,
  keepsHistory,
  lateOptions,
  readingOptionsOf,
  withoutRules,
  type Contract,
} from '@lakegate/schema';
import type { PastLoad } from '@lakegate/tables';
import pMap from 'p-map';
import type { ContractFile } from './contract-files.js';
import { Input } from './input.js';
import type { Job } from './job.js';
import { masked, type Mask } from './masking/masks.js';
import { checkMode, overwritten } from './mode-rules.js';
import { withSheetHeaders } from './sheet-options.js';
import { StoredTable } from './stored-table.js';
import { withPart, sameName, type TableFolder } from './table-folders.js';

/** Files that join a table in one snapshot. */
export interface Step extends Omit<PastLoad, 'files'> {
  inputs: Input[];
}

/** What one commit does to one table. A rebuild has a step for each earlier load. */
export interface TablePlan {
  stored: StoredTable;
  origin: string;
  contract: Contract;
  steps: Step[];
  /** None of the stored rows stay. */
  startsAfresh: boolean;
}

/** The contract in force: what the table remembers, then what the commit brings. */
export function contractFor(
  job: Job,
  stored: StoredTable,
  files: ContractFile[],
  masks: Mask[],
  inputs: Input[],
  options: CommitOptions = job.ingestion.options,
): Contract {
  const { key, mode, partitionBy, mergeMode, modeColumns, vcf, reading, types = {} } = options;
  const columns = Object.entries(types).map(([name, spelling]) => {
    const type = declaredType(spelling);
    if (!type) throw InputError.of('unknown-type', `${shown(spelling)} is not a type. Use ${DECLARABLE_TYPES}.`);
    return { name, type };
  });
  const of = (isNew: boolean): Contract[] =>
    files.filter((file) => file.isNew === isNew).map(({ contract }) => withNames(contract));
  const kept = of(true).length > 0 ? withoutRules(stored.contract) : stored.contract;
  const remembered = traitsOf(mode).startsAfresh && keepsHistory(kept.mode) ? { ...kept, mode: undefined } : kept;
  // How a table is loaded and laid out may have been changed since an archived contract said so.
  const outdated = stored.metadata && { mode: undefined, partitionBy: undefined, mergeMode: undefined };
  const combined = combineContracts(
    ...of(false).map((contract) => ({ ...contract, ...outdated })),
    remembered,
    ...of(true),
    {
      key,
      partitionBy,
      mergeMode,
      // Other names would lose track of the stored rows' versions.
      modeColumns: keepsHistory(remembered.mode) ? undefined : modeColumns,
      columns,
      reading: { ...vcf, ...readingOptionsOf(reading) },
      mode: mode !== 'compact' && keepsHistory(mode) ? mode : undefined,
    },
  );
  const present = masks.length > 0 ? [...stored.contract.columns, ...inputs.flatMap(({ clear }) => clear.columns)] : [];
  return masked({ ...combined, table: undefined }, masks, new Set(present.map(({ name }) => columnKey(name))));
}

/** The columns that a contract lists stand in for a missing header. */
function withNames(contract: Contract): Contract {
  const { reading = {} } = contract;
  if (![reading, ...Object.values(reading.sheets ?? {})].some(({ headerRow }) => headerRow === 0)) return contract;
  return { ...contract, reading: { ...contract.reading, names: contract.columns.map(({ name }) => name) } };
}

/** Opens a folder's files, and plans a table for the folder or for each of its sheets. */
export async function planTables(
  job: Job,
  folder: TableFolder,
  base: StoredTable,
  masks: Mask[],
): Promise<TablePlan[]> {
  const { id: ingestionId, rootDir, options } = job.ingestion;
  const contract = contractFor(job, base, folder.contracts, masks, []);
  const reading = await withSheetHeaders(job, folder, contract.reading ?? {});
  const inputs = await Input.open(job, folder.files, reading, masks);
  if (inputs.length === 0) {
    return base.metadata ? [{ stored: base, origin: folder.origin, contract, steps: [], startsAfresh: false }] : [];
  }

  const parts = new Map<string, Input[]>();
  for (const input of inputs) {
    const { part } = input.source;
    const name = part === undefined ? folder.name : withPart(folder.name, part);
    const siblings = parts.get(name.name) ?? [];
    if (siblings.at(-1)?.file === input.file) throw sameName(name, [siblings.at(-1)!.label, input.label]);
    siblings.push(input);
    parts.set(name.name, siblings);
  }

  const plans: TablePlan[] = [];
  for (const [name, siblings] of parts) {
    const stored = name === base.name.name ? base : await StoredTable.load(job, { ...base.name, name });
    Input.alignNames(siblings, stored.headers);
    checkAlike(stored, siblings);
    // Of several sheets, a contract describes those that have its columns. If none has, all are held to it.
    const applies = ({ contract }: ContractFile): boolean =>
      describes(contract, siblings[0]!) || !inputs.some((input) => describes(contract, input));
    const own = optionsFor(job, folder, { stored, own: siblings, all: inputs });
    const contract = contractFor(job, stored, folder.contracts.filter(applies), masks, siblings, own);
    const mode = (options.mode as LoadMode | undefined) ?? contract.mode ?? job.settings.INGESTION_MODE;
    const overwrites = overwritten(mode, stored, contract);
    // The workbook was opened before it was known what each sheet's table remembers.
    const ownReading = combineReading(lateOptions(contract.reading), reading);
    const reread = isDeepStrictEqual(ownReading, reading)
      ? undefined
      : await pMap(siblings, (input) => input.with(ownReading), { concurrency: 1 });
    if (reread) Input.alignNames(reread, stored.headers);
    const step = {
      ingestionId,
      at: new Date().toISOString(),
      rootDir,
      mode,
      overwrites,
      key: contract.key ?? [],
      onError: options.onError ?? 'reject',
      reading: ownReading,
      derivedBy: options.derivedBy,
      folder: options.folder,
    };
    plans.push({
      stored,
      origin: siblings[0]!.label,
      contract,
      steps: [{ ...step, inputs: reread ?? siblings }],
      startsAfresh: traitsOf(mode).startsAfresh === true,
    });
  }
  return plans;
}

/** Of a commit's several tables, its key and types go to those that have the columns. What no sheet has is a slip. */
function optionsFor(
  { ingestion: { options }, notices }: Job,
  { hasSiblings }: TableFolder,
  { stored, own, all }: { stored: StoredTable; own: Input[]; all: Input[] },
): CommitOptions {
  const have = (inputs: Input[], names: string[]): boolean =>
    inputs.some((input) => names.every((name) => input.hasColumn(name)));
  const table = fullName(stored.name);
  const types = Object.entries(options.types ?? {}).filter(([name]) => {
    if (have(own, [name])) return true;
    if (have(all, [name])) return false;
    if (hasSiblings)
      notices.push({ message: `${table}: its files have no column ${shown(name)}, so that type is not applied.` });
    return !hasSiblings;
  });
  const isOthersKey = options.key && !have(own, options.key) && have(all, options.key);
  if (isOthersKey)
    notices.push({ message: `${table}: its sheet lacks a column of the given key, so that key is not applied.` });
  return { ...options, key: isOthersKey ? undefined : options.key, types: Object.fromEntries(types) };
}

function namesIn({ columns, key = [] }: Contract): string[] {
  return [...new Set([...columns.map(({ name }) => name), ...key])];
}

function describes(contract: Contract, input: Input): boolean {
  const present = byColumnKey(input.clear.columns);
  return namesIn(contract).every((name) => present.has(columnKey(name)));
}

function keysOf(input: Input): Set<string> {
  return new Set(input.columns.filter(({ isUnnamed }) => !isUnnamed).map(({ name }) => columnKey(name)));
}

export function checkAlike(stored: StoredTable, [first, ...others]: Input[]): void {
  const expected = keysOf(first!);
  for (const other of others) {
    if (other.source.family && other.source.family === first!.source.family) continue;
    if (other.hasNamesOf(first!)) continue;
    const present = keysOf(other);
    const only = (input: Input, absent: Set<string>): string[] =>
      input.columns
        .filter(({ name, isUnnamed }) => !isUnnamed && !absent.has(columnKey(name)))
        .map(({ name }) => shown(name));
    const [extra, lacking] = [only(other, expected), only(first!, present)];
    const shared = present.size - extra.length;
    const areSparse = first!.source.sparse && other.source.sparse;
    if (areSparse ? 2 * shared > Math.min(expected.size, present.size) : extra.length + lacking.length === 0) continue;
    const differences = [
      extra.length > 0 && `it has ${listed(extra)}`,
      lacking.length > 0 && `it lacks ${listed(lacking)}`,
    ];
    throw InputError.of(
      'unlike-files',
      `has other columns than ${first!.label} (${differences.filter(Boolean).join('; ')}), but both would go into ${fullName(stored.name)}. Put each kind of file in a folder of its own, or commit them one after the other.`,
      { file: other.label },
    );
  }
}

/** Refuses a plan that names a column that is nowhere, or that the committer may not carry out. */
export function checkPlan(job: Job, plan: TablePlan, contractFile: string | undefined): void {
  const { stored, contract, steps, startsAfresh: replaces } = plan;
  const table = fullName(stored.name);
  checkMode(job, plan);
  const { ifSnapshot } = job.ingestion.options;
  if (ifSnapshot !== undefined && ifSnapshot !== String(stored.metadata?.['current-snapshot-id'] ?? '')) {
    throw InputError.of('table-changed', `${table} has changed since these rows were made from it. Make them again.`);
  }
  const inFiles = new Set(
    steps.flatMap(({ inputs }) => inputs.flatMap(({ clear }) => clear.columns.map(({ name }) => name))),
  );
  const names = [...new Set([...inFiles, ...stored.fields.map(({ name }) => name)])];
  const known = new Set(names.map(columnKey));
  const remembered = new Set(namesIn(stored.contract).map(columnKey));
  const choices = listed(names.map((name) => shown(name)));
  const unknown = namesIn(contract).filter((name) => !known.has(columnKey(name)) && !remembered.has(columnKey(name)));
  const problems = unknown.map((column) =>
    problem('unknown-column', `is declared, but ${table} has no such column. Correct the name: it has ${choices}.`, {
      file: contractFile,
      column,
    }),
  );

  for (const { inputs, key, mode } of steps) {
    const required = contract.columns.filter((column) => column.required).map(({ name }) => name);
    const needed = new Set([
      ...(traitsOf(mode).key === 'ignored' ? [] : key),
      ...required,
      ...stored.fields.filter((f) => f.required).map((f) => f.name),
    ]);
    for (const column of [...needed].filter((name) => !unknown.includes(name))) {
      const lacking = inputs.find((input) => !findColumn(input.columns, column));
      if (lacking)
        problems.push(
          problem('missing-column', `is missing, but ${table} needs it in every row. Add it.`, {
            file: lacking.label,
            column,
          }),
        );
    }
  }
  const storedKeys = new Set(stored.fields.map(({ name }) => columnKey(name)));
  if (
    stored.metadata &&
    !replaces &&
    inFiles.size > 0 &&
    ![...inFiles].some((name) => storedKeys.has(columnKey(name)))
  ) {
    const fix = 'Load it into another table, or replace this one with the mode replace.';
    problems.push(
      problem('unlike-files', `has none of the columns of ${table}. ${fix}`, { file: steps[0]!.inputs[0]!.label }),
    );
  }
  if (problems.length > 0) throw new InputError(problems);
}
