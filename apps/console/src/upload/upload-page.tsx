import '@mantine/dropzone/styles.css';
import { counted } from '@lakegate/errors';
import { Button, CloseButton, Group, Progress, Stack, Text } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { useSpace } from '../api/space.js';
import { bytes } from '../parts/format.js';
import { List } from '../parts/list.js';
import { Empty } from '../parts/loaded.js';
import { Page, Section } from '../parts/page.js';
import type { DraftFile } from './draft.js';
import { pathsOf, type FileWithPath } from './dropped-files.js';
import { Preview } from './preview.js';
import { useDraft } from './use-draft.js';

const MOST_LISTED = 20;

export function UploadPage(): ReactNode {
  const { mayUpload } = useSpace();
  const [draft, { id, files, request }] = useDraft();
  const chooseFiles = useRef<() => void>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  function add(dropped: FileWithPath[]): void {
    const { files: added, name } = pathsOf(dropped, request.dataset);
    if (added.size === 0)
      return void notifications.show({ message: 'Nothing was added: empty folders and hidden files are left out.' });
    if (request.dataset === undefined) draft.set({ dataset: name });
    draft.add(added);
  }
  if (!mayUpload)
    return (
      <Page title="Upload">
        <Empty title="You can read this space, but not add to it">Uploading needs the supplier role.</Empty>
      </Page>
    );

  return (
    <Page
      title="Upload"
      actions={
        files.length > 0 && (
          <Button variant="default" onClick={() => draft.clear()}>
            Start over
          </Button>
        )
      }
    >
      <Dropzone
        bd="2px dashed var(--mantine-color-default-border)"
        onDrop={add}
        openRef={chooseFiles}
        activateOnClick={false}
        activateOnKeyboard={false}
        enablePointerEvents
        useFsAccessApi={false}
        inputProps={{ 'aria-label': 'Files' }}
      >
        <Stack align="center" gap="xs" py={files.length > 0 ? 0 : 64} ta="center">
          {files.length === 0 && <Upload size={40} strokeWidth={1.4} />}
          <Text fw={600}>
            {files.length > 0
              ? 'Drop more files, or a mended one in place of its namesake'
              : 'Drop files or folders here'}
          </Text>
          {files.length === 0 && (
            <Text size="sm" c="dimmed" maw={520}>
              CSV, Excel, JSON, Parquet, GeoJSON, shapefiles and VCF become tables, also from a zip. Other files are
              archived. You see a preview before anything changes.
            </Text>
          )}
          <Group gap="xs" justify="center">
            <Button variant={files.length > 0 ? 'default' : 'filled'} onClick={() => chooseFiles.current!()}>
              Choose files
            </Button>
            <Button variant="default" onClick={() => folderInput.current!.click()}>
              Choose a folder
            </Button>
          </Group>
        </Stack>
      </Dropzone>
      <input
        ref={folderInput}
        type="file"
        hidden
        aria-label="Folder"
        {...{ webkitdirectory: '' }}
        onChange={({ target }) => (add([...target.files!]), (target.value = ''))}
      />
      {files.length > 0 && <Files />}
      {files.length > 0 && files.every(({ state }) => state === 'done') && <Preview key={id} />}
    </Page>
  );
}

function Files(): ReactNode {
  const [draft, { files }] = useDraft();
  const remove = useMutation({ mutationFn: (file: DraftFile) => draft.remove(file) });
  const sent = files.reduce((sum, file) => sum + file.sent, 0);
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const isSending = files.some(({ state }) => state === 'sending');
  const listed =
    files.length > MOST_LISTED ? files.toSorted((a, b) => b.state.localeCompare(a.state)).slice(0, MOST_LISTED) : files;
  return (
    <Section title={`${counted(files.length, 'file')}, ${isSending ? `${bytes(sent)} of ` : ''}${bytes(size)}`}>
      {isSending && <Progress value={(100 * sent) / Math.max(size, 1)} aria-label="Upload progress" />}
      <List
        label="Files to commit"
        items={listed}
        columns={[
          { title: 'File', kind: 'text', cell: ({ path }) => path },
          { title: 'Size', kind: 'number', cell: ({ size }) => bytes(size) },
          { title: 'Upload', kind: listed.some(({ problem }) => problem) ? 'text' : undefined, cell: progressOf },
          {
            title: 'Remove',
            cell: (file) => (
              <CloseButton size="sm" aria-label={`Remove ${file.path}`} onClick={() => remove.mutate(file)} />
            ),
          },
        ]}
      />
      {files.length > MOST_LISTED && (
        <Text size="sm" c="dimmed">
          And {counted(files.length - MOST_LISTED, 'more file')}.
        </Text>
      )}
    </Section>
  );
}

function progressOf({ state, sent, size, problem }: DraftFile): ReactNode {
  if (state === 'stopped')
    return (
      <Text inherit c="var(--mantine-color-red-light-color)">
        {problem}
      </Text>
    );
  if (state === 'removing') return 'Removing…';
  return state === 'done' ? 'Uploaded' : `${Math.floor((100 * sent) / Math.max(size, 1))}%`;
}
