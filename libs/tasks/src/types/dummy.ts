import { z } from 'zod';
import { taskType } from '../task-type.js';

export const dummyTask = taskType({ schema: z.strictObject({}) });
