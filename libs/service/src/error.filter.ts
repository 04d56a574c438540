import { randomUUID } from 'node:crypto';
import { codeOf, InputError, isTransient, messageOf } from '@lakegate/errors';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';

// The last is PostgreSQL's code.
const DISK_FULL: unknown[] = ['ENOSPC', 'EDQUOT', '53100'];

interface ErrorModel {
  code: number;
  type: string;
  message: string;
}

/** Answers every failure in the error model of the Iceberg REST protocol, so that all routes share one. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(exception: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (reply.raw.headersSent) return void reply.raw.destroy();
    const error = this.describe(exception);
    if (error.code === 401) void reply.header('www-authenticate', 'Bearer');
    if (error.code === 429) void reply.header('retry-after', '5');
    void reply.status(error.code).type('application/json').send({ error });
  }

  describe(err: unknown): ErrorModel {
    if (err instanceof InputError) return { code: 400, type: 'BadRequestException', message: err.message };
    if (err instanceof HttpException) {
      const { message = err.message } = err.getResponse() as { message?: string | string[] };
      return { code: err.getStatus(), type: err.name, message: [message].flat().join('; ') };
    }
    // Fastify's own refusals, such as a body that is too large.
    const { statusCode = 500 } = err as { statusCode?: number };
    if (statusCode < 500) return { code: statusCode, type: 'BadRequestException', message: messageOf(err) };

    const errorId = randomUUID();
    this.logger.error({ err, errorId }, 'request failed');
    if (DISK_FULL.includes(codeOf(err))) {
      const message = `The server's disk is full. Free some space there, and try again (${errorId}).`;
      return { code: 503, type: 'ServiceUnavailableException', message };
    }
    return isTransient(err)
      ? { code: 503, type: 'ServiceUnavailableException', message: `A dependency is down; try again (${errorId}).` }
      : { code: 500, type: 'InternalServerError', message: `Unexpected error; the log has it under ${errorId}.` };
  }
}
