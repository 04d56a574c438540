import { InputError } from '@lakegate/errors';
import type { Dataset } from '@lakegate/events';
import {
  sha256Of,
  unlessGone,
  useArchived,
  type DatasetFile,
  type ObjectRef,
  type StoredObject,
} from '@lakegate/storage';
import type { PastLoad } from '@lakegate/tables';
import type { Job } from './job.js';

/** Finds the files of earlier loads: by version, or by content where a copy of the storage has changed the versions. */
export class PastOriginals {
  private earlier?: Promise<StoredObject[]>;

  constructor(private readonly job: Job) {}

  /** Returns a local path. */
  async fetch(load: Pick<PastLoad, 'ingestionId' | 'rootDir'>, file: DatasetFile, sha256?: string): Promise<string> {
    const { ingestion, layout, storage, workspace } = this.job;
    const dataset = { ...ingestion, rootDir: load.rootDir };
    // A local storage gives the path of a key without looking whether it is there.
    const ifStored = async (object: ObjectRef): Promise<string | undefined> =>
      (await storage.stat(object.key)) && workspace.pathOf(object);
    const path = await unlessGone(useArchived(layout, dataset, file, ifStored));
    if (path) return path;

    for (const candidate of sha256 ? await this.candidates(dataset, file) : []) {
      if ((await sha256Of([await storage.read(candidate)])) === sha256) return workspace.pathOf(candidate);
    }
    const cause = `is no longer archived as ingestion ${load.ingestionId} loaded it.`;
    const fix = 'Put it back from a backup, or export the table and load that with the mode replace.';
    throw InputError.of('original-lost', `${cause} ${fix}`, { file: `${load.rootDir}/${file.path}` });
  }

  private async candidates(dataset: Dataset, { path, size }: DatasetFile): Promise<StoredObject[]> {
    const { layout, storage } = this.job;
    const current = await storage.stat(layout.main(dataset) + path);
    const earlier = await (this.earlier ??= storage.list(layout.earlierOriginals(dataset)));
    return [...(current ? [current] : []), ...earlier].filter(
      (object) => object.size === size && object.key.endsWith(`/${dataset.rootDir}/${path}`),
    );
  }
}
