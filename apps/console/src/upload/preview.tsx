import { counted } from '@lakegate/errors';
import { modeWithKey } from '@lakegate/events/modes';
import { Button, Group, Loader, NativeSelect, Pill, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { v4 as uuid } from 'uuid';
import {
  answerOf,
  api,
  reportOf,
  SPACE,
  type CommitRequest,
  type Ingestion,
  type Report,
  type TableReport,
} from '../api/client.js';
import { useTableColumns } from '../api/queries.js';
import { useSpace, type SpacePath } from '../api/space.js';
import { Findings } from '../ingestions/findings.js';
import { TYPES } from '../parts/column-types.js';
import { ConfirmedButton } from '../parts/confirmed-button.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { Section } from '../parts/page.js';
import { ReadingOptions } from '../parts/reading-options.js';
import { Choices, removalBy } from './choices.js';
import type { Draft } from './draft.js';
import { LikeTables } from './like-tables.js';
import { useDraft } from './use-draft.js';

interface Trial {
  ingestion: Ingestion;
  report: Report | null;
  /** For the commit of just what was tried. */
  commitId: string;
}

async function dryRun(draft: Draft, space: SpacePath, request: CommitRequest): Promise<Trial> {
  let ingestion = await draft.commit(uuid(), { ...request, dryRun: true });
  const path = { ...space, id: ingestion.id };
  while (ingestion.status === 'running')
    ingestion = await answerOf(api.GET(`${SPACE}/ingestions/{id}`, { params: { path, query: { wait: 30 } } }));
  const report = await reportOf(path);
  return { ingestion, report, commitId: uuid() };
}

/** Every row is checked, as a commit would, each time that a file or a choice changes. */
export function Preview(): ReactNode {
  const { path, link } = useSpace();
  const [draft, state] = useDraft();
  const navigate = useNavigate();
  const [settled] = useDebouncedValue(state.request, 400);
  const request = { ...settled, dataset: settled.dataset?.trim() || 'data' };
  const trial = useQuery({
    queryKey: ['preview', state.id, state.revision, request],
    queryFn: () => dryRun(draft, path, request),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const commit = useMutation({
    mutationFn: () => draft.commit(trial.data!.commitId, request),
    async onSuccess({ id }) {
      await navigate(link('ingestions', id));
      draft.clear();
    },
  });
  const existing = useTableColumns();
  const isChecking = trial.isFetching || settled !== state.request;
  const tables = trial.data?.report?.tables ?? [];
  const button = {
    disabled: isChecking || trial.data?.ingestion.status !== 'succeeded' || trial.isError,
    loading: commit.isPending,
  };
  const notices = trial.data?.ingestion.notices.length ?? 0;
  const removal = tables.map(removalBy).filter(Boolean).join(' ');

  return (
    <>
      <Choices tables={tables} existing={[...(existing?.keys() ?? [])]} />
      {existing && <LikeTables tables={tables} existing={existing} />}
      <Section title="How to read">
        <ReadingOptions
          value={state.request.reading}
          inForce={sharedReading(tables)}
          onChange={(reading) => draft.set({ reading })}
        />
        <DeclaredTypes />
      </Section>
      <Loaded query={trial}>
        {({ ingestion, report }) => (
          <>
            <Findings ingestion={ingestion} report={report} />
            {tables.map((table) => (
              <TablePreview key={table.name} table={table} isNew={existing && !existing.has(table.name)} />
            ))}
            {tables.length === 0 && ingestion.status === 'succeeded' && (
              <Empty title="These files make no table">They will be archived, and found by the catalog’s search.</Empty>
            )}
          </>
        )}
      </Loaded>
      <Group
        justify="end"
        pos="sticky"
        bottom={0}
        py="sm"
        bg="var(--mantine-color-body)"
        style={{ borderTop: '1px solid var(--mantine-color-default-border)', zIndex: 2 }}
      >
        {isChecking && <Loader size="xs" />}
        <Text size="sm" role="status" c="dimmed">
          {isChecking
            ? 'Checking every row…'
            : trial.isError
              ? 'This could not be checked.'
              : button.disabled
                ? 'This would be rejected.'
                : `Checked${notices > 0 ? `, with ${counted(notices, 'notice')}` : ''}. Nothing has changed yet.`}
        </Text>
        {removal ? (
          <ConfirmedButton variant="filled" {...button} consequence={removal} onConfirm={commit.mutate}>
            Commit
          </ConfirmedButton>
        ) : (
          <Button {...button} onClick={() => commit.mutate()}>
            Commit
          </Button>
        )}
      </Group>
    </>
  );
}

/** The options that hold for all of the tables. */
function sharedReading(tables: TableReport[]): TableReport['reading'] {
  const options = Object.entries(tables[0]?.reading ?? {});
  return Object.fromEntries(
    options.filter(([label, text]) => tables.every(({ reading }) => reading?.[label] === text)),
  );
}

function withType(types: CommitRequest['types'], column: string, type: string): CommitRequest['types'] {
  return Object.fromEntries(Object.entries({ ...types, [column]: type }).filter(([, chosen]) => chosen));
}

/** A type can be taken back here even if its column has gone, or the preview has no tables. */
function DeclaredTypes(): ReactNode {
  const [draft, { request }] = useDraft();
  return (
    <Group gap="xs">
      {Object.entries(request.types ?? {}).map(([column, type]) => (
        <Pill
          key={column}
          withRemoveButton
          removeButtonProps={{ 'aria-label': `Take back ${type} for ${column}`, 'aria-hidden': false, tabIndex: 0 }}
          onRemove={() => draft.set({ types: withType(request.types, column, '') })}
        >
          {column}: {type}
        </Pill>
      ))}
    </Group>
  );
}

function TablePreview({
  isNew,
  table: { name, mode, key, columns, files, badRows },
}: {
  table: TableReport;
  isNew?: boolean;
}): ReactNode {
  const [draft, { request }] = useDraft();
  const types = new Map(Object.entries(request.types ?? {}));
  const rows = files.reduce((sum, file) => sum + file.rows, 0);
  const facts = [
    isNew !== undefined && (isNew ? 'new table' : 'existing table'),
    (rows > 0 || badRows === 0) && counted(rows, 'row'),
    badRows > 0 && counted(badRows, 'bad row'),
    modeWithKey(mode, key),
  ];
  return (
    <Section
      title={name}
      actions={
        <Text size="sm" c="dimmed">
          {facts.filter(Boolean).join(' · ')}
        </Text>
      }
    >
      <List
        label={`Columns of ${name}`}
        items={columns}
        columns={[
          { title: 'Column', kind: 'text', cell: (column) => column.name },
          columns.some(({ firstValues }) => firstValues) && {
            title: 'First values',
            kind: 'text',
            cell: ({ firstValues = [] }) => (
              <Text inherit c="dimmed">
                {firstValues.map((value) => value ?? 'null').join(' · ')}
              </Text>
            ),
          },
          {
            title: 'Type',
            cell: ({ name: column, type }) => (
              <NativeSelect
                size="xs"
                w={210}
                aria-label={`Type of ${column}`}
                value={types.get(column) ?? ''}
                data={[{ value: '', label: types.has(column) ? 'As found' : `${type} (as found)` }, ...TYPES]}
                onChange={({ target }) => draft.set({ types: withType(request.types, column, target.value) })}
              />
            ),
          },
          columns.some(({ description }) => description) && {
            title: 'Description',
            kind: 'text',
            cell: ({ description }) => description,
          },
        ]}
      />
    </Section>
  );
}
