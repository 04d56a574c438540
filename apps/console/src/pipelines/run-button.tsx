import { Button, Modal, Stack, TextInput } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, SPACE, type Pipeline } from '../api/client.js';
import { useChange, useSpace } from '../api/space.js';

/** Asks first for the parameters, if the pipeline has any. */
export function RunButton({ pipeline: { id: pipeline, params } }: { pipeline: Pipeline }): ReactNode {
  const { link } = useSpace();
  const navigate = useNavigate();
  const [isOpen, { open, close }] = useDisclosure();
  const start = useChange(
    (path, given: Record<string, string>) =>
      api.POST(`${SPACE}/pipelines/{pipeline}/runs`, {
        params: { path: { ...path, pipeline } },
        body: { params: given },
      }),
    ({ id }) => (close(), navigate(link('pipelines', pipeline, id))),
  );
  const submit = (form: FormData): void =>
    start.mutate(Object.fromEntries([...form].filter(([, value]) => value !== '')) as Record<string, string>);
  return (
    <>
      <Button
        leftSection={<Play size={16} />}
        loading={start.isPending}
        onClick={params.length > 0 ? open : () => start.mutate({})}
      >
        Run
      </Button>
      <Modal opened={isOpen} onClose={close} title={`Run ${pipeline}`} centered>
        <form action={submit}>
          <Stack gap="xs">
            {params.map((name) => (
              <TextInput key={name} name={name} label={name} placeholder="Its default" />
            ))}
            <Button type="submit" mt="xs" loading={start.isPending}>
              Start
            </Button>
          </Stack>
        </form>
      </Modal>
    </>
  );
}
