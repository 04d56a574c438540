import type { Frame } from './frame.js';

export type Row = Record<string, unknown>;

type Eventually<Value> = Value | Promise<Value>;

export interface EtlContext {
  /** A dataset's rows, by its id. */
  read(dataset: string): Frame;
  /** Of an Scd2 dataset the current rows; of another that is partitioned, the highest first partition. */
  readCurrent(dataset: string): Frame;
  /** One DuckDB query, in which each frame is a table. */
  sql(query: string, frames?: Record<string, Frame>): Frame;
  /** An ISO time in UTC without an offset or, if `incremental` is `id`, an id. Filtering by them is the ETL's job. */
  lastRunValue: string;
  currentRunValue: string;
  params: Record<string, string>;
}

export interface Etl<Input extends string = string> {
  /** The dataset that a reset empties, and that the last run's value is read from. */
  destination: string;
  incremental?: 'timestamp' | 'id';
  /** The share that the step `sample` keeps of an input, in place of 0.05. */
  sampling?: Partial<Record<NoInfer<Input>, number>>;
  extract(context: EtlContext): Eventually<Record<Input, Frame>>;
  /** Returns the rows for each dataset to write. */
  transform(inputs: Record<Input, Frame>, context: EtlContext): Eventually<Record<string, Frame>>;
}

export const LEAST_RUN_VALUES = { timestamp: '1900-01-01T00:00:00', id: '0' };

export interface FunctionContext {
  run: { id: string; pipeline: string; date: string };
  params: Record<string, string>;
  /** The task's `with`. */
  args: Row;
  /** Reads the space's tables. 64-bit integers, decimals and times arrive as text. */
  query<Result = Row>(sql: string): Promise<Result[]>;
}

/** The rows that it returns are loaded into its task's `table`. */
export type TaskFunction = (context: FunctionContext) => Eventually<Iterable<Row> | AsyncIterable<Row> | void>;
