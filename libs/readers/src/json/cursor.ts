import { closeSync, openSync, readSync } from 'node:fs';
import { InputError, shown } from '@lakegate/errors';
import { LIMITS, nestedTooDeeply, recordTooLong } from '../limits.js';
import { LINE_FEED, RETURN } from './characters.js';
import { isSpace, startsWith, SyntaxCheck } from './syntax.js';

/** A checked value. Its bytes are good until the cursor moves on. */
export interface Value {
  bytes: Buffer;
  start: number;
  end: number;
  line: number;
  /** Why it cannot be a row: the cause and the fix. */
  fault?: string;
}

export interface Position {
  offset: number;
  line: number;
}

export const END = -1;
const WINDOW_BYTES = 1 << 20;
// A word or an escape that the window cuts off looks like a mistake up to this far before the cut.
const LOOKAHEAD = 16;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
// Starts each record of a JSON text sequence (RFC 7464).
const RECORD_SEPARATOR = 0x1e;

/** Moves through a UTF-8 file value by value, with a window that grows only to hold one of them. */
export class Cursor {
  line = 1;
  private readonly descriptor: number;
  private readonly syntax = new SyntaxCheck();
  private bytes = Buffer.allocUnsafe(WINDOW_BYTES + 1);
  private windowOffset = 0;
  private at = 0;
  private length = 0;
  private isLastWindow = false;

  constructor(
    readonly file: string,
    path: string,
    /** The bytes that it takes for the whole file. */
    private readonly range: [start: number, end: number] = [0, Infinity],
  ) {
    this.descriptor = openSync(path, 'r');
  }

  close(): void {
    closeSync(this.descriptor);
  }

  get position(): Position {
    return { offset: this.windowOffset + this.at, line: this.line };
  }

  seek({ offset, line }: Position): void {
    [this.windowOffset, this.line, this.at, this.length, this.isLastWindow] = [offset, line, 0, 0, false];
  }

  /** The next byte that means something, or `END`. */
  peek(): number {
    for (; ; this.at++) {
      this.reaches(this.at);
      if (this.at >= this.length) return END;
      const byte = this.bytes[this.at]!;
      if (byte === LINE_FEED) this.line++;
      else if (startsWith(this.bytes, this.at, BYTE_ORDER_MARK)) this.at += BYTE_ORDER_MARK.length - 1;
      else if (!isSpace(byte) && byte !== RECORD_SEPARATOR) return byte;
    }
  }

  /** Passes the next byte if it is this one. */
  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number, expected: string): void {
    if (!this.take(byte)) throw this.broken(this.complaint(this.at, expected), this.line);
  }

  /** The next value, which must be well-formed. */
  value(): Value {
    const value = this.tryValue();
    if (typeof value === 'string') throw this.broken(value, this.syntax.line);
    return value;
  }

  /** The next value; or, without moving, what is wrong with it. */
  tryValue(): Value | string {
    this.peek();
    const { syntax, file, line } = this;
    let end: number;
    do end = syntax.check(this.bytes, this.at, line);
    while (!this.reaches(syntax.stop?.at ?? end));

    if (syntax.stop?.expected) return this.complaint(syntax.stop.at, syntax.stop.expected);
    if (syntax.stop) throw nestedTooDeeply({ file, line });
    const value = { bytes: this.bytes, start: this.at, end, line, fault: syntax.flaw };
    this.at = end;
    this.line = syntax.line;
    return value;
  }

  /** A glimpse of the rest of the line, without moving. */
  ahead(): string {
    return this.bytes[this.at] === LINE_FEED ? '' : this.excerpt(this.at);
  }

  /** The rest of the line as a broken row, from the start of the value just read if one is given. */
  brokenLine(fault: string, from?: Value): Value {
    this.at = from?.start ?? this.at;
    let end: number;
    do for (end = this.at; end < this.length && this.bytes[end] !== LINE_FEED && this.bytes[end] !== RETURN;) end++;
    while (!this.reaches(end));
    const value = { bytes: this.bytes, start: this.at, end, line: this.line, fault };
    this.at = end;
    return value;
  }

  broken(fault: string, line: number): InputError {
    return InputError.of('broken-json', fault, { file: this.file, line });
  }

  private complaint(at: number, expected: string): string {
    const excerpt = this.excerpt(at);
    const found = at >= this.length ? 'the file ends' : excerpt ? `it has ${shown(excerpt)}` : 'the line ends';
    return `is not valid JSON: ${found} where ${expected} should be. Mend it there, or export it again.`;
  }

  private excerpt(at: number): string {
    return this.bytes.toString('utf8', at, Math.min(at + LOOKAHEAD, this.length)).replace(/[\r\n].*/s, '');
  }

  /** Whether the window reaches well past this index. If not, it now holds more, and starts at the cursor. */
  private reaches(index: number): boolean {
    if (index - this.at > LIMITS.recordBytes) throw recordTooLong({ file: this.file, line: this.line });
    if (this.isLastWindow || index + LOOKAHEAD < this.length) return true;
    const kept = this.bytes.subarray(this.at, this.length);
    if (2 * kept.length > this.bytes.length) {
      this.bytes = Buffer.allocUnsafe(Math.min(4 * kept.length, LIMITS.recordBytes + WINDOW_BYTES));
    }
    kept.copy(this.bytes);
    this.windowOffset += this.at;
    const offset = this.range[0] + this.windowOffset + kept.length;
    const room = Math.min(this.bytes.length - 1 - kept.length, this.range[1] - offset);
    const count = readSync(this.descriptor, this.bytes, kept.length, room, offset);
    [this.at, this.length, this.isLastWindow] = [0, kept.length + count, count === 0];
    this.bytes[this.length] = 0;
    return false;
  }
}
