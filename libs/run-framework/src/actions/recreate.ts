import { isDeepStrictEqual } from 'node:util';
import { identifier } from '@lakegate/engine';
import { counted, InputError } from '@lakegate/errors';
import type { CatalogTable } from '../catalog.js';
import type { Control } from '../control.js';
import { createTable } from '../tables.js';

interface Column {
  name: string;
  type: string;
  is_required: string;
}

const DRAFT = 'lakegate_draft';

function columnsOf(control: Control, table: string): Promise<Column[]> {
  return control.rows(
    `SELECT attname AS name, format_type(atttypid, atttypmod) AS type, attnotnull AS is_required
     FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    control.at(table),
  );
}

/** Gives a table the catalog's columns in one transaction, unless a value, or something attached to it, would be lost. */
export function recreate(control: Control, table: CatalogTable): Promise<string> {
  const name = control.at(table.name);
  const refuse = (cause: string): InputError =>
    InputError.of('recreate', `${table.name} differs from the catalog and stays as it is, since ${cause}.`);
  return control.transaction(async () => {
    const stored = await columnsOf(control, table.name);
    if (stored.length === 0) return `${table.name} does not exist yet.`;
    await createTable(control, { ...table, create: { ...table.create, foreign_key: {} } }, DRAFT);
    const wanted = await columnsOf(control, DRAFT);
    await control.rows(`DROP TABLE ${control.at(DRAFT)}`);
    if (isDeepStrictEqual(stored, wanted)) return `${table.name} is as the catalog says.`;

    await control.rows(`LOCK TABLE ${name}`);
    const attached = await attachmentOf(control, table);
    if (attached) throw refuse(`it has ${attached} that the catalog lacks. Alter it by hand`);
    const typeOf = ({ name }: Column): string | undefined => wanted.find((column) => column.name === name)?.type;
    for (const column of stored.filter((one) => typeOf(one) !== one.type)) {
      const [value, type] = [identifier(column.name), typeOf(column)];
      const isLost = type ? `${value}::${type}::${column.type} IS DISTINCT FROM ${value}` : `${value} IS NOT NULL`;
      const lost = await control.count(`SELECT count(*) FROM ${name} WHERE ${isLost}`);
      if (lost > 0)
        throw refuse(`${counted(lost, 'value')} of ${column.name} would be ${type ? 'changed' : 'dropped'}`);
    }

    const kept = stored.filter(typeOf);
    const grants = await control.rows<{ statement: string }>(
      `SELECT format('GRANT %s ON %s TO %s%s', privilege_type, $1::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
         CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END) AS statement
       FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass($1)`,
      name,
    );
    await control.rows(`CREATE TEMPORARY TABLE ${DRAFT} ON COMMIT DROP AS TABLE ${name}; DROP TABLE ${name}`);
    await createTable(control, table);
    const rows = await control.count(
      `INSERT INTO ${name} (${kept.map((column) => identifier(column.name)).join(', ')}) OVERRIDING SYSTEM VALUE
       SELECT ${kept.map((column) => `${identifier(column.name)}::${typeOf(column)}`).join(', ')} FROM ${DRAFT}`,
    );
    for (const { statement } of grants) await control.rows(statement);
    for (const column of kept.filter((one) => /int(eger)?$/.test(typeOf(one)!))) {
      await control.rows(
        `SELECT setval(pg_get_serial_sequence($1, $2), max(${identifier(column.name)})) FROM ${name}`,
        name,
        column.name,
      );
    }
    return `${table.name} was re-created with its ${counted(rows, 'row')}.`;
  });
}

/** Views and foreign keys that point at it make the DROP fail by themselves. */
function attachmentOf(control: Control, { name }: CatalogTable): Promise<string | undefined> {
  return control.value(
    `SELECT 'an index' FROM pg_index WHERE indrelid = to_regclass($1) AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
     UNION ALL SELECT 'a trigger' FROM pg_trigger WHERE tgrelid = to_regclass($1) AND NOT tgisinternal
     UNION ALL SELECT 'a policy' FROM pg_policy WHERE polrelid = to_regclass($1)
     UNION ALL SELECT 'row security' FROM pg_class WHERE oid = to_regclass($1) AND relrowsecurity
     UNION ALL SELECT 'a grant on a column' FROM pg_attribute WHERE attrelid = to_regclass($1) AND attacl IS NOT NULL
     UNION ALL SELECT 'a partition' FROM pg_inherits WHERE inhparent = to_regclass($1) AND inhrelid IS DISTINCT FROM to_regclass($2)`,
    ...[control.at(name), control.at(`${name}_rest`)],
  );
}
