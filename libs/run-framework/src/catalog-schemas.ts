import { triggerSchema } from '@lakegate/pipelines';
import { z } from 'zod';
import { ALWAYS_PRESENT, joinParts, placeholdersIn, type Statement } from './statements.js';

/** An object whose keys have other spellings too. Each list starts with the one that the shape has. */
function aliased<Shape extends z.ZodRawShape>(
  aliases: string[][],
  shape: Shape,
): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  const rename = (given: unknown): unknown => {
    if (!given || typeof given !== 'object' || Array.isArray(given)) return given;
    const entries = Object.entries(given).filter(([, value]) => value !== null);
    return Object.fromEntries(
      entries.map(([key, value]) => [aliases.find((list) => list.includes(key))?.[0] ?? key, value]),
    );
  };
  return z.preprocess(rename, z.object(shape));
}

export const sqlName = z
  .string()
  .regex(/^[a-z_][a-z0-9_]{0,62}$/i, 'a name has up to 63 letters, digits or "_"')
  .toLowerCase();

const words = z.union([z.string().transform((word) => [word]), z.array(z.string())]).default([]);
const names = words.pipe(z.array(sqlName));
const version = z.coerce.string().default('');
const PARAMETER = ['parameter', 'parameters', 'param', 'params'];
const STATEMENT = ['statement', 'statements'];
const parts = z.union([z.string(), z.record(z.string(), z.string())]);

function statementOf(
  given: z.infer<typeof parts>,
  parameters: string[],
  context: z.RefinementCtx,
  others: string[] = [],
): Statement {
  try {
    const text = joinParts(given);
    const unlisted = placeholdersIn(text).filter(
      (name) => ![...ALWAYS_PRESENT, ...others, ...parameters].includes(name),
    );
    if (unlisted.length > 0)
      throw new SyntaxError(`uses {${unlisted[0]}}. List it under parameter, or double the braces`);
    return { text, parameters };
  } catch (error) {
    context.addIssue((error as SyntaxError).message);
    return z.NEVER;
  }
}

const statement = (...others: string[]): z.ZodType<Statement> =>
  z
    .preprocess(
      (given) => (typeof given === 'string' ? { statement: given } : given),
      aliased([PARAMETER, STATEMENT], { parameter: words, statement: parts }),
    )
    .transform((given, context) => statementOf(given.statement, given.parameter, context, others));

export type Process = { priority: number } & (
  { statement: Statement } | { function: string; parameters: string[]; load: Statement; save: Statement }
);

const process = aliased([PARAMETER, STATEMENT, ['function', 'functions']], {
  priority: z.number().default(99),
  parameter: words,
  statement: parts.optional(),
  function: z
    .string()
    .regex(/^\w+(\.\w+)+$/, 'expected a dotted path, such as forecasts.monthly')
    .optional(),
  load: statement().optional(),
  save: statement('function_value').optional(),
}).transform(({ priority, parameter, statement, load, save, ...given }, context): Process => {
  if (given.function && load && save) return { priority, function: given.function, parameters: parameter, load, save };
  if (statement && !given.function) return { priority, statement: statementOf(statement, parameter, context) };
  context.addIssue('a process has a statement, or a function with load and save');
  return z.NEVER;
});

export const tableSchema = aliased(
  [
    ['create', 'profile', 'profiles'],
    ['update', 'process', 'processes', 'function', 'functions'],
    ['initial', 'initial_load', 'mockup'],
  ],
  {
    version,
    create: aliased(
      [
        ['primary_key', 'primary_keys', 'primary', 'primaries'],
        ['foreign_key', 'foreign_keys', 'foreign', 'foreigners'],
      ],
      {
        features: z.record(
          sqlName,
          z.union([
            z.string(),
            aliased([['datatype', 'type', 'dtype']], { datatype: z.string() }).transform(({ datatype }) => datatype),
          ]),
        ),
        primary_key: names,
        primary_key_dummy: names,
        foreign_key: z
          .record(sqlName, z.string().regex(/^\s*\w+\s*\(\s*\w+\s*\)\s*$/, 'expected table( column )'))
          .default({}),
        partition: z.object({ type: z.enum(['range', 'list', 'hash']), columns: names }).optional(),
      },
    ),
    update: z.record(z.string(), process).default({}),
    initial: aliased([PARAMETER, STATEMENT, ['values', 'value']], {
      parameter: words,
      statement: parts.optional(),
      values: z.union([z.string(), z.array(z.string())]).optional(),
      file: z.string().optional(),
    })
      .transform(({ parameter, statement, values, file }, context) => ({
        file,
        statement: statement && statementOf(statement, parameter, context),
        // Seed values have always used these without listing them.
        values: values && statementOf([values].flat().join('), ('), parameter, context, ['run_date', 'update_date']),
      }))
      .optional(),
  },
);

const node = z.preprocess(
  (given) => (typeof given === 'string' ? { name: given } : given),
  aliased([['choose', 'chooses', 'filter']], {
    name: z.string().optional(),
    choose: words,
    priority: z.number().default(99),
  }),
);

export const pipelineSchema = aliased(
  [
    ['id', 'pipeline_id'],
    ['nodes', 'node', 'tables', 'table'],
    ['trigger', 'triggers'],
    ['schedule', 'scheduler'],
    ['alert', 'track'],
  ],
  {
    version,
    id: z.coerce.string().regex(/^(?!undefined$)\S{1,64}$/, 'expected an id of up to 64 characters'),
    description: z.string().optional(),
    nodes: z.union([
      z.array(node).min(1),
      z
        .record(z.string(), node.nullable())
        .transform((nodes) =>
          Object.entries(nodes).map(([name, one]) => ({ choose: [], priority: 99, ...one, name: one?.name ?? name })),
        )
        .transform((nodes) => nodes.sort((a, b) => a.priority - b.priority)),
    ]),
    trigger: triggerSchema.optional(),
    schedule: words,
    alert: words,
  },
);

/** A function, a view or a query. */
export const objectSchema = aliased([['create', 'statement', 'function', 'functions', 'query', 'profile']], {
  version,
  create: statement(),
});
