"""The tape: what traded, as running totals that never fall."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from tickscope.engine.align.placement import Alignment, Verdict
from tickscope.engine.timeline import Timeline
from tickscope.model import MISSING, Array, Feed, Ints
from tickscope.model.columns import count_up_to


class Tape(NamedTuple):
    """One print for each trade. Where the data has no trades, one for each snapshot whose volume or price moved."""

    position: Array
    time: Array
    event: Array
    """MISSING on a print that comes from a snapshot."""
    price: Array
    qty: Array
    side: Array
    volume: Array
    """Shares traded in the day so far, those before a late start included."""
    turnover: Array
    """The same in currency."""

    def count_at(self, position: Ints) -> Ints:
        """How many prints there have been at a position, or at each of an array of positions."""
        return count_up_to(self.position, position)


def build_tape(feed: Feed, timeline: Timeline, alignment: Alignment) -> Tape:
    events, snapshots, placements, base = feed.events, feed.snapshots, alignment.placements, alignment.base
    trades = events.trade_rows()
    price, qty = events.price[trades], events.qty[trades]
    volume, turnover = np.cumsum(qty), np.cumsum(feed.instrument.value(price, qty))
    taken = np.flatnonzero(placements["verdict"] == Verdict.TAKEN)
    if len(taken):
        last = placements[taken[-1]]
        earlier = max(int(last["volume_offset"]), 0)
        so_far = np.append(0, turnover)[np.searchsorted(trades, last["after"])]
        volume += earlier
        turnover += np.maximum(snapshots.turnover[taken[-1]] - so_far, 0) if earlier else 0

    entries = np.flatnonzero(timeline.snapshot <= base) if len(trades) else np.arange(len(timeline.snapshot))
    entries = entries[snapshots.last_price[timeline.snapshot[entries]] > 0]
    shown = snapshots.take(timeline.snapshot[entries])
    shown_volume = np.maximum.accumulate(np.maximum(shown.volume, 0))
    # The first snapshot's volume traded at unknown times, unless an earlier one showed that there was none.
    from_zero = snapshots.size > 0 and snapshots.volume[0] == 0
    added = np.diff(shown_volume, prepend=0 if from_zero else shown_volume[:1])
    moved = (added > 0) | (np.diff(shown.last_price, prepend=0) != 0)

    def joined(from_snapshots: npt.ArrayLike, from_trades: Array) -> Array:
        before = np.broadcast_to(from_snapshots, moved.shape)[moved]
        return np.concatenate([before, from_trades]) if len(before) else from_trades

    position = joined(timeline.snapshot_position[entries], timeline.position_after(trades))
    volume = joined(shown_volume, volume)
    return Tape(
        position=position,
        time=timeline.clock[position - 1],
        event=joined(MISSING, trades),
        price=joined(shown.last_price, price),
        qty=joined(added, qty),
        side=joined(np.int8(0), events.side[trades]),
        volume=np.maximum.accumulate(volume, out=volume),
        turnover=joined(shown.turnover, turnover),
    )
