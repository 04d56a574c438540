import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { localFiles, uploadFiles, type LocalFile } from '@lakegate/client';
import type { CommitOptions, IngestionStatus } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { Progress } from '../progress.js';
import { follow } from './follow.js';
import { incrementalLoad } from './incremental.js';
import { printOutcome } from './outcome.js';
import type { Files } from './outside.js';

export interface IngestOptions
  extends
    CommonOptions,
    Pick<CommitOptions, 'table' | 'mode' | 'key' | 'onError' | 'dryRun' | 'partitionBy' | 'mergeMode'> {
  type?: CommitOptions['types'];
  read?: CommitOptions['reading'];
  json?: boolean;
}

export interface SourceOptions {
  format?: string;
  option: Record<string, string>;
  fromTable?: string;
  query?: string;
  incremental?: string;
}

export async function ingest(source: string, options: IngestOptions & SourceOptions): Promise<number> {
  const { table, key, format, dataDir, fromTable, query } = options;
  const { mode = options.mode, incrementAt } = (await incrementalLoad(options)) ?? {};
  const isFile = !format && statSync(source, { throwIfNoEntry: false })?.isFile();
  const hasOptions = Object.keys(options.option).length > 0;
  const vcf = hasOptions
    ? (await import('@lakegate/schema')).vcfOptionsOf(options.option, { alone: isFile })
    : undefined;
  const load = ({ name, files, folder }: Files): Promise<number> =>
    commit(table ?? name, files, { table, mode, key, vcf, folder }, options);
  if (isFile) return load(localFiles(source));
  const { withFilesOf } = await import('./outside.js');
  const all = { ...options.option, ...(fromTable && { dbtable: fromTable }), ...(query && { query }) };
  return withFilesOf(source, { format, options: all, dataDir, incrementAt }, load);
}

export function reprocess(table: string, options: IngestOptions): Promise<number> {
  return commit(table, [], { table, reprocess: true }, options);
}

export function compact(table: string, options: IngestOptions): Promise<number> {
  return commit(table, [], { table, mode: 'compact' }, options);
}

function commit(dataset: string, files: LocalFile[], own: CommitOptions, options: IngestOptions): Promise<number> {
  const { type: types, read: reading, partitionBy, mergeMode, onError, dryRun, json = false } = options;
  return withClient(options, async (client) => {
    const [id, progress] = [randomUUID(), new Progress()];
    // Only a server that has answered once is waited for, so that a wrong address fails at once.
    await client.uploadedFiles(id);
    let ingestion: IngestionStatus;
    try {
      await uploadFiles(client, id, files, (sent) => progress.show('Uploading', sent));
      const committed = await client.commit(id, dataset, {
        ...own,
        types,
        reading,
        partitionBy,
        mergeMode,
        onError,
        dryRun,
      });
      ingestion = await follow(client, committed, progress);
    } finally {
      progress.end();
    }
    const wantsReport =
      dryRun ?? (json && (ingestion.errors.length > 0 || ingestion.tables.some((table) => table.quarantined)));
    // An ingestion that stopped before its rows were read has no report.
    const report = wantsReport ? await client.report(id).catch(() => undefined) : undefined;
    printOutcome(ingestion, report, { json, dryRun: dryRun ?? false });
    return ingestion.status === 'succeeded' ? 0 : 1;
  });
}
