import { counted, listed } from '@lakegate/errors';
import { Group, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { api, SPACE } from '../api/client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { bytes, count, moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { Page, PageLink, Section } from '../parts/page.js';
import { PageNumbers, usePage } from '../parts/paging.js';
import { Tags } from './tags.js';

export function CatalogPage(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const [typed, setTyped] = useState(search.get('text') ?? '');
  const [text] = useDebouncedValue(typed.trim(), 150);
  return (
    <Page title="Catalog">
      <TextInput
        type="search"
        size="md"
        aria-label="Search"
        placeholder="Search tables, columns and datasets"
        value={typed}
        maxLength={1000}
        leftSection={<Search size={18} />}
        onChange={({ target: { value } }) => (setTyped(value), setSearch(value && { text: value }, { replace: true }))}
      />
      <Tables text={text} />
      <Datasets text={text} />
    </Page>
  );
}

function Tables({ text }: { text: string }): ReactNode {
  const { link, mayUpload } = useSpace();
  const page = usePage(25, text);
  const query = { text, ...page.query };
  const found = useAnswer(['tables', query], (path) => api.GET(`${SPACE}/tables`, { params: { path, query } }), {
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={found.data?.total ? counted(found.data.total, 'table') : 'Tables'}>
      <Loaded query={found}>
        {({ tables, total }) =>
          total === 0 ? (
            <Empty title={text ? 'No table or column matches' : 'This space has no tables yet'}>
              {mayUpload && !text && <PageLink to={link('upload')}>Upload a file to make the first</PageLink>}
            </Empty>
          ) : (
            <>
              <List
                label="Tables"
                items={tables}
                columns={[
                  {
                    title: 'Table',
                    kind: 'text',
                    cell: ({ name, description, tags, matchingColumns }) => (
                      <>
                        <Group gap={6}>
                          <PageLink to={link('tables', name)}>{name}</PageLink>
                          <Tags tags={tags} />
                        </Group>
                        {description && (
                          <Text inherit c="dimmed" lineClamp={1}>
                            {description}
                          </Text>
                        )}
                        {matchingColumns.length > 0 && <Text inherit>Columns: {listed(matchingColumns)}</Text>}
                      </>
                    ),
                  },
                  { title: 'Rows', kind: 'number', cell: ({ rows }) => (rows === null ? 'unknown' : count(rows)) },
                  { title: 'Changed', kind: 'number', cell: ({ updatedAt }) => moment(updatedAt) },
                ]}
              />
              <PageNumbers label="Pages of tables" page={page} total={total} />
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

function Datasets({ text }: { text: string }): ReactNode {
  const { link } = useSpace();
  const page = usePage(10, text);
  const query = { text, ...page.query };
  const found = useAnswer(['datasets', query], (path) => api.GET(`${SPACE}/search`, { params: { path, query } }), {
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={found.data?.total ? counted(found.data.total, 'dataset') : 'Datasets'}>
      <Loaded query={found}>
        {({ hits, total }) =>
          total === 0 ? (
            <Empty title={text ? 'No dataset matches' : 'No files are archived yet'}>
              A dataset is a folder of originals. It is found by its name, metadata and file names.
            </Empty>
          ) : (
            <>
              <List
                label="Datasets"
                items={hits}
                columns={[
                  {
                    title: 'Dataset',
                    kind: 'text',
                    cell: ({ rootdir }) => (
                      <PageLink to={`${link('dataset')}?name=${encodeURIComponent(rootdir)}`}>{rootdir}</PageLink>
                    ),
                  },
                  { title: 'Files', kind: 'number', cell: ({ fileCount }) => count(fileCount) },
                  { title: 'Size', kind: 'number', cell: ({ totalBytes }) => bytes(totalBytes) },
                  { title: 'Committed', kind: 'number', cell: ({ indexedAt }) => moment(indexedAt) },
                ]}
              />
              <PageNumbers label="Pages of datasets" page={page} total={total} />
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
