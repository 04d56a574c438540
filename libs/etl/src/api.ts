// What `lakegate/etl` offers to the authors of ETLs and functions.
import type { Etl, TaskFunction } from './etl.js';

export type { Etl, EtlContext, FunctionContext, Row, TaskFunction } from './etl.js';
export type { Frame } from './frame.js';
export { testEtl } from './test-etl.js';
export type { Transformation } from './transformations/index.js';

export function defineEtl<Input extends string>(etl: Etl<Input>): Etl<Input> {
  return etl;
}

export function defineFunction(run: TaskFunction): TaskFunction {
  return run;
}
