"""The events as the resolving loop reads them."""

from typing import NamedTuple

import numpy as np

from tickscope.jit import Int, inline
from tickscope.model import Array


class EventColumns(NamedTuple):
    """Those columns of `Events` that resolving reads, and how this feed and venue differ from others."""

    kind: Array
    side: Array
    flags: Array
    qty: Array
    id: Array
    buy_id: Array
    sell_id: Array
    price_number: Array
    levels: Array
    """These two are as in `PriceLevels`."""
    remainders: bool
    trades_consume: bool
    """Whether trades take from the book. In a feed of level updates, those carry their effect."""
    caged: Array
    """Whether the price cage holds orders at each event; empty on a day without that rule."""
    cage_percent: int
    uncrosses: Array
    """Whether a book that level updates leave crossed is mended at each event; empty on a day without that rule."""
    tick: int


@inline
def level_of(events: EventColumns, i: Int, side: Int) -> Int:
    """The level at event `i`'s price on the side of a buy or a sell."""
    return np.int64(events.levels[np.uint32(events.price_number[i]), np.uint8(side < 0)])
