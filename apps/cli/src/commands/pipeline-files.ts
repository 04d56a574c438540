import { statSync } from 'node:fs';
import { counted } from '@lakegate/errors';
import type { CommonOptions } from '../connect.js';
import { DataFolder } from '../data-folder.js';
import { printJson } from '../print-json.js';
import { printable } from '../text-table.js';
import { UsageError } from '../usage-error.js';

/** Variables are looked up in this command's environment, so run it with the orchestrator's. */
export async function check(given: string | undefined, { dataDir }: CommonOptions): Promise<number> {
  const folder = given ?? (process.env.PIPELINES_DIR || new DataFolder(dataDir).at('pipelines'));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${folder} is no folder. Name that of the definitions, or set PIPELINES_DIR.`);
  const { readDefinitions } = await import('@lakegate/tasks');
  const { pipelines, datasets, problems, notices } = await readDefinitions({ ...process.env, PIPELINES_DIR: folder });
  for (const { message } of notices) console.log(`Note: ${printable(message)}`);
  for (const { message } of problems) console.error(`Error: ${printable(message)}`);
  console.log(
    `${counted(pipelines.size, 'pipeline')}, ${counted(datasets.size, 'dataset')}, ${counted(problems.length, 'fault')}`,
  );
  return problems.length > 0 ? 1 : 0;
}

export async function printSchema(): Promise<void> {
  printJson((await import('@lakegate/tasks')).pipelineJsonSchema());
}
