import { resolve } from 'node:path';
import { localFiles, NoFilesError } from '@lakegate/client';
import { InputError } from '@lakegate/errors';
import { render } from '@lakegate/pipelines';
import { z } from 'zod';
import { taskType } from '../task-type.js';
import { loadFields, loadOptions, table, written } from './fields.js';

export const ingestTask = taskType({
  schema: z.strictObject({
    path: z.string().min(1).describe('A file or a folder on the worker'),
    table,
    ...loadFields,
  }),

  check(config, surroundings, example) {
    render(config.path, example);
    return written(config.table, surroundings);
  },

  // As `lakegate ingest --table` does, it names the dataset after the table.
  run: (config, { lake, task, folder }) =>
    lake.commit(config.table, () => {
      try {
        const { files } = localFiles(resolve(folder, render(config.path, task)));
        return Promise.resolve({ files, options: { ...loadOptions(config), table: config.table } });
      } catch (error) {
        throw error instanceof NoFilesError ? InputError.of('no-file', error.message) : error;
      }
    }),
});
