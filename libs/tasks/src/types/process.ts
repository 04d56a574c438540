import { perform, type JobStep } from '@lakegate/run-framework';
import { z } from 'zod';
import { withTaskProcess } from '../task-process.js';
import { taskType } from '../task-type.js';
import { existingFile } from './fields.js';

/** A step of the run framework. The function `a.b.c` is the export `c` of `a/b.ts`. */
export const processTask = taskType({
  schema: z.custom<JobStep>(),
  isInternal: true,
  run: (step, tools) =>
    perform(tools.framework, step, tools.task, (path, args) => {
      const parts = path.split('.');
      const module = existingFile(`${parts.slice(0, -1).join('/')}.ts`, tools);
      return withTaskProcess(tools, (worker) => worker.call(module, parts.at(-1)!, args));
    }),
});
