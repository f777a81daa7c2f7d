"""What many frames show, held as columns so that whatever repeats is worked out and stored once.

A `FrameColumn` is a list, a flat array, or one of the classes here, which nest. `rows` turns it into plain values.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tickscope.jit import kernel
from tickscope.model import MISSING, Array

FrameColumn: TypeAlias = "list[Any] | Array | Coded | Runs | Scaled | Records"


class Coded(NamedTuple):
    """Row `i` is row `codes[i]` of `values`."""

    values: FrameColumn
    codes: Array


class Runs(NamedTuple):
    """Row `i` is a list: the rows of `values` from `start[i]` up to `stop[i]`."""

    values: FrameColumn
    start: Array
    stop: Array

    @classmethod
    def counted(cls, values: FrameColumn, counts: Array) -> "Runs":
        """Lists that follow one another, of these lengths."""
        stop = counts.cumsum()
        return cls(values, stop - counts, stop)


class Scaled(NamedTuple):
    """Row `i` is `numbers[i] / per`. Whole numbers pack far better than their quotients."""

    numbers: Array
    per: int


class Records:
    """Row `i` is a `kind`, either `dict` or a named tuple, with row `i` of each column as its fields."""

    def __init__(self, kind: type[Any], /, **fields: FrameColumn) -> None:
        self.kind = kind
        self.fields = fields if kind is dict else {name: fields[name] for name in kind._fields}


def rows(column: FrameColumn) -> list[Any]:
    """The column as a list. Rows that are stored once are one object, and so must not be changed."""
    match column:
        case Coded(values, codes):
            return list(map(rows(values).__getitem__, codes.tolist()))
        case Runs(values, start, stop):
            return list(map(rows(values).__getitem__, map(slice, start.tolist(), stop.tolist())))
        case Scaled(numbers, per):
            return (numbers / per).tolist()
        case Records(kind=kind, fields=fields):
            found = zip(*map(rows, fields.values()), strict=True)
            return [dict(zip(fields, row, strict=True)) for row in found] if kind is dict else [*map(kind._make, found)]
    return column if isinstance(column, list) else column.tolist()


def coded(describe: Callable[..., object], *numbers: Array, where: Array | None = None) -> Coded:
    """Like `map(describe, *numbers)`, but called only once for each distinct set of arguments.

    `numbers` are arrays of whole numbers that broadcast together, and are flattened. Rows not in `where` are "".
    """
    if where is None:
        keys = _stacked(numbers)
        first, codes = _distinct(keys)
        return Coded(list(map(describe, *keys[:, first].tolist())), codes)
    keys = _stacked((where, *(values * where for values in numbers)))
    first, codes = _distinct(keys)
    return Coded([describe(*key) if shown else "" for shown, *key in keys[:, first].T.tolist()], codes)


def distinct(*numbers: Array) -> tuple[Array, Array]:
    """Number the distinct rows of arrays that broadcast together. Gives each one's first row, and each row's number."""
    return _distinct(_stacked(numbers))


def expand_ranges(start: Array, stop: Array) -> tuple[Array, Array]:
    """All numbers from each `start` up to its `stop`: which range each is from, and the numbers."""
    counts = stop - start
    which = np.arange(len(counts)).repeat(counts)
    return which, np.arange(len(which)) + (stop - counts.cumsum())[which]


def range_sums(numbers: Array, start: Array, stop: Array) -> Array:
    """The sum of `numbers` from each `start` up to its `stop`."""
    first = start.min()
    running = np.append(0, numbers[first : stop.max()].cumsum())
    return running[stop - first] - running[start - first]


def _stacked(numbers: tuple[Array, ...]) -> Array:
    keys = np.empty((len(numbers), *np.broadcast(*numbers).shape), np.int64)
    for row, values in enumerate(numbers):
        keys[row] = values
    return keys.reshape(len(numbers), -1)


def _distinct(keys: Array) -> tuple[Array, Array]:
    cells = keys.shape[1]
    first, codes = np.empty(cells, np.int64), np.empty(cells, np.int64)
    slots = np.full(2 << cells.bit_length(), MISSING, np.int32)
    return first[: _number(keys, slots, first, codes)], codes


@kernel
def _number(keys: Array, slots: Array, first: Array, codes: Array) -> int:
    """Fill in `first` and `codes` for `distinct`, with `slots` as a hash table, and give the count of distinct rows.

    `np.unique` is ten times as slow on an exported page, and pandas and Arrow as slow on a single frame.
    """
    kinds = 0
    for cell in range(keys.shape[1]):
        slot = 0
        for row in range(len(keys)):
            slot = (slot ^ keys[row, cell]) * 0x5851F42D4C957F2D
            slot ^= slot >> 32
        alike = False
        while not alike:
            slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] == MISSING:
                slots[slot], first[kinds] = kinds, cell
                kinds += 1
            alike = True
            for row in range(len(keys)):
                alike &= keys[row, cell] == keys[row, first[slots[slot]]]
        codes[cell] = slots[slot]
    return kinds
