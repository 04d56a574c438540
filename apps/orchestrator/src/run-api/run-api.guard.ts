import { createHash, timingSafeEqual } from 'node:crypto';
import { Identity, type SpaceRole } from '@lakegate/auth';
import { warehouseOf } from '@lakegate/events';
import { PipelineSettings } from '@lakegate/pipelines';
import { BadRequestException, ForbiddenException, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { OrchestratorSettings } from '../orchestrator-settings.js';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The run API's own statuses: 400 without credentials, and 403 for wrong ones. */
@Injectable()
export class RunApiGuard {
  constructor(
    private readonly settings: OrchestratorSettings,
    private readonly pipelineSettings: PipelineSettings,
    private readonly identity: Identity,
  ) {}

  /** Returns the caller's name. The key has a trustee's rights, here alone. */
  async admit({ headers: { apikey, authorization } }: FastifyRequest, role: SpaceRole): Promise<string> {
    const [{ APIKEY }, { PIPELINES_SPACE }] = [this.settings, this.pipelineSettings];
    if (apikey !== undefined) {
      if (APIKEY && timingSafeEqual(digest(String(apikey)), digest(APIKEY))) return 'APIKEY';
      throw new ForbiddenException('The APIKEY is wrong, or the server has none.');
    }
    const token = /^Bearer (\S+)$/i.exec(authorization ?? '')?.[1];
    if (!token) throw new BadRequestException('Send the header APIKEY, or a bearer token.');
    const caller = await this.identity.verify(token);
    if (caller?.has(role, PIPELINES_SPACE)) return caller.userName;
    throw new ForbiddenException(`This needs a valid token with the ${role} role in ${warehouseOf(PIPELINES_SPACE)}.`);
  }
}
