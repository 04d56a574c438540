import { literal } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import type { CommitOptions } from '@lakegate/events';
import { traitsOf } from '@lakegate/events/modes';
import { templateValues } from '@lakegate/pipelines';
import type { TableName } from '@lakegate/schema';
import { z } from 'zod';
import { withTaskProcess } from '../task-process.js';
import { taskType, type TaskTools } from '../task-type.js';
import { existingFile, loadFields, loadOptions, table, written } from './fields.js';

class NoRows extends Error {}

export const functionTask = taskType({
  schema: z.strictObject({
    module: z.string().min(1).describe('A TypeScript or JavaScript file'),
    export: z.string().default('default'),
    with: z.record(z.string(), z.unknown()).default({}).describe('The function’s args'),
    table: table.optional().describe('Where the rows that it returns go'),
    ...loadFields,
  }),

  check(config, surroundings) {
    existingFile(config.module, surroundings);
    return written(config.table, surroundings);
  },

  async run(config, tools) {
    const { lake, task } = tools;
    const context = {
      run: { id: task.run.id, pipeline: task.run.pipeline, date: templateValues(task).ds! },
      params: task.run.params,
      args: config.with,
    };
    const call = (): Promise<string | undefined> =>
      withTaskProcess(tools, (worker) =>
        worker.runFunction(existingFile(config.module, tools), config.export, context),
      );
    if (config.table === undefined) {
      if (await call())
        throw InputError.of('function', 'The function has returned rows. Give its task a table for them.');
      return;
    }
    const table = lake.nameOf(config.table);
    const options = loadOptions(config);
    try {
      return await lake.load(table, '.jsonl', async () => {
        const path = await call();
        if (!path) throw new NoRows();
        return { path, options };
      });
    } catch (error) {
      if (!(error instanceof NoRows)) throw error;
      return loadNothing(table, options, tools);
    }
  },
});

/** Where the rows are all that the table is to hold, none is a result too. A file of JSON could not tell the columns. */
async function loadNothing(table: TableName, options: CommitOptions, tools: TaskTools): Promise<string> {
  const { lake, task, engine } = tools;
  const { startsAfresh, isWholeTruth } = traitsOf(options.mode);
  const stored = (startsAfresh ?? isWholeTruth) && (await lake.find(table));
  if (!stored) return 'The function has returned no rows, so the table stays as it is.';
  return lake.load(table, '.parquet', async () => {
    const [rows, path] = [await lake.query(stored.metadata), task.workspace.newPath()];
    const copy = `COPY (FROM (${rows}) LIMIT 0) TO ${literal(path)} (FORMAT parquet)`;
    await engine.session((session) => session.run(copy), task.signal);
    return { path, options };
  });
}
