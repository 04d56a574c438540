import { tmpdir } from 'node:os';
import { Caller, Identity, IdentitySettings, SERVICE_ROLE } from '@lakegate/auth';
import { shown } from '@lakegate/errors';
import { Fault, probeDatabase, probeIdentity } from '@lakegate/health';
import { DatabaseSettings } from '@lakegate/service';
import type { Environment } from '@lakegate/settings';
import { decodeJwt, type JWTPayload } from 'jose';
import { CHECK_MILLISECONDS, Skipped, type Chain } from './checks.js';
import { checkConsoleClient } from './console-client.js';
import { checkFolder } from './folder.js';
import { kafkaChain } from './kafka.js';
import { optionalChains } from './optional.js';
import { checkService } from './server.js';
import { valueOf } from './settings.js';
import { storageChain } from './storage.js';

const SERVICE_URLS = {
  GATEWAY_URL: 'gateway',
  CATALOG_URL: 'catalog',
  METADATA_INDEX_URL: 'metadata-index',
  ORCHESTRATOR_URL: 'orchestrator',
};

export function deploymentChains(service: string | undefined, environment: Environment): Chain[] {
  let login: Promise<string> | undefined;
  const logIn = async (): Promise<string> => {
    const settings = new IdentitySettings(environment);
    return (login ??= probeIdentity(new Identity(settings), settings, CHECK_MILLISECONDS));
  };
  const token = (): Promise<string> => logIn().catch(() => Promise.reject(new Skipped('Needs identity.')));
  return [
    {
      async database() {
        await probeDatabase(new DatabaseSettings(environment).DATABASE_URL, CHECK_MILLISECONDS);
        return 'Logged in, with the right to create schemas.';
      },
    },
    {
      identity: () => logIn().then(() => 'Its keys are served, and this client gets a token.'),
      'service token': async () => checkToken(await token(), new IdentitySettings(environment)),
      ...((service ?? 'gateway') === 'gateway' && { 'console client': () => checkConsole(environment) }),
    },
    kafkaChain(environment, token),
    storageChain(environment),
    { 'scratch folder': () => checkFolder(environment.SCRATCH_DIR || tmpdir(), 'SCRATCH_DIR') },
    ...Object.entries(SERVICE_URLS)
      .filter(([setting]) => environment[setting])
      .map(([setting, name]) => ({ [name]: () => checkService(environment[setting]!, name, setting) })),
    ...optionalChains(environment, token),
  ];
}

async function checkConsole(environment: Environment): Promise<string> {
  const clientId = valueOf<string>('CONSOLE_CLIENT_ID', environment);
  return checkConsoleClient(await new Identity(new IdentitySettings(environment)).tokenEndpoint(), clientId);
}

/** The services call each other with this token, so it has to pass their own check. */
async function checkToken(token: string, settings: IdentitySettings): Promise<string> {
  const claims = claimsOf(token);
  const audiences = [claims.aud ?? []].flat();
  if (claims.iss !== settings.OIDC_ISSUER) {
    throw new Fault(['OIDC_ISSUER'], `Tokens name the issuer ${shown(String(claims.iss))}. Set exactly that.`);
  }
  if (!audiences.includes(settings.OIDC_AUDIENCE)) {
    const fix = `Have the provider add ${shown(settings.OIDC_AUDIENCE)} (on Keycloak, by an Audience mapper), or name the one that stands for Lakegate.`;
    throw new Fault(['OIDC_AUDIENCE'], `Tokens have the audiences ${JSON.stringify(audiences)}. ${fix}`);
  }
  if (!Caller.of(claims)?.isService) {
    const fix = "Give that realm role to the client's service account, or name a service's client.";
    throw new Fault(
      ['CLIENT_ID'],
      `This client's tokens lack a subject, or ${SERVICE_ROLE} in realm_access.roles. ${fix}`,
    );
  }
  if (!(await new Identity(settings).verify(token))) {
    const fix = "Name this issuer's keys, and compare this machine's clock with the provider's.";
    throw new Fault(['OIDC_JWKS_URI'], `A fresh token fails the check of its signature or its times. ${fix}`);
  }
  return `Its signature, issuer and audience are right, and it holds ${SERVICE_ROLE}.`;
}

function claimsOf(token: string): JWTPayload {
  try {
    return decodeJwt(token);
  } catch {
    throw new Fault(['CLIENT_ID'], "This client's tokens are opaque. Have the provider issue JWTs.");
  }
}
