import { InputError, problem, shown, type Problem } from '@lakegate/errors';
import type { ColumnContract, Contract, ReadingOptions } from './contract.js';
import { columnKey } from './names.js';
import { COLUMN_FORM, columnLine, namesAType, typeComplaint, type ColumnLine } from './readme-columns.js';
import { DESCRIPTION, isSentence, KEYWORDS, PRIMARY_KEY, type Keyword, type Statements } from './readme-keywords.js';
import { folded, labelled, linesOf, type Line } from './readme-lines.js';
import { isPerSheet, sheetInLabel } from './reading-options.js';
import { didYouMean, slips } from './suggestion.js';

/** An `error` always rejects and a `remark` never. A `doubt` rejects only a README that declares something else. */
type Weight = 'error' | 'doubt' | 'remark';

interface Label {
  spelling: string;
  keyword: Keyword;
  isLoose: boolean;
  /** The one sheet that it is about. */
  sheet?: string;
}

type Stated = Map<keyof Statements, { value: unknown; line: Line }>;

interface Statement extends Label {
  line: Line;
  value: string;
  /** The label as written, if it is misspelt, and by how much. */
  miss?: { written: string; slips: number };
}

const LABELS = new Map<string, Label>(
  KEYWORDS.flatMap((keyword) =>
    [...keyword.labels, ...(keyword.looseLabels ?? [])].map((spelling) => [
      folded(spelling),
      { spelling, keyword, isLoose: !keyword.labels.includes(spelling) },
    ]),
  ),
);
const SCHEMA_LABEL = /^(table|data)?schema$/;
const LONGEST_VALUE = 2000;
const ITEMS_LOOKED_AT = 5;
const MOST_FINDINGS = 100;

/**
 * What a README declares, if anything. A line that starts like a statement but reads as prose is never obeyed;
 * `remarks` gains a sentence about it, which follows the file's name.
 */
export function parseReadme(text: string, file: string, remarks: string[] = []): Contract | undefined {
  const readme = new Readme(linesOf(text, file));
  const { contract, findings } = readme;
  const problems: Problem[] = [];
  for (const { weight, line, message, column } of findings.sort((a, b) => a.line - b.line)) {
    const rejects = weight === 'error' || (weight === 'doubt' && readme.isContract);
    if (rejects) problems.push(problem('readme', message, { file, line, ...(column && { column }) }));
    else remarks.push(`has on line ${line} what was taken for prose and not applied: ${message}`);
  }
  if (problems.length > 0) throw new InputError(problems);
  return contract;
}

class Readme {
  readonly findings: { weight: Weight; line: number; message: string; column?: string }[] = [];
  /** It declares more than a description, so its author knows that it is read by a program. */
  readonly isContract: boolean;
  private readonly counts = { error: 0, doubt: 0, remark: 0 };
  private readonly columns = new Map<string, { column: ColumnContract; line: Line; isKey: boolean }>();
  private readonly statements: Statement[] = [];
  private readonly stated: Stated = new Map();
  private readonly statedOfSheets = new Map<string, Stated>();
  private next = 0;

  constructor(private readonly lines: Line[]) {
    while (this.next < lines.length) this.readLine(lines[this.next++]!);

    // Statements wait for the whole list of columns, since a key is split by the names in it.
    const keyed = [...this.columns.values()].filter(({ isKey }) => isKey);
    const key = keyed.map(({ column }) => column.name);
    if (keyed[0]) this.stated.set('key', { value: key, line: keyed[0].line });
    for (const statement of this.statements) if (!statement.isLoose) this.apply(statement);
    this.isContract =
      this.columns.size + this.statedOfSheets.size > 0 ||
      [...this.stated.keys()].some((name) => name !== 'description');
    for (const keyword of KEYWORDS) {
      this.applyLoose(this.statements.filter((statement) => statement.isLoose && statement.keyword === keyword));
    }
  }

  get contract(): Contract | undefined {
    if (this.columns.size + this.stated.size + this.statedOfSheets.size === 0) return undefined;
    const { table, description, mode, key, partitionBy, mergeMode, ...general } = valuesOf(this.stated);
    const sheets = [...this.statedOfSheets].map(([sheet, stated]) => [sheet, valuesOf(stated)] as const);
    const reading: ReadingOptions = sheets.length > 0 ? { ...general, sheets: Object.fromEntries(sheets) } : general;
    const columns = [...this.columns.values()].map(({ column }) => column);
    return {
      table,
      description,
      mode,
      key,
      partitionBy,
      mergeMode,
      columns,
      reading: Object.keys(reading).length > 0 ? reading : undefined,
    };
  }

  private note(weight: Weight, { number: line }: Line, message: string, column?: string): void {
    if (this.counts[weight]++ < MOST_FINDINGS) this.findings.push({ weight, line, message, column });
  }

  private readLine(line: Line): void {
    const { label, value } = labelled(line.text);
    const name = folded(label);
    const known = knownLabel(label);
    if (SCHEMA_LABEL.test(name)) return this.readSchema(line, value);
    if (known && (value !== undefined || line.isHeading)) return this.readStatement(line, known, value);
    if (name[0] === 's' && !value && slips(name, 'schema') < 3 && this.listFollows()) {
      this.note('error', line, `${shown(label)} is not a keyword. Did you mean "Schema:"?`);
      return this.readSchema(line, '');
    }

    const stray = typedColumn(line);
    if (stray && (line.isItem || stray.isFormal)) {
      const interrupts = this.columns.size > 0 && stray.isFormal;
      const fix = 'To declare it, list it under "Schema:", with nothing but columns in between.';
      this.note(interrupts ? 'error' : 'remark', line, `${shown(stray.column.name)} is outside a Schema list. ${fix}`);
      while (typedColumn(this.lines[this.next])) this.next++;
    } else if (value === undefined) {
      const [, start = '', rest = ''] = /^(\S+\s+\S+)\s+(?:[-–—=]\s+)?(\S.*)$/.exec(line.text.slice(0, 100)) ?? [];
      const meant = LABELS.get(folded(start));
      if (!meant || meant.keyword.isEveryday || !/^\S+(, \S+)*( first)?$/.test(rest)) return;
      this.note('doubt', line, `${shown(start)} lacks its colon. Did you mean "${meant.spelling}: ${rest}"?`);
    } else {
      const meant = nearestLabel(name);
      if (meant) this.readStatement(line, meant.label, value, { written: label, slips: meant.slips });
    }
  }

  /** A value stands after its label, or else below it. */
  private readStatement(line: Line, label: Label, inline = '', miss?: Statement['miss']): void {
    const isText = label.keyword === DESCRIPTION;
    const parts = inline ? [inline] : [];
    for (let below = this.lines[this.next]; below && (isText || !inline); below = this.lines[++this.next]) {
      const isFirst = parts.length === 0;
      const belongs = isText ? !below.isItem || !typedColumn(below) : isFirst || below.isItem;
      const isApart = below.afterGap && !(isFirst && (isText || line.isHeading || below.isItem));
      if (!belongs || isApart || below.isHeading || (startsSection(below) && below.indent <= line.indent)) break;
      if (startsStatement(below) || (!isText && /\p{L}: /u.test(below.text))) break;
      parts.push(below.text);
    }
    const value = isText ? parts.join(' ') : parts.join(', ').slice(0, LONGEST_VALUE).replace(/\s+/g, ' ');
    if (value) this.statements.push({ ...label, line, value, miss });
    else if (!miss && !label.keyword.isEveryday && !label.isLoose) {
      this.note('remark', line, `nothing follows "${label.spelling}:". Write ${label.keyword.expects}.`);
    }
  }

  private readSchema(heading: Line, inline: string | undefined): void {
    const before = this.columns.size;
    // One line may introduce the list.
    const [first, second] = [this.lines[this.next], this.lines[this.next + 1]];
    const isIntroduction = first && !first.isItem && !first.isHeading && !startsStatement(first);
    const isListed = typedColumn(second) ?? (second && namesAType(second.text));
    if (isIntroduction && isListed && !typedColumn(first) && !namesAType(first.text)) this.next++;
    // Only `Schema:` itself promises a list. Under a mere heading or a sentence, an item must show it.
    if (inline === '' || this.listFollows()) this.readColumns();
    if (this.columns.size > before) return;
    const fix = `List the columns below it, each as ${COLUMN_FORM}.`;
    if (inline && namesAType(inline)) this.note('error', heading, `"Schema:" has columns on its own line. ${fix}`);
    else this.note('remark', heading, `no list of columns follows "Schema". ${fix}`);
  }

  private listFollows(): boolean {
    for (const line of this.lines.slice(this.next, this.next + ITEMS_LOOKED_AT)) {
      if (typedColumn(line)) return true;
      if (!line.isItem && line.indent === 0) break;
    }
    return false;
  }

  private readColumns(): void {
    let last: { column?: ColumnContract; indent: number } | undefined;
    for (let line = this.lines[this.next]; line && !line.isHeading; line = this.lines[++this.next]) {
      const parsed = columnLine(line.text);
      const isTyped = parsed?.column.type !== undefined;
      const isColumn = line.isItem && (isTyped || parsed?.isFormal);
      if (last && line.indent > last.indent && !isColumn && !startsStatement(line, true)) {
        const { column } = last;
        if (column) column.description = column.description ? `${column.description} ${line.text}` : line.text;
        continue;
      }
      if (!isTyped && startsStatement(line, line.isItem && !line.afterGap)) return;
      if (!line.isItem && !(isTyped && (!line.afterGap || !last || parsed.isFormal))) {
        const following = this.lines[this.next + 1];
        const isInside = !line.afterGap && !following?.afterGap && typedColumn(following) !== undefined;
        const isAttempt = namesAType(line.text) || (!line.afterGap && parsed?.isFormal);
        if (!isInside && !isAttempt) return;
      }
      if (parsed) this.addColumn(line, parsed);
      else {
        const fix = `Write ${COLUMN_FORM}, or indent the line if it continues a description.`;
        this.note('error', line, `${shown(line.text)} is in the Schema list, but is not a column. ${fix}`);
      }
      last = { column: parsed?.column, indent: line.indent };
    }
  }

  private addColumn(line: Line, { column, typeSpelling, isKey }: ColumnLine): void {
    const earlier = this.columns.get(columnKey(column.name));
    if (!column.type) this.note('error', line, typeComplaint(typeSpelling), column.name);
    if (earlier) this.note('error', line, `is listed on line ${earlier.line.number} too. Remove one.`, column.name);
    else this.columns.set(columnKey(column.name), { column, line, isKey });
  }

  private apply({ keyword, spelling, line, value: written, miss, sheet }: Statement): void {
    const value = keyword.read(written, this.columns);
    if (miss) {
      const weight = keyword.isOpen || miss.slips > 1 ? 'doubt' : 'error';
      const message = `${shown(miss.written)} is not a keyword. Did you mean "${spelling}:"? If not, reword it.`;
      if (value !== undefined) this.note(weight, line, message);
      return;
    }
    if (value === undefined) {
      const hint = didYouMean(written, keyword.choices ?? []);
      const message = `${shown(written)} is not a value for "${spelling}:".${hint} Write ${keyword.expects}.`;
      return this.note(weightOfMisfit(keyword, written), line, message);
    }
    if (keyword === PRIMARY_KEY && new Set((value as string[]).map(columnKey)).size < (value as string[]).length) {
      this.note('error', line, 'the key names a column twice. Remove one.');
    }
    if (sheet && !this.statedOfSheets.has(sheet)) this.statedOfSheets.set(sheet, new Map());
    const stated = sheet ? this.statedOfSheets.get(sheet)! : this.stated;
    const earlier = stated.get(keyword.sets);
    if (!earlier) stated.set(keyword.sets, { value, line });
    else if (keyword !== DESCRIPTION && columnKey(JSON.stringify(earlier.value)) !== columnKey(JSON.stringify(value))) {
      this.note('error', line, `"${spelling}:" contradicts line ${earlier.line.number}. Keep one of them.`);
    }
  }

  private applyLoose([statement, ...others]: Statement[]): void {
    if (!statement || this.stated.has(statement.keyword.sets)) return;
    const { keyword, spelling, line, value: written } = statement;
    const value = keyword.read(written, this.columns);
    // "Key:" more often opens a legend, so it counts only if it names listed columns.
    const isListed = (names: string[]): boolean =>
      names.length > 0 && names.every((name) => this.columns.has(columnKey(name)));
    if (value === undefined || (keyword === PRIMARY_KEY && !isListed(value as string[]))) return;
    if (this.isContract && others.every((other) => other.value === written)) this.apply(statement);
    else
      this.note('remark', line, `"${spelling}:" can mean other things. To declare it, write "${keyword.labels[0]}:".`);
  }
}

function valuesOf(stated: Stated): Statements {
  return Object.fromEntries([...stated].map(([name, { value }]) => [name, value]));
}

function knownLabel(written: string): Label | undefined {
  const { label, sheet } = sheetInLabel(written);
  const known = LABELS.get(folded(label));
  return sheet && known && !known.isLoose && isPerSheet(known.keyword)
    ? { ...known, sheet }
    : LABELS.get(folded(written));
}

function weightOfMisfit({ sets, isEveryday, isOpen }: Keyword, written: string): Weight {
  if (isEveryday) return isOpen || isSentence(written) ? 'remark' : 'error';
  // To pass over a mode would load the rows in another way than was asked.
  return sets !== 'mode' && isSentence(written) ? 'doubt' : 'error';
}

function typedColumn(line: Line | undefined): ColumnLine | undefined {
  const parsed = line && columnLine(line.text);
  return parsed?.column.type ? parsed : undefined;
}

/** Any short label, such as `Contact:`. */
function startsSection({ text }: Line): boolean {
  const { label, value } = labelled(text);
  return value !== undefined && !value.startsWith('//') && label.trim().split(/\s+/).length <= 3;
}

/** `beyondDoubt` leaves out the labels that a column's description might start with. */
function startsStatement({ text }: Line, beyondDoubt = false): boolean {
  const { label, value } = labelled(text);
  const name = folded(label);
  if (SCHEMA_LABEL.test(name)) return true;
  const known = value === undefined ? undefined : (knownLabel(label) ?? nearestLabel(name)?.label);
  return known !== undefined && !(beyondDoubt && (known.isLoose || known.keyword.isEveryday));
}

function nearestLabel(name: string): { label: Label; slips: number } | undefined {
  for (const [spelling, label] of LABELS) {
    // `Tables:`, `Cable:` and `Decoding:` are words of their own.
    if (label.isLoose || name[0] !== spelling[0] || (label.keyword.isOpen && name === `${spelling}s`)) continue;
    const distance = slips(name, spelling);
    if (distance <= (spelling.length > 7 ? 2 : 1)) return { label, slips: distance };
  }
  return undefined;
}
