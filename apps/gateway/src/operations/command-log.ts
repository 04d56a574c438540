import { warehouseOf, type CommandResult, type Space } from '@lakegate/events';
import { Awaited } from '@lakegate/service';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';

/** The audit of commands: who asked for what, and what came of it. It is never pruned. */
@Injectable()
export class CommandLog {
  readonly decisions = new Awaited<CommandResult>(({ outcome }) => outcome !== 'pending');

  constructor(private readonly database: DataSource) {}

  async find(id: string): Promise<CommandResult | undefined> {
    return (await this.select('id = $1', [id]))[0];
  }

  latest(space: Space, limit: number): Promise<CommandResult[]> {
    return this.select('warehouse = $1 ORDER BY at DESC LIMIT $2', [warehouseOf(space), limit]);
  }

  /** Only a decision replaces an entry. */
  save(manager: EntityManager, result: CommandResult): Promise<unknown> {
    return manager.query(
      `INSERT INTO gateway.commands (id, warehouse, result) VALUES ($1, $2, $3)
       ON CONFLICT (id) DO UPDATE SET result = $3 WHERE $4`,
      [result.id, warehouseOf(result), JSON.stringify(result), result.outcome !== 'pending'],
    );
  }

  private async select(condition: string, parameters: unknown[]): Promise<CommandResult[]> {
    const rows = await this.database.query<{ result: CommandResult }[]>(
      `SELECT result FROM gateway.commands WHERE ${condition}`,
      parameters,
    );
    return rows.map(({ result }) => result);
  }
}
