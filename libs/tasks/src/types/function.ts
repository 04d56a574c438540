import { InputError } from '@lakegate/errors';
import { templateValues } from '@lakegate/pipelines';
import { z } from 'zod';
import { withTaskProcess } from '../task-process.js';
import { taskType } from '../task-type.js';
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
    const load = lake.load(lake.nameOf(config.table), '.jsonl', async () => {
      const path = await call();
      if (!path) throw new NoRows('The function has returned no rows, so the table stays as it is.');
      return { path, options: loadOptions(config) };
    });
    return load.catch((error: unknown) => {
      if (error instanceof NoRows) return error.message;
      throw error;
    });
  },
});
