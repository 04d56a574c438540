import type { Readable } from 'node:stream';
import {
  paginateListObjectsV2,
  S3,
  S3ServiceException,
  type HeadObjectOutput,
  type S3ClientConfig,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { TransientError } from '@lakegate/errors';
import pMap from 'p-map';
import type { DiskCache } from './disk-cache.js';
import { withIdleLimit } from './idle-limit.js';
import { etagOf, partBytes, RemoteStorage, versionOf } from './remote-storage.js';
import { S3Signer } from './s3-signer.js';
import {
  byKey,
  ObjectGoneError,
  PARALLEL_REQUESTS,
  unlessGone,
  type ByteRange,
  type CopySource,
  type ObjectRef,
  type StoredObject,
} from './storage.js';
import { badCopy, verifyCopy, type Fingerprint } from './verify-copy.js';

// S3 takes 10,000 parts an object, and copies at most 5 GB in one request.
const MOST_PARTS = 10_000;
const UPLOAD_PART_BYTES = 16 << 20;
const COPY_PART_BYTES = 1 << 30;

/** Failures that pass, though their status blames the request. `NoSuchUpload` is a 404 that says nothing of the object. */
const PASSING_CODES =
  /^(RequestTimeout|IncompleteBody|BadDigest|NoSuchUpload|RequestTimeTooSkewed|ExpiredToken|TokenRefreshRequired|KMS\.ThrottlingException)$/;

// The pinned SDK supports Node 20; its warning about later releases would only clutter the logs.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

type Inspected = StoredObject & Fingerprint;

export class S3Storage extends RemoteStorage {
  readonly baseUri: string;
  override readonly signer: S3Signer;
  private readonly client: S3;

  constructor(
    config: S3ClientConfig,
    private readonly bucket: string,
    cache: DiskCache,
    private readonly timeoutMs: number,
    private readonly copyPartBytes = COPY_PART_BYTES,
  ) {
    super(cache);
    this.baseUri = `s3://${bucket}/`;
    const requestHandler = { connectionTimeout: 10_000, socketTimeout: timeoutMs };
    // Asking leave to send a part would cost a round trip and a new connection.
    this.client = new S3({ requestHandler, expectContinueHeader: false, ...config });
    this.signer = new S3Signer(this.client, bucket, typeof config.endpoint === 'string' ? config.endpoint : undefined);
  }

  list(prefix: string): Promise<StoredObject[]> {
    return this.request(prefix, async () => {
      const objects: StoredObject[] = [];
      const pages = paginateListObjectsV2({ client: this.client }, { Bucket: this.bucket, Prefix: prefix });
      for await (const { Contents = [] } of pages) {
        for (const { Key, ETag, Size, LastModified } of Contents) {
          if (!Key!.endsWith('/')) objects.push(describe(Key!, ETag, Size, LastModified));
        }
      }
      return objects.sort(byKey);
    });
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    const head = await unlessGone(this.request(key, () => this.client.headObject(this.at(key))));
    return head && describe(key, head.ETag, head.ContentLength, head.LastModified);
  }

  async read({ key, version }: ObjectRef, Range?: string): Promise<Readable> {
    const { Body } = await this.request(key, () =>
      this.client.getObject({ ...this.at(key), IfMatch: etagOf(version), Range }),
    );
    // The SDK's time limit ends with the answer's headers.
    return withIdleLimit(Body as Readable, key, this.timeoutMs);
  }

  async write(key: string, body: Readable | Buffer, { size = 0 } = {}): Promise<void> {
    // Unlike a checksum of its parts, one of the whole object can be compared with a copy's.
    const hasChecksum = (await this.client.config.requestChecksumCalculation()) === 'WHEN_SUPPORTED';
    const params = { ...this.at(key), Body: body, ...(hasChecksum && { ChecksumType: 'FULL_OBJECT' as const }) };
    const partSize = partBytes(size, UPLOAD_PART_BYTES, MOST_PARTS);
    await this.request(key, () => new Upload({ client: this.client, params, partSize }).done());
  }

  async replace({ key, version }: ObjectRef, Body: Buffer): Promise<void> {
    const condition = version ? { IfMatch: etagOf(version) } : { IfNoneMatch: '*' };
    await this.request(key, () => this.client.putObject({ ...this.at(key), ...condition, Body }));
  }

  async copy(source: CopySource, key: string): Promise<StoredObject> {
    const { version, size, modifiedAt } = (await this.copyAtOnce(source, key)) ?? (await this.lookAndCopy(source, key));
    return { key, version, size, modifiedAt };
  }

  async remove({ key, version }: ObjectRef): Promise<void> {
    // Some stores ignore If-Match on a delete, so look first as well.
    if (version && (await this.stat(key))?.version !== version) return;
    await unlessGone(this.request(key, () => this.client.deleteObject({ ...this.at(key), IfMatch: etagOf(version) })));
  }

  protected async readRange(object: ObjectRef, [start, end]: ByteRange): Promise<Buffer> {
    return Buffer.concat(await (await this.read(object, `bytes=${start}-${end - 1}`)).toArray());
  }

  /** Undefined if the source needs a look first, or the store refuses it. */
  private async copyAtOnce(source: CopySource, key: string): Promise<Inspected | undefined> {
    const { version, size = Infinity } = source;
    if (size > this.copyPartBytes || isInParts(version)) return undefined;
    if (!(await unlessGone(this.sendCopy({ key: source.key, version, size }, key)))) return undefined;
    const [copy, original] = await Promise.all([
      this.inspectCopy(source, key),
      version ? undefined : this.inspectSource(source),
    ]);
    // A version is usually its object's MD5, and then tells all that a look would.
    if (version && copy.checksums.MD5 === version && copy.size === size) return copy;
    await this.verify(original ?? (await this.inspectSource(source)), copy);
    return copy;
  }

  private async lookAndCopy(object: ObjectRef, key: string): Promise<Inspected> {
    const source = await this.inspectSource(object);
    if (!(await unlessGone(this.sendCopy(source, key)))) {
      // SeaweedFS refuses the right ETag of an object that was uploaded in parts, so there it is checked around the copy.
      await this.require(source);
      await this.sendCopy({ key: source.key, size: source.size }, key);
      await this.require(source);
    }
    const copy = await this.inspectCopy(source, key);
    await this.verify(source, copy);
    return copy;
  }

  private async verify(source: Inspected, copy: Inspected): Promise<void> {
    // The ETag of an object in parts depends on where it was cut, so only an equal one tells anything.
    if (verifyCopy(source.key, source, copy) || (isInParts(copy.version) && copy.version === source.version)) return;
    await this.compareBytes(source, copy);
  }

  private async sendCopy(source: ObjectRef & { size: number }, key: string): Promise<true> {
    const from = {
      CopySource: `${this.bucket}/${source.key}`.split('/').map(encodeURIComponent).join('/'),
      CopySourceIfMatch: etagOf(source.version),
    };
    await this.request<unknown>(source.key, () =>
      source.size > this.copyPartBytes
        ? this.copyInParts(from, source.size, key)
        : this.client.copyObject({ ...this.at(key), ...from }),
    );
    return true;
  }

  private async inspectSource({ key, version }: ObjectRef): Promise<Inspected> {
    const source = await this.inspect(key);
    if (!source || (version && source.version !== version)) throw new ObjectGoneError(key);
    return source;
  }

  private async inspectCopy(source: ObjectRef, key: string): Promise<Inspected> {
    const copy = await this.inspect(key);
    if (!copy) throw badCopy(source.key, 'is missing');
    return copy;
  }

  private async inspect(key: string): Promise<Inspected | undefined> {
    const head = await unlessGone(
      this.request(key, () => this.client.headObject({ ...this.at(key), ChecksumMode: 'ENABLED' })),
    );
    return head && { ...describe(key, head.ETag, head.ContentLength, head.LastModified), checksums: checksumsOf(head) };
  }

  private async copyInParts(from: { CopySource: string }, size: number, key: string): Promise<void> {
    const { UploadId } = await this.client.createMultipartUpload(this.at(key));
    const upload = { ...this.at(key), UploadId };
    const bytes = partBytes(size, this.copyPartBytes, MOST_PARTS);
    const starts = Array.from({ length: Math.ceil(size / bytes) }, (_, i) => i * bytes);
    try {
      const Parts = await pMap(
        starts,
        async (start, index) => {
          const PartNumber = index + 1;
          const CopySourceRange = `bytes=${start}-${Math.min(start + bytes, size) - 1}`;
          const part = await this.client.uploadPartCopy({ ...upload, ...from, PartNumber, CopySourceRange });
          return { PartNumber, ETag: part.CopyPartResult?.ETag };
        },
        PARALLEL_REQUESTS,
      );
      await this.client.completeMultipartUpload({ ...upload, MultipartUpload: { Parts } });
    } catch (error) {
      // The first error says whether to try again.
      await this.client.abortMultipartUpload(upload).catch(() => undefined);
      throw error;
    }
  }

  private at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: key };
  }

  private async request<Result>(key: string, send: () => Promise<Result>): Promise<Result> {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof S3ServiceException) || error.name === 'NoSuchBucket') throw error;
      const status = error.$metadata.httpStatusCode ?? 500;
      // A copy can fail after S3 has answered 200.
      if (status >= 500 || [200, 408, 409, 429].includes(status) || PASSING_CODES.test(error.name)) {
        throw new TransientError(`S3 answered ${error.name} for ${key}.`, { cause: error });
      }
      throw status === 404 || status === 412 ? new ObjectGoneError(key) : error;
    }
  }
}

/** Checksums of an object in parts depend on where it was cut, and the ETag under a customer's or KMS key is no MD5. */
function checksumsOf(head: HeadObjectOutput): Fingerprint['checksums'] {
  const tag = versionOf(head.ETag);
  const isMd5 =
    /^[0-9a-f]{32}$/.test(tag) && !head.ServerSideEncryption?.startsWith('aws:') && !head.SSECustomerAlgorithm;
  if (isInParts(tag) && head.ChecksumType !== 'FULL_OBJECT') return {};
  return {
    MD5: isMd5 ? tag : undefined,
    CRC32: head.ChecksumCRC32,
    CRC32C: head.ChecksumCRC32C,
    CRC64NVME: head.ChecksumCRC64NVME,
    SHA1: head.ChecksumSHA1,
    SHA256: head.ChecksumSHA256,
  };
}

function isInParts(version = ''): boolean {
  return version.includes('-');
}

function describe(key: string, tag = '', size = 0, modified = new Date(0)): StoredObject {
  return { key, version: versionOf(tag), size, modifiedAt: modified.getTime() };
}
