import { InputError, type Problem } from '@lakegate/errors';
import { Tinypool } from 'tinypool';
import type { RasterReading } from '../config.js';
import { projectionOf, type Projection } from '../projection.js';
import { Band, type Block } from './band.js';
import { CRS_FIX } from './crs.js';
import type { Affine, Raster } from './description.js';
import { interpolate, SPAN, type Locate } from './line.js';

const WORTH_A_CURVE = 12;

export interface PixelRequest {
  reading: RasterReading;
  raster: Raster;
  crs?: string;
  blocks: [start: number, end: number];
}

export interface Pixels {
  /** The latitude, longitude and value of each. */
  triples: Float64Array;
  outOfBounds: number;
}

/** An error loses its class between threads, so the user's errors travel as data. */
export default async function work(request: PixelRequest): Promise<Pixels | { problems: Problem[] }> {
  try {
    const pixels = await Band.use(request.raster, (band) => pixelsOf(band, request));
    // The buffer changes threads without a copy.
    const movable = { [Tinypool.transferableSymbol]: pixels.triples.buffer, [Tinypool.valueSymbol]: pixels };
    return Tinypool.move(movable as never) as unknown as Pixels;
  } catch (error) {
    if (error instanceof InputError) return { problems: error.problems };
    throw error;
  }
}

async function pixelsOf(band: Band, { reading, raster, crs, blocks: [start, end] }: PixelRequest): Promise<Pixels> {
  const toDegrees = crs ? (await projectionOf(crs, reading.file_path, CRS_FIX)).toDegrees : undefined;
  const gatherer = new Gatherer(raster.affine, reading, (end - start) * raster.blockPixels, toDegrees);
  for (let index = start; index < end; index++) {
    const block = await band.block(index);
    if (!block) continue;
    const { left, top, width, values } = block;
    for (let line = 0; line * width < values.length; line++) {
      for (let column = 0; column < width; column += SPAN)
        gatherer.add(block, line * width + column, Math.min(SPAN, width - column), left + column, top + line);
    }
  }
  return gatherer.pixels;
}

/** Keeps the pixels that have data and lie within the bounds. */
class Gatherer {
  private readonly triples: Float64Array;
  private readonly withData = new Int32Array(SPAN);
  private readonly xs = new Float64Array(SPAN);
  private readonly ys = new Float64Array(SPAN);
  private length = 0;
  private outOfBounds = 0;

  constructor(
    private readonly affine: Affine,
    private readonly bounds: RasterReading,
    mostPixels: number,
    private readonly toDegrees?: Projection['toDegrees'],
  ) {
    this.triples = new Float64Array(3 * mostPixels);
  }

  get pixels(): Pixels {
    return { triples: this.triples.subarray(0, this.length), outOfBounds: this.outOfBounds };
  }

  /** `count` values from `first` on, which lie in the raster's `row` from the column `left`. */
  add({ values, hasData }: Block, first: number, count: number, left: number, row: number): void {
    const { withData, xs, ys, triples } = this;
    let found = 0;
    for (let at = 0; at < count; at++) if (hasData[first + at]) withData[found++] = at;
    if (found === 0) return;
    this.locate(found, left, row);

    const { min_lat, max_lat, min_long, max_long } = this.bounds;
    for (let index = 0; index < found; index++) {
      const at = withData[index]!;
      if (ys[at]! > min_lat && ys[at]! < max_lat && xs[at]! > min_long && xs[at]! < max_long) {
        triples[this.length++] = ys[at]!;
        triples[this.length++] = xs[at]!;
        triples[this.length++] = values[first + at]!;
      } else this.outOfBounds++;
    }
  }

  private locate(found: number, left: number, row: number): void {
    const { withData, xs, ys, toDegrees } = this;
    const [a, b, c, d, e, f] = this.affine;
    const locate: Locate = (at) => {
      const [x, y] = [a * (left + at) + b * row + c, d * (left + at) + e * row + f];
      return toDegrees ? toDegrees(x, y) : [x, y];
    };
    if (toDegrees && found >= WORTH_A_CURVE && interpolate(locate, withData[found - 1]! + 1, xs, ys)) return;
    for (let index = 0; index < found; index++) [xs[withData[index]!], ys[withData[index]!]] = locate(withData[index]!);
  }
}
