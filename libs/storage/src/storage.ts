import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import pMap from 'p-map';
import type { S3Signer } from './s3-signer.js';

/** One version of an object. Without a version, it means an object that is never overwritten, or its latest. */
export interface ObjectRef {
  key: string;
  version?: string;
}

export interface StoredObject extends ObjectRef {
  version: string;
  size: number;
  /** Milliseconds since the epoch, by the storage's clock. */
  modifiedAt: number;
}

/** A size that is told spares an object store a look before the copy. */
export interface CopySource extends ObjectRef {
  size?: number;
}

export interface LocalCopy {
  path: string;
  release(): Promise<void>;
}

/** From the first byte up to, but without, the second. */
export type ByteRange = [number, number];

/** The parts of an object that a job needs, in a file of the object's size that has holes for the rest. */
export interface Excerpt {
  /** Tells it from other excerpts of the object. */
  name: string;
  size: number;
  /** It may look at what it has fetched to choose what else. */
  fill(path: string, fetch: (ranges: ByteRange[]) => Promise<void>): Promise<void>;
}

/** The object does not exist, or is no longer the version asked for. */
export class ObjectGoneError extends Error {
  constructor(readonly key: string) {
    super(`${key} was removed or overwritten.`);
  }
}

/** Objects by key. A write is atomic, and durable once it has returned. */
export abstract class Storage {
  /** What Iceberg metadata puts before a key. */
  abstract readonly baseUri: string;
  /** Only S3 lets one party sign the requests of another. */
  readonly signer?: S3Signer;

  /** Every object under a prefix that ends in `/`, at any depth, ordered by key. */
  abstract list(prefix: string): Promise<StoredObject[]>;
  abstract stat(key: string): Promise<StoredObject | undefined>;
  abstract read(object: ObjectRef): Promise<Readable>;
  /** A stream past 156 GiB needs its `size` told, since object stores limit the number of parts. */
  abstract write(key: string, body: Readable | Buffer, options?: { size?: number }): Promise<void>;
  /** Writes a small object only over that version, or without one only where there is none. Otherwise it is gone. */
  abstract replace(object: ObjectRef, body: Buffer): Promise<void>;
  /** Stores a file from the scratch folder, which it takes over. */
  abstract adopt(path: string, key: string): Promise<void>;
  /** Copies that very version, and checks the copy. Only an `immutable` source may share its bytes with the copy. */
  abstract copy(source: CopySource, key: string, options?: { immutable?: boolean }): Promise<StoredObject>;
  /** Does nothing if the object is gone or, where a version is given, has been overwritten. */
  abstract remove(object: ObjectRef): Promise<void>;
  /** The object as a local file, since DuckDB reads nothing else. It may be whole, though an excerpt was asked for. */
  abstract localCopy(object: ObjectRef, excerpt?: Excerpt): Promise<LocalCopy>;
  /** Whether some other program is known to be still writing one of these objects. */
  abstract isBeingWritten(keys: string[]): Promise<boolean>;
  /** Tidies what is left of an emptied prefix that nobody writes to any more. */
  abstract prune(prefix: string): Promise<void>;

  /** Does work on a user's behalf. Only a storage that is reached through an access manager goes by their rights. */
  asUser<Result>(_userName: string, work: () => Promise<Result>): Promise<Result> {
    return work();
  }

  protected async require({ key, version }: ObjectRef): Promise<StoredObject> {
    const found = await this.stat(key);
    if (!found || (version && found.version !== version)) throw new ObjectGoneError(key);
    return found;
  }

  async removeAll(prefix: string): Promise<void> {
    await pMap(await this.list(prefix), ({ key }) => this.remove({ key }), PARALLEL_REQUESTS);
    await this.prune(prefix);
  }

  async readText(object: ObjectRef): Promise<string> {
    return text(await this.read(object));
  }

  /** For documents that Lakegate wrote itself: they are not checked. */
  async readJson<Document>(key: string): Promise<Document | undefined> {
    const json = await unlessGone(this.readText({ key }));
    return json === undefined ? undefined : (JSON.parse(json) as Document);
  }

  writeJson(key: string, document: unknown): Promise<void> {
    return this.write(key, Buffer.from(JSON.stringify(document, undefined, 4)));
  }
}

export async function unlessGone<Result>(operation: Promise<Result>): Promise<Result | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (error instanceof ObjectGoneError) return undefined;
    throw error;
  }
}

export function byKey(a: ObjectRef, b: ObjectRef): number {
  return a.key < b.key ? -1 : 1;
}

/** How many requests one job sends to the storage at a time. */
export const PARALLEL_REQUESTS = { concurrency: 16 };
