// The orchestrator: its scheduler against Airflow's, and an ETL against bare DuckDB.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { importSource } from '../../import-source.mjs';
import { withAirflow } from '../airflow.mjs';
import { duckdb, literal } from '../duckdb.mjs';
import { timed } from '../processes.mjs';
import { atMost, faster, race } from '../race.mjs';

const TRANSFORMATIONS = [
  { Trim: ['remark'] },
  { UpperCase: ['port'] },
  { RegexExtract: { sourcefield: 'vessel', destinationfield: 'number', regex: 'V-(\\d+)', groupIdx: 1 } },
  { ToLong: ['number'] },
  { SHA1: { salt: 'bench', cols: ['vessel'] } },
  { When: { column: 'size', conditions: [['weight_kg > 50000', "'large'"]], otherwise: "'small'" } },
  { ConcatWs: { name: 'label', sep: '/', exprs: ['species', 'remark'] } },
  { Rename: { landed_on: 'day' } },
  { Drop: ['inspected'] },
];

function define({ pipelines }, files) {
  mkdirSync(join(pipelines, 'datasets'), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(pipelines, name), JSON.stringify(content));
}

function runOf({ client }, pipeline) {
  return timed(async () => {
    let run = await client.startRun(pipeline);
    while (!run.endedAt) run = await client.run(run.id, 60);
    const odd = run.tasks.find(({ state }) => state !== 'succeeded');
    if (odd) throw new Error(`The task ${odd.id} is ${odd.state}: ${odd.message}`);
  });
}

export async function tasks(arena) {
  const count = arena.inputs.scaled(200, 5);
  const graphs = ['empty', 'bash'].flatMap((kind) =>
    ['chain', 'fan'].map((shape) => ({ id: `${kind}_${shape}`, kind, shape, count })),
  );
  for (const { id, kind, shape } of graphs) {
    const task = kind === 'empty' ? { type: 'dummy' } : { type: 'bash', command: 'true' };
    const all = Array.from({ length: count }, (_, n) => [
      `t${n}`,
      { ...task, after: n === 0 ? [] : `t${shape === 'chain' ? n - 1 : 0}` },
    ]);
    define(arena.site, { [`${id}.yaml`]: { tasks: Object.fromEntries(all) } });
  }

  // Airflow's scheduler polls all the time, so it runs only after Lakegate's turns.
  const [results, ratios] = [[], []];
  for (const { id } of graphs)
    results.push(...(await race([{ name: `Lakegate, ${id}`, run: () => runOf(arena.lakegate, id) }], arena)));
  if (arena.only && !arena.only.includes('airflow')) return { title: `${count} tasks`, results, ratios };
  await withAirflow(arena.folder, graphs, async (run) => {
    for (const [index, { id }] of graphs.entries()) {
      const [airflow] = await race([{ name: `Airflow, ${id}`, peer: {}, run: () => run(id) }], arena);
      results.push(airflow);
      ratios.push(...faster(results[index], airflow, 5));
    }
  });
  return { title: `${count} tasks that do nothing`, results, ratios };
}

export async function transform(arena) {
  const { lakegate, inputs } = arena;
  const [base, source] = [await inputs.base(), lakegate.newTable()];
  await lakegate.write(source, base);
  await lakegate.settle(source);
  const { result: files } = await arena.outside.call('data_files', { ...(await lakegate.locate(source)), s3: null });

  const [{ Engine }, { Frame }] = await Promise.all(
    ['libs/engine/src/engine.ts', 'libs/etl/src/frame.ts'].map(importSource),
  );
  const compile = (session) =>
    Frame.ofSql(session, `FROM read_parquet([${files.map(literal)}])`)
      .transform(...TRANSFORMATIONS)
      .resolve();
  const { visible: sql } = await new Engine({ ENGINE_MEMORY_MB: 256 }, arena.folder).session(compile);

  const checked = (write) => async () => {
    const table = lakegate.newTable();
    const { seconds } = await timed(() => write(table));
    table.inputs = [base];
    await arena.check(lakegate, table);
    await lakegate.drop(table);
    return { seconds };
  };
  const byPipeline = (table) => {
    const dataset = (id, { name }) => ({
      id,
      format: 'ICEBERG',
      loadtype: 'OverWrite',
      table: { database: 'bench', name: name.split('.')[1] },
    });
    define(arena.site, {
      'datasets/bench.yaml': { datalake: { sources: [dataset('in', source), dataset('out', table)] } },
      'transform.yaml': {
        tasks: { etl: { type: 'etl', source: 'in', transformations: TRANSFORMATIONS, destination: 'out' } },
      },
    });
    return runOf(lakegate, 'transform');
  };
  const path = join(arena.folder, 'data/transformed.parquet');
  const byHand = async (table) => {
    await duckdb.rows(`COPY (${sql}) TO ${literal(path)}`);
    await lakegate.write(table, { path });
    rmSync(path);
  };
  const contenders = [
    { name: 'An etl task', run: checked(byPipeline) },
    { name: 'The same SQL in bare DuckDB, then lakegate ingest', run: checked(byHand) },
  ];
  const results = await race(contenders, arena);
  const ratios = [atMost('Time against bare DuckDB and the load', results[0].seconds / results[1].seconds, 1.3)];
  return {
    title: `${TRANSFORMATIONS.length} transformations over ${(await inputs.baseRows()).toLocaleString('en-US')} rows`,
    results,
    ratios,
  };
}
