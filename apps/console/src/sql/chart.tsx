import '@mantine/charts/styles.css';
import { BarChart, LineChart, ScatterChart } from '@mantine/charts';
import { Group, MultiSelect, NativeSelect, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Rows } from '../api/client.js';
import { count, isNumeric } from '../parts/format.js';
import { Empty } from '../parts/loaded.js';

const MOST_POINTS = { Bars: 200, Lines: 5000, Points: 2000 };
const COLOURS = ['blue.6', 'orange.6', 'teal.6', 'grape.6', 'red.6', 'lime.7'];
const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 4 });

export default function Chart({ result: { columns, rows } }: { result: Rows }): ReactNode {
  // Columns go by number: the library reads a dot in a name as a path.
  const all = columns.map(({ name, type }, index) => ({ value: String(index), label: name, type }));
  const numeric = all.filter(({ type }) => isNumeric(type));
  const [x, setX] = useState('0');
  const [ys, setYs] = useState(
    numeric
      .filter(({ value }, _, { length }) => value !== '0' || length === 1)
      .slice(0, 1)
      .map(({ value }) => value),
  );
  const [chosen, setKind] = useState<keyof typeof MOST_POINTS>(/^(DATE|TIME)/.test(all[0]!.type) ? 'Lines' : 'Bars');
  if (numeric.length === 0 || rows.length === 0) return <Empty title="A chart needs rows with a column of numbers" />;

  const kinds = Object.keys(MOST_POINTS).filter((name) => name !== 'Points' || isNumeric(all[Number(x)]!.type));
  const kind = kinds.includes(chosen) ? chosen : 'Bars';
  const shown = rows.slice(0, MOST_POINTS[kind]);
  const numberIn = (row: Rows['rows'][number], column: string): number | null => {
    const value = Number(row[Number(column)] ?? NaN);
    return Number.isFinite(value) ? value : null;
  };
  const series = ys.map((y, index) => ({ name: `y${y}`, label: all[Number(y)]!.label, color: COLOURS[index]! }));
  const data = shown.map((row) => ({
    x: row[Number(x)] ?? 'null',
    ...Object.fromEntries(ys.map((y) => [`y${y}`, numberIn(row, y)])),
  }));
  const common = { h: 380, withLegend: true, yAxisProps: { tickFormatter: (value: number) => short.format(value) } };
  const points = ys.map((y, index) => ({
    name: series[index]!.label,
    color: series[index]!.color,
    data: shown.flatMap((row) =>
      numberIn(row, x) === null || numberIn(row, y) === null ? [] : { x: numberIn(row, x)!, y: numberIn(row, y)! },
    ),
  }));

  return (
    <>
      <Group align="end">
        <NativeSelect
          label="Chart"
          data={kinds}
          value={kind}
          onChange={({ target }) => setKind(target.value as typeof kind)}
        />
        <NativeSelect
          label="Along"
          data={all.map(({ value, label }) => ({ value, label }))}
          value={x}
          onChange={({ target }) => setX(target.value)}
        />
        <MultiSelect label="Values" data={numeric} value={ys} onChange={setYs} maxValues={COLOURS.length} miw={200} />
      </Group>
      {kind === 'Bars' && <BarChart {...common} data={data} dataKey="x" series={series} maxBarWidth={80} />}
      {kind === 'Lines' && (
        <LineChart
          {...common}
          data={data}
          dataKey="x"
          series={series}
          curveType="linear"
          withDots={data.length < 60}
          connectNulls={false}
        />
      )}
      {kind === 'Points' && <ScatterChart {...common} data={points} dataKey={{ x: 'x', y: 'y' }} />}
      {shown.length < rows.length && (
        <Text size="sm" c="dimmed">
          The chart shows the first {count(shown.length)} rows. Group the query to see all.
        </Text>
      )}
    </>
  );
}
