"""Runs of like-sized orders on one side, which may be the slices of one parent order."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tickscope.analysis.patterns.candidate import SIDES, Candidate, Thresholds, written_size
from tickscope.analysis.steps import step_end
from tickscope.analysis.text import length_text
from tickscope.engine import Replay, duration_of, orders_table, per_day
from tickscope.language import Message
from tickscope.model import ASK, BID, Array

_RUN = Message(
    "{count:,} {side} orders of about {size}, {total} in all, came within {length}. They were {share:.0%} of the "
    "{side} orders then, and that size is {usual:.1%} of them otherwise.",
    "{length}内连续 {count:,} 笔约 {size}的{side}单，合计 {total}，占同期{side}单笔数的 {share:.0%}；"
    "其余时间该单量占 {usual:.1%}。",
)
_NEIGHBOURHOOD = 0.25
"""Sizes within this fraction of a run's are its neighbours."""
_FEWEST_OTHERS = 100
"""A size's usual share is taken among at least this many orders, since a handful cannot show that a size is common."""


def like_sized_runs(replay: Replay, thresholds: Thresholds) -> Iterator[Candidate]:
    orders = per_day(orders_table)(replay)
    for side, name in ((BID, "buy"), (ASK, "sell")):
        yield from _runs(replay, orders[orders["side"] == name], side, thresholds)


def _runs(replay: Replay, orders: pd.DataFrame, side: int, thresholds: Thresholds) -> Iterator[Candidate]:
    instrument, position = replay.instrument, step_end(replay, orders["position"].to_numpy())
    qty, filled, cancelled = (
        np.rint(orders[name].to_numpy() * instrument.size_scale).astype(np.int64)
        for name in ("qty", "filled", "cancelled")
    )
    time, typical = replay.timeline.time_at(position), _typical_sizes(qty, thresholds.alike)
    by_size = np.argsort(typical, kind="stable")
    sizes, gap = typical[by_size], duration_of(thresholds.gap, "gap")
    cuts = np.flatnonzero((np.diff(sizes) != 0) | (np.diff(time[by_size]) > gap)) + 1
    bounds = np.column_stack([np.append(0, cuts), np.append(cuts, len(qty))])
    for first, stop in bounds[bounds[:, 1] - bounds[:, 0] >= thresholds.run].tolist():
        run, size = by_size[first:stop], int(sizes[first])
        # Common sizes make runs by chance, so a run must stand out from the rest of the day.
        meanwhile = run[-1] - run[0] + 1
        elsewhere = np.searchsorted(sizes, size, "right") - np.searchsorted(sizes, size) - len(run)
        share, usual = len(run) / meanwhile, elsewhere / max(len(qty) - meanwhile, _FEWEST_OTHERS)
        if share < thresholds.surge * usual:
            continue
        # So does a rush of orders of every size, as when a limit is reached, so it must outnumber its neighbours too.
        similar = np.abs(qty[run[0] : run[-1] + 1] - size) <= size * _NEIGHBOURHOOD
        if np.count_nonzero(similar) >= 2 * len(run):
            continue
        total = int(qty[run].sum())
        evidence = _RUN(
            count=len(run),
            side=SIDES[side],
            size=written_size(replay, size),
            total=written_size(replay, total),
            length=length_text(pd.Timedelta(time[run[-1]] - time[run[0]])),
            share=share,
            usual=usual,
        )
        yield Candidate(
            position=position[run[0]],
            end_position=position[run[-1]],
            side=side,
            price=np.rint(orders["price"].iloc[run[0]] * instrument.price_scale),
            qty=total,
            executed=filled[run].sum(),
            cancelled=cancelled[run].sum(),
            evidence=evidence,
            order_id=orders["order_id"].iloc[run[0]],
            orders=len(run),
            share=share,
        )


def _typical_sizes(qty: Array, alike: float) -> Array:
    """The size that each one counts as. The commonest size claims all within `alike` of it, and then the next."""
    sizes, which, counts = np.unique(qty, return_inverse=True, return_counts=True)
    low, high = np.searchsorted(sizes, sizes * (1 - alike)), np.searchsorted(sizes, sizes * (1 + alike), "right")
    typical = np.zeros(len(sizes), np.int64)
    for index in np.argsort(-counts, kind="stable"):
        if not typical[index]:
            near = typical[low[index] : high[index]]
            near[near == 0] = sizes[index]
    return typical[which]
