import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { pipeline } from 'node:stream';
import { BadGatewayException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { jsonTextOf } from './http-app.js';

/** Passes a request on with the caller's own credentials, and streams the answer back. `path` is never part of the host. */
export async function forward(
  request: FastifyRequest,
  reply: FastifyReply,
  target: string,
  path?: string,
  otherCredentials: string[] = [],
): Promise<void> {
  const { method, headers, raw } = request;
  const json = jsonTextOf(request);
  const parsed = json === undefined ? undefined : Buffer.from(json);
  const passed = {
    ...Object.fromEntries(['authorization', ...otherCredentials].map((name) => [name, headers[name]])),
    'content-type': headers['content-type'],
    'content-length': parsed?.length ?? headers['content-length'],
  };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      method,
      ...(path && { path }),
      headers: Object.fromEntries(Object.entries(passed).filter(([, value]) => value !== undefined)),
    };
    const onward = (target.startsWith('https:') ? httpsRequest : httpRequest)(target, options, resolve).on(
      'error',
      (error) => reject(asAnswer(error)),
    );
    if (parsed || raw.readableEnded) onward.end(parsed);
    else pipeline(raw, onward, () => undefined);
  });
  reply.hijack();
  reply.raw.writeHead(answer.statusCode!, answer.headers);
  pipeline(answer, reply.raw, () => undefined);
}

/** Older Iceberg clients take a 503 for a refusal, and delete the files of a commit that may stand. */
function asAnswer(error: NodeJS.ErrnoException): Error {
  if (!['ECONNRESET', 'EPIPE', 'ETIMEDOUT'].includes(error.code!) || error.syscall === 'connect') return error;
  return new BadGatewayException('The service broke off its answer, so the request may have taken effect.');
}
