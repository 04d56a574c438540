import { eventually, outsideSql, systemPipelines, TestSpace, uniqueName } from '@lakegate/testing';

const AT = '{database_name}.{ai_schema_name}';

let pipelines, space;
beforeAll(async () => {
  pipelines = await systemPipelines();
  ({ space } = pipelines);
});

const sql = async (text) => (await outsideSql(pipelines.runsDatabase, text)).map((row) => row.join());
const answerOf = async (response) => ({ code: response.status, ...(await response.json()) });
const get = async (path) => answerOf(await space.fetch(path));
const post = async (route, form) =>
  answerOf(
    await space.fetch(`/api/ai/run/${route}`, {
      method: 'POST',
      body: new URLSearchParams({ background: 'N', ...form }),
    }),
  );
const setRow = (name, changes) => sql(`UPDATE ai.ctr_data_pipeline SET ${changes} WHERE table_name = '${name}'`);
const watermark = async (name) =>
  (await sql(`SELECT data_date, run_date, run_count_now FROM ai.ctr_data_pipeline WHERE table_name = '${name}'`))[0];
const setParameter = (name, value) =>
  sql(`UPDATE ai.ctr_data_parameter SET parameter_value = '${value}' WHERE parameter_name = '${name}'`);
const insert = (values, ...parameter) => ({ parameter, statement: `insert into ${AT}.THIS values (${values})` });

/** Defines and creates a table. THIS in its definition stands for its name. */
async function table(definition, name = `${definition.update ? 'ai' : 'imp'}_${uniqueName()}`) {
  pipelines.define({
    [`catalog/catalog_${name}.yaml`]: JSON.stringify({ [name]: definition }).replaceAll('THIS', name),
  });
  expect(await post('setup', { table_name: name })).toMatchObject({
    code: 200,
    message: expect.stringContaining(`Success: ${name}`),
  });
  return name;
}

test('the contract’s example table, in the foreground and over several dates', async () => {
  await table({ create: { features: { shop: 'varchar(8)', day: 'date', amount: 'numeric(12,2)' } } }, 'src_orders');
  await sql(
    `INSERT INTO ai.src_orders VALUES ('a', '2024-03-01', 1.5), ('a', '2024-03-01', 2), ('b', '2024-03-02', 4), ('b', '2024-03-03', 8)`,
  );
  const statement = `insert into ${AT}.ai_daily_sales select shop, day, sum(amount) from ${AT}.src_orders where day > '{data_date}' and day <= '{run_date}' group by 1, 2`;
  const create = {
    features: { shop: 'varchar(8) not null', data_date: 'date not null', total: 'numeric(12,2)' },
    primary_key: ['shop', 'data_date'],
  };
  const name = await table(
    {
      version: '2024-01-15',
      create,
      update: { from_orders: { priority: 1, parameter: ['data_date', 'run_date'], statement } },
    },
    'ai_daily_sales',
  );

  const answer = await post('data', { table_name: `sql:${name}`, run_date: "['2024-03-01','2024-03-02']" });
  expect(answer).toMatchObject({ code: 200, process_time: expect.any(Number) });
  expect(answer.message.replace(/\d+ seconds/g, 'N').split('\n')).toEqual(
    ['2024-03-01', '2024-03-02'].flatMap((date) => [`[ run_date: ${date} ]`, `Success: ${name}, common, 1 row, N`]),
  );
  expect(await sql(`TABLE ai.${name} ORDER BY 1`)).toEqual(['a,2024-03-01,3.50', 'b,2024-03-02,4.00']);
  expect(await watermark(name)).toBe('2024-03-02,2024-03-02,0');
  expect(
    await sql(
      `SELECT run_date, action_type, row_record, status FROM ai.ctr_data_logging WHERE table_name = '${name}' ORDER BY 1`,
    ),
  ).toEqual(['2024-03-01,common,{1: 1},0', '2024-03-02,common,{1: 1},0']);
  expect(
    await sql(
      `SELECT process_type, process_module, process_name_get, process_number_put, status FROM ai.ctr_task_process WHERE process_id = '${answer.process_id}'`,
    ),
  ).toEqual(['foreground|table,framework|data,,2,0']);
  expect(await post('data', { table_name: name, run_date: '2024-03-01' })).toMatchObject({
    code: 401,
    message: expect.stringMatching(/Error: .* is before 2024-03-02/),
  });
  expect(await get('/api/ai/get/dpc/ads')).toMatchObject({
    status: 0,
    dependency: { from_orders: { 1: ['src_orders', name] } },
  });
});

test('the contract’s rerun: monthly, with an SLA of 1, deleting first', async () => {
  const name = await table({
    create: { features: { start_of_month: 'date', seen: 'text' } },
    update: { note: insert("'{run_date}', '{data_date} {run_mode}'", 'run_date', 'data_date', 'run_mode') },
  });
  await sql(`INSERT INTO ai.${name} VALUES ('2024-03-01', 'kept'), ('2024-06-01', 'goes')`);
  await setRow(name, "data_date = '2024-06-01', run_date = '2024-06-15'");
  await setParameter('data_normal_rerun_reset_data', 'Y');
  expect(await post('data', { table_name: name, run_date: '2024-04-17', run_mode: 'rerun' })).toMatchObject({
    code: 200,
  });
  expect(await sql(`TABLE ai.${name} ORDER BY 1`)).toEqual(['2024-03-01,kept', '2024-04-01,2024-02-01 rerun']);
  expect(await watermark(name)).toBe('2024-04-01,2024-06-15,0');
});

test('a quota of 3 allows four productive runs of a new date', async () => {
  const name = await table({
    create: { features: { n: 'integer' } },
    update: { add: insert('1'), mockup_data: insert('100') },
  });
  await setRow(name, 'run_count_max = 3');
  const { code, message } = await post('data', {
    table_name: name,
    run_date: JSON.stringify(Array(5).fill('2024-03-01')),
  });
  expect([code, message.match(/^\w+(?=:)/gm)]).toEqual([200, ['Success', 'Success', 'Success', 'Success', 'Warning']]);
  expect([await sql(`SELECT sum(n) FROM ai.${name}`), await watermark(name)]).toEqual([
    ['4'],
    '1990-01-01,2024-03-01,3',
  ]);
});

test('a background run tells its id at once, then its progress; the first error stops it, and earlier work stays', async () => {
  const first = await table({ create: { features: { n: 'integer' } }, update: { add: insert('1') } }, 'ai_sales');
  expect((await post('data', { table_name: 'sql:ai_sales', background: 'Y' })).process_id).toMatch(
    /^20\d{16}87006372$/,
  );

  const update = {
    late: { priority: 3, ...insert('3') },
    bad: { priority: 2, statement: { a: `insert into ${AT}.THIS values (2)`, b: 'select 1 / 0' } },
    early: { priority: 1, ...insert('1') },
  };
  const second = await table({ create: { features: { n: 'integer' } }, update });
  const id = uniqueName();
  pipelines.define({ [`pipeline/pipeline_${id}.yaml`]: { [id]: { id, nodes: [first, second, first, first] } } });
  const body = new FormData();
  body.set('pipeline_name', id);
  const { process_id } = await answerOf(await space.fetch('/api/ai/run/data', { method: 'POST', body }));
  await eventually(async () =>
    expect(await get(`/api/ai/get/opt/${process_id}`)).toMatchObject({
      status: 1,
      percent: 0.25,
      logging: expect.stringContaining(`Error: ${second}: division by zero`),
    }),
  );
  expect(await sql(`TABLE ai.${second}`)).toEqual(['1']);
  expect(
    await sql(
      `SELECT status, process_name_get, process_message LIKE '%]|Success:%|Error:%' FROM ai.ctr_task_process WHERE process_id = '${process_id}'`,
    ),
  ).toEqual([`1,${second},t`]);
  expect(
    await sql(
      `SELECT status FROM ai.ctr_data_logging WHERE table_name = '${second}' UNION ALL SELECT tracking FROM ai.ctr_task_schedule WHERE pipeline_id = '${id}'`,
    ),
  ).toEqual(['1', 'FAILED']);
  expect(await get('/api/ai/get/opt/1')).toMatchObject({ code: 200, status: 1 });
});

test('credentials and forms are checked, with the contract’s statuses', async () => {
  const bare = async (path, headers) => (await answerOf(await fetch(space.url + path, { headers }))).code;
  expect(
    await Promise.all(['/api', '/health', '/api/ai/run/', '/apikey', '/opr/shutdown'].map((path) => bare(path))),
  ).toEqual([200, 200, 200, 400, 400]);
  // The server has no key.
  expect([
    await bare('/apikey', { APIKEY: '' }),
    await bare('/apikey', { APIKEY: 'undefined' }),
    (await get('/apikey')).code,
  ]).toEqual([403, 403, 200]);
  expect((await space.as('supplier').fetch('/api/ai/run/data', { method: 'POST' })).status).toBe(403);
  expect((await new TestSpace('acme', 'default', 'trustee', space).fetch('/apikey')).status).toBe(403);

  const name = await table({ create: { features: { n: 'integer' } } });
  for (const [route, form] of [
    ['data', {}],
    ['data', { table_name: `${name}; drop table x` }],
    ['data', { pipeline_name: 'nope' }],
    ['data', { table_name: name, run_date: "2024-03-01'; --" }],
    ['data', { table_name: name, run_date: '2024-02-30' }],
    ['data', { table_name: name, run_mode: "x'" }],
    ['retention', { table_name: name, backup_table: 'a"b' }],
    ['retention', { table_name: name, backup_table: 'ctr_s3_logging' }],
    ['retention', { table_name: name, backup_schema: 'public' }],
    ['setup', { table_name: name, drop_table: 'Y', cascade: 'Y' }],
  ]) {
    expect([form, await post(route, form)]).toMatchObject([form, { code: 401, message: expect.any(String) }]);
  }
});

test('setup drops and seeds only what its letters select', async () => {
  const name = await table({ create: { features: { n: 'integer' } }, initial: { values: '7' } });
  await sql(`INSERT INTO ai.${name} VALUES (1)`);
  await setRow(name, "data_date = '2024-01-01'");
  await post('setup', { table_name: name, drop_before_create: 'AS', initial_data: 'Y' });
  expect(await sql(`TABLE ai.${name}`)).toEqual(['1']);
  await post('setup', { table_name: name, drop_before_create: 'I', initial_data: 'I' });
  expect([await sql(`TABLE ai.${name}`), await watermark(name)]).toEqual([['7'], expect.stringMatching(/^2018-10-31/)]);
});

test('retention: by the contract’s dates, by key in a master table, and with a backup that only grows', async () => {
  const features = { shop: 'text', data_date: 'date' };
  const [plain, master] = [
    await table({ create: { features } }),
    await table({ create: { features, primary_key_dummy: 'shop' } }, `src_${uniqueName()}`),
  ];
  for (const name of [plain, master]) {
    await sql(
      `INSERT INTO ai.${name} VALUES ('a', '2024-09-20'), ('a', '2024-03-01'), ('a', '2024-02-29'), ('b', '2020-01-01')`,
    );
    await setRow(name, `rtt_value = 6, table_type = '${name === master ? 'master' : 'transaction'}'`);
  }
  for (let round = 0; round < 2; round++)
    expect(await post('retention', { table_name: plain, backup_table: 'Y' })).toMatchObject({ code: 200 });
  expect((await pipelines.runId('retention_search')).state).toBe('succeeded');
  expect(await sql(`TABLE ai.${plain} ORDER BY 2`)).toEqual(['a,2024-03-01', 'a,2024-09-20']);
  expect(await sql(`SELECT count(*) FROM ai.${plain}_bk`)).toEqual(['4']);
  expect(await sql(`TABLE ai.${master} ORDER BY 2`)).toEqual(['b,2020-01-01', 'a,2024-03-01', 'a,2024-09-20']);
});

test('put keeps every digit and sign, flattens children, and never replaces a newer row', async () => {
  const name = await table({
    create: { features: { id: 'integer primary key', note: 'text', amount: 'numeric', update_date: 'timestamp' } },
  });
  const put = async (json, target = name) => {
    const headers = { authorization: `Bearer ${await space.client.token()}`, 'content-type': 'application/json' };
    return answerOf(
      await fetch(`${space.url}/api/ai/put/${target}`, {
        method: 'PUT',
        headers,
        body: `{"background": "N", ${json}}`,
      }),
    );
  };
  const note = "'); drop table x; -- ${HOME} {run_date}";
  const parent = `{"note": ${JSON.stringify(note)}, "data_merge": [{"id": 1, "amount": 0.12345678901234567890123}, {"id": 2}]}`;
  expect(await put(`"ingest_mode": "merge", "update_date": "2024-03-02 12:00:00", "data": ${parent}`)).toMatchObject({
    code: 200,
    status: 0,
  });
  await put('"update_date": "2024-03-02 11:00:00", "data": [{"id": 1, "note": "older"}, {"id": 3, "note": "new"}]');
  await put(
    '"mode": "update", "update_date": "2024-03-03", "data": [{"id": 2, "note": "changed"}, {"id": 4, "note": "absent"}]',
  );
  expect(await put('"update_date": "2024-03-01", "data": {"id": 5}')).toMatchObject({
    code: 401,
    status: 1,
    message: expect.stringContaining('is before 2024-03-03'),
  });
  expect(await put('"data": [{"id": 6}, {"id": 7, "no\\"pe": 1}]')).toMatchObject({ code: 401 });
  expect(await put('"mode": "update", "data": [{"id": 3, "note": "a"}, {"id": "3", "note": "b"}]')).toMatchObject({
    code: 401,
    message: expect.stringContaining('Several rows have the key "3"'),
  });
  expect(await put('"data": {"parameter_name": "x"}', 'ctr_data_parameter')).toMatchObject({ code: 401 });
  expect(await sql(`SELECT id, note, amount FROM ai.${name} ORDER BY 1`)).toEqual([
    `1,${note},0.12345678901234567890123`,
    '2,changed,',
    '3,new,',
  ]);
});

test('outside systems trigger a pipeline, which runs chosen processes and a function', async () => {
  const [id, a, b, c, told] = Array.from({ length: 5 }, () => uniqueName());
  const update = {
    compute: {
      parameter: ['window_start'],
      function: `${id}.rules.double`,
      load: { statement: 'select 21 as n' },
      save: { statement: `insert into ${AT}.THIS values {function_value}` },
    },
    unwanted: insert('0, 0'),
  };
  const name = await table({ create: { features: { n: 'integer', months: 'integer' } }, update });
  await sql(
    `INSERT INTO ai.ctr_task_schedule SELECT id, id, NULL, 'SUCCESS', '2020-01-01', true FROM unnest('{${[a, b, c, told]}}'::text[]) id`,
  );
  pipelines.define({
    [`${id}/rules.ts`]:
      'export const double = ({ input_df, window_start }) => input_df.map(({ n }) => `(${2 * n}, ${window_start})`).join();',
    [`pipeline/pipeline_${id}.yaml`]: {
      [id]: {
        id,
        trigger: `${a} & (${b} | ${c})`,
        alert: told,
        nodes: [{ name: `py:${name}`, choose: ['!unwanted'] }],
      },
    },
  });
  const trackingOf = (which) =>
    sql(`SELECT tracking FROM ai.ctr_task_schedule WHERE pipeline_id = '${which}' AND update_date > '2021-01-01'`);
  await eventually(async () => expect(await trackingOf(id)).toEqual(['SUCCESS']));
  await sql(
    `UPDATE ai.ctr_task_schedule SET update_date = now() AT TIME ZONE 'Asia/Bangkok' WHERE pipeline_id IN ('${a}', '${c}')`,
  );
  await eventually(async () => expect(await trackingOf(told)).toEqual(['SUCCESS']));
  expect(await sql(`TABLE ai.${name}`)).toEqual(['42,2']);
  expect(await space.client.runs({ pipeline: id })).toMatchObject([{ cause: 'trigger' }]);
});

test('a table is re-created only where no value is lost', async () => {
  const before = { create: { features: { id: 'serial', note: 'varchar(20)', unused: 'text' } } };
  const after = { create: { features: { note: 'varchar(5)', id: 'serial', added: 'integer default 7' } } };
  const names = [await table(before), await table(before), await table(before), await table(before)];
  await sql(`ALTER TABLE ai.${names[3]} ENABLE ROW LEVEL SECURITY`);
  for (const [index, row] of ["'short', NULL", "'too long', NULL", "'short', 'used'", "'hid', NULL"].entries()) {
    await sql(`INSERT INTO ai.${names[index]} (note, unused) VALUES (${row})`);
    pipelines.define({ [`catalog/catalog_${names[index]}.yaml`]: { [names[index]]: after } });
  }
  const { task } = await pipelines.runId('control_search');
  expect(names.map((name) => task[name].message)).toEqual(
    [
      're-created with its 1 row',
      '1 value of note would be changed',
      '1 value of unused would be dropped',
      'it has row security',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(await sql(`INSERT INTO ai.${names[0]} (note) VALUES ('next'); TABLE ai.${names[0]} ORDER BY id`)).toEqual([
    'short,1,7',
    'next,2,7',
  ]);
  expect(await sql(`TABLE ai.${names[1]}`)).toEqual(['1,too long,']);
  expect((await pipelines.runId('check_process')).task.check.message).toMatch(/has \d+ failed and \d+ running/);
});

test('a cancel ends a long statement, and undoes its process', async () => {
  const statement = `insert into ${AT}.THIS values (1); select pg_sleep(600)`;
  const name = await table({ create: { features: { n: 'integer' } }, update: { slow: { statement } } });
  const { process_id } = await post('data', { table_name: name, background: 'Y' });
  const [{ id }] = await space.client.runs({ pipeline: name });
  await eventually(async () => expect((await space.client.run(id)).tasks[1].state).toBe('running'));
  expect(await get(`/api/ai/get/opt/${process_id}`)).toMatchObject({ status: 2, percent: 0 });
  await space.client.cancelRun(id);
  expect((await pipelines.finish({ id })).state).toBe('cancelled');
  expect(
    await sql(
      `SELECT status, (SELECT count(*) FROM ai.${name}) FROM ai.ctr_task_process WHERE process_id = '${process_id}'`,
    ),
  ).toEqual(['1,0']);
});
