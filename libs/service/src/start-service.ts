import { AccessGuard, Committers, Identity, IdentitySettings, OpenAccess } from '@lakegate/auth';
import { Bus, BUS_MIGRATIONS, BusSettings, type Transport } from '@lakegate/bus';
import { openDatabase, type DatabaseAccess } from '@lakegate/database';
import { Dependencies, PROBE_MILLISECONDS, StorageProbe, within } from '@lakegate/health';
import type { Environment } from '@lakegate/settings';
import { Spaces, SpacesSettings } from '@lakegate/spaces';
import { Layout, Storage, Workspaces } from '@lakegate/storage';
import { Traces, TraceSettings } from '@lakegate/telemetry';
import type { Provider } from '@nestjs/common';
import type { Logger } from 'pino';
import { DataSource } from 'typeorm';
import type { ServiceDefinition } from './definition.js';
import { downMessage, Health, HealthController } from './health.controller.js';
import { createHttpApp } from './http-app.js';
import type { Listener } from './listen.js';
import { Log } from './logger.js';
import { MetricsController } from './metrics.controller.js';
import { actingAsCommitter } from './stage-subscription.js';

/** All that differs between a laptop and a cluster. */
export interface Adapters {
  environment: Environment;
  listener: Listener;
  database: DatabaseAccess;
  transport: Transport;
  storage: Storage;
  scratch: string;
  logger: Logger;
  /** Where the bus and the identity provider run in this process, there is no need to name any. */
  dependencies?: Dependencies;
}

export interface RunningService {
  /** Starts answering requests. */
  open(): void;
  /** Finishes the events under way. Requests are still answered, as other services may need that to finish theirs. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

export function settingsOf({ settings = [] }: ServiceDefinition): NonNullable<ServiceDefinition['settings']> {
  return [IdentitySettings, Layout, SpacesSettings, BusSettings, TraceSettings, ...settings];
}

export async function startService(definition: ServiceDefinition, adapters: Adapters): Promise<RunningService> {
  const { name, entities = [], migrations = [], providers = [], controllers = [], subscriptions = [] } = definition;
  const { environment, listener, transport, storage } = adapters;
  const log = new Log(adapters.logger.child({ service: name }));
  const settings = settingsOf(definition).map((Group) => ({ provide: Group, useValue: new Group(environment) }));

  const schema = name.replaceAll('-', '_');
  const database = await openDatabase(adapters.database, {
    schema,
    entities,
    migrations: [...BUS_MIGRATIONS, ...migrations],
  });
  const soleProcess = 'sharedPool' in adapters.database;
  const traces = await Traces.open(name, new TraceSettings(environment));
  const bus = new Bus({
    ...{ service: name, schema, database, transport, logger: log.logger, traces, soleProcess },
    concurrency: definition.concurrency?.(environment) ?? new BusSettings(environment).WORKER_CONCURRENCY,
  });

  let draining = false;
  const dependencies = adapters.dependencies ?? embeddedDependencies(adapters, database, log.logger);
  const health: Health = {
    service: name,
    async obstacle(ignored) {
      if (draining) return 'The service is stopping.';
      const down = new Set(await dependencies.down(ignored));
      // A broker may answer while this service's consumer is stopped.
      if (!transport.isHealthy() && !ignored.includes('kafka')) down.add('kafka');
      return downMessage([...down]);
    },
  };
  const identity = new Identity(new IdentitySettings(environment));
  const shared: Provider[] = [
    ...settings,
    AccessGuard,
    Spaces,
    { provide: OpenAccess, useExisting: Spaces },
    { provide: Identity, useValue: identity },
    { provide: Committers, useValue: new Committers(identity, environment) },
    { provide: Bus, useValue: bus },
    { provide: DataSource, useValue: database },
    { provide: Storage, useValue: storage },
    { provide: Workspaces, useValue: new Workspaces(storage, adapters.scratch) },
    { provide: Health, useValue: health },
    { provide: Traces, useValue: traces },
    { provide: Log, useValue: log },
  ];
  const app = await createHttpApp(
    {
      module: class ServiceModule {},
      providers: [...shared, ...providers, ...subscriptions],
      controllers: [HealthController, MetricsController, ...controllers],
    },
    log,
  );
  definition.configure?.(app);
  await app.init();
  const fastify = app.getHttpAdapter().getInstance();
  await fastify.ready();
  try {
    await bus.start(subscriptions.map((subscription) => actingAsCommitter(app.get(subscription), storage)));
  } catch (error) {
    // The start may be tried again, so nothing of this one may run on.
    await Promise.allSettled([transport.stop(), app.close()]);
    await database.destroy();
    throw error;
  }

  return {
    open() {
      listener.handler = (request, response) => fastify.routing(request, response);
      log.logger.info({ url: listener.url }, 'ready');
    },
    async drain() {
      draining = true;
      await bus.stop();
    },
    async close() {
      await listener.close();
      await app.close();
      await database.destroy();
      log.logger.info('stopped');
    },
  };
}

function embeddedDependencies({ environment, scratch }: Adapters, database: DataSource, logger: Logger): Dependencies {
  const storage = new StorageProbe(environment, scratch, PROBE_MILLISECONDS);
  const probes = {
    database: () => within(PROBE_MILLISECONDS, database.query('SELECT')),
    storage: () => storage.reach(),
  };
  return new Dependencies(probes, logger);
}
