import { obstacleOf, retrying, STAGES, type LakegateClient } from '@lakegate/client';
import type { IngestionStatus } from '@lakegate/events';
import type { Progress } from '../progress.js';
import { printable } from '../text-table.js';

/** Waits for an ingestion's end, and says what it waits for. */
export async function follow(
  client: LakegateClient,
  start: IngestionStatus,
  progress: Progress,
): Promise<IngestionStatus> {
  let ingestion = start;
  while (ingestion.status === 'running') {
    const { state, stage = 'admission', cause } = ingestion.progress ?? {};
    if (state === 'paused') progress.show(`The space is paused, so ${start.id} waits for: lakegate resume`);
    else if (state === 'stuck') progress.show(`Stuck at ${stage}: ${printable(obstacleOf(ingestion)!)}`);
    else progress.show(STAGES[stage].doing, cause && `(trying again after: ${printable(cause)})`);
    ingestion = await retrying(() => client.ingestion(start.id, 1));
  }
  return ingestion;
}
