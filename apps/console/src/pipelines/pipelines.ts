import type { UseQueryResult } from '@tanstack/react-query';
import { api, SPACE, type Pipeline, type PipelineList } from '../api/client.js';
import { CALM } from '../api/query-client.js';
import { useAnswer } from '../api/space.js';

export function usePipelines(): UseQueryResult<PipelineList> {
  return useAnswer(['pipelines'], (path) => api.GET(`${SPACE}/pipelines`, { params: { path } }), {
    refetchInterval: CALM,
  });
}

/** What starts it, in words. */
export function startOf({ schedules, timeZone, trigger }: Pipeline): string {
  return (
    [
      schedules.length > 0 && `${schedules.join(', ')} (${timeZone})`,
      trigger?.replace(/^table:(.*)/, 'When $1 changes'),
    ]
      .filter(Boolean)
      .join('; ') || 'On request'
  );
}
