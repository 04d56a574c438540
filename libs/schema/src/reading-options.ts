import { InputError, shown } from '@lakegate/errors';
import type { ReadingOptions } from './contract.js';
import { KEYWORDS } from './readme-keywords.js';
import { bare, folded } from './readme-lines.js';

const LATE = ['footer', 'dateOrder', 'decimalMark', 'nullValues'];
const READING = ['sheet', 'headerRow', 'separator', 'quotes', 'encoding', ...LATE];

/** The options that leave a file's sheets and columns as they are, so that they can be applied after it is opened. */
export function lateOptions(options: ReadingOptions = {}): ReadingOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => LATE.includes(name)));
}

/** A commit's reading options, which are spelt as a README's lines are: `{ "Date order": "day first" }`. */
export function readingOptionsOf(given: Record<string, string> = {}): ReadingOptions {
  const keywords = KEYWORDS.filter(({ sets }) => READING.includes(sets));
  const entries = Object.entries(given).map(([label, text]) => {
    const keyword = keywords.find(({ labels }) => labels.some((known) => folded(known) === folded(label)));
    if (!keyword) {
      const known = keywords.map(({ labels }) => labels[0]).join(', ');
      throw InputError.of('option', `${shown(label)} is not a reading option. They are: ${known}.`);
    }
    // Here a name cannot be prose, so it needs no quotes.
    const value = keyword.sets === 'sheet' ? bare(text.trim()) || undefined : keyword.read(text.trim(), new Map());
    if (value !== undefined) return [keyword.sets, value];
    throw InputError.of('option', `${keyword.labels[0]} cannot be ${shown(text)}. Write ${keyword.expects}.`);
  });
  return Object.fromEntries(entries) as ReadingOptions;
}

/** The reverse of `readingOptionsOf`. */
export function speltOptions(options: ReadingOptions = {}): Record<string, string> {
  const entries = KEYWORDS.filter(({ sets }) => READING.includes(sets)).flatMap((keyword): [string, string][] => {
    const value = options[keyword.sets as keyof ReadingOptions];
    if (value === undefined) return [];
    const choice = keyword.choices?.find((word) => keyword.read(word, new Map()) === value);
    const text = Array.isArray(value) ? value.map((one) => `"${one}"`).join(', ') : String(value);
    return [[keyword.labels[0]!, choice ?? (text || 'none')]];
  });
  return Object.fromEntries(entries);
}
