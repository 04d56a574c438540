// The gateway's API for local/default. It never sends a request twice, so a lost commit stays lost.
const ANSWER_MILLISECONDS = 180_000;
const OWNER_SCOPE = 'org_local_access local_default_trustee';

/** The server refused a request, or did not answer it. */
export class RequestFailed extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Api {
  #grant;

  constructor({ url, owner }) {
    this.url = url;
    this.client = { client_id: owner.clientId, client_secret: owner.clientSecret, scope: OWNER_SCOPE };
  }

  async call(method, path, body) {
    const isJson = body && !Buffer.isBuffer(body);
    return this.#send(`/api/v1/spaces/local/default/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${await this.#token()}`,
        ...(body && { 'content-type': isJson ? 'application/json' : 'application/octet-stream' }),
      },
      body: isJson ? JSON.stringify(body) : body,
    });
  }

  query(sql) {
    return this.call('POST', 'query', { sql, format: 'json' });
  }

  /** Resolves once the commit is acknowledged. `files` maps paths to contents. */
  async commit(id, files, options) {
    for (const [path, content] of Object.entries(files)) {
      await this.call('PUT', `uploads/${id}/files?path=${path}`, Buffer.from(content));
    }
    return this.call('POST', `uploads/${id}/commit`, options);
  }

  async ingestion(id, waitSeconds = 300) {
    for (let left = waitSeconds; ; left -= 60) {
      const ingestion = await this.call('GET', `ingestions/${id}?wait=${Math.min(left, 60)}`);
      if (ingestion.status !== 'running' || left <= 60) return ingestion;
    }
  }

  async #token() {
    if (!this.#grant || this.#grant.renewAt < Date.now()) {
      const body = new URLSearchParams({ grant_type: 'client_credentials', ...this.client });
      const { access_token, expires_in } = await this.#send('/iceberg/v1/oauth/tokens', { method: 'POST', body });
      this.#grant = { token: access_token, renewAt: Date.now() + expires_in * 500 };
    }
    return this.#grant.token;
  }

  async #send(path, request) {
    let response, text;
    try {
      response = await fetch(this.url + path, { ...request, signal: AbortSignal.timeout(ANSWER_MILLISECONDS) });
      text = await response.text();
    } catch (error) {
      if (error.name === 'TimeoutError') throw new Error(`The server hangs on ${path}.`, { cause: error });
      throw new RequestFailed(`${path}: ${error.cause?.message ?? error.message}`);
    }
    if (!response.ok) throw new RequestFailed(`${path}: ${text}`, response.status);
    return text ? JSON.parse(text) : undefined;
  }
}
