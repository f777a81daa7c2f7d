"""The best levels of both sides at many moments, in one fold."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import Ladder, change_level, end_mark, first_level, next_occupied
from tickscope.jit import kernel
from tickscope.model import MISSING, Array


class Depth(NamedTuple):
    """Arrays of (moments, 2, levels), best first. An empty level has a price of NaN and no shares."""

    price: Array
    """In currency."""
    qty: Array
    orders: Array
    """MISSING on a level that holds anonymous volume."""


def fold_depth(
    ladder: Ladder, effects: Array, start: int, stops: Array, levels: int, scale: int, counted: bool
) -> Depth:
    """Move a ladder that holds `start` effects through ascending `stops`, and read it at each.

    `counted` says that order counts are right even on anonymous volume, as they are when snapshots gave them.
    """
    shape = (len(stops), 2, levels)
    depth = Depth(np.empty(shape), np.empty(shape, np.int64), np.empty(shape, np.int32))
    prices = ladder.levels["price"] / scale
    prices[[len(prices) // 2 - 1, -2]] = np.nan  # the end marks
    cells = Depth(*(values.reshape(-1) for values in depth))
    _fold_depth(ladder, effects, start, np.ascontiguousarray(stops, np.int32), prices, counted, levels, cells)
    return depth


@kernel
def _fold_depth(
    ladder: Ladder, effects: Array, start: int, stops: Array, prices: Array, counted: bool, depth: int, out: Depth
) -> None:
    """A side is read again only if an effect reached its levels in view. Otherwise its last row is copied."""
    levels, half = np.uint64(depth), len(ladder.levels) >> 1
    price, qty, orders = out
    deepest_bid = deepest_ask = -1
    for row in range(len(stops)):
        bids_changed = asks_changed = row == 0
        for i in range(np.uint64(start), np.uint64(stops[row])):
            effect = effects[i]
            change_level(ladder, effect["level"], effect["order"], effect["change"], effect["count"])
            bids_changed |= effect["level"] <= deepest_bid
            asks_changed |= (effect["level"] >= half) & (effect["level"] <= deepest_ask)
        start = stops[row]
        for side in range(2):
            first = np.uint64(2 * row + side) * levels
            if not (asks_changed if side else bids_changed):
                for cell in range(first, first + levels):
                    above = cell - levels - levels
                    price[cell], qty[cell], orders[cell] = price[above], qty[above], orders[above]
                continue
            level, end = first_level(ladder, side) - 1, end_mark(ladder, side)
            for cell in range(first, first + levels):
                level = next_occupied(ladder, min(level + 1, end))
                found = ladder.levels[np.uint64(level)]
                price[cell], qty[cell] = prices[np.uint64(level)], found["qty"]
                orders[cell] = found["orders"] if counted or found["anonymous"] == 0 else MISSING
            deepest_bid, deepest_ask = (deepest_bid, level) if side else (level, deepest_ask)
