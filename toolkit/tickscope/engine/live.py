"""The live book that events are resolved against: orders by id, their queues, and the effects written so far."""

from typing import Any, NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS, Cause
from tickscope.engine.ladder import Ladder, change_level
from tickscope.engine.prices import scatter
from tickscope.jit import Int, helper, inline, kernel
from tickscope.model import Array

NONE = -1

ORDER = np.dtype(
    [("id", "i8"), ("qty", "i8"), ("level", "i4"), ("chain", "i4"), ("event", "i4"), ("dissolved", "?")], align=True
)
"""`chain` is the next order in the same hash bucket; `event` is the add that first published the order.

A `dissolved` order was merged into anonymous volume by a repair. It stays findable, to say which level that is.
"""
LINK = np.dtype([("before", "i4"), ("after", "i4")], align=True)
QUEUE = np.dtype([("head", "i4"), ("tail", "i4")], align=True)
COUNTS = np.dtype(
    [(name, "i8") for name in ("effects", "orders", "findable", "linked", "bits", "highest", "last")], align=True
)
"""How much of each array is in use, the hash table's size as a power of two, the highest id, and the last price."""


class Live(NamedTuple):
    counts: Any
    ladder: Ladder
    effects: Array
    orders: Array
    buckets: Array
    """The first order of each hash chain. Only live orders are kept, so the table stays in the processor's cache."""
    links: Array
    queues: Array


@inline
def find(live: Live, order_id: Int) -> int:
    """The findable order with this id, or NONE."""
    order = live.buckets[np.uint64(scatter(order_id, live.counts["bits"]))]
    while order != NONE and live.orders[np.uint32(order)]["id"] != order_id:
        order = live.orders[np.uint32(order)]["chain"]
    return order


@inline
def _remember(live: Live, order: int) -> None:
    row = live.orders[np.uint32(order)]
    bucket = np.uint64(scatter(row["id"], live.counts["bits"]))
    row["chain"] = live.buckets[bucket]
    live.buckets[bucket] = order
    live.counts["findable"] += 1


@inline
def _forget(live: Live, order: int) -> None:
    row = live.orders[np.uint32(order)]
    bucket = np.uint64(scatter(row["id"], live.counts["bits"]))
    other = live.buckets[bucket]
    if other == order:
        live.buckets[bucket] = row["chain"]
    else:
        while live.orders[other]["chain"] != order:
            other = live.orders[other]["chain"]
        live.orders[other]["chain"] = row["chain"]
    live.counts["findable"] -= 1


@kernel
def rehash(live: Live, old_buckets: Array) -> None:
    """Move every findable order into the new, larger `live.buckets`."""
    live.counts["findable"] = 0
    for order in old_buckets:
        while order != NONE:
            following = live.orders[order]["chain"]
            _remember(live, order)
            order = following


@inline
def emit(live: Live, order: int, level: Int, change: Int, count: int, cause: int) -> None:
    effect = live.effects[np.uint64(live.counts["effects"])]
    live.counts["effects"] += 1
    effect["change"] = change
    effect["order"] = order
    effect["level"] = level
    effect["count"] = count
    effect["cause"] = cause
    change_level(live.ladder, level, order, change, count)


@inline
def place(live: Live, order_id: Int, event: Int, level: Int, qty: Int, cause: int) -> None:
    """Put a new order at the back of a level's queue."""
    order = live.counts["orders"]
    live.counts["orders"] += 1
    row = live.orders[np.uint64(order)]
    row["id"] = order_id
    row["qty"] = qty
    row["level"] = level
    row["event"] = event
    row["dissolved"] = False
    live.counts["highest"] = max(live.counts["highest"], order_id)
    _remember(live, order)
    emit(live, order, level, qty, 1, cause)


@inline
def reduce(live: Live, order: int, qty: Int, cause: int) -> None:
    """Take shares from an order that has at least that many."""
    row = live.orders[np.uint32(order)]
    row["qty"] -= qty
    ended = row["qty"] == 0
    emit(live, order, row["level"], -qty, -int(ended), cause)
    if ended and not row["dissolved"]:
        _forget(live, order)


@helper
def absorb(live: Live, level: Int, qty: Int, cause: int) -> Int:
    """Take up to `qty` from a level's anonymous volume, and return how much that was."""
    taken = min(qty, live.ladder.levels[level]["anonymous"])
    if taken > 0:
        emit(live, ANONYMOUS, level, -taken, 0, cause)
    return taken


@helper
def head(live: Live, level: Int) -> Int:
    """The first live order of a level, or NONE.

    A feed that names its orders never asks, so orders are linked into queues only here, and ended ones are skipped
    rather than unlinked.
    """
    for new in range(live.counts["linked"], live.counts["orders"]):
        queue = live.queues[live.orders[new]["level"]]
        live.links[new]["before"] = queue["tail"]
        live.links[new]["after"] = NONE
        if queue["tail"] != NONE:
            live.links[queue["tail"]]["after"] = new
        if queue["head"] == NONE:
            queue["head"] = new
        queue["tail"] = new
    live.counts["linked"] = live.counts["orders"]
    queue = live.queues[level]
    while queue["head"] != NONE and live.orders[queue["head"]]["qty"] == 0:
        queue["head"] = live.links[queue["head"]]["after"]
    return queue["head"]


@helper
def take_from_head(live: Live, level: Int, qty: Int, cause: int) -> Int:
    """Take up to `qty` from a level, first in, first out, and return how much that was."""
    left = qty - absorb(live, level, qty, cause)
    while left > 0 and live.ladder.levels[level]["qty"] > 0:
        order = head(live, level)
        taken = min(left, live.orders[order]["qty"])
        reduce(live, order, taken, cause)
        left -= taken
    return qty - left


@kernel
def mend(live: Live, differences: Array) -> None:
    """Give each differing level the snapshot's size.

    A level that could not have been known keeps its named orders, if they fit. Otherwise all of it becomes anonymous.
    """
    for i in range(len(differences)):
        level, size = differences[i]["level"], differences[i]["expected"]
        row = live.ladder.levels[level]
        cause = Cause.REPAIR.value if differences[i]["fault"] else Cause.SNAPSHOT.value
        if differences[i]["fault"] or row["qty"] - row["anonymous"] > size:
            while row["orders"] > 0:
                order = head(live, level)
                live.orders[order]["dissolved"] = True
                reduce(live, order, live.orders[order]["qty"], cause)
        if size != row["qty"]:
            emit(live, ANONYMOUS, level, size - row["qty"], 0, cause)


@kernel
def undo(live: Live, keep: int) -> None:
    """Take back all but the first `keep` effects. None of them may come from `mend`."""
    for i in range(live.counts["effects"] - 1, keep - 1, -1):
        effect = live.effects[i]
        order = effect["order"]
        change_level(live.ladder, effect["level"], order, -effect["change"], -effect["count"])
        if order == ANONYMOUS:
            continue
        live.orders[order]["qty"] -= effect["change"]
        queue, linked = live.queues[effect["level"]], order < live.counts["linked"]
        if effect["count"] < 0:
            _remember(live, order)
            if linked and (queue["head"] == NONE or order < queue["head"]):
                queue["head"] = order
        elif effect["count"] > 0:
            _forget(live, order)
            live.counts["orders"] = order
            if linked:
                live.counts["linked"] = order
                queue["tail"] = live.links[order]["before"]
                if queue["tail"] != NONE:
                    live.links[queue["tail"]]["after"] = NONE
                if queue["head"] == order:
                    queue["head"] = NONE
    live.counts["effects"] = keep
