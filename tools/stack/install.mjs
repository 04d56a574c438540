// Installs the stack's programs at pinned versions into a cache that every checkout shares.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { StackError } from './errors.mjs';
import { quickJava } from './java.mjs';
import { tryLock } from './lock.mjs';
import { postgresCanEnter } from './postgres-user.mjs';
import { keycloakBuildSettings, versions } from './system.mjs';

export const cache = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'lakegate');
const dependencyPlugin = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1';
const prerequisites = { java: 'Java 17 or later', mvn: 'Apache Maven', micromamba: 'micromamba' };

/** Returns the paths of the programs; `kafka` is a class path and `postgres` a folder of programs. */
export async function installAll() {
  requireJava();
  // conda-forge keeps kcat under its former name.
  const kcat = await installConda('kafkacat', '1.7.1');
  return {
    kafka: await installKafka(),
    keycloak: await installKeycloak(),
    postgres: await installPostgres(),
    weed: join(await installConda('seaweedfs', versions.seaweedfs), 'weed'),
    trino: dirname(await installConda('trino-server', versions.trino)),
    kcat: join(kcat, 'kcat'),
    openssl: join(kcat, 'openssl'),
    python: await installPython(),
  };
}

export async function installCompose() {
  return join(await installConda('docker-compose', '5.5.1'), 'docker-compose');
}

export async function installPython(pins = 'requirements.txt') {
  const requirements = fileURLToPath(new URL(pins, import.meta.url));
  const digest = createHash('sha256').update(readFileSync(requirements)).digest('hex').slice(0, 8);
  const version = '3.12.15';
  const folder = await once(cache, `python-${version}-${digest}`, (prefix) => {
    createEnvironment(prefix, [`python=${version}`, 'pip']);
    const flags = ['--quiet', '--disable-pip-version-check', '--root-user-action=ignore', '--no-warn-script-location'];
    // -I keeps the user's own packages from standing in for the pinned ones.
    run(join(prefix, 'bin/python'), ['-I', '-m', 'pip', 'install', ...flags, '-r', requirements]);
  });
  return join(folder, 'bin/python');
}

function installKafka() {
  return installJars('kafka', versions.kafka, fileURLToPath(new URL('kafka.pom.xml', import.meta.url)));
}

/** The class path of a POM's dependencies. The POM takes the version as the property `NAME.version`. */
export async function installJars(name, version, pom) {
  const folder = await once(cache, `${name}-${version}`, (prefix) => {
    const goal = `${dependencyPlugin}:copy-dependencies`;
    run('mvn', ['-B', '-q', '-f', pom, goal, `-D${name}.version=${version}`, `-DoutputDirectory=${prefix}`]);
  });
  return join(folder, '*');
}

/** Built here with its features, so that no start has to. */
function installKeycloak() {
  const digest = createHash('sha256').update(JSON.stringify(keycloakBuildSettings)).digest('hex').slice(0, 8);
  return once(cache, `keycloak-${versions.keycloak}-${digest}`, (prefix) => {
    const artifact = `org.keycloak:keycloak-quarkus-dist:${versions.keycloak}:tar.gz`;
    run('mvn', ['-B', '-q', `${dependencyPlugin}:copy`, `-Dartifact=${artifact}`, `-DoutputDirectory=${prefix}`]);
    const archive = join(prefix, `keycloak-quarkus-dist-${versions.keycloak}.tar.gz`);
    run('tar', ['-xzf', archive, '-C', prefix, '--strip-components=1', '--no-same-owner']);
    rmSync(archive);
    const env = { PATH: process.env.PATH, JAVA_OPTS: quickJava.join(' '), ...keycloakBuildSettings };
    run(join(prefix, 'bin/kc.sh'), ['build'], env);
  });
}

export function installPostgres() {
  mkdirSync(cache, { recursive: true });
  return installConda('postgresql', versions.postgres, postgresCanEnter(cache) ? cache : '/var/cache/lakegate');
}

export async function installConda(name, version, parent = cache) {
  const folder = await once(parent, `${name}-${version}`, (prefix) =>
    createEnvironment(prefix, [`${name}=${version}`]),
  );
  return join(folder, 'bin');
}

function createEnvironment(prefix, packages) {
  run('micromamba', ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
}

/** Installs in place and marks the end, because a conda environment cannot be renamed once it is complete. */
export async function once(parent, name, install) {
  const folder = join(parent, name);
  const stamp = join(folder, '.installed');
  if (existsSync(stamp)) return folder;

  console.error(`Installing ${name} in ${parent}…`);
  mkdirSync(parent, { recursive: true });
  let release;
  while (!(release = tryLock(`${folder}.lock`))) await sleep(500);
  try {
    if (!existsSync(stamp)) {
      rmSync(folder, { recursive: true, force: true });
      install(folder);
      writeFileSync(stamp, '');
    }
  } finally {
    release();
  }
  return folder;
}

function requireJava() {
  const { stderr, error } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  if (error || Number(/version "(\d+)/.exec(stderr)?.[1] ?? 0) < 17) throw missing('java');
}

export function run(command, args, env) {
  // Standard output is kept for the command's answer.
  const { status, error } = spawnSync(command, args, { env, stdio: ['ignore', 2, 2] });
  if (error?.code === 'ENOENT' && command in prerequisites) throw missing(command);
  if (status !== 0) throw new StackError(`Installation failed: ${error?.message ?? [command, ...args].join(' ')}`);
}

const missing = (command) =>
  new StackError(`The stack needs ${prerequisites[command]}. Install it, put \`${command}\` on PATH and try again.`);
