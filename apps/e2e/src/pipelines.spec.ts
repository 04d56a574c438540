import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  lakegate,
  lines,
  systemPipelines,
  temporaryFolder,
  TestSpace,
  uniqueName,
} from '@lakegate/testing';

let pipelines, space, client;
beforeAll(async () => {
  pipelines = await systemPipelines();
  ({ space } = pipelines);
  ({ client } = space);
});

const bash = (command, more) => ({ type: 'bash', command, ...more });
const newFile = () => join(temporaryFolder(), 'file');
const wordsIn = (file) => readFileSync(file, 'utf8').trim().split('\n');
const until = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
const appears = (file) => eventually(() => expect(existsSync(file)).toBe(true));
const isAlive = (pidFile) =>
  /^\d+ \(.*\) [^Z]/.test(
    existsSync(`/proc/${wordsIn(pidFile)}`) ? readFileSync(`/proc/${wordsIn(pidFile)}/stat`, 'utf8') : '',
  );

test('a failed task stops only its descendants, and one that always runs still does', async () => {
  const run = await pipelines.run({
    first: bash('echo out; echo err >&2'),
    bad: bash('exit 3', { after: 'first' }),
    child: bash('true', { after: 'bad' }),
    grandchild: { type: 'dummy', after: ['child', 'other'] },
    other: bash('sleep 0.3', { after: 'first' }),
    later: bash('true', { after: 'other' }),
    skips: bash('exit 99'),
    unneeded: bash('true', { after: 'skips' }),
    tidy: bash('true', { after: ['grandchild', 'unneeded'], when: 'always' }),
  });
  expect(run.state).toBe('failed');
  expect(run.states).toEqual({
    ...{
      first: 'succeeded',
      bad: 'failed',
      child: 'blocked',
      grandchild: 'blocked',
      other: 'succeeded',
      later: 'succeeded',
    },
    ...{ skips: 'skipped', unneeded: 'skipped', tidy: 'succeeded' },
  });
  expect(run.task.bad.message).toBe('The command exited with 3.');
  expect(
    (await client.runLog(run.id, { task: 'first' })).pieces.flatMap(({ text }) => text.trim().split('\n')).sort(),
  ).toEqual(['err', 'out']);
});

test('a task is tried again, unless the request says otherwise', async () => {
  const tasks = (file) => ({
    flaky: bash(`echo try >> ${file}; [ $(wc -l < ${file}) = 3 ]`, { retries: 2, retry_delay: 0.05 }),
  });
  expect((await pipelines.run(tasks(newFile()))).task.flaky).toMatchObject({ state: 'succeeded', attempt: 3 });
  expect((await pipelines.run(tasks(newFile()), {}, { retries: 0 })).task.flaky).toMatchObject({
    state: 'failed',
    attempt: 1,
  });
});

test('a time-out ends the command and what it has started', async () => {
  const pid = newFile();
  expect(await pipelines.fail(bash(`(trap '' TERM; sleep 60) & echo $! > ${pid}; wait`, { timeout: '1s' }))).toMatch(
    'time-out of 1 s',
  );
  await eventually(() => expect(isAlive(pid)).toBe(false), 10);
});

test('a cancel ends the running task and those that wait', async () => {
  const started = newFile();
  const { id } = await pipelines.start({
    long: bash(`touch ${started}; sleep 60`, { retries: 5 }),
    next: bash('true', { after: 'long' }),
    tidy: bash('true', { after: 'next', when: 'always' }),
  });
  await appears(started);
  await client.cancelRun(id);
  const run = await pipelines.finish({ id });
  expect(run).toMatchObject({
    state: 'cancelled',
    states: { long: 'cancelled', next: 'cancelled', tidy: 'succeeded' },
  });
  expect(run.task.tidy.startedAt >= run.task.long.endedAt).toBe(true);
});

test('max_active_runs holds runs back, and concurrency counts tasks across runs', async () => {
  const [gate, marks] = [newFile(), newFile()];
  const task = bash(`echo in >> ${marks}; ${until(gate)}; echo out >> ${marks}`);
  const first = await pipelines.start({ a: task, b: task }, { max_active_runs: 2, concurrency: 3 });
  const runs = [first, await client.startRun(first.pipeline), await client.startRun(first.pipeline)];
  await eventually(() => expect(wordsIn(marks)).toHaveLength(3));
  const states = await Promise.all(
    runs.map(async ({ id }) => (await client.run(id)).tasks.map(({ state }) => state).join()),
  );
  expect(states).toEqual(['running,running', 'running,pending', 'pending,pending']);
  expect((await client.run(runs[2].id)).state).toBe('queued');
  writeFileSync(gate, '');
  for (const run of runs) expect((await pipelines.finish(run)).state).toBe('succeeded');
  let running = 0;
  expect(Math.max(...wordsIn(marks).map((mark) => (running += mark === 'in' ? 1 : -1)))).toBe(3);
});

test('a start that is sent twice makes one run', async () => {
  const first = await pipelines.start({ a: { type: 'dummy' } });
  await client.startRun(first.pipeline, { id: first.id });
  expect(await client.runs({ pipeline: first.pipeline })).toMatchObject([
    { id: first.id, state: 'succeeded', cause: 'request' },
  ]);
});

test('commands and functions see none of the services’ secrets, and cannot name one', async () => {
  const module = `${uniqueName()}.ts`;
  pipelines.define({ [module]: 'export default (): void => console.log(Object.keys(process.env).join("\\n"));' });
  for (const task of [bash('env'), { type: 'function', module }]) {
    const { log } = await pipelines.succeed(task);
    expect(log).toMatch(/^LAKEGATE_RUN/m);
    expect(log).not.toMatch(/^\w*(SECRET|PASSWORD|KEY|DATABASE_URL)/m);
  }
  await expect(pipelines.start({ a: bash('echo ${CLIENT_SECRET}') })).rejects.toThrow(
    'CLIENT_SECRET is a secret of Lakegate’s own',
  );
});

test('a request’s parameter stays text in a command and in SQL', async () => {
  const [table, text] = [`${uniqueName()}.t`, `'); DROP TABLE x; -- */ $(echo run) \${HOME} $$ "\n{{ ds }}`];
  const run = await pipelines.run(
    {
      echo: bash('printf "%s" "$PARAM_TEXT"'),
      select: {
        type: 'sql',
        table,
        sql: "SELECT {{ params.text }} AS text, '{{ ds }}' AS day, 'on {{ ds_nodash }}' AS label",
      },
    },
    { params: { text: '' }, timezone: 'Pacific/Auckland' },
    { params: { text }, date: '2024-03-01T13:00:00Z' },
  );
  expect((await client.runLog(run.id, { task: 'echo' })).pieces.map((piece) => piece.text).join('')).toBe(text);
  expect(await space.query(`FROM ${table}`)).toEqual([{ text, day: '2024-03-02', label: 'on 20240302' }]);

  const refusal = 'must not become code';
  await expect(pipelines.start({ a: bash('echo {{ params.text }}') }, { params: { text: '' } })).rejects.toThrow(
    refusal,
  );
  await expect(
    pipelines.start({ a: { type: 'sql', table, sql: "SELECT 'a {{ params.text }}'" } }, { params: { text: '' } }),
  ).rejects.toThrow(refusal);
  await expect(client.startRun(run.pipeline, { params: { other: '' } })).rejects.toThrow('no parameter "other"');
});

test('ingest, function and sql tasks load tables, and lineage goes back through them', async () => {
  const schema = uniqueName();
  pipelines.define({
    [`${schema}/ports.csv`]: lines('code,kg', '007,9007199254740993', '008,1'),
    [`${schema}/double.ts`]: `import { defineFunction } from 'lakegate/etl';
      export const twice = defineFunction(async function* ({ query, args }) {
        for (const { code, kg } of await query<{ code: string; kg: string }>('FROM ${schema}.ports')) yield { code, kg: BigInt(kg) * BigInt(args.by as number) };
      });`,
    [`${schema}/total.sql`]: `WITH ports AS (FROM ${schema}.doubled) SELECT sum(kg) AS kg FROM ports; `,
  });
  const run = await pipelines.run({
    take: { type: 'ingest', path: `${schema}/ports.csv`, table: `${schema}.ports` },
    double: {
      type: 'function',
      after: 'take',
      module: `${schema}/double.ts`,
      export: 'twice',
      with: { by: 2 },
      table: `${schema}.doubled`,
    },
    total: { type: 'sql', after: 'double', sql: `${schema}/total.sql`, table: `${schema}.total` },
  });
  expect(run.task.total).toMatchObject({
    state: 'succeeded',
    message: `${schema}.total has 1 row (1 inserted, 0 updated, 0 deleted).`,
  });
  expect(await space.query(`FROM ${schema}.total`)).toEqual([{ kg: 18014398509481988n }]);
  expect((await client.lineage(`${schema}.total`, { offset: 0, limit: 1 })).upstream).toMatchObject([
    { table: `${schema}.total`, pipeline: run.pipeline, task: 'total', tables: [`${schema}.doubled`] },
    { table: `${schema}.doubled`, task: 'double', tables: [`${schema}.ports`] },
  ]);
});

test('faulty SQL and a function that throws or exits say why', async () => {
  const module = `${uniqueName()}.ts`;
  pipelines.define({
    [module]:
      'export const throws = () => { throw new Error("no fish"); }; export const exits = () => process.exit(7);',
  });
  const sql = (text) => ({ type: 'sql', table: 'a.b', sql: text });
  const { task, log } = await pipelines.run({
    missing: sql('FROM no.such'),
    file: sql("FROM read_text('/etc/hostname')"),
    throws: { type: 'function', module, export: 'throws' },
    exits: { type: 'function', module, export: 'exits' },
  });
  expect(task.missing.message).toMatch(/no table .*such/);
  expect(task.file.message).toMatch('read_text() is not available');
  expect([task.throws.message, task.exits.message]).toEqual(['no fish', expect.stringContaining('ended early (7)')]);
  expect(log).toContain(`${module}:1`);
});

test('& and | join pipelines and updated tables', async () => {
  const [a, b, joined, table] = [uniqueName(), uniqueName(), uniqueName(), `${uniqueName()}.t`];
  const idle = { tasks: { rest: { type: 'dummy' } } };
  pipelines.define({
    [`${a}.yaml`]: idle,
    [`${b}.yaml`]: idle,
    [`${joined}.yaml`]: { ...idle, trigger: `${a} & (${b} | table:${table})` },
  });
  const count = async () => (await client.runs({ pipeline: joined })).length;
  for (const [id, runs] of [
    [a, 0],
    [a, 0],
    [b, 1],
    [a, 1],
  ]) {
    await pipelines.runId(id);
    expect(await count()).toBe(runs);
  }
  await space.load({ 'a.csv': lines('n', '1') }, { dataset: table, table });
  await eventually(async () =>
    expect(await client.runs({ pipeline: joined })).toMatchObject([{ cause: 'trigger' }, { cause: 'trigger' }]),
  );
});

test('a pipeline and its runs belong to one space, and only pipelines claim lineage', async () => {
  const run = await pipelines.run({ a: { type: 'dummy' } });
  const stranger = new TestSpace(uniqueName(), uniqueName(), 'trustee', space);
  expect(await stranger.client.pipelines()).toEqual({ pipelines: [], problems: [] });
  for (const call of [
    () => stranger.client.startRun(run.pipeline),
    () => stranger.client.run(run.id),
    () => stranger.client.runLog(run.id),
    () => stranger.client.cancelRun(run.id),
  ]) {
    await expect(call()).rejects.toMatchObject({ status: 404 });
  }
  const derivedBy = { pipeline: 'p', task: 't', run: run.id, tables: [], datasets: [] };
  await expect(stranger.start({ 'a.csv': lines('n', '1') }, { derivedBy })).rejects.toMatchObject({ status: 403 });
});

test('the DAG of the contract runs, and the command shows its output', async () => {
  const id = uniqueName();
  const task = (command) => `task:\n  type: bash\n  task_id: ignored\n  command: ${command}\n`;
  pipelines.define({
    'tasks/task-preprocessing.yaml': task('echo "day {{ ds }} of ${PATH} $LAKEGATE_TASK ${UNSET:-x}"'),
    'tasks/task-postprocessing.yaml': 'task: { type: dummy }',
    'tasks/rain.yaml': task('exit 0'),
    'tasks/wind.yaml': task('exit 1'),
    [`dags/${id}.yaml`]: lines(
      'schedule_interval: "30 2 * * *"',
      'dag: {max_active_runs: 1, concurrency: 2}',
      'tasks:',
      '  task-preprocessing: {downstream: [rain, wind]}',
      '  rain: {downstream: [task-postprocessing]}',
      '  wind: {downstream: [task-postprocessing]}',
      '  task-postprocessing: {downstream: []}',
    ),
  });
  const failed = await space.cli('pipeline', 'run', id, '--retries', '0', '--date', '2024-03-01', '--json');
  expect([failed.status, failed.stderr]).toEqual([
    1,
    expect.stringMatching(/^task-preprocessing \| day 2024-03-01 of \/.* task-preprocessing x$/m),
  ]);
  expect(JSON.parse(failed.stdout).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual([
    ...['start succeeded', 'task-preprocessing succeeded', 'rain succeeded', 'wind failed'],
    ...['task-postprocessing blocked', 'end blocked'],
  ]);

  const { id: waiting } = await client.startRun(id);
  const wind = await eventually(async () => {
    const found = (await client.run(waiting)).tasks.find((one) => one.id === 'wind');
    expect(found.retryAt).not.toBeNull();
    return found;
  });
  expect(Math.round((Date.parse(wind.retryAt) - Date.parse(wind.startedAt)) / 60_000)).toBe(5);
  await client.cancelRun(waiting);

  pipelines.define({ 'tasks/wind.yaml': task('exit 0') });
  expect(await space.cli('pipeline', 'run', id)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`${id}: succeeded`),
  });
  expect((await client.pipelines()).pipelines.find((one) => one.id === id).nextRunAt).toMatch(/T02:30:00/);
});

test('pipeline check names each fault with its file and line, and the good file stays', async () => {
  const idle = 'tasks: { rest: { type: dummy } }';
  const folder = temporaryFolder({
    'good.yaml': `\ufeffschedule: '@daily'\r\n${idle}\r\n`,
    'cycle.yaml': lines('tasks:', '  a: { type: dummy, after: b }', '  b: { type: dummy, after: a }'),
    'unknown.yaml': lines(
      'tasks:',
      '  a:',
      '    type: dummy',
      '    after:',
      '      - nope',
      '  b: { type: bash, comand: ls }',
      '  c: { type: shell }',
    ),
    'unset.yaml': lines('tasks:', '  a:', '    type: bash', '    command: echo ${NOT_SET_ANYWHERE}'),
    'syntax.yaml': lines('tasks:', '  a: [', 'b: }'),
    'mixed.yaml': lines(idle, 'trigger: a & b | c', 'schedule: 61 * * * *', 'timezone: Mars/Olympus'),
    'orphan.yaml': lines(idle, 'trigger: nobody'),
    'loop.yaml': lines('trigger: table:a.b', 'tasks: { again: { type: sql, table: a.b, sql: FROM a.b } }'),
    'dags/dag.yaml': lines('tasks:', '  task-preprocessing: { downstream: [absent] }', '  mounted: {}'),
    'tasks/mounted.yaml': lines('task:', '  type: docker', '  mounts:', '    - /a:/b:ro'),
    'datasets/unset.conf': lines('datalake {', '  storages = [{ id = "a", path = ${NOT_SET_ANYWHERE} }]', '}'),
    'datasets/keyless.conf': lines(
      'datalake.sources = [',
      '  { id = "ok", format = ICEBERG, loadtype = Insert }',
      '  { id = "up", format = ICEBERG, loadtype = Upsert }',
      ']',
    ),
    'etl/copy.yaml': lines('source: ok', 'destination: ok', 'transformations:', '  - Trimm: [a]'),
    'catalog/catalog_ai_a.yaml': lines(
      'ai_a:',
      '  create: { features: { n: int } }',
      '  update:',
      '    p: { statement: "select {secret}" }',
    ),
    'pipeline/pipeline_a.yaml': lines('nightly:', '  id: n', '  nodes:', '    - sql:ai_a'),
  });
  const { status, stdout, stderr } = await lakegate(['pipeline', 'check', folder]);
  for (const fault of [
    'cycle.yaml, line 2: The tasks a → b → a form a cycle',
    'unknown.yaml, line 5: There is no task "nope"',
    'unknown.yaml, line 6: tasks.b: "comand" is no key here',
    'unknown.yaml, line 7: "shell" is no type of task',
    'unset.yaml, line 4: The variable NOT_SET_ANYWHERE is not set',
    'syntax.yaml, line 3: is not valid YAML',
    'mixed.yaml, line 2: trigger: mixes "&" and "|"',
    'mixed.yaml, line 3: schedule: is no schedule',
    'mixed.yaml, line 4: timezone: expected a time zone',
    'orphan.yaml, line 2: The trigger names "nobody"',
    'loop.yaml, line 1: The pipelines loop → loop would start each other',
    'dags/dag.yaml, line 1: Every DAG lists the task task-postprocessing',
    'dags/dag.yaml, line 2: "absent" is not listed',
    'dags/dag.yaml, line 2: The task "task-preprocessing" has no file',
    'tasks/mounted.yaml, line 4: task.mounts.0: expected SOURCE:TARGET',
    'datasets/unset.conf, line 2: The variable NOT_SET_ANYWHERE is not set',
    'datasets/keyless.conf, line 3: The dataset "up" is loaded by Upsert, which needs keys',
    'etl/copy.yaml, line 4: transformations.0: "Trimm" is no key here',
    'catalog/catalog_ai_a.yaml, line 4: ai_a.update.p: uses {secret}',
    'pipeline/pipeline_a.yaml, line 4: The table "sql:ai_a" is not in the catalog',
  ]) {
    expect(stderr).toContain(`Error: ${fault}`);
  }
  // The two with a faulty trigger still run by hand.
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^3 pipelines, 1 dataset, /)]);
});

test('the JSON Schema for editors is current, and knows each task’s keys', async () => {
  const schema = JSON.parse((await lakegate(['pipeline', 'schema'])).stdout);
  expect(schema).toEqual(JSON.parse(readFileSync('docs/pipeline.schema.json', 'utf8')));
  const { default: Ajv } = await import('ajv');
  const isValid = new Ajv({ strict: false, logger: false }).compile(schema);
  expect(isValid((await import('yaml')).parse(readFileSync('examples/pipelines/shops.yaml', 'utf8')))).toBe(true);
  expect(isValid({ tasks: { a: { type: 'bash', sql: 'SELECT 1' } } })).toBe(false);
});

test('a function’s NaN is refused, and where it replaces a table, no rows leave none', async () => {
  const [table, module] = [`made.${uniqueName()}`, `${uniqueName()}.ts`];
  pipelines.define({ [module]: 'export default ({ args }) => args.texts.map((text) => ({ n: [Number(text)] }));' });
  const giving = (texts, more) => ({ type: 'function', module, table, mode: 'replace', with: { texts }, ...more });
  const { task } = await pipelines.run({
    some: giving(['1']),
    none: giving([], { after: 'some' }),
    odd: giving(['many'], { after: 'none' }),
  });
  expect(task.none.message).toContain('has 0 rows (0 inserted, 0 updated, 1 deleted)');
  expect(task.odd.message).toContain('has returned NaN in the column "n"');
});

test('a DAG’s keys are not passed over where that would replace a table or start a run', async () => {
  const folder = temporaryFolder({
    'tasks/task-preprocessing.yaml': 'task: { type: sql, task_id: a, sql: SELECT 1 AS n, table: a.b, mdoe: append }',
    'tasks/task-postprocessing.yaml': 'task: { type: dummy, owner: anna }',
    'dags/misspelt.yaml': 'tasks: { task-preprocessing: {}, task-postprocessing: {} }',
    'dags/ended.yaml': '{ dag: { end_date: 2020-01-01 }, tasks: {} }',
    'dags/held.yaml': '{ dag: { is_paused_upon_creation: true }, tasks: {} }',
  });
  const { status, stdout, stderr } = await lakegate(['pipeline', 'check'], { PIPELINES_DIR: folder });
  expect(status).toBe(1);
  for (const fault of [/mdoe/, /end_date.*would not hold/, /is_paused_upon_creation.*would not hold/])
    expect(stdout + stderr).toMatch(fault);
  expect(stdout + stderr).not.toMatch(/owner|task_id/);
});
