import { counted } from '@lakegate/errors';
import { Code } from '@mantine/core';
import { parse, stringify } from 'lossless-json';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { answerOf, api, SPACE, type DatasetDocument } from '../api/client.js';
import { useAnswer, useSpace } from '../api/space.js';
import { IngestionList } from '../ingestions/ingestion-list.js';
import { bytes } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Loaded } from '../parts/loaded.js';
import { Page, Section } from '../parts/page.js';
import { PageNumbers, usePage } from '../parts/paging.js';

export function DatasetPage(): ReactNode {
  const { link } = useSpace();
  const dataset = useSearchParams()[0].get('name') ?? '';
  const document = useAnswer(['document', dataset], async (path) => {
    const text = await answerOf(
      api.GET(`${SPACE}/document`, { params: { path, query: { dataset } }, parseAs: 'text' }),
    );
    // The browser's parser would round the long numbers of a meta.json.
    const metadata = stringify((parse(text) as DatasetDocument).metadata, undefined, 2);
    return { data: { metadata, massdata: (JSON.parse(text) as DatasetDocument).massdata } };
  });
  const page = usePage(25, dataset);
  return (
    <Page title={dataset} parent={['Catalog', link('catalog')]}>
      <Loaded query={document}>
        {({ metadata, massdata }) => (
          <>
            <Section title={counted(massdata.length, 'file')}>
              <List
                label="Files"
                items={page.of(massdata)}
                columns={[
                  { title: 'File', kind: 'text', cell: ({ name }) => name },
                  { title: 'Location', kind: 'text', cell: ({ location }) => location },
                  { title: 'Size', kind: 'number', cell: ({ size }) => bytes(size) },
                ]}
              />
              <PageNumbers label="Pages of files" page={page} total={massdata.length} />
            </Section>
            <Section title="Metadata">
              <Code block mah={400} tabIndex={0}>
                {metadata}
              </Code>
            </Section>
            <Section title="Ingestions">
              <IngestionList dataset={dataset} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
