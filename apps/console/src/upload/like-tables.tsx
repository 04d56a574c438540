import { Alert, Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { TableReport } from '../api/client.js';
import { useDraft } from './use-draft.js';

const MOST_OFFERS = 3;

/** A file is named after its month, and so would its table be. This offers the tables that have the same columns. */
export function LikeTables({
  tables,
  existing,
}: {
  tables: TableReport[];
  existing: Map<string, string[]>;
}): ReactNode {
  const [draft] = useDraft();
  const [first] = tables;
  const files = new Set(
    tables.map((table) => table.files.map(({ name }) => name.replace(/ \(sheet .*\)$/, '')).join()),
  );
  // One name can be given to a commit, so its tables must be the sheets of the same files.
  if (!first || files.size > 1 || tables.some(({ name }) => existing.has(name))) return null;

  const stem = tables.length > 1 ? sharedStem(tables.map(({ name }) => name)) : first.name;
  const isAlike = (other: string): boolean =>
    tables.every(({ name, columns }) => {
      const stored = new Set(existing.get(other + name.slice(stem.length))?.map((column) => column.toLowerCase()));
      return stored.size === columns.length && columns.every((column) => stored.has(column.name.toLowerCase()));
    });
  const ending = first.name.slice(stem.length);
  const offers = [...existing.keys()]
    .filter((name) => name.endsWith(ending))
    .map((name) => name.slice(0, name.length - ending.length))
    .filter(isAlike);
  if (offers.length === 0) return null;
  return (
    <Alert color="gray" role="note" title="This makes a new table, but one with the same columns exists">
      <Group gap="xs">
        {offers.slice(0, MOST_OFFERS).map((table) => (
          <Button key={table} variant="default" size="xs" onClick={() => draft.set({ table })}>
            Load into {table}
            {ending && '_…'}
          </Button>
        ))}
      </Group>
    </Alert>
  );
}

/** What stands before the sheets' names in `<table>_<sheet>`. */
function sharedStem(names: string[]): string {
  const parts = names[0]!.split('_');
  const stems = parts.map((_part, index) => parts.slice(0, index + 1).join('_'));
  return stems.findLast((stem) => names.every((name) => name.startsWith(`${stem}_`))) ?? '';
}
