import { Access } from '@lakegate/auth';
import { InputError } from '@lakegate/errors';
import type { PipelineRun } from '@lakegate/events';
import { PIPELINE_DEFAULTS, PipelineSettings } from '@lakegate/pipelines';
import {
  dependenciesOf,
  jobOfForm,
  jobOfPayload,
  processIdOf,
  ProcessRow,
  reportOf,
  RunsDatabase,
  withControl,
  type RequestedJob,
} from '@lakegate/run-framework';
import { jsonTextOf } from '@lakegate/service';
import {
  Controller,
  Delete,
  Get,
  GoneException,
  NotFoundException,
  Param,
  Post,
  Put,
  Req,
  Res,
  UseFilters,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { v5 as uuidOf } from 'uuid';
import { CurrentDefinitions } from '../current-definitions.js';
import { Ledger } from '../ledger.js';
import { Scheduler } from '../scheduler.js';
import { formOf } from './form.js';
import { RunApiFilter } from './run-api.filter.js';
import { RunApiGuard } from './run-api.guard.js';

interface Answer {
  message: string;
  [more: string]: unknown;
}

const runIdOf = (processId: string): string => uuidOf(processId, uuidOf.URL);

/** The replaced run framework's routes, as a door onto the scheduler. Each checks its caller by itself. */
@Controller()
@Access('public')
@UseFilters(RunApiFilter)
export class RunApiController {
  private lastMoment = 0;

  constructor(
    private readonly guard: RunApiGuard,
    private readonly settings: PipelineSettings,
    private readonly definitions: CurrentDefinitions,
    private readonly scheduler: Scheduler,
    private readonly ledger: Ledger,
    private readonly database: RunsDatabase,
  ) {}

  @Get(['api', 'health', 'api/ai/run'])
  alive(): Answer {
    return { message: 'Success: The run API is up.' };
  }

  @Get('apikey')
  async testKey(@Req() request: FastifyRequest): Promise<Answer> {
    await this.guard.admit(request, 'user');
    return { message: 'Success: The credentials are right.' };
  }

  @Get('opr/shutdown')
  async shutDown(@Req() request: FastifyRequest): Promise<never> {
    await this.guard.admit(request, 'trustee');
    throw new GoneException('No request stops Lakegate. Send its process SIGTERM; runs go on after the next start.');
  }

  @Delete('api/ai/del/*')
  async remove(@Req() request: FastifyRequest): Promise<never> {
    await this.guard.admit(request, 'trustee');
    throw InputError.of('form', 'Rows are not deleted by request. Use retention, or a process.');
  }

  @Post('api/ai/run/:module')
  async run(
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
    @Param('module') module: string,
  ): Promise<void> {
    const userName = await this.guard.admit(request, 'trustee');
    if (module !== 'data' && module !== 'setup' && module !== 'retention')
      throw new NotFoundException('The routes are data, setup and retention.');
    const { catalog } = await this.definitions.refresh();
    const { hasFailed, answer } = await this.perform(
      jobOfForm(module, await formOf(request), catalog, this.settings),
      userName,
    );
    await reply.status(hasFailed ? 401 : 200).send(answer);
  }

  @Put('api/ai/put/:name')
  async put(@Req() request: FastifyRequest, @Res() reply: FastifyReply, @Param('name') name: string): Promise<void> {
    const userName = await this.guard.admit(request, 'supplier');
    const json = jsonTextOf(request);
    if (json === undefined) throw InputError.of('form', 'Send the rows under "data", as application/json.');
    const { catalog } = await this.definitions.refresh();
    const { hasFailed, answer } = await this.perform(jobOfPayload(name, json, catalog), userName);
    await reply.status(hasFailed ? 401 : 200).send({ ...answer, status: Number(hasFailed) });
  }

  @Get('api/ai/get/opt/:id')
  async progress(@Req() request: FastifyRequest, @Param('id') id: string): Promise<Answer> {
    await this.guard.admit(request, 'user');
    const run = await this.ledger.find(this.settings.PIPELINES_SPACE, runIdOf(id));
    const framework = { ...this.definitions.latest, database: this.database };
    // A run that no request has started is known by this id only there.
    const mayBeStored = /^\d{26}$/.test(id) && framework.catalog.isUsed;
    const found = run
      ? progressOf(run)
      : mayBeStored && (await withControl(framework, (control) => new ProcessRow(control, id).read()));
    if (!found) return { message: 'Error: There is no process of this id.', logging: '', status: 1, percent: 0 };
    return { message: `The process ${['has succeeded', 'has failed', 'is running'][found.status]}.`, ...found };
  }

  @Get('api/ai/get/dpc/:name')
  async dependencies(@Req() request: FastifyRequest, @Param('name') name: string): Promise<Answer> {
    await this.guard.admit(request, 'user');
    const table = (await this.definitions.refresh()).catalog.tableByShortName(name);
    return { message: `Success: The dependencies of ${table.name}.`, status: 0, dependency: dependenciesOf(table) };
  }

  /** Requests for one table or pipeline take turns, as its watermarks need. */
  private async perform(
    { job, tasks }: RequestedJob,
    userName: string,
  ): Promise<{ hasFailed: boolean; answer: Answer }> {
    const { PIPELINES_SPACE: space, RUNS_TIME_ZONE: timeZone } = this.settings;
    const startedAt = (this.lastMoment = Math.max(Date.now() + Math.random(), this.lastMoment + 0.11));
    const process_id = processIdOf(job, startedAt, timeZone);
    const id = runIdOf(process_id);
    const pipeline = { ...PIPELINE_DEFAULTS, id: job.name.replace(/^\w+:/, ''), space, timeZone, tasks };
    await this.scheduler.commit(space, (turn) =>
      turn.start(pipeline, { id, cause: 'request', userName, params: { process_id } }),
    );
    if (job.isBackground)
      return {
        hasFailed: false,
        answer: {
          message: `Started in the background. GET /api/ai/get/opt/${process_id} tells its progress.`,
          process_id,
        },
      };

    let run: PipelineRun | undefined;
    while (!run?.endedAt) run = await this.ledger.get(space, id, 60);
    const { message, hasFailed } = reportOf(run.tasks);
    return {
      hasFailed,
      answer: { message, process_id, process_time: Math.max(Math.round(Date.now() - startedAt), 0) / 1000 },
    };
  }
}

function progressOf({ state, endedAt, tasks }: PipelineRun): { status: number; logging: string; percent: number } {
  const { message, percent } = reportOf(tasks);
  return { status: endedAt ? Number(state !== 'succeeded') : 2, logging: message, percent };
}
