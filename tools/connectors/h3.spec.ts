// The H3 loader against Python's h3, pandas, rasterio and shapely. DuckDB 1.1 reads its files.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lakegate, temporaryFolder } from '@lakegate/testing';
import pMap from 'p-map';
import { installPython } from '../stack/install.mjs';

const folder = temporaryFolder();
const at = (name) => join(folder, name);

async function reference(action, jobs) {
  const python = await installPython('../connectors/h3/requirements.txt');
  const args = ['-IB', 'tools/connectors/h3/reference.py', action, JSON.stringify(jobs)];
  return JSON.parse((await promisify(execFile)(python, args, { env: { ...process.env, PROJ_NETWORK: 'OFF' } })).stdout);
}

const aggregations = (...kinds) => kinds.map((kind) => ({ class_name: `loader.aggregation_step.${kind}Aggregation` }));
const counting = (bounds) => ({ class_name: 'loader.aggregation_step.CountWithinBounds', ...bounds });
const parquet = (name, more) => ({ class_name: 'loader.reading_step.ParquetFileReader', file_path: at(name), ...more });
const geotiff = (name, more) => ({
  ...{ class_name: 'loader.geotiff_reader.GeotiffReader', file_path: at(`${name}.tif`), data_field: 'depth' },
  ...more,
});

async function load(name, steps, env = {}) {
  const output_step = {
    ...{ class_name: 'loader.output_step.LocalDuckdbOutputStep', database_dir: at('out'), dataset_name: name },
    key_columns: steps.aggregation_steps && steps.reading_step.key_columns,
  };
  const config = { ...steps, output_step };
  writeFileSync(at(`${name}.yml`), JSON.stringify(config));
  return { config, ...(await lakegate(['load-pipeline', '--config_path', at(`${name}.yml`)], env)) };
}

/** Two at a time, as in a DAG, so that they also meet at the metadata's file. */
async function expectAsReference(cases, leastRows) {
  const run = async ([name, { tolerance, env, ...steps }]) => {
    const { config, status, stderr } = await load(name, steps, env);
    expect({ name, status, errors: stderr.replace(/^Notice: .*\n/gm, '') }).toEqual({ name, status: 0, errors: '' });
    return { config, tolerance };
  };
  const counts = await reference('compare', await pMap(Object.entries<object>(cases), run, { concurrency: 2 }));
  expect(Math.min(...counts)).toBeGreaterThanOrEqual(leastRows);
}

test('cells and centres at every resolution: the poles, the antimeridian, pentagons, faces’ edges, seeded points', async () => {
  const resolutions = Array.from({ length: 16 }, (_, resolution) => resolution);
  await reference(
    'globe',
    resolutions.map((resolution) => ({ resolution, path: at(`globe${resolution}.parquet`) })),
  );
  const caseOf = (resolution) => ({
    reading_step: parquet(`globe${resolution}.parquet`, { data_columns: ['depth'] }),
    aggregation_steps: aggregations('Mean'),
    aggregation_resolution: resolution,
    // Next to a pole, a centre's last bit is many digits of its longitude.
    tolerance: 1e-6,
  });
  await expectAsReference(Object.fromEntries(resolutions.map((one) => [`globe${one}`, caseOf(one)])), 122);
});

test('aggregates by keys, with gaps, also in several passes', async () => {
  await reference('survey', [{ path: at('keyed.parquet'), rows: 400_000 }]);
  const steps = {
    reading_step: parquet('keyed.parquet', { data_columns: ['depth', 'crates'], key_columns: ['year'] }),
    aggregation_steps: [
      ...aggregations('Min', 'Max', 'Mean', 'Median'),
      counting({ min: 0, max: 3 }),
      counting({ max: 1 }),
    ],
    aggregation_resolution: 5,
  };
  await expectAsReference({ keyed: steps, passes: { ...steps, env: { ENGINE_MEMORY_MB: '128' } } }, 5000);
});

test('shapes with holes, islands, overlaps and points on their borders, also projected', async () => {
  await reference('survey', [{ path: at('survey.parquet'), rows: 30_000 }]);
  await reference('regions', [
    { path: at('plain.shp'), crs: 'EPSG:4326' },
    { path: at('projected.shp'), crs: 'EPSG:3035' },
    { path: at('older.shp'), crs: 'EPSG:4179' },
  ]);
  const filtered = (file, region?) => ({
    reading_step: parquet('survey.parquet', { data_columns: ['depth', 'crates'] }),
    preprocessing_steps: [
      { class_name: 'loader.preprocessing_step.ShapefileFilter', shapefile_path: at(file), region },
    ],
  });
  const cases = {
    every: filtered('plain.shp'),
    named: filtered('plain.shp', 'Öland'),
    star: filtered('projected.shp', 'Star'),
  };
  await expectAsReference(cases, 1000);
  expect((await load('older', filtered('older.shp'))).stderr).toContain('older.shp: has an older datum');
  expect((await load('nowhere', filtered('plain.shp', 'Atlantis'))).stderr).toContain(
    'no region "Atlantis". It has Star, Öland.',
  );
});

describe('GeoTIFF', () => {
  const degrees = { crs: 'EPSG:4326', transform: [0.125, 0, 5, 0, -0.125, 55] };
  const tiles = { tiled: true, blockxsize: 16, blockysize: 16 };
  const metres = (crs, x, y) => ({ crs, transform: [100, 0, x, 0, -100, y], dtype: 'float64' });
  const write = (rasters) =>
    reference(
      'raster',
      Object.entries(rasters).map(([name, options]) => ({ path: at(`${name}.tif`), options })),
    );
  const expectPixels = async (rasters, tolerance?) => {
    await write(rasters);
    const cases = Object.keys(rasters).map((name) => [name, { reading_step: geotiff(name), tolerance }]);
    await expectAsReference(Object.fromEntries(cases), 1000);
  };

  test('layouts, compressions, types and no-data', () =>
    expectPixels({
      striped: { ...degrees, blockysize: 7, nodata: -9999 },
      deflate: { ...degrees, ...tiles, compress: 'deflate', predictor: 3, nodata: '-3.4028234663852886e38' },
      lzw: { ...degrees, dtype: 'int16', compress: 'lzw', predictor: 2, nodata: -32768, blockysize: 8 },
      zstd: { ...degrees, ...tiles, dtype: 'uint32', compress: 'zstd', bigtiff: 'yes', nodata: 4294967295 },
      sparse: { ...degrees, ...tiles, sparse_ok: true, nodata: 'nan' },
      bands: { ...degrees, dtype: 'uint8', count: 3, compress: 'packbits', nodata: 0 },
      big_endian: { ...degrees, count: 2, interleave: 'band', endianness: 'big', nodata: '-inf' },
      turned: { ...degrees, transform: [0.125, 0.0625, 5, 0.03125, 0.125, 55], tags: { AREA_OR_POINT: 'Point' } },
    }));

  test('masks, alpha bands, scales and offsets, in the file and beside it', () => {
    const band = '<PAMRasterBand band="1"><NoDataValue>7</NoDataValue><Scale>0.5</Scale></PAMRasterBand>';
    const pam = `<SRS>UTM</SRS><GeoTransform>4e5, 100, 0, 6e6, 0, -100</GeoTransform>${band}`;
    return expectPixels(
      {
        masked_tiles: { ...degrees, ...tiles, mask: 'internal' },
        masked_strips: { ...degrees, blockysize: 7, mask: 'internal' },
        masked_beside: { ...degrees, ...tiles, mask: 'beside' },
        rgba: { ...degrees, dtype: 'uint8', count: 4, photometric: 'rgb', alpha: 'yes' },
        grey_alpha: { ...degrees, dtype: 'uint16', count: 2, interleave: 'band', alpha: 'yes' },
        colour: { ...degrees, dtype: 'uint8', count: 3, tags: { NODATA_VALUES: '7 7 7' } },
        scaled: { ...degrees, dtype: 'int16', nodata: -1, scaling: [0.01, -273.15] },
        overridden: { ...degrees, scaling: [2, 3], dtype: 'float64', pam },
      },
      5e-8,
    );
  });

  test('projected systems, to a few millimetres', () =>
    expectPixels(
      {
        laea: metres('EPSG:3035', 4_000_000, 3_100_000),
        utm: metres('EPSG:32733', 400_000, 8_000_000),
        web: metres('EPSG:3857', 1_000_000, 7_000_000),
        feet: metres('EPSG:2263', 1_000_000, 200_000),
        own: metres('+proj=laea +lat_0=50 +lon_0=9 +x_0=1000 +y_0=2000 +ellps=GRS80 +units=m', 90_000, 80_000),
        mollweide: metres('ESRI:54009', 700_000, 5_500_000),
        // The antimeridian and the pole, where positions cannot be interpolated.
        pacific: metres('EPSG:32660', 830_000, 50_000),
        polar: metres('EPSG:3413', -3025, 2010),
        modis: metres('+proj=sinu +R=6371007.181 +units=m', 700_000, 5_500_000),
      },
      5e-8,
    ));

  test('older datums, to a few metres', () =>
    expectPixels(
      {
        british: metres('EPSG:27700', 400_000, 300_000),
        german: metres('EPSG:31467', 3_500_000, 5_500_000),
        austrian: metres('EPSG:31287', 400_000, 400_000),
        irish: metres('EPSG:29902', 200_000, 250_000),
        dutch: metres('EPSG:28992', 150_000, 450_000),
        swiss: metres('EPSG:2056', 2_600_000, 1_200_000),
        belgian: metres('EPSG:31370', 150_000, 170_000),
      },
      5e-5,
    ));

  test('many windows, within exclusive bounds, into cells', async () => {
    await write({
      large: { ...degrees, transform: [2 ** -8, 0, 5, 0, -(2 ** -8), 55], width: 900, height: 700, nodata: -1 },
    });
    const reading_step = geotiff('large', { min_lat: 53, max_lat: 55, min_long: 5.5, max_long: 8 });
    const aggregation_steps = aggregations('Min', 'Max', 'Median', 'Mean');
    await expectAsReference({ large: { reading_step, aggregation_steps, aggregation_resolution: 7 } }, 5000);
  });

  test('what cannot be read exactly is refused', async () => {
    await write({
      cut: degrees,
      regional: metres('EPSG:24878', 400_000, 9_000_000),
      pinned: { ...degrees, pam: '<GCPList><GCP Pixel="0" Line="0" X="5" Y="55"/></GCPList>' },
      lost: { ...degrees, crs: null },
      swapped: { ...degrees, dtype: 'int16', endianness: 'big', compress: 'lzw', predictor: 2 },
    });
    writeFileSync(at('cut.tif'), readFileSync(at('cut.tif')).subarray(0, 9000));
    for (const [name, cause] of Object.entries({
      cut: 'is cut short',
      regional: 'has an older datum',
      pinned: 'places the raster by control points',
      lost: 'names no coordinate system',
      swapped: 'is big-endian',
    }))
      expect(await load(name, { reading_step: geotiff(name) })).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(`${name}.tif(.aux.xml)?: ${cause}`),
      });
    expect((await load('lost', { reading_step: geotiff('lost', { crs: 'EPSG:4326' }) })).stdout).toContain(
      'got 3,150 rows',
    );
  });
});
