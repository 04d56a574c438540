import { InputError, shown } from '@lakegate/errors';
import type { PipelineSettings, Task } from '@lakegate/pipelines';
import { z } from 'zod';
import { jobOfPipeline, nodesOf } from './catalog-pipelines.js';
import { sqlName } from './catalog-schemas.js';
import type { Catalog } from './catalog.js';
import { RETENTION_SEARCH, tasksOf, type Job } from './job.js';

const yesOrNo = z
  .string()
  .toUpperCase()
  .pipe(z.enum(['Y', 'N']));
const day = z.iso.date({ error: 'expected a date as 20YY-MM-DD' }).startsWith('20', 'expected a date as 20YY-MM-DD');
const selecting = (letters: string): z.ZodType<string> =>
  z
    .string()
    .toUpperCase()
    .regex(new RegExp(`^(Y|N|[${letters}]{1,4})$`), `expected Y, N or some of the letters ${letters}`)
    .default('N');
const backupName = z.union([yesOrNo, sqlName]).default('N');

const common = z.object({
  table_name: z.string().optional(),
  pipeline_name: z.string().optional(),
  background: yesOrNo.default('Y'),
  run_date: z
    .string()
    .transform((text) =>
      (/^\s*\[(.*)\]\s*$/s.exec(text)?.[1]?.split(',') ?? [text]).map((one) =>
        one.trim().replace(/^(['"])(.*)\1$/, '$2'),
      ),
    )
    .pipe(z.array(day))
    .optional(),
});

const FIELDS = {
  data: z.object({ run_mode: z.enum(['common', 'rerun']).default('common') }),
  setup: z.object({
    ...{ drop_before_create: selecting('ASIC'), initial_data: selecting('ASI') },
    ...{ drop_table: yesOrNo.default('N'), drop_schema: yesOrNo.default('N'), cascade: yesOrNo.default('N') },
  }),
  retention: z.object({ backup_table: backupName, backup_schema: backupName }),
};

export type FormModule = keyof typeof FIELDS;

const payloadForm = z.object({
  data: z.union([z.looseObject({}), z.array(z.looseObject({}))], 'expected an object or a list of objects'),
  mode: z.enum(['insert', 'update']).default('insert'),
  ingest_mode: z.enum(['common', 'merge']).default('common'),
  background: yesOrNo.default('Y'),
  run_date: day.optional(),
  update_date: z
    .string()
    .transform((text) => text.replace(' ', 'T'))
    .pipe(z.union([day, z.iso.datetime({ local: true })], 'expected a time as YYYY-MM-DD HH:MM:SS'))
    .optional(),
});

export interface RequestedJob {
  job: Job;
  tasks: Task[];
}

function parse<Form>(schema: z.ZodType<Form>, given: unknown): Form {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw InputError.of(
    'form',
    error.issues.map(({ path, message }) => `${String(path[0] ?? 'The body')}: ${message}.`).join(' '),
  );
}

/** The job that a form of `POST /api/ai/run/*` asks for. */
export function jobOfForm(
  module: FormModule,
  form: Record<string, unknown>,
  catalog: Catalog,
  settings: PipelineSettings,
): RequestedJob {
  const { table_name: table, pipeline_name: name, background, run_date: dates } = parse(common, form);
  const fields = parse<Record<string, string>>(FIELDS[module], form);
  if (module === 'retention') checkBackup(fields, table, catalog, settings);
  const given = { module, dates, fields, isBackground: background === 'Y' };
  if (table) {
    const node = { name: catalog.table(table).name };
    const job: Job = {
      ...given,
      kind: 'table',
      name: `${table.startsWith('py:') ? 'py' : 'sql'}:${node.name}`,
      tracks: [],
    };
    return { job, tasks: tasksOf(job, [node]) };
  }
  if (module === 'retention' && name === RETENTION_SEARCH) {
    const job: Job = { ...given, kind: 'pipeline', name, tracks: [] };
    return { job, tasks: tasksOf(job, [{ name }]) };
  }
  const pipeline = catalog.pipelines.get(name ?? '');
  if (!pipeline)
    throw InputError.of(
      'form',
      name ? `The pipeline ${shown(name)} is not in the catalog.` : 'Give table_name or pipeline_name.',
    );
  const job = { ...jobOfPipeline(pipeline), ...given, ...(module !== 'data' && { tracks: [] }) };
  const nodes = nodesOf(pipeline, catalog).filter((node) => module === 'data' || !catalog.object(node.name));
  // A table may be a node twice, with other processes.
  return {
    job,
    tasks: tasksOf(job, module === 'data' ? nodes : [...new Map(nodes.map((node) => [node.name, node])).values()]),
  };
}

function checkBackup(
  { backup_table: table, backup_schema: schema }: Job['fields'],
  of: string | undefined,
  catalog: Catalog,
  settings: PipelineSettings,
): void {
  if (table !== 'N' && !of) throw InputError.of('form', 'backup_table needs table_name.');
  if (catalog.tables.has(table === 'Y' ? `${catalog.table(of!).name}_bk` : table!))
    throw InputError.of('form', 'backup_table must not be a table of the catalog.');
  if ([settings.AI_SCHEMA, settings.MAIN_SCHEMA, 'lakegate'].includes(schema!))
    throw InputError.of('form', 'backup_schema must be a schema of its own.');
}

/** The job of `PUT /api/ai/put/<short name>`. The JSON stays text, so that its numbers keep every digit. */
export function jobOfPayload(shortName: string, json: string, catalog: Catalog): RequestedJob {
  const { name } = catalog.tableByShortName(shortName);
  // Their values become SQL text.
  if (/^ctr_(data_parameter|data_pipeline)$/.test(name))
    throw InputError.of('form', `${name} is changed in the database only, never by a request.`);
  const { mode, ingest_mode, background, run_date, update_date } = parse(payloadForm, JSON.parse(json));
  const job: Job = {
    ...{ module: 'payload', kind: 'table', name: `sql:${name}`, tracks: [], isBackground: background === 'Y' },
    dates: run_date ? [run_date] : undefined,
    fields: { mode, ingest_mode, ...(update_date && { update_date: update_date.replace('T', ' ') }) },
  };
  return { job, tasks: tasksOf(job, [{ name }], json) };
}
