// Who is signed in: through an OIDC provider or, embedded, by a one-time link.
import { ApiError } from '@lakegate/client/api-error';
import type { paths } from '@lakegate/client/openapi';
import type { UserManager } from 'oidc-client-ts';
import createClient from 'openapi-fetch';

const TOKEN_PATH = '/iceberg/v1/oauth/tokens';
const LINK_TOKEN = 'lakegate.token';
const REFUSED = 'lakegate.refused';

export interface Session {
  isSignedIn: boolean;
  /** Absent where people sign in by a link. */
  signIn?: () => Promise<void>;
  problem?: string;
}

let provider: UserManager | undefined;
let renewal: Promise<unknown> | undefined;

export async function openSession(): Promise<Session> {
  const { data } = await createClient<paths>().GET('/api/v1/sign-in');
  if (!data) throw new Error('The server does not say how to sign in.');
  if (data.provider) provider = await providerOf(data.provider);
  const problem = await (provider ? finishSignIn(provider) : redeemLink()).then(
    () => sessionStorage.getItem(REFUSED) ?? undefined,
    (error: Error) => error.message,
  );
  sessionStorage.removeItem(REFUSED);
  const signIn = provider && ((): Promise<void> => provider!.signinRedirect({ state: location.hash }));
  return { isSignedIn: Boolean(await accessToken()), signIn, problem };
}

async function providerOf({ issuer, clientId }: { issuer: string; clientId: string }): Promise<UserManager> {
  const { UserManager } = await import('oidc-client-ts');
  return new UserManager({
    authority: issuer,
    client_id: clientId,
    automaticSilentRenew: false,
    redirect_uri: `${location.origin}/`,
    post_logout_redirect_uri: `${location.origin}/`,
    // The gateway passes it on, wherever the provider has it.
    metadataSeed: { token_endpoint: location.origin + TOKEN_PATH },
  });
}

async function finishSignIn(manager: UserManager): Promise<void> {
  const { href, search } = location;
  if (!new URLSearchParams(search).has('state')) return;
  history.replaceState(null, '', '/');
  history.replaceState(null, '', `/${(await manager.signinRedirectCallback(href)).state as string}`);
}

async function redeemLink(): Promise<void> {
  const code = /^#link=(.+)/.exec(location.hash)?.[1];
  if (!code) return;
  history.replaceState(null, '', '/');
  const body = new URLSearchParams({ grant_type: 'urn:lakegate:sign-in', client_id: 'lakegate-console', code });
  const response = await fetch(TOKEN_PATH, { method: 'POST', body });
  if (!response.ok) throw ApiError.of(response.status, await response.text());
  localStorage.setItem(LINK_TOKEN, ((await response.json()) as { access_token: string }).access_token);
}

export async function accessToken(): Promise<string | undefined> {
  if (!provider) return localStorage.getItem(LINK_TOKEN) ?? undefined;
  const user = await provider.getUser();
  if (!user?.refresh_token || user.expires_in! > 30) return user?.access_token;
  // Requests share one renewal, since a refresh token may work only once. If it fails, the server refuses the old token.
  await (renewal ??= provider
    .signinSilent()
    .catch(String)
    .finally(() => (renewal = undefined)));
  return (await provider.getUser())?.access_token;
}

/** Back to the sign-in page, which then leads to the page that was open. */
async function forgetSession(): Promise<void> {
  localStorage.removeItem(LINK_TOKEN);
  await provider?.removeUser();
  location.reload();
}

/** Signing in again does not help against a fault in the provider's set-up, so the sign-in page has to say so. */
export async function forgetRefusedSession(): Promise<void> {
  if ((await provider?.getUser())?.expired === false) {
    const fix = 'Its operator must give the console’s client the audience that OIDC_AUDIENCE names.';
    sessionStorage.setItem(REFUSED, `The identity provider signed you in, but Lakegate refuses its token. ${fix}`);
  }
  await forgetSession();
}

export function signOut(): Promise<void> {
  // The next user of this tab must not find the queries of this one.
  for (const key of Object.keys(sessionStorage)) if (key.startsWith('lakegate.sql')) sessionStorage.removeItem(key);
  return provider ? provider.signoutRedirect().catch(forgetSession) : forgetSession();
}
