import { InputError } from '@lakegate/errors';
import { ErrorFilter, Log } from '@lakegate/service';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** Every body has a `message`, and invalid input is answered with 401. */
@Catch()
export class RunApiFilter implements ExceptionFilter {
  private readonly usual: ErrorFilter;

  constructor(log: Log) {
    this.usual = new ErrorFilter(log.logger);
  }

  catch(exception: unknown, host: ArgumentsHost): void {
    const { code, message } = this.usual.describe(exception);
    void host
      .switchToHttp()
      .getResponse<FastifyReply>()
      .status(exception instanceof InputError ? 401 : code)
      .send({ message });
  }
}
