import { z } from 'zod';

/** A signal's name, or all (`&`) or any (`|`) of some triggers. */
export type Trigger = string | { operator: '&' | '|'; parts: Trigger[] };

const TABLE_SIGNAL = 'table:';

export const tableSignal = (table: string): string => TABLE_SIGNAL + table;

export function tableOfSignal(signal: string): string | undefined {
  return signal.startsWith(TABLE_SIGNAL) ? signal.slice(TABLE_SIGNAL.length) : undefined;
}

export function signalsOf(trigger: Trigger | undefined): string[] {
  if (trigger === undefined) return [];
  return typeof trigger === 'string' ? [trigger] : trigger.parts.flatMap(signalsOf);
}

export function mapSignals(trigger: Trigger, change: (signal: string) => string): Trigger {
  if (typeof trigger === 'string') return change(trigger);
  return { ...trigger, parts: trigger.parts.map((part) => mapSignals(part, change)) };
}

export function holds(trigger: Trigger, isSignalled: (signal: string) => boolean): boolean {
  if (typeof trigger === 'string') return isSignalled(trigger);
  return trigger.parts[trigger.operator === '&' ? 'every' : 'some']((part) => holds(part, isSignalled));
}

export function triggerText(trigger: Trigger, isInner = false): string {
  if (typeof trigger === 'string') return trigger;
  const text = trigger.parts.map((part) => triggerText(part, true)).join(` ${trigger.operator} `);
  return isInner ? `(${text})` : text;
}

function parseTrigger(text: string): Trigger {
  const tokens = text.match(/[&|()]|[^&|()\s]+/g) ?? [];
  const expect = (what: string, token: string | undefined): never => {
    throw new SyntaxError(`expected ${what}, but found ${token ? `"${token}"` : 'the end'}`);
  };
  const part = (): Trigger => {
    const token = tokens.shift();
    if (token === '(') return level(')');
    return !token || '&|)'.includes(token) ? expect('an id', token) : token;
  };
  const level = (end?: string): Trigger => {
    const [parts, operator] = [[part()], tokens[0]];
    for (let token = tokens.shift(); token !== end; token = tokens.shift()) {
      if (token !== '&' && token !== '|') expect(end ? '"&", "|" or ")"' : '"&" or "|"', token);
      if (token !== operator) throw new SyntaxError('mixes "&" and "|", of which neither binds first. Add brackets');
      parts.push(part());
    }
    return parts.length === 1 ? parts[0]! : { operator: operator as '&' | '|', parts };
  };
  return level();
}

/** An expression, or a list of which all must hold. */
export const triggerSchema = z
  .union([z.string().max(2000), z.array(z.string().max(2000)).min(1)])
  .transform((given, context): Trigger => {
    try {
      const parts = [given].flat().map(parseTrigger);
      return parts.length === 1 ? parts[0]! : { operator: '&', parts };
    } catch (error) {
      context.addIssue((error as SyntaxError).message);
      return z.NEVER;
    }
  });
