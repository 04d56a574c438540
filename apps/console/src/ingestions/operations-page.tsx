import { Button, Code, Paper, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, SPACE } from '../api/client.js';
import { CALM } from '../api/query-client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { ConfirmedButton } from '../parts/confirmed-button.js';
import { count, moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { Page, PageLink, Section } from '../parts/page.js';
import { StateBadge } from '../parts/state-badge.js';
import { useCommand } from './use-command.js';
import { useSpaceStatus } from './use-space-status.js';

export function OperationsPage(): ReactNode {
  const { link, isTrustee } = useSpace();
  const status = useSpaceStatus();
  const command = useCommand();
  const live = { refetchInterval: CALM, enabled: isTrustee };
  const letters = useAnswer(['dead-letters'], (path) => api.GET(`${SPACE}/dead-letters`, { params: { path } }), live);
  const commands = useAnswer(['commands'], (path) => api.GET(`${SPACE}/commands`, { params: { path } }), live);
  if (!isTrustee)
    return (
      <Page title="Operations">
        <Empty title="This page needs the trustee role" />
      </Page>
    );
  const ingestionLink = (id?: string): ReactNode =>
    id && <PageLink to={link('ingestions', id)}>{id.slice(0, 8)}</PageLink>;
  const pause = status.data?.isPaused ? (
    <Button loading={command.isPending} onClick={() => command.mutate({ command: 'resume' })}>
      Resume
    </Button>
  ) : (
    <ConfirmedButton
      consequence="Commits are still accepted, and wait until you resume."
      loading={command.isPending}
      onConfirm={() => command.mutate({ command: 'pause' })}
    >
      Pause
    </ConfirmedButton>
  );

  return (
    <Page
      title="Operations"
      badge={status.data?.isPaused && <StateBadge state="paused" />}
      actions={status.data && pause}
    >
      <Loaded query={status}>
        {({ running, stuck, lastDay: { succeeded, rejected, failed } }) => (
          <SimpleGrid cols={{ base: 2, md: 5 }} spacing="xs">
            {Object.entries({ running, stuck, succeeded, rejected, failed }).map(([state, number], index) => (
              <Paper
                key={state}
                component={Link}
                to={`${link('ingestions')}?status=${state}`}
                p="sm"
                c="inherit"
                td="none"
              >
                <Text
                  fz={28}
                  fw={600}
                  c={
                    number > 0 && ['stuck', 'failed'].includes(state)
                      ? 'var(--mantine-color-red-light-color)'
                      : undefined
                  }
                >
                  {count(number)}
                </Text>
                <Text size="sm" c="dimmed">
                  {state} {index < 2 ? 'now' : 'in 24 hours'}
                </Text>
              </Paper>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
      <Section title="Dead letters">
        <Loaded query={letters}>
          {(items) =>
            items.length === 0 ? (
              <Empty title="No dead letters">An event that a service cannot handle shows here, with the cause.</Empty>
            ) : (
              <List
                label="Dead letters"
                items={items}
                columns={[
                  { title: 'When', cell: ({ at }) => moment(at) },
                  { title: 'Service', cell: ({ service }) => service },
                  { title: 'Ingestion', cell: ({ subject }) => ingestionLink(subject?.ingestion) },
                  {
                    title: 'Cause',
                    kind: 'text',
                    cell: ({ cause, original, topic, messageId }) => (
                      <details>
                        <summary>{cause}</summary>
                        <Text size="xs" c="dimmed" my={4}>
                          From {topic}. The service’s log has it under {messageId}.
                        </Text>
                        <Code block style={{ whiteSpace: 'pre-wrap' }}>
                          {original}
                        </Code>
                      </details>
                    ),
                  },
                ]}
              />
            )
          }
        </Loaded>
      </Section>
      <Section title="Commands">
        <Loaded query={commands}>
          {(items) =>
            items.length === 0 ? (
              <Empty title="No commands yet">Each retry, cancel, pause and resume shows here, with who gave it.</Empty>
            ) : (
              <List
                label="Commands"
                items={items}
                columns={[
                  { title: 'When', cell: ({ at }) => moment(at) },
                  { title: 'Command', cell: ({ command: name }) => name },
                  { title: 'Ingestion', cell: ({ ingestion }) => ingestionLink(ingestion) },
                  { title: 'By', cell: ({ userName }) => userName },
                  { title: 'Outcome', cell: ({ outcome }) => <StateBadge state={outcome} /> },
                  { title: 'Message', kind: 'text', cell: ({ message }) => message },
                ]}
              />
            )
          }
        </Loaded>
      </Section>
    </Page>
  );
}
