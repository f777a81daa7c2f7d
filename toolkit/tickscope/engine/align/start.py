"""How a day starts: from the open, from a base snapshot, or part-way with nothing."""

from enum import StrEnum

import numpy as np

from tickscope.markets import Phases
from tickscope.model import MISSING, SECOND, Array, Events, Feed, Kind, Phase, Shape, flag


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
    indicated_before = ((shapes == Shape.INDICATION) & (snapshots.time < first - 2 * SECOND)).any() and has_orders
    if (
        calls
        and not indicated_before
        and first < (calls[0][0] + 60 * SECOND if has_orders else calls[0][1] + 60 * SECOND)
    ):
        cut = has_orders and first >= calls[0][0] + SECOND and _names_earlier_orders(events)
        return Start.PARTIAL if cut else Start.OPEN, MISSING
    base = int(np.searchsorted(snapshots.time, first, "right")) - 1
    if base >= 0 and snapshots.time[base] == first and _follows_stamp(feed, base, most_volume[base], first):
        base -= 1
    # In a call or a halt the latest snapshot shows no book, and the last one that did is the base.
    books = np.flatnonzero(shapes[: base + 1] == Shape.BOOK)
    if len(books):
        return Start.SNAPSHOT, int(books[-1])
    if base >= 0 and shapes[base] == Shape.EMPTY and snapshots.volume[base] <= 0:
        return Start.OPEN, MISSING
    trades_first = has_orders and events.of(Kind.TRADE)[: np.argmax(events.of(Kind.ADD))].any()
    if (calls and first < calls[0][1]) or trades_first:
        return Start.PARTIAL, MISSING
    counted = np.flatnonzero((shapes == Shape.BOOK) & (snapshots.volume != MISSING))
    whole = snapshots.volume[counted[0]] <= most_volume[counted[0]] if len(counted) else _opens_with_book(feed)
    return Start.OPEN if whole else Start.PARTIAL, MISSING


def _names_earlier_orders(events: Events) -> bool:
    """Whether several orders are named that are older than every added one. A single one is taken for a lost row."""
    oldest = events.id[events.of(Kind.ADD)].min()
    named = (events.id[events.of(Kind.CANCEL)], events.buy_id, events.sell_id)
    earlier = np.concatenate([ids[(ids > 0) & (ids < oldest)] for ids in named])
    return bool((earlier != earlier[:1]).any())


def _opens_with_book(feed: Feed) -> bool:
    """Whether the events begin by stating the whole book."""
    events = feed.events
    return events.size > 0 and bool(events.kind[0] == Kind.CLEAR or events.flags[0] & flag.RESTING)


def _follows_stamp(feed: Feed, snapshot: int, traded: int, time: int) -> bool:
    """Whether a snapshot under the first event's own stamp already counts that stamp's events, and so is no base."""
    events, snapshots = feed.events, feed.snapshots
    before = max(snapshots.volume[snapshot - 1], 0) if snapshot else 0
    if snapshots.volume[snapshot] > before or snapshot > 0:
        return bool(snapshots.volume[snapshot] - before <= traded)
    added = events.take(events.of(Kind.ADD) & (events.time == time) & ~events.has(flag.RESTING))
    shown = snapshots.qty[snapshot] > 0
    levels = zip(snapshots.price[snapshot][shown], snapshots.qty[snapshot][shown], strict=True)
    return bool(shown.any()) and all(added.qty[added.price == price].sum() == qty for price, qty in levels)
