import type { Delivery } from '@lakegate/bus';
import { InputError, isTransient } from '@lakegate/errors';
import { takesNoFiles, type Ingestion, type WithheldFile } from '@lakegate/events';
import { changedMetadata, type MetadataRules } from '@lakegate/policy';
import { LIMITS } from '@lakegate/readers';
import {
  keepOriginal,
  META_FILE,
  ObjectGoneError,
  PARALLEL_REQUESTS,
  superseded,
  unlessGone,
  WorkArea,
  type DatasetFile,
  type Layout,
  type Storage,
  type WorkDocument,
} from '@lakegate/storage';
import pMap from 'p-map';
import { MetadataUpdate } from './metadata-update.js';
import { notUndone } from './not-undone.js';

/** For each transfer, the version that its target had before the move, or null. */
type Before = (string | null)[];

/** What earlier tries have recorded. */
interface Progress {
  before?: Before;
  isCopied: boolean;
}

const journalOf = (work: WorkArea): WorkDocument<Before> => work.document('before-move.json');

interface Transfer {
  file: DatasetFile;
  from: string;
  to: string;
  /** Absent for main storage. */
  area?: WithheldFile['area'];
}

/** Moves exactly the frozen files, all or none. Every step bears repeating after a crash. */
export class Move {
  private constructor(
    private readonly storage: Storage,
    private readonly layout: Layout,
    private readonly ingestion: Ingestion,
    private readonly delivery: Delivery,
    private readonly work: WorkArea,
    private readonly metadata: MetadataUpdate,
    private readonly transfers: Transfer[],
    private readonly progress: Progress,
  ) {}

  static async of(
    storage: Storage,
    layout: Layout,
    rules: MetadataRules,
    ingestion: Ingestion,
    delivery: Delivery,
  ): Promise<Move> {
    const work = new WorkArea(storage, layout, ingestion);
    const [frozen, filtered = [], restrictedPaths, description, moved, before, storedMetadata] = await Promise.all([
      work.frozenFiles.get(),
      work.filteredFiles.find(),
      work.restrictedPaths.find(),
      work.description.find(),
      work.movedFiles.find(),
      journalOf(work).find(),
      takesNoFiles(ingestion.options) ? undefined : storage.stat(layout.main(ingestion) + META_FILE),
    ]);
    const metadata = new MetadataUpdate(storage, layout, rules, ingestion, description, storedMetadata);
    const restricted = new Set(restrictedPaths);
    const transfer = (file: DatasetFile, area?: Transfer['area']): Transfer => ({
      ...{ file, area, from: file.key ?? layout.source(ingestion) + file.path },
      to: (area ? layout.withheld(ingestion, area, ingestion.id) : layout.main(ingestion)) + file.path,
    });
    const transfers = [
      ...frozen.map((file) =>
        transfer(file, restricted.has(file.path) || metadata.withholds(file.path) ? 'restricted' : undefined),
      ),
      ...filtered.map((file) => transfer(file, 'filtered')),
    ];
    return new Move(storage, layout, ingestion, delivery, work, metadata, transfers, { before, isCopied: !!moved });
  }

  get filteredCount(): number {
    return this.transfers.filter(({ area }) => area === 'filtered').length;
  }

  get isAllFiltered(): boolean {
    return this.filteredCount > 0 && this.filteredCount === this.transfers.length;
  }

  async copyAll(): Promise<void> {
    const { before: recorded, isCopied } = this.progress;
    if (isCopied) return;
    const [writeMetadata, before] = await Promise.all([this.metadata.prepare(), recorded ?? this.survey()]);
    // Recorded once: a second try would mistake the first one's copies for earlier originals.
    if (!recorded) await this.delivery.requireLease().then(() => journalOf(this.work).put(before));
    const failures: unknown[] = [];
    const copies = await this.each(async (transfer, index) => {
      // Let the copies under way end, so that none lands after the undo.
      if (failures.length > 0) return [];
      return this.copy(transfer, before[index]!).catch((error: unknown) => {
        failures.push(error instanceof ObjectGoneError ? superseded(transfer.file.path) : error);
        return [];
      });
    });
    if (failures.length > 0) {
      // Another worker may have finished this move and removed the sources. Its copies are then the only ones.
      if (await this.work.movedFiles.find()) return;
      const left = isTransient(failures[0]) ? [] : await this.undo(before);
      throw left.length > 0 ? notUndone(failures[0], left) : failures[0];
    }
    await this.delivery.requireLease();
    await writeMetadata();
    await this.work.movedFiles.put(copies.flat());
  }

  /** A source that was overwritten since its copy stays, for the next commit. A gateway upload has no next commit. */
  async removeSources(): Promise<void> {
    const isUpload = this.ingestion.origin === 'gateway';
    await this.each(({ from, file }) =>
      this.storage.remove({ key: from, version: isUpload ? undefined : file.version }),
    );
    if (isUpload) await this.storage.prune(this.layout.source(this.ingestion));
  }

  /** Main storage as it is, and that the sources are still as frozen. */
  private survey(): Promise<Before> {
    return this.each(async (transfer) => {
      const { file, from, to, area } = transfer;
      const [source, earlier] = await Promise.all([this.storage.stat(from), area ? undefined : this.storage.stat(to)]);
      if (source?.version !== file.version) throw superseded(file.path);
      if (earlier && (await this.changesInnerMetadata(transfer, earlier.size))) throw changedMetadata(file.path);
      return earlier?.version ?? null;
    });
  }

  /** A deeper `meta.json` may be that of a dataset inside this one. */
  private async changesInnerMetadata({ file, from, to }: Transfer, storedSize: number): Promise<boolean> {
    if (this.ingestion.role === 'trustee' || !file.path.endsWith(`/${META_FILE}`)) return false;
    if (storedSize !== file.size || storedSize > LIMITS.documentBytes) return true;
    return (await this.storage.readText({ key: from })) !== (await this.storage.readText({ key: to }));
  }

  private async copy({ file, from, to, area }: Transfer, earlier: string | null): Promise<DatasetFile | []> {
    const { path, size, version } = file;
    if (earlier) await keepOriginal(this.storage, this.layout, this.ingestion, path, earlier);
    // Only the gateway writes to its uploads, and never in place.
    const immutable = this.ingestion.origin === 'gateway';
    const copy = await this.storage.copy({ key: from, version, size }, to, { immutable });
    return area === 'filtered' ? [] : { path, size, version: copy.version, ...(area && { key: to }) };
  }

  /** Returns the paths that it may not take back: a supplier's SAS can overwrite in main storage, but not delete. */
  private async undo(before: Before): Promise<string[]> {
    const left = await this.each(async (transfer, index) => {
      try {
        await this.restore(transfer, before[index]!);
        return [];
      } catch (error) {
        if (error instanceof InputError) return [transfer.file.path];
        throw error;
      }
    });
    return left.flat();
  }

  private async restore({ file, to }: Transfer, earlier: string | null): Promise<void> {
    if (((await this.storage.stat(to))?.version ?? null) === earlier) return;
    await this.delivery.requireLease();
    if (!earlier) return this.storage.remove({ key: to });
    const kept = this.layout.earlierOriginal(this.ingestion, file.path, earlier);
    await unlessGone(this.storage.copy({ key: kept }, to, { immutable: true }));
  }

  private each<Result>(task: (transfer: Transfer, index: number) => Promise<Result>): Promise<Result[]> {
    const whileLeased = (transfer: Transfer, index: number): Promise<Result> =>
      this.delivery.requireLease().then(() => task(transfer, index));
    return pMap(this.transfers, whileLeased, PARALLEL_REQUESTS);
  }
}
