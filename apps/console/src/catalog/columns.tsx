import '@mantine/charts/styles.css';
import { BarChart } from '@mantine/charts';
import { Badge, Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, SPACE, type Table } from '../api/client.js';
import { BUSY } from '../api/query-client.js';
import { useAnswer } from '../api/space.js';
import { count } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Failure } from '../parts/loaded.js';
import { PageNumbers, usePage } from '../parts/paging.js';

type Profile = NonNullable<Table['profile']>['columns'][number];

const WIDTH = 240;
const percent = new Intl.NumberFormat('en-US', { style: 'percent', maximumSignificantDigits: 3 });

export default function Columns({ table: shown }: { table: Table }): ReactNode {
  // Waiting starts the profile at once.
  const params = { query: { wait: 30 } };
  const { data: table = shown } = useAnswer(
    ['profile', shown.name, shown.updatedAt],
    (path) => api.GET(`${SPACE}/tables/{name}`, { params: { ...params, path: { ...path, name: shown.name } } }),
    {
      enabled: shown.profileState === 'pending',
      refetchInterval: ({ state }) => state.data?.profileState === 'pending' && BUSY,
    },
  );
  const page = usePage(40, table.name);
  const profiles = new Map(table.profile?.columns.map((column) => [column.id, column]));
  const measured =
    (cell: (profile: Profile) => ReactNode) =>
    ({ id }: { id: number }): ReactNode =>
      profiles.has(id) && cell(profiles.get(id)!);
  return (
    <Stack gap="xs">
      {table.profileState === 'pending' && (
        <Text size="sm" c="dimmed" role="status">
          Measuring the current rows…
        </Text>
      )}
      {table.profileProblem && (
        <Failure title="The rows could not be measured" error={{ message: table.profileProblem }} />
      )}
      <List
        label="Columns"
        items={page.of(table.columns)}
        columns={[
          {
            title: 'Column',
            kind: 'text',
            cell: ({ name, description }) => (
              <>
                <Group gap={6} fw={600}>
                  {name}
                  {table.key.includes(name) && <Badge>key</Badge>}
                </Group>
                {description && (
                  <Text inherit c="dimmed">
                    {description}
                  </Text>
                )}
              </>
            ),
          },
          {
            title: 'Type',
            cell: ({ type }) => (
              <Text inherit truncate maw={220} title={type}>
                {type}
              </Text>
            ),
          },
          {
            title: 'Nulls',
            kind: 'fact',
            cell: measured(({ name, nullShare }) => (
              <>
                {percent.format(nullShare)}
                <Progress value={100 * nullShare} w={80} size="sm" color="orange" aria-label={`Nulls in ${name}`} />
              </>
            )),
          },
          {
            title: 'Distinct',
            kind: 'number',
            cell: measured(({ distinct }) => distinct !== undefined && `≈ ${count(distinct)}`),
          },
          { title: 'Values', cell: measured((profile) => <Values profile={profile} />) },
        ]}
      />
      <PageNumbers label="Pages of columns" page={page} total={table.columns.length} />
    </Stack>
  );
}

function Values({ profile: { name, histogram, commonest = [], min, max } }: { profile: Profile }): ReactNode {
  const range = (
    <Group justify="space-between" w={WIDTH} wrap="nowrap" gap="xs">
      {[min, max].map((edge, index) => (
        <Text key={index} size="xs" c="dimmed" truncate title={edge}>
          {edge}
        </Text>
      ))}
    </Group>
  );
  if (histogram) {
    const bins = histogram.counts.map((rows, index) => ({
      rows,
      bin: `${histogram.edges[index]} to ${histogram.edges[index + 1]}`,
    }));
    return (
      <div role="img" aria-label={`Histogram of ${name}, from ${min} to ${max}`}>
        <BarChart
          w={WIDTH}
          h={48}
          data={bins}
          dataKey="bin"
          series={[{ name: 'rows', color: 'blue.6' }]}
          withXAxis={false}
          withYAxis={false}
          gridAxis="none"
          barChartProps={{ barCategoryGap: 1, accessibilityLayer: false, margin: { top: 2 } }}
          tooltipProps={{ wrapperStyle: { zIndex: 3 } }}
        />
        {range}
      </div>
    );
  }
  if (commonest.length === 0) return range;
  return commonest.slice(0, 4).map(({ value, count: rows }) => {
    const share = `${(100 * rows) / commonest[0]!.count}%`;
    return (
      <Group
        key={value}
        justify="space-between"
        wrap="nowrap"
        w={WIDTH}
        px={4}
        mb={2}
        style={{
          background: `linear-gradient(to right, var(--mantine-color-blue-light) ${share}, transparent ${share})`,
        }}
      >
        <Text size="xs" truncate title={value}>
          {value}
        </Text>
        <Text size="xs">{count(rows)}</Text>
      </Group>
    );
  });
}
