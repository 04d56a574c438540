import { Identity } from '@lakegate/auth';
import { LakegateClient } from '@lakegate/client';
import { Lake, Locations } from '@lakegate/connectors';
import { Engine, EngineSettings } from '@lakegate/engine';
import { CatalogClient, TableFiles } from '@lakegate/iceberg';
import type { TaskContext } from '@lakegate/pipelines';
import { RunsDatabase } from '@lakegate/run-framework';
import { Stager } from '@lakegate/staging';
import { Layout, Storage } from '@lakegate/storage';
import type { Definitions, TaskTools } from '@lakegate/tasks';
import { Injectable } from '@nestjs/common';
import pLimit, { type LimitFunction } from 'p-limit';
import { OrchestratorSettings } from './orchestrator-settings.js';

/** Hands a task the parts of the service that it works with. */
@Injectable()
export class Toolbox {
  private readonly engineTurn: LimitFunction;

  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly engineSettings: EngineSettings,
    private readonly engine: Engine,
    private readonly stager: Stager,
    private readonly catalog: CatalogClient,
    private readonly identity: Identity,
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly database: RunsDatabase,
  ) {
    this.engineTurn = pLimit(settings.TASK_ENGINES);
  }

  toolsFor(task: TaskContext, definitions: Definitions): TaskTools {
    const { engine, engineSettings, engineTurn, stager, catalog, database } = this;
    const [{ space }, { settings, folder, environment }] = [task.run, definitions];
    const gateway = new LakegateClient(this.settings.GATEWAY_URL, { token: () => this.identity.accessToken() }, space);
    const files = new TableFiles(this.storage, this.layout, space);
    return {
      ...{ ...definitions, task, engine, engineSettings, engineTurn, stager },
      lake: new Lake({ catalog, gateway, files, defaultSchema: settings.HIVE_DEFAULT_SCHEMA }, task),
      locations: new Locations(environment, folder, task.workspace.folder),
      framework: { database, settings, catalog: definitions.catalog },
    };
  }
}
