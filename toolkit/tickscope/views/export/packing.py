"""A column as an exported page holds it, for `js/export/packing.js` to read: an outline, and its arrays as bytes."""

from typing import Any

import numpy as np

from tickscope.model import Array
from tickscope.views.frames.columns import Coded, FrameColumn, Records, Runs, Scaled

_EXACT = 2**52
"""Up to here the browser's numbers hold any whole number, and the difference of any two."""


def pack(column: FrameColumn, numbers: bytearray) -> dict[str, Any]:
    """The outline. Each array goes onto the end of `numbers`."""
    match column:
        case Coded() | Runs():
            return {name: pack(part, numbers) for name, part in column._asdict().items()}
        case Scaled(whole, per):
            return {"numbers": pack(whole, numbers), "per": per}
        case Records(kind=kind, fields=fields):
            return {"fields": {name: pack(part, numbers) for name, part in fields.items()}, "named": kind is dict}
        case np.ndarray() if _exact(column):
            offset, steps = len(numbers), _differences(column)
            numbers += steps.tobytes()
            return {"offset": offset, "count": len(steps), "width": steps.itemsize}
    return {"list": column if isinstance(column, list) else column.tolist()}


def _exact(numbers: Array) -> bool:
    return len(numbers) > 0 and numbers.dtype.kind == "i" and -_EXACT < numbers.min() <= numbers.max() < _EXACT


def _differences(numbers: Array) -> Array:
    """Each number less the one before, as narrow as will do. Running totals and codes then repeat, and compress."""
    steps = np.diff(numbers.astype(np.int64, copy=False), prepend=0)
    width = np.min_scalar_type(min(steps.min(), -steps.max() - 1)).itemsize
    return steps.astype(f"<i{width}")
