// Runs in a task's own process. What it prints is the task's log.
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import {
  ATTACH_HIVE,
  Engine,
  exactInParquet,
  hiveViews,
  literal,
  missingTableIn,
  needsOf,
  QUICK_PARQUET,
  type QueryView,
  type Session,
} from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { produce, Relation, type Etl, type Row, type TaskFunction } from '@lakegate/etl';
import { stringifyExactJson } from '@lakegate/events';
import { runLoader } from '@lakegate/h3';
import { createBirpc } from 'birpc';
import { requireExact } from './exact-row.js';
import {
  serialize,
  type EtlSource,
  type HostCalls,
  type Output,
  type WorkerCalls,
  type WorkerSetup,
} from './worker-protocol.js';

const PRINTED_ROWS = 20;

const setup = JSON.parse(process.argv[2]!) as WorkerSetup;
const newPath = (): string => join(setup.folder, randomUUID());
const engine = new Engine({ ENGINE_MEMORY_MB: setup.memoryMegabytes }, newPath());

const calls: WorkerCalls = {
  query: (sql) => engine.session(async (session) => (await write(await overTables(session, sql))).path),

  async outline(source) {
    const { destination, incremental } = await etlOf(source);
    return { destination, incremental };
  },

  produce: (source, production) =>
    engine.session(async (session) => {
      const outputs: Output[] = [];
      const frames = await produce(await etlOf(source), production, session, (id) => host.dataset(id));
      for (const [dataset, frame] of Object.entries(frames)) {
        const [rows, condition] = [await frame.resolve(), await host.replaceWhere(dataset)];
        if (production.steps.includes('load'))
          outputs.push({ dataset, replaces: condition && (await rows.expression(condition)), ...(await write(rows)) });
        else {
          console.log(dataset);
          console.table(await session.rows(`${rows.visible} LIMIT ${PRINTED_ROWS}`));
        }
      }
      return outputs;
    }),

  async runFunction(module, name, context) {
    const query = <Result>(sql: string): Promise<Result[]> =>
      engine.session(async (session) => session.rows<Result>((await overTables(session, sql)).visible));
    const rows = await (await exported<TaskFunction>(module, name, 'function'))({ ...context, query });
    if (!rows) return undefined;
    const [path, file] = [newPath(), { isEmpty: true }];
    const lines = async function* (): AsyncGenerator<string> {
      for await (const row of rows as AsyncIterable<Row>) {
        file.isEmpty = false;
        requireExact(row);
        yield `${stringifyExactJson(row)}\n`;
      }
    };
    await pipeline(lines, createWriteStream(path));
    return file.isEmpty ? undefined : path;
  },

  loadH3: (config, id) =>
    runLoader({
      ...{ config, id, newPath, memoryMegabytes: setup.memoryMegabytes, log: console.log },
      async table(name) {
        const rows = await host.table(name, []);
        if (!rows) throw InputError.of('no-table', `This space has no table ${name}. Write SCHEMA.TABLE.`);
        return rows;
      },
    }),

  call: async (module, name, args) => (await exported<(args: object) => unknown>(module, name, 'function'))(args),
};

const host = createBirpc<HostCalls, WorkerCalls>(calls, {
  post: (message) => process.send!(message),
  on: (receive) =>
    process.on('message', (message) =>
      message === 'end' ? process.stdout.write('', () => process.exit()) : receive(message),
    ),
  // The stack tells the author where in a module it went wrong.
  onFunctionError: (error) =>
    void (
      error instanceof Error &&
      !(error instanceof InputError) &&
      !/^[\w ]+ Error: /.test(error.message) &&
      console.error(error)
    ),
  serialize,
  timeout: -1,
});

async function exported<Value>(module: string, name: string, kind: 'function' | 'object'): Promise<Value> {
  const { createJiti } = await import('jiti');
  const alias = { 'lakegate/etl': fileURLToPath(new URL('./etl.js', import.meta.url)) };
  const value = (
    await createJiti(import.meta.url, { alias, fsCache: false, interopDefault: false }).import<Row>(module)
  )[name];
  if (typeof value === kind) return value as Value;
  throw InputError.of('module', `${module} exports no ${kind} as ${name}.`);
}

async function etlOf(given: EtlSource): Promise<Etl> {
  if ('module' in given) return exported(given.module, 'default', 'object');
  const { source, destination, where, transformations } = given;
  return {
    destination,
    extract(context) {
      const { lastRunValue, currentRunValue, params } = context;
      return {
        [source]: where
          ? context.read(source).where(where, { ...params, lastRunValue, currentRunValue })
          : context.read(source),
      };
    },
    transform: (inputs) => ({ [destination]: inputs[source]!.transform(...transformations) }),
  };
}

/** A query, with a view for each of the space's tables that it names. */
async function overTables(session: Session, sql: string): Promise<Relation> {
  const [parsed] = await session.rows<{ tree: string }>(`SELECT json_serialize_sql(${literal(sql)})::VARCHAR AS tree`);
  const tree = JSON.parse(parsed!.tree) as { error_type?: string; error_message?: string; statements?: unknown[] };
  if (tree.error_type === 'parser') throw InputError.of('sql', tree.error_message!);
  if (tree.statements?.length !== 1)
    throw InputError.of('sql', 'Write one SELECT. Its rows are loaded by the task’s mode.');
  const named = [...needsOf(tree.statements).tables.values()].map((table) => ({
    ...table,
    schema: table.schema || setup.defaultSchema,
  }));
  const views: QueryView[] = [];
  for (const { schema, name, conditions } of named) {
    const isOnlyUse = named.filter((other) => other.schema === schema && other.name === name).length === 1;
    const rows = await host.table(`${schema}.${name}`, isOnlyUse ? conditions : []);
    if (rows) views.push({ schema, name, sql: rows });
  }
  await session.run([ATTACH_HIVE, ...hiveViews(setup.defaultSchema, views)].join(';\n'));
  return Relation.of(session, `FROM query(${literal(sql)})`).catch(({ message }: Error) => {
    throw InputError.of('sql', missingTableIn(message) ?? message.replace(/\s*LINE \d+:.*/s, ''));
  });
}

/** A sum of integers becomes a BIGINT, as on Trino. */
async function write({ session, columns, sql }: Relation): Promise<{ path: string; rows: number }> {
  const path = newPath();
  const [written] = await session.rows<{ Count: string }>(
    `COPY (SELECT ${exactInParquet(columns, 'BIGINT')} FROM ${sql}) TO ${literal(path)} (${QUICK_PARQUET})`,
  );
  return { path, rows: Number(written!.Count) };
}
