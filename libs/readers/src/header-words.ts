// What a word above a column of numbers is: a unit, or one of the column's values.

const BRACKETED = /^\s*[([](.*)[)\]]\s*$/;
/** Such as `<5`, `about 12`, `($15)` or the code `A12`. */
const DRESSED_NUMBER = /(^|[\s<>~≤≥=$€£-])\d|\d\d/;
/** What people write where they have no number. */
const MARKER =
  /^([-–—.?*:x]+|#.+|n\W?[ad]\.?|tb[acd]|bdl|-?inf|null|nil|none|blank|empty|missing|unknown|pending|redacted|not .+)$/i;
const UNIT =
  /^([kcdmnµμu]?(m|g|s|l|L|mol|M|Pa|W|Wh|V|A|J|Hz|bar)[23²³]?|hPa|K|t|h|ha|min|sec|ft|lbs?|pp[mbt]|psu|PSU|UTC|USD|EUR|GBP|[$€£]|(day|year|hour|met(er|re))s?)$|^(deg|°|%|‰)/;

const bare = (word: string): string => (BRACKETED.exec(word)?.[1] ?? word).trim();

export const isBracketed = (word: string): boolean => BRACKETED.test(word);
export const isValue = (word: string): boolean =>
  !isUnit(word) && [MARKER, DRESSED_NUMBER].some((kind) => kind.test(bare(word)));

/** Only the common ones, also as the start of `mg/L` or `m s-1`. */
export function isUnit(word: string): boolean {
  return UNIT.test(bare(word).split(/[\s/^]/)[0]!);
}
