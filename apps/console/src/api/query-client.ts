import { ApiError } from '@lakegate/client/api-error';
import { notifications } from '@mantine/notifications';
import { MutationCache, QueryClient } from '@tanstack/react-query';
import { inConsoleWords } from '../parts/console-words.js';

/** How often, in milliseconds, a page asks again about work under way, and about the rest. */
export const BUSY = 1000;
export const CALM = 3000;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // A laptop without a network still reaches its own server.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && !(error instanceof ApiError) },
    mutations: { networkMode: 'always' },
  },
  mutationCache: new MutationCache({
    onError(error, _variables, _context, { meta }) {
      if (!meta?.showsError)
        notifications.show({ color: 'red', message: inConsoleWords(error.message), autoClose: false });
    },
  }),
});
