import { PROBE_PREFIX } from '@lakegate/health';
import {
  dataHub,
  doctor,
  emptyDatabase,
  faultyProxy,
  isCopy,
  kafkaClient,
  keycloakClient,
  metadataService,
  organizationManager,
  serveOnLoopback,
  serviceEnvironment,
  sql,
  stack,
  stoppedAddress,
  systemStorage,
  tokenWith,
  uniqueName,
  urlWith,
} from '@lakegate/testing';
import { decodeJwt } from 'jose';
import kafkajs from 'kafkajs';

const usual = serviceEnvironment('validate');
const WRONG = 'not-the-secret';
const stopped = await stoppedAddress();
const hub = await dataHub();
const answering = (status) => serveOnLoopback((_request, response) => response.writeHead(status).end());
const database = (parts) => ({ DATABASE_URL: urlWith(stack.databaseUrl, parts) });
const byPassword = {
  KAFKA_BROKERS: stack.kafkaTls.brokers,
  KAFKA_SECURITY_PROTOCOL: 'SASL_SSL',
  KAFKA_SSL_CA_FILE: stack.kafkaTls.caFile,
  KAFKA_SASL_MECHANISM: 'SCRAM-SHA-256',
  KAFKA_SASL_USERNAME: stack.kafkaTls.username,
  KAFKA_SASL_PASSWORD: stack.kafkaTls.password,
};
const secrets = [
  ...[WRONG, hub.token, usual.CLIENT_SECRET, usual.AWS_ACCESS_KEY_ID, usual.AWS_SECRET_ACCESS_KEY, 'eyJ'],
  ...[new URL(stack.databaseUrl).password, stack.kafkaTls.password, stack.owner.clientSecret],
];

async function expectWrong(env, wrong, args) {
  const result = await doctor(env, args);
  expect(result.wrong).toEqual(wrong);
  expect(result.status).toBe(Object.keys(wrong).length > 0 ? 1 : 0);
  for (const secret of secrets) expect(result.output).not.toContain(secret);
  return result;
}

async function asClient(roles, options) {
  const { clientId, clientSecret, register } = keycloakClient(roles, options);
  await register();
  return { CLIENT_ID: clientId, CLIENT_SECRET: clientSecret, COMMIT_SIGNING_KEY: 'k'.repeat(32) };
}

async function storageThrough(hooks) {
  return { STORAGE_DOMAIN: Object.assign(await faultyProxy(stack.s3.endpoint), hooks).origin };
}

const withClockAt = (seconds) =>
  storageThrough({
    after: (_request, { headers }) =>
      void (headers['last-modified'] = new Date(Date.now() + seconds * 1000).toUTCString()),
  });

test('the console’s client is tried for the gateway', async () => {
  const gateway = { ...serviceEnvironment('gateway'), COMMIT_SIGNING_KEY: 'k'.repeat(32) };
  expect((await expectWrong(gateway, {})).findings).toContainEqual(
    expect.objectContaining({ check: 'console client', status: 'ok' }),
  );
  await expectWrong({ ...gateway, CONSOLE_CLIENT_ID: 'absent' }, { 'console client': ['CONSOLE_CLIENT_ID'] });
});

test('a sound deployment passes every check', async () => {
  const outside = {
    ...hub.env,
    INDEXER_URL: (await metadataService()).url,
    ORGAMANAGER_URL: (await organizationManager({})).url,
  };
  const client = { LAKEGATE_URL: stack.url, LAKEGATE_CLIENT_ID: stack.owner.clientId };
  const env = { ...usual, ...outside, ...client, LAKEGATE_CLIENT_SECRET: stack.owner.clientSecret };
  const { findings } = await expectWrong(env, {});
  expect(findings.map(({ check, status }) => `${status} ${check}`)).toEqual(
    [
      ...[
        'settings',
        'database',
        'identity',
        'service token',
        'kafka',
        'topics',
        'storage',
        'objects',
        'storage clock',
      ],
      ...[
        'scratch folder',
        'gateway',
        'catalog',
        'metadata-index',
        'orchestrator',
        'DataHub',
        'indexer',
        'organization manager',
      ],
      ...['server', 'credentials', 'commits', 'console sign-in'],
    ].map((check) => `ok ${check}`),
  );
});

// Each run breaks one setting of each dependency, since a run loads every service.
test.each([
  [
    'addresses at which nothing listens',
    () => ({
      ...{ ...database({ host: stopped }), ...byPassword, KAFKA_BROKERS: stopped, STORAGE_DOMAIN: `http://${stopped}` },
      ...{ OIDC_ISSUER: `http://${stopped}`, CATALOG_URL: `http://${stopped}`, DATAHUB_GMS_URL: `http://${stopped}` },
    }),
    {
      ...{ database: ['DATABASE_URL'], kafka: ['KAFKA_BROKERS'], storage: ['STORAGE_DOMAIN'] },
      ...{ identity: ['OIDC_ISSUER'], catalog: ['CATALOG_URL'], DataHub: ['DATAHUB_GMS_URL'] },
    },
    ['ECONNREFUSED'],
  ],
  [
    'wrong secrets',
    () => ({
      ...{ ...database({ password: WRONG }), ...byPassword, KAFKA_SASL_PASSWORD: WRONG, AWS_SECRET_ACCESS_KEY: WRONG },
      ...{ CLIENT_SECRET: WRONG, ...hub.env, DATAHUB_GMS_TOKEN: WRONG },
      ...{ LAKEGATE_URL: stack.url, LAKEGATE_CLIENT_ID: stack.owner.clientId, LAKEGATE_CLIENT_SECRET: WRONG },
    }),
    {
      ...{ database: ['DATABASE_URL'], kafka: ['KAFKA_SASL_USERNAME', 'KAFKA_SASL_PASSWORD'] },
      ...{ storage: ['AWS_SECRET_ACCESS_KEY'], identity: ['CLIENT_ID', 'CLIENT_SECRET'] },
      ...{ DataHub: ['DATAHUB_GMS_TOKEN'], credentials: ['LAKEGATE_CLIENT_ID', 'LAKEGATE_CLIENT_SECRET'] },
    },
    ['Correct the user and the password'],
  ],
  [
    'wrong names',
    () => ({
      ...{ ...database({ pathname: 'absent' }), BUCKET: 'absent', OIDC_ISSUER: `${stack.issuer}-absent` },
      ...{ ...byPassword, KAFKA_BROKERS: stack.kafkaBrokers, KAFKA_SECURITY_PROTOCOL: 'SASL_PLAINTEXT' },
      ...{ KAFKA_SSL_CA_FILE: '', CATALOG_URL: usual.METADATA_INDEX_URL, DATAHUB_GMS_URL: stack.url },
    }),
    {
      ...{ database: ['DATABASE_URL'], kafka: ['KAFKA_SASL_MECHANISM'], storage: ['BUCKET'] },
      ...{ identity: ['OIDC_ISSUER'], catalog: ['CATALOG_URL'], DataHub: ['DATAHUB_GMS_URL'] },
    },
    ['Create the database', '/realms/NAME', 'leads to the service'],
  ],
  [
    'missing rights',
    async () => {
      const username = uniqueName();
      await sql(`CREATE USER "${username}" PASSWORD '${WRONG}'`);
      return {
        DATABASE_URL: urlWith(await emptyDatabase(), { username, password: WRONG }),
        ...(await asClient([])),
        ...(await storageThrough({
          before: (request, response) =>
            isCopy(request) && response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>'),
        })),
        ...{ ORGAMANAGER_URL: await answering(401), LAKEGATE_URL: stack.url, LAKEGATE_TOKEN: await tokenWith([]) },
      };
    },
    {
      ...{ database: ['DATABASE_URL'], 'service token': ['CLIENT_ID'], kafka: ['CLIENT_ID'] },
      objects: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
      ...{ 'organization manager': ['ORGAMANAGER_URL', 'OIDC_ISSUER'], credentials: ['--org', '--space'] },
    },
    ['GRANT CREATE', 'lakegate_service', 'let this key copy'],
  ],
  [
    'an unknown CA, key and audience',
    async () => ({
      ...{ ...database({ search: 'sslmode=verify-full' }), ...byPassword, KAFKA_SSL_CA_FILE: '' },
      ...{ AWS_ACCESS_KEY_ID: WRONG, OIDC_AUDIENCE: 'other', INDEXER_URL: await answering(502) },
      ACCESSMANAGER_URL: `http://user:${WRONG}@${stopped}`,
    }),
    {
      ...{ database: ['DATABASE_URL'], kafka: ['KAFKA_SSL_CA_FILE'], storage: ['AWS_ACCESS_KEY_ID'] },
      ...{ 'service token': ['OIDC_AUDIENCE'], indexer: ['INDEXER_URL'], 'access manager': ['ACCESSMANAGER_URL'] },
    },
    ['remove sslmode'],
  ],
  [
    'another name for the issuer, no TLS where it is needed, and a clock that is ahead',
    async () => ({
      OIDC_ISSUER: urlWith(stack.issuer, { hostname: 'localhost' }),
      ...{
        ...byPassword,
        KAFKA_SECURITY_PROTOCOL: 'SASL_PLAINTEXT',
        KAFKA_SSL_CA_FILE: '',
        ...(await withClockAt(60)),
      },
    }),
    {
      ...{ identity: ['OIDC_ISSUER'], kafka: ['KAFKA_SECURITY_PROTOCOL', 'KAFKA_BROKERS'] },
      'storage clock': ['COMMIT_CLOCK_TOLERANCE_SECONDS'],
    },
    [`calls itself \\"${stack.issuer}\\"`, 'ahead of'],
  ],
  [
    'an issuer that tokens do not name, TLS where there is none, and a clock that is behind',
    async () => ({
      ...{ OIDC_ISSUER: `${stack.issuer}/`, ACCESS_TOKEN_URI: stack.tokenUrl, KAFKA_SECURITY_PROTOCOL: '' },
      ...{ OIDC_JWKS_URI: stack.tokenUrl.replace(/token$/, 'certs'), ...(await withClockAt(-60)) },
    }),
    {
      ...{ 'service token': ['OIDC_ISSUER'], kafka: ['KAFKA_SECURITY_PROTOCOL', 'KAFKA_BROKERS'] },
      'storage clock': ['COMMIT_CLOCK_TOLERANCE_SECONDS'],
    },
    ['behind'],
  ],
  [
    "another realm's keys and no login, beside a skew within the tolerance",
    async () => ({
      OIDC_JWKS_URI: `${stack.keycloak.url}/realms/master/protocol/openid-connect/certs`,
      ...{ KAFKA_SECURITY_PROTOCOL: 'PLAINTEXT', COMMIT_CLOCK_TOLERANCE_SECONDS: '90', ...(await withClockAt(60)) },
    }),
    { 'service token': ['OIDC_JWKS_URI'], kafka: ['KAFKA_SECURITY_PROTOCOL', 'KAFKA_BROKERS'] },
    [],
  ],
])('it names %s', async (_name, changes, wrong, phrases) => {
  const { output } = await expectWrong({ ...usual, ...(await changes()) }, wrong);
  for (const phrase of phrases) expect(output).toContain(phrase);
});

test('it names a topic that the client can neither see nor create', async () => {
  const [roles, options] = [['without-topics'], { audience: 'kafka' }];
  const { sub } = decodeJwt(await tokenWith(roles, options));
  const { AclResourceTypes, AclOperationTypes, AclPermissionTypes, ResourcePatternTypes } = kafkajs;
  const resources = [
    [AclResourceTypes.CLUSTER, 'kafka-cluster'],
    [AclResourceTypes.TOPIC, 'lakegate.upkeep'],
  ];
  const admin = kafkaClient().admin();
  await admin.connect();
  // A resource's first rule closes it to all whom no rule lets in.
  for (const [principal, permissionType] of [
    ['User:*', AclPermissionTypes.ALLOW],
    [`User:${sub}`, AclPermissionTypes.DENY],
  ]) {
    const rule = {
      principal,
      permissionType,
      host: '*',
      operation: AclOperationTypes.ALL,
      resourcePatternType: ResourcePatternTypes.LITERAL,
    };
    await admin.createAcls({
      acl: resources.map(([resourceType, resourceName]) => ({ ...rule, resourceType, resourceName })),
    });
  }
  await admin.disconnect();
  const { findings } = await doctor({ ...usual, ...(await asClient(roles, options)) });
  const message = expect.stringMatching(/cannot be created .*lakegate\.upkeep/);
  expect(findings).toContainEqual({ check: 'topics', status: 'wrong', settings: [], message });
});

test('no run has left an object behind', async () => {
  expect(await (await systemStorage()).list(PROBE_PREFIX)).toEqual([]);
});
