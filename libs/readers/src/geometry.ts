import type { SourceColumn } from './reader.js';

/** A position (x, y, then perhaps z and m), or lists of positions to any depth. */
export type Coordinates = readonly number[] | readonly Coordinates[];

/** As GeoJSON has it: a collection has `geometries`, every other type `coordinates`. */
export interface Geometry {
  type: string;
  coordinates?: Coordinates;
  geometries?: readonly Geometry[];
}

export const GEOMETRY_COLUMN: SourceColumn = { name: 'geometry', type: 'string', isGeometry: true };

const DIMENSION_TAGS = ['', '', '', ' Z', ' ZM'];

function isPosition(coordinates: Coordinates): coordinates is readonly number[] {
  return typeof coordinates[0] === 'number';
}

type Visit = (position: readonly number[]) => void;

function descend(coordinates: Coordinates, visit: Visit): void {
  if (isPosition(coordinates)) visit(coordinates);
  else for (const part of coordinates) descend(part, visit);
}

function eachPosition({ coordinates, geometries }: Geometry, visit: Visit): void {
  if (coordinates) descend(coordinates, visit);
  if (geometries) for (const member of geometries) eachPosition(member, visit);
}

/** Written here because npm's WKT writers drop or garble empty parts and positions of unlike length. */
export function wktOf(geometry: Geometry): string {
  let dimensions = 2;
  eachPosition(geometry, ({ length }) => (dimensions = Math.max(dimensions, length)));
  return tagged(geometry, dimensions);
}

function tagged({ type, coordinates = [], geometries }: Geometry, dimensions: number): string {
  const list = (parts: string[]): string => (parts.length > 0 ? `(${parts.join(', ')})` : 'EMPTY');
  const text = (part: Coordinates): string => {
    if (!isPosition(part)) return (!type.endsWith('Point') && plainLine(part, dimensions)) || list(part.map(text));
    // All positions must be of one length; NaN is how GEOS spells a missing height.
    let position = `${part[0]} ${part[1]}`;
    for (let axis = 2; axis < dimensions; axis++) position += ` ${part[axis] ?? NaN}`;
    return type.endsWith('Point') ? `(${position})` : position;
  };
  const body = geometries ? list(geometries.map((member) => tagged(member, dimensions))) : text(coordinates);
  return `${type.toUpperCase()}${DIMENSION_TAGS[dimensions]} ${body}`;
}

/** A list of whole, finite positions. `JSON.stringify` writes the same digits as a template in half the time. */
function plainLine(parts: readonly Coordinates[], dimensions: number): string | undefined {
  const isPlain = (part: Coordinates): boolean => part.length === dimensions && part.every(Number.isFinite);
  if (parts.length === 0 || !parts.every(isPlain)) return undefined;
  return `(${JSON.stringify(parts).slice(2, -2).replaceAll(',', ' ').replaceAll('] [', ', ')})`;
}

/** The box around geometries. Its `box` can travel between threads, which the class cannot. */
export class Bounds {
  box?: [minX: number, minY: number, maxX: number, maxY: number];

  add(geometry: Geometry): void {
    eachPosition(geometry, ({ 0: x = NaN, 1: y = NaN }) => {
      if (!Number.isFinite(x) || !Number.isFinite(y)) return;
      const box = (this.box ??= [x, y, x, y]);
      if (x < box[0]) box[0] = x;
      if (y < box[1]) box[1] = y;
      if (x > box[2]) box[2] = x;
      if (y > box[3]) box[3] = y;
    });
  }
}

/** The table properties of a file with geometries. What is unknown is left out. */
export function geoProperties(facts: {
  crs?: string;
  bounds: Pick<Bounds, 'box'>;
  format: string;
}): Record<string, string> {
  const { crs, bounds, format } = facts;
  return {
    ...(crs && { 'geo.crs': crs }),
    ...(bounds.box && { 'geo.bounds': JSON.stringify(bounds.box) }),
    'geo.format': format,
  };
}
