// Files beside a GeoTIFF that GDAL, and so QGIS and rasterio, take for part of it.
import { createReadStream, existsSync } from 'node:fs';
import { messageOf } from '@lakegate/errors';
import { SaxesParser } from 'saxes';
import { refusal } from './tiff.js';

const FOLD_IN = 'Make one file of the raster and its side files, as with gdalwarp.';

/** What an `.aux.xml` says of the first band, as it spells it. It overrides the GeoTIFF's own tags. */
export type Overrides = Partial<
  Record<'SRS' | 'GeoTransform' | 'NoDataValue' | 'Scale' | 'Offset' | 'NODATA_VALUES', string>
>;

export function sideFile(stem: string, ending: string): string | undefined {
  return [ending, ending.toUpperCase()].map((spelling) => stem + spelling).find((path) => existsSync(path));
}

export async function overridesOf(raster: string): Promise<Overrides> {
  const erdas = sideFile(raster, '.aux') ?? sideFile(raster.replace(/\.\w+$/, ''), '.aux');
  if (erdas) {
    const cause = 'may change the raster’s position or no-data value, and is not read.';
    throw refusal(erdas, `${cause} ${FOLD_IN} If it holds only statistics and pyramids, move it away.`);
  }
  const file = sideFile(raster, '.aux.xml');
  if (!file) return {};

  const [parser, overrides] = [new SaxesParser(), {} as Record<string, string>];
  const path: string[] = [];
  let [text, hasControlPoints] = ['', false];
  parser.on('opentag', ({ name, attributes: { band, key, domain } }) => {
    path.push([name, band ?? key ?? domain].filter(Boolean).join(' '));
    hasControlPoints ||= name === 'GCP' || name === 'SourceGCPs';
    text = '';
  });
  parser.on('text', (more) => (text += more));
  parser.on('closetag', () => {
    const known = /^(?:(SRS|GeoTransform)|PAMRasterBand 1\/(NoDataValue|Scale|Offset)|Metadata\/MDI (NODATA_VALUES))$/;
    const name = known.exec(path.slice(1, 4).join('/'))?.slice(1).join('');
    if (name && text.trim()) overrides[name] = text.trim();
    path.pop();
  });
  try {
    for await (const chunk of createReadStream(file, 'utf8')) parser.write(chunk as string);
    parser.close();
  } catch (error) {
    throw refusal(file, `cannot be read as XML (${messageOf(error)}). Copy it again, or move it away.`);
  }
  if (hasControlPoints) throw refusal(file, `places the raster by control points, and not on a grid. ${FOLD_IN}`);
  return overrides;
}
