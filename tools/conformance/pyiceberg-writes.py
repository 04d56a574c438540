"""Has PyIceberg add plain Parquet files to a table and change its structs."""

import datetime
import decimal
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.types import LongType

catalog = RestCatalog("lakegate", **json.load(sys.stdin))
catalog.create_namespace("tables")
fish = pa.struct([("name", pa.string()), ("kg", pa.int32())])
at = pa.timestamp("us", "UTC")
schema = pa.schema(
    [
        ("id", pa.int32()),
        ("port", pa.string()),
        ("at", at),
        ("fee", pa.decimal128(20, 2)),
        ("best", fish),
        ("hauls", pa.list_(fish)),
        ("holds", pa.map_(pa.string(), pa.list_(fish))),
    ]
)


def rows(port, *ids):
    cod = {"name": "Cod", "kg": ids[0]}
    shared = {"port": port, "at": datetime.datetime(2024, 3, ids[0], 1, 2, 3, 4, datetime.UTC)}
    full = {"fee": decimal.Decimal("-1.05"), "best": cod, "hauls": [cod, None], "holds": [("aft", [cod])]}
    return pa.Table.from_pylist([{"id": ids[0], **shared, **full}] + [{"id": n, **shared} for n in ids[1:]], schema)


def add(name, data):
    uri = f"{table.location()}/imported/{name}.parquet"
    with table.io.new_output(uri).create() as file:
        pq.write_table(data, file)
    table.add_files([uri])


table = catalog.create_table("tables.data", schema)
with table.update_spec() as spec:
    spec.add_identity("port")
    spec.add_identity("at")
add("a", rows("Sète", 1, 2))
add("b", rows("Kiel", 3, 4).drop_columns("fee"))
table.append(rows("Oslo", 5, 6))
with table.update_schema() as change:
    change.rename_column("fee", "dues")
    change.update_column("id", LongType())
    change.rename_column("best.name", "species")
    change.rename_column("hauls.element.kg", "weight")
    change.rename_column("holds.value.element.name", "species")
    change.delete_column("best.kg")
with table.update_schema() as change:
    change.add_column(("best", "kg"), LongType())
