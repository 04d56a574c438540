import { removesRows } from '@lakegate/events';
import { isPartitionFolder } from '@lakegate/readers';
import type { LoadedFile, PastLoad, Sources } from '@lakegate/tables';

export type Verdict = 'new' | 'held' | 'changed' | 'unsure';

/** Without a key, a merge goes by files: it needs to know which the table holds already. */
export class PastFiles {
  private readonly names = new Set<string>();
  /** Each with the number of the load that brought it last. */
  private readonly contents = new Map<string, number>();
  /** Rows of the loads before this one may have been removed. */
  private readonly intactFrom: number;
  private readonly loads: PastLoad[];

  constructor({ loads, changedElsewhere }: Sources) {
    this.loads = loads;
    this.intactFrom = changedElsewhere ? loads.length : loads.findLastIndex(({ mode }) => removesRows(mode));
    for (const [number, { rootDir, files }] of loads.entries()) {
      for (const file of files) {
        this.names.add(nameOf(rootDir, file));
        this.contents.set(contentOf(file), number);
      }
    }
  }

  verdictOn(rootDir: string, file: LoadedFile): Verdict {
    const load = this.contents.get(contentOf(file));
    if (load !== undefined) return load < this.intactFrom ? 'unsure' : 'held';
    return this.names.has(nameOf(rootDir, file)) ? 'changed' : 'new';
  }

  /** The names of the held files that came from that folder. */
  namesFrom(folder: string): string[] {
    const intact = this.loads.slice(Math.max(this.intactFrom, 0));
    return intact.filter((load) => load.folder === folder).flatMap(({ files }) => files.map(({ name }) => name));
  }
}

const nameOf = (rootDir: string, { name, part }: LoadedFile): string => JSON.stringify([rootDir, name, part]);
// The same bytes in another partition's folder are other rows.
const contentOf = ({ sha256, part, name }: LoadedFile): string =>
  JSON.stringify([sha256, part, name.split('/').slice(0, -1).filter(isPartitionFolder)]);
