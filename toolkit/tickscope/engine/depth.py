"""The best levels of both sides at many moments, in one fold."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import Ladder, best_level, change_level, end_mark, next_occupied
from tickscope.jit import kernel
from tickscope.model import ASK, BID, MISSING, Array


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
    _fold_depth(ladder, effects, start, np.ascontiguousarray(stops, np.int32), prices, counted, depth)
    return depth


@kernel
def _fold_depth(
    ladder: Ladder, effects: Array, start: int, stops: Array, prices: Array, counted: bool, out: Depth
) -> None:
    for row in range(len(stops)):
        for i in range(start, stops[row]):
            effect = effects[i]
            change_level(ladder, effect["level"], effect["order"], effect["change"], effect["count"])
        start = stops[row]
        for side in (BID, ASK):
            level, end = best_level(ladder, side), end_mark(ladder, side)
            for rank in range(out.qty.shape[2]):
                found = ladder.levels[level]
                out.price[row, side, rank] = np.nan if level == end else prices[level]
                out.qty[row, side, rank] = found["qty"]
                out.orders[row, side, rank] = found["orders"] if counted or found["anonymous"] == 0 else MISSING
                if level != end:
                    level = next_occupied(ladder, level + 1)
