import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { counted, InputError, listed, type Notice } from '@lakegate/errors';
import {
  extensionOf,
  isHidden,
  isPartFile,
  isTablePart,
  isUnfinishedOutput,
  refuseTransactionalTable,
} from '@lakegate/readers';
import type { CommitFile } from './commit-files.js';

const isParquet = ({ place }: CommitFile): boolean => extensionOf(place) === 'parquet';

/** Hive and Trino give their files no ending, and some Spark jobs one that tells nothing. */
export function mayBeUnnamedParquet(place: string): boolean {
  return isPartFile(place) && /^(|c\d+|snappy|zstd|parq)$/.test(extensionOf(place));
}

export async function withParquetEnding(file: CommitFile): Promise<CommitFile> {
  if (!mayBeUnnamedParquet(file.place)) return file;
  const start = await text(createReadStream(await file.localPath(), { end: 3 }));
  return start === 'PAR1' ? { ...file, place: `${file.place}.parquet` } : file;
}

/** The data files that Spark would read. Outside a job's Parquet, a name that starts with `_` may well be a person's. */
export function withoutJobLitter(files: CommitFile[], notices: Notice[]): CommitFile[] {
  const finished = files.filter(({ place }) => !isUnfinishedOutput(place));
  if (finished.length === 0 && files.length > 0) {
    const cause = 'was left by a job that has not finished, as was every other file here. Commit its finished output.';
    throw InputError.of('unfinished-job', cause, { file: files[0]!.name });
  }
  const visible = finished.filter(({ place, size }) => size > 0 && !isHidden(place));
  const parquet = visible.filter(isParquet);
  refuseTransactionalTable(parquet.map(({ name }) => name));
  const kept = new Set(parquet.some(({ place }) => isTablePart(place)) ? visible : finished);
  const left = files.filter((file) => !kept.has(file)).map(({ name }) => name);
  if (left.length > 0)
    notices.push({
      message: `Passed over ${counted(left.length, 'file')} that Spark would not read: ${listed(left)}.`,
    });
  return [...kept];
}
