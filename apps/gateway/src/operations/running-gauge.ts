import { gauge, measureOnScrape } from '@lakegate/telemetry';
import { Injectable } from '@nestjs/common';
import { Ingestions } from '../ingestions.js';

const running = gauge('running_ingestions', 'Ingestions that have not ended, across replicas', ['state']);

@Injectable()
export class RunningGauge {
  private stopMeasuring?: () => void;

  constructor(private readonly ingestions: Ingestions) {}

  onApplicationBootstrap(): void {
    this.stopMeasuring = measureOnScrape(() => this.measure());
  }

  onModuleDestroy(): void {
    this.stopMeasuring?.();
  }

  private async measure(): Promise<void> {
    const counts = await this.ingestions.countByProgress();
    for (const state of ['working', 'paused', 'stuck']) {
      running.set({ state }, counts.find(({ progress }) => progress === state)?.count ?? 0);
    }
  }
}
