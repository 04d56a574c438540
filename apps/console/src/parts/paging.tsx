import { Button, Group, Pagination } from '@mantine/core';
import { useState, type ReactNode } from 'react';

const PAGE_SIZE = 50;

interface Cursor {
  query: { before?: string; limit: number };
  toOlder: (lastShown: string) => void;
  toNewer: () => void;
}

/** For a list that grows at its top, whose pages therefore each start after an item. */
export function useCursor(): Cursor {
  const [starts, setStarts] = useState<string[]>([]);
  return {
    query: { before: starts.at(-1), limit: PAGE_SIZE },
    toOlder: (lastShown) => setStarts([...starts, lastShown]),
    toNewer: () => setStarts(starts.slice(0, -1)),
  };
}

export function Pager({ cursor, page }: { cursor: Cursor; page: { id: string }[] }): ReactNode {
  const isFirst = cursor.query.before === undefined;
  const isLast = page.length < PAGE_SIZE;
  if (isFirst && isLast) return null;
  return (
    <Group justify="end" gap="xs">
      <Button variant="default" disabled={isFirst} onClick={cursor.toNewer}>
        Newer
      </Button>
      <Button variant="default" disabled={isLast} onClick={() => cursor.toOlder(page.at(-1)!.id)}>
        Older
      </Button>
    </Group>
  );
}

interface NumberedPage {
  number: number;
  query: { offset: number; limit: number };
  turnTo: (number: number) => void;
  /** For a list that has come whole. */
  of: <Item>(all: Item[]) => Item[];
}

/** It goes back to the first page when the subject changes. */
export function usePage(limit: number, subject: string): NumberedPage {
  const [turned, setTurned] = useState({ subject, number: 1 });
  const number = turned.subject === subject ? turned.number : 1;
  return {
    number,
    query: { offset: (number - 1) * limit, limit },
    turnTo: (next) => setTurned({ subject, number: next }),
    of: (all) => all.slice((number - 1) * limit, number * limit),
  };
}

export function PageNumbers({ label, page, total }: { label: string; page: NumberedPage; total: number }): ReactNode {
  if (total <= page.query.limit) return null;
  return (
    <Group component="nav" aria-label={label} justify="end" mt={4}>
      <Pagination
        size="sm"
        value={page.number}
        total={Math.ceil(total / page.query.limit)}
        onChange={page.turnTo}
        getControlProps={(control) => ({ 'aria-label': `The ${control} page` })}
      />
    </Group>
  );
}
