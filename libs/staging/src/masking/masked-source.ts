import { literal } from '@lakegate/engine';
import { MASK } from '@lakegate/policy';
import type { Source } from '@lakegate/readers';
import { findColumn, withNulls, type ReadingOptions } from '@lakegate/schema';
import type { InputColumn } from '../input.js';
import type { ReadingJob } from '../job.js';
import type { Mask } from './masks.js';

export function textOf({ sql, type }: InputColumn): string {
  return typeof type === 'object' ? `to_json(${sql})::VARCHAR` : `${sql}::VARCHAR`;
}

/** Masks values where they leave the reader, so that nothing later in staging ever sees them. */
export function maskedSource(
  { anonymizer, ingestion }: ReadingJob,
  { source, columns, options }: { source: Source; columns: InputColumn[]; options: ReadingOptions },
  masks: Mask[],
): { source: Source; columns: InputColumn[] } {
  if (masks.length === 0) return { source, columns };
  const replacements: string[] = [];
  const kept = columns.flatMap((column): InputColumn | [] => {
    const masking = (findColumn(masks, column.name) ?? findColumn(masks, column.header))?.anonymize;
    if (!masking) return column;
    if (masking === 'drop') return [];
    const text = withNulls(textOf(column), ['', ...(options.nullValues ?? [])]);
    const hidden =
      masking === 'mask'
        ? `CASE WHEN ${text} IS NOT NULL THEN ${literal(MASK)} END`
        : anonymizer!.pseudonymSql(ingestion.organization, text);
    replacements.push(`${hidden} AS ${column.sql}`);
    return { ...column, type: undefined, holds: 'text' };
  });
  if (replacements.length === 0) return { source, columns: kept };
  const hide = (rows: string): string => `(SELECT * REPLACE (${replacements.join(', ')}) FROM ${rows})`;
  return {
    columns: kept,
    source: {
      ...source,
      joinable: undefined,
      rows: source.rows && hide(source.rows),
      locate: async () => hide(await source.locate()),
    },
  };
}
