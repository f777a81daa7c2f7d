"""Open a file or a DataFrame as a table of a known layout."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tickscope.model import Array, DataError
from tickscope.readers.dialect import HEAD_BYTES, find_dialect
from tickscope.readers.matching import Match, Tiers, best_match, explain
from tickscope.readers.sources import Member
from tickscope.readers.text import text_batches

BATCH_CELLS = 1 << 21
_ADVICE = {
    b"PK\x03\x04": "it is a workbook, or a zip archive whose name does not end in .zip. Save it as CSV, or rename it.",
    b"\x1f\x8b": "it is compressed, but its name does not end in .gz. Rename it.",
    b"\x80": "it looks like a pickle, which is never opened. Read it yourself and pass the DataFrame.",
}


class Unrecognised(DataError):
    """A file of no known layout, which a folder may hold without harm."""


class Table(NamedTuple):
    found: Match
    batches: Iterator[tuple[pa.Table, Array]]
    """The columns that the layout uses, named by their positions, and each row's line."""


def open_member(member: Member, layouts: Tiers, encoding: str | None, code: str = "") -> Table:
    """Parquet goes by its ending; anything else is taken for text. `code` is as for `text_batches`."""
    if member.name.lower().endswith((".parquet", ".pq", ".parq")):
        return _open_parquet(member, layouts)
    head = member.read(HEAD_BYTES)
    dialect = find_dialect(head, member.name, layouts, encoding)
    if dialect is None or dialect.found.lacking:
        for start, advice in _ADVICE.items():
            if head.startswith(start) and not encoding:
                raise Unrecognised(advice, member.name)
    if dialect is None:
        raise Unrecognised("it holds no table with a header." if head.strip() else "it is empty.", member.name)
    return Table(_accepted(dialect.found, member.name, dialect.skip), text_batches(member, head, dialect, code))


def open_frame(frame: pd.DataFrame, name: str, layouts: Tiers) -> Table:
    """A named index counts as columns."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    found = _accepted(best_match(layouts, tuple(map(str, frame.columns))), name)

    def batches() -> Iterator[tuple[pa.Table, Array]]:
        size = BATCH_CELLS // len(found.used)
        for start in range(0, len(frame), size):
            rows = frame.iloc[start : start + size]
            columns = {str(place): _from_pandas(rows.iloc[:, place]) for place in found.used}
            yield _simple(pa.table(columns)), np.arange(start + 1, start + 1 + len(rows))

    return Table(found, batches())


def _from_pandas(column: pd.Series) -> Any:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array(column.astype("string"))


def _simple(table: pa.Table) -> pa.Table:
    """Without the several ways that Arrow has to hold text, categories and nothing."""

    def simple(kind: pa.DataType) -> pa.DataType:
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        keeps = pa.types.is_integer, pa.types.is_floating, pa.types.is_temporal, pa.types.is_nested
        return kind if any(test(kind) for test in keeps) else pa.string()

    return table.cast(pa.schema([(field.name, simple(field.type)) for field in table.schema]))


def _accepted(found: Match | None, name: str, line: int | None = None) -> Match:
    if found is None:
        raise Unrecognised("only text files are read by position.", name)
    if found.lacking:
        raise (DataError if found.is_near else Unrecognised)(explain(found), name, line)
    for place, *more in found.places.values():
        if not more and found.header.count(column := found.header[place]) > 1:
            raise DataError(f"two columns are named {column}. Remove or rename one.", name, line, column)
    return found


def _open_parquet(member: Member, layouts: Tiers) -> Table:
    reader = _read_parquet(member, layouts)
    return Table(next(reader), reader)


def _read_parquet(member: Member, layouts: Tiers) -> Iterator[Any]:
    """Its match, and then its batches, for which the file stays open."""
    import pyarrow.parquet as pq

    with member.seekable() as file:
        try:
            parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            found = _accepted(best_match(layouts, tuple(parquet.schema_arrow.names)), member.name)
            yield found
            wanted, done = [found.header[place] for place in found.used], 0
            for batch in parquet.iter_batches(BATCH_CELLS // len(wanted), columns=wanted, use_threads=False):
                table = pa.table({str(place): batch[found.header[place]] for place in found.used})
                yield _simple(table), np.arange(done + 1, done + 1 + len(table))
                done += len(table)
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"it is cut short or is not Parquet ({error}). Fetch it again.", member.name) from error
        file.seek(0)
        member.crc = 0
        while data := file.read(1 << 20):
            member.crc = zlib.crc32(data, member.crc)
