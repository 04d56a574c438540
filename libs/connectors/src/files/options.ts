// Spark's options, as those of Lakegate's readers and writers.
import type { WriteOptions } from '@lakegate/engine';
import { InputError, shown } from '@lakegate/errors';
import { readingOptionsOf, type ReadingOptions } from '@lakegate/schema';
import pMap from 'p-map';
import type { LakeContext } from '../connector.js';
import { isOn, lowerCased, type Dataset, type Options } from '../dataset.js';

const separatorOf = ({ sep, delimiter }: Options): string | undefined => (sep ?? delimiter)?.replace('\\t', '\t');

/** Such as `'My sheet'!A1`. */
function addressOf({ dataaddress = '' }: Options): { sheet?: string; cells: string } {
  const [, quoted, bare, cells] = /^(?:'(.+)'!|(.+)!)?(.*)$/s.exec(dataaddress)!;
  return { sheet: quoted?.replaceAll("''", "'") ?? bare, cells: cells! };
}

export async function writingOf({ id, format, writeoptions }: Dataset, context: LakeContext): Promise<WriteOptions> {
  const options = lowerCased(writeoptions);
  const { sheet, cells } = addressOf(options);
  if (!/^(A1)?$/i.test(cells))
    throw InputError.of('dataset', `${shown(id)} is written from a sheet's first cell. End its dataAddress in !A1.`);
  return {
    ...{ header: isOn(options.header), separator: separatorOf(options), nullText: options.nullvalue },
    ...{ formulas: options.formulas === 'escape' ? 'escape' : 'keep', sheet, geometry: options.geometry },
    systems: options.crs ? [options.crs] : format === 'GEOJSON' ? await systemsRead(context) : [],
  };
}

/** The coordinate systems of the tables that the task has read. */
async function systemsRead({ lake }: LakeContext): Promise<string[]> {
  const tables = await pMap(lake.sources.tables, (table) => lake.find(lake.nameOf(table)));
  return tables.flatMap((table) => table?.metadata.properties?.['geo.crs'] ?? []);
}

export function readingOf(options: Options): ReadingOptions {
  const { header, headerrow, encoding, charset, nullvalue, quote, escape, comment } = options;
  const { sheet, cells } = addressOf(options);
  // To pass over these would give other rows or values than Spark does.
  const unread = {
    'a dataAddress that does not end in A1': !/^(A1)?$/i.test(cells),
    'a quote or escape other than "': [quote, escape].some((sign) => sign && sign !== '"'),
    'the option comment': Boolean(comment),
  };
  const [what] = Object.entries(unread).find(([, isGiven]) => isGiven) ?? [];
  if (what)
    throw InputError.of(
      'dataset',
      `Files cannot be read with ${what}. Leave it out; headerRow skips lines above the header.`,
    );
  return {
    headerRow: isOn(header) ? undefined : 0,
    ...readingOptionsOf(headerrow ? { 'Header row': headerrow } : {}),
    separator: separatorOf(options),
    encoding: encoding ?? charset,
    nullValues: nullvalue ? [nullvalue] : undefined,
    quotes: quote === '' ? false : undefined,
    sheet,
  };
}
