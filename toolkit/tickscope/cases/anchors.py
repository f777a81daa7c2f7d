"""Name a moment by what the exchange published, since a position depends on the layout and on repairs."""

import numpy as np
import pandas as pd

from tickscope.analysis import starts_stamp
from tickscope.cases.schema import Anchor
from tickscope.engine import Moment, Replay, time_of
from tickscope.model import MISSING, Array, Kind, flag

NONE = "none"


def anchor_of(replay: Replay, moment: Moment) -> Anchor:
    """The anchor that `find` turns back into this moment."""
    if starts_stamp(replay, moment):
        return Anchor(_time_text(replay, moment.time + 1), NONE)
    text = _time_text(replay, moment.time)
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
    try:
        time, timeline = time_of(replay, anchor.time), replay.timeline
    except ValueError:  # it names another date, so this is other data and only the time of day can be kept
        time = time_of(replay, pd.Timestamp(anchor.time).time())
        return Moment(time, int(replay.position_at(time))), False
    by_time = Moment(time, int(replay.position_at(time)))
    if not anchor.event and not anchor.snapshots:
        return by_time, True
    position, rows = _stamp(replay, time)
    if anchor.event not in ("", NONE):
        # Twins are the stamp's events of the same kind and orders.
        alike = rows[replay.events.kind[rows] == Kind[anchor.event.upper()]]
        twins = alike[(_orders(replay, alike) == (*anchor.orders, 0, 0)[:2]).all(axis=1)][anchor.nth :]
        numbered = alike[replay.events.seq[alike] == anchor.seq]
        # Without order ids, only the number tells one event of a stamp from another.
        found = numbered if len(numbered) == 1 and not (anchor.orders and len(twins)) else twins
        if not len(found):
            return by_time, False
        position = int(timeline.position_after(found[0]))
    # The snapshots that followed it can take the position only as far as the stamp's next event.
    following = timeline.position_after(rows) - 1
    furthest = following[following >= position].min(initial=timeline.position_at(time))
    return Moment(time, min(position + anchor.snapshots, int(furthest))), True


def _time_text(replay: Replay, time: int) -> str:
    """A time of day, with its date if the data covers it twice, and its UTC offset if the clocks went back over it."""
    stamp = replay.instrument.timestamp(time)
    fraction = f"{stamp.microsecond:06}{stamp.nanosecond:03}".rstrip("0").ljust(3, "0")
    of_day = f"{stamp:%H:%M:%S}.{fraction}"
    dated = f"{stamp:%Y-%m-%d} {of_day}"
    return next((text for text in (of_day, dated) if time_of(replay, text) == time), f"{dated}{stamp:%z}")


def _stamp(replay: Replay, time: int) -> tuple[int, Array]:
    """The position before a time stamp, and the events that the feed published under it."""
    first, last = replay.timeline.position_at(np.array([time - 1, time]))
    rows = np.arange(replay.timeline.events_at(first), replay.timeline.events_at(last))
    return int(first), rows[replay.events.flags[rows] & flag.INFERRED == 0]


def _orders(replay: Replay, rows: Array) -> Array:
    """Two ids for each event: a trade's buy and sell order, or else the event's order and 0."""
    events = replay.events
    trade = events.kind[rows] == Kind.TRADE
    return np.column_stack([np.where(trade, events.buy_id[rows], events.id[rows]), events.sell_id[rows] * trade])
