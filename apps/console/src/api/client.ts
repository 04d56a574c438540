import { ApiError } from '@lakegate/client/api-error';
import type { paths } from '@lakegate/client/openapi';
import createClient, { type MethodResponse } from 'openapi-fetch';
import { accessToken, forgetRefusedSession } from './session.js';

export const SPACE = '/api/v1/spaces/{organization}/{space}';

export const api = createClient<paths>();

export const unreachable = (): Error =>
  Object.assign(new Error('The server cannot be reached.'), { code: 'ECONNRESET' });

export function refusal(status: number, body: string): ApiError {
  if (status === 401) void forgetRefusedSession();
  return ApiError.of(status, body);
}

api.use({
  onRequest: async ({ request }) => request.headers.set('authorization', `Bearer ${await accessToken()}`),
  async onResponse({ response }) {
    if (!response.ok) throw refusal(response.status, await response.text());
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : unreachable()),
});

/** A refusal has been thrown by now. */
export async function answerOf<Answer>(call: Promise<{ data?: Answer }>): Promise<Answer> {
  return (await call).data!;
}

export type Me = MethodResponse<typeof api, 'get', '/api/v1/me'>;
export type Ingestion = MethodResponse<typeof api, 'get', `${typeof SPACE}/ingestions/{id}`>;
export type Report = MethodResponse<typeof api, 'get', `${typeof SPACE}/ingestions/{id}/report`>;
export type TableReport = Report['tables'][number];
export type Table = MethodResponse<typeof api, 'get', `${typeof SPACE}/tables/{name}`>;
export type DatasetDocument = MethodResponse<typeof api, 'get', `${typeof SPACE}/document`>;
export type Lineage = MethodResponse<typeof api, 'get', `${typeof SPACE}/tables/{name}/lineage`>;
export type Rows = MethodResponse<typeof api, 'post', `${typeof SPACE}/query/rows`>;
export type SpaceStatus = MethodResponse<typeof api, 'get', `${typeof SPACE}/status`>;
export type PipelineList = MethodResponse<typeof api, 'get', `${typeof SPACE}/pipelines`>;
export type Pipeline = PipelineList['pipelines'][number];
export type Run = MethodResponse<typeof api, 'get', `${typeof SPACE}/pipeline-runs/{id}`>;

type BodyOf<Route extends { post: { requestBody: { content: { 'application/json': unknown } } } }> =
  Route['post']['requestBody']['content']['application/json'];
export type CommitRequest = BodyOf<paths[`${typeof SPACE}/uploads/{id}/commit`]>;
export type CommandRequest = BodyOf<paths[`${typeof SPACE}/commands`]>;
export type FileFormat = NonNullable<BodyOf<paths[`${typeof SPACE}/query`]>['format']>;

/** Null if the ingestion stopped before its rows were read. */
export function reportOf(path: { organization: string; space: string; id: string }): Promise<Report | null> {
  return answerOf(api.GET(`${SPACE}/ingestions/{id}/report`, { params: { path } })).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
}
