import { FOREIGN_KEY_VIOLATION } from '@lakegate/database';
import { codeOf, InputError, isTransient } from '@lakegate/errors';
import { warehouseOf, type Space } from '@lakegate/events';
import { fullName, type TableName } from '@lakegate/schema';
import { Log } from '@lakegate/service';
import { HttpException, Injectable } from '@nestjs/common';
import { DataSource, Raw, type EntityManager } from 'typeorm';
import { LostRace } from './commit-queue.js';
import type { Located } from './confinement.js';
import { NAMESPACES, PURGES, TABLES, VIEWS, type TableRow } from './database.js';
import {
  AlreadyExistsException,
  CommitStateUnknownException,
  NoSuchNamespaceException,
  NoSuchTableException,
  NoSuchViewException,
} from './exceptions.js';
import { MetadataFiles, type Loaded } from './metadata-files.js';
import { pageOf, type Page, type Paging } from './paging.js';

const KINDS = {
  Table: { entity: TABLES, NoSuch: NoSuchTableException },
  View: { entity: VIEWS, NoSuch: NoSuchViewException },
};
export type Kind = keyof typeof KINDS;

export interface Swap {
  name: TableName;
  previous: TableRow | undefined;
  next: Loaded<Located>;
  /** The file was written for this swap, and goes if that is refused. */
  isWritten?: boolean;
}

type Key = Pick<TableRow, 'warehouse' | 'namespace' | 'name'>;

const keyOf = (space: Space, { namespace, name }: TableName): Key => ({
  warehouse: warehouseOf(space),
  namespace,
  name,
});

/** The pointers of tables and views. No two of them share a name, or any part of a location. */
@Injectable()
export class Registry {
  constructor(
    private readonly database: DataSource,
    private readonly metadataFiles: MetadataFiles,
    private readonly log: Log,
  ) {}

  all(kind: Kind, space: Space): Promise<TableRow[]> {
    return this.database.manager.findBy(KINDS[kind].entity, { warehouse: warehouseOf(space) });
  }

  async find(kind: Kind, space: Space, name: TableName): Promise<TableRow | undefined> {
    return (await this.database.manager.findOneBy(KINDS[kind].entity, keyOf(space, name))) ?? undefined;
  }

  async require(kind: Kind, space: Space, name: TableName): Promise<TableRow> {
    const row = await this.find(kind, space, name);
    if (!row) throw new KINDS[kind].NoSuch(fullName(name));
    return row;
  }

  async page(kind: Kind, space: Space, namespace: string, paging: Paging): Promise<Page> {
    const [{ manager }, warehouse] = [this.database, warehouseOf(space)];
    await requireNamespace(manager, { warehouse, namespace });
    return pageOf(manager, KINDS[kind].entity, { warehouse, namespace }, paging);
  }

  /** Refuses early what `swap` would refuse after the client has written its files. */
  async requireFree(kind: Kind, space: Space, name: TableName, location?: string): Promise<void> {
    const [{ manager }, key] = [this.database, keyOf(space, name)];
    await requireNamespace(manager, key);
    const [holder] = await holdersOf(manager, key);
    if (holder) throw taken(kind, holder);
    if (location) await requireUnclaimed(manager, key, `${location}/`);
  }

  /** Moves every pointer or none. `alongside` joins the transaction. */
  async swap(
    kind: Kind,
    space: Space,
    swaps: Swap[],
    alongside?: (manager: EntityManager) => Promise<void>,
  ): Promise<void> {
    const inLockOrder = swaps.toSorted((a, b) => (fullName(a.name) < fullName(b.name) ? -1 : 1));
    try {
      await this.database.transaction(async (manager) => {
        if (swaps.some(claimsLocation)) await lock(manager, space);
        await alongside?.(manager);
        for (const swap of inLockOrder) await move(manager, kind, keyOf(space, swap.name), swap);
      });
    } catch (error) {
      // After any other error the transaction may have committed.
      if (error instanceof LostRace || error instanceof InputError || error instanceof HttpException) {
        const written = swaps.flatMap(({ next, isWritten }) => (isWritten ? next['metadata-location'] : []));
        await this.metadataFiles.discard(space, written);
      } else if (isTransient(error)) {
        this.log.logger.error({ err: error }, 'a commit has no known outcome');
        throw new CommitStateUnknownException();
      }
      throw error;
    }
  }

  async rename(kind: Kind, space: Space, source: TableName, destination: TableName): Promise<void> {
    const { entity, NoSuch } = KINDS[kind];
    const [from, to] = [keyOf(space, source), keyOf(space, destination)];
    await this.database.transaction(async (manager) => {
      await lock(manager, space);
      if (!(await manager.existsBy(entity, from))) throw new NoSuch(fullName(source));
      const holder = (await holdersOf(manager, to)).find((other) => fullName(other) !== fullName(from));
      if (holder) {
        const renaming = `Cannot rename ${fullName(source)} to ${fullName(destination)}`;
        throw new AlreadyExistsException(`${renaming}. ${holder.kind} already exists: ${fullName(holder)}`);
      }
      await inNamespace(to, manager.update(entity, from, to));
    });
  }

  /** Returns the pointer as it was last. `alongside` joins the transaction. */
  remove(
    kind: Kind,
    space: Space,
    name: TableName,
    alongside?: (manager: EntityManager, row: TableRow) => Promise<unknown>,
  ): Promise<TableRow> {
    const { entity, NoSuch } = KINDS[kind];
    const where = keyOf(space, name);
    return this.database.transaction(async (manager) => {
      await lock(manager, space);
      const row = await manager.findOne(entity, { where, lock: { mode: 'pessimistic_write' } });
      if (!row) throw new NoSuch(fullName(name));
      await manager.delete(entity, where);
      await alongside?.(manager, row);
      return row;
    });
  }
}

/** Whatever takes or frees a name or a location in a space takes turns. Plain commits do not. */
async function lock(manager: EntityManager, space: Space): Promise<void> {
  await manager.query("SELECT pg_advisory_xact_lock(hashtext('catalog'), hashtext($1))", [warehouseOf(space)]);
}

function claimsLocation({ previous, next }: Swap): boolean {
  return !previous?.locations.includes(`${next.metadata.location}/`);
}

async function move(manager: EntityManager, kind: Kind, key: Key, swap: Swap): Promise<void> {
  const { entity } = KINDS[kind];
  const { previous, next } = swap;
  const [holder] = previous ? [] : await holdersOf(manager, key);
  if (holder) throw holder.kind === kind && fullName(holder) === fullName(key) ? new LostRace() : taken(kind, holder);

  const claimed = claimsLocation(swap) ? [`${next.metadata.location}/`] : [];
  for (const location of claimed) await requireUnclaimed(manager, key, location);
  const pointer = {
    metadataLocation: next['metadata-location'],
    locations: [...(previous?.locations ?? []), ...claimed],
  };
  if (!previous) return inNamespace(key, manager.insert(entity, { ...key, ...pointer }));
  const { affected } = await manager.update(entity, { ...key, metadataLocation: previous.metadataLocation }, pointer);
  if (!affected) throw new LostRace();
}

type Holder = TableName & { kind: Kind };

/** SQL engines ignore the case of a name. */
async function holdersOf(manager: EntityManager, { warehouse, namespace, name }: Key): Promise<Holder[]> {
  const where = {
    warehouse,
    namespace: Raw((column) => `lower(${column}) = lower(:namespace)`, { namespace }),
    name: Raw((column) => `lower(${column}) = lower(:name)`, { name }),
  };
  const holders: Holder[] = [];
  for (const kind of ['Table', 'View'] as const) {
    for (const row of await manager.findBy(KINDS[kind].entity, where)) holders.push({ ...row, kind });
  }
  return holders;
}

function taken(wanted: Kind, holder: Holder): AlreadyExistsException {
  const which = holder.kind === wanted ? wanted : `${holder.kind} with same name`;
  return new AlreadyExistsException(`${which} already exists: ${fullName(holder)}`);
}

/** Upkeep and purges remove files under a location, so it is one owner's alone. Some file systems ignore case. */
async function requireUnclaimed(manager: EntityManager, key: Key, location: string): Promise<void> {
  const overlap = (column: string): string => `EXISTS (SELECT FROM unnest(${column}) AS held
    WHERE starts_with(lower(held), lower(:location)) OR starts_with(lower(:location), lower(held)))`;
  const where = { warehouse: key.warehouse, locations: Raw(overlap, { location }) };
  const owners = [...(await manager.findBy(TABLES, where)), ...(await manager.findBy(VIEWS, where))].map(fullName);
  const owner = (await manager.existsBy(PURGES, where))
    ? 'a table that is being purged'
    : owners.find((name) => name !== fullName(key));
  if (owner) throw InputError.of('location-taken', `${location} overlaps the location of ${owner}. Choose another.`);
}

async function requireNamespace(manager: EntityManager, { warehouse, namespace }: Omit<Key, 'name'>): Promise<void> {
  if (!(await manager.existsBy(NAMESPACES, { warehouse, name: namespace })))
    throw new NoSuchNamespaceException(namespace);
}

async function inNamespace({ namespace }: Key, change: Promise<unknown>): Promise<void> {
  await change.catch((error: unknown) => {
    throw codeOf(error) === FOREIGN_KEY_VIOLATION ? new NoSuchNamespaceException(namespace) : error;
  });
}
