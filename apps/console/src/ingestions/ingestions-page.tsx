import { Alert, NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { Page } from '../parts/page.js';
import { IngestionList, STATES } from './ingestion-list.js';
import { useSpaceStatus } from './use-space-status.js';

export function IngestionsPage(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const status = STATES.find((state) => state === search.get('status'));
  const filter = (
    <NativeSelect
      aria-label="State"
      value={status ?? ''}
      data={[{ value: '', label: 'All states' }, ...STATES]}
      onChange={({ target }) => setSearch(target.value && { status: target.value })}
    />
  );
  return (
    <Page title="Ingestions" actions={filter}>
      {useSpaceStatus().data?.isPaused && (
        <Alert color="yellow" title="This space is paused">
          Commits are accepted, and wait until a trustee resumes it.
        </Alert>
      )}
      <IngestionList key={status} status={status} />
    </Page>
  );
}
