import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { serveOnLoopback } from './loopback.js';

/** Under `npm run test:docker`, each request and answer is checked against the Engine API's specification. */
function specificationCheck() {
  if (!process.env.DOCKER_API_SPEC) return () => [];
  const { paths, definitions } = parse(readFileSync(process.env.DOCKER_API_SPEC, 'utf8'));
  const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
  const faultsOf = (schema, value) => (ajv.validate({ ...schema, definitions }, value) ? [] : [ajv.errorsText()]);
  const propertiesOf = (schema) =>
    schema.$ref
      ? propertiesOf(definitions[schema.$ref.split('/').at(-1)])
      : Object.assign({}, schema.properties, ...(schema.allOf ?? []).map(propertiesOf));
  const unknownIn = (schema, value) =>
    Object.entries(value?.constructor === Object && Object.keys(propertiesOf(schema)).length > 0 ? value : {}).flatMap(
      ([key, inner]) => (propertiesOf(schema)[key] ? unknownIn(propertiesOf(schema)[key], inner) : `${key} is unknown`),
    );

  return ({ method, path, query, body }, status, answer) => {
    const template = Object.keys(paths).find(
      (one) =>
        paths[one][method.toLowerCase()] &&
        new RegExp(`^${one.replace('{id}', '\\w+').replace('{name}', '.+')}$`).test(path),
    );
    const { parameters = [], responses } = paths[template]?.[method.toLowerCase()] ?? {};
    if (!responses?.[status]) return [`${status} is no answer to it`];
    const [sent, given] = [parameters.find((one) => one.in === 'body')?.schema, responses[status].schema];
    return [
      ...Object.keys(query).flatMap((name) =>
        parameters.some((one) => one.in === 'query' && one.name === name) ? [] : `${name} is no parameter`,
      ),
      // A pull's body counts only with `fromSrc`.
      ...(sent && body && !query.fromImage ? [...faultsOf(sent, body), ...unknownIn(sent, body)] : []),
      ...(given && answer ? [...faultsOf(given, answer), ...unknownIn(given, answer)] : []),
    ];
  };
}

/**
 * A stand-in for a Docker engine. A container prints its command, and exits with the number in its last argument; with
 * `wait` there, only once it is told to `end`.
 */
export async function dockerEngine() {
  const engine = { images: new Set(['present:1']), containers: [], pulls: [], faults: [] };
  const check = specificationCheck();
  const frame = (stream, line) =>
    Buffer.concat([Buffer.from([stream, 0, 0, 0, 0, 0, 0, Buffer.byteLength(line)]), Buffer.from(line)]);

  async function answer({ method, path, query, body, headers }, response) {
    const [, kind, id, verb] = /^\/(containers|images)\/(.+?)(?:\/(json|start|logs|wait|stop))?$/.exec(path) ?? [];
    const live = engine.containers.filter(({ isRemoved }) => !isRemoved);
    if (kind === 'images' && verb === 'json')
      return engine.images.has(id) ? [200, { Id: id }] : [404, { message: `No such image: ${id}` }];
    if (kind === 'images') {
      engine.pulls.push({
        ...query,
        login: headers['x-registry-auth'] && JSON.parse(Buffer.from(headers['x-registry-auth'], 'base64url')),
      });
      if (query.fromImage === 'broken') return [200, { errorDetail: { message: 'manifest unknown' } }];
      engine.images.add(`${query.fromImage}:${query.tag}`);
      return [200, { status: 'Downloaded newer image' }];
    }
    if (id === 'json') {
      const [label] = JSON.parse(query.filters).label;
      const found = live.filter(({ config }) => Object.entries(config.Labels).some((pair) => pair.join('=') === label));
      return [200, found.map(({ Id, State }) => ({ Id, State }))];
    }
    if (id === 'create') {
      if (Object.keys(query).some((name) => name !== 'name')) engine.faults.push('The URL repeats the body.');
      if (!engine.images.has(body.Image)) return [404, { message: `No such image: ${body.Image}` }];
      const container = {
        Id: randomBytes(32).toString('hex'),
        State: 'created',
        name: query.name,
        config: body,
        starts: 0,
      };
      container.exited = new Promise((end) => (container.end = end)).finally(() => (container.State = 'exited'));
      engine.containers.push(container);
      return [201, { Id: container.Id, Warnings: [] }];
    }
    const container = live.find(({ Id }) => Id === id);
    if (!container) return [404, { message: 'No such container' }];
    if (verb === 'wait') return [200, { StatusCode: await container.exited }];
    if (verb === 'logs') {
      response.writeHead(200, { 'content-type': 'application/vnd.docker.multiplexed-stream' });
      response.write(Buffer.concat([frame(1, `${container.config.Cmd.join('|')}\n`), frame(2, 'ø\n')]));
      return container.exited.then(() => [200]);
    }
    if (verb === 'start') Object.assign(container, { State: 'running', starts: container.starts + 1 });
    if (verb === 'start' && container.config.Cmd.at(-1) !== 'wait') container.end(Number(container.config.Cmd.at(-1)));
    if (verb === 'stop') container.end(143);
    container.isRemoved = method === 'DELETE';
    return [204];
  }

  const origin = await serveOnLoopback(async (message, response) => {
    const { pathname, searchParams } = new URL(message.url, 'http://docker');
    const json = await text(message);
    const request = {
      ...{ method: message.method, headers: message.headers, query: Object.fromEntries(searchParams) },
      path: decodeURIComponent(pathname).replace(/^\/v[\d.]+/, ''),
      body: json && json !== '{}' ? JSON.parse(json) : undefined,
    };
    const [status, body] = await answer(request, response);
    engine.faults.push(...check(request, status, body).map((fault) => `${request.method} ${request.path}: ${fault}`));
    if (!response.headersSent) response.writeHead(status, { 'content-type': 'application/json' });
    response.end(body && `${JSON.stringify(body)}\n`);
  });
  return Object.assign(engine, { url: origin.replace('http', 'tcp') });
}
