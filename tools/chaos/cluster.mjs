// Two replicas of each service, with a balancer in front and a proxy on the way to S3.
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../stack/ports.mjs';
import { startProxy } from '../stack/proxy.mjs';
import { readyPaths, services } from '../stack/system.mjs';

const calledByHttp = ['gateway', 'catalog', 'metadata-index', 'orchestrator'];
export const replicasOf = (service) => [`${service}-1`, `${service}-2`];
export const replicas = services.flatMap(replicasOf);

/** The replica that sent an S3 request, as the SDK tells it. */
export const senderOf = ({ headers }) => /\bapp\/(\S+)/.exec(headers['user-agent'])?.[1];

export class Cluster {
  /** Functions that see each request to `s3` or to a service, and may return a fault for the proxy. */
  watchers = new Set();
  #ports;

  /** `alter` may change the run's own copy of the build. */
  constructor(alter) {
    this.alter = alter;
  }

  startServices = async (start, site) => {
    // A copy, so that a replica restarts as the same program even if the checkout is built meanwhile.
    const build = site.folder('build');
    cpSync('dist', build, { recursive: true });
    this.alter?.(build);

    const STORAGE_DOMAIN = await this.#proxy('s3', { target: () => site.port('s3') });
    const taken = services.map(site.port);
    do this.#ports = await freePorts(replicas);
    while (Object.values(this.#ports).some((port) => taken.includes(port)));
    for (const service of calledByHttp)
      await this.#proxy(service, { port: site.port(service), target: this.#balance(service) });
    const startReplica = (service, name) =>
      start(service, { name, build, port: this.#ports[name], env: { STORAGE_DOMAIN, AWS_SDK_UA_APP_ID: name } });
    await Promise.all(services.flatMap((service) => replicasOf(service).map((name) => startReplica(service, name))));
  };

  readyUrl(replica) {
    return `http://127.0.0.1:${this.#ports[replica]}${readyPaths.service}`;
  }

  #proxy(name, options) {
    const faultFor = (request) => {
      for (const watch of this.watchers) {
        const fault = watch(name, request);
        if (fault) return fault;
      }
    };
    return startProxy({ ...options, faultFor });
  }

  /** Takes turns among the replicas whose last probe passed, so for a moment requests still reach a dead one. */
  #balance(service) {
    const all = replicasOf(service);
    const ready = new Set();
    const probe = async (replica) => {
      for (;;) {
        const answer = await fetch(this.readyUrl(replica), { signal: AbortSignal.timeout(2000) }).catch(
          () => undefined,
        );
        await answer?.body.cancel().catch(() => undefined);
        ready[answer?.ok ? 'add' : 'delete'](replica);
        await sleep(1000);
      }
    };
    all.forEach(probe);
    let turn = 0;
    return () => {
      const choice = ready.size > 0 ? [...ready] : all;
      return this.#ports[choice[turn++ % choice.length]];
    };
  }
}
