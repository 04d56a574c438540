import { InputError } from '@lakegate/errors';
import { projectionOf, UNSURE_DATUM } from '../projection.js';
import type { Raster } from './description.js';

export const CRS_FIX = 'Give the reading step a crs as a PROJ string, or reproject the file to EPSG:4326.';

const WGS_84 = 4326;
const [PROJECTED_MODEL, DEGREE] = [1, 9102];
/** What proj4 would misplace, or needs other files for. */
const UNSUPPORTED = /\+proj=(geocent|eqc)|\+axis=\w{3}|\+pm=(?!0 )|\+nadgrids=[^@]|nzgd49/;
/** The translator gets others wrong, such as the polar stereographic and the Mercators. */
const WELL_TRANSLATED = /^\+proj=(longlat|tmerc|lcc|laea|aea|sinu) /;

type GeoKeys = Record<string, unknown>;

const parameter = (definition: string, name: string): number =>
  Number(new RegExp(`\\+${name}=(\\S+)`).exec(definition)?.[1]);

/** For proj4. Undefined if it is WGS 84 in degrees. The user may declare `EPSG:CODE`, a PROJ string or WKT. */
export async function rasterCrs({ file, geoKeys, wkt }: Raster, declared?: string): Promise<string | undefined> {
  const text = declared ?? wkt;
  const code = Number(/(?:^EPSG:|"EPSG",\s*"?)(\d+)(?:"?]])?$/i.exec(text ?? '')?.[1]);
  if (declared && !code) return declared;
  const keys = code
    ? { [code >= 4000 && code < 5000 ? 'GeographicTypeGeoKey' : 'ProjectedCSTypeGeoKey']: code }
    : geoKeys;
  const crs = text && !code ? text : await crsOf(keys, file);
  if (!crs || 'GeogTOWGS84GeoKey' in keys || (await projectionOf(crs, file, CRS_FIX)).hasSureDatum) return crs;
  const fix = 'Reproject the file to EPSG:4326, or give the reading step a crs with the +towgs84 of your region';
  const example = crs.includes('+towgs84') ? `. A common one is "${crs.trim()}"` : '';
  throw InputError.of('crs', `${UNSURE_DATUM} ${fix}${example}.`, { file });
}

/**
 * A list of EPSG codes knows the datums' shifts but is old. A translator of GeoTIFF's keys is current but knows no
 * shift. So the list comes first, unless the translator contradicts it.
 */
async function crsOf(keys: GeoKeys, file: string): Promise<string | undefined> {
  const refuse = (cause: string): never => {
    throw InputError.of('crs', `${cause}. ${CRS_FIX}`, { file });
  };
  const isProjected = keys.GTModelTypeGeoKey === PROJECTED_MODEL || 'ProjLinearUnitsGeoKey' in keys;
  const code = keys.ProjectedCSTypeGeoKey ?? (isProjected ? undefined : keys.GeographicTypeGeoKey);
  if (code === WGS_84) return undefined;
  if (code === undefined && !isProjected) refuse('names no coordinate system');

  const [{ default: list }, { toProj4 }] = await Promise.all([
    import('proj4-list'),
    import('geotiff-geokeys-to-proj4'),
  ]);
  const listed = (code: unknown): string | undefined =>
    (list as Record<string, string[] | undefined>)[`EPSG:${String(code)}`]?.[1];
  const { proj4: translated, errors, conversionParameters: units } = toProj4(keys);
  const unknown = (): never => refuse('has a coordinate system that is not supported');

  const known = listed(code);
  if (known) {
    const differs = (name: string): boolean => Math.abs(parameter(known, name) - parameter(translated, name)) > 1e-3;
    const origin = ['x_0', 'y_0', 'lon_0', ...(WELL_TRANSLATED.test(translated) ? ['lat_0'] : [])];
    const metres = parameter(known, 'to_meter') || (/units=(us-)?ft/.test(known) ? 0.3048 : 1);
    const hasOtherUnits = Math.abs(metres / (parameter(translated, 'to_meter') || 1) - 1) > 1e-4;
    return UNSUPPORTED.test(known) || origin.some(differs) || hasOtherUnits ? unknown() : known;
  }
  const wkt = /^ESRI PE String = (PROJCS.*)/s.exec(String(keys.PCSCitationGeoKey))?.[1];
  if (wkt && /D_(WGS_1984|ETRS_1989|North_American_1983)/.test(wkt)) return wkt;

  const isSound =
    Object.keys(errors).every((error) => error === 'bothGCSAndPCSAreSet') &&
    WELL_TRANSLATED.test(translated) &&
    !UNSUPPORTED.test(translated) &&
    !/\+axis=\w?[ws]/.test(translated) &&
    translated.includes('=longlat') === (!isProjected && !('ProjectedCSTypeGeoKey' in keys)) &&
    (keys.GeogAngularUnitsGeoKey ?? DEGREE) === DEGREE &&
    units.x === 1;
  if (!isSound) unknown();
  const major = parameter(translated, 'a');
  if (major === 6_378_137 || major === parameter(translated, 'b') || translated.includes('+towgs84')) return translated;
  const shift = /\+(towgs84|datum)=\S+/.exec(listed(keys.GeographicTypeGeoKey) ?? '')?.[0];
  return shift ? `${translated} ${shift}` : refuse('has a datum whose shift to WGS 84 is not known');
}
