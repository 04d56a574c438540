import { shown } from '@lakegate/errors';
import type { GeoTIFF, GeoTIFFImage } from 'geotiff';
import { overridesOf, sideFile, type Overrides } from './side-files.js';
import { blocksOf, checkImage, refusal, REWRITE, withTiff } from './tiff.js';

const PIXEL_IS_POINT = 2;
const [SIGNED, FLOATING] = [2, 3];
const ALPHA_KINDS = [1, 2];
/** Bits of `NewSubfileType`. */
const [OVERVIEW, MASK] = [1, 4];
/** Far more than a raster and its mask have overviews. A damaged file's chain of images may have no end. */
const MOST_IMAGES = 100;

/** x = a·column + b·row + c, and y = d·column + e·row + f. */
export type Affine = [a: number, b: number, c: number, d: number, e: number, f: number];

/** What is known of a GeoTIFF's first band before its pixels are read. It travels to the threads. */
export interface Raster {
  file: string;
  /** Of the stored values, in SQL. */
  type: string;
  blocks: number;
  blockPixels: number;
  /** From a pixel to its origin corner. */
  affine: Affine;
  geoKeys: Record<string, unknown>;
  /** A coordinate system that overrides `geoKeys`. */
  wkt?: string;
  /** A value is the stored one times `scale`, plus `offset`. */
  scale: number;
  offset: number;
  noData?: number;
  /** A pixel has no data if every band has its value of these. */
  noDataColour?: number[];
  /** The band whose 0 hides a pixel. */
  alpha?: number;
  /** An image whose 0 does so. */
  mask?: { file: string; image: number };
}

export function describeRaster(file: string): Promise<Raster> {
  return withTiff(file, async (tiff) => {
    const image = await tiff.getImage();
    await checkImage(image, file);
    const [type, overrides, { count, pixels }] = [typeOf(image, file), await overridesOf(file), blocksOf(image)];
    const numberOf = (text: string): number => {
      const value = Number(text.replace(/inf(inity)?/i, 'Infinity'));
      if (!Number.isNaN(value) || /nan|#ind/i.test(text)) return value;
      throw refusal(file, `has ${shown(text)} in its metadata where a number belongs. Correct it, as with gdal_edit.`);
    };
    const storedValue = (text: string): number => (type === 'FLOAT' ? singleOf(numberOf(text)) : numberOf(text));

    const [ofFile, ofBand] = [await metadataOf(image, null), await metadataOf(image, 0)];
    const noData = overrides.NoDataValue ?? image.fileDirectory.getValue('GDAL_NODATA')?.replaceAll('\0', '').trim();
    const colour = (overrides.NODATA_VALUES ?? ofFile.NODATA_VALUES)?.trim().split(/\s+/);
    // As in GDAL, the two are overridden as a pair.
    const [scale = '1', offset = '0'] =
      (overrides.Scale ?? overrides.Offset) ? [overrides.Scale, overrides.Offset] : [ofBand.SCALE, ofBand.OFFSET];
    return {
      ...{ file, type, blocks: count, blockPixels: pixels },
      ...{ geoKeys: image.getGeoKeys() ?? {}, wkt: overrides.SRS, affine: affineOf(image, overrides, file) },
      ...{ scale: numberOf(scale), offset: numberOf(offset) },
      noData: noData ? storedValue(noData) : undefined,
      noDataColour: colour?.length === image.getSamplesPerPixel() ? colour.map(storedValue) : undefined,
      alpha: await alphaOf(image),
      mask: (await ownMask(tiff, image, file)) ?? (await sideMask(image, file)),
    };
  });
}

async function metadataOf(image: GeoTIFFImage, band: number | null): Promise<Record<string, string | undefined>> {
  return ((await image.getGDALMetadata(band)) ?? {}) as Record<string, string>;
}

function typeOf(image: GeoTIFFImage, file: string): string {
  const [format, bits] = [image.getSampleFormat(), image.getBitsPerSample()];
  if (format === FLOATING) return bits === 64 ? 'DOUBLE' : 'FLOAT';
  if (format > FLOATING || bits > 32)
    throw refusal(file, 'has complex or 64-bit integer pixels. Convert them, as with gdal_translate -ot Float64.');
  return bits === 32 && format !== SIGNED ? 'BIGINT' : 'INTEGER';
}

function affineOf(image: GeoTIFFImage, { GeoTransform }: Overrides, file: string): Affine {
  const pick = (numbers: ArrayLike<unknown>, order: number[]): Affine =>
    order.map((at) => Number(numbers[at])) as Affine;
  const overriding = GeoTransform && pick(GeoTransform.split(','), [1, 2, 0, 4, 5, 3]);
  if (overriding && overriding.every(Number.isFinite)) return overriding;

  const tags = image.fileDirectory;
  const [scale, tie] = [tags.getValue('ModelPixelScale'), tags.getValue('ModelTiepoint')];
  const matrix = tags.getValue('ModelTransformation');
  let affine: Affine;
  if (scale?.[0] && scale[1] && tie) {
    // As in GDAL, rows run south whatever the sign.
    const [across, down] = [scale[0], -Math.abs(scale[1])];
    affine = [across, 0, tie[3]! - tie[0]! * across, 0, down, tie[4]! - tie[1]! * down];
  } else if (matrix) affine = pick(matrix, [0, 1, 3, 4, 5, 7]);
  else throw refusal(file, 'does not say where its pixels lie on a grid. Georeference it, as with gdalwarp.');
  const [a, b, c, d, e, f] = affine;
  const isPoint = image.getGeoKeys()?.GTRasterTypeGeoKey === PIXEL_IS_POINT;
  return isPoint ? [a, b, c - (a + b) / 2, d, e, f - (d + e) / 2] : affine;
}

/** The bands after the colours are the extra ones. */
async function alphaOf(image: GeoTIFFImage): Promise<number | undefined> {
  const extras = Array.from((await image.fileDirectory.loadValue('ExtraSamples')) ?? [], Number);
  const index = extras.findIndex((kind) => ALPHA_KINDS.includes(kind));
  return index < 0 ? undefined : image.getSamplesPerPixel() - extras.length + index;
}

async function ownMask(tiff: GeoTIFF, masked: GeoTIFFImage, file: string): Promise<Raster['mask']> {
  for (let index = 1; index < MOST_IMAGES && (await tiff.requestIFD(index - 1)).nextIFDByteOffset !== 0; index++) {
    const image = await tiff.getImage(index);
    if ((Number(image.fileDirectory.getValue('NewSubfileType')) & (MASK | OVERVIEW)) !== MASK) continue;
    await checkMask(image, masked, file);
    return { file, image: index };
  }
  return undefined;
}

async function sideMask(masked: GeoTIFFImage, raster: string): Promise<Raster['mask']> {
  const file = sideFile(raster, '.msk');
  if (!file) return undefined;
  await withTiff(file, async (tiff) => checkMask(await tiff.getImage(), masked, file));
  return { file, image: 0 };
}

async function checkMask(mask: GeoTIFFImage, masked: GeoTIFFImage, file: string): Promise<void> {
  if (mask.getWidth() !== masked.getWidth() || mask.getHeight() !== masked.getHeight())
    throw refusal(file, `has a mask of another size than the raster. ${REWRITE}`);
  await checkImage(mask, file);
}

/** Writers spell the largest 32-bit float with too few digits, as in -3.40282e+38. */
function singleOf(noData: number): number {
  const largest = 3.4028234663852886e38;
  return Math.abs(Math.abs(noData) / largest - 1) < 2e-6 ? Math.sign(noData) * largest : Math.fround(noData);
}
