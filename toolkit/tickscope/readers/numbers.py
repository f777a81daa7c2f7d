"""Cells as numbers: one cast where the text is clean, and the spellings that people use where it is not."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import Array
from tickscope.readers.cells import Cells, bytes_of
from tickscope.readers.vocabulary import PART_SCALE

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_DECIMAL_COMMA = r"^[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?$"
_MOST_PRICE = 9e9
SPREADSHEET = "Load the original file, not a copy that a spreadsheet saved"


def _mask(values: pa.Array) -> Array:
    return np.asarray(values.fill_null(False).to_numpy(zero_copy_only=False))


def _trimmed(text: pa.Array) -> pa.Array:
    text = pc.ascii_trim_whitespace(text)
    return pc.if_else(pc.equal(pc.binary_length(text), 0), None, text)


class _Column:
    """One field's cells in a row, whether its levels have a column each or share one as a list."""

    def __init__(self, cells: Cells, field: str) -> None:
        self.cells, self.field, self.values = cells, field, cells[field]
        self.lengths: Array | None = None
        self.sample: pa.Array | None = None
        if field in cells.found.lists:
            lists = self.values
            if not pa.types.is_nested(lists.type):
                inner = pc.utf8_trim(lists.cast(pa.string()), "[](){}|,; \n")
                mark = next((mark for mark in "|,;" if pc.any(pc.match_substring(inner, mark)).as_py()), None)
                inner = pc.if_else(pc.equal(inner, ""), None, inner)
                lists = pc.split_pattern(inner, mark) if mark else pc.ascii_split_whitespace(inner)
            self.values, self.lengths = lists.flatten(), pc.list_value_length(lists).fill_null(0).to_numpy()
        kind = self.values.type
        if not (pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_string(kind)):
            self.values = self.values.cast(pa.string())  # also gives a 32-bit float its intended decimals
        if pa.types.is_string(self.values.type):
            self.sample = self.values.take(np.arange(0, len(self.values), len(self.values) // 64 + 1))
            if ord(" ") in bytes_of(self.sample)[0]:
                self.values, self.sample = _trimmed(self.values), _trimmed(self.sample)

    def cast(self, kind: pa.DataType) -> pa.Array:
        """A cast fails only after trying every cell, and slowly, so a few are tried first."""
        if self.sample is not None:
            self.sample.cast(kind)
        return self.values.cast(kind, safe=kind == pa.int64() and not pa.types.is_integer(self.values.type))

    def refuse(self, wrong: Array, why: str) -> None:
        if wrong.any():
            cell = int(np.argmax(wrong))
            if self.lengths is None:
                self.cells.fail(self.field, cell, why)
            row = np.searchsorted(np.cumsum(self.lengths), cell, "right")
            self.cells.fail(self.field, row, why, str(self.values[cell].as_py()))

    def shaped(self, values: Array, blank: float = 0) -> Array:
        """As (rows, levels)."""
        if self.lengths is None:
            return values.reshape(-1, len(self.cells)).T
        table = np.full((len(self.lengths), self.lengths.max(initial=0)), blank, values.dtype)
        table[np.arange(table.shape[1]) < self.lengths[:, None]] = values
        return table

    def floats(self, what: str, whole: bool) -> Array:
        """NaN where blank."""
        try:
            values = self.cast(pa.float64())
        except pa.ArrowInvalid:
            self.values = self._tidied(what, whole)
            values = self.values.cast(pa.float64())
        floats = np.asarray(values.to_numpy(zero_copy_only=False))
        self.refuse(np.isinf(floats), f"not {what}")
        return floats

    def _tidied(self, what: str, whole: bool) -> pa.Array:
        text = pc.utf8_trim(self.values, " \t\u00a0\u3000\"'=¥￥$")
        text = pc.if_else(pc.is_in(text, pa.array(["", "-", "--", "nan", "NaN", "NULL"])), None, text)
        try:
            text.cast(pa.float64())
            return text
        except pa.ArrowInvalid:
            text = pc.utf8_normalize(text, "NFKC")
        text = pc.replace_substring_regex(text, r"\b[ '](\d{3})", r"\1")
        commas = _mask(pc.match_substring(text, ","))
        grouped, decimal = (_mask(pc.match_substring_regex(text, form)) for form in (_GROUPED, _DECIMAL_COMMA))
        pointed = _mask(pc.match_substring(text, ".")) & ~decimal
        decimal_point = pointed & ~_mask(pc.match_substring_regex(text, r"^[-+]?\d{1,3}(\.\d{3})+$"))
        if (decimal & ~grouped).any() and not (decimal_point | (grouped & ~decimal)).any():
            text = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
        elif commas.any():
            if not (whole or pointed.any() or (grouped & ~decimal).any()):
                self.refuse(grouped, "in which the comma could mark thousands or decimals. Save it with a point")
            text = pc.if_else(grouped, pc.replace_substring(text, ",", ""), text)
        self.refuse(_mask(pc.invert(pc.match_substring_regex(text, _NUMBER))), f"not {what}")
        return text


def floats(cells: Cells, field: str, levels: bool = False) -> Array:
    """A column of amounts, or (rows, levels) of them; NaN where blank or absent."""
    if field not in cells:
        return np.full(len(cells), np.nan)
    column = _Column(cells, field)
    table = column.shaped(column.floats("a number", False), np.nan)
    return table if levels else table[:, 0]


def integers(cells: Cells, field: str, blank: int = 0) -> Array:
    """A column of counts or ids."""
    return level_integers(cells, field, blank)[:, 0] if field in cells else np.full(len(cells), blank)


def level_integers(cells: Cells, field: str, blank: int = 0) -> Array:
    """(rows, levels). Numbers past 2**63 wrap around, as they did on their way into the file."""
    column = _Column(cells, field)
    try:
        values = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column.shaped(_through_floats(column, blank), blank)
    return column.shaped((values.fill_null(blank) if values.null_count else values).to_numpy(), blank)


def _through_floats(column: _Column, blank: int) -> Array:
    number = column.floats("a whole number", True)
    known = np.nan_to_num(number)
    column.refuse(np.abs(known - np.rint(known)) > 1e-6, "not a whole number")
    large = np.abs(known) >= 1e11
    values = np.where(np.isnan(number), blank, np.rint(known * ~large)).astype(np.int64)
    if large.any():
        is_id = column.field.endswith(("_id", "seq"))
        if pa.types.is_string(column.values.type):
            digits = pc.replace_substring_regex(column.values, r"\.0*$", "")
            spelled = _mask(pc.match_substring_regex(digits, r"^\d{1,19}$|^1[0-7]\d{18}$|^18[0-4]\d{17}$")) & large
            spelled &= known <= 2.0**64
            values[spelled] = digits.filter(spelled).cast(pa.uint64()).to_numpy().view(np.int64)
            large &= ~spelled
            column.refuse(large & is_id, f"which has lost digits. {SPREADSHEET}")
        column.refuse(large & (np.abs(known) > 2.0**53), "too large for a float to hold exactly. Keep it an integer")
        values[large] = known[large]
    return values


def prices(cells: Cells, field: str, rows: Array | bool = True) -> Array:
    """A column of prices in `PART_SCALE`, among `rows`; 0 elsewhere and where blank."""
    if field not in cells:
        return np.zeros(len(cells), np.int64)
    return level_prices(cells, field, rows)[:, 0]


def level_prices(cells: Cells, field: str, rows: Array | bool = True) -> Array:
    """(rows, levels). Prices are rounded, never cut, since files carry float noise."""
    column, scale = _Column(cells, field), cells.layout.price_scale
    number = column.floats("a price", scale >= 100)
    undefined = np.isnan(number) | (number == 2.0**63) | (number == 2.0**64)  # the largest integers stand for none
    if (unused := undefined | ~np.asarray(rows)).any():
        number = np.where(unused, 0, number)
    if scale >= 100:
        column.refuse(np.abs(number - np.rint(number)) > 1e-3, f"but this layout's prices are multiplied by {scale:,}")
    units = number * (PART_SCALE / scale)
    np.rint(units, out=units)
    if (vast := (units > 1e15) | (units < -1e15)).any():
        column.refuse(np.abs(units) > _MOST_PRICE * PART_SCALE, "too large for a price")
        coarse = np.rint(units / 1e5).astype(np.int64) * 100_000  # a float no longer holds nine decimals
        return column.shaped(np.where(vast, coarse, units.astype(np.int64)))
    return column.shaped(units.astype(np.int64))
