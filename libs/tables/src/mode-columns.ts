import { InputError, shown } from '@lakegate/errors';
import type { LoadMode, ModeColumnNames } from '@lakegate/events';
import type { Column, Field } from '@lakegate/iceberg';
import { findColumn, typeName, type TableName } from '@lakegate/schema';

/** The columns that a slowly changing dimension keeps beside its data. */
export type ModeRole = 'fingerprint' | 'keyHash' | 'createdOn' | 'updatedOn' | 'validFrom' | 'validTo' | 'isCurrent';

interface ModeColumn extends Column {
  role: ModeRole;
  /** The types that it may have, if the files bring it or the table has it. */
  takes: RegExp;
  /** The load works it out, so the files may not bring it. */
  isOwn?: boolean;
}

const TEMPORAL = /^(date|timestamp|timestamptz)$/;

export function modeColumns(mode: LoadMode, table: TableName, names: ModeColumnNames = {}): ModeColumn[] {
  return usualColumns(mode, table).map((column) => ({
    ...column,
    name: names[column.role as keyof ModeColumnNames] ?? column.name,
  }));
}

function usualColumns(mode: LoadMode, { name: table }: TableName): ModeColumn[] {
  const fingerprint: ModeColumn = { role: 'fingerprint', name: `${table}_oid`, type: 'string', takes: /./ };
  if (mode === 'scd1') {
    return [
      fingerprint,
      { role: 'createdOn', name: 'created_on', type: 'timestamptz', takes: TEMPORAL },
      { role: 'updatedOn', name: 'updated_on', type: 'timestamptz', takes: TEMPORAL },
    ];
  }
  if (mode !== 'scd2') return [];
  return [
    fingerprint,
    { role: 'validFrom', name: 'valid_from', type: 'date', takes: TEMPORAL },
    { role: 'keyHash', name: `${table}_buid`, type: 'string', takes: /^string$/, isOwn: true },
    { role: 'validTo', name: 'valid_to', type: 'date', takes: TEMPORAL, isOwn: true },
    { role: 'isCurrent', name: 'is_current', type: 'boolean', takes: /^boolean$/, isOwn: true },
  ];
}

/** The ids of a mode's columns among a table's fields, which have them all. */
export function modeFields(
  columns: ModeColumn[],
  mode: LoadMode,
  fields: Field[],
  lacking: number[],
): Partial<Record<ModeRole, number>> {
  const entries = columns.map(({ role, name, takes, type, isOwn }) => {
    const field = findColumn(fields, name)!;
    const refuse = (cause: string): InputError => InputError.of('mode-column', cause, { column: field.name });
    const isGiven = !lacking.includes(field.id);
    if (isGiven && isOwn) throw refuse(`is worked out by the mode ${mode}. Remove it from the files, or rename it.`);
    if (typeof field.type !== 'string' || !takes.test(field.type)) {
      throw refuse(
        `is ${typeName(field.type)}, but ${mode} needs ${typeName(type)} under the name ${shown(name)}. Declare that type, or rename it.`,
      );
    }
    if (role === 'fingerprint' && !isGiven && field.type !== 'string')
      throw refuse('is missing. Earlier files brought it, so add it.');
    return [role, field.id];
  });
  return Object.fromEntries(entries) as Partial<Record<ModeRole, number>>;
}
