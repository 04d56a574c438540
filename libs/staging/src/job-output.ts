import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { counted, InputError, listed, type Notice } from '@lakegate/errors';
import {
  extensionOf,
  isHidden,
  isPartFile,
  isPartitionFolder,
  isTablePart,
  isUnfinishedOutput,
  refuseTransactionalTable,
} from '@lakegate/readers';
import type { CommitFile } from './commit-files.js';

const isParquet = ({ place }: CommitFile): boolean => extensionOf(place) === 'parquet';

/** Hive and Trino give their files no ending, some Spark jobs one that tells nothing, and Impala its own. */
export function mayBeUnnamedParquet(place: string): boolean {
  const ending = extensionOf(place);
  const isOfTable = isPartFile(place) || posix.dirname(place).split('/').some(isPartitionFolder);
  return ending === 'parq' || (isOfTable && /^(|c\d+|snappy|zstd)$/.test(ending));
}

/** The folder above a part's partitions: empty, or with a slash at its end. */
function tableFolderOf({ place }: CommitFile): string {
  const folders = place.split('/').slice(0, -1);
  const partition = folders.findIndex(isPartitionFolder);
  return (partition < 0 ? folders : folders.slice(0, partition)).map((name) => `${name}/`).join('');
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
  const isVisible = ({ place, size }: CommitFile): boolean => size > 0 && !isHidden(place);
  const parquet = finished.filter(isVisible).filter(isParquet);
  refuseTransactionalTable(parquet.map(({ name }) => name));
  const tables = [...new Set(parquet.filter(({ place }) => isTablePart(place)).map(tableFolderOf))];
  const kept = new Set(finished.filter((file) => isVisible(file) || !tables.some((one) => file.place.startsWith(one))));
  const left = files.filter((file) => !kept.has(file)).map(({ name }) => name);
  if (left.length > 0)
    notices.push({
      message: `Passed over ${counted(left.length, 'file')} that Spark would not read: ${listed(left)}.`,
    });
  return [...kept];
}
