import { randomUUID } from 'node:crypto';
import { Access, Caller, CurrentCaller, CurrentSpace } from '@lakegate/auth';
import { InputError, listed, shown } from '@lakegate/errors';
import {
  logRequest,
  runRequest,
  runsRequest,
  waitRequest,
  warehouseOf,
  type LogRequest,
  type PipelineList,
  type PipelineRun,
  type PipelineSummary,
  type RunLog,
  type RunRequest,
  type RunsRequest,
  type RunSummary,
  type Space,
  type WaitRequest,
} from '@lakegate/events';
import { nextSlot, triggerText, type Pipeline } from '@lakegate/pipelines';
import {
  Body,
  ConflictException,
  Controller,
  Get,
  HttpCode,
  NotFoundException,
  Param,
  Post,
  Query,
} from '@nestjs/common';
import { DateTime } from 'luxon';
import { z } from 'zod';
import { CurrentDefinitions } from './current-definitions.js';
import { Ledger } from './ledger.js';
import { Scheduler } from './scheduler.js';

const RunId = (): ParameterDecorator => Param('id', { schema: z.uuid().toLowerCase() });

/** A task acts with a trustee's rights and its log may show anything, so readers see only states. */
@Controller('api/v1/spaces/:organization/:space')
export class PipelinesController {
  constructor(
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
    private readonly ledger: Ledger,
  ) {}

  @Get('pipelines')
  @Access('user')
  async pipelines(@CurrentSpace() space: Space, @CurrentCaller() caller: Caller): Promise<PipelineList> {
    await this.definitions.refresh();
    const pipelines = this.definitions.of(space);
    const lastRuns = await this.ledger.lastOfEach(
      space,
      pipelines.map(({ id }) => id),
    );
    return {
      pipelines: pipelines.map((one) =>
        summaryOf(
          one,
          lastRuns.find(({ pipeline }) => pipeline === one.id),
        ),
      ),
      problems: this.problemsFor(caller, space),
    };
  }

  @Post('pipelines/:pipeline/runs')
  @HttpCode(202)
  @Access('trustee')
  async start(
    @CurrentSpace() space: Space,
    @CurrentCaller() caller: Caller,
    @Param('pipeline') name: string,
    @Body({ schema: runRequest.default({}) }) { id = randomUUID(), date, params = {}, retries }: RunRequest,
  ): Promise<PipelineRun> {
    await this.definitions.refresh();
    const pipeline = this.definitions.of(space).find((one) => one.id === name);
    if (!pipeline) {
      const faults = this.problemsFor(caller, space).map(({ message }) => `\n${message}`);
      throw new NotFoundException(
        `${warehouseOf(space)} has no working pipeline ${shown(name)}. lakegate pipeline list shows them.${faults.slice(0, 20).join('')}`,
      );
    }
    const unknown = Object.keys(params).find((param) => !Object.hasOwn(pipeline.params, param));
    if (unknown !== undefined)
      throw InputError.of(
        'param',
        `${name} has no parameter ${shown(unknown)}. It has ${listed(Object.keys(pipeline.params)) || 'none'}.`,
      );
    const moment = date === undefined ? undefined : DateTime.fromISO(date, { zone: pipeline.timeZone });
    if (moment && !(moment.year >= 1900 && moment.year < 9999))
      throw InputError.of('date', 'A run’s date lies between the years 1900 and 9998.');
    await this.scheduler.commit(space, (turn) =>
      turn.start(pipeline, {
        id,
        cause: 'request',
        userName: caller.userName,
        date: moment?.toJSDate(),
        params,
        retries,
      }),
    );
    const run = await this.ledger.find(space, id);
    if (run?.pipeline !== name) throw new ConflictException('That id belongs to another run. Send a fresh one.');
    return run;
  }

  @Get('pipeline-runs')
  @Access('user')
  runs(@CurrentSpace() space: Space, @Query({ schema: runsRequest }) request: RunsRequest): Promise<RunSummary[]> {
    return this.ledger.latest(space, request);
  }

  @Get('pipeline-runs/:id')
  @Access('user')
  run(
    @CurrentSpace() space: Space,
    @RunId() id: string,
    @Query({ schema: waitRequest }) { wait }: WaitRequest,
  ): Promise<PipelineRun> {
    return this.ledger.get(space, id, wait);
  }

  @Post('pipeline-runs/:id/cancel')
  @HttpCode(200)
  @Access('trustee')
  async cancel(
    @CurrentSpace() space: Space,
    @CurrentCaller() caller: Caller,
    @RunId() id: string,
  ): Promise<PipelineRun> {
    await this.scheduler.commit(space, (turn) => turn.cancel(id, caller.userName));
    return this.ledger.get(space, id);
  }

  @Get('pipeline-runs/:id/log')
  @Access('trustee')
  log(
    @CurrentSpace() space: Space,
    @RunId() id: string,
    @Query({ schema: logRequest }) request: LogRequest,
  ): Promise<RunLog> {
    return this.ledger.log(space, id, request);
  }

  /** A file that cannot be read has no space. */
  private problemsFor(caller: Caller, space: Space): PipelineList['problems'] {
    const { problems, settings } = this.definitions.latest;
    return warehouseOf(space) === warehouseOf(settings.PIPELINES_SPACE) && caller.has('trustee', space) ? problems : [];
  }
}

function summaryOf(
  { id, file, description, schedules, timeZone, trigger, params, tasks }: Pipeline,
  lastRun?: RunSummary,
): PipelineSummary {
  const slots = schedules.flatMap((schedule) => nextSlot(schedule, timeZone, new Date())?.toISOString() ?? []);
  return {
    ...{
      id,
      timeZone,
      file: file ?? null,
      description: description ?? null,
      params: Object.keys(params),
      lastRun: lastRun ?? null,
    },
    schedules: schedules.map(({ cron }) => cron),
    nextRunAt: slots.sort()[0] ?? null,
    trigger: trigger ? triggerText(trigger) : null,
    tasks: tasks.map(({ id, type, after }) => ({ id, type, after })),
  };
}
