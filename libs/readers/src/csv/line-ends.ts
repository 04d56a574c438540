import { LINE_FEED, QUOTE, RETURN } from '../json/characters.js';
import type { Syntax } from './records.js';

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

/**
 * Whether a row ends otherwise than with the first line break. DuckDB mostly fails on such a file, but may instead
 * drop rows or spaces.
 */
export async function mixesLineEnds(chunks: () => Chunks, syntax: Syntax): Promise<boolean> {
  if (await hasOneKindOfBreak(chunks())) return false;
  const ends = new LineEnds(syntax);
  for await (const bytes of chunks()) if (!ends.stayAlike(bytes)) return true;
  // Any further byte shows that a last `\r` stands alone.
  return !ends.stayAlike(Buffer.of(0));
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

class LineEnds {
  private first?: string;
  private previous = LINE_FEED;
  private isInQuotes = false;
  /** By the last quote. A doubled one closes and opens again. */
  private hasJustClosed = false;
  private readonly separatorEnd: number;

  constructor(private readonly syntax: Syntax) {
    this.separatorEnd = Buffer.from(syntax.separator).at(-1)!;
  }

  /** Takes the file's next bytes. */
  stayAlike(bytes: Buffer): boolean {
    let { previous } = this;
    for (let at = 0; at < bytes.length; previous = bytes[at++]!) {
      const byte = bytes[at]!;
      if (byte > QUOTE && previous !== RETURN) continue;
      const end = byte === LINE_FEED ? (previous === RETURN ? '\r\n' : '\n') : previous === RETURN ? '\r' : undefined;
      if (end && end !== (this.first ??= end) && !this.isInQuotes) return false;
      if (byte === QUOTE && this.syntax.quotes) this.seeQuote(previous);
    }
    this.previous = previous;
    return true;
  }

  /** A quote in the middle of a cell that has none around it, as in `5" pipe`, opens nothing. */
  private seeQuote(previous: number): void {
    const startsCell = previous === this.separatorEnd || previous === LINE_FEED || previous === RETURN;
    const opens = !this.isInQuotes && (startsCell || (previous === QUOTE && this.hasJustClosed));
    this.hasJustClosed = this.isInQuotes;
    this.isInQuotes = opens;
  }
}
