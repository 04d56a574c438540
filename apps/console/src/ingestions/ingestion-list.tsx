import { obstacleOf } from '@lakegate/client/stages';
import { counted } from '@lakegate/errors';
import { Text } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, SPACE, type Ingestion } from '../api/client.js';
import { BUSY, CALM } from '../api/query-client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { inConsoleWords } from '../parts/console-words.js';
import { count, duration, moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { PageLink } from '../parts/page.js';
import { Pager, useCursor } from '../parts/paging.js';
import { StateBadge } from '../parts/state-badge.js';

export const STATES = ['running', 'stuck', 'succeeded', 'rejected', 'failed'] as const;

export function stateOf({ status, progress }: Ingestion): string {
  return progress && progress.state !== 'working' ? progress.state : status;
}

export function IngestionList(filters: { status?: (typeof STATES)[number]; dataset?: string }): ReactNode {
  const { link, mayUpload } = useSpace();
  const cursor = useCursor();
  const query = { ...filters, ...cursor.query, dryRuns: 'false' as const };
  const list = useAnswer(['ingestions', query], (path) => api.GET(`${SPACE}/ingestions`, { params: { path, query } }), {
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.some(({ progress }) => progress) ? BUSY : CALM),
  });
  return (
    <Loaded query={list}>
      {(ingestions) => (
        <>
          {ingestions.length === 0 ? (
            <Empty
              title={
                filters.status
                  ? `No ingestion is ${filters.status}`
                  : cursor.query.before
                    ? 'There are no older ones'
                    : 'Nothing has been committed yet'
              }
            >
              {mayUpload && !filters.status && <PageLink to={link('upload')}>Upload files</PageLink>}
            </Empty>
          ) : (
            <List
              label="Ingestions"
              items={ingestions}
              columns={[
                {
                  title: 'Dataset',
                  kind: 'text',
                  cell: ({ id, rootDir }) => <PageLink to={link('ingestions', id)}>{rootDir}</PageLink>,
                },
                { title: 'State', cell: (ingestion) => <StateBadge state={stateOf(ingestion)} /> },
                {
                  title: 'Result',
                  kind: 'text',
                  cell: (ingestion) => (
                    <Text inherit lineClamp={2} miw={240}>
                      {resultOf(ingestion)}
                    </Text>
                  ),
                },
                { title: 'By', cell: ({ userName }) => userName },
                { title: 'Committed', cell: ({ createdAt }) => moment(createdAt) },
                { title: 'Took', kind: 'number', cell: ({ createdAt, endedAt }) => duration(createdAt, endedAt) },
              ]}
            />
          )}
          <Pager cursor={cursor} page={ingestions} />
        </>
      )}
    </Loaded>
  );
}

function resultOf({ progress, errors, tables: all }: Ingestion): string {
  if (progress) return obstacleOf({ progress }) ?? `At ${progress.stage}`;
  if (errors[0]) return inConsoleWords(errors[0].message);
  const tables = all.filter(({ name }) => !name.endsWith('__quarantine'));
  if (tables.length === 0) return 'No table has changed';
  const rows = tables.reduce((sum, { inserted, updated }) => sum + inserted + updated, 0);
  const aside = tables.reduce((sum, { quarantined }) => sum + quarantined, 0);
  const names = tables.map(({ name }) => name).join(', ');
  return `${counted(rows, 'row')} into ${names}${aside > 0 ? `; ${count(aside)} set aside` : ''}`;
}
