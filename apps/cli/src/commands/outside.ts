// The parts of `ingest` and `export` that reach other systems. Plain files do not wait for this module to load.
import { createHash, randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { datasetNameOf, localFiles, NoFilesError, type LocalFile } from '@lakegate/client';
import {
  addressed,
  filesAt,
  storeFile,
  withStorage,
  withOwnContext,
  type Addressing,
  type ConnectorContext,
  type Increment,
} from '@lakegate/connectors/outside';
import { literal, parquetFile, QUICK_PARQUET, SOURCE_FILE } from '@lakegate/engine';
import { PARALLEL_REQUESTS } from '@lakegate/storage';
import pMap from 'p-map';
import { UsageError } from '../usage-error.js';

export interface Files {
  name: string;
  files: LocalFile[];
  /** Tells their folder from others, without giving its path away. */
  folder?: string;
}

const log = (text: string): void => void process.stderr.write(text);

export function withFilesOf<Result>(
  address: string,
  addressing: Addressing & { dataDir: string; incrementAt?: (path: string) => Promise<Increment> },
  use: (files: Files) => Promise<Result>,
): Promise<Result> {
  return withOwnContext(log, async (context) => {
    const increment = await addressing.incrementAt?.(context.task.workspace.newPath());
    const [found, { dbtable }] = [await addressed(address, addressing, context), addressing.options];
    if (!found) {
      const isUrl = address.includes('://');
      const { name, files } = isUrl
        ? await download(address, addressing, context)
        : localFiles(address, addressing.dataDir);
      const folder = createHash('sha256')
        .update(isUrl ? address.replace(/\/+$/, '') : resolve(address))
        .digest('hex');
      // Spark's folders are often named like files.
      return use({ name: name.replace(/(?<=.)\.parquet$/i, ''), files, folder });
    }
    const { connector, dataset } = found;
    const location = await (connector.fetch?.(dataset, context, increment) ??
      copyOf(await connector.read(dataset, context), context));
    if (!location)
      throw new NoFilesError(`There is nothing to read at ${[dataset.id, dbtable].filter(Boolean).join(', table ')}.`);
    const name = (dbtable ?? basename(dataset.id)).replace(/[^\p{L}\p{N}_.-]+/gu, '');
    return use({ name, files: [{ path: `${name}.parquet`, location, size: statSync(location).size }] });
  });
}

async function copyOf(rows: string | undefined, { task, engine }: ConnectorContext): Promise<string | undefined> {
  if (!rows) return undefined;
  const path = task.workspace.newPath();
  await engine.session((session) =>
    session.run(`COPY (SELECT * EXCLUDE (${SOURCE_FILE}) FROM (${rows})) TO ${literal(path)} (${QUICK_PARQUET})`),
  );
  return path;
}

async function download(address: string, { options }: Addressing, { locations }: ConnectorContext): Promise<Files> {
  const place = await locations.open(address, options);
  const objects = await filesAt(place);
  if (objects.length === 0) throw new NoFilesError(`${address} holds no files.`);
  const root = place.key.replace(/\/?[^/]*[*?].*/s, '');
  const fetch = async ({ key }: (typeof objects)[number]): Promise<LocalFile> => {
    const { path: location } = await withStorage(place, (storage) => storage.localCopy({ key }));
    // Google unpacks an object that is stored with a content encoding, so the listed size may not hold.
    return { path: relative(root, key) || basename(key), location, size: statSync(location).size };
  };
  return {
    name: objects[0]!.key === place.key ? datasetNameOf(basename(root)) : basename(place.uriOf(root)),
    files: await pMap(objects, fetch, PARALLEL_REQUESTS),
  };
}

/** `save` puts the table in a local file: as Parquet, or in the format that the address ends in. */
export function sendTo(
  address: string,
  addressing: Required<Pick<Addressing, 'loadtype'>> & Addressing,
  save: (path: string, format?: 'parquet') => Promise<void>,
): Promise<string | undefined> {
  return withOwnContext(log, async (context) => {
    const [found, path] = [await addressed(address, addressing, context), context.task.workspace.newPath()];
    if (!found) {
      const place = await context.locations.open(address, addressing.options);
      await save(path);
      return void (await storeFile(place, path));
    }
    const { connector, dataset } = found;
    if (!connector.loadTypes.includes(dataset.loadtype))
      throw new UsageError(`That place is written by --mode ${connector.loadTypes.join(', ').toLowerCase()}.`);
    await save(path, 'parquet');
    const rows = await context.engine.session((session) => session.count(parquetFile(path)));
    return connector.write(dataset, { id: randomUUID(), isOnlyTry: true, path, rows }, context);
  });
}
