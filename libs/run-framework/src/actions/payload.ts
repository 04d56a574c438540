import { identifier } from '@lakegate/engine';
import { InputError, listed, shown } from '@lakegate/errors';
import { parse, stringify } from 'lossless-json';
import { primaryKeyOf } from '../catalog.js';
import { SUCCESS, type TableWork } from '../table-work.js';
import { newestDate, storeWatermark, watermarkOf } from '../watermarks.js';

type Row = Record<string, unknown>;

/** A row for each child under `data_merge`, with its parent's values. */
function flattened({ data_merge: children, ...parent }: Row): Row[] {
  const rows = [children ?? []].flat() as Row[];
  return rows.length === 0 ? [parent] : rows.flatMap((child) => flattened({ ...parent, ...child }));
}

/** Puts a request's rows into a table, all or none. They reach PostgreSQL as one bound value. */
export function runPayload(work: TableWork, json: string): Promise<string> {
  const { control, table, fields } = work;
  const updateDate = fields.update_date ?? control.parameters.update_date!;
  const given = [(parse(json) as { data: Row | Row[] }).data].flat();
  const stamp = 'update_date' in table.create.features && { update_date: updateDate };
  const byColumns = new Map<string, Row[]>();
  for (const row of fields.ingest_mode === 'merge' ? given.flatMap(flattened) : given) {
    const stamped = { ...stamp, ...row };
    const columns = JSON.stringify(Object.keys(stamped).sort());
    if (!byColumns.get(columns)?.push(stamped)) byColumns.set(columns, [stamped]);
  }

  return work.step('payload', async () => {
    const stored = await watermarkOf(control, table);
    if (updateDate.slice(0, 10) < stored.data_date) {
      throw InputError.of(
        'update-date',
        `The update_date ${updateDate} is before ${stored.data_date}, the data_date of ${table.name}.`,
      );
    }
    let rows = 0;
    for (const [columns, alike] of byColumns) {
      const statement = statementFor(work, JSON.parse(columns) as string[]);
      if (fields.mode === 'update') await requireDistinctKeys(work, alike);
      rows += await control.count(statement, stringify(alike));
    }
    await storeWatermark(control, table.name, {
      data_date: (await newestDate(control, table.name, stored)) ?? stored.data_date,
    });
    await work.log('ingestion', SUCCESS, { rows: String(rows), dataDate: updateDate.slice(0, 10) });
    return work.success(fields.mode!, rows);
  });
}

/** An insert refuses a repeated key by itself. An update would take any one of its rows, and say nothing. */
async function requireDistinctKeys({ control, table }: TableWork, rows: Row[]): Promise<void> {
  const key = primaryKeyOf(table).map(identifier).join(', ');
  const repeated = await control.value(
    `SELECT concat_ws(', ', ${key}) FROM jsonb_populate_recordset(NULL::${control.at(table.name)}, $1)
     GROUP BY ${key} HAVING count(*) > 1 LIMIT 1`,
    stringify(rows),
  );
  if (repeated === undefined) return;
  throw InputError.of('payload', `Several rows have the key ${shown(repeated)}. Send one row for each key.`);
}

function statementFor({ control, table, fields }: TableWork, columns: string[]): string {
  const unknown = columns.filter((column) => !Object.hasOwn(table.create.features, column));
  if (unknown.length > 0) throw InputError.of('payload', `${table.name} has no column ${listed(unknown.map(shown))}.`);
  const [name, key] = [control.at(table.name), primaryKeyOf(table)];
  const rows = `jsonb_populate_recordset(NULL::${name}, $1)`;
  const changes = columns
    .filter((column) => !key.includes(column))
    .map((column) => `${identifier(column)} = excluded.${identifier(column)}`);
  const isNotNewer = columns.includes('update_date')
    ? '(stored.update_date > excluded.update_date) IS NOT TRUE'
    : 'true';

  if (fields.mode === 'update') {
    if (key.length === 0 || key.some((column) => !columns.includes(column)) || changes.length === 0) {
      throw InputError.of(
        'payload',
        `An update needs the primary key of ${table.name} (${key.join(', ') || 'it has none'}) and a column to change in every row.`,
      );
    }
    const sameKey = key.map((column) => `stored.${identifier(column)} = excluded.${identifier(column)}`);
    return `UPDATE ${name} stored SET ${changes.join(', ')} FROM ${rows} excluded WHERE ${[...sameKey, isNotNewer].join(' AND ')}`;
  }
  const list = columns.map(identifier).join(', ');
  const onConflict = changes.length > 0 ? `DO UPDATE SET ${changes.join(', ')} WHERE ${isNotNewer}` : 'DO NOTHING';
  return `INSERT INTO ${name} AS stored (${list}) SELECT ${list} FROM ${rows} ${key.length > 0 ? `ON CONFLICT (${key.map(identifier).join(', ')}) ${onConflict}` : ''}`;
}
