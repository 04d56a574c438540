import { InputError } from '@lakegate/errors';
import { LIMITS } from '../limits.js';
import { END, type Cursor, type Position, type Value } from './cursor.js';
import { CLOSE_LIST, CLOSE_OBJECT, COLON, COMMA, OPEN_LIST, OPEN_OBJECT, QUOTE } from './characters.js';
import { parsed } from './syntax.js';

/** A file that is one object, without the lists of objects that may make it huge. */
export interface Outline {
  lists: { name: string; position: Position; isEmpty: boolean }[];
  /** The other members, each as `"key":value` and a closing zero. */
  others: { name: string; bytes: Buffer }[];
}

export const START: Position = { offset: 0, line: 1 };
const NOT_AN_OBJECT = 'has a value that is not an object. Write each row as {"column": value, …}.';
const MORE_ON_THE_LINE = 'is not valid JSON: more follows the end of the object. Mend the line, or remove it.';

/** The records of the list at a position, or else of the whole file: lists of objects, or one object after another. */
export function* recordsOf(cursor: Cursor, list?: Position): Generator<Value, void> {
  cursor.seek(list ?? START);
  if (cursor.peek() !== OPEN_LIST) return yield* sequence(cursor);
  do yield* elements(cursor);
  while (!list && cursor.peek() !== END);
}

function* elements(cursor: Cursor): Generator<Value, void> {
  cursor.expect(OPEN_LIST, 'the end of the file or another list');
  if (cursor.take(CLOSE_LIST)) return;
  do yield asRecord(cursor.value());
  while (cursor.take(COMMA));
  cursor.expect(CLOSE_LIST, 'a comma or ]');
}

/** Only where each record has its own line is it known where a broken one ends. */
function* sequence(cursor: Cursor): Generator<Value, void> {
  let isLines = startsAsLines(cursor);
  while (cursor.peek() !== END) {
    const value = isLines ? cursor.tryValue() : cursor.value();
    if (typeof value === 'string') yield cursor.brokenLine(value);
    else if (!(isLines &&= value.line === cursor.line)) yield asRecord(value);
    else if (/^\s*(\{|$)/.test(cursor.ahead())) yield asRecord(value);
    else yield cursor.brokenLine(MORE_ON_THE_LINE, value);
  }
}

/** Whether the first record is on one line or, if it is broken, one of the first lines looks like a whole object. */
function startsAsLines(cursor: Cursor): boolean {
  const first = cursor.tryValue();
  let isLines = typeof first !== 'string' && first.line === cursor.line;
  for (let tries = 0; tries < 3 && typeof first === 'string' && !isLines && cursor.peek() !== END; tries++) {
    const { bytes, start, end } = cursor.brokenLine(first);
    const line = bytes.toString('latin1', start, end).trimEnd();
    // So starts an indented document.
    if (tries === 0 && /^\{$|\[$/.test(line)) break;
    isLines = line.startsWith('{') && line.endsWith('}');
  }
  cursor.seek(START);
  return isLines;
}

function asRecord(value: Value): Value {
  return value.bytes[value.start] === OPEN_OBJECT ? value : { ...value, fault: NOT_AN_OBJECT };
}

/** Undefined unless the file is one object. */
export function outlineOf(cursor: Cursor): Outline | undefined {
  const outline: Outline = { lists: [], others: [] };
  cursor.seek(START);
  if (!cursor.take(OPEN_OBJECT)) return undefined;
  try {
    let keptBytes = 0;
    do {
      const isTooMuch = keptBytes > LIMITS.recordBytes || outline.lists.length + outline.others.length > LIMITS.columns;
      if (isTooMuch || cursor.peek() !== QUOTE) return undefined;
      const key = soundCopy(cursor);
      const name = parsed(key, 0, key.length) as string;
      cursor.expect(COLON, 'a colon');
      const { position } = cursor;
      const first = cursor.take(OPEN_LIST) && cursor.peek();
      if (first) cursor.seek(position);
      if (first === OPEN_OBJECT || first === CLOSE_LIST) {
        for (const list = elements(cursor); !list.next().done;);
        outline.lists.push({ name, position, isEmpty: first === CLOSE_LIST });
      } else {
        outline.others.push({ name, bytes: Buffer.concat([key, Buffer.of(COLON), soundCopy(cursor), Buffer.of(0)]) });
        keptBytes += outline.others.at(-1)!.bytes.length;
      }
    } while (cursor.take(COMMA));
    cursor.expect(CLOSE_OBJECT, 'a comma or }');
  } catch (error) {
    // It may be a broken first line of JSON Lines, unless it is too long for one.
    if (error instanceof InputError && cursor.position.offset < LIMITS.recordBytes) return undefined;
    throw error;
  }
  return cursor.peek() === END ? outline : undefined;
}

function soundCopy(cursor: Cursor): Buffer {
  const { bytes, start, end, line, fault } = cursor.value();
  if (fault) throw cursor.broken(fault, line);
  return Buffer.from(bytes.subarray(start, end));
}
