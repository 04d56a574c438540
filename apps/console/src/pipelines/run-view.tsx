import { Group, NativeSelect } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, SPACE } from '../api/client.js';
import { BUSY } from '../api/query-client.js';
import { useAnswer, useChange, useSpace } from '../api/space.js';
import { ConfirmedButton } from '../parts/confirmed-button.js';
import { duration, moment } from '../parts/format.js';
import { Graph } from '../parts/graph.js';
import { List } from '../parts/list.js';
import { Loaded } from '../parts/loaded.js';
import { Section } from '../parts/page.js';
import { colourOf, StateBadge } from '../parts/state-badge.js';
import { RunLog } from './run-log.js';

export function RunView({ id }: { id: string }): ReactNode {
  const { isTrustee } = useSpace();
  const [task, setTask] = useState('');
  const query = useAnswer(
    ['run', id],
    (path) => api.GET(`${SPACE}/pipeline-runs/{id}`, { params: { path: { ...path, id } } }),
    {
      refetchInterval: ({ state }) => !state.data?.endedAt && BUSY / 2,
    },
  );
  const cancel = useChange((path) =>
    api.POST(`${SPACE}/pipeline-runs/{id}/cancel`, { params: { path: { ...path, id } } }),
  );
  return (
    <Loaded query={query}>
      {(run) => (
        <>
          <Section
            title={`Run of ${moment(run.createdAt)}`}
            actions={
              <Group gap="xs">
                <span role="status">
                  <StateBadge state={run.state} />
                </span>
                {isTrustee && !run.endedAt && (
                  <ConfirmedButton
                    size="xs"
                    consequence="Running tasks are stopped, and the rest do not start. What tasks have loaded stays."
                    onConfirm={cancel.mutate}
                  >
                    Cancel the run
                  </ConfirmedButton>
                )}
              </Group>
            }
          >
            <Graph
              label="Task graph"
              boxes={run.tasks.map(({ id: title, type, state, after }) => ({
                id: title,
                title,
                after,
                note: `${type} · ${state}`,
                colour: colourOf(state),
                onOpen: isTrustee ? () => setTask(title) : undefined,
              }))}
            />
            <List
              label="Tasks"
              items={run.tasks}
              columns={[
                { title: 'Task', cell: ({ id: name }) => name },
                { title: 'State', cell: ({ state }) => <StateBadge state={state} /> },
                {
                  title: 'Result',
                  kind: 'text',
                  cell: ({ message, retryAt }) =>
                    [message, retryAt && `It tries again on ${moment(retryAt)}.`].filter(Boolean).join(' '),
                },
                { title: 'Attempt', kind: 'number', cell: ({ attempt }) => attempt || '' },
                {
                  title: 'Took',
                  kind: 'number',
                  cell: ({ startedAt, endedAt }) => startedAt && duration(startedAt, endedAt),
                },
              ]}
            />
          </Section>
          {isTrustee && (
            <Section
              title="Log"
              actions={
                <NativeSelect
                  aria-label="Task of the log"
                  value={task}
                  data={[{ value: '', label: 'All tasks' }, ...run.tasks.map((one) => one.id)]}
                  onChange={({ target }) => setTask(target.value)}
                />
              }
            >
              <RunLog key={task} run={run} task={task || undefined} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
