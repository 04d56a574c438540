import { counted } from '@lakegate/errors';
import type { Environment } from '@lakegate/settings';
import type { CommonOptions } from '../../connect.js';
import { DataFolder } from '../../data-folder.js';
import { printJson } from '../../print-json.js';
import { printable } from '../../text-table.js';
import { runChain, type Chain, type Finding } from './checks.js';
import { deploymentChains } from './deployment.js';
import { embeddedChains } from './embedded.js';
import { withoutSecrets } from './secrets.js';
import { clientChains } from './server.js';
import { deploymentSettings, embeddedSettings, serviceOf } from './settings.js';

export interface DoctorOptions extends CommonOptions {
  service?: string;
  settingsOnly?: boolean;
  json?: boolean;
}

export async function doctor(options: DoctorOptions): Promise<number> {
  const environment = process.env;
  const { settings, chains } = plan(options, environment);
  const tried = options.settingsOnly ? [] : await Promise.all(chains.map(runChain));
  const findings = [...settings, ...tried.flat()].map((finding) => ({
    ...finding,
    message: withoutSecrets(finding.message, environment),
  }));
  const faults = findings.filter(({ status }) => status === 'wrong').length;
  if (options.json) printJson({ status: faults ? 'wrong' : 'ok', findings });
  else console.log(`${findings.map(lineOf).join('\n')}\n\n${faults ? counted(faults, 'fault') : 'No fault'} found.`);
  return faults ? 1 : 0;
}

function plan(options: DoctorOptions, environment: Environment): { settings: Finding[]; chains: Chain[] } {
  const asClient = environment.LAKEGATE_URL ? clientChains(environment.LAKEGATE_URL, options, environment) : [];
  // DATABASE_URL is no sign of a deployment: many a laptop has one for another project.
  if (options.service || environment.KAFKA_BROKERS || environment.OIDC_ISSUER) {
    const service = serviceOf(options.service, environment);
    return {
      settings: deploymentSettings(service, environment),
      chains: [...deploymentChains(service?.name, environment), ...asClient],
    };
  }
  if (asClient.length > 0) return { settings: [], chains: asClient };
  const folder = new DataFolder(options.dataDir);
  const embedded = { STORAGE_TYPE: 'local', ...environment, STORAGE_DIR: folder.at('storage') };
  return { settings: embeddedSettings(embedded), chains: embeddedChains(folder, embedded) };
}

function lineOf({ check, status, settings, message }: Finding): string {
  const named = settings.length > 0 && check !== 'settings' ? `${settings.join(', ')}: ` : '';
  return `${(status === 'wrong' ? 'WRONG' : status).padEnd(9)}${check.padEnd(22)}${printable(named + message)}`;
}
