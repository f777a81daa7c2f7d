"""How a day starts: from the open, from a base snapshot, or part-way with nothing."""

from enum import StrEnum

import numpy as np

from tickscope.markets import Phases
from tickscope.model import MISSING, SECOND, Array, Feed, Kind, Phase, Shape, flag


class Start(StrEnum):
    OPEN = "open"
    SNAPSHOT = "snapshot"
    PARTIAL = "partial"


def find_start(feed: Feed, phases: Phases, shapes: Array, most_volume: Array) -> tuple[Start, int]:
    """The kind of start, and the base snapshot or MISSING.

    `most_volume` is what the trades add up to by the end of each snapshot's window.
    """
    events, snapshots = feed.events, feed.snapshots
    flow = ~(events.has(flag.RESTING) | events.of(Kind.STATUS))
    if feed.from_open is not None or not events.size or snapshots.tied:
        whole = feed.from_open or (feed.from_open is None and _opens_with_book(feed))
        return Start.OPEN if whole else Start.PARTIAL, MISSING
    first = int(events.time[np.argmax(flow)])
    calls = phases.spans(Phase.OPENING_AUCTION) if phases.phase[0] == Phase.PRE_OPEN else []
    has_orders = events.of(Kind.ADD).any()
    if calls and first < (calls[0][0] + 60 * SECOND if has_orders else calls[0][1] + 60 * SECOND):
        return Start.OPEN, MISSING
    base = int(np.searchsorted(snapshots.time, first, "right")) - 1
    if base >= 0 and snapshots.time[base] == first:
        # Under the first event's own stamp, a snapshot that already counts those events is no base.
        follows = 0 < snapshots.volume[base] <= most_volume[base] or _shows_first_add(feed, base, int(np.argmax(flow)))
        base -= int(follows)
    if base >= 0 and shapes[base] == Shape.BOOK:
        return Start.SNAPSHOT, base
    if base >= 0 and shapes[base] == Shape.EMPTY and snapshots.volume[base] <= 0:
        return Start.OPEN, MISSING
    if calls and first < calls[0][1]:
        return Start.PARTIAL, MISSING
    counted = np.flatnonzero((shapes == Shape.BOOK) & (snapshots.volume != MISSING))
    whole = snapshots.volume[counted[0]] <= most_volume[counted[0]] if len(counted) else _opens_with_book(feed)
    return Start.OPEN if whole else Start.PARTIAL, MISSING


def _opens_with_book(feed: Feed) -> bool:
    """Whether the events begin by stating the whole book."""
    events = feed.events
    return events.size > 0 and bool(events.kind[0] == Kind.CLEAR or events.flags[0] & flag.RESTING)


def _shows_first_add(feed: Feed, snapshot: int, event: int) -> bool:
    """Whether a snapshot's levels are just the orders added under its stamp."""
    events, snapshots = feed.events, feed.snapshots
    stamp = events.take(slice(event, int(np.searchsorted(events.time, events.time[event], "right"))))
    added = stamp.of(Kind.ADD)
    shown = snapshots.qty[snapshot] > 0
    return bool(shown.any()) and all(
        stamp.qty[added & (stamp.price == price)].sum() == qty
        for price, qty in zip(snapshots.price[snapshot][shown], snapshots.qty[snapshot][shown], strict=True)
    )
