import { isAscii, isUtf8 } from 'node:buffer';
import { InputError, shown } from '@lakegate/errors';
import type { Holds } from '@lakegate/schema';
import type { SourceColumn } from '../reader.js';
import type { Cell } from '../row-file.js';
import { decode, UTF8 } from '../text.js';
import type { Part } from './part.js';

interface FieldType {
  holds: Holds;
  /** The canonical text of a value that is not blank. What is malformed stays as it is. */
  cell(text: string): Cell;
}

interface Span {
  start: number;
  end: number;
}

interface Field extends FieldType, Span {
  name: Buffer;
}

const NUMBER: FieldType = {
  holds: 'numbers',
  // Some programs pad with zeros, or write their locale's decimal comma.
  cell(text) {
    if (/^-?[1-9]\d*(\.\d+)?$/.test(text)) return text;
    if (/^\*+$/.test(text)) return null;
    return text
      .replace(/^(?:\+|(-))?0*(?=\d)/, '$1')
      .replace(/^(-?\d*),(?=\d)/, '$1.')
      .replace(/(?<=^-?\d+)\.$/, '');
  },
};

const FIELD_TYPES: Record<string, FieldType | undefined> = {
  C: { holds: 'text', cell: (text) => text },
  N: NUMBER,
  F: NUMBER,
  L: {
    holds: 'anything',
    cell: (text) => (text === '?' ? null : /^[TY]$/i.test(text) ? 'true' : /^[FN]$/i.test(text) ? 'false' : text),
  },
  D: {
    holds: 'strings',
    cell: (text) => (/^[0*]+$/.test(text) ? null : text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')),
  },
};

const BLOCK_BYTES = 32;
const NAME_BYTES = 11;
const END_OF_FIELDS = 0x0d;
const [SPACE, DELETED] = [0x20, 0x2a];

/** The dBASE table of a shapefile's attributes. */
export class Dbf {
  readonly count: number;
  readonly languageByte: number;
  /** How many of the names and values read so far end in half a UTF-8 letter. */
  cutTexts = 0;
  private readonly fields: Field[] = [];
  private readonly headerBytes: number;
  private readonly recordBytes: number;

  constructor(private readonly part: Part) {
    const head = part.exactly(0, BLOCK_BYTES);
    this.count = head.readUInt32LE(4);
    this.headerBytes = head.readUInt16LE(8);
    this.recordBytes = head.readUInt16LE(10);
    this.languageByte = head[29]!;

    const header = part.read(0, this.headerBytes);
    let end = 1;
    for (let at = BLOCK_BYTES; at + BLOCK_BYTES <= header.length && header[at] !== END_OF_FIELDS; at += BLOCK_BYTES) {
      const name = unpadded(header, at, at + NAME_BYTES);
      const type = this.typeOf(name, header.toString('latin1', at + NAME_BYTES, at + NAME_BYTES + 1));
      this.fields.push({ ...type, name, start: end, end: (end += header[at + 16]!) });
    }
    part.checkReaches(this.headerBytes + this.count * this.recordBytes);
    if (this.headerBytes < BLOCK_BYTES || end > this.recordBytes) throw part.damaged('is not a dBASE table');
  }

  columns(encoding: string): SourceColumn[] {
    return this.fields.map(({ name, holds }) => {
      const text = isAscii(name)
        ? name.toString()
        : this.decoded(name, { start: 0, end: name.length }, encoding, NAME_BYTES - 1);
      if (text !== undefined) return { name: text, holds };
      throw InputError.of('encoding', undecodable('the name of a field', encoding), { file: this.part.name });
    });
  }

  /** Undefined for a record that is marked as deleted. */
  record(index: number, encoding: string): { cells: Cell[]; fault?: string } | undefined {
    const record = this.bytesOf(index);
    if (record[0] === DELETED) return undefined;
    let fault: string | undefined;
    // One string for the record is far cheaper than a buffer for each field.
    const whole = record.toString('latin1');
    const cells: Cell[] = [];
    for (const field of this.fields) {
      const { start, end, isPlain } = boundsOf(record, field.start, field.end);
      if (isPlain) {
        cells.push(start === end ? null : field.cell(whole.slice(start, end)));
        continue;
      }
      const text = this.decoded(record, { start, end }, encoding, field.end - field.start);
      if (text === undefined) fault ??= undecodable(`the field ${shown(decode(field.name, encoding))}`, encoding);
      cells.push(text === undefined ? whole.slice(start, end) : field.cell(text));
    }
    return { cells, fault };
  }

  /** The names and values that can tell an encoding. */
  *nonAsciiTexts(): Generator<Buffer> {
    const tell = (texts: Buffer[]): Buffer[] => texts.filter((bytes) => !isAscii(bytes));
    yield* tell(this.fields.map(({ name }) => name));
    for (let index = 0; index < this.count; index++) {
      const record = this.bytesOf(index);
      if (!isAscii(record)) yield* tell(this.fields.map(({ start, end }) => unpadded(record, start, end)));
    }
  }

  private bytesOf(index: number): Buffer {
    return this.part.read(this.headerBytes + index * this.recordBytes, this.recordBytes);
  }

  private typeOf(name: Buffer, letter: string): FieldType {
    const type = FIELD_TYPES[letter.toUpperCase()];
    if (type) return type;
    if (!/[A-Z@+]/.test(letter)) throw this.part.damaged('is not a dBASE table');
    const cause = `the field ${shown(name.toString())} has the dBASE type ${letter}, which shapefiles do not use.`;
    throw InputError.of('shapefile', `${cause} Export it as text or a number.`, { file: this.part.name });
  }

  /** Undefined if the bytes are not in this encoding. */
  private decoded(record: Buffer, { start, end }: Span, encoding: string, width: number): string | undefined {
    const quick = encoding === UTF8 ? record.toString('utf8', start, end) : undefined;
    if (quick?.includes('\ufffd') === false) return quick;
    const bytes = record.subarray(start, end);
    if (quick !== undefined && isUtf8(bytes)) return quick;
    const text = decode(bytes, encoding);
    const flaw = text.indexOf('\ufffd');
    if (flaw < 0) return text;
    if (flaw < text.length - 1 || bytes.length < width) return undefined;
    this.cutTexts++;
    return text;
  }
}

function undecodable(what: string, encoding: string): string {
  return `${what} is not valid ${encoding}. Correct the .cpg file, or write "Encoding: …" in README.txt.`;
}

function unpadded(bytes: Buffer, start: number, limit: number): Buffer {
  const bounds = boundsOf(bytes, start, limit);
  return bytes.subarray(bounds.start, bounds.end);
}

/** A value ends at a zero byte, if it has one, and may be aligned to either side. It is plain if it is ASCII. */
function boundsOf(bytes: Buffer, start: number, limit: number): Span & { isPlain: boolean } {
  while (start < limit && bytes[start] === SPACE) start++;
  let end = start;
  let bits = 0;
  for (let at = start; at < limit; at++) {
    const byte = bytes[at]!;
    if (byte === SPACE) continue;
    if (byte === 0) break;
    bits |= byte;
    end = at + 1;
  }
  return { start, end, isPlain: bits < 0x80 };
}
