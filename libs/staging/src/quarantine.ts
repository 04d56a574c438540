import { randomUUID } from 'node:crypto';
import { literal, parquetFile } from '@lakegate/engine';
import { assignIds, type Column } from '@lakegate/iceberg';
import { byColumnKey, columnKey, type TableName } from '@lakegate/schema';
import { columnOf, writeParquet } from '@lakegate/tables';
import { basisOf } from './basis.js';
import { store } from './batches.js';
import type { Findings } from './findings.js';
import type { Input } from './input.js';
import type { Job } from './job.js';
import { QUARANTINE_COLUMNS } from './quarantine-columns.js';
import type { StagedTable } from './staged.js';
import { StoredTable } from './stored-table.js';
import type { TableColumns } from './table-columns.js';
import type { TypedRows } from './typed-rows.js';

/** No folder gives a name with two underscores in a row, so this one is always free. */
export function quarantineOf({ namespace, name }: TableName): TableName {
  return { namespace, name: `${name}__quarantine` };
}

/** Stages bad rows, as text and with their reasons, for a table beside the one that they were meant for. */
export async function stageQuarantine(
  job: Job,
  table: TableName,
  {
    columns,
    typed,
    findings,
    inputs,
  }: { columns: TableColumns; typed: TypedRows; findings: Findings; inputs: Input[] },
): Promise<StagedTable> {
  const stored = await StoredTable.load(job, quarantineOf(table));
  const text = (name: string): Column => ({ name, type: 'string' });
  const own = QUARANTINE_COLUMNS.map((name): Column =>
    name === 'lakegate_line' ? { name, type: 'long' } : text(name),
  );
  const given = columns.all.filter((column) => column.variants.size > 0 && columns.fieldOf(column));
  const data = [...stored.fields, ...given].filter(({ name }) => !QUARANTINE_COLUMNS.includes(name));
  const fields = assignIds(
    [...byColumnKey([...data.map(({ name }) => text(name)), ...own]).values()],
    stored.fields,
    stored.lastColumnId,
  );

  const selects = inputs.map((input, index) => {
    const facts = [literal(input.label), 'line', 'reason', 'raw', literal(job.ingestion.id)];
    const values = new Map([
      ...columns.of(input).map(({ variant }) => [columnKey(variant.column.name), variant.text] as const),
      ...QUARANTINE_COLUMNS.map((name, at) => [columnKey(name), facts[at]!] as const),
    ]);
    return `SELECT ${index} AS input, row, ${fields.map((field) => `${values.get(columnKey(field.name)) ?? 'NULL::VARCHAR'} AS ${columnOf(field)}`).join(', ')}
            FROM ${typed.aligned(input, input.located!, 'row', 'line', 'raw')} JOIN ${findings.reasonsOf(input)} USING (row)`;
  });
  const path = job.workspace.newPath();
  const rows = `${selects.join(' UNION ALL ')} ORDER BY input, row`;
  const written = await writeParquet(job.session, { rows, fields, path, bytesPerRow: typed.bytesPerRow });
  return {
    ...{ name: stored.name, basis: basisOf(stored.metadata, false), fields, properties: {}, quarantined: 0 },
    loads: [
      {
        batch: {
          mode: 'append',
          startsAfresh: false,
          key: [],
          lacking: [],
          roles: {},
          at: new Date().toISOString(),
          files: await store(job, [{ path, ...written }]),
        },
      },
    ],
  };
}

/** Keeps the numbers of the rows that a load left out, and returns their storage key. */
export async function keepLeftOut(job: Job, input: Input, badRows: string | undefined): Promise<string | undefined> {
  const earlier = input.leftOut && `(FROM ${parquetFile(input.leftOut)})`;
  const numbers = [badRows, earlier].filter(Boolean).join(' UNION ALL ');
  if (!numbers || job.ingestion.options.dryRun) return undefined;
  const path = job.workspace.newPath();
  await job.session.run(`COPY (${numbers}) TO ${literal(path)} (FORMAT parquet)`);
  const key = `${job.layout.quarantine(job.ingestion, job.ingestion.id)}${randomUUID()}.parquet`;
  await job.storage.adopt(path, key);
  return key;
}
