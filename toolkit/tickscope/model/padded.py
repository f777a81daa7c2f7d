"""An array whose rows are mostly padding, held without it."""

from typing import Any

import numpy as np

from tickscope.model.columns import Array


class Unpadded:
    """Reads like the array that it was made from, but keeps no zeros at the end of the last axis.

    An index selects on the other axes, and gives an ordinary array.
    """

    def __init__(self, padded: Array) -> None:
        self.shape, self.size = padded.shape, padded.size
        self._places = np.arange(padded.shape[-1], dtype=np.int32)
        self._lengths = ((padded != 0) * (self._places + 1)).max(axis=-1, initial=0)
        self._starts = self._lengths.cumsum().reshape(self._lengths.shape) - self._lengths
        self._values = padded[self._places < self._lengths[..., None]]

    def __getitem__(self, index: Any) -> Array:
        used = self._places < self._lengths[index][..., None]
        padded = np.zeros(used.shape, self._values.dtype)
        padded[used] = self._values[(self._starts[index][..., None] + self._places)[used]]
        return padded

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)
