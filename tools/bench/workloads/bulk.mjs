// Large loads and merges.
import { duckdb, literal } from '../duckdb.mjs';
import { floor } from '../floor.mjs';
import { peakMbOf, timed } from '../processes.mjs';
import { atMost, entryOf, faster, fastest, named, race } from '../race.mjs';

// The sites come in the order of their speed.
const hopeless = { load: new Set(), merge: new Set() };

export async function load(arena) {
  const { lakegate, inputs, site } = arena;
  const [base, rows] = [await inputs.base(), await inputs.baseRows()];
  const runFloor = async () => {
    const { seconds, written } = await floor(base, rows, arena.folder);
    await arena.checkFiles(written, [base]);
    return { seconds };
  };
  const contenders = [
    { name: 'Lakegate', run: () => arena.load(lakegate, base) },
    ...(site.s3 ? [] : [{ name: 'Floor', run: runFloor }]),
    ...arena.peers.map((peer) => entryOf(peer, [], () => arena.load(peer, base, { keep: true }))),
    { name: 'Lakegate, with a key', run: () => arena.load(lakegate, base, { isKeyed: true, keep: true }) },
  ];
  const results = await race(contenders, { ...arena, hopeless: hopeless.load });
  const [own, least] = [results[0], named(results, 'Floor')];
  const ratios = [
    ...faster(own, fastest(results, 'isLoader'), 2, 'the fastest loader'),
    ...faster(own, named(results, 'pandas'), 3),
    ...faster(own, named(results, 'pandas-arrow'), 3),
    ...faster(own, named(results, 'PyIceberg'), 1),
    ...(least ? [atMost('Time against the floor', own.seconds / least.seconds, 1.3)] : []),
    atMost('Time with a key against without', results.at(-1).seconds / own.seconds, 1.2),
  ];
  return { title: `Load ${rows.toLocaleString('en-US')} CSV rows`, results, ratios };
}

/** Each run merges another file into the same table. */
async function mergeNext(arena, owner) {
  if (hopeless.load.has(owner.name)) throw new Error('its load was over the cap');
  const table = await arena.loadedTable(owner).catch((error) => {
    throw new Error(`its table could not be loaded (${error.message || 'over the cap'})`);
  });
  const run = await owner.write(table, await arena.inputs.change(table.inputs.length - 1), 'merge');
  const note = await arena.check(owner, table);
  await owner.settle?.(table);
  return { ...run, note };
}

export async function merge(arena) {
  const contenders = [
    { name: 'Lakegate', run: () => mergeNext(arena, arena.lakegate) },
    ...arena.peers.map((peer) => entryOf(peer, ['merge'], () => mergeNext(arena, peer))),
  ];
  const results = await race(contenders, { ...arena, hopeless: hopeless.merge });
  arena.ownMerge = results[0];
  const ratios = [
    ...faster(results[0], named(results, 'PyIceberg'), 10),
    ...faster(results[0], fastest(results, 'isPeer'), 2, 'the fastest peer'),
  ];
  return { title: 'Merge 1%', results, ratios };
}

export async function mergeIntoLarger(arena) {
  const { lakegate, inputs, runs } = arena;
  const usual = arena.ownMerge ?? (await race([{ name: 'Lakegate', run: () => mergeNext(arena, lakegate) }], arena))[0];
  const changes = [];
  for (let round = 0; round < runs; round++) changes.push(await inputs.change(round, 10));
  const table = lakegate.newTable({ isKeyed: true });
  await lakegate.write(table, await inputs.base(10));

  // No pause is long enough for the table's profile to start, so the rows are checked at the end.
  const { result: files } = await arena.outside.call('data_files', { ...(await lakegate.locate(table)), s3: null });
  const scan = () => timed(() => duckdb.rows(`SELECT sum(id) FROM read_parquet([${files.map(literal)}])`));
  const contenders = [
    { name: 'Lakegate, ten times larger', run: (round) => lakegate.write(table, changes[round]) },
    { name: 'Bare scan of its key column', run: scan },
  ];
  const [larger, bare] = await race(contenders, arena);
  await arena.check(lakegate, table);
  const ratios = [atMost('Added time against the scan', (larger.seconds - usual.seconds) / bare.seconds, 2)];
  return { title: 'The same merge into a table ten times larger', results: [usual, larger, bare], ratios };
}

export async function memory(arena) {
  const [results, ratios] = [[], []];
  for (const [times, mostMb] of [
    [1, 700],
    [10, 1000],
  ]) {
    const input = await arena.inputs.base(times);
    const size = `${((await arena.inputs.baseRows()) * times).toLocaleString('en-US')} rows`;
    const run = () => arena.load(arena.lakegate, input);
    results.push(...(await race([{ name: `Lakegate, ${size}`, run }], { runs: 1 })));
    // The load has reset each peak.
    for (const service of ['validate', 'converter']) {
      ratios.push(atMost(`Peak of ${service}, ${size}`, peakMbOf(arena.site.pids[service]), mostMb, ' MB'));
    }
  }
  ratios.push(atMost('Time for ten times the rows', results[1].seconds / results[0].seconds, 12));
  return { title: 'Memory', results, ratios };
}

export async function readerMemory(arena) {
  const [results, ratios] = [[], []];
  for (const name of ['xlsx', 'shapefile', 'jsonl']) {
    const input = await arena.inputs.shape(name, 5);
    const run = () => arena.load(arena.lakegate, input);
    results.push(...(await race([{ name: `Lakegate, ${name}`, run }], { runs: 1 })));
    ratios.push(atMost(`Peak of validate, ${name}`, peakMbOf(arena.site.pids.validate), 1000, ' MB'));
  }
  return { title: 'Memory of the readers', results, ratios };
}

export const shape = (name) => async (arena) => {
  const input = await arena.inputs.shape(name);
  const peers = arena.peersNamed('dlt', 'Sling', 'ingestr', 'PyIceberg');
  const contenders = [
    { name: 'Lakegate', run: () => arena.load(arena.lakegate, input) },
    ...peers.map((peer) => entryOf(peer, [input.format], () => arena.load(peer, input))),
  ];
  const results = await race(contenders, arena);
  const loader = fastest(results, 'isLoader');
  const ratios = [
    ...faster(results[0], loader, 2, 'the fastest loader'),
    ...faster(results[0], named(results, 'PyIceberg'), loader ? undefined : 1, 'with the fastest Python reader'),
  ];
  return { title: `Load ${name}`, results, ratios };
};
