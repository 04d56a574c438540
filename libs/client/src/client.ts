import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { buffer, json } from 'node:stream/consumers';
import type {
  CommandRequest,
  CommandResult,
  CommitOptions,
  DatasetDocument,
  DeadLetter,
  DescriptionChange,
  IngestionsRequest,
  IngestionStatus,
  PageRequest,
  PipelineList,
  PipelineRun,
  RunLog,
  RunRequest,
  RunsRequest,
  RunSummary,
  Report,
  SearchRequest,
  HistoryEntry,
  Reversal,
  SearchResult,
  Space,
  SpaceSettings,
  SpaceStatus,
  TableDescription,
  TableLineage,
  TableList,
  UploadedFile,
  WithheldFile,
} from '@lakegate/events';
import { send } from './http.js';
import { resuming, retrying } from './resume.js';

/** A file that can be read again from any offset. */
export interface FileSource {
  size: number;
  open: (offset: number) => Readable;
}

export type Credentials =
  | { token: string | (() => Promise<string>) }
  /** The scope matters only to Lakegate's own identity provider, which gives its owner the roles named there. */
  | { clientId: string; clientSecret: string; role?: string };

export interface ClientOptions {
  /** After so long without a byte, a request goes on only if the gateway answers a health check within as long. */
  silenceSeconds?: number;
}

const SILENCE_SECONDS = 30;
/** An upload never has to think for long, so its silence means a dead connection even if the gateway is well. */
const UPLOAD_SILENCES = 4;

/** The gateway's API, for one space. */
export class LakegateClient {
  readonly url: string;
  private granted?: Promise<{ token: string; renewAt: number }>;

  constructor(
    url: string,
    private readonly credentials: Credentials,
    readonly space: Space,
    private readonly options: ClientOptions = {},
  ) {
    this.url = url.replace(/\/$/, '');
  }

  async token(): Promise<string> {
    if ('token' in this.credentials) {
      const { token } = this.credentials;
      return typeof token === 'string' ? token : token();
    }
    // A failure must not outlast the outage that caused it.
    const kept = this.granted && (await this.granted.catch(() => undefined));
    if (kept && kept.renewAt >= Date.now()) return kept.token;
    return (await (this.granted = this.requestToken(this.credentials))).token;
  }

  /** The console's address. An embedded server's owner gets a link that signs in, once. */
  async consoleLink(): Promise<string> {
    const { provider } = (await json(await this.send('GET', '/api/v1/sign-in', {}))) as { provider: unknown };
    if (provider || 'token' in this.credentials) return `${this.url}/`;
    const { code } = await this.grant<{ code: string }>('urn:lakegate:link', this.credentials);
    return `${this.url}/#link=${code}`;
  }

  /** An upload's id is any fresh UUID. It becomes the ingestion's. */
  async upload(id: string, path: string, content: Readable): Promise<void> {
    (await this.call('PUT', filePath(id, path), content)).resume();
  }

  /** As `upload`, but after a dropped connection it goes on from what has arrived. */
  uploadResuming(id: string, path: string, { size, open }: FileSource): Promise<void> {
    const sendFrom = async (offset: number): Promise<void> => {
      const range = offset > 0 && { 'content-range': `bytes ${offset < size ? `${offset}-${size - 1}` : '*'}/${size}` };
      const content = open(offset);
      try {
        (await this.call('PUT', filePath(id, path), content, { 'content-length': size - offset, ...range })).resume();
      } catch (error) {
        content.destroy();
        throw error;
      }
    };
    return resuming(size, sendFrom, async () => (await this.json<UploadedFile[]>('GET', filePath(id, path)))[0]);
  }

  /** Small files by path, in one request: up to 1,000 of them, and 16 MiB. */
  async uploadBundle(id: string, files: Map<string, Buffer>): Promise<void> {
    const tar = (await import('tar-stream')).pack();
    for (const [name, content] of files) tar.entry({ name }, content);
    tar.finalize();
    const bytes = await buffer(tar);
    const headers = { 'content-type': 'application/x-tar' };
    (await retrying(() => this.call('PUT', `uploads/${id}/bundle`, Readable.from([bytes]), headers))).resume();
  }

  uploadedFiles(id: string): Promise<UploadedFile[]> {
    return this.json('GET', `uploads/${id}/files`);
  }

  commit(id: string, dataset: string, options: CommitOptions): Promise<IngestionStatus> {
    // A commit that is sent twice takes effect once.
    return retrying(() => this.json('POST', `uploads/${id}/commit`, { dataset, ...options }));
  }

  ingestion(id: string, waitSeconds = 0): Promise<IngestionStatus> {
    return this.json('GET', `ingestions/${id}?wait=${waitSeconds}`);
  }

  ingestions(filters: Partial<IngestionsRequest> = {}): Promise<IngestionStatus[]> {
    return this.json('GET', `ingestions?${queryOf(filters)}`);
  }

  status(): Promise<SpaceStatus> {
    return this.json('GET', 'status');
  }

  /** With an id, it is safe to repeat, which is also how to wait for a pending one. */
  command(request: CommandRequest): Promise<CommandResult> {
    return this.json('POST', 'commands', request);
  }

  commands(limit = 100): Promise<CommandResult[]> {
    return this.json('GET', `commands?limit=${limit}`);
  }

  deadLetters(limit = 100): Promise<DeadLetter[]> {
    return this.json('GET', `dead-letters?limit=${limit}`);
  }

  report(id: string): Promise<Report> {
    return this.json('GET', `ingestions/${id}/report`);
  }

  withheld(id: string): Promise<WithheldFile[]> {
    return this.json('GET', `ingestions/${id}/withheld`);
  }

  withheldFile(id: string, { area, path }: WithheldFile): Promise<Readable> {
    return this.call('GET', `ingestions/${id}/withheld/file?area=${area}&path=${encodeURIComponent(path)}`);
  }

  tables({ offset, limit }: PageRequest): Promise<TableList> {
    return this.json('GET', `tables?offset=${offset}&limit=${limit}`);
  }

  /** Waiting starts a pending profile at once. */
  table(name: string, waitSeconds = 0): Promise<TableDescription> {
    return this.json('GET', `tables/${encodeURIComponent(name)}?wait=${waitSeconds}`);
  }

  changeDescription(name: string, change: DescriptionChange): Promise<TableDescription> {
    return this.json('PATCH', `tables/${encodeURIComponent(name)}`, change);
  }

  lineage(name: string, { offset, limit }: PageRequest): Promise<TableLineage> {
    return this.json('GET', `tables/${encodeURIComponent(name)}/lineage?offset=${offset}&limit=${limit}`);
  }

  /** Given changes, it makes them first. */
  settings(changes?: Partial<SpaceSettings>): Promise<SpaceSettings> {
    return this.json(changes ? 'PATCH' : 'GET', 'settings', changes);
  }

  history(table: string): Promise<HistoryEntry[]> {
    return this.json('GET', `tables/${encodeURIComponent(table)}/history`);
  }

  /** `to` is a snapshot's id, or an ISO time. */
  rollback(table: string, to: string): Promise<Reversal> {
    return this.json('POST', `tables/${encodeURIComponent(table)}/rollback`, { to });
  }

  undo(ingestion?: string): Promise<Reversal> {
    return this.json('POST', 'undo', { ingestion });
  }

  pipelines(): Promise<PipelineList> {
    return this.json('GET', 'pipelines');
  }

  /** With an id, it is safe to repeat. */
  startRun(pipeline: string, request: RunRequest = {}): Promise<PipelineRun> {
    return this.json('POST', `pipelines/${encodeURIComponent(pipeline)}/runs`, request);
  }

  runs(filters: Partial<RunsRequest> = {}): Promise<RunSummary[]> {
    return this.json('GET', `pipeline-runs?${queryOf(filters)}`);
  }

  run(id: string, waitSeconds = 0): Promise<PipelineRun> {
    return this.json('GET', `pipeline-runs/${id}?wait=${waitSeconds}`);
  }

  cancelRun(id: string): Promise<PipelineRun> {
    return this.json('POST', `pipeline-runs/${id}/cancel`);
  }

  /** A page of a run's output. `after` is the `next` of the page before. */
  runLog(id: string, filters: { task?: string; after?: number } = {}): Promise<RunLog> {
    return this.json('GET', `pipeline-runs/${id}/log?${queryOf(filters)}`);
  }

  /** The bytes of a file in that format, with what the user should know about it. */
  async query(
    sql: string,
    format: string,
    options?: Record<string, string>,
  ): Promise<Readable & { notices: string[] }> {
    const answer = await this.call('POST', 'query', JSON.stringify({ sql, format, options }));
    const notices = decodeURIComponent(String(answer.headers['lakegate-notices'] ?? '[]'));
    return Object.assign(answer, { notices: JSON.parse(notices) as string[] });
  }

  search(text: string, options: Partial<Omit<SearchRequest, 'text'>> = {}): Promise<SearchResult> {
    return this.json('POST', 'search', { text, ...options });
  }

  document(dataset: string): Promise<DatasetDocument> {
    return this.json('GET', `document?dataset=${encodeURIComponent(dataset)}`);
  }

  private async json<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    return (await json(await this.call(method, path, body && JSON.stringify(body)))) as Answer;
  }

  private async call(
    method: string,
    path: string,
    body?: string | Readable,
    more?: OutgoingHttpHeaders,
  ): Promise<IncomingMessage> {
    const space = [this.space.organization, this.space.space].map(encodeURIComponent).join('/');
    const headers = {
      authorization: `Bearer ${await this.token()}`,
      ...(body && { 'content-type': typeof body === 'string' ? 'application/json' : 'application/octet-stream' }),
      ...more,
    };
    return this.send(method, `/api/v1/spaces/${space}/${path}`, headers, body);
  }

  private send(
    method: string,
    path: string,
    headers: OutgoingHttpHeaders,
    body?: string | Readable,
  ): Promise<IncomingMessage> {
    const { silenceSeconds = SILENCE_SECONDS } = this.options;
    const limit =
      typeof body === 'object'
        ? { silenceSeconds: silenceSeconds * UPLOAD_SILENCES }
        : { silenceSeconds, healthUrl: `${this.url}/health/live` };
    return send(method, this.url + path, headers, body, limit);
  }

  private async requestToken(
    client: Extract<Credentials, { clientId: string }>,
  ): Promise<{ token: string; renewAt: number }> {
    const grant = await this.grant<{ access_token: string; expires_in: number }>('client_credentials', client);
    return { token: grant.access_token, renewAt: Date.now() + grant.expires_in * 1000 * 0.75 };
  }

  private async grant<Answer>(type: string, client: Extract<Credentials, { clientId: string }>): Promise<Answer> {
    const { organization, space } = this.space;
    const form = new URLSearchParams({
      grant_type: type,
      client_id: client.clientId,
      client_secret: client.clientSecret,
      ...(client.role && { scope: `org_${organization}_access ${organization}_${space}_${client.role}` }),
    });
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const response = await this.send('POST', '/iceberg/v1/oauth/tokens', headers, form.toString());
    return (await json(response)) as Answer;
  }
}

function queryOf(filters: Record<string, string | number | undefined>): string {
  const given = Object.entries(filters).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name, `${value}`])).toString();
}

function filePath(id: string, path: string): string {
  return `uploads/${id}/files?path=${encodeURIComponent(path)}`;
}
