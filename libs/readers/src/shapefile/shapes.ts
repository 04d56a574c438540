import type { Geometry } from '../geometry.js';
import { LIMITS, pastLimit } from '../limits.js';
import type { Part } from './part.js';
import { patchPolygons, polygonsOf, type Position } from './rings.js';

export interface Shape extends Geometry {
  /** Its third coordinate is a measure, not a height. */
  hasOnlyMeasures: boolean;
}

// The layout is that of the ESRI Shapefile Technical Description (1998).
const FILE_CODE = 9994;
const HEADER_BYTES = 100;
const ENTRY_BYTES = 8;
const [NULL_SHAPE, POINT, POLYLINE, POLYGON, MULTIPOINT, MULTIPATCH] = [0, 1, 3, 5, 8, 31];
/** Ten more is the same shape with heights and perhaps measures, twenty more with measures alone. */
const FLAT_TYPES = [POINT, POLYLINE, POLYGON, MULTIPOINT];
const NO_MEASURE_BELOW = -1e38;

/** The geometries of a .shp file, found by its .shx index, since editors leave gaps and stale shapes behind. */
export class Shapes {
  readonly count: number;

  constructor(
    private readonly shp: Part,
    private readonly shx: Part,
  ) {
    for (const part of [shp, shx]) {
      if (part.exactly(0, 4).readInt32BE() !== FILE_CODE)
        throw part.damaged('is not part of a shapefile, despite its name');
      part.checkReaches(HEADER_BYTES);
    }
    const indexBytes = Math.max(2 * shx.read(24, 4).readUInt32BE(), HEADER_BYTES);
    shx.checkReaches(indexBytes);
    this.count = Math.floor((indexBytes - HEADER_BYTES) / ENTRY_BYTES);
  }

  /** Undefined for a null shape. */
  at(index: number): Shape | undefined {
    const offset = 2 * this.shx.uint32(HEADER_BYTES + index * ENTRY_BYTES);
    this.shp.checkReaches(offset + ENTRY_BYTES);
    const length = 2 * this.shp.uint32(offset + 4);
    this.shp.checkReaches(offset + ENTRY_BYTES + length);
    if (length > LIMITS.recordBytes) {
      const what = `has a shape of more than ${LIMITS.recordBytes >> 20} MB`;
      throw pastLimit(what, 'Simplify it, or split it into its parts.', { file: this.shp.name, line: index + 1 });
    }
    const bytes = this.shp.read(offset + ENTRY_BYTES, length);
    try {
      if (offset < HEADER_BYTES) throw new RangeError();
      return shapeOf(new DataView(bytes.buffer, bytes.byteOffset, length));
    } catch (error) {
      throw error instanceof RangeError ? this.shp.damaged(`is damaged at shape ${index + 1}`) : error;
    }
  }
}

/** Throws a `RangeError` if the record contradicts itself. */
function shapeOf(record: DataView): Shape | undefined {
  const integer = (at: number): number => record.getUint32(at, true);
  const integers = (at: number, count: number): number[] => {
    if (at + 4 * count > record.byteLength) throw new RangeError();
    return Array.from({ length: count }, (_, index) => integer(at + 4 * index));
  };
  const type = integer(0);
  if (type === NULL_SHAPE) return undefined;
  const base = type === MULTIPATCH ? type : type % 10;
  if (type !== MULTIPATCH && (type > 30 || !FLAT_TYPES.includes(base))) throw new RangeError();

  const starts = base === POINT || base === MULTIPOINT ? undefined : integers(44, integer(36));
  const patchTypes = base === MULTIPATCH ? integers(44 + 4 * starts!.length, starts!.length) : [];
  const [start, count] = starts
    ? [44 + 4 * (starts.length + patchTypes.length), integer(40)]
    : base === POINT
      ? [4, 1]
      : [40, integer(36)];
  const positions = positionsOf(record, type, start, count);
  const hasOnlyMeasures = type > 20 && type < 30;

  if (base === POINT) return { type: 'Point', coordinates: positions[0], hasOnlyMeasures };
  if (!starts) return { type: 'MultiPoint', coordinates: positions, hasOnlyMeasures };
  // Otherwise some points would belong to no part, or to two.
  if ((starts[0] ?? count) !== 0 || starts.some((at, index) => at > (starts[index + 1] ?? count)))
    throw new RangeError();
  const parts = starts.map((at, index) => positions.slice(at, starts[index + 1]));
  const members = base === POLYLINE ? parts : base === POLYGON ? polygonsOf(parts) : patchPolygons(parts, patchTypes);
  const kind = base === POLYLINE ? 'LineString' : 'Polygon';
  return members.length > 1
    ? { type: `Multi${kind}`, coordinates: members, hasOnlyMeasures }
    : { type: kind, coordinates: members[0] ?? [], hasOnlyMeasures };
}

/** All x and y pairs come first, then all heights, then all measures. */
function positionsOf(record: DataView, type: number, start: number, count: number): Position[] {
  const double = (at: number): number => record.getFloat64(at, true);
  const positions: Position[] = [];
  let at = start;
  for (; positions.length < count; at += 16) positions.push([double(at), double(at + 8)]);

  const rangeBytes = type !== MULTIPATCH && type % 10 === POINT ? 0 : 16;
  const nextBlock = (): number[] => {
    const first = at + rangeBytes;
    at = first + 8 * count;
    return positions.map((_, index) => double(first + 8 * index));
  };
  if ((type > 10 && type < 20) || type === MULTIPATCH) nextBlock().forEach((z, index) => positions[index]!.push(z));
  if (type > 10 && at + rangeBytes + 8 * count <= record.byteLength) {
    // A position without a measure stays shorter.
    nextBlock().forEach((m, index) => m > NO_MEASURE_BELOW && positions[index]!.push(m));
  }
  return positions;
}
