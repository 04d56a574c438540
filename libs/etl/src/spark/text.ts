import { literal } from '@lakegate/engine';
import { InputError, messageOf, shown } from '@lakegate/errors';
import { RE2JS } from 're2js';

const POSIX_CLASSES: Record<string, string | undefined> = {
  ...{ Alpha: 'a-zA-Z', Digit: '0-9', Alnum: 'a-zA-Z0-9', Lower: 'a-z', Upper: 'A-Z', XDigit: '0-9a-fA-F' },
  ...{ Punct: '[:punct:]', Space: '[:space:]', Blank: '[:blank:]', Cntrl: '[:cntrl:]', ASCII: '[:ascii:]' },
};

/** A Java expression for RE2, which has all of it but look-around, back-references and possessive quantifiers. */
export function re2Of(java: string): { sql: string; groups: number } {
  let depth = 0;
  const pattern = java.replace(
    /\\p\{(\w+)\}|\\u([0-9a-fA-F]{4})|\\.|\[|\]|&&|\(\?<(?=\w)/gs,
    (part, name?: string, code?: string) => {
      if (part === '[' || part === ']') depth = Math.max(depth + (part === '[' ? 1 : -1), 0);
      if (depth > 1 || (depth > 0 && part === '&&'))
        throw unsupported(java, 'it nests or intersects character classes');
      const members = name && POSIX_CLASSES[name];
      if (members) return depth > 0 ? members : `[${members}]`;
      return code ? `\\x{${code}}` : part === '(?<' ? '(?P<' : part;
    },
  );
  try {
    return { sql: literal(pattern), groups: RE2JS.compile(pattern).groupCount() };
  } catch (error) {
    throw unsupported(java, messageOf(error));
  }
}

function unsupported(java: string, cause: string): InputError {
  const fix = 'Look-around, back-references and possessive quantifiers are not available.';
  return InputError.of('regex', `The regular expression ${shown(java)} cannot be used (${cause}). ${fix}`);
}

function withGroup(java: string, group: number): string {
  const { sql, groups } = re2Of(java);
  if (group <= Math.min(groups, 9)) return sql;
  throw InputError.of('regex', `The regular expression ${shown(java)} has no group ${group} among its first 9.`);
}

export function regexExtract(text: string, java: string, group: number): string {
  return `regexp_extract(${text}, ${withGroup(java, group)}, ${group})`;
}

export function regexReplace(text: string, java: string, replacement: string): string {
  const rewrite = replacement.replace(/\\(.)|\$(\d)/gs, (_part, escaped?: string, group?: string) => {
    if (group) withGroup(java, Number(group));
    return group ? `\\${group}` : escaped === '\\' ? '\\\\' : escaped!;
  });
  return `regexp_replace(${text}, ${re2Of(java).sql}, ${literal(rewrite)}, 'g')`;
}

/** Position 0 counts as 1, and a negative one from the end, where it may lie before the start. */
export function substring(text: string, position: string, length = '2147483647'): string {
  const start = `(CASE WHEN ${position} > 0 THEN ${position} - 1 WHEN ${position} < 0 THEN length(${text}) + ${position} WHEN ${position} = 0 THEN 0 END)::BIGINT`;
  const skipped = `if(${start} < 0, 0, ${start})`;
  const taken = `(${start} + ${length} - ${skipped})`;
  return `substring(${text}, ${skipped} + 1, if(${taken} < 0, 0, ${taken}))`;
}

export const upperCase = (text: string): string => `upper(replace(${text}, 'ß', 'SS'))`;

/** Java gives a word's last sigma its own form. */
export const lowerCase = (text: string): string =>
  `lower(CASE WHEN contains(${text}, 'Σ') THEN regexp_replace(${text}, '(\\pL)Σ(\\PL|$)', '\\1ς\\2', 'g') ELSE ${text} END)`;

export const trimSpaces = (text: string): string => `trim(${text}, ' ')`;

export const concatenated = (texts: string[]): string => `(${["''", ...texts].join(' || ')})`;

/** Nulls are skipped, inside arrays too. */
export function joined(separator: string, parts: { sql: string; isList: boolean }[]): string {
  const texts = parts.map(({ sql, isList }) => (isList ? `list_aggregate(${sql}, 'string_agg', ${separator})` : sql));
  return `concat_ws(${[separator, ...texts].join(', ')})`;
}
