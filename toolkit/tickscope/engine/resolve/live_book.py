"""The live book that events are resolved against: orders by id, their queues, and the effects written so far."""

from typing import Any, NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS, Cause
from tickscope.engine.ladder import Ladder, apply, change_level
from tickscope.engine.resolve.price_levels import GOLDEN
from tickscope.jit import Int, helper, inline, kernel
from tickscope.model import Array

NONE = -1
CACHED_BITS = 15
"""The smallest hash table, as a power of two. A book that needs no more fits the processor's cache."""

ORDER = np.dtype([("id", "i8"), ("qty", "i8"), ("level", "i4"), ("chain", "i4")], align=True)
"""`chain` is the next order in the same hash bucket.

An order that a repair merged into anonymous volume is *dissolved*: it has no shares, but stays findable, to say which
level that is.
"""
LINK = np.dtype([("before", "i4"), ("after", "i4")], align=True)
QUEUE = np.dtype([("head", "i4"), ("tail", "i4")], align=True)
COUNTS = np.dtype(
    [(name, "i8") for name in ("effects", "orders", "findable", "linked", "bits", "bucket", "highest", "last")],
    align=True,
)
"""How much of each array is in use; the hash table's size as a power of two, and the bucket last searched; the highest
id; and the last price, which only the cage needs."""


class Live(NamedTuple):
    counts: Any
    ladder: Ladder
    effects: Array
    orders: Array
    order_event: Array
    """The add that first published each order."""
    buckets: Array
    """The first order of each hash chain. Only live orders are kept, so the table stays in the processor's cache."""
    links: Array
    queues: Array


@inline
def bucket_of(live: Live, order_id: Int) -> Int:
    """Fibonacci hashing, slowed to six ids a bucket, so that recent orders lie together in the processor's cache."""
    bits = np.uint64(live.counts["bits"])
    return (np.uint64(order_id) * (GOLDEN >> (bits + np.uint64(2)))) >> (np.uint64(64) - bits)


@inline
def find(live: Live, order_id: Int) -> Int:
    """The newest findable order with this id, or NONE. It moves to the front of its chain, where `reduce` needs it."""
    live.counts["bucket"] = bucket = bucket_of(live, order_id)
    first = order = before = live.buckets[bucket]
    while order != NONE:
        row = live.orders[np.uint32(order)]
        if row["id"] == order_id:
            if order != first:
                live.orders[np.uint32(before)]["chain"], row["chain"] = row["chain"], first
                live.buckets[bucket] = order
            break
        before, order = order, row["chain"]
    return order


@inline
def shares(live: Live, order: Int) -> Int:
    """What a result of `find` has left: nothing if it is NONE or dissolved."""
    return 0 if order == NONE else live.orders[np.uint32(order)]["qty"]


@inline
def _remember(live: Live, order: Int, order_id: Int) -> None:
    bucket = bucket_of(live, order_id)
    live.orders[np.uint32(order)]["chain"], live.buckets[bucket] = live.buckets[bucket], order
    live.counts["findable"] += 1


@inline
def _forget_if(live: Live, order: Int, ended: Int) -> None:
    """Unlink the order just found if `ended` is 1, and leave it if that is 0."""
    live.buckets[np.uint64(live.counts["bucket"])] = order ^ (
        (order ^ live.orders[np.uint32(order)]["chain"]) & (-ended)
    )
    live.counts["findable"] -= ended


@kernel
def rehash(live: Live, old_buckets: Array) -> None:
    """Move every findable order into the new, larger `live.buckets`. Turning each chain round twice keeps its order."""
    live.counts["findable"] = 0
    for order in old_buckets:
        turned = NONE
        while order != NONE:
            row = live.orders[np.uint32(order)]
            order, row["chain"], turned = row["chain"], turned, order
        while turned != NONE:
            row = live.orders[np.uint32(turned)]
            order, turned = turned, row["chain"]
            _remember(live, order, row["id"])


@inline
def emit(live: Live, order: Int, level: Int, change: Int, count: int, cause: Int) -> None:
    effect = live.effects[np.uint64(live.counts["effects"])]
    live.counts["effects"] += 1
    effect["change"] = change
    effect["order"] = order
    effect["level"] = level
    effect["count"] = count
    effect["cause"] = cause
    change_level(live.ladder, np.uint32(level), order == ANONYMOUS, change, np.int64(count))


@inline
def place(live: Live, order_id: Int, event: Int, level: Int, qty: Int, cause: Int) -> None:
    """Put a new order at the back of a level's queue."""
    order = np.uint32(live.counts["orders"])
    live.counts["orders"] += 1
    row = live.orders[order]
    row["id"], row["qty"], row["level"] = order_id, qty, level
    live.order_event[order] = event
    live.counts["highest"] = max(live.counts["highest"], order_id)
    _remember(live, order, order_id)
    emit(live, np.int64(order), level, qty, 1, cause)


@inline
def reduce(live: Live, order: Int, qty: Int, cause: Int) -> None:
    """Take shares from the order just found, which has at least that many."""
    row = live.orders[np.uint32(order)]
    row["qty"] -= qty
    ended = -((row["qty"] - 1) >> 63)  # as a comparison, this would compile to a branch that is often guessed wrong
    _forget_if(live, order, ended)
    emit(live, np.int64(np.uint32(order)), row["level"], -qty, -ended, cause)


@helper
def absorb(live: Live, level: Int, qty: Int, cause: int) -> Int:
    """Take up to `qty` from a level's anonymous volume, and return how much that was."""
    taken = min(qty, live.ladder.levels[level]["anonymous"])
    if taken > 0:
        emit(live, ANONYMOUS, level, -taken, 0, cause)
    return taken


@helper
def link(live: Live, order: Int) -> None:
    queue = live.queues[live.orders[order]["level"]]
    live.links[order]["before"], live.links[order]["after"] = queue["tail"], NONE
    if queue["tail"] != NONE:
        live.links[queue["tail"]]["after"] = order
    if queue["head"] == NONE:
        queue["head"] = order
    queue["tail"] = order


@helper
def head(live: Live, level: Int) -> Int:
    """The first live order of a level, or NONE.

    A feed that names its orders never asks, so orders on the book are linked into queues only here. Those off it are
    linked on arrival. Ended ones are skipped rather than unlinked.
    """
    off_book = len(live.ladder.levels) - 1
    if level != off_book:
        for new in range(live.counts["linked"], live.counts["orders"]):
            if live.orders[new]["level"] != off_book:
                link(live, new)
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
        order = find(live, live.orders[head(live, level)]["id"])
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
                emit(live, order, level, -live.orders[order]["qty"], -1, cause)
                live.orders[order]["qty"] = 0
        if size != row["qty"]:
            emit(live, ANONYMOUS, level, size - row["qty"], 0, cause)


@kernel
def undo(live: Live, keep: int) -> None:
    """Take back all but the first `keep` effects. None of them may come from `mend`."""
    for i in range(live.counts["effects"] - 1, keep - 1, -1):
        effect = live.effects[i]
        order = effect["order"]
        apply(live.ladder, effect, -1)
        if order == ANONYMOUS:
            continue
        live.orders[order]["qty"] -= effect["change"]
        order_id, queue = live.orders[order]["id"], live.queues[effect["level"]]
        linked = order < live.counts["linked"] or effect["level"] == len(live.ladder.levels) - 1
        if effect["count"] < 0:
            _remember(live, order, order_id)
            if linked and (queue["head"] == NONE or order < queue["head"]):
                queue["head"] = order
        elif effect["count"] > 0:
            _forget_if(live, find(live, order_id), 1)
            live.counts["orders"], live.counts["linked"] = order, min(order, live.counts["linked"])
            if linked:
                queue["tail"] = live.links[order]["before"]
                if queue["tail"] != NONE:
                    live.links[queue["tail"]]["after"] = NONE
                if queue["head"] == order:
                    queue["head"] = NONE
    live.counts["effects"] = keep
