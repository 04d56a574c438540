import { Button, Group, Modal, NativeSelect, SimpleGrid, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { v4 as uuid } from 'uuid';
import { api, SPACE, type CommitRequest, type Table } from '../api/client.js';
import { useChange, useSpace } from '../api/space.js';
import { TYPES } from '../parts/column-types.js';
import { ReadingOptions } from '../parts/reading-options.js';

/** `lakegate reprocess`, for those without a terminal. */
export function Retype({ table: { name, columns } }: { table: Table }): ReactNode {
  const { link } = useSpace();
  const navigate = useNavigate();
  const [isOpen, { open, close }] = useDisclosure();
  const [column, setColumn] = useState(columns[0]?.name ?? '');
  const [type, setType] = useState('');
  const [reading, setReading] = useState<CommitRequest['reading']>();
  const rebuild = useChange(
    (path) =>
      api.POST(`${SPACE}/uploads/{id}/commit`, {
        params: { path: { ...path, id: uuid() } },
        body: { dataset: name, table: name, reprocess: true, reading, types: type ? { [column]: type } : undefined },
      }),
    ({ id }) => navigate(link('ingestions', id)),
  );
  return (
    <>
      <Button variant="default" onClick={open}>
        Retype
      </Button>
      <Modal opened={isOpen} onClose={close} title={`Retype ${name}`} centered size="lg">
        <Stack>
          <Text size="sm">
            The table is built again from its archived originals. If a value does not fit the new type, nothing changes.
            An order or a mark that you set below takes the place of one that was set before.
          </Text>
          <SimpleGrid cols={2}>
            <NativeSelect
              label="Column"
              data-autofocus
              value={column}
              onChange={({ target }) => setColumn(target.value)}
              data={columns.map((one) => ({ value: one.name, label: `${one.name} (${one.type})` }))}
            />
            <NativeSelect
              label="New type"
              value={type}
              onChange={({ target }) => setType(target.value)}
              data={[{ value: '', label: 'As found' }, ...TYPES]}
            />
          </SimpleGrid>
          <ReadingOptions onlyLate value={reading} onChange={setReading} />
          <Group justify="end">
            <Button disabled={!type && !reading} loading={rebuild.isPending} onClick={() => rebuild.mutate()}>
              Build again
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
