// Casts as Spark 3.5 does them without ANSI mode, except that a number which does not fit fails in place of wrapping.
import { InputError, shown } from '@lakegate/errors';
import type { Typed } from '../relation.js';

const TYPES: [RegExp, string][] = [
  [/^(string|(var)?char\(\d+\))$/, 'VARCHAR'],
  [/^(byte|tinyint)$/, 'TINYINT'],
  [/^(short|smallint)$/, 'SMALLINT'],
  [/^int(eger)?$/, 'INTEGER'],
  [/^(long|bigint)$/, 'BIGINT'],
  [/^(float|real)$/, 'FLOAT'],
  [/^double$/, 'DOUBLE'],
  [/^boolean$/, 'BOOLEAN'],
  [/^date$/, 'DATE'],
  [/^timestamp(_ltz)?$/, 'TIMESTAMP WITH TIME ZONE'],
  [/^timestamp_ntz$/, 'TIMESTAMP'],
  [/^binary$/, 'BLOB'],
];

export function duckdbTypeOf(sparkType: string): string {
  const name = sparkType.toLowerCase().replace(/\s/g, '');
  const element = /^array<(.+)>$/.exec(name)?.[1];
  if (element) return `${duckdbTypeOf(element)}[]`;
  const decimal = /^(?:dec|decimal|numeric)(?:\(([1-9]|[12]\d|3[0-8])(?:,(\d\d?))?\))?$/.exec(name);
  const type = decimal
    ? `DECIMAL(${decimal[1] ?? 10},${decimal[2] ?? 0})`
    : TYPES.find(([pattern]) => pattern.test(name))?.[1];
  if (type) return type;
  const known =
    'string, byte, short, int, long, float, double, decimal(p,s), boolean, date, timestamp, timestamp_ntz, binary or array<…>';
  throw InputError.of('unknown-type', `${shown(sparkType)} is not a type. Use ${known}.`);
}

export function sparkCast(value: Typed, sparkType: string): string {
  return cast(value, duckdbTypeOf(sparkType));
}

const isWhole = (type: string): boolean => /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/.test(type);
const isFloating = (type: string): boolean => type === 'FLOAT' || type === 'DOUBLE';
const isNumber = (type: string): boolean => isWhole(type) || isFloating(type) || /^DECIMAL\([\d,]+\)$/.test(type);
export const isTimestamp = (type: string): boolean => /^TIMESTAMP[\w ]*$/.test(type);

function cast({ sql, type: from }: Typed, to: string): string {
  const value = `(${sql})`;
  if (from === to) return sql;
  if (from.endsWith('[]') && (to === 'VARCHAR' || to.endsWith('[]'))) {
    const item = cast({ sql: 'item', type: from.slice(0, -2) }, to.replace(/\[\]$/, ''));
    if (to !== 'VARCHAR') return `list_transform(${sql}, lambda item: ${item})`;
    return `('[' || array_to_string(list_transform(${sql}, lambda item: coalesce(${item}, 'null')), ', ') || ']')`;
  }
  if (from === 'VARCHAR') return fromText(sql, to);
  if (to === 'VARCHAR') {
    if (isFloating(from)) return javaFloatText(value);
    return from === 'BLOB' ? `decode(${sql})` : `${value}${isTimestamp(from) ? '::TIMESTAMP' : ''}::VARCHAR`;
  }
  if (from === 'DATE' && (isNumber(to) || to === 'BOOLEAN')) return `NULL::${to}`;
  if (isTimestamp(from) && isWhole(to)) return `TRY_CAST(floor(epoch(${sql})) AS ${to})`;
  if (isTimestamp(from) && isNumber(to)) return `TRY_CAST(epoch(${sql}) AS ${to})`;
  if (isNumber(from) && isTimestamp(to)) return `to_timestamp(${sql})::${to}`;
  if (isNumber(from) && !isWhole(from) && isWhole(to)) return `trunc(${sql})::${to}`;
  // Spark rounds the digits that it would print, not the binary value.
  if (to.startsWith('DECIMAL')) return `TRY_CAST(${value}${isFloating(from) ? '::VARCHAR' : ''} AS ${to})`;
  return `${value}::${to}`;
}

const BLANKS = '[\\x00-\\x20]*';
const NUMBER = '[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?';
const DAY = '(\\d{4})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[ T](.*?))?)?)?';

function fromText(text: string, to: string): string {
  const padded = (pattern: string): string => `'^${BLANKS}(?:${pattern})${BLANKS}$'`;
  const when = (pattern: string, rewrite: string): string =>
    `WHEN regexp_matches(${text}, ${padded(pattern)}) THEN TRY_CAST(regexp_replace(${text}, ${padded(pattern)}, '${rewrite}') AS ${to})`;
  const plainly = (pattern: string): string =>
    `WHEN regexp_full_match(${text}, '${pattern}') THEN TRY_CAST(${text} AS ${to})`;

  if (isWhole(to)) return `CASE ${plainly('-?\\d+')} ${when('([+-]?)(?:(\\d+)|(\\d*)\\.\\d*)', '\\10\\2\\3')} END`;
  if (isFloating(to))
    return `CASE ${plainly(NUMBER)} ${when(`(${NUMBER})[dDfF]?|((?i)[+-]?inf(?:inity)?|nan)`, '\\1\\2')} END`;
  if (to.startsWith('DECIMAL')) return `CASE ${plainly(NUMBER)} ${when(`(${NUMBER})`, '\\1')} END`;
  if (to === 'BOOLEAN') {
    const isOneOf = (words: string): string => `regexp_matches(${text}, ${padded(`(?i)${words}`)})`;
    return `CASE WHEN ${isOneOf('t|true|y|yes|1')} THEN true WHEN ${isOneOf('f|false|n|no|0')} THEN false END`;
  }
  if (to === 'BLOB') return `encode(${text})`;
  if (to !== 'DATE' && !isTimestamp(to))
    throw InputError.of('cast', `Text cannot be cast to ${to}. Use Split for an array.`);

  const part = (group: number): string => `regexp_extract(${text}, ${padded(DAY)}, ${group})`;
  const date = `${part(1)} || '-' || coalesce(nullif(${part(2)}, ''), '1') || '-' || coalesce(nullif(${part(3)}, ''), '1')`;
  const clock = `regexp_replace(regexp_replace(${part(4)}, '^(\\d\\d?)$', '\\1:00'), '^(\\d\\d?:\\d\\d?)$', '\\1:00')`;
  const whole = to === 'DATE' ? date : `${date} || rtrim(' ' || ${clock})`;
  const usual = to === 'DATE' ? '' : '(?:[ T](?:[01]\\d|2[0-3]):\\d\\d:\\d\\d(?:\\.\\d+)?)?';
  return `CASE ${plainly(`\\d{4}-\\d\\d-\\d\\d${usual}`)} WHEN regexp_matches(${text}, ${padded(DAY)}) ${to === 'DATE' ? '' : `AND NOT starts_with(${part(4)}, '24')`} THEN TRY_CAST(${whole} AS ${to}) END`;
}

/** Java writes 1.0E7 and 1.0E-4 where DuckDB writes 10000000.0 and 0.0001. */
function javaFloatText(value: string): string {
  const text = `${value}::VARCHAR`;
  const digits = `trim(regexp_replace(${text}, 'e.*|[^0-9]', '', 'g'), '0')`;
  const exponent = `CASE WHEN contains(${text}, 'e') THEN split_part(${text}, 'e', 2)::INTEGER
    WHEN abs(${value}) >= 1 THEN strlen(split_part(ltrim(${text}, '-'), '.', 1)) - 1
    ELSE -strlen(regexp_extract(${text}, '\\.0*')) END`;
  return `CASE WHEN isnan(${value}) THEN 'NaN' WHEN isinf(${value}) THEN if(${value} < 0, '-Infinity', 'Infinity')
    WHEN ${value} = 0 OR (abs(${value}) >= 0.001 AND abs(${value}) < 1e7) THEN ${text}
    ELSE if(${value} < 0, '-', '') || left(${digits}, 1) || '.' || coalesce(nullif(substr(${digits}, 2), ''), '0') || 'E' || (${exponent}) END`;
}
