import { Code, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef, type ReactNode } from 'react';
import { answerOf, api, SPACE, type Run } from '../api/client.js';
import { BUSY, queryClient } from '../api/query-client.js';
import { useSpace } from '../api/space.js';
import { Loaded } from '../parts/loaded.js';

const LONGEST_LOG = 500_000;

/** Asks only for what is new, and keeps the end of a long log. */
export function RunLog({ run: { id, endedAt }, task }: { run: Run; task?: string }): ReactNode {
  const { path } = useSpace();
  const frame = useRef<HTMLElement>(null);
  const queryKey = [path, 'log', id, task];
  const query = useQuery({
    queryKey,
    async queryFn() {
      let { text, next, source } = queryClient.getQueryData<{ text: string; next: number; source: string }>(
        queryKey,
      ) ?? { text: '', next: 0, source: '' };
      for (;;) {
        const page = await answerOf(
          api.GET(`${SPACE}/pipeline-runs/{id}/log`, {
            params: { path: { ...path, id }, query: { task, after: next } },
          }),
        );
        if (page.pieces.length === 0) return { text, next, source, isWhole: endedAt !== null };
        for (const piece of page.pieces) {
          const heading = `── ${piece.task}${piece.attempt > 1 ? `, attempt ${piece.attempt}` : ''}\n`;
          text += (heading === source ? '' : (/[^\n]/.test(text.slice(-1)) ? '\n' : '') + heading) + piece.text;
          source = heading;
        }
        [text, next] = [text.slice(-LONGEST_LOG), page.next];
      }
    },
    refetchInterval: ({ state }) => !state.data?.isWhole && BUSY / 2,
  });
  const text = query.data?.text;
  useEffect(() => void frame.current?.scrollTo(0, frame.current.scrollHeight), [frame, text]);
  return (
    <Loaded query={query}>
      {() => (
        <>
          {text!.length === LONGEST_LOG && (
            <Text size="sm" c="dimmed">
              This is the end of a longer log. <Code>lakegate pipeline logs</Code> prints all of it.
            </Text>
          )}
          <Code ref={frame} block mah={360} tabIndex={0} role="log" aria-label="Log">
            {text || 'No output.'}
          </Code>
        </>
      )}
    </Loaded>
  );
}
