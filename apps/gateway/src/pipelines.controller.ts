import { Access } from '@lakegate/auth';
import {
  logRequest,
  pipelineList,
  pipelineRun,
  runLog,
  runRequest,
  runsRequest,
  runSummary,
  waitRequest,
} from '@lakegate/events';
import { forward } from '@lakegate/service';
import { Body, Get, HttpCode, Post, Query, Req, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiParam, ApiResponse } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { GatewaySettings } from './gateway-settings.js';
import { SpaceRoutes } from './routes.js';

const RUN = { name: 'id', type: String, format: 'uuid' };

/** Documents these routes; the orchestrator answers them. */
@SpaceRoutes('')
export class PipelinesController {
  constructor(private readonly settings: GatewaySettings) {}

  @Get('pipelines')
  @Access('user')
  @ApiOperation({ summary: 'The space’s pipelines, each with its tasks and its last run' })
  @ApiOkResponse({ standardSchema: pipelineList })
  pipelines(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.pass(request, reply);
  }

  @Post('pipelines/:pipeline/runs')
  @HttpCode(202)
  @Access('trustee')
  @ApiParam({ name: 'pipeline', type: String })
  @ApiOperation({ summary: 'Start a run' })
  @ApiResponse({ status: 202, standardSchema: pipelineRun })
  start(
    @Body({ schema: runRequest.optional() }) _body: unknown,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.pass(request, reply);
  }

  @Get('pipeline-runs')
  @Access('user')
  @ApiOperation({ summary: 'The latest runs' })
  @ApiOkResponse({ standardSchema: z.array(runSummary) })
  runs(
    @Query({ schema: runsRequest }) _query: unknown,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.pass(request, reply);
  }

  @Get('pipeline-runs/:id')
  @Access('user')
  @ApiParam(RUN)
  @ApiOperation({ summary: 'A run, with its tasks’ states' })
  @ApiOkResponse({ standardSchema: pipelineRun })
  run(
    @Query({ schema: waitRequest }) _query: unknown,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.pass(request, reply);
  }

  @Post('pipeline-runs/:id/cancel')
  @HttpCode(200)
  @Access('trustee')
  @ApiParam(RUN)
  @ApiOperation({ summary: 'Stop a run’s tasks' })
  @ApiOkResponse({ standardSchema: pipelineRun })
  cancel(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.pass(request, reply);
  }

  @Get('pipeline-runs/:id/log')
  @Access('trustee')
  @ApiParam(RUN)
  @ApiOperation({ summary: 'A page of the output of a run’s tasks' })
  @ApiOkResponse({ standardSchema: runLog })
  log(
    @Query({ schema: logRequest }) _query: unknown,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.pass(request, reply);
  }

  private pass(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    return forward(request, reply, this.settings.ORCHESTRATOR_URL, request.url);
  }
}
