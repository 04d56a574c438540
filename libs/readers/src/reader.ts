import type { Session } from '@lakegate/engine';
import type { DataType, Holds, ReadingOptions } from '@lakegate/schema';

export interface InputFile {
  /** How messages name it. */
  name: string;
  /** A local file, which a reader must not change. Its name says nothing. */
  path: string;
  /** The local paths of its bundle's other parts, by lower-case extension such as `dbf`. */
  companions: Record<string, string>;
}

export interface SizedFile {
  path: string;
  size: number;
}

export interface SourceColumn {
  /** As the file has it: possibly blank, repeated or padded. */
  name: string;
  /** Set where the format fixes the type; the column then has that type in SQL. Otherwise it is VARCHAR. */
  type?: DataType;
  /** What the format says about a column without a `type`. By default, nothing. */
  holds?: Holds;
  description?: string;
  /** The geometry column, which comes last in a table. */
  isGeometry?: boolean;
  /** Its value is in the name of a folder. */
  isPartition?: boolean;
}

/** One table's worth of a file. Its relations are SQL for after `FROM`; their columns `c0`, `c1`, … follow `columns`. */
export interface Source {
  sheet?: string;
  /** The sheet's name again, if the file has several sheets with data. */
  part?: string;
  columns: SourceColumn[];
  /** Every row in the file's order, the quickest way. Absent if the file is known to have broken rows. */
  rows?: string;
  /**
   * Where small files of one `kind` can be read as one: the `rows` of each in turn, and how many each should give.
   * Undefined if one of them must be read alone.
   */
  joinable?: {
    kind: string;
    file: SizedFile;
    join(files: SizedFile[]): Promise<{ rows: string; counts: number[] } | undefined>;
  };
  /** Where `rows` may lose some without an error: whether the file has just so many. If not, `locate` takes over. */
  hasRows?(count: number): Promise<boolean>;
  /** Whether an error from reading `rows` is the file's fault, so that `locate` should take over. */
  blames?(error: Error): boolean;
  /** After an error that it blames: true if it has changed how `rows` is read, so that a second try may pass. */
  adaptTo?(error: Error): Promise<boolean>;
  /**
   * Every row with its place: `row` (a BIGINT that grows with the file's order), `line` (as an editor or a
   * spreadsheet counts), and for a broken row `fault` (cause and fix) and `raw` (its text).
   */
  locate(): Promise<string>;
  /** Each completes a sentence that starts with the file's name. `locate` may add more. */
  remarks: string[];
  /** Table properties, such as a coordinate system. */
  properties?: Record<string, string>;
  /** Its records name their own columns, or it is one part of a table, so two files of one kind need not have the same ones. */
  sparse?: boolean;
  /** Files of one family hold the same kind of row, however few columns they share. */
  family?: string;
  /** It is separated by semicolons, as files are where the comma marks decimals. */
  semicolons?: boolean;
}

export interface ReadContext<Request = never, Answer = never> {
  session: Session;
  options: ReadingOptions;
  /** A fresh path in a folder that is removed after the job. */
  newPath: () => string;
  /** Runs the reader's `work` on another thread. */
  work: (request: Request) => Promise<Answer>;
}

/** A file format. What is wrong with a whole file is thrown as an `InputError`. */
export interface Reader<Request = never, Answer = never> {
  format: string;
  /** Lower-case, without the dot. */
  extensions: string[];
  /** The other parts of a bundle. A bundle makes a table of its own, named after the file. */
  companions?: { required: string[]; optional: string[] };
  /** Where formats share an extension: whether this file is of this one. */
  claims?(file: InputFile): Promise<boolean>;
  /** The names of a workbook's sheets, without reading them. */
  sheets?(file: InputFile, context: Pick<ReadContext<Request, Answer>, 'work'>): Promise<string[]>;
  open(file: InputFile, context: ReadContext<Request, Answer>): Promise<Source[]>;
  /** Parsing in JavaScript, which must not hold up the event loop. It imports its library when it is called. */
  work?(request: Request): Promise<Answer>;
}

/** The name in SQL of a source's column. */
export function sourceColumn(index: number): string {
  return `c${index}`;
}
