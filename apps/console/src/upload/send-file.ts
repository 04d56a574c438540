import { resuming } from '@lakegate/client/resume';
import type { UploadedFile } from '@lakegate/events/uploads';
import { answerOf, api, refusal, SPACE, unreachable } from '../api/client.js';
import { accessToken } from '../api/session.js';
import type { SpacePath } from '../api/space.js';

interface Sending {
  upload: SpacePath & { id: string };
  path: string;
  file: File;
  /** Part of this very file may be there already. */
  isBegun: boolean;
  signal: AbortSignal;
  onProgress: (bytes: number) => void;
}

/** After a dropped connection, it goes on from what has arrived. */
export function sendFile(sending: Sending): Promise<void> {
  const { upload, path, file, isBegun } = sending;
  const params = { path: upload, query: { path } };
  const look = async (): Promise<UploadedFile | undefined> =>
    (await answerOf(api.GET(`${SPACE}/uploads/{id}/files`, { params })))[0];
  return resuming(file.size, (offset) => sendFrom(offset, sending), look, isBegun);
}

/** `fetch` tells nothing of an upload's progress. */
async function sendFrom(offset: number, { upload, path, file, signal, onProgress }: Sending): Promise<void> {
  const request = new XMLHttpRequest();
  const token = await accessToken();
  signal.throwIfAborted();
  request.open(
    'PUT',
    `/api/v1/spaces/${upload.organization}/${upload.space}/uploads/${upload.id}/files?path=${encodeURIComponent(path)}`,
  );
  request.setRequestHeader('authorization', `Bearer ${token}`);
  request.setRequestHeader('content-type', 'application/octet-stream');
  if (offset > 0)
    request.setRequestHeader(
      'content-range',
      `bytes ${offset < file.size ? `${offset}-${file.size - 1}` : '*'}/${file.size}`,
    );
  request.upload.onprogress = ({ loaded }) => onProgress(offset + loaded);
  signal.onabort = () => request.abort();
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file.slice(offset));
  });
  signal.throwIfAborted();
  if (request.status >= 300) throw refusal(request.status, request.responseText);
  if (request.status > 0) return;
  // A file that has changed on the disk fails in the same way as a lost connection.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new Error('It has changed since it was chosen. Add it again.')));
  throw unreachable();
}
