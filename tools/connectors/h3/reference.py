"""Makes the inputs of h3.spec.ts, and holds Lakegate's results against h3, pandas, rasterio and shapely."""

import json
import sys

import duckdb
import h3
import numpy
import pandas
import rasterio
import rasterio.warp
import shapefile
import shapely

random = numpy.random.default_rng(9)


def write_parquet(path, **columns):
    frame = pandas.DataFrame(columns)  # noqa: F841 (the query names it)
    duckdb.sql(f"COPY frame TO '{path}'")


def globe(job):
    """Seeded points, and those where a cell is hardest to tell."""
    resolution = job["resolution"]
    points = list(zip(numpy.degrees(numpy.arcsin(random.uniform(-1, 1, 500))), random.uniform(-180, 180, 500)))
    points += [(lat, lng) for lat in (-90, -89.9999, -45, 0, 60, 89.9999, 90) for lng in (-180, -179.99999, 0, 180, 270)]
    corners = [h3.cell_to_latlng(cell) for cell in h3.get_pentagons(0)]
    # The centres of the base cells include those of the icosahedron's faces, and their corners lie near its edges.
    for cell in h3.get_res0_cells():
        points += [h3.cell_to_latlng(cell), h3.cell_to_boundary(cell)[0]]
    points += [midpoint(a, b) for a in corners for b in corners if 0 < h3.great_circle_distance(a, b, "rads") < 1.2]
    seeds, width = numpy.array(points), 15 / 7 ** (resolution / 2)
    # Crowds a few cells wide, so that each cell is met many times and from all sides.
    crowds = numpy.repeat(seeds, 60, axis=0)
    crowds += random.normal(0, width, crowds.shape)
    # Just either side of cells' corners.
    rims = numpy.array([h3.cell_to_boundary(h3.latlng_to_cell(*seed, resolution))[0] for seed in seeds])
    rims = numpy.repeat(rims, 8, axis=0)
    rims += random.normal(0, 1, rims.shape) * 10.0 ** random.uniform(-7, -4, (len(rims), 1))
    # A base cell's very corner is a tie that the last bit of a sine decides.
    seeds += random.normal(0, 1e-7, seeds.shape) * (numpy.arange(len(seeds)) >= 535)[:, None]
    latitude, longitude = numpy.concatenate([seeds, crowds, rims]).T
    write_parquet(job["path"], latitude=latitude.clip(-90, 90), longitude=longitude.clip(-360, 360),
                  depth=random.normal(0, 9, len(latitude)))


def midpoint(a, b):
    lat, lng = numpy.radians([a, b]).T
    x, y, z = (numpy.cos(lat) * numpy.cos(lng)).sum(), (numpy.cos(lat) * numpy.sin(lng)).sum(), numpy.sin(lat).sum()
    return tuple(numpy.degrees([numpy.arctan2(z, numpy.hypot(x, y)), numpy.arctan2(y, x)]))


def survey(job):
    """Points with keys and gaps. A tenth lie on whole degrees, as the borders of `regions` do."""
    rows = job["rows"]
    gaps = lambda values: numpy.where(random.random(rows) < 0.1, numpy.nan, values)
    degrees = lambda low, high: (values := random.uniform(low, high, rows)) - values % 1 * (random.random(rows) < 0.1)
    write_parquet(job["path"], latitude=degrees(48, 56), longitude=degrees(4, 14), year=gaps(random.integers(2020, 2023, rows)),
                  depth=gaps(random.normal(0, 2, rows)), crates=random.integers(-5, 9, rows))


def regions(job):
    angles = numpy.linspace(2 * numpy.pi, 0, 500, endpoint=False)
    radii = random.uniform(0.5, 2, 500)
    star = list(zip(10 + radii * numpy.cos(angles), 52 + radii * numpy.sin(angles)))
    box = lambda x0, y0, x1, y1: [(x0, y0), (x0, y1), (x1, y1), (x1, y0)]
    shapes = [("Öland", [box(5, 49, 10, 54), box(6, 50, 8, 52)[::-1], box(12, 54, 13, 55)]), ("Star", [star]), ("Öland", [box(9, 53, 11, 55)])]
    with shapefile.Writer(job["path"]) as writer:
        writer.field("name", "C")
        for name, rings in shapes:
            writer.poly([list(zip(*rasterio.warp.transform("EPSG:4326", job["crs"], *zip(*ring)))) for ring in rings])
            writer.record(name)
    with open(job["path"][:-3] + "prj", "w") as file:
        file.write(rasterio.CRS.from_string(job["crs"]).to_wkt(version="WKT1_ESRI"))


def raster(job):
    options = {"width": 70, "height": 45, "count": 1, "dtype": "float32", **job["options"]}
    values = random.uniform(1, 120, (options["count"], options["height"], options["width"])).astype(options["dtype"])
    if "nodata" in options:
        options["nodata"] = float(options["nodata"])
        values[random.random(values.shape) < 0.3] = options["nodata"]
        values[:, :16, :32] = options["nodata"]
    tags, mask, scaling, pam = (options.pop(name, None) for name in ("tags", "mask", "scaling", "pam"))
    if "alpha" in options:
        values[-1] = random.choice([0, 128, 255], values.shape[1:])
    if "NODATA_VALUES" in (tags or {}):
        values[random.random(values.shape) < 0.6] = 7
    options["transform"] = rasterio.Affine(*options["transform"])
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=mask == "internal"), rasterio.open(job["path"], "w", "GTiff", **options) as file:
        file.update_tags(**tags or {})
        file.write(values)
        if scaling:
            file.scales, file.offsets = [scaling[0]], [scaling[1]]
        if mask:
            file.build_overviews([2])
            file.write_mask(random.random(values.shape[1:]) < 0.6)
    if pam:
        with open(job["path"] + ".aux.xml", "w") as file:
            file.write(f"<PAMDataset>{pam.replace('UTM', rasterio.CRS.from_epsg(32632).to_wkt())}</PAMDataset>")


def read(step):
    if "data_field" not in step:
        keys, data = step.get("key_columns", []), step["data_columns"]
        columns = duckdb.sql(f"FROM '{step['file_path']}'").df()
        return columns[[*keys, *data, "latitude", "longitude"]], keys, data
    with rasterio.open(step["file_path"]) as file:
        band = file.read(1, masked=True)
        if (file.scales[0], file.offsets[0]) != (1, 0):
            band = band.astype(float) * file.scales[0] + file.offsets[0]
        rows, columns = numpy.nonzero(~numpy.ma.getmaskarray(band))
        longitude, latitude = rasterio.warp.transform(file.crs, "EPSG:4326", *(file.transform * (columns, rows)))
    frame = pandas.DataFrame({step["data_field"]: band.compressed(), "latitude": latitude, "longitude": longitude})
    inside = frame.latitude.between(step.get("min_lat", -999), step.get("max_lat", 999), "neither")
    inside &= frame.longitude.between(step.get("min_long", -999), step.get("max_long", 999), "neither")
    return frame[inside], [], [step["data_field"]]


def within(frame, step):
    path = step["shapefile_path"]
    with open(path[:-3] + "prj") as file:
        wkt = file.read()
    x, y = frame.longitude, frame.latitude
    if wkt.startswith("PROJ"):
        x, y = rasterio.warp.transform("EPSG:4326", rasterio.CRS.from_wkt(wkt), x, y)
    chosen = [one.shape for one in shapefile.Reader(path) if step.get("region", one.record.name) == one.record.name]
    return frame[numpy.any([shapely.intersects_xy(shapely.geometry.shape(one), x, y) for one in chosen], axis=0)]


def aggregated(frame, keys, data, config):
    cells = [h3.latlng_to_cell(*point, config["aggregation_resolution"]) for point in zip(frame.latitude, frame.longitude)]
    frame = frame.assign(h3_cell=cells)
    by, measures = [frame[key] for key in [*keys, "h3_cell"]], {}
    for column in data:
        for step in config["aggregation_steps"]:
            kind = step["class_name"].split(".")[-1].removesuffix("Aggregation").lower()
            if kind == "countwithinbounds":
                inside = frame[column].between(step.get("min", -numpy.inf), step.get("max", numpy.inf))
                measures[f"{column}_within_bounds_{step.get('min', 'none')}_{step.get('max', 'none')}"] = inside.groupby(by).sum()
            else:
                measures[f"{column}_{kind}"] = frame[column].astype(float).groupby(by).agg(kind)
    result = pandas.DataFrame(measures).reset_index()
    result[["latitude", "longitude"]] = [h3.cell_to_latlng(cell) for cell in result.h3_cell]
    return result


def compare(job):
    """Raises unless the dataset holds what the configuration asks for. Returns its number of rows."""
    config, output = job["config"], job["config"]["output_step"]
    wanted, keys, data = read(config["reading_step"])
    for step in config.get("preprocessing_steps", []):
        wanted = within(wanted, step)
    with duckdb.connect(f"{output['database_dir']}/{output['dataset_name']}.duckdb", read_only=True) as database:
        found = database.sql(f"FROM {output['dataset_name']}").df()
    if "aggregation_steps" in config:
        wanted = aggregated(wanted, keys, data, config)
    else:
        # Tiles come in another order than lines. Where values repeat, the positions are exact.
        wanted, found = (frame.sort_values([*data, "latitude", "longitude"]) for frame in (wanted, found))
    pandas.testing.assert_frame_equal(found.reset_index(drop=True), wanted.reset_index(drop=True), check_dtype=False,
                                      check_column_type=False, rtol=0, atol=job.get("tolerance", 1e-9), obj=output["dataset_name"])
    return len(found)


print(json.dumps([globals()[sys.argv[1]](job) for job in json.loads(sys.argv[2])]))
