import { Table } from '@mantine/core';
import type { ReactNode } from 'react';

export interface Column<Item> {
  title: string;
  cell: (item: Item) => ReactNode;
  /** A number stands on the right. On a phone, it and a `fact` follow their title. Only `text` wraps. */
  kind?: 'number' | 'fact' | 'text';
}

export function List<Item>({
  label,
  items,
  columns,
}: {
  label: string;
  items: readonly Item[];
  columns: (Column<Item> | false)[];
}): ReactNode {
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="panel" role="group" aria-label={label} tabIndex={0}>
      <Table className="list" highlightOnHover aria-label={label} horizontalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            {shown.map(({ title, kind }) => (
              <Table.Th key={title} ta={kind === 'number' ? 'right' : undefined} style={{ whiteSpace: 'nowrap' }}>
                {title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item, row) => (
            <Table.Tr key={(item as { id?: string }).id ?? row}>
              {shown.map(({ title, kind, cell }) => (
                <Table.Td
                  key={title}
                  data-label={kind === 'number' || kind === 'fact' ? title : undefined}
                  ta={kind === 'number' ? 'right' : undefined}
                  style={kind === 'text' ? WRAPPING : { whiteSpace: 'nowrap' }}
                >
                  {cell(item)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

const WRAPPING = { overflowWrap: 'anywhere', minWidth: 180 } as const;
