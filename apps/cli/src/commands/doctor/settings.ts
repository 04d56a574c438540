import { settingsFaults, type ServiceDefinition } from '@lakegate/service';
import { SettingsError, type Environment } from '@lakegate/settings';
import { SERVICES } from '../../services.js';
import { UsageError } from '../../usage-error.js';
import type { Finding } from './checks.js';

/** What the embedded host sets itself, or has no use for. */
const NOT_EMBEDDED =
  /^(HOST|PORT|(DATABASE|KAFKA|OIDC|CLIENT)_.*|ACCESS_TOKEN_URI|COMMIT_SIGNING_KEY|(GATEWAY|CATALOG|METADATA_INDEX|ORCHESTRATOR)_URL)$/;

const STAND_IN_KEY = 'x'.repeat(32);

/** The one that is named, else the one that `CLIENT_ID` names. */
export function serviceOf(service: string | undefined, environment: Environment): ServiceDefinition | undefined {
  const named = SERVICES.find(({ name }) => (service ? name === service : environment.CLIENT_ID?.includes(name)));
  if (service && !named) throw new UsageError(`--service takes ${SERVICES.map(({ name }) => name).join(', ')}.`);
  return named;
}

export function deploymentSettings(named: ServiceDefinition | undefined, environment: Environment): Finding[] {
  return orValid(wrongSettings(named ? [named] : SERVICES, environment), named?.name ?? 'every service');
}

export function embeddedSettings(environment: Environment): Finding[] {
  const faults = wrongSettings(SERVICES, { PSEUDONYM_KEY: STAND_IN_KEY, ...environment });
  return orValid(
    faults.filter(({ settings: [name = ''] }) => !NOT_EMBEDDED.test(name)),
    'embedded Lakegate',
  );
}

function wrongSettings(services: ServiceDefinition[], environment: Environment): Finding[] {
  return [...new Set(services.flatMap((service) => settingsFaults(service, environment)))].map((message) => {
    const subject = /^The environment variable (\S+)/.exec(message)?.slice(1);
    const settings = subject ?? [...new Set(message.match(/\b[A-Z]+(_[A-Z]+)+\b(?<!SASL_SSL|SASL_PLAINTEXT)/g))];
    return { check: 'settings', status: 'wrong', settings, message };
  });
}

function orValid(faults: Finding[], reader: string): Finding[] {
  return faults.length > 0
    ? faults
    : [{ check: 'settings', status: 'ok', settings: [], message: `Valid for ${reader}.` }];
}

/** A variable as the services read it, with its default. */
export function valueOf<Value>(variable: string, environment: Environment): Value {
  // Most services are not given the key, and its group holds other variables too.
  const completed = { ...environment, COMMIT_SIGNING_KEY: STAND_IN_KEY };
  for (const Group of SERVICES.flatMap(({ settings = [] }) => settings)) {
    try {
      const values = new Group(completed) as Record<string, Value>;
      if (variable in values) return values[variable]!;
    } catch {
      // The check of the settings names this fault.
    }
  }
  throw new SettingsError(`${variable} cannot be read.`);
}
