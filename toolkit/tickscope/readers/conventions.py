"""Fill in what files leave to the venue's conventions, and judge from the data what no column states."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tickscope.markets import phases_of
from tickscope.model import MISSING, SECOND, Array, Events, Feed, Kind, Ordering, Phase, Shape, Side, flag
from tickscope.readers.layout import Layout
from tickscope.readers.names import A_SHARE_VENUES

_FEW = 20
"""Trades from which shares of a whole mean little."""


def apply_conventions(feed: Feed, layout: Layout) -> Feed:
    """`layout` is that of the orders, or of the trades where there are none."""
    events, venue = feed.events, feed.instrument.venue
    if venue in A_SHARE_VENUES and not feed.snapshots.phase.any():
        feed = _with_halts(feed)
    add, trade, cancel = events.of(Kind.ADD), events.of(Kind.TRADE), events.of(Kind.CANCEL)
    seq = events.seq if ((events.seq != 0) & (add | trade)).any() else np.full(events.size, MISSING)
    ids, flags, side = events.id, events.flags, events.side
    unsided = not (trade & (side != 0)).any()
    if venue == "SZSE":
        own_ids = (add & (ids != 0) & (ids != seq) & (seq > 0)).any()
        flags = flags | (add & (events.price <= 0) & ~events.has(flag.OWN_BEST)) * np.uint16(flag.MARKET)
        ids = ids + seq * ((trade if own_ids else add | trade) & (ids == 0) & (seq > 0))
    if venue == "SZSE" or (unsided and venue == "SSE"):
        side = side + (trade & (side == 0)) * _newer_side(events)
    elif unsided:
        side = side + _arriving_side(events)
    if venue in A_SHARE_VENUES:
        side = side * ~(trade & _in_auction(feed, trade))
        if layout.cancel_qty is None:
            flags = flags | (cancel & (ids != 0) & ~events.has(flag.REMAINS)) * np.uint16(flag.WHOLE)
    if unsided and venue != "SZSE" and (trade & (side != 0)).any():
        feed = replace(feed, notes=(*feed.notes, "No trade states its aggressor, so the newer order is taken as such."))
    events = _start_resting(feed, events.replace(seq=seq, id=ids, flags=flags, side=side))
    events = _settle_named_orders(events)
    ordering = Ordering(layout.ordering or _judge_ordering(events))
    remainders = venue == "SSE" if layout.remainders is None else layout.remainders
    if remainders or venue != "SZSE":
        rows = np.flatnonzero(events.of(Kind.TRADE))
        aggressor = events.aggressor_id(rows)
        rows, added = rows.compress(aggressor != 0), _adds_of(events, aggressor.compress(aggressor != 0))
        if venue != "SZSE":
            remainders = _judge_remainders(events, rows, added, ordering, remainders)
        if venue == "SSE" and not remainders and 0 < len(rows) < _FEW:
            remainders = _all_like_remainders(events, rows, added, ordering)
        if remainders:
            events = _unflag_reopenings(events, rows, added, ordering)
    return replace(feed, events=events, ordering=ordering, remainders=remainders)


def _newer_side(events: Events) -> Array:
    """The side with the larger id, on trades that name both orders."""
    buy_id, sell_id = events.buy_id, events.sell_id
    return ((buy_id > sell_id).astype(np.int8) - (buy_id < sell_id)) * ((buy_id != 0) & (sell_id != 0))


def _arriving_side(events: Events) -> Array:
    """Where ids need not rise: the side whose order was not there before the trade's stamp, if most trades show one."""
    side, rows = _newer_side(events), np.flatnonzero((events.buy_id != 0) & (events.sell_id != 0))
    added = (_adds_of(events, ids[rows]) for ids in (events.buy_id, events.sell_id))
    bid, ask = ((row != MISSING) & (events.time[row] < events.time[rows]) for row in added)
    side[rows] = np.where(bid | ask, ask.astype(np.int8) - bid, side[rows])
    return side * (2 * np.count_nonzero(bid != ask) > len(rows))


def _with_halts(feed: Feed) -> Feed:
    """Without a phase column, a halt shows as snapshots that stop being books in the middle of trading."""
    snapshots = feed.snapshots
    trading = (phases_of(feed).at(snapshots.time) == Phase.CONTINUOUS) & (snapshots.volume > 0)
    blank = trading & (snapshots.shapes() != Shape.BOOK)
    if not blank.any():
        return feed
    halted = blank & (np.roll(blank, 1) | np.roll(blank, -1))
    return replace(feed, snapshots=snapshots.replace(phase=halted * Phase.HALT))


def _in_auction(feed: Feed, trade: Array) -> Array:
    """The stamps at which only a call can trade."""
    phases, time = phases_of(feed), feed.events.time
    called = time < phases.spans(Phase.PAUSE)[0][1]
    for _, end in phases.spans(Phase.CLOSING_AUCTION):
        called |= time >= end
    if feed.instrument.venue == "SZSE":
        for start, end in phases.spans(Phase.HALT):
            # The trade that sets off a halt can be stamped inside it; the call that ends it comes minutes later.
            later = time[trade & (time > start + 60 * SECOND)]
            if len(later) and later.min() <= end + 3 * SECOND:
                called |= time == later.min()
    return called


def _unflag_reopenings(events: Events, rows: Array, added: Array, ordering: Ordering) -> Events:
    """Where adds are remainders, an aggressor is never on the book already. If it is, a call made the trade."""
    rows, added = rows[added != MISSING], added[added != MISSING]
    if ordering is Ordering.SHARED:
        called = rows[(events.seq[added] < events.seq[rows]) & (events.time[added] < events.time[rows])]
    else:
        stamps = events.time[rows[events.time[added] < events.time[rows] - 60 * SECOND]]  # beyond any clock's lag
        called = rows[np.isin(events.time[rows], stamps) & (events.time[added] < events.time[rows])]
    if not len(called):
        return events
    side = events.side.copy()
    side[called] = Side.NONE
    return events.replace(side=side)


def _start_resting(feed: Feed, events: Events) -> Events:
    """Resting orders come first, stamped no later than the day's start."""
    resting = events.has(flag.RESTING)
    if not resting.any():
        return events
    stamps = feed.snapshots.time
    first = events.time[~resting].min() if not resting.all() else stamps.min() if len(stamps) else events.time.max()
    start = stamps[stamps <= first].max(initial=0) or first
    return events.replace(time=np.where(resting, start, events.time)).take(np.argsort(~resting, kind="stable"))


def _adds_of(events: Events, ids: Array) -> Array:
    """The row that adds each order; MISSING for none."""
    rows = np.flatnonzero(events.of(Kind.ADD) & (events.id != 0))
    rows = np.append(rows[np.argsort(events.id[rows], kind="stable")], MISSING)  # ids mostly rise, so this is quick
    new = np.flatnonzero(np.diff(ids, prepend=~ids[:1]))  # a sweep names one order many times running
    found = rows[np.searchsorted(events.id[rows[:-1]], ids[new])]
    return np.where(events.id[found] == ids[new], found, MISSING).repeat(np.diff(new, append=len(ids)))


def _settle_named_orders(events: Events) -> Events:
    """A trade that named one order and no side takes the side from that order's add."""
    rows = np.flatnonzero((events.buy_id == events.sell_id) & (events.buy_id != 0))
    if not len(rows):
        return events
    side = np.append(events.side, Side.NONE)[_adds_of(events, events.buy_id[rows])]
    buy_id, sell_id = events.buy_id.copy(), events.sell_id.copy()
    buy_id[rows[side <= 0]] = sell_id[rows[side >= 0]] = 0
    return events.replace(buy_id=buy_id, sell_id=sell_id)


def _judge_ordering(events: Events) -> Ordering:
    """Numbers are per stream if, taken as shared, they collide, fill orders before adding them, or undo the clock."""
    flow, trade = ~(events.has(flag.RESTING) | events.of(Kind.STATUS)), events.of(Kind.TRADE)
    if (flow & (events.seq == MISSING)).any():
        return Ordering.TIME
    if not (flow & ~trade).any() or not trade.any():
        return Ordering.SHARED
    rows = np.flatnonzero(trade)
    trades = events.seq[rows]
    if pd.Index(trades).isin(events.seq.compress(flow & ~trade)).mean() > 0.01:
        return Ordering.PER_STREAM
    added = _adds_of(events, events.passive_id(rows))
    premature = (added != MISSING) & flow[added] & (events.seq[added] > trades)
    time = events.time[flow][np.argsort(events.seq[flow], kind="stable")]
    # One wild stamp puts many rows behind it, but only itself ahead of them.
    behind = np.maximum.accumulate(time) - time > 60 * SECOND
    ahead = time - np.minimum.accumulate(time[::-1])[::-1] > 60 * SECOND
    unshared = premature.mean() > 0.05 or min(behind.mean(), ahead.mean()) > 0.02
    return Ordering.PER_STREAM if unshared else Ordering.SHARED


def _judge_remainders(events: Events, rows: Array, added: Array, ordering: Ordering, assumed: bool) -> bool:
    """Adds are remainders if most aggressors, of the trades in `rows`, are never `added`, or only after their fills."""
    add_times, time = events.time.compress(events.of(Kind.ADD) & ~events.has(flag.RESTING)), events.time[rows]
    if not len(add_times):
        return assumed
    covered = (time >= add_times.min()) & (time <= add_times.max())
    if not (count := np.count_nonzero(covered)):
        return assumed
    unseen = added == MISSING
    if ordering is Ordering.SHARED:
        return bool(np.count_nonzero(covered & (unseen | (events.seq[added] > events.seq[rows]))) > count / 2)
    return bool(np.count_nonzero(covered & unseen) > count / 4 or (assumed and count < _FEW))


def _all_like_remainders(events: Events, rows: Array, added: Array, ordering: Ordering) -> bool:
    """Whether each aggressor is never added, or only after its fills, or for less than they came to."""
    if ordering is Ordering.SHARED:
        later = events.seq[added] > events.seq[rows]
    else:
        filled = (added[:, None] == added) @ events.qty[rows]
        time = events.time[added] - events.time[rows]
        later = (time > 0) | ((time == 0) & (events.qty[added] < filled))
    return bool(((added == MISSING) | later).all())
