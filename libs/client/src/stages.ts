// The console uses this too, so it needs nothing of Node's.

export const STAGES = {
  admission: { doing: 'Waiting for admission', service: 'skip-validation' },
  metadata: { doing: 'Describing the files', service: 'basic-metadata' },
  validation: { doing: 'Checking every row', service: 'validate' },
  move: { doing: 'Archiving', service: 'move-data' },
  index: { doing: 'Indexing', service: 'metadata-index' },
  conversion: { doing: 'Loading tables', service: 'converter' },
};

interface Progress {
  stage: keyof typeof STAGES;
  state: string;
  cause?: string;
}

/** What holds an ingestion up. A service that is down reports no cause, so it is named. */
export function obstacleOf({ progress }: { progress?: Progress }): string | undefined {
  if (progress?.state !== 'stuck' || progress.cause) return progress?.cause;
  return `No word from the service ${STAGES[progress.stage].service}. Check that it is ready, and its backlog.`;
}
