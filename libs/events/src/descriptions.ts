import { z } from 'zod';
import { derivation, loadMode } from './commit.js';

// Snapshot ids and cell values travel as text, since JSON numbers would lose digits.

const snapshotId = z.string().nullable().describe('Null for a table that has never had rows');

export const pageRequest = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  offset: z.coerce.number().int().min(0).default(0),
});
export type PageRequest = z.infer<typeof pageRequest>;

export const describeRequest = z.object({
  wait: z.coerce.number().min(0).max(60).default(0).describe('Seconds to wait for a current profile, started at once'),
});
export type DescribeRequest = z.infer<typeof describeRequest>;

export const columnProfile = z.object({
  id: z.int().describe('The Iceberg field id'),
  name: z.string(),
  nulls: z.int(),
  nullShare: z.number(),
  distinct: z.int().optional().describe('An estimate'),
  min: z.string().optional(),
  max: z.string().optional(),
  mean: z.number().optional(),
  histogram: z
    .object({ edges: z.array(z.string()), counts: z.array(z.int()) })
    .optional()
    .describe('Bin i reaches from edges[i] up to edges[i + 1]; only the last includes its upper edge'),
  commonest: z.array(z.object({ value: z.string(), count: z.int() })).optional(),
});
export type ColumnProfile = z.infer<typeof columnProfile>;

export const tableProfile = z.object({
  snapshotId,
  profiledAt: z.iso.datetime(),
  rows: z.int(),
  columns: z.array(columnProfile),
});
export type TableProfile = z.infer<typeof tableProfile>;

export const tableSummary = z.object({
  name: z.string(),
  description: z.string().nullable(),
  owner: z.string().nullable(),
  tags: z.array(z.string()),
  rows: z.int().nullable().describe('Null if Lakegate cannot read the table'),
  snapshotId,
  updatedAt: z.iso.datetime(),
});
export type TableSummary = z.infer<typeof tableSummary>;

export const tablesRequest = pageRequest.extend({
  text: z
    .string()
    .max(1000)
    .default('')
    .describe('Words that must all occur in a table’s or its columns’ names and descriptions'),
});
export type TablesRequest = z.infer<typeof tablesRequest>;

export const tableList = z.object({
  total: z.int(),
  tables: z.array(tableSummary.extend({ matchingColumns: z.array(z.string()) })),
});
export type TableList = z.infer<typeof tableList>;

export const tableDescription = tableSummary.extend({
  columns: z
    .array(z.object({ id: z.int(), name: z.string(), type: z.string(), description: z.string().nullable() }))
    .describe('A struct’s members follow it, as STRUCT.MEMBER'),
  key: z.array(z.string()),
  mode: loadMode.optional().describe('The load mode that it remembers, for commits that name none'),
  geo: z.object({ format: z.string(), crs: z.string().nullable(), bounds: z.string().nullable() }).nullable(),
  profile: tableProfile.nullable().describe('The latest one, which may be of an earlier snapshot'),
  profileState: z.enum(['current', 'pending', 'failed']),
  profileProblem: z.string().optional(),
});
export type TableDescription = z.infer<typeof tableDescription>;

const prose = z
  .string()
  .max(10_000)
  .refine((text) => text.isWellFormed(), 'a description is well-formed Unicode')
  .nullable();
const label = (pattern: RegExp, rule: string): z.ZodString => z.string().trim().max(200).regex(pattern, rule);

export const descriptionChange = z
  .strictObject({
    description: prose,
    owner: label(/^[^\p{Cc}\p{Cs}]*$/u, 'an owner holds no control character').nullable(),
    tags: z.array(label(/^[^\p{Cc}\p{Cs},]+$/u, 'a tag is not empty and holds no comma or control character')).max(100),
    columns: z.array(z.strictObject({ name: z.string(), description: prose })),
  })
  .partial()
  .describe('What is left out stays; null or empty text removes; tags replace the table’s tags');
export type DescriptionChange = z.infer<typeof descriptionChange>;

export const sourceFile = z.object({
  dataset: z.string(),
  file: z.string().describe('Its path in the dataset; inside an archive, the archive’s path and then its own'),
  sheet: z.string().optional(),
  ingestionId: z.uuid(),
  mode: z.string(),
  derivedBy: derivation.optional().describe('The pipeline’s task that made the file'),
  originals: z.array(z.object({ path: z.string(), size: z.int() })).describe('Itself, its bundle or its archive'),
});
export type SourceFile = z.infer<typeof sourceFile>;

export const tableLineage = z.object({
  snapshotId,
  changedElsewhere: z.boolean().describe('Another engine has changed rows too'),
  upstream: z
    .array(derivation.omit({ run: true }).extend({ table: z.string() }))
    .describe('The tasks that made this table, then those that made the tables which they read, and so on'),
  total: z.int(),
  files: z.array(sourceFile).describe('The latest first'),
});
export type TableLineage = z.infer<typeof tableLineage>;
