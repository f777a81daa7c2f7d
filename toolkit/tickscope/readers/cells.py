"""A batch of rows under a layout's field names, and the codes in it."""

import re
from fnmatch import fnmatchcase
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import Array, DataError
from tickscope.readers.matching import Match
from tickscope.readers.names import plain
from tickscope.readers.vocabulary import MEANINGS, USUAL_CODES

_POINT_ZERO = re.compile(r"^(-?\d+)\.0*$")


def bytes_of(text: pa.Array) -> tuple[Array, Array]:
    """A text column's bytes, and where in them each cell starts and the last one ends."""
    _, offsets, data = text.buffers()
    return np.frombuffer(data or b"", np.uint8), np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)


def as_matrix(values: pa.Array) -> Array | None:
    """The bytes as (rows, width), if every cell is text of one length."""
    if not pa.types.is_string(values.type) or values.null_count or not len(values):
        return None
    data, edges = bytes_of(values)
    width = edges[1] - edges[0]
    return data[edges[0] : edges[-1]].reshape(-1, width) if width and (np.diff(edges) == width).all() else None


def distinct_rows(matrix: Array) -> tuple[list[bytes], Array]:
    """The different rows of a matrix of bytes, and which each row is."""
    rows, width = matrix.shape
    if np.array_equal(matrix[0], matrix[-1]) and np.array_equal(matrix[1:], matrix[:-1]):
        return [matrix[0].tobytes()], np.zeros(rows, np.int32)
    kind = {1: pa.uint8(), 2: pa.uint16()}.get(width, pa.binary(width))  # numbers are quicker to tell apart
    encoded = pc.dictionary_encode(pa.Array.from_buffers(kind, rows, [None, pa.py_buffer(matrix)]))
    return encoded.dictionary.view(pa.binary(width)).to_pylist(), encoded.indices.to_numpy()


def spread(values: Any, index: Array, dtype: type) -> Array:
    """Each row's value, from those of the different texts."""
    values = np.asarray(values, dtype)
    return np.full(len(index), values[0]) if len(values) == 1 else values.take(index)


class Cells:
    """Columns are text, or typed where they came from Parquet or a DataFrame. Errors name file, line and column."""

    def __init__(self, file: str, found: Match, table: pa.Table, line: Array) -> None:
        self.file, self.found, self.layout, self.table, self.line = file, found, found.layout, table, line
        self.places = dict(found.places)

    def __len__(self) -> int:
        return len(self.line)

    def __contains__(self, field: str) -> bool:
        return field in self.places

    def __getitem__(self, field: str) -> pa.Array:
        """A field's cells; level after level if it has several columns."""
        columns = [self.table[str(place)] for place in self.places[field]]
        if len({column.type for column in columns}) > 1:
            columns = [column.cast(pa.string()) for column in columns]
        chunks = [chunk for column in columns for chunk in column.chunks]
        return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks, columns[0].type).combine_chunks()

    def __setitem__(self, field: str, values: Any) -> None:
        place = -1 - self.table.num_columns
        self.table, self.places[field] = self.table.append_column(str(place), pa.array(values)), (place,)

    def keep(self, rows: Array) -> Array | slice:
        """Drop all but the rows of a mask, and give the index that does the same to an array."""
        if rows.all():
            return slice(None)
        chosen = np.flatnonzero(rows)
        self.table, self.line = self.table.take(chosen), self.line[chosen]
        return chosen

    def fail(self, field: str, cell: Any, why: str, text: str | None = None) -> NoReturn:
        """Raise for one cell, counted as in `cells[field]`."""
        level, row = divmod(int(cell), len(self))
        if field not in self:
            wanted = self.layout.columns.get(field, field)
            name = str(wanted[0] if isinstance(wanted, tuple) else wanted)
            raise DataError(f"there is no column {name}, {why}.", self.file, int(self.line[row]), name)
        place = self.places[field][level]
        column = self.found.header[place] if place >= 0 else field
        value = self.table[str(place)][row].as_py() if text is None else text
        text = "" if value is None else str(value).strip()
        shown = f'"{text[:60]}"' if text else "empty"
        raise DataError(f"{column} is {shown}, {why}.", self.file, int(self.line[row]), column)

    def refuse(self, field: str, wrong: Array, why: str) -> None:
        """Raise for the first cell of a mask, if there is one."""
        if wrong.any():
            self.fail(field, np.argmax(wrong), why)

    def distinct(self, field: str) -> tuple[list[str], Array]:
        """The different texts in a column, and which each row has. An absent column is blank."""
        if field not in self:
            return [""], np.zeros(len(self), np.int32)
        values = self[field]
        if (matrix := as_matrix(values)) is not None:
            rows, index = distinct_rows(matrix)
            cells = [row.decode() for row in rows]
        else:
            encoded = pc.dictionary_encode(values, null_encoding="encode")
            cells, index = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        return [_POINT_ZERO.sub(r"\1", plain(cell)) for cell in cells], index

    def codes(self, field: str, rows: Array | bool = True, blank: int | None = 0, strict: bool = True) -> Array:
        """What each cell means, among `rows`; 0 elsewhere. An unknown code is an error if `strict`, else 0."""
        meanings = MEANINGS[field]
        shared = self.layout.codes.get("side") if field == "aggressor" else None
        given = self.layout.codes.get(field, shared or USUAL_CODES[field])
        known = {word.upper(): value for word, value in meanings.items() if word != "other"}
        known |= {plain(code).upper(): meanings[meaning] for code, meaning in given.items()}
        if blank is not None:
            known.setdefault("", blank)

        def meaning(text: str) -> int | None:
            text = text.upper()
            spelled = known.get(text, known.get(text.replace(" ", "_")))
            wild = (value for code, value in known.items() if "*" in code and fnmatchcase(text, code))
            return next(wild, None) if spelled is None else spelled

        texts, index = self.distinct(field)
        values = [meaning(text) for text in texts]
        if strict and None in values:
            listed = ", ".join(f"{code} ({word})" for code, word in list(given.items())[:12] if code != "")
            unknown = spread([value is None for value in values], index, bool) & rows
            self.refuse(field, unknown, f"not one of the codes {listed or ', '.join(meanings)}")
        return spread([value or 0 for value in values], index, np.int32) * rows
