import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { TableName } from '@lakegate/schema';
import { PARALLEL_REQUESTS } from '@lakegate/storage';
import pMap from 'p-map';
import type { TableChange, TableRequirement } from './commit.js';
import { blankMetadata, currentSchema, type TableMetadata } from './metadata.js';
import { idsIn, type Field } from './schema.js';
import { SnapshotWriter, type SnapshotChange } from './snapshot-writer.js';
import type { TableFiles } from './table-files.js';
import { applyUpdates, creation, LAST_ADDED, type TableUpdate } from './updates.js';

export interface PartitionColumn {
  field: Field;
  transform: string;
}

/** Changes to one table, made ready for a commit. Its files are written; nobody sees them before the commit. */
export class TableDraft {
  metadata: TableMetadata;
  private readonly updates: TableUpdate[] = [];
  private readonly uris: string[] = [];
  /** Set only during `writingTogether`. */
  private underWay?: Promise<unknown>[];

  constructor(
    readonly files: TableFiles,
    readonly name: TableName,
    readonly base: TableMetadata | undefined,
    fields = currentSchema(base!).fields,
    partitionBy?: PartitionColumn[],
  ) {
    this.metadata = base ?? blankMetadata();
    const schema = { type: 'struct' as const, 'schema-id': 0, fields };
    if (!base) {
      const uuid = randomUUID();
      this.apply(
        ...creation({
          uuid,
          location: files.newLocation(name, uuid),
          schema,
          spec: this.specOf(partitionBy ?? [], fields),
        }),
      );
      return;
    }
    if (!isDeepStrictEqual(currentSchema(base).fields, fields)) this.changeSchema(schema);
    if (!partitionBy) return;
    const spec = this.specOf(partitionBy, fields);
    const current = base['partition-specs'].find((one) => one['spec-id'] === base['default-spec-id'])!;
    if (isDeepStrictEqual(spec.fields, current.fields)) return;
    this.apply({ action: 'add-spec', spec }, { action: 'set-default-spec', 'spec-id': LAST_ADDED });
  }

  get hasChanges(): boolean {
    return this.updates.length > 0;
  }

  newUri(folder: 'data' | 'metadata', ending: string): string {
    const uri = `${this.metadata.location}/${folder}/${randomUUID()}${ending}`;
    this.uris.push(uri);
    return uri;
  }

  /** Writes a file beside the table's metadata, and returns its URI. */
  async store(ending: string, bytes: Buffer): Promise<string> {
    const uri = this.newUri('metadata', ending);
    await this.track(this.files.write(uri, bytes));
    return uri;
  }

  /** For work that reads none of the files it writes: no write waits for another, and all have ended on return. */
  async writingTogether<Result>(work: () => Promise<Result>): Promise<Result> {
    const writes: Promise<unknown>[] = (this.underWay = []);
    const result = await work().finally(() => {
      this.underWay = undefined;
      return Promise.allSettled(writes);
    });
    await Promise.all(writes);
    return result;
  }

  /** Waits for the write of one of the draft's files, or leaves that to `writingTogether`. */
  async track(write: Promise<unknown>): Promise<void> {
    if (!this.underWay) return void (await write);
    this.underWay.push(write);
    // It may fail before anyone waits for it.
    write.catch(() => undefined);
  }

  /** Only for a draft that is known not to have been committed. */
  async discard(): Promise<void> {
    await pMap(this.uris, (uri) => this.files.storage.remove({ key: this.files.keyOf(uri) }), PARALLEL_REQUESTS);
  }

  setProperties(properties: Record<string, string>): void {
    const changed = Object.entries(properties).filter(([name, value]) => this.metadata.properties[name] !== value);
    if (changed.length > 0) this.apply({ action: 'set-properties', updates: Object.fromEntries(changed) });
  }

  /** The id of a spec without fields. Files may follow any spec of their table, not only the default. */
  unpartitionedSpecId(): number {
    const find = (): number | undefined =>
      this.metadata['partition-specs'].find(({ fields }) => fields.length === 0)?.['spec-id'];
    if (find() === undefined) this.apply({ action: 'add-spec', spec: { 'spec-id': 0, fields: [] } });
    return find()!;
  }

  async addSnapshot(change: SnapshotChange): Promise<void> {
    const snapshot = await new SnapshotWriter(this.files, this.metadata, (ending, bytes) =>
      this.store(ending, bytes),
    ).write(change);
    const main = { ...this.metadata.refs.main, type: 'branch' as const, 'snapshot-id': snapshot['snapshot-id'] };
    this.apply({ action: 'add-snapshot', snapshot }, { action: 'set-snapshot-ref', 'ref-name': 'main', ...main });
  }

  /** The commit holds only if the table is still as this draft found it. */
  toChange(): TableChange {
    const { base } = this;
    const requirements: TableRequirement[] = base
      ? [
          { type: 'assert-table-uuid', uuid: base['table-uuid'] },
          { type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': base['current-snapshot-id'] ?? null },
          { type: 'assert-current-schema-id', 'current-schema-id': base['current-schema-id'] },
          { type: 'assert-last-assigned-field-id', 'last-assigned-field-id': base['last-column-id'] },
          { type: 'assert-last-assigned-partition-id', 'last-assigned-partition-id': base['last-partition-id'] },
          { type: 'assert-default-spec-id', 'default-spec-id': base['default-spec-id'] },
        ]
      : [{ type: 'assert-create' }];
    return {
      identifier: { namespace: [this.name.namespace], name: this.name.name },
      requirements,
      updates: this.updates,
    };
  }

  apply(...updates: TableUpdate[]): void {
    this.metadata = applyUpdates(this.metadata, updates);
    this.updates.push(...updates);
  }

  /** What another engine has declared about columns goes when they do. */
  private changeSchema(schema: TableMetadata['schemas'][number]): void {
    const { metadata } = this;
    const ids = new Set(idsIn(schema.fields));
    const identifiers = currentSchema(metadata)['identifier-field-ids'];
    const kept = identifiers?.every((id) => ids.has(id)) ? { 'identifier-field-ids': identifiers } : {};
    const order = metadata['sort-orders'].find((one) => one['order-id'] === metadata['default-sort-order-id'])!;
    const unsorted: TableUpdate[] = [
      { action: 'add-sort-order', 'sort-order': { 'order-id': 0, fields: [] } },
      { action: 'set-default-sort-order', 'sort-order-id': LAST_ADDED },
    ];
    this.apply(
      { action: 'add-schema', schema: { ...schema, ...kept } },
      { action: 'set-current-schema', 'schema-id': LAST_ADDED },
      ...(order.fields.every((field) => ids.has(field['source-id'])) ? [] : unsorted),
    );
  }

  /** A partition field that the table has had before keeps its id and name. */
  private specOf(columns: PartitionColumn[], schema: Field[]): TableMetadata['partition-specs'][number] {
    const earlier = this.metadata['partition-specs'].flatMap(({ fields }) => fields);
    const taken = new Set([...schema, ...earlier].map(({ name }) => name.toLowerCase()));
    let lastId = this.metadata['last-partition-id'];
    const fields = columns.map(({ field, transform }) => {
      const known = earlier.find((one) => one['source-id'] === field.id && one.transform === transform);
      if (known) return known;
      const id = ++lastId;
      const usual = `${field.name}_${transform}`;
      const name = transform === 'identity' ? field.name : taken.has(usual.toLowerCase()) ? `${usual}_${id}` : usual;
      return { 'source-id': field.id, transform, 'field-id': id, name };
    });
    return { 'spec-id': 0, fields };
  }
}
