import { InputError } from '@lakegate/errors';
import { render, Skip } from '@lakegate/pipelines';
import { z } from 'zod';
import { Subprocess } from '../subprocess.js';
import { taskType } from '../task-type.js';
import { environment } from './fields.js';

const SKIPPED = 99;

export const bashTask = taskType({
  schema: z.strictObject({ command: z.string().min(1), environment }),

  check: ({ command }, _surroundings, example) => void render(command, example),

  async run({ command, environment }, tools) {
    const status = await new Subprocess(['bash', '-c', render(command, tools.task)], tools, { environment }).ended;
    if (status === SKIPPED) throw new Skip(`The command exited with ${SKIPPED}.`);
    if (status !== 0)
      throw InputError.of(
        'exit',
        `The command ${typeof status === 'number' ? 'exited with' : 'was killed by'} ${status}.`,
      );
  },
});
