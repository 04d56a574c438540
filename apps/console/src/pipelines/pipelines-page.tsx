import { Alert, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSpace } from '../api/space.js';
import { moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { Page, PageLink } from '../parts/page.js';
import { StateBadge } from '../parts/state-badge.js';
import { startOf, usePipelines } from './pipelines.js';

export function PipelinesPage(): ReactNode {
  const { link } = useSpace();
  return (
    <Page title="Pipelines">
      <Loaded query={usePipelines()}>
        {({ pipelines, problems }) => (
          <>
            {problems.length > 0 && (
              <Alert color="yellow" title="Some definitions are left out">
                {problems.map(({ message }) => (
                  <Text key={message} size="sm">
                    {message}
                  </Text>
                ))}
              </Alert>
            )}
            {pipelines.length === 0 ? (
              <Empty title="This space has no pipelines">
                A pipeline is a YAML file in the server’s PIPELINES_DIR.
              </Empty>
            ) : (
              <List
                label="Pipelines"
                items={pipelines.toSorted(
                  (a, b) => Number(a.file === null) - Number(b.file === null) || a.id.localeCompare(b.id),
                )}
                columns={[
                  {
                    title: 'Pipeline',
                    kind: 'text',
                    cell: ({ id, description }) => (
                      <>
                        <PageLink to={link('pipelines', id)}>{id}</PageLink>
                        {description && (
                          <Text inherit c="dimmed" lineClamp={1}>
                            {description}
                          </Text>
                        )}
                      </>
                    ),
                  },
                  {
                    title: 'Last run',
                    kind: 'fact',
                    cell: ({ lastRun }) =>
                      lastRun ? (
                        <Group gap="xs" wrap="nowrap">
                          <StateBadge state={lastRun.state} />
                          {moment(lastRun.createdAt)}
                        </Group>
                      ) : (
                        'Never'
                      ),
                  },
                  { title: 'Starts', kind: 'text', cell: startOf },
                  { title: 'Next run', kind: 'fact', cell: ({ nextRunAt }) => nextRunAt && moment(nextRunAt) },
                ]}
              />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
