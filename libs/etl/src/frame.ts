import { identifier, type Session } from '@lakegate/engine';
import { Relation } from './relation.js';
import type { Bindings } from './spark/expression.js';
import { applyTransformation, type Transformation } from './transformations/index.js';

/** Rows that are described, and not yet read. Each method gives a new frame. */
export class Frame {
  private resolved?: Promise<Relation>;

  constructor(private readonly make: () => Promise<Relation>) {}

  static ofSql(session: Session, query: string, frames: Record<string, Frame> = {}): Frame {
    return new Frame(async () => {
      const tables = [];
      for (const [name, frame] of Object.entries(frames))
        tables.push(`${identifier(name)} AS NOT MATERIALIZED (${(await frame.resolve()).visible})`);
      return Relation.of(
        session,
        `${tables.length > 0 ? `WITH ${tables.join(', ')} ` : ''}FROM (${query.replace(/;\s*$/, '')}\n)`,
      );
    });
  }

  resolve(): Promise<Relation> {
    return (this.resolved ??= this.make());
  }

  /** Keeps the rows that meet a condition in Spark's syntax. `:name` stands for one of the values. */
  where(condition: string, values?: Bindings): Frame {
    return this.derive(async (rows) => rows.keeping(`WHERE ${await rows.expression(condition, values)}`));
  }

  transform(...transformations: Transformation[]): Frame {
    return transformations.reduce<Frame>((frame, one) => frame.derive((rows) => applyTransformation(rows, one)), this);
  }

  /** One DuckDB query, in which these rows are the table `rows`. */
  sql(query: string): Frame {
    return this.derive((rows) => Frame.ofSql(rows.session, query, { rows: this }).resolve());
  }

  async columns(): Promise<{ name: string; type: string }[]> {
    return (await this.resolve()).columns;
  }

  /** Reads all rows into memory. 64-bit integers, decimals and times arrive as text. */
  async rows<Result = Record<string, unknown>>(): Promise<Result[]> {
    const { session, visible } = await this.resolve();
    return session.rows(visible);
  }

  derive(change: (rows: Relation) => Promise<Relation>): Frame {
    return new Frame(async () => change(await this.resolve()));
  }
}
