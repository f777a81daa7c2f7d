"""A feed in one file: a zip archive of its facts as JSON and its tables as Parquet. Opening it needs no reader."""

import json
import tempfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tickscope.model import Feed
from tickscope.writers import parquet
from tickscope.writers.arrow import TABLES, ArrowFeed, decode, encode


def write_feed(feed: Feed, path: Path) -> None:
    facts, tables = encode(feed)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w") as archive:
        # Entries without a time stamp keep the file the same from one run to the next.
        archive.writestr(zipfile.ZipInfo("facts.json"), json.dumps(facts))
        for name in TABLES:
            parquet.write(tables[name], file := Path(scratch, f"{name}.parquet"), {})
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())


def read_feed(path: Path) -> Feed:
    with zipfile.ZipFile(path) as archive:
        tables = {name: pq.ParquetFile(pa.py_buffer(archive.read(f"{name}.parquet"))).read() for name in TABLES}
        return decode(ArrowFeed(json.loads(archive.read("facts.json")), tables))
