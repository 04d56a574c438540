import { Access, CurrentSpace } from '@lakegate/auth';
import {
  ingestionsRequest,
  ingestionStatus,
  reportSchema,
  waitRequest,
  type WaitRequest,
  type IngestionsRequest,
  type IngestionStatus,
  type Report,
  type Space,
} from '@lakegate/events';
import { Layout, Storage, WorkArea } from '@lakegate/storage';
import { Get, NotFoundException, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { Audit, auditRow, type AuditRow } from './audit.js';
import { Ingestions } from './ingestions.js';
import { IngestionId, SpaceRoutes } from './routes.js';

@SpaceRoutes('')
@Access('user')
export class IngestionsController {
  constructor(
    private readonly ingestions: Ingestions,
    private readonly audit: Audit,
    private readonly storage: Storage,
    private readonly layout: Layout,
  ) {}

  @Get('ingestions')
  @ApiOperation({ summary: 'The latest ingestions' })
  @ApiOkResponse({ standardSchema: z.array(ingestionStatus) })
  list(
    @CurrentSpace() space: Space,
    @Query({ schema: ingestionsRequest }) request: IngestionsRequest,
  ): Promise<IngestionStatus[]> {
    return this.ingestions.latest(space, request);
  }

  @Get('ingestions/:id')
  @ApiOperation({ summary: 'An ingestion’s state and result' })
  @ApiOkResponse({ standardSchema: ingestionStatus })
  get(
    @CurrentSpace() space: Space,
    @IngestionId() id: string,
    @Query({ schema: waitRequest }) { wait }: WaitRequest,
  ): Promise<IngestionStatus> {
    return this.ingestions.get(space, id, wait);
  }

  @Get('ingestions/:id/report')
  @ApiOperation({ summary: 'An ingestion’s tables, types and findings' })
  @ApiOkResponse({ standardSchema: reportSchema })
  async report(@CurrentSpace() space: Space, @IngestionId() id: string): Promise<Report> {
    const report = await new WorkArea(this.storage, this.layout, await this.ingestions.get(space, id)).report.find();
    if (!report) throw new NotFoundException('This ingestion has no report: its rows were not read.');
    return report;
  }

  @Get('audit')
  @ApiOperation({ summary: 'The space’s rows of ingestion_audit' })
  @ApiOkResponse({ standardSchema: z.array(auditRow) })
  auditRows(@CurrentSpace() space: Space): Promise<AuditRow[]> {
    return this.audit.rowsOf(space);
  }
}
