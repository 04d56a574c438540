import { relative } from 'node:path';
import { warehouseOf, type Space } from '@lakegate/events';
import { PipelineSettings, type Pipeline } from '@lakegate/pipelines';
import { Log } from '@lakegate/service';
import { SettingsError } from '@lakegate/settings';
import { fingerprintOf, readDefinitions, type Definitions } from '@lakegate/tasks';
import { Injectable } from '@nestjs/common';
import { OrchestratorSettings } from './orchestrator-settings.js';

/** The definitions as the folder has them now. */
@Injectable()
export class CurrentDefinitions {
  /** As of the last `refresh`. */
  latest!: Definitions;
  private reading?: { fingerprint: string; done: Promise<Definitions> };

  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly pipelineSettings: PipelineSettings,
    private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    const [{ PIPELINES_DIR }, { STORAGE_DIR }] = [this.pipelineSettings, this.settings.environment];
    if (PIPELINES_DIR && STORAGE_DIR && !relative(STORAGE_DIR, PIPELINES_DIR).startsWith('..')) {
      throw new SettingsError(
        'The environment variable PIPELINES_DIR is wrong: it lies in the storage, where uploads could define commands.',
      );
    }
    await this.refresh();
  }

  refresh(): Promise<Definitions> {
    const fingerprint = fingerprintOf(this.pipelineSettings.PIPELINES_DIR);
    if (this.reading?.fingerprint !== fingerprint) this.reading = { fingerprint, done: this.read(this.reading?.done) };
    return this.reading.done;
  }

  of(space: Space): Pipeline[] {
    return [...this.latest.pipelines.values()].filter((pipeline) => warehouseOf(pipeline.space) === warehouseOf(space));
  }

  private async read(earlier: Promise<unknown> | undefined): Promise<Definitions> {
    await earlier?.catch(() => undefined);
    this.latest = await readDefinitions(this.settings.environment);
    for (const { message } of this.latest.problems) this.log.logger.warn(message);
    return this.latest;
  }
}
