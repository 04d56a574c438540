import type { ReactNode } from 'react';
import { api, SPACE, type Table } from '../api/client.js';
import { useAnswer, useChange, useSpace } from '../api/space.js';
import { ConfirmedButton } from '../parts/confirmed-button.js';
import { count, moment } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { PageLink } from '../parts/page.js';
import { PageNumbers, usePage } from '../parts/paging.js';
import { StateBadge } from '../parts/state-badge.js';

export function History({ table: { name } }: { table: Table }): ReactNode {
  const { link, isTrustee } = useSpace();
  const page = usePage(25, name);
  const history = useAnswer(['history', name], (path) =>
    api.GET(`${SPACE}/tables/{name}/history`, { params: { path: { ...path, name } } }),
  );
  const rollback = useChange((path, to: string) =>
    api.POST(`${SPACE}/tables/{name}/rollback`, { params: { path: { ...path, name } }, body: { to } }),
  );
  return (
    <Loaded query={history}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty title="This table has never had rows" />
        ) : (
          <>
            <List
              label="Snapshots"
              items={page.of(entries)}
              columns={[
                {
                  title: 'When',
                  cell: ({ at, ingestion }) =>
                    ingestion ? <PageLink to={link('ingestions', ingestion)}>{moment(at)}</PageLink> : moment(at),
                },
                { title: 'Change', cell: ({ operation }) => operation },
                { title: 'Rows after', kind: 'number', cell: ({ rows }) => rows !== undefined && count(rows) },
                { title: 'State', cell: ({ state }) => <StateBadge state={state} /> },
                { title: 'Snapshot', kind: 'fact', cell: ({ snapshot }) => snapshot },
                isTrustee &&
                  entries.length > 1 && {
                    title: 'Restore',
                    cell: ({ state, snapshot, at }) =>
                      state !== 'current' && (
                        <ConfirmedButton
                          size="compact-xs"
                          consequence={`${name} will hold the rows that it held on ${moment(at)}.`}
                          onConfirm={() => rollback.mutate(snapshot)}
                        >
                          Roll back
                        </ConfirmedButton>
                      ),
                  },
              ]}
            />
            <PageNumbers label="Pages of snapshots" page={page} total={entries.length} />
          </>
        )
      }
    </Loaded>
  );
}
