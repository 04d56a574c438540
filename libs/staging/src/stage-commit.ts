import { InputError, type Problem } from '@lakegate/errors';
import { takesNoFiles, type TableReport } from '@lakegate/events';
import { LIMITS, pastLimit } from '@lakegate/readers';
import { findColumn, fullName, parseTableName, type TableName } from '@lakegate/schema';
import type { DatasetFile } from '@lakegate/storage';
import { MERGE_MODE_PROPERTY, partitionColumns } from '@lakegate/tables';
import { basisOf } from './basis.js';
import { commitFiles, dataFiles, isContractFile, mayHoldRows, type DataFile, type Fetch } from './commit-files.js';
import { ContractFiles } from './contract-files.js';
import type { Job } from './job.js';
import { Discretion } from './masking/discretion.js';
import { areSame, checkMasks, masksFor, needsTrustee, recordMasks, type Mask } from './masking/masks.js';
import { withApprovedMode } from './mode-approvals.js';
import { planRebuild } from './rebuild-plan.js';
import { stageTable } from './stage-table.js';
import type { Staged } from './staged.js';
import { StoredTable } from './stored-table.js';
import { sameName, tableFolders, type TableFolder } from './table-folders.js';
import { checkPlan, planTables, type TablePlan } from './table-plan.js';

/** Stages a commit's tables one after the other. One table's errors do not hide another's. */
export class CommitStaging {
  readonly staged: Staged;
  readonly reports: TableReport[] = [];
  /** The commit's files that hold clear values of masked columns. */
  readonly restricted = new Set<string>();
  private readonly origins = new Map<string, string>();
  private readonly newMasks: [TableName, Mask[]][] = [];

  constructor(private readonly job: Job) {
    const declaresTable = Object.keys(job.ingestion.options).length > 0;
    this.staged = { tables: [], errors: [], notices: job.notices, declaresTable };
  }

  async run(originals: DatasetFile[], fetch: Fetch): Promise<void> {
    const { job, staged } = this;
    const { options, makesTables } = job.ingestion;
    await this.gathering(async () => {
      if (!makesTables && options.table) {
        throw InputError.of(
          'no-tables',
          'This space makes no tables. Commit without one, or ask a trustee to turn them on.',
        );
      }
      if (takesNoFiles(options)) {
        const name = parseTableName(options.table ?? '', job.settings.HIVE_DEFAULT_SCHEMA);
        return options.reprocess ? this.rebuild(name) : this.compact(name);
      }
      for (const folder of makesTables ? await this.foldersOf(originals, fetch) : []) {
        staged.declaresTable ||= folder.contracts.length > 0;
        await this.gathering(() => this.stageFolder(folder, (stored, masks) => planTables(job, folder, stored, masks)));
      }
    });
    if (staged.errors.length > 0) return void (staged.tables = []);
    if (!options.dryRun) for (const [table, masks] of this.newMasks) await recordMasks(job, table, masks);
    if (staged.tables.length > 0) return;
    const cause = makesTables ? 'No file of this commit makes a table' : 'This space makes no tables';
    job.notices.push({ message: `${cause}; the files are archived and indexed only.` });
  }

  private async foldersOf(originals: DatasetFile[], fetch: Fetch): Promise<TableFolder[]> {
    const { job } = this;
    const contracts = new ContractFiles(job);
    try {
      const files = await commitFiles(originals, fetch, job.workspace);
      const folders = await tableFolders(job, dataFiles(files, job.notices), contracts.with(files));
      checkTableCount(folders.length);
      await this.restrictUnread(originals, folders, contracts);
      if (folders.length > 0 || !job.ingestion.options.table) return folders;
      throw InputError.of(
        'no-table-files',
        `No file of this commit can become the table ${job.ingestion.options.table}. Check the files' endings against the formats that Lakegate reads.`,
      );
    } catch (error) {
      // The files may be archived all the same, and nobody knows now which table each was for.
      if (await this.mayBeMasked(contracts))
        for (const { path } of originals) if (mayHoldRows(path)) this.restricted.add(path);
      throw error;
    }
  }

  private async mayBeMasked({ speakOfMasking }: ContractFiles): Promise<boolean> {
    const { storage, layout, ingestion } = this.job;
    return speakOfMasking || (await storage.list(layout.masks(ingestion))).length > 0;
  }

  /** A file that no reader takes, such as a backup, may hold the rows of the table in whose folder it lies. */
  private async restrictUnread(
    originals: DatasetFile[],
    folders: TableFolder[],
    contracts: ContractFiles,
  ): Promise<void> {
    const read = new Set(
      folders
        .flatMap(({ files }) => files.flatMap((file) => [file, ...(file.companions ?? [])]))
        .map(({ original }) => original),
    );
    const unread = originals.filter((original) => !read.has(original) && mayHoldRows(original.path));
    if (unread.length === 0) return;
    const standIns = unread.map((original) => ({ name: original.path, place: original.path, original }) as DataFile);
    const around = await tableFolders(this.job, standIns, contracts).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
    if (!(await this.mayBeMasked(contracts))) return;
    const isMasked = async (folder: TableFolder): Promise<boolean> =>
      (await masksFor(this.job, folder, await StoredTable.load(this.job, folder.name))).masks.length > 0;
    for (const folder of around ?? [])
      if (await isMasked(folder)) for (const { name } of folder.files) this.restricted.add(name);
    // Their folders give no table name, so any rule may be theirs.
    if (!around) for (const { path } of unread) this.restricted.add(path);
  }

  private async compact(name: TableName): Promise<void> {
    const { metadata, fields } = (await StoredTable.load(this.job, name)).require();
    const { partitionBy, mergeMode } = this.job.ingestion.options;
    if (partitionBy) partitionColumns(partitionBy, fields);
    const properties: Record<string, string> = mergeMode ? { [MERGE_MODE_PROPERTY]: mergeMode } : {};
    const basis = basisOf(metadata, false);
    this.staged.tables.push({
      name,
      basis,
      fields,
      properties,
      partitionBy,
      loads: [],
      compacts: true,
      quarantined: 0,
    });
  }

  private rebuild(name: TableName): Promise<void> {
    const folder = { name, origin: fullName(name), contracts: [], inherited: [], files: [] };
    return this.stageFolder(folder, async (stored, masks) => [await planRebuild(this.job, stored, masks)]);
  }

  private async stageFolder(
    folder: TableFolder,
    plan: (stored: StoredTable, masks: Mask[]) => Promise<TablePlan[]>,
  ): Promise<void> {
    const { job, staged } = this;
    const stored = await StoredTable.load(job, folder.name);
    const { recorded, before: earlier, masks } = await masksFor(job, folder, stored);
    const contracts = folder.contracts.map(({ contract }) => contract);
    const isForbidden = earlier.length > 0 && !areSame(earlier, masks) && job.ingestion.role !== 'trustee';
    const discretion =
      masks.length > 0 || isForbidden ? new Discretion(folder.files.map(({ name }) => name)) : undefined;
    if (discretion) {
      const parts = folder.files.flatMap((file) => [file, ...(file.companions ?? [])]);
      for (const { original } of parts) this.restricted.add(original.path);
      discretion.allow([...masks, ...contracts.flatMap(({ columns }) => columns)]);
    }
    if (isForbidden) throw needsTrustee(folder.name);
    folder.contracts = await Promise.all(folder.contracts.map((found) => withApprovedMode(job, found, stored)));

    const before = { notices: staged.notices.length, errors: staged.errors.length, reports: this.reports.length };
    try {
      const plans = await plan(stored, masks);
      for (const one of plans)
        await this.gathering(() =>
          this.stage(
            one,
            folder,
            plans.length === 1 ? recorded.filter((mask) => findColumn(masks, mask.name)) : [],
            discretion,
          ),
        );
      const tables = [folder.name, ...plans.map(({ stored }) => stored.name)];
      if (!areSame(recorded, masks)) this.newMasks.push(...tables.map((table): [TableName, Mask[]] => [table, masks]));
    } catch (error) {
      throw discretion?.aboutError(error) ?? error;
    } finally {
      const examples = this.reports.slice(before.reports).flatMap((report) => report.examples);
      const told = [...staged.notices.slice(before.notices), ...staged.errors.slice(before.errors), ...examples];
      if (discretion) for (const one of told) Object.assign(one, discretion.about(one));
    }
  }

  private async stage(plan: TablePlan, folder: TableFolder, expected: Mask[], discretion?: Discretion): Promise<void> {
    const { job, staged } = this;
    const name = fullName(plan.stored.name);
    const other = this.origins.get(name);
    if (other) throw sameName(plan.stored.name, [other, plan.origin]);
    checkTableCount(this.origins.set(name, plan.origin).size);
    staged.declaresTable ||= plan.contract.columns.length > 0 || plan.contract.key !== undefined;
    discretion?.allow(plan.stored.fields);
    checkPlan(job, plan, folder.contracts.at(-1)?.file);
    checkMasks(job, plan, expected);
    // The masked columns were found, so the header is one.
    discretion?.allow(plan.steps.flatMap(({ inputs }) => inputs.flatMap(({ columns }) => columns)));
    const { tables, report, errors } = await stageTable(job, plan);
    staged.tables.push(...tables);
    staged.errors.push(...errors);
    const valueless = report.columns.map((column) => ({ ...column, firstValues: undefined }));
    this.reports.push(discretion ? { ...report, columns: valueless, exampleRows: [] } : report);
  }

  private async gathering(work: () => Promise<void>): Promise<void> {
    await work().catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      this.staged.declaresTable ||= error.problems.some(({ file = '' }: Problem) => isContractFile(file));
      this.staged.errors.push(...error.problems);
    });
  }
}

function checkTableCount(count: number): void {
  if (count <= LIMITS.tablesPerCommit) return;
  throw pastLimit(
    `The commit makes more than ${LIMITS.tablesPerCommit} tables`,
    'Commit its folders in several parts.',
  );
}
