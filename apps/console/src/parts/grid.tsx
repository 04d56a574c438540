import { Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useMemo, useRef, type CSSProperties, type ReactNode } from 'react';
import type { Rows } from '../api/client.js';
import { isNumeric } from './format.js';

const ROW_HEIGHT = 32;
const HEAD_HEIGHT = 48;
const CHARACTER_WIDTH = 9;
const LONGEST_SHOWN = 1000;

/** Only the cells in view exist, so the size of a result does not matter. */
export function Grid({ result: { columns, rows }, label }: { result: Rows; label: string }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const widths = useMemo(
    () =>
      columns.map(({ name, type }, index) => {
        const lengths = rows.slice(0, 200).map((row) => row[index]?.length ?? 4);
        return Math.min(Math.max(name.length, Math.min(type.length, 16), ...lengths), 48) * CHARACTER_WIDTH + 28;
      }),
    [columns, rows],
  );
  const getScrollElement = (): HTMLElement | null => frame.current;
  const down = useVirtualizer({
    getScrollElement,
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEAD_HEIGHT,
    overscan: 10,
  });
  const across = useVirtualizer({
    getScrollElement,
    count: columns.length,
    estimateSize: (index) => widths[index]!,
    horizontal: true,
    overscan: 3,
  });
  const shown = across.getVirtualItems().map(({ index, start, size }) => ({
    index,
    style: {
      left: start,
      width: size,
      textAlign: isNumeric(columns[index]!.type) ? 'right' : 'left',
    } satisfies CSSProperties,
  }));
  const size = { width: across.getTotalSize(), minWidth: '100%' };

  return (
    <div
      ref={frame}
      className="panel"
      style={{ maxHeight: '62vh' }}
      tabIndex={0}
      role="table"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-colcount={columns.length}
    >
      <div role="rowgroup" style={{ ...size, height: down.getTotalSize(), position: 'relative' }}>
        <div role="row" aria-rowindex={1} className="grid-row grid-head" style={size}>
          {shown.map(({ index, style }) => (
            <div
              key={index}
              role="columnheader"
              aria-colindex={index + 1}
              style={style}
              title={`${columns[index]!.name}: ${columns[index]!.type}`}
            >
              {columns[index]!.name}
              <Text size="xs" c="dimmed" truncate>
                {columns[index]!.type}
              </Text>
            </div>
          ))}
        </div>
        {down.getVirtualItems().map(({ index: row, start }) => (
          <div key={row} role="row" aria-rowindex={row + 2} className="grid-row" style={{ ...size, top: start }}>
            {shown.map(({ index, style }) => {
              const text = shownText(rows[row]![index]);
              return (
                <div
                  key={index}
                  role="cell"
                  aria-colindex={index + 1}
                  style={style}
                  title={text}
                  className={text === undefined ? 'null' : undefined}
                >
                  {text?.replace(/\r?\n/g, '↵') ?? 'null'}
                </div>
              );
            })}
          </div>
        ))}
      </div>
    </div>
  );
}

function shownText(value: string | null | undefined): string | undefined {
  return value && value.length > LONGEST_SHOWN ? `${value.slice(0, LONGEST_SHOWN)}…` : (value ?? undefined);
}
