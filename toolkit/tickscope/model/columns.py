"""What the model's tables have in common."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

MISSING = -1
"""Stands in a column of counts, sequence numbers or indexes where the data gives none."""


def column(values: npt.ArrayLike, dtype: npt.DTypeLike, shape: tuple[int, ...]) -> Array:
    """A contiguous read-only array, so that a day is immutable and each kernel has one signature."""
    array = np.ascontiguousarray(values if np.shape(values) == shape else np.broadcast_to(values, shape), dtype).view()
    array.flags.writeable = False
    return array
