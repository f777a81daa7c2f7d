"""The depth panel's walks along whole sides of the book, for many moments in one fold."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Ladder, Replay, best_level, end_mark, fold, level_number, next_occupied
from tickscope.jit import inline, kernel
from tickscope.model import ASK, BID, Array
from tickscope.views.panels.instants import Changes, Instants

MOST_POINTS = 150


class Points(NamedTuple):
    """A moment's points run from its `start` up to its `stop`."""

    price: Array
    shares: Array
    start: Array
    stop: Array

    @classmethod
    def of(cls, count: int, moment: Array, price: Array, shares: Array) -> "Points":
        """From the ascending moment of each point."""
        bounds = moment.searchsorted(np.arange(count + 1))
        return cls(price, shares, bounds[:-1], bounds[1:])

    def height(self) -> Array:
        """The shares at each moment's last point, or 0."""
        return np.append(0, self.shares)[self.stop] * (self.stop > self.start)


def curves(now: Instants, low: Array, high: Array) -> tuple[Points, Points, Array]:
    """Cumulative bids and asks between two prices, and the height of its side's curve at each of `now.changes`.

    A curve runs from its side's best price outward, as far as the edge of the axis or of what is known.
    """
    replay, heights, found = now.replay, np.zeros(len(now.changes.price), np.int64), []
    complete = replay.has_orders and not replay.feed.depth_limited
    for side, near, far, overhang in (
        (BID, high, low, -replay.market.tick // 2),
        (ASK, low, high, replay.market.tick // 2),
    ):
        points = Points(*np.empty((2, now.count * (MOST_POINTS + 2)), np.int64), *np.empty((2, now.count), np.int64))
        prices, totals = np.zeros((2, len(replay.log.prices) + 1), np.int64)
        book = replay.ladder(now.position[0]), replay.log.effects, now.applied
        size = _trace(*book, side, near, far, complete, overhang, now.changes, prices, totals, points, heights)
        found.append(points._replace(price=points.price[:size], shares=points.shares[:size]))
    return found[BID], found[ASK], heights


def reach_around(replay: Replay, positions: Array, centres: Array, count: int) -> Array:
    """How far from a price the `count` levels that are nearest to it lie, on either side of the book."""
    reach, applied = np.zeros_like(centres), replay.timeline.effect_end[positions]
    ranks = replay.log.prices.searchsorted(centres)
    _reach(replay.ladder(positions[0]), replay.log.effects, applied, replay.log.prices, centres, ranks, count, reach)
    return reach


@kernel
def _trace(
    ladder: Ladder,
    effects: Array,
    applied: Array,
    side: int,
    near: Array,
    far: Array,
    complete: bool,
    overhang: int,
    changes: Changes,
    prices: Array,
    totals: Array,
    out: Points,
    heights: Array,
) -> int:
    """`totals[k]` takes the shares in the `k` best levels. Gives the number of points."""
    outward, end, size, change = 2 * side - 1, end_mark(ladder, side), 0, 0
    for moment in range(len(applied)):
        fold(ladder, effects, applied[max(moment - 1, 0)], applied[moment])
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

        start = size
        if stop:
            out.price[size], out.shares[size] = near[moment] if first else prices[0], totals[first]
            count = min(stop - first, MOST_POINTS)
            for k in range(count):
                chosen = first + (k if count == stop - first else int(k * (stop - first - 1) / (count - 1) + 0.5))
                out.price[size + 1 + k], out.shares[size + 1 + k] = prices[chosen], totals[chosen + 1]
            size += count + 2
            edge = far[moment] if complete or level != end else prices[stop - 1] + overhang
            out.price[size - 1], out.shares[size - 1] = edge, totals[stop]
        out.start[moment], out.stop[moment] = start, size
        if moment and _as_before(out, moment):
            out.start[moment], out.stop[moment], size = out.start[moment - 1], out.stop[moment - 1], start
    return size


@inline
def _as_before(points: Points, moment: int) -> bool:
    back = points.start[moment] - points.start[moment - 1]
    if points.stop[moment] - points.stop[moment - 1] != back:
        return False
    for k in range(points.start[moment], points.stop[moment]):
        if points.price[k] != points.price[k - back] or points.shares[k] != points.shares[k - back]:
            return False
    return True


@kernel
def _reach(
    ladder: Ladder, effects: Array, applied: Array, prices: Array, centres: Array, ranks: Array, count: int, out: Array
) -> None:
    for moment in range(len(applied)):
        fold(ladder, effects, applied[max(moment - 1, 0)], applied[moment])
        centre, below, above, found = centres[moment], ranks[moment] - 1, ranks[moment], 0
        while found < count and (below >= 0 or above < len(prices)):
            down = above == len(prices) or (below >= 0 and centre - prices[below] < prices[above] - centre)
            rank, below, above = (below, below - 1, above) if down else (above, below, above + 1)
            for side in range(2):
                if ladder.levels[level_number(len(prices), side, rank)]["qty"]:
                    found, out[moment] = found + 1, abs(prices[rank] - centre)
