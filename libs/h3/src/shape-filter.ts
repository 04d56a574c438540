import { InputError, listed, shown } from '@lakegate/errors';
import { readPolygons } from '@lakegate/readers/polygons';
import { projectionOf, UNSURE_DATUM } from './projection.js';
import { Region } from './region.js';

export type PositionTest = (latitude: number, longitude: number) => boolean;

/** Whether a position lies in a shapefile's shapes, or in those whose field `name` is the region. */
export async function shapeFilter(file: string, name: string | undefined): Promise<PositionTest> {
  const { features, crs } = await readPolygons(file, name === undefined ? undefined : 'name');
  const chosen = features.filter(({ label }) => label === name);
  if (name !== undefined && chosen.length === 0) {
    const known = listed([...new Set(features.flatMap(({ label }) => label ?? []))].sort());
    throw InputError.of('region', `has no region ${shown(name)}. It has ${known || 'none'}.`, { file });
  }
  const polygons = chosen.flatMap(({ polygons }) => polygons);
  const isProjected = crs !== undefined && /^\s*PROJ/i.test(crs);
  const farthest = isProjected ? Number.MAX_SAFE_INTEGER : 361;
  if (!polygons.flat().every((ring) => ring.every(([x, y]) => Math.abs(x) <= farthest && Math.abs(y) <= farthest)))
    throw InputError.of('crs', 'has coordinates that are no degrees. Add its .prj file, or export it again.', { file });

  const region = new Region(polygons);
  const fix = 'Save it in EPSG:4326.';
  const projection = crs ? await projectionOf(crs, file, fix) : undefined;
  if (!projection || projection.isPlainDegrees) return (latitude, longitude) => region.contains(longitude, latitude);
  if (!projection.hasSureDatum) throw InputError.of('crs', `${UNSURE_DATUM} ${fix}`, { file });
  return (latitude, longitude) => region.contains(...projection.fromDegrees(longitude, latitude));
}
