"""The depth panel's compiled loops. They walk a side of the book at many moments, in one pass over the effects."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Ladder, Replay, best_level, end_mark, fold, level_number, next_occupied
from tickscope.jit import inline, kernel
from tickscope.model import ASK, BID, Array
from tickscope.views.frames.frame_batch import FrameBatch, LevelChanges

MOST_POINTS = 150


class CurvePoints(NamedTuple):
    """A moment's points run from its `start` up to its `stop`."""

    price: Array
    qty: Array
    start: Array
    stop: Array

    @classmethod
    def of(cls, count: int, moment: Array, price: Array, qty: Array) -> "CurvePoints":
        """From the ascending moment of each point."""
        bounds = moment.searchsorted(np.arange(count + 1))
        return cls(price, qty, bounds[:-1], bounds[1:])

    def height(self) -> Array:
        """The size at each moment's last point, or 0."""
        return np.append(0, self.qty)[self.stop] * (self.stop > self.start)


def curves(batch: FrameBatch, low: Array, high: Array) -> tuple[CurvePoints, CurvePoints, Array]:
    """Cumulative bids and asks between two prices, and the height of its side's curve at each of `batch.changes`.

    A curve runs from its side's best price outward, as far as the edge of the axis or of what is known.
    """
    replay, heights, found = batch.replay, np.zeros(len(batch.changes.price), np.int64), []
    complete = replay.rebuilt and not replay.feed.depth_limited
    tick = replay.market.tick
    for side, near, far, overhang in ((BID, high, low, -tick // 2), (ASK, low, high, tick // 2)):
        points = CurvePoints(
            *np.empty((2, batch.count * (MOST_POINTS + 2)), np.int64), *np.empty((2, batch.count), np.int64)
        )
        prices, totals = np.zeros((2, len(replay.log.prices) + 1), np.int64)
        book = replay.ladder(batch.position[0]), replay.log.effects, batch.applied
        size = _walk(*book, side, near, far, complete, overhang, batch.changes, prices, totals, points, heights)
        found.append(points._replace(price=points.price[:size], qty=points.qty[:size]))
    return found[BID], found[ASK], heights


def reach_around(replay: Replay, positions: Array, centres: Array, count: int) -> Array:
    """How far from a price the `count` levels that are nearest to it lie, on either side of the book."""
    reach, applied = np.zeros_like(centres), replay.timeline.effect_end[positions]
    ranks = replay.log.prices.searchsorted(centres)
    _reach(replay.ladder(positions[0]), replay.log.effects, applied, replay.log.prices, centres, ranks, count, reach)
    return reach


@kernel
def _walk(
    ladder: Ladder,
    effects: Array,
    applied: Array,
    side: int,
    near: Array,
    far: Array,
    complete: bool,
    overhang: int,
    changes: LevelChanges,
    prices: Array,
    totals: Array,
    out: CurvePoints,
    heights: Array,
) -> int:
    """Write each moment's curve to `out`, and the heights of its `changes` to `heights`. Gives the number of points.

    A curve runs from the axis's `near` edge to its `far` one. Unless the book is `complete`, it stops `overhang` past
    the last known level. `prices` and `totals` are working space: `totals[k]` is the size of the `k` best levels.
    """
    outward, end, size, change = 2 * side - 1, end_mark(ladder, side), 0, 0
    for moment in range(len(applied)):
        fold(ladder, effects, applied[max(moment - 1, 0)], applied[moment])
        # Total the levels as far as the far edge. Those before `first` lie beyond the near edge, as in a call.
        level, first, stop = best_level(ladder, side), 0, 0
        while level != end and (far[moment] - ladder.levels[level]["price"]) * outward >= 0:
            prices[stop], totals[stop + 1] = ladder.levels[level]["price"], totals[stop] + ladder.levels[level]["qty"]
            first += (near[moment] - prices[stop]) * outward > 0
            level, stop = next_occupied(ladder, level + 1), stop + 1

        passed = 0
        while change < len(heights) and changes.moment[change] == moment:
            if changes.side[change] == side:
                while passed < stop and (changes.price[change] - prices[passed]) * outward >= 0:
                    passed += 1
                heights[change] = totals[passed]
            change += 1

        # A point at each edge, and one for each level between, or for an even choice of them if they are too many.
        start = size
        if stop:
            out.price[size], out.qty[size] = near[moment] if first else prices[0], totals[first]
            count = min(stop - first, MOST_POINTS)
            for k in range(count):
                chosen = first + (k if count == stop - first else int(k * (stop - first - 1) / (count - 1) + 0.5))
                out.price[size + 1 + k], out.qty[size + 1 + k] = prices[chosen], totals[chosen + 1]
            size += count + 2
            edge = far[moment] if complete or level != end else prices[stop - 1] + overhang
            out.price[size - 1], out.qty[size - 1] = edge, totals[stop]
        out.start[moment], out.stop[moment] = start, size
        if moment and _as_before(out, moment):
            out.start[moment], out.stop[moment], size = out.start[moment - 1], out.stop[moment - 1], start
    return size


@inline
def _as_before(points: CurvePoints, moment: int) -> bool:
    """Whether a moment's curve is the same as the last one's, so that it can share those points."""
    back = points.start[moment] - points.start[moment - 1]
    if points.stop[moment] - points.stop[moment - 1] != back:
        return False
    for k in range(points.start[moment], points.stop[moment]):
        if points.price[k] != points.price[k - back] or points.qty[k] != points.qty[k - back]:
            return False
    return True


@kernel
def _reach(
    ladder: Ladder, effects: Array, applied: Array, prices: Array, centres: Array, ranks: Array, count: int, out: Array
) -> None:
    for moment in range(len(applied)):
        fold(ladder, effects, applied[max(moment - 1, 0)], applied[moment])
        centre, below, above, found = centres[moment], ranks[moment] - 1, ranks[moment], 0
        # Walk outward from the centre, each time to the nearer of the next price below and the next above.
        while found < count and (below >= 0 or above < len(prices)):
            down = above == len(prices) or (below >= 0 and centre - prices[below] < prices[above] - centre)
            rank, below, above = (below, below - 1, above) if down else (above, below, above + 1)
            for side in range(2):
                if ladder.levels[level_number(len(prices), side, rank)]["qty"]:
                    found, out[moment] = found + 1, abs(prices[rank] - centre)
