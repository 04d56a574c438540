import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Content, type Field, type LiveFile } from '@lakegate/iceberg';
import type { ByteRange, Excerpt } from '@lakegate/storage';
import { columnChunksOf } from './footers.js';

// Below these sizes, one more request costs more than the bytes that it spares.
const SMALL_FILE_BYTES = 4 << 20;
const SMALL_HOLE_BYTES = 256 << 10;
const USUAL_FOOTER_BYTES = 256 << 10;
// A Parquet file ends in the length of its footer and a mark.
const TRAILER_BYTES = 8;

/** A data file without the values of its other columns. Indexes and filters stay, as DuckDB may consult any of them. */
export function excerptOf(
  { content, file_size_in_bytes: size }: LiveFile,
  fields: readonly Field[],
): Excerpt | undefined {
  if (content !== Content.data || size < SMALL_FILE_BYTES) return undefined;
  const ids = fields.map(({ id }) => id);
  const fill: Excerpt['fill'] = async (path, fetch) => {
    let tailStart = size - USUAL_FOOTER_BYTES;
    await fetch([[tailStart, size]]);
    const trailer = await buffer(createReadStream(path, { start: size - TRAILER_BYTES }));
    const footerStart = Math.max(size - TRAILER_BYTES - trailer.readUInt32LE(), 0);
    if (footerStart < tailStart) await fetch([[footerStart, tailStart]]);
    tailStart = Math.min(footerStart, tailStart);
    const unused = (await columnChunksOf(path)).filter(({ id }) => id !== null && !ids.includes(id));
    await fetch(
      rangesAround(
        unused.map(({ range }) => range),
        tailStart,
      ),
    );
  };
  return { name: ids.join(), size, fill };
}

/** What lies before `end` and in no large run of the holes. */
function rangesAround(holes: ByteRange[], end: number): ByteRange[] {
  const runs: ByteRange[] = [];
  for (const [from, to] of holes.toSorted((a, b) => a[0] - b[0])) {
    if (runs.at(-1)?.[1] === from) runs.at(-1)![1] = to;
    else runs.push([from, to]);
  }
  const large = runs.filter(([from, to]) => to - from >= SMALL_HOLE_BYTES);
  return [...large, [end]]
    .map(([from], index): ByteRange => [large[index - 1]?.[1] ?? 0, Math.min(from!, end)])
    .filter(([from, to]) => from < to);
}
