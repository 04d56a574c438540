import { counted } from '@lakegate/errors';
import { Stack, Text } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, SPACE, type Lineage, type Table } from '../api/client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { bytes } from '../parts/format.js';
import { Graph, type Box } from '../parts/graph.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { PageLink, Section } from '../parts/page.js';
import { PageNumbers, usePage } from '../parts/paging.js';

export default function LineageTab({ table: { name } }: { table: Table }): ReactNode {
  const { link } = useSpace();
  const navigate = useNavigate();
  const page = usePage(25, name);
  const query = useAnswer(
    ['lineage', name, page.query],
    (path) => api.GET(`${SPACE}/tables/{name}/lineage`, { params: { path: { ...path, name }, query: page.query } }),
    {
      placeholderData: keepPreviousData,
    },
  );
  return (
    <Loaded query={query}>
      {(lineage) =>
        lineage.total === 0 ? (
          <Empty title="Lakegate has loaded no file into this table">
            {lineage.changedElsewhere && 'Its rows come from another engine.'}
          </Empty>
        ) : (
          <Stack gap="xs">
            <Graph
              label="Lineage"
              boxes={boxesOf(
                name,
                lineage,
                (parts, search = '') =>
                  () =>
                    void navigate(link(...parts) + search),
              )}
            />
            {lineage.changedElsewhere && (
              <Text size="sm" c="dimmed">
                Another engine has changed its rows too.
              </Text>
            )}
            <Section title={`Loaded from ${counted(lineage.total, 'file')}`}>
              <List
                label="Source files"
                items={lineage.files}
                columns={[
                  {
                    title: 'File',
                    kind: 'text',
                    cell: ({ file, sheet, ingestionId }) => (
                      <PageLink to={link('ingestions', ingestionId)}>
                        {sheet ? `${file}, sheet ${sheet}` : file}
                      </PageLink>
                    ),
                  },
                  { title: 'Dataset', kind: 'text', cell: ({ dataset }) => dataset },
                  { title: 'Mode', cell: ({ mode }) => mode },
                  {
                    title: 'Size',
                    kind: 'number',
                    cell: ({ originals }) => bytes(originals.reduce((sum, { size }) => sum + size, 0)),
                  },
                ]}
              />
              <PageNumbers label="Pages of files" page={page} total={lineage.total} />
            </Section>
          </Stack>
        )
      }
    </Loaded>
  );
}

function boxesOf(
  name: string,
  { upstream, files }: Lineage,
  opening: (parts: string[], search?: string) => () => void,
): Box[] {
  const boxes = new Map<string, Box>();
  function box(note: string, title: string, more: Partial<Box>, leadsTo?: Box): Box {
    const id = `${note} ${title}`;
    const found = boxes.get(id) ?? boxes.set(id, { id, title, note, after: [], ...more }).get(id)!;
    if (leadsTo && !leadsTo.after.includes(id)) leadsTo.after.push(id);
    return found;
  }
  const table = (title: string, leadsTo?: Box): Box =>
    box('Table', title, { colour: 'blue', onOpen: opening(['tables', title, 'lineage']) }, leadsTo);
  const self = table(name);
  for (const { dataset, derivedBy } of files)
    if (!derivedBy)
      box(
        'Dataset',
        dataset,
        { colour: 'teal', onOpen: opening(['dataset'], `?name=${encodeURIComponent(dataset)}`) },
        self,
      );
  for (const step of upstream) {
    const task = box(
      `Task of ${step.pipeline}`,
      step.task,
      { colour: 'grape', onOpen: opening(['pipelines', step.pipeline]) },
      table(step.table),
    );
    for (const read of step.tables) table(read, task);
    for (const read of step.datasets) box('Outside dataset', read, {}, task);
  }
  return [...boxes.values()];
}
