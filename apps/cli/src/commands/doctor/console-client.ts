import { randomBytes } from 'node:crypto';
import { shown } from '@lakegate/errors';
import { Fault } from '@lakegate/health';
import { Skipped } from './checks.js';
import { ask, type Target } from './http.js';

const SETTING = 'CONSOLE_CLIENT_ID';
const PROVIDER = { subject: 'The identity provider', setting: 'OIDC_ISSUER' };

/** What a provider sends back, by OpenID Connect, where it would have shown its form. */
const WOULD_ASK = /^(login|interaction|consent|account_selection)_required$/;

const randomText = (): string => randomBytes(32).toString('base64url');

/** Redeems a code that was never issued. A provider objects to the code only once it has accepted the client. */
export async function checkConsoleClient(tokenUrl: string, clientId: string): Promise<string> {
  const form = { grant_type: 'authorization_code', client_id: clientId, code: 'doctor', code_verifier: randomText() };
  const { status, body } = await ask<{ error?: string }>({ ...PROVIDER, url: tokenUrl }, '', { form });
  if (status >= 500) throw new Skipped('Needs the identity provider.');
  if (status !== 401 && !/^(invalid|unauthorized)_client$/.test(body?.error ?? ''))
    return `The provider takes ${shown(clientId)} without a secret.`;
  const cause = `The provider has no public client ${shown(clientId)}, so nobody can sign in to the console.`;
  throw new Fault([SETTING], `${cause} Make it, without a secret and with the standard flow, or name yours.`);
}

/** Begins a sign-in as a browser at that address would, but asks the provider to show no form. */
export async function checkConsoleAt(url: string): Promise<string> {
  const gateway = { subject: 'The gateway', setting: 'LAKEGATE_URL', url };
  const provider = await find<{ issuer: string; clientId: string } | null>(gateway, '/api/v1/sign-in', 'provider');
  if (!provider) return 'People sign in by a link, which lakegate console prints.';
  const { issuer, clientId } = provider;
  const discovery = '/.well-known/openid-configuration';
  const start = new URL(await find<string>({ ...PROVIDER, url: issuer }, discovery, 'authorization_endpoint'));
  const redirectUri = `${new URL(url).origin}/`;
  await checkConsoleClient(`${redirectUri}iceberg/v1/oauth/tokens`, clientId);

  const request = {
    client_id: clientId,
    redirect_uri: redirectUri,
    response_type: 'code',
    scope: 'openid',
    prompt: 'none',
    code_challenge: randomText(),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(request)) start.searchParams.set(name, value);
  const { status, headers } = await ask({ ...PROVIDER, url: start.href }, '');
  if (status >= 400 && status < 500) {
    const fix = 'Add that redirect URI, or set LAKEGATE_URL to the address at which people open the console.';
    throw new Fault([SETTING], `The provider does not let ${shown(clientId)} return to ${redirectUri}. ${fix}`);
  }
  const back = headers.get('location');
  if (!back?.startsWith(redirectUri))
    throw new Skipped(`The provider answers ${status}, which only a browser can judge.`);
  const error = new URL(back).searchParams.get('error') ?? '';
  if (WOULD_ASK.test(error)) return `The provider would sign people in at ${redirectUri}.`;
  throw new Fault(
    [SETTING],
    `The provider refuses the sign-in (${error}). Allow ${shown(clientId)} the standard flow.`,
  );
}

/** A machine that only loads data may well have no way to the provider, so that is no fault. */
async function find<Value>(target: Target, path: string, key: string): Promise<Value> {
  const answer = await ask<Record<string, Value>>(target, path).catch(() => undefined);
  const value = answer?.body?.[key];
  if (value === undefined) throw new Skipped(`${target.subject} does not tell this machine how to sign in.`);
  return value;
}
