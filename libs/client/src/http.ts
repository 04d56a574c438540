import { request as httpRequest, type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { codeOf } from '@lakegate/errors';
import { ApiError } from './api-error.js';

export interface SendOptions {
  /** Replaces the trusted certificates. */
  ca?: Buffer;
  /** How long no byte may pass either way. Without it, there is no limit. */
  silenceSeconds?: number;
  /** Is asked after each such silence. While it answers within as long, the server counts as busy, not frozen. */
  healthUrl?: string;
}

/** Node's own client: it loads at once, and sends a file faster than `fetch` does. */
export async function send(
  method: string,
  url: string,
  headers: OutgoingHttpHeaders,
  body?: string | Readable,
  options: SendOptions = {},
): Promise<IncomingMessage> {
  const { origin, protocol } = new URL(url);
  const request = protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { method, headers, ...(options.ca && { ca: options.ca }) }, resolve);
    limitSilence(outgoing.on('error', reject), origin, options);
    if (typeof body !== 'object') return void outgoing.end(body);
    pipeline(body, outgoing, (error) => error && reject(error));
  });
  const status = response.statusCode!;
  if (status < 300) return response;
  throw ApiError.of(status, await text(response), origin);
}

/** A frozen process keeps its connections open, and a dead link may never say so. */
function limitSilence(outgoing: ClientRequest, origin: string, { ca, silenceSeconds, healthUrl }: SendOptions): void {
  if (!silenceSeconds) return;
  let response: IncomingMessage | undefined;
  outgoing.once('response', (answer) => (response = answer));
  outgoing.once('socket', (socket) => {
    const traffic = (): number => socket.bytesRead + socket.bytesWritten;
    const judge = async (): Promise<void> => {
      const before = traffic();
      const isBusy = healthUrl !== undefined && (await answers(healthUrl, { ca, silenceSeconds }));
      if (outgoing.destroyed || response?.complete) return;
      if (isBusy || traffic() > before) return void socket.setTimeout(silenceSeconds * 1000);
      const also = healthUrl ? ', and does not answer a health check' : '';
      const message = `${origin} has been silent for ${silenceSeconds} s${also}.`;
      (response ?? outgoing).destroy(Object.assign(new Error(message), { code: 'ETIMEDOUT' }));
    };
    const onSilence = (): void => void judge();
    socket.setTimeout(silenceSeconds * 1000).on('timeout', onSilence);
    outgoing.once('close', () => socket.off('timeout', onSilence));
  });
}

/** A refusal is an answer too: a server that is stopping takes no new connection, but ends its requests. */
function answers(url: string, options: SendOptions): Promise<boolean> {
  return send('GET', url, {}, undefined, options).then(
    (response) => Boolean(response.resume()),
    (error: unknown) => codeOf(error) !== 'ETIMEDOUT',
  );
}
