"""Write one Parquet file of a store, and read one back with a check for damage."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from tickscope.model import DataError


class DamagedFile(DataError):
    """A file of a store is missing, or is not what was written. Converting its days again replaces it."""

    @classmethod
    def at(cls, path: Path, problem: object) -> "DamagedFile":
        advice = f"Convert the vendor's files for {path.parent.name.removeprefix('date=')} again"
        message = f"it is missing or damaged ({str(problem).strip()}). {advice}, with overwrite=True (--overwrite)."
        return cls(message, str(path))


def write(table: pa.Table, path: Path, metadata: Mapping[str, str]) -> None:
    """Write a file with a checksum on every page, and wait until it is on the disk."""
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


def read(path: Path) -> tuple[pa.Table, dict[str, str]]:
    """A file's table and metadata. One that cannot be opened may be sound, so it does not count as damaged."""
    import pyarrow.parquet as pq

    try:
        content = pa.BufferReader(path.read_bytes())
    except FileNotFoundError:
        raise DamagedFile.at(path, "there is no such file") from None
    except OSError as error:
        raise DataError(f"it cannot be read ({error.strerror}). Check its permissions and disk.", str(path)) from error
    try:
        table = pq.ParquetFile(content, page_checksum_verification=True).read()
        table.validate(full=True)
        return table, {key.decode(): value.decode() for key, value in (table.schema.metadata or {}).items()}
    except (OSError, ValueError, pa.ArrowException) as error:
        raise DamagedFile.at(path, error) from error
