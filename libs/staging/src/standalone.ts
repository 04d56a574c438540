import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { exactPath, type Session } from '@lakegate/engine';
import { DEFAULT_SPACE } from '@lakegate/events';
import { emptyFile, isArchive, ReaderPool, readersFor } from '@lakegate/readers';
import { typedFiles } from './loose-files.js';

/** Reads a local CSV file by a commit's rules where no service runs. Returns SQL for after `FROM`. */
export async function typedRowsOf(
  file: string,
  { session, newPath, log }: { session: Session; newPath: () => string; log: (sentence: string) => void },
): Promise<string> {
  const [name, readers] = [basename(file), new ReaderPool()];
  const path = isArchive(name) || readersFor(name).length > 0 ? name : `${name}.csv`;
  try {
    const files = [{ path, size: (await stat(file)).size, version: '' }];
    const { files: typed, notices } = await typedFiles(
      DEFAULT_SPACE,
      { session, readers, workspace: { newPath } },
      {
        name,
        files,
        fetch: () => Promise.resolve(file),
        reading: {},
        staysText: false,
      },
    );
    for (const { message } of notices) log(message);
    if (typed.length === 0) throw emptyFile(file);
    return `read_parquet([${typed.map(({ path }) => exactPath(path)).join(', ')}], hive_partitioning = false)`;
  } finally {
    await readers.onModuleDestroy();
  }
}
