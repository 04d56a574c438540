import { loadMode, MERGE_MODES, VCF_COLUMNS } from '@lakegate/events';
import iconv from 'iconv-lite';
import type { Contract, ReadingOptions } from './contract.js';
import { columnKey } from './names.js';
import { bare, columnName, folded } from './readme-lines.js';

export type Statements = Omit<Contract, 'columns' | 'reading'> & Omit<ReadingOptions, 'sheets'>;

/** A `Label: value` line of a README. */
export interface Keyword {
  sets: keyof Statements;
  /** The documented spelling comes first. */
  labels: string[];
  /** Labels that count only in a README that declares something else too. */
  looseLabels?: string[];
  /** Its label is common in prose, so that a sentence after it is no mistake. */
  isEveryday?: boolean;
  /** Nearly any word is a value for it, so that a value is no sign of a misspelt label. */
  isOpen?: boolean;
  /** Completes "Write …". */
  expects: string;
  choices?: string[];
  /** Undefined for what is not a value. `columns` has the `columnKey` of each declared column. */
  read(value: string, columns: ReadonlyMap<string, unknown>): Statements[keyof Statements];
}

const NOTHING = /^(none|no|n\/a|tbd|todo|unknown|below|above|-)\.?$/i;
const PROSE = /^(see|the|an?|each|every|there|this|these|no|none|not|all) \w\S* |^see | (is|are|was|were|means?|has) /i;
const FILE_ENDING = /\.(csv|tsv|txt|xlsx?|jsonl?|geojson|parquet|shp|zip|gz|pdf|docx?|org|com)$/i;
const LIST_ITEM = /\s*(?:"[^"]*"|`[^`]*`|“[^”]*”|„[^“]*“|'[^']*'|‘[^’]*’)\s*(?=[,;]|$)|[^,;]+/g;
const LONGEST_SHEET_NAME = 31;
const SEPARATORS = { tab: '\t', comma: ',', semicolon: ';', pipe: '|', space: ' ', colon: ':', none: '' };

/** A value without the full stop or the aside in brackets that may follow it. */
const gist = (value: string): string => bare(value.replace(/(?<=\S)(?: \([^()]*\)\.?|\.)$/, ''));

const itemsOf = (value: string): string[] => (value.match(LIST_ITEM) ?? []).map((item) => item.trim()).filter(Boolean);

/** Whether something that is not a value was meant as prose, and not as a value. */
export function isSentence(value: string): boolean {
  return gist(value).split(' ').length > 2 || /.=|^["“„]\S+ /.test(value) || PROSE.test(value);
}

function choice(options: Record<string, Statements[keyof Statements]>): Pick<Keyword, 'choices' | 'read'> {
  const choices = Object.keys(options);
  const same = (a: string, b: string): boolean => a === b || (folded(a) !== '' && folded(a) === folded(b));
  return { choices, read: (value) => Object.entries(options).find(([name]) => same(name, gist(value)))?.[1] };
}

/** The name under which the readers know an encoding. */
export function knownEncoding(spelling: string): string | undefined {
  const name = spelling.toLowerCase().replace(/(?:[- ]sig|(?: with| without| no)?[- ]bom)$/, '');
  // iconv-lite also takes bare numbers and these two, which are ways to write bytes and not text.
  if (/^(\d*|hex|base64)$/.test(name) || !iconv.encodingExists(name)) return undefined;
  return name.replace(/^utf[ _]?8$/, 'utf-8');
}

function tableName(value: string): string | undefined {
  const name = gist(value);
  const parts = name.replace(/^hive\.(?=.*\.)/i, '').split('.');
  const isName =
    parts.length <= 2 && parts.every((part) => /^[\p{L}\p{M}\p{N}_-]+$/u.test(part) && /\p{L}/u.test(part));
  return isName && !NOTHING.test(name) && !FILE_ENDING.test(name) ? name : undefined;
}

function keyColumns(value: string, columns: ReadonlyMap<string, unknown>): string[] | undefined {
  const isDeclared = (name: string): boolean => columns.has(columnKey(name));
  if (isDeclared(value)) return [value];
  if (/^(none|n\/a|-)$/i.test(gist(value))) return [];
  const list = value.replace(/ \((?:composite|compound)[^()]*\)$/i, '').replace(/^[([]([^()[\]]*)[)\]]$/, '$1');
  const isExact = (item: string): boolean => isDeclared(item) || bare(item) !== item;
  const items = itemsOf(list).map((item) => (isDeclared(gist(item)) && !isExact(item) ? gist(item) : item));
  if (items.length === 0 || items.some((item) => !isExact(item) && PROSE.test(item))) return undefined;
  return items
    .flatMap((item) => (isExact(item) ? item : item.replace(/^and |\.$/g, '').split(/ (?:\+|&|and) /)))
    .map(columnName);
}

function nullValues(value: string): string[] | undefined {
  if (/^none\.?$/i.test(value)) return [];
  // "Null values: 0" more often counts them than names one.
  if (/^(?!9{2,})[\d.,]+ ?%?$/.test(value)) return undefined;
  const items = itemsOf(value.replace(/^\[(.*)\]$/, '$1'))
    .flatMap((item) => (bare(item) === item ? item.replace(/^(?:or|and) /, '').split(/ (?:or|and) /) : item))
    .filter((item) => !/^\(?(empty|blank)( (cell|string|field)s?)?\)?$/i.test(item));
  // A value with a space needs quotes, or any two words of prose would be one.
  if (items.some((item) => bare(item) === item && /[ =]/.test(gist(item)))) return undefined;
  return items.map((item) => (/^\S+ \(/.test(item) ? gist(item) : bare(item))).filter(Boolean);
}

function headerRow(value: string): ReadingOptions['headerRow'] {
  if (/^none$/i.test(gist(value))) return 0;
  // 0 is refused: to some it is the first row, to others none.
  const [, first, last = first] = /^([1-9]\d{0,8})(?: ?(?:[-–]|to) ?([1-9]\d{0,8}))?$/.exec(gist(value)) ?? [];
  if (!first || Number(last) < Number(first)) return undefined;
  return first === last ? Number(first) : [Number(first), Number(last)];
}

export const DESCRIPTION: Keyword = {
  ...{ sets: 'description', labels: ['Description', 'Table description', 'Dataset description'] },
  ...{ isEveryday: true, isOpen: true, expects: 'a description' },
  read: (value) => value,
};

export const PRIMARY_KEY: Keyword = {
  ...{ sets: 'key', labels: ['Primary Key', 'Primary Keys', 'Composite primary key'], looseLabels: ['Key', 'PK'] },
  expects: 'the names of its columns with commas between them, in quotes if they read like a sentence',
  read: keyColumns,
};

const separator = choice(SEPARATORS);
const yesOrNo = { expects: 'yes or no', ...choice({ yes: true, no: false, true: true, false: false }) };

export const KEYWORDS: Keyword[] = [
  DESCRIPTION,
  PRIMARY_KEY,
  {
    ...{ sets: 'table', labels: ['Table'], looseLabels: ['Dataset', 'Dataset name'], isEveryday: true, isOpen: true },
    expects: 'one word, or SCHEMA.TABLE',
    read: tableName,
  },
  {
    ...{ sets: 'table', labels: ['Table Name'], expects: 'a name such as catches or fisheries.catches' },
    read: (value) => (PROSE.test(value) || !tableName(gist(value).replaceAll(' ', '_')) ? undefined : gist(value)),
  },
  {
    ...{ sets: 'mode', labels: ['Load mode', 'Ingestion mode'], looseLabels: ['Mode'] },
    expects: 'merge, append, replace or another load mode',
    ...choice(Object.fromEntries(loadMode.options.map((mode) => [mode, mode]))),
  },
  {
    ...{ sets: 'partitionBy', labels: ['Partition by', 'Partitioned by'] },
    expects: 'columns with commas between them, each alone or inside year(), month() or day()',
    read: keyColumns,
  },
  {
    ...{ sets: 'mergeMode', labels: ['Merge mode'], expects: MERGE_MODES.join(' or ') },
    ...choice(Object.fromEntries(MERGE_MODES.map((mode) => [mode, mode]))),
  },
  {
    ...{ sets: 'separator', labels: ['Separator', 'Delimiter'], isEveryday: true, choices: separator.choices },
    expects: 'one character, or tab, comma, semicolon, pipe, space or none',
    read: (value, columns) =>
      /^[^\p{L}\p{N}"]$/u.exec(gist(value).replace('\\t', '\t'))?.[0] ?? separator.read(value, columns),
  },
  {
    ...{ sets: 'quotes', labels: ['Quotes'], isEveryday: true, expects: 'none or double' },
    ...choice({ none: false, no: false, double: true, 'double quotes': true, yes: true, '"': true }),
  },
  {
    ...{ sets: 'encoding', labels: ['Encoding', 'Character encoding'], isEveryday: true },
    expects: 'the name of an encoding, such as UTF-8 or windows-1250',
    choices: ['UTF-8', 'UTF-16', 'latin1', 'windows-1252', 'ISO-8859-1'],
    read: (value) => knownEncoding(gist(value)),
  },
  {
    ...{
      sets: 'headerRow',
      labels: ['Header row', 'Header line'],
      expects: 'its number, counted from 1, a range such as 1-2, or none',
    },
    looseLabels: ['Header'],
    choices: ['none'],
    read: headerRow,
  },
  {
    ...{ sets: 'sheet', labels: ['Sheet', 'Sheet name'], isEveryday: true, isOpen: true },
    expects: "the sheet's name in quotes",
    read: (value) =>
      bare(value) === value && (value.length > LONGEST_SHEET_NAME || PROSE.test(value)) ? undefined : bare(value),
  },
  {
    ...{ sets: 'footer', labels: ['Footer starts with'], isOpen: true },
    expects: 'the first words of the row under the data, such as Total, or none',
    read: (value) => (/^none$/i.test(value) ? '' : bare(value) || undefined),
  },
  {
    ...{ sets: 'decimalMark', labels: ['Decimal mark', 'Decimal separator'], expects: 'point or comma' },
    ...choice({ point: '.', comma: ',', dot: '.', period: '.', '.': '.', ',': ',' }),
  },
  {
    ...{ sets: 'dateOrder', labels: ['Date order'], expects: 'day first or month first' },
    ...choice({ 'day first': 'dmy', 'month first': 'mdy', DMY: 'dmy', MDY: 'mdy', DDMMYYYY: 'dmy', MMDDYYYY: 'mdy' }),
  },
  {
    ...{ sets: 'nullValues', labels: ['Null values', 'Null value'], looseLabels: ['Missing values'] },
    ...{ isEveryday: true, isOpen: true, expects: 'the values in quotes, with commas between them' },
    read: nullValues,
  },
  { sets: 'splitMultiAllelics', labels: ['Split multiallelics'], ...yesOrNo },
  { sets: 'flattenInfoFields', labels: ['Flatten INFO fields'], ...yesOrNo },
  {
    ...{ sets: 'vcfColumns', labels: ['VCF columns'], isEveryday: true, expects: 'glow, helper or derived' },
    ...choice(Object.fromEntries(VCF_COLUMNS.map((name) => [name, name]))),
  },
];
