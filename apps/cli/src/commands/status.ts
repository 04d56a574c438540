import { obstacleOf } from '@lakegate/client';
import { counted } from '@lakegate/errors';
import type { IngestionsRequest, IngestionStatus } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { printable, textTable } from '../text-table.js';
import { printOutcome } from './outcome.js';

type Options = CommonOptions & { json?: boolean };

const SHOWN_RUNNING = 20;

/** Exits 1 if something is stuck, so that a script can watch. */
export function status(id: string | undefined, options: Options): Promise<number> {
  return withClient(options, async (client) => {
    if (id) return printIngestion(await client.ingestion(id), options);
    const summary = await client.status();
    const { isPaused, running, stuck, lastDay } = summary;
    const ingestions = await client.ingestions({ status: stuck ? 'stuck' : 'running', limit: SHOWN_RUNNING });
    if (options.json) printJson({ ...summary, ingestions });
    else {
      console.log(`${options.org}/${options.space}${isPaused ? ' (paused)' : ''}: ${running} running, ${stuck} stuck`);
      const { succeeded, rejected, failed, deadLetters } = lastDay;
      console.log(
        `Last 24 hours: ${succeeded} succeeded, ${rejected} rejected, ${failed} failed, ${counted(deadLetters, 'dead letter')}`,
      );
      if (ingestions.length > 0) console.log(`\n${listing(ingestions)}`);
    }
    return stuck ? 1 : 0;
  });
}

export function runs(options: Options & Partial<IngestionsRequest>): Promise<void> {
  const { status, dataset, before, limit } = options;
  return withClient(options, async (client) => {
    const ingestions = await client.ingestions({ status, dataset, before, limit });
    if (options.json) printJson(ingestions);
    else console.log(listing(ingestions));
  });
}

export function commands(options: Options & { limit: number }): Promise<void> {
  return withClient(options, async (client) => {
    const results = await client.commands(options.limit);
    if (options.json) return printJson(results);
    const rows = results.map(({ at, userName = '', via, command, force, ingestion = '', outcome }) => [
      ...[at, userName, via, force ? `${command} --force` : command, ingestion, outcome],
    ]);
    console.log(textTable(['time', 'user', 'via', 'command', 'ingestion', 'outcome'], rows));
  });
}

export function deadLetters(options: Options & { limit: number }): Promise<void> {
  return withClient(options, async (client) => {
    const letters = await client.deadLetters(options.limit);
    if (options.json) return printJson(letters);
    const rows = letters.map(({ at, service, topic, subject, cause }) => [
      at,
      service,
      topic,
      subject?.ingestion ?? '',
      cause,
    ]);
    console.log(textTable(['time', 'service', 'topic', 'ingestion', 'cause'], rows));
  });
}

function printIngestion(ingestion: IngestionStatus, { json = false }: Options): number {
  const { rootDir, userName, attempt, stages, createdAt, progress, replayedAs } = ingestion;
  if (!json) {
    console.log(printable(`${rootDir}, committed by ${userName} at ${createdAt}: ${stateOf(ingestion)}`));
    if (attempt > 1) console.log(`This is attempt ${attempt}.`);
    if (replayedAs) console.log(`Its files were committed again as ${replayedAs}.`);
    if (progress) console.log(printable(`Last progress at ${progress.since}. ${obstacleOf(ingestion) ?? ''}`.trim()));
    const rows = stages.map(({ stage, outcome, at }) => [stage, outcome, seconds(createdAt, at)]);
    console.log(textTable(['stage', 'outcome', 'after seconds'], rows));
  }
  printOutcome(ingestion, undefined, { json, dryRun: false });
  return progress?.state === 'stuck' ? 1 : 0;
}

function listing(ingestions: IngestionStatus[]): string {
  const rows = ingestions.map((ingestion) => {
    const { id, createdAt, endedAt = new Date().toISOString(), rootDir, errors, tables } = ingestion;
    const detail = obstacleOf(ingestion) ?? errors[0]?.message ?? tables.map(({ name }) => name).join(', ');
    return [
      id,
      createdAt,
      rootDir,
      stateOf(ingestion),
      seconds(createdAt, endedAt),
      detail.replace(/^(.{100}).+/su, '$1…'),
    ];
  });
  return textTable(['ingestion', 'committed', 'dataset', 'status', 'seconds', 'tables or cause'], rows);
}

function stateOf({ status, progress }: IngestionStatus): string {
  return progress ? `${progress.state === 'working' ? status : progress.state} at ${progress.stage}` : status;
}

function seconds(from: string, to: string): string {
  return (Math.max(Date.parse(to) - Date.parse(from), 0) / 1000).toFixed(2);
}
