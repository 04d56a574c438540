import { Text } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, SPACE, type Pipeline } from '../api/client.js';
import { BUSY, CALM } from '../api/query-client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { duration, moment } from '../parts/format.js';
import { Graph } from '../parts/graph.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { Facts, Page, PageLink, Section } from '../parts/page.js';
import { Pager, useCursor } from '../parts/paging.js';
import { StateBadge } from '../parts/state-badge.js';
import { startOf, usePipelines } from './pipelines.js';
import { RunButton } from './run-button.js';
import { RunView } from './run-view.js';

export default function PipelinePage(): ReactNode {
  const { link, isTrustee } = useSpace();
  const { pipeline: id = '', run } = useParams();
  const list = usePipelines();
  const pipeline = list.data?.pipelines.find((one) => one.id === id);
  const shown = run ?? pipeline?.lastRun?.id;
  return (
    <Page
      title={id}
      parent={['Pipelines', link('pipelines')]}
      actions={isTrustee && pipeline && <RunButton pipeline={pipeline} />}
    >
      <Loaded query={list}>
        {() => (
          <>
            {pipeline ? (
              <Outline pipeline={pipeline} withGraph={!shown} />
            ) : (
              <Empty title="This space has no such pipeline now" />
            )}
            {shown && <RunView key={shown} id={shown} />}
            <Runs key={id} pipeline={id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Outline({ pipeline, withGraph }: { pipeline: Pipeline; withGraph: boolean }): ReactNode {
  const { description, nextRunAt, file, tasks } = pipeline;
  return (
    <>
      {description && <Text>{description}</Text>}
      <Facts
        facts={{
          Starts: startOf(pipeline),
          'Next run': nextRunAt && moment(nextRunAt),
          'Defined in': file ?? 'Lakegate itself',
        }}
      />
      {withGraph && tasks.length > 0 && (
        <Graph label="Task graph" boxes={tasks.map(({ id, type, after }) => ({ id, title: id, note: type, after }))} />
      )}
    </>
  );
}

function Runs({ pipeline }: { pipeline: string }): ReactNode {
  const { link } = useSpace();
  const cursor = useCursor();
  const query = { pipeline, ...cursor.query };
  const runs = useAnswer(['runs', query], (path) => api.GET(`${SPACE}/pipeline-runs`, { params: { path, query } }), {
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.some(({ endedAt }) => !endedAt) ? BUSY : CALM),
  });
  return (
    <Section title="Runs">
      <Loaded query={runs}>
        {(items) => (
          <>
            {items.length === 0 ? (
              <Empty title={cursor.query.before ? 'There are no older ones' : 'It has not run yet'} />
            ) : (
              <List
                label="Runs"
                items={items}
                columns={[
                  {
                    title: 'Started',
                    cell: ({ id, createdAt }) => (
                      <PageLink to={link('pipelines', pipeline, id)}>{moment(createdAt)}</PageLink>
                    ),
                  },
                  { title: 'State', cell: ({ state }) => <StateBadge state={state} /> },
                  { title: 'By', cell: ({ userName, cause }) => userName ?? `Its ${cause}` },
                  {
                    title: 'Took',
                    kind: 'number',
                    cell: ({ startedAt, endedAt }) => startedAt && duration(startedAt, endedAt),
                  },
                ]}
              />
            )}
            <Pager cursor={cursor} page={items} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
