import { counted } from '@lakegate/errors';
import { Bounds, wktOf } from '../geometry.js';
import type { InputFile, SourceColumn } from '../reader.js';
import { RowFileWriter, type RowFile } from '../row-file.js';
import { rangeOf, type Share } from '../shares.js';
import { Dbf } from './dbf.js';
import { encodingOfDbf, type EncodingHints } from './encoding.js';
import { Part } from './part.js';
import { Shapes } from './shapes.js';

export interface FeaturesRequest extends EncodingHints {
  file: InputFile;
  share: Share;
  target: string;
}

export interface Features {
  attributes: SourceColumn[];
  rowFile: RowFile;
  box: Bounds['box'];
  deleted: number;
  cutTexts: number;
  encodingRemarks: string[];
}

/** Joins each shape with the record of the same number, which is the row's `line`. */
export function readFeatures({ file, share, target, ...hints }: FeaturesRequest): Features {
  const companion = (ending: string): Part => new Part(file.companions[ending]!, file.name.replace(/\w+$/, ending));
  const [shp, shx, dbf] = [new Part(file.path, file.name), companion('shx'), companion('dbf')];
  try {
    const [shapes, table] = [new Shapes(shp, shx), new Dbf(dbf)];
    if (shapes.count !== table.count) {
      const counts = `has ${counted(shapes.count, 'shape')}, but ${dbf.name} has ${counted(table.count, 'record')}`;
      throw shp.damaged(`${counts}, so they cannot be matched`);
    }
    const { encoding, remarks } = encodingOfDbf(table, hints);
    const attributes = table.columns(encoding);
    // Every share reads the fields' names, but they count once.
    if (share.index > 0) table.cutTexts = 0;
    const written = writeRows(shapes, table, encoding, { share, target });
    return { ...written, attributes, cutTexts: table.cutTexts, encodingRemarks: remarks };
  } finally {
    for (const part of [shp, shx, dbf]) part.close();
  }
}

function writeRows(
  shapes: Shapes,
  table: Dbf,
  encoding: string,
  { share, target }: Pick<FeaturesRequest, 'share' | 'target'>,
): Pick<Features, 'rowFile' | 'box' | 'deleted'> {
  const [rows, bounds] = [new RowFileWriter(target), new Bounds()];
  const [start, end] = rangeOf(share, table.count);
  let deleted = 0;
  for (let index = start; index < end; index++) {
    const record = table.record(index, encoding);
    if (!record) {
      deleted++;
      continue;
    }
    const { cells, fault } = record;
    const shape = shapes.at(index);
    // `wktOf` takes a third coordinate for a height.
    cells.push(shape && (shape.hasOnlyMeasures ? wktOf(shape).replace(' Z ', ' M ') : wktOf(shape)));
    if (shape) bounds.add(shape);
    if (fault) rows.addBroken(index + 1, fault, cells.join('\t'));
    else rows.add(index + 1, cells);
  }
  return { rowFile: rows.close(), box: bounds.box, deleted };
}
