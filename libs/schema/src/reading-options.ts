import { InputError, shown } from '@lakegate/errors';
import { combineReading, type ReadingOptions } from './contract.js';
import { KEYWORDS, type Keyword } from './readme-keywords.js';
import { bare, folded } from './readme-lines.js';

const LATE = ['footer', 'dateOrder', 'decimalMark', 'nullValues'];
const READING = ['sheet', 'headerRow', 'separator', 'quotes', 'encoding', ...LATE];
const PER_SHEET = ['headerRow', ...LATE];

/** Equal for spellings of one sheet's name. */
export function sheetKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}

/** The options in force for one sheet. */
export function sheetOptions({ sheets, ...general }: ReadingOptions, sheet: string | undefined): ReadingOptions {
  return {
    ...general,
    ...Object.entries(sheets ?? {}).find(([key]) => sheet !== undefined && key === sheetKey(sheet))?.[1],
  };
}

/** Splits `Header row [Samples]`. A sheet's name can hold no square brackets. */
export function sheetInLabel(written: string): { label: string; sheet?: string } {
  const [, label = written, sheet] = /^([^[]+)\[([^[\]]+)\][\s*_`]*$/.exec(written) ?? [];
  return { label, sheet: sheet && sheetKey(bare(sheet.trim())) };
}

export function isPerSheet({ sets }: Keyword): boolean {
  return PER_SHEET.includes(sets);
}

/** The options that leave a file's sheets and columns as they are, so that they can be applied after it is opened. */
export function lateOptions(options: ReadingOptions = {}): ReadingOptions {
  const late = Object.fromEntries(Object.entries(options).filter(([name]) => LATE.includes(name)));
  const sheets = Object.entries(options.sheets ?? {}).map(([sheet, own]) => [sheet, lateOptions(own)] as const);
  return sheets.length > 0 ? { ...late, sheets: Object.fromEntries(sheets) } : late;
}

/** A commit's reading options, which are spelt as a README's lines are: `{ "Date order": "day first" }`. */
export function readingOptionsOf(given: Record<string, string> = {}): ReadingOptions {
  const keywords = KEYWORDS.filter(({ sets }) => READING.includes(sets));
  const each = Object.entries(given).map(([written, text]): ReadingOptions => {
    const { label, sheet } = sheetInLabel(written);
    const keyword = keywords.find(({ labels }) => labels.some((known) => folded(known) === folded(label)));
    if (!keyword) {
      const known = keywords.map(({ labels }) => labels[0]).join(', ');
      throw InputError.of('option', `${shown(label)} is not a reading option. They are: ${known}.`);
    }
    if (sheet && !isPerSheet(keyword))
      throw InputError.of('option', `${keyword.labels[0]} cannot be set for one sheet. Leave out the brackets.`);
    // Here a name cannot be prose, so it needs no quotes.
    const value = keyword.sets === 'sheet' ? bare(text.trim()) || undefined : keyword.read(text.trim(), new Map());
    if (value !== undefined)
      return sheet ? { sheets: { [sheet]: { [keyword.sets]: value } } } : { [keyword.sets]: value };
    throw InputError.of('option', `${keyword.labels[0]} cannot be ${shown(text)}. Write ${keyword.expects}.`);
  });
  // An option for one sheet wins, wherever it stands.
  return each.toSorted((a, b) => Number('sheets' in a) - Number('sheets' in b)).reduce(combineReading, {});
}

/** The reverse of `readingOptionsOf`, for one sheet's options. */
export function speltOptions(options: ReadingOptions = {}): Record<string, string> {
  const entries = KEYWORDS.filter(({ sets }) => READING.includes(sets)).flatMap((keyword): [string, string][] => {
    const value = options[keyword.sets as Exclude<keyof ReadingOptions, 'sheets'>];
    if (value === undefined) return [];
    const choice = keyword.choices?.find((word) => keyword.read(word, new Map()) === value);
    const items = [value].flat();
    const text = keyword.sets === 'nullValues' ? items.map((one) => `"${one}"`).join(', ') : items.join('-');
    return [[keyword.labels[0]!, choice ?? (text || 'none')]];
  });
  return Object.fromEntries(entries);
}
