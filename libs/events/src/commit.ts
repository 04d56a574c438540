import { createHmac, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { LOAD_MODES, MERGE_MODES, traitsOf } from './modes.js';
import { organizationName, rootDir, spaceName } from './names.js';
import type { Topic } from './topic.js';

/** Counting those inside archives. */
export const MOST_FILES_PER_COMMIT = 100_000;

export const loadMode = z.enum(LOAD_MODES);
export type LoadMode = z.infer<typeof loadMode>;

export const mergeMode = z.enum(MERGE_MODES);
export type MergeMode = z.infer<typeof mergeMode>;

/** Whether a mode removes rows that the files do not replace, which only a trustee may do. */
export function removesRows(mode: LoadMode | undefined): boolean {
  return traitsOf(mode).removes !== undefined;
}

export const userName = z.string().regex(/^\P{Cc}{0,255}$/u);

export const onError = z.enum(['reject', 'quarantine']);
export type OnError = z.infer<typeof onError>;

export const committerRole = z.enum(['supplier', 'trustee']);

export type CommitterRole = z.infer<typeof committerRole>;

export const derivation = z.strictObject({
  pipeline: z.string().max(300),
  task: z.string().max(300),
  run: z.uuid(),
  tables: z.array(z.string().max(600)).max(1000).describe('The space’s tables that the task read'),
  datasets: z.array(z.string().max(600)).max(1000).describe('What it read elsewhere'),
});
export type Derivation = z.infer<typeof derivation>;

export const modeColumnNames = z.partialRecord(
  z.enum(['createdOn', 'updatedOn', 'validFrom', 'validTo', 'isCurrent']),
  z.string().min(1).max(300),
);
export type ModeColumnNames = z.infer<typeof modeColumnNames>;

export const VCF_COLUMNS = ['glow', 'helper', 'derived'] as const;

const vcfOptions = z.strictObject({
  splitMultiAllelics: z.boolean().optional().describe('A row for each ALT allele'),
  flattenInfoFields: z.boolean().optional().describe('False for one map of INFO texts, in place of typed columns'),
  vcfColumns: z.enum(VCF_COLUMNS).optional(),
});
export type VcfOptions = z.infer<typeof vcfOptions>;

export const commitOptions = z.strictObject({
  table: z.string().min(1).max(300).optional().describe('SCHEMA.TABLE, in place of the name that the folder gives'),
  mode: z
    .enum([...LOAD_MODES, 'compact'])
    .optional()
    .describe('compact takes a table and no files'),
  partitionBy: z.array(z.string().min(1).max(300)).max(8).optional().describe('Such as port, or month(day)'),
  mergeMode: mergeMode.optional(),
  key: z.array(z.string().min(1).max(300)).min(1).max(32).optional(),
  types: z.record(z.string().max(300), z.string().max(100)).optional().describe('Declared types, by column'),
  reading: z
    .record(z.string().max(60), z.string().max(300))
    .optional()
    .describe('Reading options as a README spells them, such as {"Date order": "day first"}. The table remembers them'),
  onError: onError.optional(),
  vcf: vcfOptions.optional().describe('How VCF files are read. The table remembers it'),
  modeColumns: modeColumnNames.optional().describe('Other names for the columns of a new scd1 or scd2 table'),
  ifSnapshot: z.string().max(30).optional().describe('Refuse unless the table is at this snapshot; empty for none'),
  folder: z
    .string()
    .max(100)
    .optional()
    .describe(
      'Any mark for the folder that these are all the files of. It lets a later commit notice files that a job has rewritten',
    ),
  derivedBy: derivation.optional().describe('Set by pipelines alone'),
  dryRun: z.boolean().optional().describe('Stop after validation and change nothing'),
  reprocess: z.boolean().optional().describe('Rebuild the table from its archived originals'),
});
export type CommitOptions = z.infer<typeof commitOptions>;

/** Such a commit works on a stored table, and brings no files. */
export function takesNoFiles({ reprocess, mode }: CommitOptions): boolean {
  return reprocess === true || mode === 'compact';
}

export function needsTrustee(options: CommitOptions): boolean {
  return options.mode === 'compact' || options.reprocess === true || removesRows(options.mode);
}

/** The access manager's five strings, and what the gateway adds to them. */
const commitEvent = z.object({
  accountName: organizationName.describe('The organization'),
  storageName: spaceName.describe('The space'),
  containerName: z.literal('loadingzone'),
  userName: userName.describe('Who committed'),
  rootDir: rootDir.describe('The dataset’s folder'),
  commitId: z.uuid().optional().describe('Becomes the ingestion’s id'),
  fromLoadingZone: z
    .literal(true)
    .optional()
    .describe('Set where the gateway commits the loading zone, not an upload of its own'),
  role: committerRole.optional().describe('The committer’s rights'),
  options: commitOptions.optional().describe('As in a commit through the API'),
  signature: z.string().optional().describe('The gateway’s HMAC of the other fields'),
});
export type CommitEvent = z.infer<typeof commitEvent>;

export const COMMITS: Topic<CommitEvent> = {
  name: 'accessmanager-commit',
  description: 'A commit: the access manager’s five strings, to which the gateway adds an id, options and a signature.',
  schema: commitEvent,
  keyOf: (event) => `${event.accountName}/${event.storageName}/${event.rootDir}`,
  subjectOf: (event) => ({ organization: event.accountName, space: event.storageName, id: event.commitId }),
};

export const signingKey = z
  .string()
  .min(32)
  .describe('At least 32 characters, for `gateway` and `skip-validation` only');

export function signatureOf(event: CommitEvent, key: string): string {
  // Parsing puts the fields in the schema's order, whatever order they came in.
  const canonical = JSON.stringify(commitEvent.parse({ ...event, signature: undefined }));
  return createHmac('sha256', key).update(canonical).digest('hex');
}

export function isSigned(event: CommitEvent, key: string): boolean {
  const [given, expected] = [Buffer.from(event.signature ?? ''), Buffer.from(signatureOf(event, key))];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
