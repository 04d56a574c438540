import { closeSync, openSync, readFileSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Engine, EngineSettings } from '@lakegate/engine';
import { temporaryFolder } from '@lakegate/testing';
import { excerptOf } from './excerpt.js';

const engine = new Engine(new EngineSettings({}), temporaryFolder());
const rows = (sql) => engine.session((session) => session.rows(sql));

test.each([
  ['a usual footer', 0],
  ['a long footer', 400_000],
])('with %s, an excerpt gives its columns whole for a fraction of the bytes', async (_what, padding) => {
  const [whole, part] = ['whole', 'part'].map((name) => join(temporaryFolder(), name));
  await rows(`COPY (SELECT {a: md5(i::TEXT), b: [i]} AS nested, i * 7 % 1000 AS key, md5((-i)::TEXT) AS text, [i % 3] AS last FROM range(120_000) t(i))
    TO '${whole}' (FORMAT parquet, ROW_GROUP_SIZE 50_000, KV_METADATA {note: '${'x'.repeat(padding)}'},
    FIELD_IDS {nested: {__duckdb_field_id: 1, a: 5, b: {__duckdb_field_id: 6, element: 7}}, key: 2, text: 3, last: {__duckdb_field_id: 4, element: 8}})`);
  const bytes = readFileSync(whole);
  writeFileSync(part, '');
  truncateSync(part, bytes.length);
  const file = openSync(part, 'r+');
  let fetched = 0;
  await excerptOf({ content: 0, file_size_in_bytes: bytes.length }, [{ id: 2 }, { id: 4 }]).fill(
    part,
    async (ranges) => {
      for (const [start, end] of ranges) fetched += writeSync(file, bytes, start, end - start, start);
    },
  );
  closeSync(file);

  expect(fetched).toBeLessThan(bytes.length / 8);
  for (const where of ['true', 'key = 14']) {
    const summed = (path) =>
      rows(`SELECT sum(hash(key, last, file_row_number)) FROM read_parquet('${path}') WHERE ${where}`);
    expect(await summed(part)).toEqual(await summed(whole));
  }
});
