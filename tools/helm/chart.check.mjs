import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { services } from '../stack/system.mjs';
import { knownPasswords, openInCluster } from './exposure.mjs';
import { helm, render } from './helm.mjs';

const reference = (key) => ({ name: 'own', key });
const everyOption = {
  image: { tag: '1', pullSecrets: ['pull'] },
  settings: {
    ...{ STORAGE_TYPE: 'azure', ACCESSMANAGER_URL: 'https://platform.example', ENGINE_MEMORY_MB: 1000 },
    ...{ KAFKA_SASL_MECHANISM: 'PLAIN', KAFKA_SASL_USERNAME: '$ConnectionString', CACHE_MB: 1_000_000 },
    ...{ TOKEN_EXCHANGE: true, 'ACME.WHITELIST': '*.csv' },
  },
  secrets: {
    ...{ AWS_ACCESS_KEY_ID: null, AWS_SECRET_ACCESS_KEY: null, KAFKA_SASL_PASSWORD: reference('kafka') },
    AZURE_STORAGE_CONNECTION_STRING: reference('azure'),
  },
  extraCaCertificates: reference('ca.pem'),
  pipelinesVolume: { configMap: { name: 'pipelines' } },
  defaults: { replicas: 3, podLabels: { team: 'data' } },
  services: {
    converter: { replicas: 0, settings: { ENGINE_MEMORY_MB: 8000, TOKEN_EXCHANGE: false } },
    gateway: { readinessIgnores: ['kafka'], resources: { limits: { memory: '3Gi' } } },
  },
  ingress: { enabled: true, className: 'own', host: 'lakegate.example', tlsSecretName: 'tls' },
  serviceMonitor: {
    enabled: true,
    tokenUrl: 'https://login.example/token',
    clientId: reference('id'),
    clientSecret: reference('secret'),
  },
};
const [least, most] = [render({}), render(everyOption)];

const find = (manifests, kind, service) =>
  manifests.find((one) => one.kind === kind && one.metadata.labels['app.kubernetes.io/component'] === service);
const podOf = (manifests, service) => find(manifests, 'Deployment', service).spec.template.spec;
const containerOf = (manifests, service) => podOf(manifests, service).containers[0];

/** The variables as the container would see them, with a well-formed value in each Secret. */
function environmentOf(manifests, service) {
  const secrets = {
    DATABASE_URL: 'postgres://postgres.example/lakegate',
    AZURE_STORAGE_CONNECTION_STRING: 'AccountName=own;AccountKey=key',
  };
  const valueOf = ({ name, value }) => value?.replaceAll('$$', '$') ?? secrets[name] ?? 's'.repeat(32);
  return Object.fromEntries(containerOf(manifests, service).env.map((entry) => [entry.name, valueOf(entry)]));
}

const checkSettings = (service, env) =>
  spawnSync(process.execPath, ['bin/lakegate.js', 'doctor', '--settings-only', '--service', service], {
    env,
    encoding: 'utf8',
  });

test('helm lint passes', () => {
  for (const values of [{}, everyOption]) {
    const { status, stdout } = helm('lint', values);
    assert.equal(status, 0, stdout);
  }
});

test("each service's variables pass its own check of its settings", () => {
  for (const [manifests, names] of [
    [least, services],
    [most, ['converter', 'gateway']],
  ]) {
    for (const service of names) {
      const { status, stdout, stderr } = checkSettings(service, environmentOf(manifests, service));
      assert.equal(status, 0, stdout + stderr);
    }
  }
  assert.match(checkSettings('gateway', environmentOf(least, 'validate')).stdout, /COMMIT_SIGNING_KEY must be set/);
});

test('only the orchestrator gets the pipelines, and cannot change them', () => {
  const mountOf = (service) => containerOf(most, service).volumeMounts.find(({ name }) => name === 'pipelines');
  assert.deepEqual(mountOf('orchestrator'), {
    name: 'pipelines',
    mountPath: environmentOf(most, 'orchestrator').PIPELINES_DIR,
    readOnly: true,
  });
  assert.deepEqual(podOf(most, 'orchestrator').volumes[0], { name: 'pipelines', configMap: { name: 'pipelines' } });
  assert.equal(mountOf('gateway'), undefined);
});

test('the URLs lead to Services, and those to the pods', () => {
  for (const service of ['gateway', 'catalog', 'metadata-index', 'orchestrator']) {
    const { metadata, spec } = find(least, 'Service', service);
    const url = environmentOf(least, 'validate')[`${service.toUpperCase().replace('-', '_')}_URL`];
    assert.equal(url, `http://${metadata.name}:${spec.ports[0].port}`);
  }
  for (const service of services) {
    const { labels } = find(least, 'Deployment', service).spec.template.metadata;
    const { selector, ports } = find(least, 'Service', service).spec;
    assert.deepEqual({ ...labels, ...selector }, labels);
    assert.deepEqual(find(least, 'PodDisruptionBudget', service).spec.selector.matchLabels, selector);
    const port = { name: ports[0].targetPort, containerPort: Number(environmentOf(least, service).PORT) };
    assert.deepEqual(containerOf(least, service).ports, [port]);
  }
});

test('pods are confined, and have the time that a shutdown takes', () => {
  const shutdown = readFileSync('libs/service/src/shutdown.ts', 'utf8');
  const seconds = Number(/GRACE_MILLISECONDS = (\d+)_000/.exec(shutdown)[1]);
  for (const service of services) {
    const [pod, container] = [podOf(least, service), containerOf(least, service)];
    assert.equal(find(least, 'Deployment', service).spec.replicas, 2);
    assert.deepEqual([pod.automountServiceAccountToken, pod.enableServiceLinks], [false, false]);
    assert.deepEqual(
      [pod.securityContext.runAsNonRoot, container.securityContext.readOnlyRootFilesystem],
      [true, true],
    );
    assert.equal(container.volumeMounts[0].mountPath, environmentOf(least, service).SCRATCH_DIR);
    assert.ok(pod.terminationGracePeriodSeconds > container.lifecycle.preStop.sleep.seconds + seconds);
  }
});

test("a service's own values win, and limits follow the settings", () => {
  const replicas = ['converter', 'validate'].map((service) => find(most, 'Deployment', service).spec.replicas);
  assert.deepEqual(replicas, [0, 3]);
  const limits = ['converter', 'validate', 'catalog', 'gateway'].map(
    (name) => containerOf(most, name).resources.limits.memory,
  );
  assert.deepEqual(limits, ['10432Mi', '3432Mi', '5632Mi', '3Gi']);
  const { TOKEN_EXCHANGE, CACHE_MB, KAFKA_SASL_USERNAME } = environmentOf(most, 'converter');
  assert.deepEqual([TOKEN_EXCHANGE, CACHE_MB, KAFKA_SASL_USERNAME], ['false', '1000000', '$ConnectionString']);
  assert.equal(containerOf(most, 'gateway').readinessProbe.httpGet.path, '/health/ready?ignore=kafka');
});

test('no password is shipped, and only two services get the signing key', () => {
  const passwordsIn = (manifests) => knownPasswords(manifests, () => false);
  assert.deepEqual(passwordsIn([least, most]), []);
  assert.ok(![...least, ...most].some(({ kind }) => kind === 'Secret'));
  assert.deepEqual(passwordsIn(render({ services: { gateway: { settings: { INDEXER_URL: 'http://a:b@c' } } } })), [
    'password=b',
  ]);
  const signers = services.filter((service) => environmentOf(least, service).COMMIT_SIGNING_KEY);
  assert.deepEqual(signers, ['skip-validation', 'gateway']);
});

test('no port is open beyond the cluster unless the Ingress is asked for', () => {
  assert.deepEqual([openInCluster(least), openInCluster(most)], [[], ['Ingress']]);
});

test('rendering names what is missing or unsafe', () => {
  for (const [values, message] of [
    [{ secrets: { DATABASE_URL: null } }, 'Set secrets.DATABASE_URL'],
    [{ secrets: { AWS_SECRET_ACCESS_KEY: null } }, 'Set secrets.AWS_SECRET_ACCESS_KEY'],
    [{ settings: { STORAGE_TYPE: 'azure' } }, 'Set secrets.AZURE_STORAGE_CONNECTION_STRING'],
    [{ settings: { KAFKA_SASL_MECHANISM: 'PLAIN' } }, 'Set secrets.KAFKA_SASL_PASSWORD'],
    [{ clientSecretsName: '' }, 'Set clientSecretsName'],
    [{ commitSigningKey: null }, 'Set commitSigningKey'],
    [{ settings: { OIDC_ISSUER: '' } }, 'Set settings.OIDC_ISSUER'],
    [{ image: { repository: '' } }, 'Set image.repository'],
    [{ settings: { PSEUDONYM_KEY: 'plain' } }, 'PSEUDONYM_KEY is a secret'],
    [{ secrets: { COMMIT_SIGNING_KEY: reference('key') } }, 'The chart sets COMMIT_SIGNING_KEY itself'],
    [{ ingress: { enabled: true, host: 'lakegate.example' } }, 'Set ingress.tlsSecretName'],
    [{ serviceMonitor: { ...everyOption.serviceMonitor, clientSecret: {} } }, 'Set serviceMonitor.clientSecret'],
    [{ podSecurityContext: { runAsUser: 0 } }, 'runAsUser'],
    [{ services: { gatway: {} } }, 'gatway'],
  ]) {
    assert.throws(() => render(values), new RegExp(message));
  }
});
