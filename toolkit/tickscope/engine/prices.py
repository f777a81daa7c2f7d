"""Number a day's distinct prices, so that a level is an array index and one absurd price costs nothing."""

from typing import NamedTuple

import numpy as np

from tickscope.jit import inline, kernel
from tickscope.model import ASK, BID, Array, Snapshots

_SLOT = np.dtype([("price", "i8"), ("code", "i8")], align=True)


class Grid(NamedTuple):
    """Levels are numbered best first: bids by falling price, an end mark, asks by rising price, an end mark."""

    prices: Array
    """Distinct, ascending."""
    code: Array
    """For each event, the row of `level_of` for its price."""
    level_of: Array
    """(codes, 2): the bid and the ask level at a price."""

    def shown_levels(self, snapshots: Snapshots) -> Array:
        """The level of each entry of each snapshot; the side's end mark for an empty one."""
        count = len(self.prices)
        rank = np.searchsorted(self.prices, snapshots.price).astype(np.int32)
        rank[:, BID] = count - 1 - rank[:, BID]
        rank[snapshots.qty <= 0] = count
        rank[:, ASK] += count + 1
        return rank


def number_prices(event_prices: Array, snapshot_prices: Array) -> Grid:
    code = np.empty(len(event_prices), np.int32)
    bits = 14
    while True:
        table = np.zeros(1 << bits, _SLOT)
        count = _encode(event_prices, table, bits, 0, code)
        count = _encode(snapshot_prices.ravel(), table, bits, count, np.empty(snapshot_prices.size, np.int32))
        if count <= len(table) // 4:
            break
        bits += 3
    used = table[table["code"] > 0]
    order = np.argsort(used["price"])
    level_of = np.empty((count, 2), np.int32)
    level_of[used["code"][order] - 1] = np.column_stack([np.arange(count)[::-1], np.arange(count) + count + 1])
    return Grid(used["price"][order], code, level_of)


@inline
def scatter(key: int, bits: int) -> int:
    """Fibonacci hashing: spread keys, however regular, over 2**bits buckets."""
    return np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits))  # type: ignore[return-value]


@kernel
def _encode(prices: Array, table: Array, bits: int, count: int, code: Array) -> int:
    """Give each price a code in order of first appearance. Stops early once the table is a quarter full."""
    for i in range(len(prices)):
        at = scatter(prices[i], bits)
        while table[at]["price"] != prices[i] and table[at]["code"]:
            at = (at + 1) & (len(table) - 1)
        if table[at]["code"] == 0:
            if count > len(table) // 4:
                break
            count += 1
            table[at]["price"], table[at]["code"] = prices[i], count
        code[i] = table[at]["code"] - 1
    return count
