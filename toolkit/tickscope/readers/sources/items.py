"""What a caller may pass as a source, as a flat list of paths and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa

from tickscope.language import Message, StoredMessage
from tickscope.model import DataError

_NOT_A_SOURCE = Message(
    "source must be a path, a table (pandas, Polars or Arrow), or a list or dict of them, not {kind}",
    "source 应为路径、表（pandas、Polars 或 Arrow），或由它们组成的列表或字典，而不是 {kind}",
)

_NO_FILES = StoredMessage("The list of files is empty.", "文件列表是空的。")


@runtime_checkable
class ArrowStream(Protocol):
    """A Polars DataFrame, an Arrow table, or any other table that Arrow can take over."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Item: TypeAlias = str | PathLike[str] | pd.DataFrame | ArrowStream
AnySource: TypeAlias = Item | Sequence["AnySource"] | Mapping[str, "AnySource"]
"""A folder, archive, file or table, or several of them. A table's key in a mapping may name its symbol."""
InMemory: TypeAlias = pd.DataFrame | pa.Table


def items_of(source: AnySource) -> list[tuple[str, Path | InMemory]]:
    """Each path or table, with the name by which errors and the card call it."""
    items = list(_flattened(source, ()))
    if not items:
        raise DataError(_NO_FILES())
    # A library gives a table without columns for a symbol of which it has nothing.
    return [(name, item) for name, item in items if isinstance(item, Path) or len(item.columns)] or items


def _flattened(source: object, keys: tuple[str, ...]) -> Iterator[tuple[str, Path | InMemory]]:
    name = " ".join(keys) or "DataFrame"
    if isinstance(source, str | PathLike):
        yield str(source), Path(source).expanduser()
    elif isinstance(source, pd.DataFrame):
        yield name, source
    elif isinstance(source, ArrowStream) and not isinstance(source, pd.Series):
        yield name, pa.table(source)
    elif isinstance(source, np.ndarray) and source.dtype.names:
        yield name, pd.DataFrame({field: source[field].tolist() for field in source.dtype.names})
    elif isinstance(source, Mapping):
        for key, item in source.items():
            yield from _flattened(item, (*keys, str(key)))
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        parts = list(source)
        if parts and isinstance(parts[0], Mapping) and any(isinstance(cell, Number) for cell in parts[0].values()):
            yield name, pd.DataFrame(parts)  # rows, as pytdx gives them
            return
        for number, item in enumerate(parts, 1):
            yield from _flattened(item, (*keys, f"DataFrame {number}"))
    else:
        raise TypeError(_NOT_A_SOURCE(kind=type(source).__name__))
