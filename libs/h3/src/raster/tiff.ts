import { stat } from 'node:fs/promises';
import { inflateSync } from 'node:zlib';
import { InputError, messageOf } from '@lakegate/errors';
import { addDecoder, BaseDecoder, fromFile, type GeoTIFF, type GeoTIFFImage } from 'geotiff';

const MOST_BLOCK_PIXELS = 1 << 24;
const MOST_BLOCK_BYTES = 256 << 20;
const DEFLATE = [8, 32_946];

export const REWRITE = 'Rewrite it, as with gdal_translate -co TILED=YES -co COMPRESS=DEFLATE.';

/** Node's own zlib is several times as fast as the library's, and stops a block that unpacks without end. */
class Inflater extends BaseDecoder {
  override decodeBlock(block: ArrayBufferLike): ArrayBufferLike {
    return new Uint8Array(inflateSync(new Uint8Array(block), { maxOutputLength: MOST_BLOCK_BYTES })).buffer;
  }
}
addDecoder(DEFLATE, () => Promise.resolve(Inflater));

export function refusal(file: string, causeAndFix: string): InputError {
  return InputError.of('geotiff', causeAndFix, { file });
}

export async function withTiff<Result>(file: string, read: (tiff: GeoTIFF) => Promise<Result>): Promise<Result> {
  let tiff: GeoTIFF | undefined;
  try {
    tiff = await fromFile(file);
    return await read(tiff);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refusal(file, `cannot be read as a GeoTIFF (${messageOf(error)}). ${REWRITE}`);
  } finally {
    await tiff?.close();
  }
}

/** An image is stored in blocks: tiles or strips. */
export function blocksOf(image: GeoTIFFImage): {
  kind: 'Tile' | 'Strip';
  across: number;
  count: number;
  pixels: number;
} {
  const across = Math.ceil(image.getWidth() / image.getTileWidth());
  return {
    kind: image.isTiled ? 'Tile' : 'Strip',
    across,
    count: across * Math.ceil(image.getHeight() / image.getTileHeight()),
    pixels: image.getTileWidth() * image.getTileHeight(),
  };
}

/** Refuses what the library would misread, or could not hold in memory. */
export async function checkImage(image: GeoTIFFImage, file: string): Promise<void> {
  const [{ size }, { kind, count, pixels }, tags] = [await stat(file), blocksOf(image), image.fileDirectory];
  if (!(count <= size)) throw new Error('its size contradicts its header');
  if (pixels > MOST_BLOCK_PIXELS || pixels * image.getBytesPerPixel() > MOST_BLOCK_BYTES)
    throw refusal(file, `has tiles or strips of more than 16 million pixels or 256 MB. ${REWRITE}`);
  // The library undoes a predictor in this machine's byte order.
  if (!image.littleEndian && image.getBitsPerSample() > 8 && Number(await tags.loadValue('Predictor')) > 1)
    throw refusal(file, `is big-endian and uses a predictor, which is not supported. ${REWRITE}`);

  const planes = image.planarConfiguration === 2 ? image.getSamplesPerPixel() : 1;
  // Whole lists are one read each, where single entries would be a read each.
  await Promise.all([tags.loadValue(`${kind}Offsets`), tags.loadValue(`${kind}ByteCounts`)]);
  for (let index = 0; index < count * planes; index++) {
    const offset = Number(await tags.loadValueIndexed(`${kind}Offsets`, index));
    // The library would read zeros past the end.
    if (!(offset + Number(await tags.loadValueIndexed(`${kind}ByteCounts`, index)) <= size))
      throw refusal(file, 'is cut short. Copy or download it again.');
  }
}
