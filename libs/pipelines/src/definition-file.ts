import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, problem, type Problem } from '@lakegate/errors';
import { isMap, isNode, isScalar, LineCounter, parseDocument, type Document } from 'yaml';
import type { z } from 'zod';

export type KeyPath = readonly PropertyKey[];

const LARGEST_BYTES = 4 << 20;

/** A file of definitions, which can say on which line each of its values stands. */
export class DefinitionFile {
  constructor(
    readonly name: string,
    readonly content: unknown,
    private readonly lineOf: (path: KeyPath) => number | undefined,
  ) {}

  static text(folder: string, name: string): string {
    const path = join(folder, name);
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size !== undefined && size <= LARGEST_BYTES) return readFileSync(path, 'utf8').replace(/^\ufeff/, '');
    const cause = size === undefined ? 'does not exist.' : `is larger than ${LARGEST_BYTES >> 20} MB. Split it.`;
    throw InputError.of('definition', cause, { file: name });
  }

  static yaml(folder: string, name: string): DefinitionFile {
    const lineCounter = new LineCounter();
    const document = parseDocument(DefinitionFile.text(folder, name), {
      lineCounter,
      merge: true,
      prettyErrors: false,
    });
    const [error] = document.errors;
    if (error) {
      const place = { file: name, line: lineCounter.linePos(error.pos[0]).line };
      throw InputError.of('definition', `is not valid YAML: ${error.message}.`, place);
    }
    return new DefinitionFile(name, document.toJS(), (path) => lineCounter.linePos(offsetOf(document, path)).line);
  }

  problem(path: KeyPath, causeAndFix: string): Problem {
    return problem('definition', causeAndFix, { file: this.name, line: this.lineOf(path) });
  }

  error(path: KeyPath, causeAndFix: string): InputError {
    return new InputError([this.problem(path, causeAndFix)]);
  }

  /** Checks the value at a path, or what has been made of it. */
  parse<Value>(schema: z.ZodType<Value>, path: KeyPath = [], value: unknown = this.at(path)): Value {
    const { data, error } = schema.safeParse(value, { error: describeIssue });
    if (!error) return data;
    throw new InputError(
      error.issues.slice(0, 20).map((issue) => {
        const place = [...path, ...issue.path];
        const keys = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
        const message = issue.code === 'invalid_key' ? issue.issues[0]!.message : issue.message;
        return this.problem([...place, ...keys], `${place.length > 0 ? `${place.join('.')}: ` : ''}${message}.`);
      }),
    );
  }

  private at(path: KeyPath): unknown {
    return path.reduce((parent, key) => (parent as Record<PropertyKey, unknown> | null)?.[key], this.content);
  }
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'is missing. Add it';
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape);
  return `${issue.keys.map((key) => `"${key}"`).join(', ')} is no key here. The keys are ${known.join(', ')}`;
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: KeyPath): number {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = document.getIn(path.slice(0, depth - 1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path[depth - 1]))?.key
      : document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}

/** Runs a step of reading definitions. Its faults are noted, and cost only its own result. */
export async function noting<Result>(
  problems: Problem[],
  file: string,
  read: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await read();
  } catch (error) {
    const unexpected = problem('definition', `cannot be read: ${(error as Error).message}`, { file });
    problems.push(...(error instanceof InputError ? error.problems : [unexpected]));
    return undefined;
  }
}
