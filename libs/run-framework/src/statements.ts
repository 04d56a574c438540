import { InputError } from '@lakegate/errors';

export type Parameters = Record<string, string>;

export const ALWAYS_PRESENT = ['database_name', 'ai_schema_name', 'main_schema_name'];

const PLACEHOLDER = /\{\{|\}\}|\{(\w+)\}/g;

/** SQL with `{name}` placeholders, and the parameters that it lists. */
export interface Statement {
  text: string;
  parameters: string[];
}

/** `with_<alias>` parts are the WITH clause of the next other part, which `with_row_table` also is. */
export function joinParts(parts: string | Record<string, string>): string {
  if (typeof parts === 'string') return parts;
  const statements: string[] = [];
  let clauses: string[] = [];
  for (const [key, part] of Object.entries(parts)) {
    const [alias, text] = [/^with_(\w+)$/.exec(key)?.[1], part.replace(/;\s*$/, '')];
    if (alias && alias !== 'row_table') clauses.push(`${alias} AS (${text}\n)`);
    else {
      statements.push(clauses.length > 0 ? `WITH ${clauses.join(', ')} ${text}` : text);
      clauses = [];
    }
  }
  if (clauses.length > 0) throw new SyntaxError('ends in a with_ part. Add with_row_table, the statement that uses it');
  return statements.join('\n;\n');
}

export function placeholdersIn(text: string): string[] {
  return [...new Set([...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []))];
}

/** Values go in as raw text. So each is the operator's, or has been checked to be a date, a number or a plain word. */
export function fill({ text }: Statement, values: Parameters): string {
  return text.replace(PLACEHOLDER, (part, name?: string) => (name ? valueOf(name, values) : part[0]!));
}

export function valueOf(name: string, values: Parameters): string {
  if (Object.hasOwn(values, name)) return values[name]!;
  throw InputError.of('parameter', `The parameter ${name} is unknown. Add it to ctr_data_parameter.`);
}
