import { z } from 'zod';
import { commonTaskFields, nativeSchema } from './formats/native.js';
import { TASK_TYPES } from './run-task.js';

/** The native format, for editors. */
export function pipelineJsonSchema(): object {
  const tasks = [...TASK_TYPES].flatMap(([type, { schema, isInternal }]) =>
    isInternal ? [] : (schema as z.ZodObject).extend({ type: z.literal(type), ...commonTaskFields }),
  );
  const schema = nativeSchema.extend({ tasks: z.record(z.string(), z.union(tasks)) });
  return z.toJSONSchema(schema.meta({ title: 'Lakegate pipeline' }), {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
  });
}
