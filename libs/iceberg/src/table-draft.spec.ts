import { setImmediate } from 'node:timers/promises';
import { layout } from '@lakegate/testing';
import { TableDraft } from './table-draft.js';
import { TableFiles } from './table-files.js';

let writes, draft;

beforeEach(() => {
  writes = [];
  const storage = {
    baseUri: 's3://data/',
    write: () => new Promise((resolve, reject) => writes.push({ resolve, reject })),
  };
  const files = new TableFiles(storage, layout, { organization: 'acme', space: 'lab' });
  const fields = [{ id: 1, name: 'port', type: 'string', required: false }];
  draft = new TableDraft(files, { namespace: 'fish', name: 'catches' }, undefined, fields);
});

const store = () => draft.store('.json', Buffer.from('{}'));
const stateOf = (promise) =>
  Promise.race([
    promise.then(
      () => 'done',
      ({ message }) => message,
    ),
    setImmediate('waiting'),
  ]);

test('writes that go together wait for no other, and the work ends with the last', async () => {
  const work = draft.writingTogether(async () => [await store(), await store()]);
  expect([await stateOf(work), writes.length]).toEqual(['waiting', 2]);
  writes[1].resolve();
  expect(await stateOf(work)).toBe('waiting');
  writes[0].resolve();
  expect(await stateOf(work)).toBe('done');
  expect(await stateOf(store())).toBe('waiting');
});

test('a write that fails fails the work, once the others have ended', async () => {
  const work = draft.writingTogether(async () => [await store(), await store()]);
  await setImmediate();
  writes[0].reject(new Error('refused'));
  expect(await stateOf(work)).toBe('waiting');
  writes[1].resolve();
  expect(await stateOf(work)).toBe('refused');
});
