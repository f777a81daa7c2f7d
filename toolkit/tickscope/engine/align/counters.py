"""A snapshot's trade count, volume, last price and side totals, against the rebuild's.

A difference is carried forward as an offset, so that one lost trade fails one snapshot and not all that follow.
"""

from typing import NamedTuple

import numpy as np

from tickscope.engine.align.candidate import Candidate
from tickscope.jit import Int, Record, inline
from tickscope.markets import Phases
from tickscope.model import MISSING, Array, Feed, Phase

_CARRIED = np.dtype(
    [
        ("trades", "i8"),  # by how much the last snapshot's trade count exceeded the rebuild's
        ("volume", "i8"),  # the same for its volume
        ("agreed_trades", "i8"),  # those two offsets at the last snapshot that passed
        ("agreed_volume", "i8"),
        ("last_price", "i8"),  # a last price that only the snapshots know, because its trade was lost
        ("last_price_after", "i8"),  # how many of our trades it follows
    ],
    align=True,
)


class Counters(NamedTuple):
    """Each array has MISSING where a snapshot says nothing."""

    trades: Array
    volume: Array
    last_price: Array
    totals: Array
    carried: Record
    total_offsets: Array
    """By how much the last snapshot's side totals exceeded the rebuild's."""

    @classmethod
    def of(cls, feed: Feed, phases: Phases, last_trade_time: Array, with_totals: bool) -> "Counters":
        """`last_trade_time` is empty on a day without trades."""
        snapshots, carried = feed.snapshots, np.zeros(1, _CARRIED)[0]
        carried["last_price_after"] = MISSING
        # Before any trade some feeds show the previous close as the last price.
        untraded = (snapshots.volume == 0) & (snapshots.last_price == (feed.instrument.prev_close or 0))
        last_price = np.where(untraded, 0, snapshots.last_price)
        # After a closing call without a trade, some exchanges show an average.
        for _, end in phases.spans(Phase.CLOSING_AUCTION):
            if not (last_trade_time >= end).any():
                last_price[snapshots.time >= end] = MISSING
        totals = snapshots.totals.copy() if with_totals else np.full_like(snapshots.totals, MISSING)
        return cls(snapshots.trades, snapshots.volume, last_price, totals, carried, np.zeros(2, np.int64))


class CounterChanges(NamedTuple):
    """By how much a snapshot exceeds a rebuilt state, beyond what is carried."""

    trades: int
    volume: int
    last_price: int
    """The price that the snapshot's was compared with."""
    last_differs: bool


@inline
def changes(counters: Counters, k: int, state: Candidate) -> CounterChanges:
    """What a failed snapshot carried forward is dropped again if the counters go back to how they last agreed."""
    carried, traded = counters.carried, state.after["trades"]
    trades, volume = _offsets(counters, k, state)
    if trades == carried["agreed_trades"] and volume == carried["agreed_volume"]:
        trades = volume = 0
    else:
        trades, volume = trades - carried["trades"], volume - carried["volume"]
    shown, last_price = counters.last_price[k], state.trades.last_price[traded]
    if shown != last_price and traded == carried["last_price_after"]:
        last_price = carried["last_price"]
    return CounterChanges(trades, volume, last_price, shown != MISSING and shown != last_price)


@inline
def totals_differ(counters: Counters, k: int, state: Candidate) -> bool:
    """Whether a side's total neither agrees nor is off by as much as before."""
    differ = False
    for side in range(2):
        offset = _total_offset(counters, k, state, side)
        differ |= (offset != 0) & (offset != counters.total_offsets[side])
    return differ


@inline
def carry(counters: Counters, k: int, state: Candidate, passed: bool, last_differs: bool) -> None:
    """Carry forward how snapshot `k` differs from the state at which it was placed."""
    carried = counters.carried
    carried["trades"], carried["volume"] = _offsets(counters, k, state)
    if passed:
        carried["agreed_trades"], carried["agreed_volume"] = carried["trades"], carried["volume"]
    if last_differs:
        carried["last_price"], carried["last_price_after"] = counters.last_price[k], state.after["trades"]
    for side in range(2):
        counters.total_offsets[side] = _total_offset(counters, k, state, side)


@inline
def _offsets(counters: Counters, k: int, state: Candidate) -> tuple[Int, Int]:
    """By how much the snapshot's trade count and volume exceed the rebuilt ones."""
    trades, volume, traded = counters.trades[k], counters.volume[k], state.after["trades"]
    return (
        counters.carried["trades"] if trades == MISSING else trades - traded,
        counters.carried["volume"] if volume == MISSING else volume - state.trades.volume[traded],
    )


@inline
def _total_offset(counters: Counters, k: int, state: Candidate, side: Int) -> Int:
    return 0 if counters.totals[k, side] == MISSING else counters.totals[k, side] - state.totals[side]
