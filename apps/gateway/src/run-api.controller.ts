import { Access } from '@lakegate/auth';
import { forward } from '@lakegate/service';
import { All, Controller, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { GatewaySettings } from './gateway-settings.js';

/** The replaced run framework's paths. The orchestrator checks the caller, since those have a key and statuses of their own. */
@Controller()
@ApiExcludeController()
export class RunApiController {
  constructor(private readonly settings: GatewaySettings) {}

  @All(['api', 'health', 'apikey', 'opr/shutdown', 'api/ai/*'])
  @Access('public')
  pass(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return forward(request, reply, this.settings.ORCHESTRATOR_URL, request.url.replace(/\/(?=$|\?)/, ''), ['apikey']);
  }
}
