import {
  incompleteBundles,
  isPartitionFolder,
  withoutExtension,
  DELTA_LOG,
  deltaTableOf,
  isUnfinishedOutput,
  managedTableOf,
} from '@lakegate/readers';
import type { StoredObject } from '@lakegate/storage';

/** Where rejected files are set aside, inside the drop folder so that whoever dropped them finds them. */
export const REJECTED_FOLDER = '_rejected/';

/** What lies in the drop folder for one dataset. */
export interface Pile {
  rootDir: string;
  prefix: string;
  objects: StoredObject[];
}

// What browsers, rsync and Office write while they work, and what systems leave behind.
const UNFINISHED = /\.(part|partial|crdownload|download|filepart|tmp)$|(^|\/)(\.|~\$)/i;
const isUnfinished = (path: string): boolean => UNFINISHED.test(path) || isUnfinishedOutput(path);

// What a Delta table or a stream has beside its partition folders.
const TABLE_PARTS = /^(_delta_log|_change_data|_spark_metadata)$|\.parquet$/;

/**
 * The first two folders are the dataset. A file in none is its own, with the other parts of its bundle. The files
 * of a Delta table, a stream or a transactional table stay together, or they would pass for plain ones.
 */
export function pilesOf(rawPrefix: string, objects: StoredObject[]): Map<string, Pile> {
  const piles = new Map<string, Pile>();
  const paths = objects.map(({ key }) => key.slice(rawPrefix.length));
  const tables = new Set(paths.map((path) => deltaTableOf(path) ?? managedTableOf(path)));
  for (const object of objects) {
    const path = object.key.slice(rawPrefix.length);
    if (path.startsWith(REJECTED_FOLDER)) continue;
    const [first = ''] = path.split('/');
    const isOfLooseTable =
      tables.has('') && (TABLE_PARTS.test(first) || managedTableOf(path) === '' || isPartitionFolder(first));
    const depth = isOfLooseTable ? 0 : tables.has(`${first}/`) ? 1 : 2;
    const folders = path.split('/').slice(0, -1).slice(0, depth).join('/');
    const rootDir = folders || (isOfLooseTable ? DELTA_LOG : withoutExtension(path.replace(/\.b?gz$/i, '')));
    const prefix = folders ? `${rawPrefix}${folders}/` : rawPrefix;
    const id = `${prefix}\0${rootDir}`;
    if (!piles.has(id)) piles.set(id, { rootDir, prefix, objects: [] });
    piles.get(id)!.objects.push(object);
  }
  return piles;
}

/** Unfinished files and the parts of an incomplete bundle stay where they are. */
export function readyObjects({ objects }: Pile, rawPrefix: string): StoredObject[] {
  const finished = objects.filter(({ key }) => !isUnfinished(key.slice(rawPrefix.length)));
  const waiting = new Set(incompleteBundles(finished.map(({ key }) => key)).flatMap(({ parts }) => parts));
  return finished.filter(({ key }) => !waiting.has(key));
}
