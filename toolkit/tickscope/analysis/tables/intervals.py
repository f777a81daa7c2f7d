"""Sum things over the rows of a table of times, counting only continuous trading."""

from typing import NamedTuple

import numpy as np

from tickscope.analysis.flow import Term, terms
from tickscope.analysis.steps import continuous, last_of_each, running_total
from tickscope.engine import Ladder, Moments, Replay, apply, best_level
from tickscope.jit import kernel
from tickscope.model import ASK, BID, Array, Phase
from tickscope.model.columns import count_up_to

BOOK_FLOW = np.dtype([("ofi", "f8"), ("added", "f8", 2), ("cancelled", "f8", 2)])
"""`added` and `cancelled` are for the bid side and the ask side."""


class Intervals(NamedTuple):
    """Row k covers the positions after row k - 1's, up to its own. Phase changes cut rows into pieces."""

    time: Array
    position: Array
    trading: Array
    """Whether any of a row is continuous trading."""
    cuts: Array
    """The position at which each piece ends."""
    row: Array
    """The row of each piece. It is one past the last row for a piece outside continuous trading."""
    since: int
    """The position after which the first row begins."""

    @classmethod
    def of(cls, replay: Replay, moments: Moments) -> "Intervals":
        """Rows that each end at one of these moments."""
        time, position, phases = moments.time, moments.position, replay.market.phases
        since = int(position.min(initial=replay.position_at(moments.since)))
        cuts = np.sort(np.concatenate([[since], position, replay.position_at(phases.start[1:] - 1)]), kind="stable")
        cuts = cuts[last_of_each(cuts) & (cuts <= position.max(initial=-1))]
        counts = continuous(replay, replay.timeline.time_at(cuts)) & (cuts > since)
        # A row has trading if a continuous phase lies between its two ends.
        stretches, begins = running_total(phases.phase == Phase.CONTINUOUS), np.append(moments.since, time)[:-1]
        trading = stretches[phases.index_at(time - 1) + 1] > stretches[phases.index_at(np.minimum(begins, time))]
        # A row that ends just as trading starts counts only if something happened in that instant.
        busy = np.diff(replay.timeline.effect_end[cuts] + replay.tape.count_at(cuts), prepend=0) > 0
        row = np.where(counts, np.searchsorted(position, cuts), len(time))
        trading[row[counts & busy]] = True
        return cls(time, position, trading, cuts, row, since)

    def rows_of(self, position: Array) -> Array:
        """The row in which what happened at each position counts; one past the last where it counts in none."""
        return np.append(self.row, len(self.time))[np.searchsorted(self.cuts, position)]

    def total(self, rows: Array, values: Array) -> Array:
        """The sum in each row of values that lie in these rows; NaN for a row without continuous trading."""
        return np.where(self.trading, np.bincount(rows, values, len(self.time) + 1)[:-1], np.nan)


def book_flow(replay: Replay, cuts: Array) -> Array:
    """A `BOOK_FLOW` for the whole steps up to each cut. `ofi` is NaN if one of them lacked a side."""
    flow, effect_end = np.zeros(len(cuts), BOOK_FLOW), replay.timeline.effect_end
    ladder, last_step = Ladder.empty(replay.log.prices), count_up_to(replay.steps, cuts) - 1
    _book_flow(ladder, replay.log.effects, terms(replay), effect_end[replay.steps], last_step, replay.has_orders, flow)
    return flow


@kernel
def _book_flow(
    ladder: Ladder, effects: Array, term: Array, step_ends: Array, last_step: Array, has_orders: bool, flow: Array
) -> None:
    """Fold the day step by step, comparing the best bid and ask after each with those before it."""
    step = bid_price = bid_qty = ask_price = ask_qty = 0
    for piece in range(len(flow)):
        out = flow[piece]
        while step < last_step[piece]:
            first, stop = step_ends[step], step_ends[step + 1]
            step += 1
            for i in range(first, stop):
                effect = effects[i]
                apply(ladder, effect, 1)
                if effect["level"] < len(ladder.levels) - 1:  # the last level holds orders that are off the book
                    side = ladder.levels[effect["level"]]["side"]
                    out["added"][side] += effect["change"] * (term[i] == Term.ADDED)
                    out["cancelled"][side] -= effect["change"] * (term[i] == Term.CANCELLED)
            bid, ask = ladder.levels[best_level(ladder, BID)], ladder.levels[best_level(ladder, ASK)]
            if first == stop or term[first] == Term.REPAIRED or (has_orders and term[first] == Term.UNEXPLAINED):
                pass  # a correction is not order flow
            elif min(bid_qty, ask_qty, bid["qty"], ask["qty"]) == 0:
                out["ofi"] = np.nan
            else:
                out["ofi"] += bid["qty"] * (bid["price"] >= bid_price) - bid_qty * (bid["price"] <= bid_price)
                out["ofi"] -= ask["qty"] * (ask["price"] <= ask_price) - ask_qty * (ask["price"] >= ask_price)
            bid_price, bid_qty, ask_price, ask_qty = bid["price"], bid["qty"], ask["price"], ask["qty"]
        if min(bid_qty, ask_qty) == 0:
            out["ofi"] = np.nan
