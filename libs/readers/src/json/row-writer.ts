import { checkColumnCount, LIMITS } from '../limits.js';
import { RowBytes } from '../row-bytes.js';
import type { Value } from './cursor.js';
import { BOOLEAN, Field, LIST, MOST_STRUCT_FIELDS, NAN, NUMBER, OBJECT, Shape, STRING } from './shape.js';
import { BACKSLASH, CLOSE_LIST, CLOSE_OBJECT, COMMA, OPEN_LIST, OPEN_OBJECT, QUOTE, SPACE } from './characters.js';
import { nextToken, parsed, startsWith, valueEnd } from './syntax.js';

const LONGEST_FIELD_NAME = 1000;
// The most that quotes, escapes and made-up names add to a record.
const GROWTH = 4;

const KINDS = new Uint8Array(256).fill(NUMBER);
for (const [first, kind] of Object.entries({
  n: 0,
  t: BOOLEAN,
  f: BOOLEAN,
  N: NAN,
  '"': STRING,
  '[': LIST,
  '{': OBJECT,
})) {
  KINDS[first.charCodeAt(0)] = kind;
}

/**
 * Copies records into JSON that DuckDB reads exactly, and learns their shapes on the way. Numbers are put in
 * quotes, so they never meet a double, and keys are replaced by names that are unique ignoring case.
 */
export class RowWriter extends RowBytes {
  /** A shape has changed in a way that makes the rows already written wrong. */
  isStale = false;
  nestedCount = 0;
  private line = 0;
  private objects = 0;
  private rowObject = 0;
  private columnCount = 0;

  constructor(
    private readonly file: string,
    path: string,
  ) {
    super(path);
  }

  /** The shapes stay. */
  override restart(): void {
    super.restart();
    this.isStale = false;
  }

  override beginRow(line: number): void {
    super.beginRow(line);
    this.rowObject = this.objects++;
    this.line = line;
  }

  /** Adds an object's members as cells. `columns` stands for the keys of such objects. */
  addCells(columns: Shape, { bytes, start, end }: Pick<Value, 'bytes' | 'start' | 'end'>): void {
    this.reserve(GROWTH * (end - start));
    this.members(columns, bytes, start + 1, bytes.length, this.rowObject, true);
  }

  /** Adds the member whose key is at `start`. */
  addCell(columns: Shape, { bytes, start, end }: Pick<Value, 'bytes' | 'start' | 'end'>): void {
    this.reserve(GROWTH * (end - start));
    this.members(columns, bytes, start, start + 1, this.rowObject, true);
  }

  /** Copies the members that start before `until`. Returns where they end, or -1 if they make too many fields. */
  private members(shape: Shape, bytes: Buffer, at: number, until: number, object: number, isTop: boolean): number {
    let previous: Shape | Field = shape;
    while (at < until && bytes[(at = nextToken(bytes, at))] === QUOTE) {
      let field: Field | undefined = previous.next;
      if (field && startsWith(bytes, at, field.key)) at += field.key.length;
      else {
        const key = bytes.subarray(at, (at = valueEnd(bytes, at)));
        const name = parsed(key, 0, key.length) as string;
        field = previous.next = shape.byName.get(name) ?? this.newField(shape, name, key, isTop);
      }
      while (field?.object === object) field = field.repeat ??= this.newField(shape, field.name, field.key, isTop);
      if (!field) return -1;
      field.object = object;
      previous = field;
      this.copy(field.written);
      at = this.value(field.shape, bytes, nextToken(bytes, at), isTop);
      this.out[this.length++] = COMMA;
    }
    return at;
  }

  private newField(shape: Shape, name: string, key: Buffer, isTop: boolean): Field | undefined {
    if (isTop) checkColumnCount(++this.columnCount, { file: this.file, line: this.line });
    else if (shape.fields.length >= MOST_STRUCT_FIELDS || key.length > LONGEST_FIELD_NAME) return undefined;
    else if (++this.nestedCount > LIMITS.columns) return undefined;
    return shape.add(new Field(name, Buffer.from(key), isTop ? String(this.columnCount) : name));
  }

  private value(shape: Shape, bytes: Buffer, at: number, isTop: boolean): number {
    const kind = KINDS[bytes[at]!]!;
    if (kind === 0) return this.word(bytes, at);
    const kinds = (shape.kinds |= kind);
    if (kinds >= LIST && kinds !== kind) this.giveUp(shape);
    if (shape.isText) return this.asText(bytes, at);
    if (kind === STRING) return this.string(bytes, at);
    if (kind === BOOLEAN) return this.word(bytes, at);
    if (kind >= LIST) return this.container(shape, bytes, at);
    this.out[this.length++] = QUOTE;
    const end = this.word(bytes, at);
    this.out[this.length++] = QUOTE;
    if (!isTop) shape.seeNumber(bytes, at, end);
    return end;
  }

  private container(shape: Shape, bytes: Buffer, start: number): number {
    const { length } = this;
    let at = start + 1;
    if ((this.out[this.length++] = bytes[start]!) === OPEN_OBJECT) {
      at = this.members(shape, bytes, at, bytes.length, this.objects++, false);
    } else {
      shape.element ??= new Shape();
      while (bytes[(at = nextToken(bytes, at))] !== CLOSE_LIST) {
        at = this.value(shape.element, bytes, at, false);
        this.out[this.length++] = COMMA;
      }
    }
    this.closeWith(bytes[start] === OPEN_LIST ? CLOSE_LIST : CLOSE_OBJECT);
    if (at > 0) return at + 1;
    this.giveUp(shape);
    this.length = length;
    return this.asText(bytes, start);
  }

  private giveUp(shape: Shape): void {
    this.isStale ||= !shape.isText;
    shape.isText = true;
  }

  /** A string that holds the value as it was written, without the space between its tokens. */
  private asText(bytes: Buffer, at: number): number {
    const end = valueEnd(bytes, at);
    const { out } = this;
    out[this.length++] = QUOTE;
    for (let isInString = false, isEscaped = false; at < end; at++) {
      const byte = bytes[at]!;
      if (byte === QUOTE && !isEscaped) isInString = !isInString;
      isEscaped = byte === BACKSLASH && !isEscaped;
      if (byte === QUOTE || byte === BACKSLASH) out[this.length++] = BACKSLASH;
      if (isInString || byte > SPACE) out[this.length++] = byte;
    }
    out[this.length++] = QUOTE;
    return end;
  }

  private string(bytes: Buffer, at: number): number {
    const { out } = this;
    let { length } = this;
    out[length++] = bytes[at++]!;
    for (let byte = 0; byte !== QUOTE;) {
      out[length++] = byte = bytes[at++]!;
      if (byte === BACKSLASH) out[length++] = bytes[at++]!;
    }
    this.length = length;
    return at;
  }

  /** A number, `true`, `false` or `null`. */
  private word(bytes: Buffer, at: number): number {
    const { out } = this;
    let { length } = this;
    for (let byte = bytes[at]!; byte > SPACE && byte !== COMMA && byte !== CLOSE_OBJECT && byte !== CLOSE_LIST;) {
      out[length++] = byte;
      byte = bytes[++at]!;
    }
    this.length = length;
    return at;
  }

  private copy(bytes: Buffer): void {
    const { out, length } = this;
    for (let index = 0; index < bytes.length; index++) out[length + index] = bytes[index]!;
    this.length += bytes.length;
  }
}
