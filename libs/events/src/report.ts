import { z } from 'zod';
import { loadMode } from './commit.js';
import { noticeSchema, problemSchema } from './status.js';

const tableReport = z.object({
  name: z.string(),
  mode: loadMode,
  key: z.array(z.string()),
  reading: z
    .record(z.string(), z.string())
    .optional()
    .describe('The reading options in force, as a commit spells them: its own, a README’s and the remembered ones'),
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      description: z.string().optional(),
      firstValues: z.array(z.string().nullable()).optional().describe('In a dry run'),
    }),
  ),
  files: z.array(z.object({ name: z.string(), rows: z.int().describe('Good rows'), skipped: z.boolean() })),
  badRows: z.int(),
  counts: z.array(z.object({ column: z.string().optional(), rule: z.string(), count: z.int() })),
  examples: z.array(problemSchema).describe('The first findings of each rule; `code` is the rule'),
  exampleRows: z
    .array(
      z.object({
        file: z.string(),
        line: z.int(),
        cells: z.array(z.object({ column: z.string(), value: z.string().nullable() })),
        raw: z.string().optional().describe('The text of a row that could not be split into cells'),
      }),
    )
    .describe('The rows of the first examples, with long values cut. None for a table with masked columns'),
});
export type TableReport = z.infer<typeof tableReport>;

/** What reading every row of a commit found. */
export const reportSchema = z.object({
  tables: z.array(tableReport),
  notices: z.array(noticeSchema),
  errors: z.array(problemSchema).describe('Why the tables cannot be loaded; empty if they can'),
});
export type Report = z.infer<typeof reportSchema>;
