import type { Spelling } from './contract.js';
import type { PrimitiveType } from './data-type.js';

/** One way to write the values of one type. */
export interface Notation {
  type: PrimitiveType;
  /** What the whole text must match. JavaScript tries it on samples and DuckDB on every row, so it suits both. */
  pattern: string;
  /** SQL from matching text to its value, or to NULL where the type cannot hold that value exactly. */
  parse(text: string): string;
  /** `WHEN … THEN …` for the commonest values, which spares them the pattern. `seen` shows which those are. */
  shortcut?(text: string, seen: readonly string[]): string;
  /** To infer the type, some value must match this too. */
  witness?: RegExp;
  spelling?: Spelling;
}

/** Values that two spellings read differently. They stay text until one value settles the question. */
export interface Doubt {
  pattern: string;
  cause: string;
  fix: string;
}

/** How much a column forgives: an inferred one nothing, a table's what changes no value, a declared one padding too. */
export type Leniency = 'inferred' | 'existing' | 'declared';

const compiled = new Map<string, RegExp>();

function regexOf(pattern: string): RegExp {
  if (!compiled.has(pattern)) compiled.set(pattern, new RegExp(`^(?:${pattern})$`, 'u'));
  return compiled.get(pattern)!;
}

export function matches(pattern: string, value: string): boolean {
  return regexOf(pattern).test(value);
}

export function countMatching(pattern: string, values: readonly string[]): number {
  const whole = regexOf(pattern);
  return values.filter((value) => whole.test(value)).length;
}

/** A shortcut for text that is just how DuckDB writes its value, which is quicker to tell than a pattern. */
export function whenWrittenBack(text: string, value: string, condition = ''): string {
  return `WHEN ${value}::VARCHAR = ${text} ${condition && `AND ${condition}`} THEN ${value}`;
}

/** The first of the notations that read the most values. */
export function bestFitting(notations: Notation[], values: readonly string[]): Notation {
  const counts = notations.map(({ pattern }) => countMatching(pattern, values));
  return notations[counts.indexOf(Math.max(...counts))]!;
}

/** JavaScript has no inline flag for this. */
export function anyCase(words: readonly string[]): string {
  const letter = (c: string): string => (c.toUpperCase().length === 1 ? `[${c}${c.toUpperCase()}]` : c);
  return words.map((word) => word.replace(/\p{L}/gu, letter)).join('|');
}
