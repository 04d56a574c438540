import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../limits.js';
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  LINE_FEED,
  MINUS,
  NINE,
  OPEN_LIST,
  OPEN_OBJECT,
  PLUS,
  POINT,
  QUOTE,
  RETURN,
  SPACE,
  TAB,
  ZERO,
} from './characters.js';

// JSON is checked on its bytes, here. `JSON.parse` and DuckDB both round long decimals and lose repeated keys,
// and the streaming parsers on npm build an object for each token, which is several times slower.

// The last three are not JSON, but Python writes them.
const WORDS = ['null', 'true', 'false', 'NaN', 'Infinity', '-Infinity'].map((word) => Buffer.from(word));
const SHORT_ESCAPES = Buffer.from('"\\/bfnrt');

/** Not an `Error`, whose stack would cost more than the line it is about. */
export interface Stop {
  at: number;
  line: number;
  /** Absent if the value is nested too deeply. */
  expected?: string;
}

/** Checks one value. The bytes must end in a zero, which stops every loop. */
export class SyntaxCheck {
  line = 1;
  /** Why a well-formed value cannot be stored. */
  flaw?: string;
  stop?: Stop;
  private bytes: Buffer = Buffer.alloc(1);
  private allBits = 0;

  /** Where the value ends, or -1 after setting `stop`. */
  check(bytes: Buffer, start: number, line: number): number {
    this.bytes = bytes;
    this.line = line;
    this.flaw = this.stop = undefined;
    this.allBits = 0;
    const end = this.value(start, 0);
    if (end > 0 && this.allBits > 127 && !isUtf8(bytes.subarray(start, end))) {
      this.flaw =
        'has bytes that are not text in its encoding. Save the file as UTF-8, or write "Encoding: …" in README.txt.';
    }
    return end;
  }

  private value(at: number, depth: number): number {
    const { bytes } = this;
    const first = bytes[at]!;
    if (first === QUOTE) return this.string(at);
    if (first === OPEN_OBJECT || first === OPEN_LIST) return this.container(at, depth);
    if (isDigit(first) || (first === MINUS && isDigit(bytes[at + 1]!))) return this.number(at);
    for (const word of WORDS) if (startsWith(bytes, at, word)) return at + word.length;
    return this.fail(at, 'a value');
  }

  private container(at: number, depth: number): number {
    if (depth > LIMITS.nesting) return this.fail(at);
    const { bytes } = this;
    const isObject = bytes[at] === OPEN_OBJECT;
    const close = isObject ? CLOSE_OBJECT : CLOSE_LIST;
    at = this.space(at + 1);
    if (bytes[at] === close) return at + 1;
    for (;;) {
      if (isObject) {
        if (bytes[at] !== QUOTE) return this.fail(at, 'a key in double quotes');
        if ((at = this.string(at)) < 0) return at;
        if (bytes[(at = this.space(at))] !== COLON) return this.fail(at, 'a colon');
        at = this.space(at + 1);
      }
      if ((at = this.value(at, depth + 1)) < 0) return at;
      if (bytes[(at = this.space(at))] === close) return at + 1;
      if (bytes[at] !== COMMA) return this.fail(at, `a comma or ${String.fromCharCode(close)}`);
      at = this.space(at + 1);
    }
  }

  private string(at: number): number {
    const { bytes } = this;
    let bits = 0;
    for (let byte = bytes[++at]!; byte !== QUOTE; byte = bytes[++at]!) {
      bits |= byte;
      if (byte < SPACE) return this.fail(at, 'a closing quote');
      if (byte !== BACKSLASH || SHORT_ESCAPES.includes(bytes[++at]!)) continue;
      const unit = escapedUnit(bytes, at - 1);
      if (unit < 0) return this.fail(at, 'an escape such as \\\\ or \\n');
      if (unit >> 10 === 0xd800 >> 10 && escapedUnit(bytes, at + 5) >> 10 === 0xdc00 >> 10) at += 6;
      else if (unit >> 11 === 0xd800 >> 11) {
        this.flaw = `has \\u${unit.toString(16)}, which is half of a character. Complete the pair, or remove it.`;
      }
    }
    this.allBits |= bits;
    return at + 1;
  }

  private number(at: number): number {
    const { bytes } = this;
    if (bytes[at] === MINUS) at++;
    at = bytes[at] === ZERO ? at + 1 : this.digits(at);
    if (bytes[at] === POINT && (at = this.digits(at + 1)) < 0) return at;
    if (!isExponent(bytes[at]!)) return at;
    return this.digits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
  }

  private digits(at: number): number {
    const { bytes } = this;
    if (!isDigit(bytes[at]!)) return this.fail(at, 'a digit');
    while (isDigit(bytes[at]!)) at++;
    return at;
  }

  private space(at: number): number {
    const { bytes } = this;
    for (; isSpace(bytes[at]!); at++) if (bytes[at] === LINE_FEED) this.line++;
    return at;
  }

  private fail(at: number, expected?: string): number {
    this.stop = { at, line: this.line, expected };
    return -1;
  }
}

/** The UTF-16 unit of a `\uXXXX`, or -1. */
function escapedUnit(bytes: Buffer, at: number): number {
  const escape = bytes.toString('latin1', at, at + 6);
  return /^\\u[\da-fA-F]{4}/.test(escape) ? parseInt(escape.slice(2), 16) : -1;
}

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= NINE;
}

function isExponent(byte: number): boolean {
  return byte === 69 || byte === 101;
}

export function isSpace(byte: number): boolean {
  return byte <= SPACE && (byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB);
}

export function startsWith(bytes: Buffer, at: number, prefix: Buffer): boolean {
  for (let index = 0; index < prefix.length; index++) if (bytes[at + index] !== prefix[index]) return false;
  return true;
}

// The rest is for bytes that have passed the check.

/** The start of the next key, value or closing bracket. */
export function nextToken(bytes: Buffer, at: number): number {
  for (let byte = bytes[at]!; byte === COMMA || byte === COLON || byte <= SPACE;) byte = bytes[++at]!;
  return at;
}

const checked = new SyntaxCheck();

export function valueEnd(bytes: Buffer, start: number): number {
  return checked.check(bytes, start, 0);
}

export function parsed(bytes: Buffer, start: number, end = valueEnd(bytes, start)): unknown {
  return JSON.parse(bytes.toString('utf8', start, end));
}

export interface Member {
  name: string;
  /** Where its key starts, and where its value starts and ends. */
  key: number;
  start: number;
  end: number;
}

export function membersOf(bytes: Buffer, object: number): Member[] {
  const members: Member[] = [];
  for (let key = nextToken(bytes, object + 1); bytes[key] === QUOTE;) {
    const keyEnd = valueEnd(bytes, key);
    const start = nextToken(bytes, keyEnd);
    const end = valueEnd(bytes, start);
    members.push({ name: parsed(bytes, key, keyEnd) as string, key, start, end });
    key = nextToken(bytes, end);
  }
  return members;
}
