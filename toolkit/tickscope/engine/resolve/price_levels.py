"""Number a day's distinct prices, so that a level is an array index and one absurd price costs nothing."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import level_number
from tickscope.jit import kernel, prefetch
from tickscope.model import ASK, BID, Array, Snapshots

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2**64 over the golden ratio. Multiplying by it spreads keys, however regular, over the top bits."""


class Grid(NamedTuple):
    """Levels are numbered best first: bids by falling price, an end mark, asks by rising price, an end mark."""

    prices: Array
    """Distinct, ascending."""
    code: Array
    """For each event, the row of `level_of` for its price."""
    level_of: Array
    """(codes, 2): the bid and the ask level at a price."""
    shown_code: Array
    """The same for each entry of each snapshot."""

    def shown_levels(self, snapshots: Snapshots) -> Array:
        """The level of each entry of each snapshot; the side's end mark for an empty one."""
        level = np.empty(snapshots.qty.shape, np.int32)
        for side, end_mark in ((BID, len(self.prices)), (ASK, 2 * len(self.prices) + 1)):
            shown = self.level_of[:, side].take(self.shown_code[:, side])
            level[:, side] = np.where(snapshots.qty[:, side] > 0, shown, end_mark)
        return level


def number_prices(event_prices: Array, snapshot_prices: Array) -> Grid:
    code, shown_code = np.empty(len(event_prices), np.int32), np.empty(snapshot_prices.shape, np.int32)
    bits = 16
    while True:
        slots, prices = np.zeros(1 << bits, np.uint32), np.zeros((1 << bits) // 4, np.int64)
        count = _encode(event_prices, slots, bits, 1, prices, code)
        count = _encode(snapshot_prices.reshape(-1), slots, bits, count, prices, shown_code.reshape(-1))
        if count < len(prices):
            break
        bits += 3
    order = np.argsort(prices[:count])
    level_of = np.empty((count, 2), np.int32)
    for side in (BID, ASK):
        level_of[order, side] = level_number(count, side, np.arange(count))
    return Grid(prices[order], code, level_of, shown_code)


@kernel
def _encode(values: Array, slots: Array, bits: int, count: int, prices: Array, code: Array) -> int:
    """Number each value by its place in `prices`, adding those that are new. Stops early once `prices` is full.

    Number 0 is the price 0, and also marks a free slot.
    """
    for i in range(len(values)):
        prefetch(values, i + 128)
        at = (np.uint64(values[i]) * GOLDEN) >> np.uint64(64 - bits)
        number = slots[at]
        while prices[number] != values[i]:
            if number:
                at = (at + np.uint64(1)) & np.uint64(len(slots) - 1)
            elif count == len(prices):
                return count
            else:
                slots[at], prices[count] = count, values[i]
                count += 1
            number = slots[at]
        code[i] = number
    return count
