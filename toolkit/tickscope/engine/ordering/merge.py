"""Merge orders with trades when no sequence number runs through both."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.jit import Int, inline, kernel
from tickscope.model import Array, Events, Kind, flag

SCATTER = 0x61C8864680B583EB
"""An odd multiplier that spreads neighbouring numbers over all 64 bits."""


class _Stream(NamedTuple):
    """What merging looks at in some rows."""

    rows: Array
    time: Array
    """Resting orders come before any stamp."""
    adds: Array
    cancels: Array
    """These two hold an order's id on rows of their kind, and 0 on the others."""

    @classmethod
    def of(cls, events: Events, rows: Array) -> "_Stream":
        time, ids, kind = events.time[rows], events.id[rows], events.kind[rows]
        time[events.has(flag.RESTING)[rows]] = np.iinfo(np.int64).min
        return cls(rows, time, ids * (kind == int(Kind.ADD)), ids * (kind == int(Kind.CANCEL)))


def merge_by_time(events: Events, remainders: bool, use_seq: bool) -> Events:
    """Go by exchange time, each stream keeping its order. Rows whose order within a stamp was inferred are flagged."""
    add, trade, cancel = events.of(Kind.ADD), events.of(Kind.TRADE), events.of(Kind.CANCEL)
    trade_files = np.zeros(events.source.max(initial=0) + 1, bool)
    trade_files[events.source.compress(trade)] = True
    trade_files[events.source.compress(add)] = False
    with_trades = trade | (cancel & trade_files.take(events.source))
    keys = (events.seq if use_seq else events.source, events.time, ~events.has(flag.RESTING))
    orders, trades = (_sorted(np.flatnonzero(rows), keys) for rows in (~with_trades, with_trades))
    orders = _cancels_after_adds(events, orders)
    first, second = _Stream.of(events, orders), _Stream.of(events, trades)

    aggressor, buy_id, sell_id = events.aggressor_id()[trades], events.buy_id[trades], events.sell_id[trades]
    named = [buy_id, sell_id, second.cancels]
    order_waits = [_last_match(first.time, first.cancels, second.time, ids) for ids in (buy_id, sell_id)]
    if remainders:
        named = [ids * (ids != aggressor) for ids in named]
        order_waits.append(_last_match(first.time, first.adds, second.time, aggressor))
    trade_waits = [_last_match(second.time, ids, first.time, first.adds) for ids in named]

    from_trades, merged = np.empty(events.size, bool), np.empty(events.size, np.int64)
    listed = _is_interleaved(events, with_trades)
    # A trade that names only its resting order follows a newer order at full size, and precedes a newer remainder.
    newer = np.maximum(buy_id, sell_id) * ((remainders and not listed) | ((buy_id != 0) & (sell_id != 0)))
    arrival = np.where(aggressor != 0, aggressor, newer)
    waits = reduce(np.maximum, order_waits), reduce(np.maximum, trade_waits)
    _interleave(first, second, *waits, arrival, listed, from_trades)
    merged[np.flatnonzero(from_trades)], merged[np.flatnonzero(~from_trades)] = trades, orders
    events = events.take(merged)
    return events.replace(flags=events.flags | _in_mixed_stamp(events.time, from_trades) * np.uint16(flag.GUESSED))


def _is_interleaved(events: Events, with_trades: Array) -> bool:
    """Whether one file lists both streams as they happened: in time order, and with either first within a stamp."""
    flow = slice(np.count_nonzero(events.has(flag.RESTING)), None)
    time, source, late = events.time[flow], events.source[flow], with_trades[flow]
    if (source[1:] != source[:-1]).any() or (time[1:] < time[:-1]).any():
        return False
    turns = (time[1:] == time[:-1]) & (late[1:] != late[:-1])
    return bool((turns & late[1:]).any() and (turns & late[:-1]).any())


def _sorted(rows: Array, keys: tuple[Array, ...]) -> Array:
    return rows[np.lexsort([key[rows] for key in keys])]


def _in_mixed_stamp(time: Array, from_trades: Array) -> Array:
    """The rows of the stamps in which both streams have some."""
    same = time[1:] == time[:-1]
    stamp, mixed = np.zeros(len(time), np.int64), np.zeros(len(time), bool)
    np.cumsum(~same, out=stamp[1:])
    mixed[stamp[1:].compress(same & (from_trades[1:] != from_trades[:-1]))] = True
    return mixed[stamp]


def _cancels_after_adds(events: Events, rows: Array) -> Array:
    """Move a cancel that is listed ahead of its own order's add, within one stamp, to just after it."""
    stream, place = _Stream.of(events, rows), np.arange(len(rows))
    added = _last_match(stream.time, stream.cancels, stream.time, stream.adds)
    early = added > place
    if not early.any():
        return rows
    first_mention = ~pd.Index(events.id[rows]).duplicated()
    return rows[np.argsort(np.where(first_mention & early, added + 0.5, place), kind="stable")]


def _last_match(time: Array, ids: Array, other_time: Array, other_ids: Array) -> Array:
    """For each id, the last row of the other stream that names it under the same stamp; -1 for none."""
    found = np.full(len(ids), -1)
    _match(
        time, ids, other_time, other_ids, np.flatnonzero(ids != 0), np.empty(4 * len(other_ids) + 1, np.int64), found
    )
    return found


@kernel
def _match(
    time: Array, ids: Array, other_time: Array, other_ids: Array, rows: Array, table: Array, found: Array
) -> None:
    """Both streams are in time order, so a hash table of one stamp's rows at a time is enough."""
    start = stop = mask = 0
    for row in rows:
        if start == stop or other_time[start] != time[row]:
            while stop < len(other_time) and other_time[stop] < time[row]:
                stop += 1
            start, mask = stop, 0
            while stop < len(other_time) and other_time[stop] == time[row]:
                stop += 1
            while mask < 2 * (stop - start) - 1:
                mask = 2 * mask + 1
            for slot in range(mask + 1):
                table[slot] = -1
            for other in range(start, stop):
                table[_slot(table, mask, other_ids, other_ids[other])] = other
        found[row] = table[_slot(table, mask, other_ids, ids[row])]


@inline
def _slot(table: Array, mask: Int, ids: Array, wanted: Int) -> Int:
    slot = ((wanted ^ wanted >> 32) * SCATTER >> 32) & mask
    while table[slot] >= 0 and ids[table[slot]] != wanted:
        slot = (slot + 1) & mask
    return slot


@kernel
def _interleave(
    orders: _Stream,
    trades: _Stream,
    order_waits: Array,
    trade_waits: Array,
    arrival: Array,
    listed: bool,
    from_trades: Array,
) -> None:
    """Within a stamp a row waits for the row of the other stream that it depends on.

    Where neither waits, an arrival that has begun is finished, and then order numbers decide, since exchanges give
    them out in order of arrival. Where they say nothing, the file does, if it has `listed` the rows as they happened.
    """
    i = j = acting = 0
    for out in range(len(from_trades)):
        if i == len(orders.time) or j == len(trades.time):
            trade_next = j < len(trades.time)
        elif orders.time[i] != trades.time[j]:
            trade_next = trades.time[j] < orders.time[i]
        elif trade_waits[j] >= i:
            trade_next = False
        elif order_waits[i] >= j or (arrival[j] == acting != 0):
            trade_next = True
        elif listed and not (arrival[j] and orders.adds[i]):
            trade_next = trades.rows[j] < orders.rows[i]
        else:
            trade_next = 0 < arrival[j] < orders.adds[i]
        from_trades[out] = trade_next
        if trade_next:
            acting = arrival[j]
            j += 1
        else:
            acting = orders.adds[i]
            i += 1
