import { catalogProperties, freshSpace, lines, stack, temporaryFolder } from '@lakegate/testing';
import { beside, runClient } from './clients.mjs';

test('files that PyIceberg added and structs that it changed keep their values, through a merge and a compaction', async () => {
  const space = freshSpace();
  const { stderr, code } = await runClient(stack.python, [beside('pyiceberg-writes.py')], {
    cwd: temporaryFolder(),
    env: { FSSPEC_S3_SKIP_INSTANCE_CACHE: 'true' },
    input: JSON.stringify(await catalogProperties(space)),
  });
  expect(code === 0 ? '' : stderr).toBe('');
  // Its own reading is no measure: it loses a member renamed inside a map. It makes null lists empty, in appends too.
  const expected = ['Sète', 'Kiel', 'Oslo'].flatMap((port, file) => {
    const id = 2 * file + 1;
    const shared = { port, at: `2024-03-0${id} 01:02:03.000004+00` };
    const full = {
      dues: port === 'Kiel' ? null : '-1.05',
      // The name mapping hands `kg` on to the new member, which only a file with ids can tell from the dropped one.
      best: { species: 'Cod', kg: port === 'Oslo' ? null : id },
      hauls: [{ name: 'Cod', weight: id }, null],
      holds: { aft: [{ species: 'Cod', kg: id }] },
    };
    return [
      { id, ...shared, ...full },
      { id: id + 1, ...shared, dues: null, best: null, hauls: port === 'Oslo' ? [] : null, holds: null },
    ];
  });
  const rows = () =>
    space.query('SELECT * REPLACE (dues::VARCHAR AS dues, "at"::VARCHAR AS "at") FROM data ORDER BY id');
  expect(await rows()).toEqual(expected);

  await space.load({ 'a.csv': lines('id,port', '1,Split') }, { table: 'tables.data', key: ['id'] });
  expected[0].port = 'Split';
  expect(await rows()).toEqual(expected);
  await space.load({}, { table: 'tables.data', mode: 'compact' });
  expect(await rows()).toEqual(expected);
});
