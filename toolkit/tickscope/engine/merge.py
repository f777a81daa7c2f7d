"""Merge orders with trades when no sequence number runs through both."""

import numpy as np
import pandas as pd

from tickscope.jit import kernel
from tickscope.model import Array, Events, Kind, flag


def merge_by_time(events: Events, remainders: bool, use_seq: bool) -> Events:
    """Go by exchange time, each stream keeping its order. Rows whose order within a stamp was inferred are flagged."""
    add, trade, cancel = events.of(Kind.ADD), events.of(Kind.TRADE), events.of(Kind.CANCEL)
    trade_files = np.setdiff1d(events.source[trade], events.source[add])
    with_trades = trade | (cancel & np.isin(events.source, trade_files))
    order = np.lexsort((events.seq if use_seq else events.source, events.time, ~events.has(flag.RESTING)))
    orders = _cancels_after_adds(events, order[~with_trades[order]])
    trades = order[with_trades[order]]
    first, second = events.take(orders), events.take(trades)

    aggressor = second.aggressor_id()
    adds = np.where(first.of(Kind.ADD), first.id, 0)
    named = [second.buy_id, second.sell_id, np.where(second.of(Kind.CANCEL), second.id, 0)]
    cancels = np.where(first.of(Kind.CANCEL), first.id, 0)
    order_waits = [_last_match(first.time, cancels, second.time, ids) for ids in named[:2]]
    if remainders:
        named = [np.where(ids == aggressor, 0, ids) for ids in named]
        order_waits.append(_last_match(first.time, adds, second.time, aggressor))
    trade_waits = [_last_match(second.time, ids, first.time, adds) for ids in named]

    from_trades = np.empty(events.size, bool)
    arrival = np.where(aggressor != 0, aggressor, np.maximum(second.buy_id, second.sell_id))
    _interleave(first, second, np.max(order_waits, 0), np.max(trade_waits, 0), arrival, from_trades)
    merged = np.empty(events.size, np.int64)
    merged[from_trades], merged[~from_trades] = trades, orders
    events = events.take(merged)
    guessed = np.isin(events.time, np.intersect1d(first.time, second.time))
    return events.replace(flags=events.flags | guessed * np.uint16(flag.GUESSED))


def _cancels_after_adds(events: Events, rows: Array) -> Array:
    """Move a cancel that is listed ahead of its own order's add, within one stamp, to just after it."""
    stream = events.take(rows)
    added = _last_match(stream.time, stream.id * stream.of(Kind.CANCEL), stream.time, stream.id * stream.of(Kind.ADD))
    first_mention = ~pd.Index(stream.id).duplicated()
    place = np.arange(len(rows))
    return rows[np.argsort(np.where(first_mention & (added > place), added + 0.5, place), kind="stable")]


def _last_match(time: Array, ids: Array, other_time: Array, other_ids: Array) -> Array:
    """For each id, the last row of the other stream that names it under the same stamp; -1 for none."""
    if not len(other_ids):
        return np.full(len(ids), -1)
    rows = np.flatnonzero(other_ids)
    keys = pd.MultiIndex.from_arrays([other_time[rows], other_ids[rows]])
    last = ~keys.duplicated(keep="last")
    return np.append(rows[last], -1)[keys[last].get_indexer(pd.MultiIndex.from_arrays([time, ids]))]


@kernel
def _interleave(
    orders: Events, trades: Events, order_waits: Array, trade_waits: Array, arrival: Array, from_trades: Array
) -> None:
    """Within a stamp a row waits for the row of the other stream that it depends on.

    Where neither waits, an arrival that has begun is finished, and then order numbers decide, since exchanges give
    them out in order of arrival.
    """
    i = j = acting = 0
    for out in range(len(from_trades)):
        if i == len(orders.time) or j == len(trades.time):
            trade_next = j < len(trades.time)
        elif orders.flags[i] & flag.RESTING:
            trade_next = False
        elif orders.time[i] != trades.time[j]:
            trade_next = trades.time[j] < orders.time[i]
        elif trade_waits[j] >= i:
            trade_next = False
        elif order_waits[i] >= j or (arrival[j] == acting != 0):
            trade_next = True
        else:
            trade_next = orders.kind[i] == Kind.ADD and 0 < arrival[j] < orders.id[i]
        from_trades[out] = trade_next
        if trade_next:
            acting = arrival[j]
            j += 1
        else:
            acting = orders.id[i] if orders.kind[i] == Kind.ADD else 0
            i += 1
