"""Write a table of ticks as a small Parquet file."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa


def write(table: pa.Table, path: Path, metadata: Mapping[str, str]) -> None:
    """Write a file with a checksum on every page, and wait until it is on the disk. It is not atomic."""
    import pyarrow.parquet as pq

    integers = [field.name for field in table.schema if field.type == pa.int64()]
    # Times, ids and sequence numbers rise in small steps, so their differences take far less room than their values.
    rising = integers + [field.name for field in table.schema if pa.types.is_timestamp(field.type)]
    # Without this hint pandas reads whole numbers with blanks as floats, which rounds long ids.
    hints = [{"name": name, "pandas_type": "int64", "numpy_type": "Int64", "metadata": None} for name in integers]
    for_pandas = json.dumps({"index_columns": [], "column_indexes": [], "columns": hints})
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pq.write_table(
            table.replace_schema_metadata({**metadata, "pandas": for_pandas}),
            file,
            compression="zstd",
            use_dictionary=[name for name in table.column_names if name not in rising],
            column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
            write_statistics=[name for name in ("symbol", "time") if name in table.column_names],
            write_page_checksum=True,
        )
        file.flush()
        os.fsync(file.fileno())
