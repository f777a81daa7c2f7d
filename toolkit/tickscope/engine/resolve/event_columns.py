"""The events as the resolving loops read them."""

from typing import NamedTuple

import numpy as np

from tickscope.jit import Int, inline
from tickscope.model import Array


class Rows(NamedTuple):
    """The events' columns that resolving reads, and the venue's differences."""

    kind: Array
    side: Array
    flags: Array
    qty: Array
    id: Array
    buy_id: Array
    sell_id: Array
    code: Array
    levels: Array
    """The bid and the ask level of each `code`."""
    caged: Array
    """Whether the price cage holds orders at each event; empty on a day without that rule."""
    tick: int
    remainders: bool


@inline
def level_of(rows: Rows, i: Int, side: Int) -> Int:
    """The level at event `i`'s price on the side of a buy or a sell."""
    return np.int64(rows.levels[np.uint32(2 * rows.code[i] + (side < 0))])
