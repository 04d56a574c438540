import { AccessGuard } from '@lakegate/auth';
import { isDeeperThan } from '@lakegate/errors';
import { parseExactJson, stringifyExactJson } from '@lakegate/events';
import { BadRequestException, StandardSchemaValidationPipe, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { ErrorFilter } from './error.filter.js';
import type { Log } from './logger.js';

const LARGEST_JSON_BODY = 16 << 20;
// An Iceberg schema takes three levels for each of a column's.
const DEEPEST_JSON_BODY = 500;

const jsonTexts = new WeakMap<FastifyRequest, string>();

/** A JSON body as it was sent, with every digit of its numbers. */
export function jsonTextOf(request: FastifyRequest): string | undefined {
  return jsonTexts.get(request);
}

/** A Nest application with the request handling that every service shares. */
export async function createHttpApp(module: DynamicModule, log: Log): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({ bodyLimit: LARGEST_JSON_BODY, routerOptions: { maxParamLength: 2000 } });
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    logger: log,
    bodyParser: false,
    abortOnError: false,
  });

  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('application/json', { parseAs: 'string' }, (request, body, done) => {
    try {
      if (body) jsonTexts.set(request, body as string);
      done(null, body ? parseBody(body as string) : undefined);
    } catch (error) {
      done(error as Error);
    }
  });
  // Any other body stays a stream for its route to read.
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  fastify.setReplySerializer(stringifyExactJson);

  app.useGlobalGuards(app.get(AccessGuard));
  app.useGlobalPipes(new StandardSchemaValidationPipe());
  app.useGlobalFilters(new ErrorFilter(log.logger));
  return app;
}

function parseBody(text: string): unknown {
  try {
    const body = parseExactJson(text);
    if (!isDeeperThan(DEEPEST_JSON_BODY, body)) return body;
  } catch (error) {
    if (!(error instanceof RangeError)) throw new BadRequestException('The body is not valid JSON.');
  }
  throw new BadRequestException(`The body nests more than ${DEEPEST_JSON_BODY} levels. Flatten it.`);
}
