import { stat } from 'node:fs/promises';
import { counted } from '@lakegate/errors';
import { Bounds, GEOMETRY_COLUMN, geoProperties } from '../geometry.js';
import type { Reader } from '../reader.js';
import { plainCells, rowFileRelations } from '../row-file.js';
import { allShares, sharesOf } from '../shares.js';
import { decodeDocument, readHead } from '../text.js';
import type { Features, FeaturesRequest } from './features.js';

const LONGEST_NOTE_BYTES = 1 << 16;

/** The parts are decoded here, since npm's readers drop heights or measures and round numeric fields to doubles. */
export const shapefileReader: Reader<FeaturesRequest, Features> = {
  format: 'shapefile',
  extensions: ['shp'],
  companions: { required: ['dbf', 'shx'], optional: ['prj', 'cpg'] },
  work: async (request) => (await import('./features.js')).readFeatures(request),

  async open(file, { options, newPath, work }) {
    const [crs, codePage] = await Promise.all([noteIn(file.companions.prj), noteIn(file.companions.cpg)]);
    const sizes = await Promise.all([file.path, file.companions.dbf!].map(async (path) => (await stat(path)).size));
    const request = { file, encoding: options.encoding, codePage };
    const shares = await allShares(
      sharesOf(sizes[0]! + sizes[1]!).map((share) => work({ ...request, share, target: newPath() })),
    );
    const [{ attributes, encodingRemarks }] = shares as [Features];
    const bounds = new Bounds();
    for (const { box } of shares)
      if (box) bounds.add({ type: 'MultiPoint', coordinates: [box.slice(0, 2), box.slice(2)] });
    const remarks = [...encodingRemarks, ...remarksOn(shares)];
    if (!crs) remarks.push('has no .prj file that names its coordinate system, so none is recorded.');
    const columns = [...attributes, GEOMETRY_COLUMN];
    const properties = geoProperties({ crs, bounds, format: 'shapefile' });
    const readings = shares.map(({ rowFile }) => ({ rowFile, cells: plainCells(columns.length) }));
    return [{ columns, ...rowFileRelations(...readings), remarks, properties }];
  },
};

function remarksOn(shares: Features[]): string[] {
  const total = (count: 'deleted' | 'cutTexts'): number => shares.reduce((sum, share) => sum + share[count], 0);
  const [deleted, cutTexts] = [total('deleted'), total('cutTexts')];
  const remarks: string[] = [];
  if (deleted > 0) remarks.push(`has ${counted(deleted, 'record')} marked as deleted, which the table leaves out.`);
  if (cutTexts > 0) {
    remarks.push(
      `has ${counted(cutTexts, 'text')} cut off inside a letter by a field's width; "\ufffd" marks the place.`,
    );
  }
  return remarks;
}

async function noteIn(path: string | undefined): Promise<string | undefined> {
  return (
    path &&
    decodeDocument(await readHead(path, LONGEST_NOTE_BYTES))
      .replaceAll('\0', '')
      .trim()
  );
}
