import { InputError } from '@lakegate/errors';
import { currentSchema, type Field, type TableMetadata } from '@lakegate/iceberg';
import {
  CONTRACT_PROPERTY,
  fullName,
  NO_CONTRACT,
  type Contract,
  type Named,
  type Spelling,
  type TableName,
} from '@lakegate/schema';
import { contractOf, NO_SOURCES, readSources, TableScan, type Sources } from '@lakegate/tables';
import type { Job } from './job.js';

/** The table properties in which a table remembers how to read later commits. */
export { CONTRACT_PROPERTY };
export const LEARNED_PROPERTY = 'lakegate.learned';

export interface Learned extends Spelling {
  /** The column has never held a value, so its type is still open. */
  empty?: boolean;
  /** The header behind a numbered name. */
  header?: string;
}

/** A table as staging finds it. It need not exist. */
export class StoredTable {
  readonly fields: Field[];
  readonly contract: Contract;
  readonly learned: Map<string, Learned>;
  private scanned?: Promise<TableScan>;

  private constructor(
    readonly name: TableName,
    readonly metadata: TableMetadata | undefined,
    readonly sources: Sources,
    private readonly openScan = (): Promise<TableScan> => Promise.resolve(new TableScan()),
  ) {
    const { [LEARNED_PROPERTY]: learned = '{}' } = metadata?.properties ?? {};
    this.fields = metadata ? currentSchema(metadata).fields : [];
    this.contract = metadata ? contractOf(metadata) : NO_CONTRACT;
    this.learned = new Map(Object.entries(JSON.parse(learned) as Record<string, Learned>));
  }

  static async load(job: Job, name: TableName): Promise<StoredTable> {
    const metadata = await job.catalog.loadTable(job.ingestion, name);
    if (!metadata) return StoredTable.absent(name);
    const sources = await readSources(job.tableFiles, metadata);
    return new StoredTable(name, metadata, sources, () => TableScan.open(job.tableFiles, metadata, job.workspace));
  }

  static absent(name: TableName): StoredTable {
    return new StoredTable(name, undefined, NO_SOURCES);
  }

  require(): this {
    if (this.metadata) return this;
    throw InputError.of('no-such-table', `There is no table ${fullName(this.name)}. Check its name and the space.`);
  }

  get headers(): Named[] {
    return this.fields.map(({ name }) => ({ name, header: this.learned.get(name)?.header ?? name }));
  }

  get lastColumnId(): number {
    return this.metadata?.['last-column-id'] ?? 0;
  }

  /** Whether anything was decided by its rows, not by its definition alone. */
  get wasScanned(): boolean {
    return this.scanned !== undefined;
  }

  scan(): Promise<TableScan> {
    return (this.scanned ??= this.openScan());
  }
}
