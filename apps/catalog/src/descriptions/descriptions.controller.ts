import { setTimeout as sleep } from 'node:timers/promises';
import { Access, CurrentSpace } from '@lakegate/auth';
import {
  describeRequest,
  descriptionChange,
  pageRequest,
  tablesRequest,
  type DescribeRequest,
  type DescriptionChange,
  type PageRequest,
  type Space,
  type TableDescription,
  type TableLineage,
  type TableList,
  type TablesRequest,
  type TableSummary,
} from '@lakegate/events';
import type { TableMetadata } from '@lakegate/iceberg';
import { fullName, parseTableName, typeName } from '@lakegate/schema';
import { PARALLEL_REQUESTS } from '@lakegate/storage';
import { contractOf, readSources } from '@lakegate/tables';
import { Body, Controller, Get, Param, Patch, Query } from '@nestjs/common';
import pMap from 'p-map';
import { CatalogSettings } from '../catalog-settings.js';
import { CommitFailedException } from '../exceptions.js';
import { TableStore } from '../table-store.js';
import { commitOf } from './change.js';
import { describedColumns } from './columns.js';
import type { TablePointer } from './database.js';
import { lineageOf, upstreamOf } from './lineage.js';
import { Profiles } from './profiles.js';
import { geoOf, keyColumnsOf, labelsOf, snapshotIdOf } from './properties.js';
import { RowCounts } from './row-counts.js';
import { matchOf } from './table-search.js';

const MOST_ATTEMPTS = 10;

@Controller('api/v1/spaces/:organization/:space/tables')
@Access('user')
export class DescriptionsController {
  constructor(
    private readonly tables: TableStore,
    private readonly profiles: Profiles,
    private readonly rowCounts: RowCounts,
    private readonly settings: CatalogSettings,
  ) {}

  @Get()
  async list(
    @CurrentSpace() space: Space,
    @Query({ schema: tablesRequest }) { offset, limit, text }: TablesRequest,
  ): Promise<TableList> {
    const match = async (row: TablePointer): Promise<{ row: TablePointer; matchingColumns: string[] }[]> => {
      const matchingColumns = text ? matchOf(fullName(row), await this.tables.metadataOf(space, row), text) : [];
      return matchingColumns ? [{ row, matchingColumns }] : [];
    };
    const found = (await pMap(await this.tables.list(space), match, PARALLEL_REQUESTS)).flat();
    const tables = await pMap(
      found.slice(offset, offset + limit),
      async ({ row, matchingColumns }) => ({
        ...(await this.summaryOf(row, await this.tables.metadataOf(space, row))),
        matchingColumns,
      }),
      PARALLEL_REQUESTS,
    );
    return { total: found.length, tables };
  }

  @Get(':name')
  async describe(
    @CurrentSpace() space: Space,
    @Param('name') name: string,
    @Query({ schema: describeRequest }) { wait }: DescribeRequest,
  ): Promise<TableDescription> {
    if (wait > 0) await this.profiles.waitFor(...(await this.load(space, name)), wait);
    const [row, metadata] = await this.load(space, name);
    return {
      ...(await this.summaryOf(row, metadata)),
      columns: describedColumns(metadata).map(({ name, field: { id, type, doc } }) => ({
        ...{ id, name },
        type: typeName(type),
        description: doc || null,
      })),
      key: keyColumnsOf(metadata),
      mode: contractOf(metadata).mode,
      geo: geoOf(metadata),
      ...(await this.profiles.statusOf(row, metadata)),
    };
  }

  @Patch(':name')
  @Access('trustee')
  async change(
    @CurrentSpace() space: Space,
    @Param('name') name: string,
    @Body({ schema: descriptionChange }) change: DescriptionChange,
  ): Promise<TableDescription> {
    for (let attempt = 1; ; attempt++) {
      const [row, metadata] = await this.load(space, name);
      const commit = commitOf(metadata, change);
      try {
        await this.tables.commit(space, [{ identifier: { namespace: [row.namespace], name: row.name }, ...commit }]);
        return await this.describe(space, name, { wait: 0 });
      } catch (error) {
        if (!(error instanceof CommitFailedException) || attempt === MOST_ATTEMPTS) throw error;
        await sleep(Math.random() * 50 * attempt);
      }
    }
  }

  @Get(':name/lineage')
  async lineage(
    @CurrentSpace() space: Space,
    @Param('name') name: string,
    @Query({ schema: pageRequest }) page: PageRequest,
  ): Promise<TableLineage> {
    const [[row, metadata], files] = [await this.load(space, name), this.tables.filesOf(space)];
    const sources = await readSources(files, metadata);
    const upstream = await upstreamOf(fullName(row), async (table) => {
      if (table === fullName(row)) return sources;
      const found = await this.tables.find(space, parseTableName(table, row.namespace));
      return found && readSources(files, found.metadata);
    });
    return { ...lineageOf(sources, metadata, page), upstream };
  }

  /** Other engines may use names that Lakegate would spell otherwise, so the name as written comes first. */
  private load(space: Space, text: string): Promise<[TablePointer, TableMetadata]> {
    return this.tables.named(space, text, this.settings.HIVE_DEFAULT_SCHEMA);
  }

  private async summaryOf(row: TablePointer, metadata: TableMetadata): Promise<TableSummary> {
    return {
      name: fullName(row),
      ...labelsOf(metadata),
      rows: await this.rowCounts.of(row, metadata),
      snapshotId: snapshotIdOf(metadata),
      updatedAt: new Date(metadata['last-updated-ms']).toISOString(),
    };
  }
}
