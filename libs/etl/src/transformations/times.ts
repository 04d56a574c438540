import { literal } from '@lakegate/engine';
import { timeZone } from '@lakegate/pipelines';
import { z } from 'zod';
import type { Relation } from '../relation.js';
import { isTimestamp, sparkCast } from '../spark/cast.js';
import { parseByPattern } from '../spark/date-pattern.js';
import { cols, datePattern, kind } from './kind.js';

const byPattern = z.strictObject({ format: datePattern, cols });
const inZone = z.strictObject({
  format: z.union([timeZone, z.string().regex(/^[+-]\d\d:\d\d$/)]).describe('A time zone'),
  cols: cols.default([]),
});

function parsed(rows: Relation, name: string, pattern: string): string {
  const column = rows.column(name);
  return column.type === 'DATE' || isTimestamp(column.type)
    ? sparkCast(column, 'timestamp')
    : parseByPattern(rows.text(name), pattern);
}

/** An offset such as +02:00 as an interval. */
function offsetOf(zone: string): string | undefined {
  const [, sign, hours, minutes] = /^([+-])(\d\d):(\d\d)$/.exec(zone) ?? [];
  return sign && `to_minutes(${sign}${Number(hours) * 60 + Number(minutes)})`;
}

/** Of a wall time that occurs twice, Java takes the earlier and ICU the later; so the offset of the day before is tried first. */
function toUtc(time: string, zone: string): string {
  if (offsetOf(zone)) return `${time} - ${offsetOf(zone)}`;
  const wall = `(${time})::TIMESTAMP`;
  const earlier = `(timezone(${literal(zone)}, ${wall} - INTERVAL 24 HOURS) + INTERVAL 24 HOURS)`;
  return `CASE WHEN timezone(${literal(zone)}, ${earlier}) = ${wall} THEN ${earlier} ELSE timezone(${literal(zone)}, ${wall}) END`;
}

function fromUtc(time: string, zone: string): string {
  return offsetOf(zone) ? `${time} + ${offsetOf(zone)}` : `timezone(${literal(zone)}, ${time})::TIMESTAMPTZ`;
}

export const TIME_KINDS = {
  ToDate: kind(byPattern, (rows, { format, cols }) => rows.set(cols, (one) => `(${parsed(rows, one, format)})::DATE`)),
  ToTimestamp: kind(byPattern, (rows, { format, cols }) => rows.set(cols, (one) => parsed(rows, one, format))),

  ToUtcTimestamps: kind(inZone, (rows, { format, cols }) => {
    const names = cols.length > 0 ? cols : rows.columns.filter(({ type }) => isTimestamp(type)).map(({ name }) => name);
    return rows.set(names, (one) => toUtc(sparkCast(rows.column(one), 'timestamp'), format));
  }),
  FromUtcTimestamps: kind(inZone, (rows, { format, cols }) =>
    rows.set(cols, (one) => fromUtc(sparkCast(rows.column(one), 'timestamp'), format)),
  ),

  CurrentDate: kind(cols, (rows, names) => rows.set(names, () => 'current_date')),
  CurrentTimestamp: kind(cols, (rows, names) => rows.set(names, () => 'now()')),
};
