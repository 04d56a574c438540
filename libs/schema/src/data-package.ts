import { posix } from 'node:path';
import { InputError, listed, messageOf, problem, shown, type Problem } from '@lakegate/errors';
import { parse } from 'lossless-json';
import { z } from 'zod';
import type { Contract, ReadingOptions } from './contract.js';
import { columnOf, count, field, labelledValues, otherProperties, type Objections } from './data-package-field.js';
import { columnKey, uniqueNames } from './names.js';
import { knownEncoding } from './readme-keywords.js';
import { didYouMean } from './suggestion.js';

/** A resource of a Frictionless data package, version 1 or 2. */
export interface PackageResource {
  /** Relative to the package. */
  paths: string[];
  contract: Contract;
  /** What it declares and we do not enforce. Each follows the package's file name. */
  remarks?: string[];
}

const MOST_PROBLEMS = 100;
const URL_START = /^[a-z][a-z0-9+.-]+:\/\//i;

const names = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string()));

const inline = {
  error: ({ input }: { input?: unknown }) =>
    typeof input === 'string' ? 'a path or URL is never followed, so put its content here' : undefined,
};

const tableSchema = z.looseObject(
  {
    fields: z.array(field),
    primaryKey: names.optional(),
    missingValues: labelledValues.optional(),
    uniqueKeys: z.array(names).default([]),
    foreignKeys: z.array(z.unknown()).default([]),
    fieldsMatch: z.unknown().optional(),
  },
  inline,
);

const dialect = z.looseObject(
  {
    delimiter: z.string().min(1).optional(),
    header: z.boolean().optional(),
    headerRows: z
      .array(count)
      .refine(
        (rows) => rows.every((row, at) => row === rows[0]! + at),
        'the rows of a header must follow each other, so join them in the file',
      )
      .optional(),
    quoteChar: z.enum(['"', ''], 'only double quotes can be read, so export the file with those').optional(),
    nullSequence: z.string().optional(),
    sheetName: z.string().optional(),
  },
  inline,
);
/** To pass over these would load comments as rows, or keep the escapes in values. */
const REFUSED_DIALECT = ['commentChar', 'commentRows', 'escapeChar'];
const UNREAD_DIALECT = ['sheetNumber', 'property', 'itemKeys', 'table'];

const resource = z.looseObject({
  name: z.string().optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  path: names.default([]),
  encoding: z.string().optional(),
  // The Python framework nests a format's options under its name.
  dialect: z.preprocess(
    (given) => (isObject(given) ? { ...given, ...(given.csv as object) } : given),
    dialect.default({}),
  ),
  schema: tableSchema.optional(),
});
type Resource = z.infer<typeof resource>;

const dataPackage = z.object({
  resources: z.array(z.preprocess((given) => (isLocal(given) ? given : {}), resource)),
});

/** The resources that lie beside the package. Nothing is fetched. */
export function parseDataPackage(text: string, file: string): PackageResource[] {
  const problems: Problem[] = [];
  const refuse = (message: string, column?: string): void => {
    problems.push(problem('data-package', message, { file, ...(column && { column }) }));
    if (problems.length === MOST_PROBLEMS) throw new InputError(problems);
  };
  const parsed = dataPackage.safeParse(jsonOf(text, file));
  for (const { path, message } of parsed.error?.issues ?? []) {
    refuse(
      `${z.core.toDotPath(path) || 'the package'} cannot be used: ${message.replace(/^Invalid \w+: |, received .*/g, '')}. Correct it.`,
    );
  }

  const resources = (parsed.data?.resources ?? []).flatMap((given) => {
    if (given.path.length === 0) return [];
    const label = `resource ${shown(given.name ?? given.path[0]!)}`;
    const unenforced: string[] = [];
    const about = (column?: string): Objections => ({
      refuse: (message) => refuse(`in ${label}, ${message}`, column),
      passOver: (what) => unenforced.push(column === undefined ? what : `${what} of ${shown(column)}`),
    });
    const found = { paths: pathsOf(given, about()), contract: contractOf(given, about) };
    const remarks = [`declares for ${label} what is not applied or checked: ${listed(unenforced)}.`];
    return unenforced.length > 0 ? { ...found, remarks } : found;
  });
  if (problems.length > 0) throw new InputError(problems);
  return resources;
}

function jsonOf(text: string, file: string): unknown {
  try {
    // Tools write null for what they leave out.
    return parse(text.replace(/^\ufeff/, ''), (_, value) => value ?? undefined);
  } catch (error) {
    const [cause, position] = messageOf(error).split(/ at position (?=\d+$)/);
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split(/\r\n?|\n/).length;
    throw InputError.of('data-package', `is not valid JSON (${shown(cause!)}). Correct it.`, { file, line });
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

/** Rows given inline or by URL are not in the commit, so what is said of them does not matter. */
function isLocal(given: unknown): boolean {
  if (!isObject(given)) return true;
  return (
    given.path !== undefined && ![given.path].flat().every((path) => typeof path === 'string' && URL_START.test(path))
  );
}

function pathsOf({ path }: Resource, objections: Objections): string[] {
  return path.map((written) => {
    const normal = posix.normalize(written.replaceAll('\\', '/')).normalize('NFC');
    if (URL_START.test(written) || /^(\/|\.\.(\/|$)|[a-z]:)/i.test(normal)) {
      objections.refuse(`the path ${shown(written)} leads out of the package's folder. Move the file into it.`);
    }
    return normal;
  });
}

function contractOf(given: Resource, about: (column?: string) => Objections): Contract {
  const { name, title, description, schema = tableSchema.parse({ fields: [] }) } = given;
  otherProperties(given, ['schema', 'dialect', 'encoding'], about());
  otherProperties(schema, Object.keys(tableSchema.shape), about());
  if (schema.foreignKeys.length > 0) about().passOver('the foreignKeys');
  if (schema.fieldsMatch !== undefined) about().passOver('fieldsMatch (columns are matched by name)');

  const columns = new Map<string, Contract['columns'][number]>();
  // Version 1 allows blank and repeated names. They become what the same header becomes.
  for (const [index, name] of uniqueNames(schema.fields.map((field) => field.name)).entries()) {
    const field = { ...schema.fields[index]!, name };
    const objections = about(name);
    if (field.missingValues && markersIn(field.missingValues) !== markersIn(schema.missingValues)) {
      objections.refuse(
        "a field's own missingValues cannot be applied. Move them to the schema, or empty those cells.",
      );
    }
    columns.set(columnKey(field.name), columnOf(field, objections));
  }
  for (const part of [schema.primaryKey ?? [], ...schema.uniqueKeys].flat()) {
    if (columns.has(columnKey(part))) continue;
    const hint = didYouMean(
      part,
      schema.fields.map((field) => field.name),
    );
    about().refuse(`a key names ${shown(part)}, which is not a field.${hint} Correct the name, or add the field.`);
  }
  for (const key of schema.uniqueKeys) {
    const column = key.length === 1 ? columns.get(columnKey(key[0]!)) : undefined;
    if (column) column.unique = true;
    else about().passOver(`the unique key (${listed(key)})`);
  }
  return {
    ...{ table: name, description: description || title || undefined, key: schema.primaryKey },
    ...{ columns: [...columns.values()], reading: readingOf(given, about()) },
  };
}

/** An empty cell is missing anyway. */
function markersIn(missingValues: string[] = []): string {
  return missingValues.filter(Boolean).sort().join();
}

function readingOf({ dialect, schema, encoding: declared }: Resource, objections: Objections): ReadingOptions {
  const encoding = declared === undefined ? undefined : knownEncoding(declared);
  if (declared !== undefined && !encoding && schema) {
    objections.refuse(`${shown(declared)} is not a known encoding. Name one such as utf-8 or windows-1250.`);
  }
  for (const name of otherProperties(dialect, ['delimiter', 'header', 'headerRows', 'quoteChar'], objections)) {
    if (REFUSED_DIALECT.includes(name))
      objections.refuse(
        `the dialect's ${name} cannot be applied. Save the file as plain CSV if it uses that, and remove the property.`,
      );
    if (UNREAD_DIALECT.includes(name)) objections.passOver(`the dialect's ${name}`);
  }
  const nullValues = [...(schema?.missingValues ?? []), dialect.nullSequence ?? ''].filter(Boolean);
  const { headerRows: rows = [] } = dialect;
  return {
    separator: dialect.delimiter?.replace('\\t', '\t'),
    quotes: dialect.quoteChar === '' ? false : undefined,
    headerRow: dialect.header === false ? 0 : rows.length > 1 ? [rows[0]!, rows.at(-1)!] : rows[0],
    sheet: dialect.sheetName,
    nullValues: nullValues.length > 0 ? nullValues : undefined,
    encoding,
  };
}
