import type { Engine } from '@lakegate/engine';
import type { TaskContext } from '@lakegate/pipelines';
import type { Stager } from '@lakegate/staging';
import type { Dataset, Format, LoadType } from './dataset.js';
import type { Lake } from './lake.js';
import type { Locations } from './locations.js';

export interface ConnectorContext {
  task: TaskContext;
  lake: Lake;
  locations: Locations;
  stager: Stager;
  engine: Engine;
}

/** Rows in a local Parquet file. */
export interface Batch {
  path: string;
  rows: number;
  /** SQL for the dataset's `replaceWhere`: only stored rows that meet it give way. */
  replaces?: string;
}

/** A kind of place that datasets lie in. */
export interface Connector {
  formats: Format[];
  loadTypes: LoadType[];
  /** A query over local files for its columns and `SOURCE_FILE`. Undefined if there is nothing at that place. */
  read(dataset: Dataset, context: ConnectorContext): Promise<string | undefined>;
  /** It is called again after a crash, and must then not write the rows twice. Returns what it did, as a sentence. */
  write(dataset: Dataset, batch: Batch, context: ConnectorContext): Promise<string>;
  reset(dataset: Dataset, context: ConnectorContext): Promise<void>;
}
