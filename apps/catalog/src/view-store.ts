import { randomUUID } from 'node:crypto';
import type { Space } from '@lakegate/events';
import {
  commitToView,
  newView,
  viewMetadata,
  type CreateViewRequest,
  type ViewCommit,
  type ViewMetadata,
} from '@lakegate/iceberg';
import type { TableName } from '@lakegate/schema';
import { Injectable } from '@nestjs/common';
import { CommitQueue } from './commit-queue.js';
import { checkConfined } from './confinement.js';
import type { TableRow } from './database.js';
import { MetadataFiles, type Loaded } from './metadata-files.js';
import { Registry } from './registry.js';

export type LoadedView = Loaded<ViewMetadata>;

/** Views are kept for outside engines, each in its own dialect. Like a table, a view is a pointer to a metadata file. */
@Injectable()
export class ViewStore {
  constructor(
    private readonly registry: Registry,
    private readonly metadataFiles: MetadataFiles,
    private readonly queue: CommitQueue,
  ) {}

  list(space: Space): Promise<TableRow[]> {
    return this.registry.all('View', space);
  }

  async load(space: Space, name: TableName): Promise<LoadedView> {
    const { metadataLocation: uri } = await this.registry.require('View', space, name);
    return { 'metadata-location': uri, metadata: await this.metadataFiles.read(space, uri, viewMetadata) };
  }

  create(space: Space, name: TableName, request: CreateViewRequest): Promise<LoadedView> {
    const uuid = randomUUID();
    const location = request.location ?? this.metadataFiles.filesOf(space).newLocation(name, uuid);
    return this.queue.run(space, [name], async () => {
      await this.registry.requireFree('View', space, name);
      return this.store(space, name, newView(request, uuid, location));
    });
  }

  async register(space: Space, name: TableName, uri: string): Promise<LoadedView> {
    const next = { 'metadata-location': uri, metadata: await this.metadataFiles.readOffered(space, uri, viewMetadata) };
    checkConfined(this.metadataFiles.filesOf(space), next.metadata);
    await this.queue.run(space, [name], async () => {
      await this.registry.requireFree('View', space, name);
      await this.registry.swap('View', space, [{ name, previous: undefined, next }]);
    });
    return next;
  }

  commit(space: Space, name: TableName, commit: ViewCommit): Promise<LoadedView> {
    return this.queue.run(space, [name], async () => {
      const previous = await this.registry.require('View', space, name);
      const base = await this.metadataFiles.read(space, previous.metadataLocation, viewMetadata);
      return this.store(space, name, commitToView(base, commit), previous);
    });
  }

  private async store(space: Space, name: TableName, metadata: ViewMetadata, previous?: TableRow): Promise<LoadedView> {
    checkConfined(this.metadataFiles.filesOf(space), metadata);
    const next = await this.metadataFiles.write(space, metadata, previous?.metadataLocation);
    await this.registry.swap('View', space, [{ name, previous, next, isWritten: true }]);
    return next;
  }
}
