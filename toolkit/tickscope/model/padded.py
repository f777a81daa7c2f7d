"""An array that is mostly zeros, held without them."""

import numpy as np
import numpy.typing as npt

from tickscope.model.columns import Array

Index = int | slice | Array


class Unpadded:
    """Reads like the array that it was made from. An index selects on all axes but the last."""

    def __init__(self, padded: Array) -> None:
        self.shape, self.size = padded.shape, padded.size
        used = padded != 0
        counts = used.sum(axis=-1, dtype=np.int32)
        self._used, self._values = np.packbits(used, axis=-1), padded[used]
        self._starts = counts.cumsum().reshape(counts.shape) - counts

    def __getitem__(self, index: Index | tuple[Index, ...]) -> Array:
        used = np.unpackbits(self._used[index], axis=-1, count=self.shape[-1]).view(bool)
        counts = used.sum(axis=-1).ravel()
        first_of_each = np.ravel(self._starts[index]) - (counts.cumsum() - counts)
        padded = np.zeros(used.shape, self._values.dtype)
        padded[used] = self._values[first_of_each.repeat(counts) + np.arange(counts.sum())]
        return padded

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)
