"""Number a day's distinct prices, so that a level is an array index and one absurd price costs nothing."""

from typing import NamedTuple

import numpy as np

from tickscope.jit import Int, inline, kernel
from tickscope.model import ASK, BID, Array, Snapshots

_SLOT = np.dtype([("price", "i8"), ("number", "i8")], align=True)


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
    bits = 14
    while True:
        slots, prices = np.zeros(1 << bits, _SLOT), np.empty((1 << bits) // 4 + 1, np.int64)
        count = _encode(event_prices, slots, bits, 0, prices, code)
        count = _encode(snapshot_prices.reshape(-1), slots, bits, count, prices, shown_code.reshape(-1))
        if count < len(prices):
            break
        bits += 3
    order = np.argsort(prices[:count])
    level_of = np.empty((count, 2), np.int32)
    level_of[order, BID], level_of[order, ASK] = np.arange(count)[::-1], np.arange(count) + count + 1
    return Grid(prices[order], code, level_of, shown_code)


@inline
def scatter(key: int, bits: int) -> Int:
    """Fibonacci hashing: spread keys, however regular, over 2**bits buckets."""
    return np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits))


@kernel
def _encode(values: Array, slots: Array, bits: int, count: int, prices: Array, code: Array) -> int:
    """Number each value by its place in `prices`, adding those that are new. Stops early once `prices` is full."""
    for i in range(len(values)):
        at = np.uint64(scatter(values[i], bits))
        while slots[at]["price"] != values[i] and slots[at]["number"]:
            at = (at + np.uint64(1)) & np.uint64(len(slots) - 1)
        if slots[at]["number"] == 0:
            if count == len(prices):
                break
            prices[count] = values[i]
            count += 1
            slots[at]["price"], slots[at]["number"] = values[i], count
        code[i] = slots[at]["number"] - 1
    return count
