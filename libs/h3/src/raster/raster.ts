import { availableParallelism } from 'node:os';
import { DOUBLE, DuckDBDataChunk, type DuckDBAppender } from '@duckdb/node-api';
import { identifier, type Session } from '@lakegate/engine';
import { counted, InputError } from '@lakegate/errors';
import { pMapIterable } from 'p-map';
import { Tinypool } from 'tinypool';
import { POSITION, type RasterReading } from '../config.js';
import type { Load } from '../job.js';
import { checkUnique, type Points } from '../points.js';
import { rasterCrs } from './crs.js';
import { describeRaster } from './description.js';
import type work from './raster.worker.js';
import type { PixelRequest } from './raster.worker.js';

const THREADS = Math.min(availableParallelism(), 8);
const WINDOW_PIXELS = 1 << 18;
const CHUNK_ROWS = 2048;

/** Threads decode and reproject a window each. The pixels gather in a table, which moves to disk as it grows. */
export async function readRaster(session: Session, reading: RasterReading, { log, config }: Load): Promise<Points> {
  const { file_path: file, data_field: name } = reading;
  checkUnique(
    [...POSITION, name].map((name) => ({ name })),
    config.file,
  );
  const raster = await describeRaster(file);
  const { blocks, blockPixels, scale, offset } = raster;
  const crs = await rasterCrs(raster, reading.crs);
  const step = Math.ceil(WINDOW_PIXELS / blockPixels);
  const windows = Array.from({ length: Math.ceil(blocks / step) }, (_, index): PixelRequest => ({
    reading,
    raster,
    crs,
    blocks: [index * step, Math.min((index + 1) * step, blocks)],
  }));

  await session.run('CREATE TEMP TABLE pixels (latitude DOUBLE, longitude DOUBLE, value DOUBLE)');
  const appender = await session.connection.createAppender('pixels');
  const filename = new URL('./raster.worker.js', import.meta.url).href;
  const threads = new Tinypool({ filename, minThreads: 1, maxThreads: THREADS, idleTimeout: 60_000 });
  let outOfBounds = 0;
  try {
    const read = (window: PixelRequest): ReturnType<typeof work> => threads.run(window) as ReturnType<typeof work>;
    for await (const pixels of pMapIterable(windows, read, { concurrency: THREADS + 1 })) {
      if ('problems' in pixels) throw new InputError(pixels.problems);
      append(appender, pixels.triples);
      outOfBounds += pixels.outOfBounds;
    }
  } finally {
    await threads.destroy();
    appender.closeSync();
  }
  if (outOfBounds > 0)
    log(`Left out: ${counted(outOfBounds, 'pixel')} on or outside the bounds of latitude and longitude.`);
  const isScaled = scale !== 1 || offset !== 0;
  if (isScaled) log(`The file’s scale, ${scale}, and its offset, ${offset}, were applied.`);
  const type = isScaled ? 'DOUBLE' : raster.type;
  const value = isScaled ? `value * '${scale}'::DOUBLE + '${offset}'::DOUBLE` : `value::${type}`;
  const rows = `(SELECT latitude, longitude, ${value} AS ${identifier(name)} FROM pixels)`;
  return { name: file, rows, keys: [], data: [{ name, type }] };
}

function append(appender: DuckDBAppender, triples: Float64Array): void {
  const chunk = DuckDBDataChunk.create([DOUBLE, DOUBLE, DOUBLE], CHUNK_ROWS);
  const vectors = [0, 1, 2].map((column) => chunk.getColumnVector(column));
  for (let start = 0; start < triples.length; start += 3 * CHUNK_ROWS) {
    const count = Math.min(CHUNK_ROWS, (triples.length - start) / 3);
    for (const [column, vector] of vectors.entries()) {
      for (let row = 0; row < count; row++) vector.setItem(row, triples[start + 3 * row + column]!);
      vector.flush();
    }
    chunk.rowCount = count;
    appender.appendDataChunk(chunk);
  }
}
