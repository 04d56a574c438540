import { codeOf, InputError } from '@lakegate/errors';
import { Tinypool } from 'tinypool';
import { pastLimit } from './limits.js';
import type { InputFile, ReadContext, Source } from './reader.js';
import type { WorkResult } from './reader.worker.js';
import { readerOf, readersFor } from './registry.js';
import { THREADS } from './shares.js';

const HEAP_MB = 640;

/** Opens files, with their readers' JavaScript on threads of its own under a memory cap. */
export class ReaderPool {
  private readonly threads = new Tinypool({
    filename: new URL('./reader.worker.js', import.meta.url).href,
    minThreads: 0,
    // One more, so that a small file need not wait for the shares of a large one.
    maxThreads: THREADS + 1,
    idleTimeout: 60_000,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: 64 },
  });

  /** `path` has the ending that tells the format, which the name of a compressed file does not. */
  async open(path: string, file: InputFile, context: Omit<ReadContext, 'work'>): Promise<Source[]> {
    const reader = await readerOf({ ...file, name: path });
    return reader.open(file, { ...context, work: (request) => this.work(reader.format, request, file) });
  }

  /** None for a format without sheets, whose file is then not fetched. */
  async sheets(path: string, fetch: () => Promise<InputFile>): Promise<string[]> {
    const reader = readersFor(path).find((each) => 'sheets' in each);
    if (!reader) return [];
    const file = await fetch();
    return reader.sheets!(file, { work: (request) => this.work(reader.format, request, file) });
  }

  onModuleDestroy(): Promise<void> {
    return this.threads.destroy();
  }

  private async work(format: string, request: unknown, file: InputFile): Promise<unknown> {
    const result = (await this.threads.run({ format, request }).catch((error: unknown) => {
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw pastLimit(`needs more than ${HEAP_MB} MB to be read`, 'Split it into smaller files.', { file: file.name });
    })) as WorkResult;
    if ('problems' in result) throw new InputError(result.problems);
    return result.answer;
  }
}
