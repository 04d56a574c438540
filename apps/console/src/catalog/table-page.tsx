import { Button, Tabs, Text } from '@mantine/core';
import { SquareTerminal } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { api, SPACE, type Table } from '../api/client.js';
import { sqlName, useRows } from '../api/queries.js';
import { CALM } from '../api/query-client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { DownloadMenu } from '../parts/download-menu.js';
import { count, moment } from '../parts/format.js';
import { Grid } from '../parts/grid.js';
import { Empty, Loaded, Loading } from '../parts/loaded.js';
import { Facts, Page } from '../parts/page.js';
import { History } from './history.js';
import { placesIn } from './places.js';
import { Retype } from './retype.js';
import { Snippets } from './snippets.js';
import { Tags } from './tags.js';

const SAMPLE_ROWS = 200;

const TABS = {
  rows: { title: 'Rows', Panel: Sample },
  columns: { title: 'Columns', Panel: lazy(() => import('./columns.js')) },
  map: { title: 'Map', Panel: lazy(() => import('./table-map.js')) },
  history: { title: 'History', Panel: History },
  lineage: { title: 'Lineage', Panel: lazy(() => import('./lineage.js')) },
  connect: { title: 'Connect', Panel: Snippets },
};

export function TablePage(): ReactNode {
  const { link, isTrustee } = useSpace();
  const { name = '', tab = 'rows' } = useParams();
  const navigate = useNavigate();
  const query = useAnswer(
    ['table', name],
    (path) => api.GET(`${SPACE}/tables/{name}`, { params: { path: { ...path, name } } }),
    { refetchInterval: CALM },
  );
  const actions = query.data && (
    <>
      {isTrustee && <Retype key={name} table={query.data} />}
      <DownloadMenu sql={`FROM ${sqlName(name)}`} name={name} />
      <Button
        component={Link}
        to={link('sql')}
        state={`SELECT *\nFROM ${sqlName(name)}\nLIMIT 1000`}
        leftSection={<SquareTerminal size={16} />}
      >
        Query
      </Button>
    </>
  );
  return (
    <Page
      title={name}
      parent={['Catalog', link('catalog')]}
      badge={<Tags tags={query.data?.tags ?? []} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(table) => {
          const tabs = Object.entries(TABS).filter(([id]) => id !== 'map' || placesIn(table));
          const { description, rows, columns, key, owner, updatedAt } = table;
          return (
            <>
              {description && <Text style={{ whiteSpace: 'pre-wrap' }}>{description}</Text>}
              <Facts
                facts={{
                  Rows: rows === null ? 'unknown' : count(rows),
                  Columns: count(columns.length),
                  Key: key.join(', '),
                  Owner: owner,
                  Changed: moment(updatedAt),
                }}
              />
              <Tabs
                value={tabs.some(([id]) => id === tab) ? tab : 'rows'}
                onChange={(id) => void navigate(link('tables', name, id!), { replace: true })}
                keepMounted={false}
              >
                <Tabs.List style={{ flexWrap: 'nowrap' }}>
                  {tabs.map(([id, { title }]) => (
                    <Tabs.Tab key={id} value={id} fz={{ base: 'xs', sm: 'sm' }} px={{ base: 6, sm: 'md' }}>
                      {title}
                    </Tabs.Tab>
                  ))}
                </Tabs.List>
                {tabs.map(([id, { Panel }]) => (
                  <Tabs.Panel key={id} value={id} pt="md">
                    <Suspense fallback={<Loading />}>
                      <Panel key={name} table={table} />
                    </Suspense>
                  </Tabs.Panel>
                ))}
              </Tabs>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Sample({ table: { name, updatedAt } }: { table: Table }): ReactNode {
  return (
    <Loaded query={useRows(`FROM ${sqlName(name)}`, SAMPLE_ROWS, updatedAt)}>
      {(result) =>
        result.rows.length === 0 ? (
          <Empty title="This table has no rows" />
        ) : (
          <>
            <Grid key={updatedAt} result={result} label="Sample rows" />
            {result.hasMore && (
              <Text size="sm" c="dimmed" mt="xs">
                The first {SAMPLE_ROWS} rows.
              </Text>
            )}
          </>
        )
      }
    </Loaded>
  );
}
