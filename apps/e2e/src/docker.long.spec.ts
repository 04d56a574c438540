import { dockerEngine, eventually, ownPipelines, stoppedAddress } from '@lakegate/testing';

const env = { AIRFLOW_CONN_HARBOUR: 'docker://skipper:p%40ss@registry.example', RAW_DATA_DIR: '/raw' };

let engine, pipelines;
beforeAll(async () => {
  engine = await dockerEngine();
  pipelines = await ownPipelines({ env: { ...env, DOCKER_HOST: engine.url } });
});
afterEach(() => expect(engine.faults).toEqual([]));

const docker = (command, more) => ({ type: 'docker', image: 'present:1', command, ...more });
const running = () =>
  eventually(() => (expect(engine.containers.at(-1)).toMatchObject({ State: 'running' }), engine.containers.at(-1)));

test('a container gets its image, command, mounts and variables, and its output is the log', async () => {
  const { log } = await pipelines.succeed(
    docker(`load --name 'two words' {{ ds }} 0`, {
      ...{
        image: 'registry.example/loader:2',
        docker_conn_id: 'harbour',
        container_name: 'loader',
        network_mode: 'none',
        api_version: '1.44',
      },
      ...{ mounts: ['${RAW_DATA_DIR}:/in', 'C:/out:/out'], environment: { LEVEL: 3 } },
    }),
    {},
    { date: '2024-03-01' },
  );
  expect(log).toContain('load|--name|two words|2024-03-01|0\nø\n');
  expect(engine.pulls).toMatchObject([
    {
      fromImage: 'registry.example/loader',
      tag: '2',
      login: { username: 'skipper', password: 'p@ss', serveraddress: 'registry.example' },
    },
  ]);
  const [{ name, config, isRemoved }] = engine.containers;
  expect([name, isRemoved, config.Env.filter((pair) => !pair.startsWith('LAKEGATE_'))]).toEqual([
    'loader',
    true,
    ['LEVEL=3'],
  ]);
  expect(config.HostConfig).toEqual({
    NetworkMode: 'none',
    Mounts: [
      { Type: 'bind', Source: '/raw', Target: '/in' },
      { Type: 'bind', Source: '/C/out', Target: '/out' },
    ],
  });
});

test('a failure is the task’s, and auto_remove decides what stays', async () => {
  for (const [auto_remove, isRemoved] of [
    ['force', true],
    [true, false],
    ['never', false],
  ]) {
    expect(await pipelines.fail(docker(['exit', 3], { auto_remove }))).toBe('The container exited with 3.');
    expect(engine.containers.at(-1).isRemoved).toBe(isRemoved);
  }
  expect(await pipelines.fail(docker('0', { image: 'broken:1' }))).toMatch('manifest unknown');
  expect(await pipelines.fail(docker('0', { docker_url: `tcp://${await stoppedAddress()}` }))).toMatch(
    /^Docker at tcp:.*ECONNREFUSED/,
  );
});

test('a cancel stops the container', async () => {
  const { id } = await pipelines.start({ long: docker('wait') });
  const container = await running();
  await pipelines.space.client.cancelRun(id);
  expect((await pipelines.finish({ id })).state).toBe('cancelled');
  expect([await container.exited, container.isRemoved]).toEqual([143, true]);
});

test('after a kill, the task finds its container again', async () => {
  const { id } = await pipelines.start({ long: docker('wait') });
  const container = await running();
  await pipelines.server.stop('SIGKILL');
  container.end(0);
  pipelines = await ownPipelines({
    env: { DOCKER_HOST: engine.url },
    folder: pipelines.folder,
    dataDir: pipelines.server.dataDir,
  });
  expect((await pipelines.finish({ id })).state).toBe('succeeded');
  expect(engine.containers.at(-1)).toMatchObject({ Id: container.Id, starts: 1, isRemoved: true });
});
