import { literal } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { DateTime } from 'luxon';
import type { TaskContext } from './task-context.js';

export type TemplateFacts = Pick<TaskContext, 'run' | 'task'>;

const TEMPLATE = /\{\{\s*([a-z_][^{}]*?)\s*\}\}/gi;

// Strings, quoted names and comments, so that a template inside one is noticed.
const SQL_PARTS =
  /\bE'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|(\$\w*\$).*?\1|--[^\n]*|\/\*.*?\*\/|\{\{\s*[a-z_][^{}]*\}\}/gis;

/** Lakegate makes these itself, from letters, digits and the signs of dates and ids, so they are safe anywhere. */
export function templateValues({ run, task }: TemplateFacts): Record<string, string> {
  const date = DateTime.fromJSDate(run.date, { zone: run.timeZone });
  return {
    ds: date.toISODate()!,
    ds_nodash: date.toFormat('yyyyMMdd'),
    ts: date.toFormat("yyyy-MM-dd'T'HH:mm:ssZZ"),
    ts_nodash: date.toFormat("yyyyMMdd'T'HHmmss"),
    run_id: run.id,
    'dag.dag_id': run.pipeline,
    'task.task_id': task,
  };
}

function valueOf(expression: string, facts: TemplateFacts): string {
  const values = templateValues(facts);
  const days = /^macros\.ds_add\(\s*ds\s*,\s*(-?\d{1,5})\s*\)$/.exec(expression)?.[1];
  if (days)
    return DateTime.fromISO(values.ds!)
      .plus({ days: Number(days) })
      .toISODate()!;
  if (Object.hasOwn(values, expression)) return values[expression]!;
  const fix = expression.startsWith('params.')
    ? 'A request’s value must not become code: a command reads it from the variable PARAM_<NAME>, and SQL takes it outside quotes and comments.'
    : `Use ${Object.keys(values).join(', ')} or macros.ds_add(ds, DAYS).`;
  throw InputError.of('template', `{{ ${expression} }} is not available here. ${fix}`);
}

export function render(text: string, facts: TemplateFacts): string {
  return text.replace(TEMPLATE, (_template, expression: string) => valueOf(expression, facts));
}

/** Outside quotes, or filling them, a template becomes a string literal. */
export function renderSql(sql: string, facts: TemplateFacts): string {
  return sql.replace(SQL_PARTS, (part) => {
    const expression = /^('?)\{\{\s*([a-z_][^{}]*?)\s*\}\}\1$/i.exec(part)?.[2];
    if (!expression) return render(part, facts);
    if (!expression.startsWith('params.')) return literal(valueOf(expression, facts));
    const name = expression.slice('params.'.length);
    if (!Object.hasOwn(facts.run.params, name))
      throw InputError.of('template', `There is no parameter ${name}. Add it under params.`);
    // Comments nest, so the end of one may be further on than it seems. No line break or "*/" may come from outside.
    const pieces = facts.run.params[name]!.split(/([\r\n*$])/).map((piece, index) =>
      index % 2 ? `chr(${piece.charCodeAt(0)})` : literal(piece),
    );
    return pieces.length === 1 ? pieces[0]! : `(${pieces.join(' || ')})`;
  });
}

/** The run's facts as a command's environment variables. */
export function runVariables(facts: TemplateFacts): Record<string, string> {
  const { ds, ts } = templateValues(facts);
  const params = Object.entries(facts.run.params).map(([name, value]): [string, string] => [
    `PARAM_${name.toUpperCase()}`,
    value,
  ]);
  return {
    ...{ LAKEGATE_PIPELINE: facts.run.pipeline, LAKEGATE_RUN: facts.run.id, LAKEGATE_TASK: facts.task },
    ...{ LAKEGATE_DATE: ds!, LAKEGATE_TIME: ts! },
    ...Object.fromEntries(params),
  };
}
