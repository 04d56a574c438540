import { types } from 'node:util';
import { InputError, shown } from '@lakegate/errors';

/** A function's rows travel as JSON, which would turn these values into a null or an empty object. */
export function requireExact(row: object): void {
  for (const [column, value] of Object.entries(row)) {
    const kind = lostIn(value);
    if (!kind) continue;
    const fix = 'Return null, text, a finite number, a list or a plain object in its place.';
    throw InputError.of('function', `The function has returned ${kind} in the column ${shown(column)}. ${fix}`);
  }
}

function lostIn(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  if (!value || typeof value !== 'object') return undefined;
  if (types.isDate(value)) return Number.isNaN(value.getTime()) ? 'an invalid date' : undefined;
  if (types.isMap(value) || types.isSet(value) || types.isPromise(value)) return `a ${value.constructor.name}`;
  return 'toJSON' in value ? undefined : Object.values(value).map(lostIn).find(Boolean);
}
