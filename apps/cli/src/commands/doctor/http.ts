import { Fault, unreachable } from '@lakegate/health';
import { CHECK_MILLISECONDS } from './checks.js';

export interface Target {
  subject: string;
  setting: string;
  url: string;
}

/** One request, whose redirect is never followed. The body is undefined unless it is JSON. */
export async function ask<Body>(
  { subject, setting, url }: Target,
  path: string,
  { token, json, form }: { token?: string; json?: object; form?: Record<string, string> } = {},
): Promise<{ status: number; headers: Headers; body?: Body }> {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Fault([setting], 'This is no address. Write http:// or https://, then the host.');
  }
  const response = await fetch(path ? url.replace(/\/+$/, '') + path : url, {
    method: (json ?? form) ? 'POST' : 'GET',
    body: form ? new URLSearchParams(form) : json && JSON.stringify(json),
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { 'content-type': 'application/json' }),
    },
    redirect: 'manual',
    signal: AbortSignal.timeout(CHECK_MILLISECONDS),
  }).catch((error: unknown) => {
    throw unreachable(subject, setting, error);
  });
  const { status, headers } = response;
  return { status, headers, body: (await response.json().catch(() => undefined)) as Body | undefined };
}
