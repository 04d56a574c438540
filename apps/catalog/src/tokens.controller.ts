import type { Readable } from 'node:stream';
import { Access, Identity } from '@lakegate/auth';
import { isTransient } from '@lakegate/errors';
import { Controller, PayloadTooLargeException, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';

const EXCHANGE = 'urn:ietf:params:oauth:grant-type:token-exchange';
const ACCESS_TOKEN = 'urn:ietf:params:oauth:token-type:access_token';
const LARGEST_FORM_BYTES = 64 << 10;

interface Answer {
  status: number;
  body: Record<string, unknown>;
}

const UNAVAILABLE: Answer = {
  status: 502,
  body: { error: 'temporarily_unavailable', error_description: 'The identity provider does not answer. Try again.' },
};

/** This route fails in OAuth's error model, not in the catalog's. */
function unavailable(error: unknown): Answer {
  if (isTransient(error)) return UNAVAILABLE;
  throw error;
}

/**
 * Iceberg clients ask the catalog for tokens; it has none of its own, and asks the identity provider. Java clients
 * renew a token by a kind of exchange that no provider takes as it comes.
 */
@Controller('iceberg/v1/oauth/tokens')
export class TokensController {
  constructor(private readonly identity: Identity) {}

  @Post()
  @Access('public')
  async token(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const { status, body } = await this.answer(await formOf(request.raw), request.headers.authorization).catch(
      unavailable,
    );
    // Java clients fail on an empty scope, and old ones cannot renew a token whose type they were not told.
    const typed = status === 200 ? { issued_token_type: ACCESS_TOKEN, ...body, scope: body.scope || undefined } : body;
    await reply.status(status).header('cache-control', 'no-store').send(typed);
  }

  private answer(form: URLSearchParams, authorization: string | undefined): Promise<Answer> {
    // Java's signer asks for a scope of its own, which providers do not know. It needs the same roles as the rest.
    if (form.get('scope') === 'sign') form.set('scope', 'catalog');
    if (form.get('grant_type') !== EXCHANGE) return this.ask(form, authorization);
    const [scheme, value = ''] = authorization?.split(' ') ?? [];
    if (scheme === 'Bearer' && value === form.get('subject_token')) return this.renew(value);
    if (scheme !== 'Basic' || form.has('requested_subject')) return this.ask(form, authorization);

    // The token has expired, and the client shows its secret instead.
    const [client_id = '', ...secret] = Buffer.from(value, 'base64').toString().split(':');
    const grant = { grant_type: 'client_credentials', client_id, client_secret: secret.join(':') };
    return this.ask(new URLSearchParams({ ...grant, ...(form.has('scope') && { scope: form.get('scope')! }) }));
  }

  private async renew(token: string): Promise<Answer> {
    const renewed = await this.identity.renew(token);
    if (renewed) return { status: 200, body: { ...renewed, token_type: 'Bearer' } };
    const error_description = 'This token cannot be renewed. Set token-exchange-enabled=false in the client.';
    return { status: 400, body: { error: 'invalid_grant', error_description } };
  }

  private async ask(form: URLSearchParams, authorization?: string): Promise<Answer> {
    const headers = authorization ? { authorization } : undefined;
    const response = await fetch(await this.identity.tokenEndpoint(), { method: 'POST', headers, body: form });
    const body = (await response.json().catch(() => undefined)) as Answer['body'] | undefined;
    return body ? { status: response.status, body } : UNAVAILABLE;
  }
}

async function formOf(stream: Readable): Promise<URLSearchParams> {
  let text = '';
  for await (const chunk of stream.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    if ((text += chunk as string).length > LARGEST_FORM_BYTES)
      throw new PayloadTooLargeException('The form is too large.');
  }
  return new URLSearchParams(text);
}
