import type { LoadMode } from '@lakegate/events';
import { sum, type Field, type Filter, type LiveFiles, type TableFile } from '@lakegate/iceberg';
import type { ModeRole } from './mode-columns.js';
import { columnOf } from './parquet.js';
import { TableScan } from './scan.js';
import { bytesPerRow, type FileChange, type StagedFile, type TableWriter } from './table-writer.js';

/** Typed rows in storage, ready to join a table. Under a key, no key repeats. */
export interface Batch {
  mode: LoadMode;
  /** The stored rows go first, whatever the mode. */
  startsAfresh: boolean;
  /** Field ids. */
  key: number[];
  /** The ids of the table's fields that the rows lack. */
  lacking: number[];
  overwrites?: string[];
  roles: Partial<Record<ModeRole, number>>;
  /** When the rows arrived, as an ISO time. It fills the dates that they lack. */
  at: string;
  files: StagedFile[];
}

export interface Counts {
  inserted: number;
  updated: number;
  deleted: number;
}

export interface Effect extends FileChange, Counts {
  notices?: string[];
}

/** One batch on its way into one table: what the load modes are written in. */
export class Load {
  readonly fields: Field[];
  readonly key: Field[];
  /** The fields that the batch has. */
  readonly given: Field[];
  readonly rowCount: number;
  private relation?: Promise<string>;

  constructor(
    readonly writer: TableWriter,
    readonly batch: Batch,
    private readonly stored: LiveFiles,
  ) {
    this.fields = writer.fields;
    this.key = batch.key.map((id) => this.fields.find((field) => field.id === id)!);
    this.given = this.fields.filter(({ id }) => !batch.lacking.includes(id));
    this.rowCount = sum(batch.files, 'rows');
  }

  incoming(): Promise<string> {
    return (this.relation ??= this.writer.relationOf(this.batch.files));
  }

  scan(choose: (files: LiveFiles['data']) => LiveFiles['data'] = (files) => files, only?: Field[]): Promise<TableScan> {
    const { draft, workspace } = this.writer;
    return TableScan.of(draft, { ...this.stored, data: choose(this.stored.data) }, workspace, only);
  }

  /** What a stored row must pass to have a key of the batch. */
  get keyFilters(): Filter[] {
    return this.key.flatMap(({ id, type }) => {
      const ranges = this.statisticsOf(id);
      return typeof type === 'string' && this.hasNoNulls(id) ? { id, type, ranges: ranges as Filter['ranges'] } : [];
    });
  }

  /** A join condition between two aliases. A null key matches a null key. */
  sameKey(a: string, b: string): string {
    const same = (field: Field): string =>
      `${a}.${columnOf(field)} ${this.hasNoNulls(field.id) ? '=' : 'IS NOT DISTINCT FROM'} ${b}.${columnOf(field)}`;
    return this.key.map(same).join(' AND ');
  }

  /** Writes the rows of a query. They are about as wide as the batch's or the stored ones. */
  addRows(rows: string): Promise<TableFile[]> {
    const width = Math.max(sum(this.batch.files, 'bytes') / this.rowCount || 0, bytesPerRow(this.stored.data) || 0);
    return this.writer.addRows(rows, width);
  }

  private statisticsOf(id: number): (StagedFile['columns'][number] | undefined)[] {
    return this.batch.files.map(({ columns }) => columns.find((column) => column.id === id));
  }

  private hasNoNulls(id: number): boolean {
    return this.statisticsOf(id).every((column) => column?.nulls === 0);
  }
}
