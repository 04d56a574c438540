import { literal } from '@lakegate/engine';
import { InputError, shown } from '@lakegate/errors';
import type { Relation } from '../relation.js';
import { sparkCast } from './cast.js';
import { Arguments, FUNCTIONS } from './functions.js';

export type Constant = string | number | boolean | null;
export type Bindings = Record<string, Constant>;

const TOKEN =
  /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`]|``)*`|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|:?[\p{L}_][\p{L}\p{N}_]*|<=>|[<>!=]=|<>|\|\||\S/gisu;
const ESCAPES: Record<string, string | undefined> = {
  n: '\n',
  t: '\t',
  r: '\r',
  b: '\b',
  0: '\0',
  '%': '\\%',
  _: '\\_',
};
const COMPARISONS: Record<string, string | undefined> = {
  ...{ '=': '=', '==': '=', '!=': '<>', '<>': '<>', '<': '<', '<=': '<=', '>': '>', '>=': '>=' },
  '<=>': 'IS NOT DISTINCT FROM',
};

export function constantSql(value: Constant): string {
  if (typeof value === 'string') return literal(value);
  return typeof value === 'number' && !Number.isSafeInteger(value) ? `'${value}'::DOUBLE` : `(${String(value)})`;
}

/** Translates an expression of Spark's SQL into DuckDB's. What it does not know is refused, never passed on. */
export async function compileExpression(text: string, rows: Relation, bindings: Bindings = {}): Promise<string> {
  const compiler = new Compiler(text, rows, bindings);
  const sql = await compiler.expression();
  compiler.expect(undefined);
  return sql;
}

/** As in Spark, nulls count as smallest unless the text says otherwise. */
export async function compileOrder(text: string, rows: Relation): Promise<string> {
  const [, value, direction = 'ASC', nulls] = /^(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?\s*$/is.exec(text)!;
  return `${await compileExpression(value!, rows)} ${direction} NULLS ${nulls ?? (/asc/i.test(direction) ? 'FIRST' : 'LAST')}`;
}

/** Each method reads one level of precedence, the weakest first. */
class Compiler {
  private readonly tokens: string[];

  constructor(
    private readonly text: string,
    private readonly rows: Relation,
    private readonly bindings: Bindings,
  ) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  expression(): Promise<string> {
    return this.chain(['or'], () => this.chain(['and'], () => this.negation()));
  }

  expect(word: string | undefined): void {
    if (word === undefined ? this.tokens.length > 0 : !this.take(word))
      throw this.unexpected(word ? `"${word}"` : 'the end');
  }

  private async negation(): Promise<string> {
    return this.take('not', '!') ? `(NOT ${await this.negation()})` : this.predicate(await this.sum());
  }

  private async predicate(left: string): Promise<string> {
    const comparison = this.take(...Object.keys(COMPARISONS));
    if (comparison) return this.predicate(`(${left} ${COMPARISONS[comparison]} ${await this.sum()})`);
    if (this.take('is')) {
      const [not = '', what] = [this.take('not'), this.take('null', 'true', 'false')];
      if (!what) throw this.unexpected('null, true or false');
      return `(${left} IS ${not} ${what})`;
    }
    const not = this.take('not') ?? '';
    const operator = this.take('in', 'between', 'like', 'ilike', 'rlike', 'regexp');
    if (!operator && not) throw this.unexpected('in, between, like or rlike');
    if (!operator) return left;
    if (operator === 'in') return `(${left} ${not} IN (${(await this.list()).join(', ')}))`;
    const right = await this.sum();
    if (operator.endsWith('like') && operator !== 'rlike') return `(${left} ${not} ${operator} ${right} ESCAPE '\\')`;
    if (operator !== 'between') return `(${not} ${await this.call('rlike', [left, right])})`;
    this.expect('and');
    return `(${left} ${not} BETWEEN ${right} AND ${await this.sum()})`;
  }

  private sum(): Promise<string> {
    return this.chain(['+', '-', '||'], () => this.chain(['*', '/', '%'], () => this.signed()));
  }

  private async chain(operators: string[], operand: () => Promise<string>): Promise<string> {
    let left = await operand();
    for (let operator = this.take(...operators); operator; operator = this.take(...operators)) {
      const right = await operand();
      if (operator === '||') left = await this.call('concat', [left, right]);
      // Spark divides by zero without complaint, and gets null.
      else left = `(${left} ${operator} ${'/%'.includes(operator) ? `nullif(${right}, 0)` : right})`;
    }
    return left;
  }

  private async signed(): Promise<string> {
    if (this.take('-')) return `(- ${await this.signed()})`;
    let value = await this.primary();
    for (let step = this.take('.', '['); step; step = this.take('.', '[')) {
      if (step === '.') value = `struct_extract(${value}, ${literal(nameIn(this.next('a field')))})`;
      else {
        const index = await this.expression();
        this.expect(']');
        const isList = (await this.rows.typed(value)).type.endsWith('[]');
        value = isList ? `CASE WHEN ${index} >= 0 THEN (${value})[${index} + 1] END` : `(${value})[${index}]`;
      }
    }
    return value;
  }

  private async primary(): Promise<string> {
    if (this.tokens[0] === '(') return `(${(await this.list()).join(', ')})`;
    const token = this.next('a value');
    const [word, following = ''] = [token.toLowerCase(), this.tokens[0]];
    if (/^['"]./s.test(token)) return literal(stringIn(token));
    if (/^\.?\d/.test(token) || ['null', 'true', 'false'].includes(word)) return token;
    if (/^:./.test(token)) {
      if (Object.hasOwn(this.bindings, token.slice(1))) return constantSql(this.bindings[token.slice(1)]!);
      throw this.refusal(`${token} has no value`);
    }
    if (word === 'case') return this.caseExpression();
    if (word === 'cast' && this.take('(')) return this.cast();
    if (/^(date|timestamp)$/.test(word) && /^['"]/.test(following))
      return sparkCast({ sql: await this.primary(), type: 'VARCHAR' }, word);
    if (!/^(`.|[\p{L}_])/su.test(token)) throw this.refusal(`expected a value, but found "${token}"`);
    if (following === '(') return this.call(word, await this.list());
    return /^current_(date|timestamp)$/.test(word) && !this.rows.find(word)
      ? this.call(word, [])
      : this.rows.column(nameIn(token)).sql;
  }

  private async caseExpression(): Promise<string> {
    const parts = ['CASE', this.tokens[0]?.toLowerCase() === 'when' ? '' : await this.expression()];
    for (let word = this.take('when'); word; word = this.take('when', 'then', 'else'))
      parts.push(word, await this.expression());
    this.expect('end');
    return `(${parts.join(' ')} END)`;
  }

  private async cast(): Promise<string> {
    const value = await this.rows.typed(await this.expression());
    this.expect('as');
    let type = '';
    while (this.tokens[0] !== ')' || type.split('(').length > type.split(')').length) type += this.next('")"');
    this.expect(')');
    return `(${sparkCast(value, type)})`;
  }

  private async list(): Promise<string[]> {
    this.expect('(');
    const items: string[] = [];
    while (!this.take(')')) {
      if (items.length > 0) this.expect(',');
      items.push(await this.expression());
    }
    return items;
  }

  private async call(name: string, args: string[]): Promise<string> {
    const [least, most, sql] = FUNCTIONS.get(name) ?? [];
    if (!sql)
      throw this.refusal(
        `${name}() is not among ${[...FUNCTIONS.keys()].sort().join(', ')}. Custom takes any SQL of DuckDB’s`,
      );
    if (args.length < least! || args.length > most!)
      throw this.refusal(`${name}() does not take ${args.length} arguments`);
    return `(${await sql(new Arguments(this.rows, args))})`;
  }

  private take(...words: string[]): string | undefined {
    return words.includes(this.tokens[0]?.toLowerCase() ?? '') ? this.tokens.shift()!.toLowerCase() : undefined;
  }

  private next(expected: string): string {
    if (this.tokens.length === 0) throw this.unexpected(expected);
    return this.tokens.shift()!;
  }

  private unexpected(expected: string): InputError {
    return this.refusal(`expected ${expected}, but found ${this.tokens[0] ? `"${this.tokens[0]}"` : 'the end'}`);
  }

  private refusal(cause: string): InputError {
    return InputError.of('expression', `In the expression ${shown(this.text)}: ${cause}.`);
  }
}

function nameIn(token: string): string {
  return token.startsWith('`') ? token.slice(1, -1).replaceAll('``', '`') : token;
}

function stringIn(token: string): string {
  return token
    .slice(1, -1)
    .replace(/\\(?:u([0-9a-fA-F]{4})|(.))/gs, (_part, code?: string, sign?: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[sign!] ?? sign!),
    );
}
