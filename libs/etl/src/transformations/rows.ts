import { identifier, SOURCE_FILE } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { z } from 'zod';
import { Frame } from '../frame.js';
import { Relation } from '../relation.js';
import { parseByPattern } from '../spark/date-pattern.js';
import { compileOrder } from '../spark/expression.js';
import { regexExtract } from '../spark/text.js';
import { cols, compileAll, datePattern, expression, kind, name, regex } from './kind.js';

const order = z.array(z.string()).describe('Such as "updated_on desc"');

async function firstOfEach(rows: Relation, groups: string[], orderBy: string[]): Promise<Relation> {
  const sorts = [];
  for (const text of orderBy) sorts.push(await compileOrder(text, rows));
  return rows.keeping(`QUALIFY row_number() OVER (PARTITION BY ${groups.join(', ')} ORDER BY ${sorts.join(', ')}) = 1`);
}

function fileOf({ hasFile }: Relation): string {
  if (hasFile) return SOURCE_FILE;
  throw InputError.of(
    'input-file',
    'The rows no longer know their files. Put this before Custom, sql and a DropDuplicates without a subset.',
  );
}

export const ROW_KINDS = {
  DropDuplicates: kind(
    z
      .strictObject({ subset: cols.default([]), orderBy: order.default([]) })
      .refine(
        ({ subset, orderBy }) => subset.length === 0 || orderBy.length > 0,
        'a subset needs orderBy, which says what row is kept',
      ),
    (rows, { subset, orderBy }) =>
      subset.length > 0
        ? firstOfEach(
            rows,
            subset.map((one) => rows.column(one).sql),
            orderBy,
          )
        : Relation.of(rows.session, `SELECT DISTINCT ${rows.names.map(identifier).join(', ')} FROM ${rows.sql}`),
  ),

  KeepFirstWithinPartition: kind(
    z.strictObject({ partitionByExpr: z.array(expression).min(1), orderByExpr: order.min(1) }),
    async (rows, { partitionByExpr, orderByExpr }) =>
      firstOfEach(rows, await compileAll(rows, partitionByExpr), orderByExpr),
  ),

  InputFileName: kind(z.strictObject({ columnName: name, regex: regex.optional() }), (rows, { columnName, regex }) =>
    rows.set([columnName], () => (regex === undefined ? fileOf(rows) : regexExtract(fileOf(rows), regex, 1))),
  ),

  InputFileTimestamp: kind(
    z.strictObject({
      columnName: name,
      regex: regex.default('\\d{8}_\\d{6}'),
      format: datePattern.default('yyyyMMdd_HHmmss'),
    }),
    (rows, { columnName, regex, format }) =>
      rows.set([columnName], () => parseByPattern(regexExtract(fileOf(rows), regex, 0), format)),
  ),

  Custom: kind(
    z.union([
      z.string().describe('One DuckDB query over the table "rows"'),
      z.custom<(rows: Frame) => Frame | Promise<Frame>>((given) => typeof given === 'function'),
    ]),
    async (rows, custom) => {
      const frame = new Frame(() => Promise.resolve(rows));
      return (typeof custom === 'string' ? frame.sql(custom) : await custom(frame)).resolve();
    },
  ),
};
