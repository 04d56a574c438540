import { InputError, shown } from '@lakegate/errors';

type Conversion = (x: number, y: number) => [x: number, y: number];

const WGS_84_RADIUS = 6_378_137;
/**
 * The older datums whose one shift to WGS 84 places points as GDAL does, by that shift's metres along x: OSGB36, DHDN,
 * MGI, TM65, Amersfoort, CH1903 and BD72. Many others have a shift for each region, hundreds of metres apart.
 */
const SURE_SHIFTS = [446.448, 598.1, 577.326, 482.53, 565.4171, 674.374, 674.4, -106.8686];

export const UNSURE_DATUM = 'has an older datum, whose shift to WGS 84 is not known for sure.';

export interface Projection {
  hasSureDatum: boolean;
  /** Its coordinates are those of WGS 84, to a metre or two. */
  isPlainDegrees: boolean;
  /** Both give NaN for a point that has no place on the other side. */
  toDegrees: Conversion;
  fromDegrees: Conversion;
}

/** Between WGS 84 and a system given as a PROJ string or WKT. */
export async function projectionOf(definition: string, file: string, fix: string): Promise<Projection> {
  const { default: proj4 } = await import('proj4');
  try {
    const [own, degrees] = [proj4.Proj(definition), proj4.Proj('EPSG:4326')];
    const conversion =
      (from: typeof own, to: typeof own): Conversion =>
      (x, y) => {
        const point = Number.isFinite(x + y) ? proj4.transform(from, to, { x, y }, false) : undefined;
        return [point?.x ?? NaN, point?.y ?? NaN];
      };
    const { a, b, datum, names } = own as unknown as {
      a: number;
      b: number;
      datum: { datum_params?: number[] };
      names: string[];
    };
    const [isModern, shift = []] = [Math.abs(a - WGS_84_RADIUS) < 1 || a === b, datum.datum_params];
    return {
      hasSureDatum: isModern || SURE_SHIFTS.includes(shift[0]!) || definition.includes('TOWGS84['),
      isPlainDegrees: names.includes('longlat') && isModern && shift.slice(0, 3).every((metres) => metres === 0),
      toDegrees: conversion(own, degrees),
      fromDegrees: conversion(degrees, own),
    };
  } catch {
    throw InputError.of('crs', `has the coordinate system ${shown(definition)}, which is not supported. ${fix}`, {
      file,
    });
  }
}
