"""Run through events that need no ruling: a new order, a whole cancel, a fill of known orders.

They are nearly all of a day, and a loop that holds nothing else fits the processor's registers. It stops at the first
event that it cannot take as written, having changed nothing for it, and `resolve` decides that one.
"""

import numpy as np

from tickscope.engine.effects import Cause
from tickscope.engine.resolve.event_columns import Rows, level_of
from tickscope.engine.resolve.live_book import CACHED_BITS, Live, bucket_of, find, place, reduce, shares
from tickscope.jit import Int, copy_record, helper, inline, local_record, prefetch
from tickscope.model import Array, Kind, Side, flag

_NEEDS_RULING = flag.MARKET | flag.OWN_BEST | flag.REMAINS | flag.TAPE_ONLY | flag.EXECUTED


@helper
def run_plain(shared: Live, rows: Rows, start: Int, stop: Int, effect_end: Array) -> Int:
    """Apply plain events from `start` on, and return the first that is not plain, or `stop`."""
    counts, ladder, effects, orders, order_event, buckets, links, queues = shared
    live = Live(local_record(counts), ladder, effects, orders, order_event, buckets, links, queues)
    copy_record(live.counts, counts)
    i = start
    while i < stop:
        kind, qty = rows.kind[i], rows.qty[i]
        if qty <= 0 or rows.flags[i] & _NEEDS_RULING:
            break
        if kind == Kind.CANCEL:
            order = find(live, rows.id[i])
            if shares(live, order) != qty:
                break
            reduce(live, order, qty, np.int64(Cause.CANCEL.value))
        elif kind <= Kind.ADD:  # no kind is lower; a third test for equality compiles to a slower switch
            if rows.id[i] <= live.counts["highest"]:  # ids mostly rise, and a new highest has no twin
                break
            place(live, rows.id[i], i, level_of(rows, i, rows.side[i]), qty, np.int64(Cause.ADD.value))
        elif kind != Kind.TRADE or not _fill(live, rows, i, qty):
            break
        i += np.uint64(1)
        effect_end[i] = live.counts["effects"]
    copy_record(counts, live.counts)
    return i


@inline
def _fill(live: Live, rows: Rows, i: Int, qty: Int) -> bool:
    """Fill a trade's orders, aggressor first, if they all have the shares."""
    first, second = (rows.sell_id[i], rows.buy_id[i]) if rows.side[i] < 0 else (rows.buy_id[i], rows.sell_id[i])
    _fetch_ahead(live, rows, i)
    order, cause = find(live, second), np.int64(Cause.FILL.value)
    if shares(live, order) < qty:
        return False
    if not rows.remainders or rows.side[i] == Side.NONE:
        other = find(live, first)
        if shares(live, other) < qty or other == order:
            return False
        reduce(live, other, qty, cause)
        find(live, second)
    reduce(live, order, qty, cause)
    return True


@inline
def _fetch_ahead(live: Live, rows: Rows, i: Int) -> None:
    """Trades come in bursts, too irregular for the processor to see what they will need."""
    prefetch(rows.buy_id, i + np.uint64(48))
    prefetch(rows.sell_id, i + np.uint64(48))
    if live.counts["bits"] > CACHED_BITS and i + np.uint64(16) < np.uint64(len(rows.qty)):
        soon = i + np.uint64(3)
        resting = rows.buy_id[soon] if rows.side[i] < 0 else rows.sell_id[soon]
        prefetch(live.orders, live.buckets[bucket_of(live, resting)])
