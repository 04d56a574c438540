import type { GeoTIFFImage } from 'geotiff';
import type { Raster } from './description.js';
import { blocksOf, withTiff } from './tiff.js';

/** The pixels of a tile or strip, line by line. */
export interface Block {
  left: number;
  top: number;
  width: number;
  values: ArrayLike<number>;
  /** 0 for a pixel without data. */
  hasData: Uint8Array;
}

/** Reads the first band of a GeoTIFF. */
export class Band {
  private constructor(
    private readonly raster: Raster,
    private readonly image: GeoTIFFImage,
    private readonly mask?: GeoTIFFImage,
  ) {}

  static use<Result>(raster: Raster, read: (band: Band) => Promise<Result>): Promise<Result> {
    const { file, mask } = raster;
    return withTiff(file, async (tiff) => {
      const image = await tiff.getImage();
      if (!mask) return read(new Band(raster, image));
      return withTiff(mask.file, async (masks) => read(new Band(raster, image, await masks.getImage(mask.image))));
    });
  }

  /** Undefined for a block that a sparse file leaves out as no data. */
  async block(index: number): Promise<Block | undefined> {
    const { image, mask } = this;
    const { noData, noDataColour = [], alpha } = this.raster;
    const { kind, across } = blocksOf(image);
    const bytes = Number(await image.fileDirectory.loadValueIndexed(`${kind}ByteCounts`, index));
    if (bytes === 0 && noData !== undefined) return undefined;

    const left = (index % across) * image.getTileWidth();
    const top = Math.floor(index / across) * image.getTileHeight();
    const right = Math.min(left + image.getTileWidth(), image.getWidth());
    const bottom = Math.min(top + image.getTileHeight(), image.getHeight());
    const window = [left, top, right, bottom];
    const samples = [...new Set([0, ...noDataColour.keys(), alpha ?? 0])];
    const bands: ArrayLike<number>[] = await image.readRasters({ window, samples });

    const values = bands[0]!;
    const hasData = new Uint8Array(values.length).fill(1);
    if (noData !== undefined) hideWhere(hasData, values, noData);
    if (alpha !== undefined) hideWhere(hasData, bands[samples.indexOf(alpha)]!, 0);
    if (mask) hideWhere(hasData, (await mask.readRasters({ window, samples: [0] }))[0]!, 0);
    for (let at = 0; noDataColour.length > 0 && at < values.length; at++)
      if (noDataColour.every((value, band) => bands[band]![at] === value)) hasData[at] = 0;
    return { left, top, width: right - left, values, hasData };
  }
}

function hideWhere(hasData: Uint8Array, values: ArrayLike<number>, hidden: number): void {
  const hidesNaN = Number.isNaN(hidden);
  for (let at = 0; at < values.length; at++)
    if (hidesNaN ? Number.isNaN(values[at]) : values[at] === hidden) hasData[at] = 0;
}
