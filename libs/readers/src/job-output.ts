// What Spark, Hive and Trino leave in a table's folder besides its rows.
import { InputError } from '@lakegate/errors';

const STREAM_LOG = /(^|\/)_spark_metadata\//;
// Hive pads its numbers to seven digits. People name their extracts so too, but by dates.
const TRANSACTION_FOLDER = /(^|\/)(?!\w+?_(19|20)\d\d[01]\d[0-3]\d)(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,})[^/=]*\//;
const UNFINISHED = /(^|\/)_temporary\/|\._COPYING_$/;
// Spark's names for its files, Hive's and Trino's.
const PART_FILE = /(^|\/|-)(part-(r-)?\d+|\d{6}_\d+|\d{8}_\d{6}_\d+)[^/]*$/;

export function isPartFile(path: string): boolean {
  return PART_FILE.test(path);
}

export function isUnfinishedOutput(path: string): boolean {
  return UNFINISHED.test(path);
}

/** Hive gives each branch of a UNION a folder. */
export function isUnionFolder(name: string): boolean {
  return /^HIVE_UNION_SUBDIR_\d+$/.test(name);
}

/** Spark passes over names that start with `_` or a dot, but for partitions. Old S3 clients mark folders with files. */
export function isHidden(path: string): boolean {
  return /(^|\/)(\.|_[^/=]*(\/|$))|_\$folder\$$/.test(path);
}

/** The folder of the stream or the transactional table that this file tells of: empty, or with a slash at its end. */
export function managedTableOf(path: string): string | undefined {
  const found = STREAM_LOG.exec(path) ?? TRANSACTION_FOLDER.exec(path);
  return found ? path.slice(0, found.index + found[1]!.length) : undefined;
}

/** The folder of a Spark stream may also hold the files of batches that failed, and only its log tells which. */
export function refuseStreamOutput(paths: string[]): void {
  const file = paths.find((path) => STREAM_LOG.test(path));
  if (!file) return;
  const fix =
    'Read the folder with Spark and write it anew or, if no batch has ever failed, load a copy without _spark_metadata.';
  throw InputError.of('stream-output', `is the log of a Spark stream, whose folder may hold rows twice. ${fix}`, {
    file,
  });
}

export function refuseTransactionalTable(paths: string[]): void {
  const file = paths.find((path) => TRANSACTION_FOLDER.test(path));
  if (!file) return;
  throw InputError.of(
    'transactional',
    'is part of a transactional Hive table, and only its metastore knows which files count. Copy it to an external table first.',
    { file },
  );
}
