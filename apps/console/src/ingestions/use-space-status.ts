import type { UseQueryResult } from '@tanstack/react-query';
import { api, SPACE, type SpaceStatus } from '../api/client.js';
import { CALM } from '../api/query-client.js';
import { useAnswer } from '../api/space.js';

export function useSpaceStatus(): UseQueryResult<SpaceStatus> {
  return useAnswer(['status'], (path) => api.GET(`${SPACE}/status`, { params: { path } }), { refetchInterval: CALM });
}
