import { MOST_DECIMAL_DIGITS, type DataType } from '@lakegate/schema';
import { compareNumber, splitNumber } from 'lossless-json';
import type { SourceColumn } from '../reader.js';
import { MINUS, POINT } from './characters.js';
import { isDigit } from './syntax.js';

/** Kinds of value, as bits. NaN is apart from numbers because pandas writes it for any missing value. */
export const [BOOLEAN, NUMBER, NAN, STRING, LIST, OBJECT] = [1, 2, 4, 8, 16, 32];

/** An object with more keys than this, over all rows, has data in its keys. */
export const MOST_STRUCT_FIELDS = 256;
const DOUBLE_DIGITS = 15;

/** What a `Shape` knows, in a form that can travel between threads. */
export interface ShapeFacts {
  kinds: number;
  isText: boolean;
  numbers: { areWhole: boolean; fitLong: boolean; fitDouble: boolean; wholeDigits: number; scale: number };
  element?: ShapeFacts;
  /** In the order in which the keys first came. */
  byName: Map<string, { label: string; shape: ShapeFacts }>;
  hasRepeatedKeys: boolean;
}

/** One key of the objects at one place. */
export class Field {
  readonly shape = new Shape();
  /** The last object that had it. */
  object = -1;
  /** The key that followed it last time, which saves looking most keys up. */
  next?: Field;
  /** Takes the value when one object has this key again. */
  repeat?: Field;

  constructor(
    readonly name: string,
    /** As written, with its quotes. */
    readonly key: Buffer,
    /** Its name in the row file. */
    public label: string,
    public written = keyBytes(label),
  ) {}
}

export function keyBytes(name: string): Buffer {
  return Buffer.from(`${JSON.stringify(name)}:`);
}

/** Whether the nearest double is written as this very number. */
function survivesDouble(text: string): boolean {
  const double = Number(text);
  return String(double) === text || (Number.isFinite(double) && compareNumber(String(double), text) === 0);
}

/** What all the values at one place in the records have been so far. */
export class Shape {
  kinds = 0;
  /** No type holds them, so they stay JSON text. */
  isText = false;
  element?: Shape;
  readonly fields: Field[] = [];
  readonly byName = new Map<string, Field>();
  /** The key that came first last time. */
  next?: Field;
  private areWhole = true;
  private fitLong = true;
  private fitDouble = true;
  private wholeDigits = 0;
  private scale = 0;

  seeNumber(bytes: Buffer, start: number, end: number): void {
    let point = end;
    let isShort = end - start <= DOUBLE_DIGITS;
    for (let at = bytes[start] === MINUS ? start + 1 : start; isShort && at < end; at++) {
      if (bytes[at] === POINT) point = at;
      else isShort = isDigit(bytes[at]!);
    }
    if (isShort) return this.seeDigits(point === end, point - start, end - point - 1);

    const text = bytes.toString('latin1', start, end);
    if (!isDigit(bytes[end - 1]!)) return this.seeDigits(false, Infinity, 0);
    const { digits, exponent } = splitNumber(text);
    this.seeDigits(!/[.e]/i.test(text), exponent + 1, digits.length - exponent - 1);
    this.fitDouble &&= survivesDouble(text);
    this.fitLong &&= this.areWhole && exponent < 19 && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  }

  get facts(): ShapeFacts {
    const { kinds, isText, areWhole, fitLong, fitDouble, wholeDigits, scale, element, fields, byName } = this;
    return {
      ...{ kinds, isText, element: element?.facts, hasRepeatedKeys: fields.length > byName.size },
      numbers: { areWhole, fitLong, fitDouble, wholeDigits, scale },
      byName: new Map(fields.map(({ name, label, shape }) => [name, { label, shape: shape.facts }])),
    };
  }

  /** Adds what later records have shown. False if the rows of either would have been written otherwise for the sum. */
  absorb(later: ShapeFacts, isTop = false): boolean {
    if (this.kinds !== 0 && later.kinds !== 0) {
      const isMixed = (this.kinds | later.kinds) >= LIST && this.kinds !== later.kinds;
      if (this.isText !== later.isText || (isMixed && !this.isText)) return false;
    }
    this.kinds |= later.kinds;
    if ((this.isText ||= later.isText)) return true;

    const { areWhole, fitLong, fitDouble, wholeDigits, scale } = later.numbers;
    this.seeDigits(areWhole, wholeDigits, scale);
    this.fitLong &&= fitLong;
    this.fitDouble &&= fitDouble;
    if (later.hasRepeatedKeys || (later.element && !(this.element ??= new Shape()).absorb(later.element))) return false;
    for (const [name, { label, shape }] of later.byName) {
      const field = this.byName.get(name) ?? this.add(new Field(name, Buffer.from(JSON.stringify(name)), label));
      // A column can have another label in each row file, but a struct has one type.
      if ((!isTop && field.label !== label) || !field.shape.absorb(shape)) return false;
    }
    return isTop || this.fields.length <= MOST_STRUCT_FIELDS;
  }

  add(field: Field): Field {
    this.fields.push(field);
    if (!this.byName.has(field.name)) this.byName.set(field.name, field);
    return field;
  }

  /** As a table's column. Staging types the scalars, as it does a CSV file's. */
  get column(): Pick<SourceColumn, 'type' | 'holds'> {
    const { kinds, type } = this;
    if (type === 'boolean' || typeof type === 'object') return { type };
    if (kinds === 0) return {};
    if ((kinds & ~(NUMBER | NAN)) === 0) return { holds: 'numbers' };
    return { holds: (kinds & ~NAN) === STRING ? 'strings' : 'text' };
  }

  /** Objects without any key are text too: Parquet has no empty struct. */
  get type(): DataType {
    const { kinds, fields } = this;
    if (this.isText) return 'string';
    if (kinds === LIST) return { type: 'list', element: this.element!.type };
    if (fields.length > 0) {
      return { type: 'struct', fields: fields.map(({ label, shape }) => ({ name: label, type: shape.type })) };
    }
    if (kinds === BOOLEAN) return 'boolean';
    if (kinds === 0 || (kinds & ~(NUMBER | NAN)) !== 0) return 'string';
    if (this.areWhole && this.fitLong) return 'long';
    if (this.fitDouble && !this.areWhole) return 'double';
    const fitDecimal = this.wholeDigits + this.scale <= MOST_DECIMAL_DIGITS;
    return fitDecimal ? `decimal(${MOST_DECIMAL_DIGITS}, ${this.scale})` : 'string';
  }

  /** Itself and the typed places inside it, each with its path. */
  *places(path: string): Generator<[string, Shape]> {
    yield [path, this];
    if (this.isText) return;
    if (this.element) yield* this.element.places(`${path}[]`);
    for (const { name, shape } of this.fields) yield* shape.places(`${path}.${name}`);
  }

  private seeDigits(isWhole: boolean, wholeDigits: number, scale: number): void {
    this.areWhole &&= isWhole;
    this.wholeDigits = Math.max(this.wholeDigits, wholeDigits);
    this.scale = Math.max(this.scale, scale);
  }
}
