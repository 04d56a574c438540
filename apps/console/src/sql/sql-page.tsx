import { counted } from '@lakegate/errors';
import { Button, Group, Kbd, SegmentedControl, Text } from '@mantine/core';
import { getHotkeyHandler, useSessionStorage } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { answerOf, api, SPACE } from '../api/client.js';
import { useSpace } from '../api/space.js';
import { DownloadMenu } from '../parts/download-menu.js';
import { duration } from '../parts/format.js';
import { Grid } from '../parts/grid.js';
import { Empty, Failure, Loading } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Editor } from './editor.js';

const Chart = lazy(() => import('./chart.js'));

const MOST_ROWS = 100_000;

export default function SqlPage(): ReactNode {
  const { path } = useSpace();
  const navigate = useNavigate();
  const given = useLocation().state as string | null;
  const [text, setText] = useSessionStorage({
    key: `lakegate.sql.${path.organization}.${path.space}`,
    defaultValue: '',
    getInitialValueInEffect: false,
  });
  const [view, setView] = useState('Table');
  const { mutate, data, error, isPending, isIdle, submittedAt } = useMutation({
    async mutationFn(sql: string) {
      const start = new Date().toISOString();
      const result = await answerOf(
        api.POST(`${SPACE}/query/rows`, { params: { path }, body: { sql, limit: MOST_ROWS } }),
      );
      return { sql, result, took: duration(start) };
    },
    meta: { showsError: true },
  });
  const run = (): void => void (text.trim() && mutate(text));

  // Another page hands a query over once.
  useEffect(() => {
    if (!given) return;
    setText(given);
    mutate(given);
    void navigate('.', { replace: true });
  }, [given, setText, mutate, navigate]);

  return (
    <Page title="SQL">
      <div onKeyDown={getHotkeyHandler([['mod+Enter', run]])}>
        <Editor value={text} onChange={setText} />
      </div>
      <Group justify="space-between">
        <Group>
          <Button leftSection={<Play size={16} />} onClick={run} loading={isPending} disabled={!text.trim()}>
            Run
          </Button>
          <Text size="sm" c="dimmed" role="status">
            {data &&
              `${data.result.hasMore ? 'The first ' : ''}${counted(data.result.rows.length, 'row')} in ${data.took}${data.result.hasMore ? '. A download has all of them.' : ''}`}
          </Text>
        </Group>
        {data && (
          <Group gap="xs">
            <SegmentedControl aria-label="View" data={['Table', 'Chart']} value={view} onChange={setView} />
            <DownloadMenu sql={data.sql} name="result" />
          </Group>
        )}
      </Group>
      {isIdle && (
        <Empty title="Ask this space’s tables">
          One read-only query in DuckDB’s SQL. <Kbd>Ctrl</Kbd> <Kbd>Enter</Kbd> runs it, and <Kbd>Ctrl</Kbd>{' '}
          <Kbd>Space</Kbd> completes a name.
        </Empty>
      )}
      {isPending && <Loading />}
      {error && <Failure title="The query has failed" error={error} />}
      {data && (
        <Suspense key={submittedAt} fallback={<Loading />}>
          {view === 'Table' ? <Grid result={data.result} label="Result" /> : <Chart result={data.result} />}
        </Suspense>
      )}
    </Page>
  );
}
