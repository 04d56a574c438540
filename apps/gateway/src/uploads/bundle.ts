import { InputError, messageOf, shown } from '@lakegate/errors';
import { relativePath } from '@lakegate/events';
import { extract } from 'tar-stream';

const [MOST_FILES, MOST_BYTES] = [1000, 16 << 20];
// A header, a long name and padding take at most this much beside each file.
const OVERHEAD_BYTES = 3072;

const refusal = (cause: string): InputError => InputError.of('bundle', `The bundle ${cause}`);

/** The files of a tar, by path. It is read whole before any is stored, so one that is cut off leaves nothing. */
export async function readBundle(chunks: AsyncIterable<Buffer>): Promise<Map<string, Buffer>> {
  const tooLarge = refusal(
    `is past its limit of ${MOST_FILES} files and ${MOST_BYTES >> 20} MiB. Send several, and large files alone.`,
  );
  const [parts, files] = [[] as Buffer[], new Map<string, Buffer>()];
  let bytes = 0;
  for await (const chunk of chunks) {
    if ((bytes += chunk.length) > MOST_BYTES + MOST_FILES * OVERHEAD_BYTES) throw tooLarge;
    parts.push(chunk);
  }
  const tar = extract();
  tar.end(Buffer.concat(parts));
  try {
    for await (const entry of tar) {
      const { name, type } = entry.header;
      const content: Buffer[] = [];
      for await (const chunk of entry) content.push(chunk as Buffer);
      if (type === 'directory') continue;
      const path = name.replace(/^\.\//, '');
      const fault = type === 'file' ? relativePath.safeParse(path).error?.issues[0]?.message : 'it is no plain file';
      if (fault) throw refusal(`cannot hold ${shown(name)}: ${fault}.`);
      if (files.set(path, Buffer.concat(content)).size > MOST_FILES) throw tooLarge;
    }
  } catch (error) {
    throw error instanceof InputError ? error : refusal(`is no whole, uncompressed tar (${messageOf(error)}).`);
  }
  return files;
}
