"""Name a moment by what the exchange published, since a position depends on the layout and on repairs."""

import numpy as np

from tickscope.analysis.spans import starts_stamp
from tickscope.cases.schema import Anchor
from tickscope.engine import Moment, Replay, time_of
from tickscope.model import MISSING, Array, Kind, flag

NONE = "none"


def anchor_of(replay: Replay, moment: Moment) -> Anchor:
    """The anchor that `find` turns back into this moment."""
    before = starts_stamp(replay, moment)
    stamp = replay.instrument.timestamp(moment.time + before)
    digits = f"{stamp.microsecond:06}{stamp.nanosecond:03}"
    text = f"{stamp:%H:%M:%S}.{digits.rstrip('0').ljust(3, '0')}"
    if time_of(replay, text) != stamp.value:
        text = f"{stamp:%Y-%m-%d} {text}"
    if before:
        return Anchor(text, NONE)
    first, rows = _stamp(replay, moment.time)
    rows = rows[replay.timeline.position_after(rows) <= moment.position]
    if not len(rows):
        return Anchor(text, snapshots=max(moment.position - first, 0))
    event, orders = rows[-1], _orders(replay, rows)
    kind, seq = Kind(replay.events.kind[event]), int(replay.events.seq[event])
    twins = (replay.events.kind[rows] == kind) & (orders == orders[-1]).all(axis=1)
    named = tuple(orders[-1, : 2 if kind is Kind.TRADE else 1].tolist())
    return Anchor(
        time=text,
        event=kind.name.lower(),
        orders=named if any(named) else (),
        seq=None if seq == MISSING else seq,
        nth=int(twins.sum()) - 1,
        snapshots=moment.position - int(replay.timeline.position_after(event)),
    )


def find(replay: Replay, anchor: Anchor) -> tuple[Moment, bool]:
    """An anchor's moment, and whether that is exact. If this data lacks the event, the time alone decides."""
    time, timeline = time_of(replay, anchor.time), replay.timeline
    by_time = Moment(time, int(replay.position_at(time)))
    if not anchor.event and not anchor.snapshots:
        return by_time, True
    position, rows = _stamp(replay, time)
    if anchor.event not in ("", NONE):
        alike = rows[replay.events.kind[rows] == Kind[anchor.event.upper()]]
        twins = alike[(_orders(replay, alike) == (*anchor.orders, 0, 0)[:2]).all(axis=1)][anchor.nth :]
        numbered = alike[replay.events.seq[alike] == anchor.seq]
        # Without order ids, only the number tells one event of a stamp from another.
        found = numbered if len(numbered) == 1 and not (anchor.orders and len(twins)) else twins
        if not len(found):
            return by_time, False
        position = int(timeline.position_after(found[0]))
    following = timeline.position_after(rows) - 1
    furthest = following[following >= position].min(initial=timeline.position_at(time))
    return Moment(time, min(position + anchor.snapshots, int(furthest))), True


def _stamp(replay: Replay, time: int) -> tuple[int, Array]:
    """The position before a time stamp, and the events that the feed published under it."""
    first, last = replay.timeline.position_at([time - 1, time])
    rows = np.arange(replay.timeline.events_at(first), replay.timeline.events_at(last))
    return int(first), rows[replay.events.flags[rows] & flag.INFERRED == 0]


def _orders(replay: Replay, rows: Array) -> Array:
    events = replay.events
    trade = events.kind[rows] == Kind.TRADE
    return np.column_stack([np.where(trade, events.buy_id[rows], events.id[rows]), events.sell_id[rows] * trade])
