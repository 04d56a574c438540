import { literal, literalList } from '@lakegate/engine';
import { shown } from '@lakegate/errors';
import {
  cleaned,
  MISSING_MARKERS,
  notationReading,
  provisionalText,
  textReading,
  unpadded,
  type ColumnReading,
} from './column-reading.js';
import type { DecimalMark, Spelling } from './contract.js';
import { decimalOf, duckdbType, isNumeric, type PrimitiveType } from './data-type.js';
import { CLOCK, dateNotations, dateStyle, looksLikeDate } from './dates.js';
import { anyCase, bestFitting, matches, type Doubt, type Leniency, type Notation } from './notation.js';
import {
  looksNumeric,
  numberCandidates,
  numberNotation,
  numberStyle,
  wholeNotation,
  type MarkHints,
} from './numbers.js';

/**
 * What a format says about a column of text. `anything`: nothing, as in CSV. `numbers`: they are numbers with a
 * decimal point. `strings`: they are no numbers, but may be dates. `text`: they stay text.
 */
export type Holds = 'anything' | 'numbers' | 'strings' | 'text';

// `1 234` and `1E5` are codes, until a row past the sample has such a value.
const WITH_FRACTION = '.{0,40}(?:[.,][0-9]|[eE][+-]).{0,40}';

/** A column that arrives as text, and what is known of its values so far. */
export class TextColumn {
  private readonly seen = new Set<string>();
  /** Notations that a value matched but did not survive, as 30 February or a 20-digit double, with that value. */
  private readonly ruledOut = new Map<string, string>();

  constructor(
    private readonly column: string,
    private readonly known: {
      holds: Holds;
      declared: Spelling;
      learned: Spelling;
      semicolons: boolean;
    },
  ) {}

  /** Adds a value from a sample, or one that did not fit `reading`. */
  see(value: string, reading?: ColumnReading): void {
    this.seen.add(value);
    const notation = reading?.notation;
    if (notation && matches(notation.pattern, unpadded(value))) this.ruledOut.set(idOf(notation), value);
  }

  /** The decimal mark that this column's values prove, if they are all numbers. */
  provenMark(): DecimalMark | undefined {
    const { values } = this;
    if (this.known.holds !== 'anything' || !values.every(looksNumeric)) return undefined;
    const style = numberStyle(values, { semicolons: this.known.semicolons });
    return 'mark' in style && style.proven ? style.mark : undefined;
  }

  /** The best reading of the values seen, as a given type or any. It holds once every row is checked against it. */
  reading(neighbours: DecimalMark | undefined, target?: { type: PrimitiveType; isDeclared: boolean }): ColumnReading {
    const { holds, declared, learned, semicolons } = this.known;
    if (target ? target.type === 'string' : holds === 'text') return textReading(this.column);
    const marks: MarkHints =
      holds === 'numbers'
        ? { declared: '.' }
        : { declared: declared.decimalMark, learned: learned.decimalMark, neighbours, semicolons };
    return target ? this.readAs(target.type, target.isDeclared ? 'declared' : 'existing', marks) : this.infer(marks);
  }

  private get values(): string[] {
    return [...this.seen].map(unpadded).filter((value) => value !== '' && !MISSING_MARKERS.includes(value));
  }

  private get dateOrder(): Spelling['dateOrder'] {
    return this.known.declared.dateOrder ?? this.known.learned.dateOrder;
  }

  private infer(marks: MarkHints): ColumnReading {
    const { values, column } = this;
    if (values.length === 0) {
      const { text } = cleaned(column, [...this.seen]);
      return { ...provisionalText(column, `(${text} IS NOT NULL)`), empty: this.seen.size === 0 };
    }
    const dates = dateStyle(values, this.dateOrder);
    const numbers = this.known.holds === 'strings' ? undefined : numberStyle(values, marks);
    const candidates: (Notation | Doubt)[] = [
      ...(!numbers
        ? []
        : 'cause' in numbers
          ? [numbers]
          : numberCandidates(values, numbers, this.known.holds === 'numbers')),
      ...(numbers ? [booleanNotation(['true'], ['false'])] : []),
      ...('cause' in dates
        ? [dates]
        : (['date', 'timestamp', 'timestamptz'] as const).flatMap((type) => dateNotations(type, dates, 'inferred'))),
    ];
    const chosen = candidates.find(
      (candidate) =>
        values.every((value) => matches(candidate.pattern, value)) &&
        ('cause' in candidate ||
          (!this.ruledOut.has(idOf(candidate)) && values.some((value) => candidate.witness?.test(value) ?? true))),
    );
    if (chosen) return this.use(chosen);
    const awaitsFraction =
      numbers && values.every(looksNumeric) && !values.some((value) => matches(WITH_FRACTION, value));
    if (!awaitsFraction) return textReading(column, this.whyText());
    const misfit = `coalesce(regexp_full_match(${cleaned(column, [...this.seen]).text}, ${literal(WITH_FRACTION)}), false)`;
    return { ...provisionalText(column, misfit), remarks: this.whyText() };
  }

  private readAs(type: PrimitiveType, leniency: Leniency, marks: MarkHints): ColumnReading {
    const { values } = this;
    if (isNumeric(type)) {
      const style = numberStyle(values, marks);
      if ('cause' in style) return this.use(style);
      const isWhole = type === 'long' || type === 'int' || decimalOf(type)?.scale === 0;
      const notations = [...(isWhole ? [wholeNotation(type, style)] : []), numberNotation(type, style, leniency)];
      return this.use(bestFitting(notations, values));
    }
    if (type === 'date' || type === 'timestamp' || type === 'timestamptz') {
      const style = dateStyle(values, this.dateOrder);
      return this.use('cause' in style ? style : bestFitting(dateNotations(type, style, leniency), values));
    }
    if (type === 'boolean') {
      return this.use(
        booleanNotation(
          ['true', 't', 'yes', 'y', '1', 'wahr', 'ja', 'vrai', 'oui', 'ναι'],
          ['false', 'f', 'no', 'n', '0', 'falsch', 'nein', 'faux', 'non', 'όχι'],
        ),
      );
    }
    const parse = (text: string): string => `TRY_CAST(${text} AS ${duckdbType(type)})`;
    return this.use({ type, pattern: type === 'time' ? CLOCK : '.*', parse });
  }

  private use(choice: Notation | Doubt): ColumnReading {
    const seen = [...this.seen];
    if (!('cause' in choice)) return notationReading(this.column, choice, seen);
    const misfit = `coalesce(NOT regexp_full_match(${cleaned(this.column, seen).text}, ${literal(choice.pattern)}), false)`;
    const remarks = [`stays text: ${choice.cause}. ${choice.fix}`];
    return { ...provisionalText(this.column, misfit), doubt: choice, remarks };
  }

  /** Says why a column that is mostly numbers or dates is text. Codes such as `00123` need no explaining. */
  private whyText(): string[] {
    const { values } = this;
    const kinds = { numbers: looksNumeric, dates: looksLikeDate };
    for (const [kind, looksLike] of Object.entries(kinds)) {
      const odd = values.filter((value) => !looksLike(value));
      if (kind === 'numbers' && (this.known.holds === 'strings' || odd.some((value) => /^[0+]\d/.test(value))))
        continue;
      if (odd.length * 2 > values.length) continue;
      const culprit = odd[0] ?? [...this.ruledOut.values()].at(-1);
      const cause = culprit === undefined ? `its ${kind} are not all written one way` : `${shown(culprit)} is not one`;
      return [
        `stays text: it holds ${kind}, but ${cause}. To have such rows reported, declare its type in README.txt.`,
      ];
    }
    return [];
  }
}

/** Whether a cell reads as a number or a date, which a column's name seldom does. */
export function looksTyped(value: string): boolean {
  return looksNumeric(unpadded(value)) || looksLikeDate(unpadded(value));
}

function idOf({ type, pattern }: Notation): string {
  return `${type} ${pattern}`;
}

function booleanNotation(truths: string[], falsehoods: string[]): Notation {
  return {
    type: 'boolean',
    shortcut: (text) => `WHEN ${text} = 'true' THEN true WHEN ${text} = 'false' THEN false`,
    pattern: anyCase([...truths, ...falsehoods]),
    parse: (text) =>
      truths.length === 1 ? `${text}::BOOLEAN` : `list_contains(${literalList(truths)}, lower(${text}))`,
  };
}
