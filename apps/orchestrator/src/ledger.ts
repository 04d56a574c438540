import {
  warehouseOf,
  type LogRequest,
  type PipelineRun,
  type RunLog,
  type RunsRequest,
  type RunSummary,
  type Space,
  type TaskRun,
} from '@lakegate/events';
import { Awaited } from '@lakegate/service';
import { Injectable, NotFoundException } from '@nestjs/common';
import { DataSource } from 'typeorm';

const LOG_PIECES_PER_PAGE = 100;

const iso = (column: string): string => `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
const TIMES = `${iso('started_at')} AS "startedAt", ${iso('ended_at')} AS "endedAt"`;
const SUMMARY = `id, pipeline, state, cause, user_name AS "userName", cancelled_by AS "cancelledBy",
  ${iso('date')} AS date, ${iso('created_at')} AS "createdAt", ${TIMES}`;

/** Reads the record of runs. The `Scheduler` writes it. */
@Injectable()
export class Ledger {
  private readonly endings = new Awaited<boolean>((hasEnded) => hasEnded);

  constructor(private readonly database: DataSource) {}

  async find(space: Space, id: string): Promise<PipelineRun | undefined> {
    const run = await this.summary(space, id);
    return run && { ...run, tasks: await this.tasks(id) };
  }

  async get(space: Space, id: string, waitSeconds = 0): Promise<PipelineRun> {
    if (waitSeconds > 0)
      await this.endings.wait(id, waitSeconds, async () => (await this.summary(space, id))?.endedAt !== null);
    const run = await this.find(space, id);
    if (!run) throw new NotFoundException(`${warehouseOf(space)} has no run ${id}.`);
    return run;
  }

  announceEnd(id: string): void {
    this.endings.announce(id, true);
  }

  tasks(run: string): Promise<TaskRun[]> {
    return this.database.query(
      `SELECT id, type, after, state, attempt, ${TIMES}, ${iso('retry_at')} AS "retryAt", message FROM orchestrator.tasks WHERE run = $1 ORDER BY position`,
      [run],
    );
  }

  latest(space: Space, { pipeline, before, limit }: RunsRequest): Promise<RunSummary[]> {
    return this.database.query(
      `SELECT ${SUMMARY} FROM orchestrator.runs WHERE warehouse = $1 AND ($2::text IS NULL OR pipeline = $2)
         AND ($3::uuid IS NULL OR position < (SELECT position FROM orchestrator.runs WHERE id = $3 AND warehouse = $1))
       ORDER BY position DESC LIMIT $4`,
      [warehouseOf(space), pipeline, before, limit],
    );
  }

  lastOfEach(space: Space, pipelines: string[]): Promise<RunSummary[]> {
    return this.database.query(
      `SELECT last.* FROM unnest($2::text[]) AS name,
         LATERAL (SELECT ${SUMMARY} FROM orchestrator.runs WHERE warehouse = $1 AND pipeline = name ORDER BY position DESC LIMIT 1) last`,
      [warehouseOf(space), pipelines],
    );
  }

  async log(space: Space, id: string, { task, after }: LogRequest): Promise<RunLog> {
    if (!(await this.summary(space, id))) throw new NotFoundException(`${warehouseOf(space)} has no run ${id}.`);
    const rows = await this.database.query<(RunLog['pieces'][number] & { position: number })[]>(
      `SELECT position, task, attempt, text FROM orchestrator.logs WHERE run = $1 AND position > $2::bigint AND ($3::text IS NULL OR task = $3)
       ORDER BY position LIMIT ${LOG_PIECES_PER_PAGE}`,
      [id, after, task],
    );
    return {
      pieces: rows.map(({ task, attempt, text }) => ({ task, attempt, text })),
      next: rows.at(-1)?.position ?? after,
    };
  }

  private async summary(space: Space, id: string): Promise<RunSummary | undefined> {
    const sql = `SELECT ${SUMMARY} FROM orchestrator.runs WHERE id = $1 AND warehouse = $2`;
    return (await this.database.query<RunSummary[]>(sql, [id, warehouseOf(space)]))[0];
  }
}
