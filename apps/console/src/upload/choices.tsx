import { LOAD_MODES, traitsOf } from '@lakegate/events/modes';
import { Autocomplete, MultiSelect, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CommitRequest, TableReport } from '../api/client.js';
import { useSpace } from '../api/space.js';
import { Section } from '../parts/page.js';
import { useDraft } from './use-draft.js';

export function removalBy({ name, mode }: TableReport): string | undefined {
  const { removes } = traitsOf(mode);
  return removes && `${name} loses ${removes}.`;
}

export function Choices({ tables, existing }: { tables: TableReport[]; existing: string[] }): ReactNode {
  const { isTrustee } = useSpace();
  const [draft, { request }] = useDraft();
  const modes = LOAD_MODES.filter((mode) => isTrustee || !traitsOf(mode).removes).map((value) => ({
    value,
    label: traitsOf(value).label!,
  }));
  const [first, ...others] = tables;
  const names = tables.flatMap(({ columns }) => columns.map(({ name }) => name));
  return (
    <Section title="How to load">
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }} verticalSpacing="xs">
        <TextInput
          label="Dataset"
          description="The folder that keeps the originals"
          value={request.dataset ?? ''}
          placeholder="data"
          onChange={({ target }) => draft.set({ dataset: target.value })}
        />
        <Autocomplete
          data={existing}
          limit={20}
          label="Table"
          description="SCHEMA.TABLE, new or existing"
          value={request.table ?? ''}
          placeholder={others.length > 0 ? 'Named after each folder or sheet' : first?.name}
          onChange={(table) => draft.set({ table: table.trim() || undefined })}
        />
        <MultiSelect
          label="Key"
          description="The columns that identify a row"
          searchable
          limit={100}
          value={request.key ?? []}
          data={[...new Set([...names, ...(request.key ?? [])])]}
          placeholder={request.key ? undefined : first?.key.join(', ') || 'None'}
          onChange={(key) => draft.set({ key: key.length > 0 ? key : undefined })}
        />
        <NativeSelect
          label="Mode"
          value={request.mode ?? ''}
          data={[{ value: '', label: `Default${first && !request.mode ? ` (${first.mode})` : ''}` }, ...modes]}
          onChange={({ target }) => draft.set({ mode: (target.value || undefined) as CommitRequest['mode'] })}
        />
        <NativeSelect
          label="Bad rows"
          value={request.onError ?? 'reject'}
          data={[
            { value: 'reject', label: 'Reject the whole commit' },
            { value: 'quarantine', label: 'Set them aside, and load the rest' },
          ]}
          onChange={({ target }) => draft.set({ onError: target.value as CommitRequest['onError'] })}
        />
      </SimpleGrid>
    </Section>
  );
}
