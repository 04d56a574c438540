import { notifications } from '@mantine/notifications';
import type { UseMutationResult } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { api, SPACE, type CommandRequest } from '../api/client.js';
import { useChange, useSpace } from '../api/space.js';

/** Tells the decision, and leads to the ingestion that a command starts. */
export function useCommand(): UseMutationResult<unknown, Error, CommandRequest> {
  const { link } = useSpace();
  const navigate = useNavigate();
  return useChange(
    (path, body: CommandRequest) => api.POST(`${SPACE}/commands`, { params: { path }, body }),
    ({ outcome, message, started }) => {
      notifications.show({ message, ...(outcome === 'refused' && { color: 'red', autoClose: false }) });
      if (started) void navigate(link('ingestions', started));
    },
  );
}
