import Papa from 'papaparse';

export interface Syntax {
  separator: string;
  quotes: boolean;
  /** `\n` also stands for `\r\n`, so a file may mix the two. */
  newline: '\n' | '\r';
}

export interface CsvRecord {
  line: number;
  cells: string[];
  /** As written, with its line end. */
  raw: string;
  hasBrokenQuote: boolean;
}

// Stands in for a separator or a quote that the file does not have. Unicode keeps it out of text.
export const UNUSED_CHARACTER = '\uffff';

export function isSpaced({ separator }: Syntax): boolean {
  return separator.length > 1 && separator.endsWith(' ');
}

/** Splits text into records as it arrives, and knows the line that each starts on. */
export class RecordSplitter {
  /** Text that is not yet a whole record. */
  rest = '';
  line = 1;

  constructor(
    private readonly syntax: Syntax,
    /** Returns false to stop. */
    private readonly onRecord: (record: CsvRecord) => boolean | void,
  ) {}

  push(text: string, isLast: boolean): void {
    this.rest += text;
    // Editors add a line end of their own kind to a file.
    if (isLast && this.syntax.newline === '\r') this.rest = this.rest.replace(/\r?\n$/, '\r');
    // A long line would otherwise be searched again for each of its chunks.
    if (!isLast && !text.includes(this.syntax.newline)) return;
    // A broken quote spoils only its own line: reading goes on with the next.
    while (this.splitUntilBrokenQuote(isLast)) {
      const end = this.rest.indexOf(this.syntax.newline) + 1;
      if (end === 0 && !isLast) return;
      const raw = this.rest.slice(0, end || undefined);
      this.rest = this.rest.slice(raw.length);
      if (this.onRecord({ line: this.line++, cells: [raw], raw, hasBrokenQuote: true }) === false) return;
    }
  }

  private splitUntilBrokenQuote(isLast: boolean): boolean {
    const { separator, quotes, newline } = this.syntax;
    // Cut at a line end, so that no quote is judged before what follows it has arrived.
    const text = isLast ? this.rest : this.rest.slice(0, this.rest.lastIndexOf(newline) + 1);
    let [start, isBroken, isStopped] = [0, false, false];
    const parser: Papa.Parser = new Papa.Parser({
      delimiter: separator,
      newline,
      quoteChar: quotes ? '"' : UNUSED_CHARACTER,
      fastMode: false,
      step: ({ data, errors, meta }: Papa.ParseStepResult<string[][]>) => {
        if (isBroken || isStopped) return;
        const raw = text.slice(start, meta.cursor);
        isBroken = errors.length > 0;
        isStopped =
          !isBroken &&
          raw !== '' &&
          this.emit(this.withTightQuotes(raw) ?? this.withLooseQuotes(raw, data[0]!), raw) === false;
        if (!isBroken) start = meta.cursor;
        if (isBroken || isStopped) parser.abort();
      },
    });
    const { errors } = parser.parse(text, 0, !isLast) as Papa.ParseResult<unknown>;
    this.rest = this.rest.slice(start);
    return !isStopped && (isBroken || errors.some(({ code }) => code === 'InvalidQuotes'));
  }

  /** Where a space follows each separator, writers leave it out before a quote, which must start its cell. */
  private withTightQuotes(raw: string): string[] | undefined {
    const { separator, quotes, newline } = this.syntax;
    if (!quotes || !isSpaced(this.syntax)) return undefined;
    const delimiter = separator.slice(0, -1);
    if (!raw.includes(`${delimiter}"`) || raw.includes(`${separator}"`)) return undefined;
    const { data, errors } = Papa.parse<string[]>(raw, { delimiter, newline });
    if (errors.length > 0) return undefined;
    return data[0]!.map((cell) => (raw.includes(delimiter + cell) ? cell.replace(/^ /, '') : cell));
  }

  /** DuckDB lets one space stand before a cell's quote. A row must give the same cells, whoever parses it. */
  private withLooseQuotes(raw: string, cells: string[]): string[] {
    const { separator, quotes, newline } = this.syntax;
    if (!quotes || isSpaced(this.syntax) || !raw.includes(' "') || !cells.some((cell) => cell.startsWith(' "')))
      return cells;
    const mark = separator.replace(/\W/g, '\\$&');
    const quotedCell = new RegExp(`(^|${mark}) ?("[^"]*(?:""[^"]*)*")(?= *(?:${mark}|[\\r\\n]|$))`, 'g');
    const { data, errors } = Papa.parse<string[]>(raw.replace(quotedCell, '$1$2'), { delimiter: separator, newline });
    return errors.length > 0 ? cells : data[0]!;
  }

  private emit(cells: string[], raw: string): boolean | void {
    const { separator, newline } = this.syntax;
    const last = cells.at(-1)!;
    if (last.endsWith('\r')) {
      // The `\r` of a `\r\n` sticks to a last cell that has no quotes.
      const body = raw.endsWith('\n') ? raw.slice(0, -1) : raw;
      if (body === last || body.endsWith(separator + last)) cells[cells.length - 1] = last.slice(0, -1);
    }
    const line = this.line;
    for (let at = raw.indexOf(newline); at >= 0; at = raw.indexOf(newline, at + 1)) this.line++;
    return this.onRecord({ line, cells, raw, hasBrokenQuote: false });
  }
}
