import type { Engine } from '@lakegate/engine';
import type { TaskContext } from '@lakegate/pipelines';
import type { Stager } from '@lakegate/staging';
import type { Dataset, Format, LoadType } from './dataset.js';
import type { Lake } from './lake.js';
import type { Locations } from './locations.js';

/** What a connector has both in a task and on the command line. */
export interface ConnectorContext {
  task: Pick<TaskContext, 'workspace' | 'signal' | 'log'>;
  locations: Locations;
  engine: Engine;
  /** An ETL's `lastRunValue` and `currentRunValue`, for a source that filters by them itself. */
  runValues?: Record<string, string>;
}

/** What it has in a task. */
export interface LakeContext extends ConnectorContext {
  task: TaskContext;
  lake: Lake;
  stager: Stager;
}

/** Rows in a local Parquet file. */
export interface Batch {
  /** A UUID that is the same in each try of this write, and in no other write. */
  id: string;
  /** No other try will follow, so nothing need remember the id. */
  isOnlyTry?: boolean;
  path: string;
  rows: number;
  /** SQL for the dataset's `replaceWhere`: only stored rows that meet it give way. */
  replaces?: string;
}

/** Asks only for the rows that a table lacks, or has with another value in `column`. */
export interface Increment {
  /** It changes whenever its row does. */
  column: string;
  keys: string[];
  /** A Parquet file of those columns, as the table has them. Absent while there is no table. */
  stored?: string;
}

/** A kind of place that datasets lie in. It imports its driver when it is first used. */
export interface Connector<Context = ConnectorContext> {
  formats: Format[];
  loadTypes: LoadType[];
  /** A dataset's `table` names something of its own, and no lake table. */
  ownsTable?: true;
  /** Whether an address on the command line is its own even without `--format`. It becomes the dataset's `location`. */
  claims?(address: string, context: ConnectorContext, options: Record<string, string>): Promise<boolean> | boolean;
  /** Options that the command line has unless it is given others. */
  commandLineOptions?(address: string): Record<string, string>;
  /** Where the rows pass through one Parquet file anyway: its path. It spares `lakegate ingest` a copy. */
  fetch?(dataset: Dataset, context: Context, increment?: Increment): Promise<string | undefined>;
  /** A query over local files for its columns and `SOURCE_FILE`. Undefined if there is nothing at that place. */
  read(dataset: Dataset, context: Context): Promise<string | undefined>;
  /** It is called again after a crash, and must then not write the rows twice. Returns what it did, as a sentence. */
  write(dataset: Dataset, batch: Batch, context: Context): Promise<string>;
  reset(dataset: Dataset, context: Context): Promise<void>;
}
