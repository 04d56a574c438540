import { isAscii, isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { counted, InputError } from '@lakegate/errors';
import { LIMITS, recordTooLong } from '../limits.js';
import { RowFileWriter, type RowFile } from '../row-file.js';
import { encodingOf, textChunks, UTF8 } from '../text.js';
import { isBlankRow } from '../top-rows.js';
import { CodePage, isCodePage } from './code-page.js';
import { BROKEN_QUOTE, suggestsStrayQuote, type Dialect } from './dialect.js';
import { RecordSplitter, type CsvRecord, type Syntax } from './records.js';

export interface CsvRewrite {
  /** `text`: the rows alone, in UTF-8, for DuckDB to parse. `rows`: parsed here, each with its line. */
  to: 'text' | 'rows';
  file: string;
  path: string;
  target: string;
  dialect: Dialect;
  /** Absent while the file has shown nothing but ASCII. */
  encoding?: string;
}

/** Asks only for the encoding. */
export interface CsvSurvey {
  to: 'nothing';
  path: string;
}

export interface RewrittenCsv {
  encoding: string;
  rowFile?: RowFile;
}

// Each costs a search for the closing quote, and so many mean that the file has another syntax.
const MOST_BROKEN_QUOTES = 200;
const CHUNK_BYTES = 1 << 20;
const SAMPLE_BYTES = 1 << 16;

export async function rewriteCsv(job: CsvRewrite | CsvSurvey): Promise<RewrittenCsv> {
  if (job.to === 'nothing') return surveyBytes(job.path);
  const survey = (job.encoding ?? UTF8) === UTF8 ? await surveyBytes(job.path) : undefined;
  const encoding = job.encoding ?? survey!.encoding;
  const chunks = (): AsyncIterable<string> => after(job.dialect.dataOffset, textChunks(job.path, encoding));
  // A decoder puts U+FFFD for bytes that it cannot read, but valid UTF-8 may hold that character too.
  const mayBeDamaged = !(encoding === UTF8 && survey?.isValidUtf8);
  if (job.to === 'rows') {
    const dialect = (await hasStrayQuotes(job.dialect, chunks)) ? { ...job.dialect, quotes: false } : job.dialect;
    return { encoding, rowFile: await writeRows({ ...job, dialect }, chunks(), mayBeDamaged && encoding) };
  }

  const isDamaged = isCodePage(encoding)
    ? await writeRecoded(job, encoding)
    : await writeText(job, chunks(), mayBeDamaged);
  return isDamaged ? rewriteCsv({ ...job, to: 'rows' }) : { encoding };
}

/** True if some bytes could not be read. */
async function writeText(
  { target }: CsvRewrite,
  chunks: AsyncIterable<string>,
  mayBeDamaged: boolean,
): Promise<boolean> {
  let isDamaged = false;
  async function* checked(): AsyncGenerator<string> {
    for await (const chunk of chunks) yield ((isDamaged ||= mayBeDamaged && chunk.includes('\ufffd')), chunk);
  }
  await writeFile(target, checked());
  return isDamaged;
}

/** The same for a code page, in which characters count as bytes do. */
async function writeRecoded({ path, target, dialect }: CsvRewrite, encoding: string): Promise<boolean> {
  const codePage = new CodePage(encoding);
  const chunks = createReadStream(path, { start: dialect.dataOffset, highWaterMark: CHUNK_BYTES });
  await writeFile(
    target,
    chunks.map((bytes: Buffer) => codePage.toUtf8(bytes)),
  );
  return codePage.isDamaged;
}

/** Checks the whole file as UTF-8, and else tells its encoding from the first words that are more than ASCII. */
async function surveyBytes(path: string): Promise<{ isValidUtf8: boolean; encoding: string }> {
  const decoder = new TextDecoder(UTF8, { fatal: true });
  let isValidUtf8 = true;
  const check = (bytes?: Buffer): void => {
    try {
      if (isValidUtf8) decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      isValidUtf8 = false;
    }
  };
  let sample = '';
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    check(bytes);
    const text = sample.length < SAMPLE_BYTES && !isAscii(bytes) ? bytes.toString('latin1') : '';
    for (const [word] of text.matchAll(/[a-z]{0,20}[\x80-\xff][a-z\x80-\xff]{0,200}/gi)) sample += `${word} `;
    if (!isValidUtf8 && sample.length >= SAMPLE_BYTES) break;
  }
  // A last byte may look like the start of a letter.
  check();
  // UTF-8 with a few damaged places stays UTF-8: read as a code page, all its other letters would be garbled.
  const words = sample
    .split(' ', 5000)
    .filter(Boolean)
    .map((word) => Buffer.from(word, 'latin1'));
  const isMostlyUtf8 = 2 * words.filter((word) => isUtf8(word)).length >= words.length;
  return {
    isValidUtf8,
    encoding: isValidUtf8 || isMostlyUtf8 ? UTF8 : encodingOf(Buffer.from(sample.slice(0, SAMPLE_BYTES), 'latin1')),
  };
}

async function* after(offset: number, chunks: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const chunk of chunks) {
    yield chunk.slice(offset);
    offset = Math.max(offset - chunk.length, 0);
  }
}

/** What `findDialect` asks of the first rows, asked of all. */
async function hasStrayQuotes(dialect: Dialect, chunks: () => AsyncIterable<string>): Promise<boolean> {
  const hasRecord = async (syntax: Syntax, isSought: (record: CsvRecord) => boolean): Promise<boolean> => {
    let isFound = false;
    const splitter = new RecordSplitter(syntax, (record) => !(isFound ||= isSought(record)));
    for await (const chunk of chunks()) {
      splitter.push(chunk, false);
      if (isFound || splitter.rest.length > LIMITS.recordBytes) return true;
    }
    splitter.push('', true);
    return isFound;
  };
  const isUneven = ({ cells }: CsvRecord): boolean => cells.length !== dialect.names.length && !isBlankRow(cells);
  return (
    dialect.mayHaveStrayQuotes &&
    (await hasRecord(dialect, (record) => suggestsStrayQuote(record, dialect))) &&
    !(await hasRecord({ ...dialect, quotes: false }, isUneven))
  );
}

/** A line end of the other kind would join two rows, or stick to a cell. Only among several columns is a lone `\r` clearly text. */
function hasOtherLineEnd(raw: string, { newline, quotes, names }: Dialect): boolean {
  const other = newline === '\r' ? /\n/ : names.length === 1 ? /\r[^\r\n]/ : undefined;
  return other !== undefined && other.test(raw) && other.test(quotes ? raw.replace(/"[^"]*"/g, '""') : raw);
}

async function writeRows(
  job: CsvRewrite,
  chunks: AsyncIterable<string>,
  suspectEncoding: string | false,
): Promise<RowFile> {
  const { file, dialect } = job;
  const width = dialect.names.length;
  const writer = new RowFileWriter(job.target);
  let brokenQuotes = 0;

  const faultOf = ({ cells, raw, hasBrokenQuote, line }: CsvRecord): string | undefined => {
    if (raw.length > LIMITS.recordBytes) throw recordTooLong({ file, line });
    if (hasBrokenQuote && ++brokenQuotes > MOST_BROKEN_QUOTES) {
      throw InputError.of('broken-row', `as on ${MOST_BROKEN_QUOTES} earlier lines, ${BROKEN_QUOTE}`, { file, line });
    }
    if (hasBrokenQuote) return BROKEN_QUOTE;
    if (hasOtherLineEnd(raw, dialect))
      return 'has another kind of line end than the first line. Save the whole file with one kind.';
    if (suspectEncoding && raw.includes('\ufffd')) {
      return `has bytes that are not ${suspectEncoding} text. Save the whole file as UTF-8, or write "Encoding: …" in README.txt.`;
    }
    if (cells.length === width || (cells.length > width && cells.slice(width).every((cell) => cell === ''))) return;
    const fix =
      cells.length > width ? 'Put quotes around values that hold the separator' : 'Add the missing separators';
    return `has ${counted(cells.length, 'value')}, but the header has ${width}. ${fix}, or remove the line. If the header is not where it was sought, write "Header row: …" in README.txt.`;
  };

  const splitter = new RecordSplitter(dialect, (record) => {
    const { cells, line, raw } = record;
    // In a single column, `""` is how a missing value differs from a blank line.
    const isBlank = cells.every((cell) => cell === '')
      ? width > 1 || !raw.startsWith('"')
      : cells.length < width && isBlankRow(cells);
    if (isBlank) return;
    const fault = faultOf(record);
    if (fault) writer.addBroken(line, fault, raw.replace(/\r?\n$|\r$/, ''));
    else
      writer.add(
        line,
        cells.map((cell) => cell || null),
      );
  });
  splitter.line = dialect.dataLine;
  for await (const chunk of chunks) {
    splitter.push(chunk, false);
    if (splitter.rest.length > LIMITS.recordBytes) throw recordTooLong({ file, line: splitter.line });
  }
  splitter.push('', true);
  return writer.close();
}
