import { obstacleOf, STAGES } from '@lakegate/client/stages';
import { literal } from '@lakegate/engine/sql';
import { Alert, Button, Group, Paper, SimpleGrid, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api, reportOf, SPACE, type Ingestion } from '../api/client.js';
import { sqlName } from '../api/queries.js';
import { CALM } from '../api/query-client.js';
import { useAnswer, useChange, useMe, useSpace } from '../api/space.js';
import { ConfirmedButton } from '../parts/confirmed-button.js';
import { DownloadMenu } from '../parts/download-menu.js';
import { count, duration, moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Loaded } from '../parts/loaded.js';
import { Facts, Page, PageLink, Section } from '../parts/page.js';
import { StateBadge } from '../parts/state-badge.js';
import { useDraft } from '../upload/use-draft.js';
import { Findings } from './findings.js';
import { stateOf } from './ingestion-list.js';
import { useCommand } from './use-command.js';

/** Each stage, and the ones whose end starts it, the nearest first. */
const STARTED_BY = {
  admission: [],
  metadata: ['admission'],
  validation: ['metadata', 'admission'],
  move: ['validation', 'metadata', 'admission'],
  index: ['move'],
  conversion: ['move'],
};

export function IngestionPage(): ReactNode {
  const { link } = useSpace();
  const { id = '' } = useParams();
  const query = useAnswer(
    ['ingestion', id],
    (path) => api.GET(`${SPACE}/ingestions/{id}`, { params: { path: { ...path, id } } }),
    {
      refetchInterval: ({ state }) => (state.data?.progress ? 300 : CALM),
    },
  );
  const { data } = query;
  const report = useAnswer(['report', id, data?.attempt], async (path) => ({ data: await reportOf({ ...path, id }) }), {
    enabled: data !== undefined && (data.errors.length > 0 || data.tables.some(({ quarantined }) => quarantined > 0)),
  });
  return (
    <Page
      title={data?.rootDir ?? 'Ingestion'}
      parent={['Ingestions', link('ingestions')]}
      badge={
        data && (
          <span role="status">
            <StateBadge state={stateOf(data)} />
          </span>
        )
      }
      actions={data && <Actions key={id} ingestion={data} />}
    >
      <Loaded query={query}>
        {(ingestion) => (
          <>
            <Facts
              facts={{
                Committed: moment(ingestion.createdAt),
                By: ingestion.userName,
                Took: duration(ingestion.createdAt, ingestion.endedAt),
                Attempt: ingestion.attempt > 1 && ingestion.attempt,
                Id: ingestion.id,
                'Committed again as': ingestion.replayedAs && (
                  <PageLink to={link('ingestions', ingestion.replayedAs)}>{ingestion.replayedAs}</PageLink>
                ),
              }}
            />
            <Stages ingestion={ingestion} />
            <Obstacle ingestion={ingestion} />
            {ingestion.tables.length > 0 && <Tables ingestion={ingestion} />}
            <Findings ingestion={ingestion} report={report.data} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Obstacle({ ingestion }: { ingestion: Ingestion }): ReactNode {
  const obstacle = obstacleOf(ingestion);
  if (!obstacle) return null;
  const { stage, cause } = ingestion.progress!;
  return (
    <Alert color="yellow" title={cause ? `The service ${STAGES[stage].service} keeps trying` : `Stuck at ${stage}`}>
      {obstacle}
    </Alert>
  );
}

function Stages({ ingestion: { stages, progress, createdAt } }: { ingestion: Ingestion }): ReactNode {
  const ends = new Map<string, Ingestion['stages'][number]>(stages.map((entry) => [entry.stage, entry]));
  return (
    <SimpleGrid component="ol" aria-label="Stages" cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs" p={0} m={0}>
      {Object.entries(STARTED_BY).map(([stage, before]) => {
        const end = ends.get(stage);
        const start = before.map((name) => ends.get(name)?.at).find(Boolean) ?? createdAt;
        const isNow = progress?.stage === stage && !end;
        return (
          <Paper component="li" key={stage} p="xs" style={{ listStyle: 'none' }}>
            <Text size="sm" fw={600} tt="capitalize">
              {stage}
            </Text>
            <Group justify="space-between" gap={4} mt={4}>
              <StateBadge state={end?.outcome ?? (isNow ? progress.state : progress ? 'waiting' : 'not run')} />
              <Text size="xs" c="dimmed" title={end && moment(end.at)}>
                {(end ?? isNow) && duration(start, end?.at)}
              </Text>
            </Group>
          </Paper>
        );
      })}
    </SimpleGrid>
  );
}

function Tables({ ingestion: { id, tables } }: { ingestion: Ingestion }): ReactNode {
  const { link } = useSpace();
  const number = (title: string, field: 'rows' | 'inserted' | 'updated' | 'deleted' | 'quarantined') =>
    ({ title, kind: 'number', cell: (table: Ingestion['tables'][number]) => count(table[field]) }) as const;
  return (
    <Section title="Tables">
      <List
        label="Changed tables"
        items={tables}
        columns={[
          { title: 'Table', kind: 'text', cell: ({ name }) => <PageLink to={link('tables', name)}>{name}</PageLink> },
          number('Inserted', 'inserted'),
          number('Updated', 'updated'),
          number('Deleted', 'deleted'),
          number('Set aside', 'quarantined'),
          number('Rows after', 'rows'),
        ]}
      />
      <Group>
        {tables
          .filter(({ quarantined }) => quarantined > 0)
          .map(({ name }) => (
            <DownloadMenu
              key={name}
              label={`Rows set aside from ${name}`}
              name={`${name}-bad-rows`}
              sql={`FROM ${sqlName(`${name}__quarantine`)} WHERE lakegate_ingestion = ${literal(id)}`}
            />
          ))}
      </Group>
    </Section>
  );
}

function Actions({ ingestion }: { ingestion: Ingestion }): ReactNode {
  const { link, isTrustee, mayUpload } = useSpace();
  const [draft, { files }] = useDraft();
  const navigate = useNavigate();
  const command = useCommand();
  const me = useMe().data!;
  const { id, status, tables, replayedAs, options, userName } = ingestion;
  const mend = useMutation({ mutationFn: () => draft.reopen(ingestion), onSuccess: () => navigate(link('upload')) });
  const undo = useChange(
    (path) => api.POST(`${SPACE}/undo`, { params: { path }, body: { ingestion: id } }),
    ({ tables: undone }) =>
      notifications.show({ message: `Taken back from ${undone.map(({ name }) => name).join(', ')}.` }),
  );
  if (options.dryRun) return null;
  const hasFiles = !options.reprocess && options.mode !== 'compact';
  const isMendable = mayUpload && status === 'rejected' && userName === me.userName && hasFiles;
  return (
    <>
      {isMendable && files.length === 0 && (
        <Button loading={mend.isPending} onClick={() => mend.mutate()}>
          Mend
        </Button>
      )}
      {isMendable && files.length > 0 && (
        <ConfirmedButton
          variant="filled"
          loading={mend.isPending}
          consequence="Its files take the place of those that wait on the Upload page."
          onConfirm={mend.mutate}
        >
          Mend
        </ConfirmedButton>
      )}
      {isTrustee && !replayedAs && (ingestion.errors.length > 0 || ingestion.progress?.cause) && (
        <Button
          variant="default"
          loading={command.isPending}
          onClick={() => command.mutate({ command: 'retry', ingestion: id })}
        >
          Retry
        </Button>
      )}
      {isTrustee && status === 'running' && (
        <ConfirmedButton
          consequence="It stops before its next stage. One that is already loading its tables finishes."
          onConfirm={() => command.mutate({ command: 'cancel', ingestion: id })}
        >
          Cancel
        </ConfirmedButton>
      )}
      {isTrustee && tables.length > 0 && !undo.isSuccess && (
        <ConfirmedButton
          loading={undo.isPending}
          consequence="Its tables go back to what they held before, and one that it made is dropped. The archived files stay."
          onConfirm={undo.mutate}
        >
          Undo
        </ConfirmedButton>
      )}
    </>
  );
}
