import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { currentSchema } from '@lakegate/iceberg';
import { fullName, parseTableName } from '@lakegate/schema';
import { Log } from '@lakegate/service';
import { readSources } from '@lakegate/tables';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { TableStore } from '../../table-store.js';
import { spaceOf, type TableKey, type TablePointer } from '../database.js';
import { DescriptionSettings } from '../description-settings.js';
import { FollowUps } from '../follow-ups.js';
import { Follower, type Task } from '../follower.js';
import { lineageOf } from '../lineage.js';
import { Profiles } from '../profiles.js';
import { labelsOf } from '../properties.js';
import { datasetProfile, datasetProperties, schemaMetadata, tagsOf } from './aspects.js';
import { DataHubClient, type Aspect, type Entity } from './datahub-client.js';
import { ownFiles, SHARED_ASPECTS, sharedAspects, type SharedAspects } from './shared-aspects.js';
import { datasetUrn, FILE_PLATFORM, TABLE_PLATFORM, tagUrn, userUrn } from './urns.js';

/** An aspect is one record, and a lineage graph must stay readable. */
const MOST_FILES = 100;

const ANNOUNCED_TABLES = `
  SELECT warehouse, namespace, name, metadata_location AS location,
         concat($3::text, ' ', extract(epoch FROM profiled_at)) AS variant
  FROM catalog.tables LEFT JOIN catalog.profiles USING (warehouse, namespace, name)
  WHERE ARRAY['*', split_part(warehouse, '/', 1) || '/*', warehouse] && $2::text[]`;

const status = (removed: boolean): Aspect => ({ value: { removed } });

/** Keeps DataHub in step with the tables of the spaces that the operator has listed. */
@Injectable()
export class Announcer implements OnApplicationBootstrap, OnModuleDestroy {
  private follower?: Follower;

  constructor(
    private readonly database: DataSource,
    private readonly tables: TableStore,
    private readonly profiles: Profiles,
    private readonly settings: DescriptionSettings,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    const { DATAHUB_ENABLED, DATAHUB_GMS_URL: url, DATAHUB_ENV, DATAHUB_CELL_VALUES, DATAHUB_SPACES } = this.settings;
    if (!DATAHUB_ENABLED || !url) return;
    const datahub = new DataHubClient(url, this.settings.DATAHUB_GMS_TOKEN);
    // A change of these announces every table again.
    const audience = createHash('sha256').update([url, DATAHUB_ENV, DATAHUB_CELL_VALUES].join()).digest('base64');
    const versions = { sql: ANNOUNCED_TABLES, parameters: [DATAHUB_SPACES, audience] };
    const task: Task = {
      name: 'announcing to DataHub',
      quietSeconds: this.settings.TABLE_QUIET_SECONDS,
      longestPauseSeconds: 300,
      run: (table, metadataLocation, signal) =>
        metadataLocation
          ? this.announce(datahub, { ...table, metadataLocation }, signal)
          : this.withdraw(datahub, table, signal),
    };
    this.follower = new Follower(new FollowUps(this.database, 'datahub', versions), task, this.log.logger);
    this.follower.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.follower?.stop();
  }

  private async announce(datahub: DataHubClient, table: TablePointer, signal: AbortSignal): Promise<void> {
    const [space, urn, withValues] = [spaceOf(table), this.urnOf(table), this.settings.DATAHUB_CELL_VALUES];
    const metadata = await this.tables.metadataOf(space, table);
    const { profile } = await this.profiles.statusOf(table, metadata);
    const sources = await readSources(this.tables.filesOf(space), metadata);
    const lineage = lineageOf(sources, metadata, { offset: 0, limit: Infinity });
    const read = new Set(lineage.files.flatMap(({ derivedBy }) => derivedBy?.tables ?? []));
    read.delete(fullName(table));
    const upstreams = [...read].map((name) => this.urnOf({ ...table, ...parseTableName(name, table.namespace) }));
    const originals = lineage.files.filter(({ derivedBy }) => !derivedBy);
    const paths = new Set(originals.map(({ dataset, file }) => `${table.warehouse}/${dataset}/${file}`));
    const files = [...paths].slice(0, MOST_FILES).map((path) => this.fileEntity(path));
    const tags = tagsOf(metadata).map(tagUrn);
    const { owner } = labelsOf(metadata);

    // DataHub's search and graph leave out what is only pointed at.
    const tagEntities = tags.map((tag) => ({ urn: tag, tagKey: { value: { name: tag.slice(tagUrn('').length) } } }));
    await datahub.write('tag', tagEntities, signal);
    await datahub.write('dataset', files, signal);

    const stored = await datahub.read<SharedAspects>(urn, [...SHARED_ASPECTS], signal);
    const columnCount = currentSchema(metadata).fields.length;
    const entity: Entity = {
      urn,
      status: status(false),
      subTypes: { value: { typeNames: ['Table'] } },
      datasetProperties: { value: datasetProperties(table, metadata, withValues) },
      schemaMetadata: { value: schemaMetadata(table, metadata) },
      ...(profile && { datasetProfile: { value: datasetProfile(profile, columnCount, withValues) } }),
      ...sharedAspects(stored, {
        tags,
        owners: owner ? [userUrn(owner)] : [],
        upstreams: [...upstreams, ...files.map(({ urn }) => urn)],
      }),
    };
    await datahub.write('dataset', [entity], signal);
  }

  /** A soft delete, which keeps what users added. A dropped table's files stay, as they do in the archive. */
  private async withdraw(datahub: DataHubClient, table: TableKey, signal: AbortSignal): Promise<void> {
    const urn = this.urnOf(table);
    const stored = await datahub.read<SharedAspects & { status: Aspect }>(urn, ['status', 'upstreamLineage'], signal);
    // Removing what DataHub never had would create it.
    if (!stored.status) return;
    const urns = [urn, ...(this.isListed(table) ? [] : ownFiles(stored))];
    const removals = urns.map((urn) => ({ urn, status: status(true) }));
    await datahub.write('dataset', removals, signal);
  }

  private isListed(table: TableKey): boolean {
    const patterns = ['*', `${spaceOf(table).organization}/*`, table.warehouse];
    return patterns.some((pattern) => this.settings.DATAHUB_SPACES.includes(pattern));
  }

  private urnOf(table: TableKey): string {
    const name = `${table.warehouse.replace('/', '.')}.${fullName(table)}`;
    return datasetUrn(TABLE_PLATFORM, name, this.settings.DATAHUB_ENV);
  }

  private fileEntity(path: string): Entity {
    return {
      urn: datasetUrn(FILE_PLATFORM, path, this.settings.DATAHUB_ENV),
      status: status(false),
      datasetProperties: { value: { name: posix.basename(path), qualifiedName: path } },
    };
  }
}
