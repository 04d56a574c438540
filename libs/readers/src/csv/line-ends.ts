import { LINE_FEED, QUOTE, RETURN } from '../json/characters.js';
import type { Syntax } from './records.js';

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

/**
 * Whether a row ends otherwise than with the first line break. DuckDB mostly fails on such a file, but may instead
 * drop rows or spaces.
 */
export async function mixesLineEnds(chunks: () => Chunks, syntax: Syntax): Promise<boolean> {
  if (!(await hasReturnsAndFeeds(chunks()))) return false;
  const ends = new LineEnds(syntax);
  for await (const bytes of chunks()) if (!ends.stayAlike(bytes)) return true;
  // Any further byte shows that a last `\r` stands alone.
  return !ends.stayAlike(Buffer.of(0));
}

/** Many times quicker than following the quotes. */
async function hasReturnsAndFeeds(chunks: Chunks): Promise<boolean> {
  let [hasReturn, hasFeed] = [false, false];
  for await (const bytes of chunks) {
    hasReturn ||= bytes.includes(RETURN);
    hasFeed ||= bytes.includes(LINE_FEED);
    if (hasReturn && hasFeed) return true;
  }
  return false;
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
