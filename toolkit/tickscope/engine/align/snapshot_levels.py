"""Snapshots in the engine's terms, and how one differs from a ladder."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS, Cause
from tickscope.engine.ladder import Ladder, best_level, end_mark, next_occupied
from tickscope.engine.resolve.live_book import Live, emit
from tickscope.engine.resolve.price_levels import Grid
from tickscope.jit import Int, helper, kernel
from tickscope.markets import Phases
from tickscope.model import ASK, BID, MISSING, Array, Feed, Phase, Shape, Snapshots


class Shown(NamedTuple):
    """The snapshots, and the range of event counts among which each is sought. `first` is MISSING to skip one."""

    first: Array
    last: Array
    cut_off: Array
    """Whether the data ends inside the window, so that the true state may be missing."""
    counters: Array
    """(n, 5): trades, volume, last price, and the two side totals."""
    level: Array
    qty: Array
    orders: Array


TRADES, VOLUME, LAST_PRICE, TOTALS = range(4)


def shown_of(snapshots: Snapshots, grid: Grid, first: Array, last: Array) -> Shown:
    level, qty, orders = grid.shown_levels(snapshots), snapshots.qty.copy(), snapshots.orders.copy()
    ends = np.array([[len(grid.prices)], [2 * len(grid.prices) + 1]], np.int32)
    muddled = ((level[:, :, 1:] <= level[:, :, :-1]) & (level[:, :, 1:] != ends)).any(axis=(1, 2))
    for k in np.flatnonzero(muddled & (snapshots.shapes() == Shape.BOOK)):
        # Levels out of order are sorted, and a price that is shown twice counts once.
        for side in (BID, ASK):
            distinct, where = np.unique(level[k, side], return_index=True)
            qty[k, side, : len(where)], orders[k, side, : len(where)] = qty[k, side, where], orders[k, side, where]
            level[k, side] = ends[side]
            level[k, side, : len(where)] = distinct
    counters = np.column_stack([snapshots.trades, snapshots.volume, snapshots.last_price, snapshots.totals])
    return Shown(first, last, np.zeros(snapshots.size, bool), counters, level, qty, orders)


def traded_last_prices(feed: Feed, phases: Phases, last_trade: Array) -> Array:
    """The snapshots' last prices, where they are a trade's.

    Before any trade some feeds show the previous close, and after a closing call without one Shenzhen shows an average.
    """
    snapshots = feed.snapshots
    last = np.where(
        (snapshots.volume == 0) & (snapshots.last_price == feed.instrument.prev_close), 0, snapshots.last_price
    )
    for _, end in phases.spans(Phase.CLOSING_AUCTION):
        if not (last_trade >= end).any():
            last[snapshots.time >= end] = MISSING
    return last


@helper
def compare(ladder: Ladder, shown: Shown, k: int, side: int, replacing: bool, out: Array, count: Int) -> int:
    """Append to `out` the levels of one side that differ, as deep as the snapshot shows; return the new count.

    A side with room to spare shows all that there is. Order counts say nothing on a level with anonymous volume.
    """
    depth, end = shown.level.shape[2], end_mark(ladder, side)
    ours, i = best_level(ladder, side), np.int64(0)
    while i < depth or replacing:
        theirs = np.int64(shown.level[k, side, i]) if i < depth else end
        level = min(ours, theirs)
        if level == end:
            break
        row = ladder.levels[level]
        qty, orders = (shown.qty[k, side, i], np.int64(shown.orders[k, side, i])) if theirs == level else (0, 0)
        if qty != row["qty"] or (orders > 0 and orders != row["orders"] and (replacing or row["anonymous"] == 0)):
            found = out[count]
            count += 1
            found["snapshot"], found["level"] = k, level
            found["expected"], found["actual"] = qty, row["qty"]
            found["expected_orders"], found["actual_orders"] = orders, row["orders"]
        if ours == level:
            ours = next_occupied(ladder, level + 1)
        i += theirs == level
    return count


@kernel
def replace_books(live: Live, shown: Shown, books: Array, counted: bool, scratch: Array, effect_end: Array) -> None:
    """Let each snapshot marked in `books` replace the book, and note where each snapshot's effects end."""
    for k in range(len(books)):
        for side in range(2 * books[k]):
            for i in range(compare(live.ladder, shown, k, side, True, scratch, np.int64(0))):
                found = scratch[i]
                change = found["expected"] - found["actual"]
                count = max(found["expected_orders"], 0) - found["actual_orders"] if counted else 0
                if change or count:
                    emit(live, ANONYMOUS, found["level"], change, count, Cause.SNAPSHOT.value)
        effect_end[k] = live.counts["effects"]
