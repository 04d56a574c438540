// Finds where a CSV file's rows end without parsing its cells, as a check on DuckDB.
import { createReadStream } from 'node:fs';
import { LINE_FEED, QUOTE, RETURN } from '../json/characters.js';
import { LIMITS } from '../limits.js';
import type { SizedFile } from '../reader.js';
import type { Layout } from './dialect.js';

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

const CHUNK_BYTES = 1 << 20;

export interface CsvCount {
  /** Counting `lines` is several times quicker, and gives the same for most files. */
  counts: 'lines' | 'rows';
  file: SizedFile;
  layout: Layout;
}

function chunksOf({ path, size }: SizedFile): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: Math.min(size + 1, CHUNK_BYTES) });
}

/** With the header. Blank rows count only as lines. Undefined where no count is to be trusted, as when a quote stays open. */
export function countCsv({ counts, file, layout }: CsvCount): Promise<number | undefined> {
  return (counts === 'lines' ? countLines : countRows)(chunksOf(file), layout);
}

export async function countRows(chunks: Chunks, layout: Layout): Promise<number | undefined> {
  const { filledRows, isInQuotes } = await RowEnds.of(chunks, layout);
  return isInQuotes ? undefined : filledRows;
}

async function countLines(chunks: Chunks, layout: Layout): Promise<number | undefined> {
  const newline = layout.newline.charCodeAt(0);
  let lines = 0;
  let lastLine: Buffer[] = [];
  for await (const bytes of chunks) {
    for (let at = bytes.indexOf(newline); at >= 0; at = bytes.indexOf(newline, at + 1)) lines++;
    const start = bytes.subarray(0, -1).lastIndexOf(newline) + 1;
    if (start > 0) lastLine = [];
    if (lastLine.push(bytes.subarray(start)) > LIMITS.recordBytes / CHUNK_BYTES) return undefined;
  }
  // DuckDB may take a file that breaks off inside a quote for whole.
  if ((await RowEnds.of(lastLine, layout)).isInQuotes) return undefined;
  return lastLine.at(-1)?.at(-1) === newline ? lines : lines + 1;
}

/**
 * Whether a row ends otherwise than with the first line break. DuckDB mostly fails on such a file, but may instead
 * drop rows or spaces.
 */
export async function mixesLineEnds(file: SizedFile | Buffer, layout: Layout): Promise<boolean> {
  const chunks = (): Chunks => (Buffer.isBuffer(file) ? [file] : chunksOf(file));
  return !(await hasOneKindOfBreak(chunks())) && (await RowEnds.of(chunks(), layout)).areMixed;
}

/** Inside cells or not, which is many times quicker than following the quotes. */
async function hasOneKindOfBreak(chunks: Chunks): Promise<boolean> {
  let [returns, pairs, hasLoneFeed, last] = [0, 0, false, 0];
  for await (const bytes of chunks) {
    for (let at = bytes.indexOf(RETURN); at >= 0; at = bytes.indexOf(RETURN, at + 1)) returns++;
    for (let at = bytes.indexOf(LINE_FEED); at >= 0 && !hasLoneFeed; at = bytes.indexOf(LINE_FEED, at + 1)) {
      if ((bytes[at - 1] ?? last) === RETURN) pairs++;
      else hasLoneFeed = true;
    }
    if (hasLoneFeed && returns > 0) return false;
    last = bytes.at(-1) ?? last;
  }
  return pairs === 0 || pairs === returns;
}

/** Follows the quotes through a file. */
class RowEnds {
  areMixed = false;
  filledRows = 0;
  isInQuotes = false;
  private firstEnd?: string;
  private previous = LINE_FEED;
  private isRowFilled = false;
  /** By the last quote. A doubled one closes and opens again. */
  private hasJustClosed = false;
  private readonly separatorEnd: number;

  private constructor(private readonly layout: Layout) {
    this.separatorEnd = Buffer.from(layout.separator).at(-1)!;
  }

  static async of(chunks: Chunks, layout: Layout): Promise<RowEnds> {
    const ends = new RowEnds(layout);
    for await (const bytes of chunks) ends.take(bytes);
    // A further byte shows that a last `\r` stands alone. This one fills no row.
    ends.take(Buffer.of(ends.separatorEnd));
    if (ends.isRowFilled) ends.filledRows++;
    return ends;
  }

  private take(bytes: Buffer): void {
    let { previous, isRowFilled } = this;
    for (let at = 0; at < bytes.length; previous = bytes[at++]!) {
      const byte = bytes[at]!;
      if (byte > QUOTE && previous !== RETURN && isRowFilled) continue;
      const end = byte === LINE_FEED ? (previous === RETURN ? '\r\n' : '\n') : previous === RETURN ? '\r' : undefined;
      this.firstEnd ??= end;
      if (end && !this.isInQuotes) {
        this.areMixed ||= end !== this.firstEnd;
        if (isRowFilled) this.filledRows++;
        isRowFilled = false;
      }
      if (byte === QUOTE && this.layout.quotes) this.seeQuote(previous);
      isRowFilled ||= this.isText(byte);
    }
    Object.assign(this, { previous, isRowFilled });
  }

  /** A quote in the middle of a cell that has none around it, as in `5" pipe`, opens nothing. */
  private seeQuote(previous: number): void {
    const startsCell = previous === this.separatorEnd || previous === LINE_FEED || previous === RETURN;
    const opens = !this.isInQuotes && (startsCell || (previous === QUOTE && this.hasJustClosed));
    this.hasJustClosed = this.isInQuotes;
    this.isInQuotes = opens;
  }

  private isText(byte: number): boolean {
    // In a single column, `""` is how a missing value differs from a blank line.
    if (byte === QUOTE) return !this.layout.quotes || this.layout.names.length === 1;
    return this.isInQuotes || (byte !== this.separatorEnd && byte !== LINE_FEED && byte !== RETURN);
  }
}
