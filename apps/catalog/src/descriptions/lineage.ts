import type { PageRequest, SourceFile, TableLineage } from '@lakegate/events';
import type { TableMetadata } from '@lakegate/iceberg';
import type { Sources } from '@lakegate/tables';
import { snapshotIdOf } from './properties.js';

/** The files that were loaded since the table was last replaced, the latest first. */
export function lineageOf(
  { loads, changedElsewhere }: Sources,
  metadata: TableMetadata,
  { offset, limit }: PageRequest,
): Omit<TableLineage, 'upstream'> {
  const files = loads.flatMap(({ ingestionId, rootDir, mode, derivedBy, files }) =>
    files.map(({ name, part, originals }): SourceFile => ({
      ...{ dataset: rootDir, file: name, sheet: part, ingestionId, mode, derivedBy },
      originals: originals.map(({ path, size }) => ({ path, size })),
    })),
  );
  const page = files.reverse().slice(offset, offset + limit);
  return { snapshotId: snapshotIdOf(metadata), changedElsewhere, total: files.length, files: page };
}

const MOST_UPSTREAM_TABLES = 200;

/** Follows pipelines back from a table. `sourcesOf` gives undefined for a table that is gone. */
export async function upstreamOf(
  table: string,
  sourcesOf: (table: string) => Promise<Sources | undefined>,
): Promise<TableLineage['upstream']> {
  const [upstream, reached] = [new Map<string, TableLineage['upstream'][number]>(), new Set([table])];
  for (const name of reached) {
    for (const { derivedBy } of (await sourcesOf(name))?.loads ?? []) {
      if (!derivedBy) continue;
      const { pipeline, task, tables, datasets } = derivedBy;
      const step = { table: name, pipeline, task, tables, datasets };
      upstream.set(JSON.stringify(step), step);
      for (const read of tables) if (reached.size < MOST_UPSTREAM_TABLES) reached.add(read);
    }
  }
  return [...upstream.values()];
}
