"""The tape: what traded, as running totals that never fall."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.align.placement import Alignment, Verdict
from tickscope.engine.timeline import Timeline
from tickscope.model import MISSING, Array, Feed, Ints, Snapshots, flag
from tickscope.model.columns import count_up_to


class Tape(NamedTuple):
    """One print for each trade. Where the data has no trades, one for each snapshot whose volume or price moved."""

    position: Array
    time: Array
    event: Array
    """MISSING on a print that is no single trade: a snapshot's volume, or a row that sums several trades."""
    price: Array
    qty: Array
    side: Array
    volume: Array
    """The size traded in the day so far, those before a late start included."""
    turnover: Array
    """The same in currency."""

    def count_at(self, position: Ints) -> Ints:
        """How many prints there have been at a position, or at each of an array of positions."""
        return count_up_to(self.position, position)


def build_tape(feed: Feed, timeline: Timeline, alignment: Alignment) -> Tape:
    """Snapshots give the prints until the trades begin, which on a day without trades is never."""
    tape = _from_trades(feed, timeline, alignment.placements)
    entries = np.arange(len(timeline.snapshot))
    if len(entries := entries[timeline.snapshot <= alignment.base] if len(tape.position) else entries):
        tape = Tape(*map(np.concatenate, zip(_from_snapshots(feed.snapshots, timeline, entries), tape, strict=True)))
    return tape._replace(volume=np.maximum.accumulate(tape.volume, out=tape.volume))


def _from_trades(feed: Feed, timeline: Timeline, placements: Array) -> Tape:
    events, rows = feed.events, feed.events.trade_rows()
    price, qty, position = events.price[rows], events.qty[rows], timeline.position_after(rows)
    volume, turnover = np.cumsum(qty), np.cumsum(feed.instrument.value(price, qty))
    # After a late start, the last snapshot that was taken as given says how much had traded before the data.
    for last in np.flatnonzero(placements["verdict"] == Verdict.TAKEN)[-1:]:
        if (earlier := placements[last]["volume_offset"]) > 0:
            in_data = np.append(0, turnover)[np.searchsorted(rows, placements[last]["after"])]
            volume += earlier
            turnover += np.maximum(feed.snapshots.turnover[last] - in_data, 0)
    event = np.where(events.flags[rows] & flag.SUMMED, MISSING, rows)
    return Tape(position, timeline.clock[position - 1], event, price, qty, events.side[rows], volume, turnover)


def _from_snapshots(snapshots: Snapshots, timeline: Timeline, entries: Array) -> Tape:
    """`entries` choose among the snapshots that are on the timeline."""
    entries = entries[snapshots.last_price[timeline.snapshot[entries]] > 0]
    rows, position = timeline.snapshot[entries], timeline.snapshot_position[entries]
    price, volume = snapshots.last_price[rows], np.maximum.accumulate(np.maximum(snapshots.volume[rows], 0))
    # The first snapshot's volume traded at unknown times, unless an earlier one showed that there was none.
    qty = np.diff(volume, prepend=0 if snapshots.volume[0] == 0 else volume[:1])
    event, side = np.full(len(rows), MISSING), np.zeros(len(rows), np.int8)
    prints = Tape(position, timeline.clock[position - 1], event, price, qty, side, volume, snapshots.turnover[rows])
    moved = (qty > 0) | (np.diff(price, prepend=0) != 0)
    return Tape(*(values[moved] for values in prints))
