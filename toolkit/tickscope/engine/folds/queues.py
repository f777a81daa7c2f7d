"""Queues, from an index of effects by level."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS
from tickscope.jit import inline, kernel
from tickscope.model import Array

PIECE = np.dtype([("qty", "i8"), ("queue", "i4"), ("orders", "i4"), ("order", "i4"), ("effect", "i4")])
"""So many neighbouring `orders` of a `queue`: their shares, the first `order`, and the last `effect` on that one."""

_LINK = np.dtype([("qty", "i8"), ("order", "i4"), ("effect", "i4"), ("before", "i4"), ("after", "i4")])
"""A place in a ring of a level's live orders. Place 0 closes the ring, and place 1 holds the anonymous volume."""


class QueueIndex(NamedTuple):
    effects: Array
    by_level: Array
    """Effect numbers, grouped by level and ascending within each."""
    bounds: Array
    """Where each level's group starts."""
    rank: Array
    """Each order's number among those that ever joined its level."""
    joined: Array
    """How many orders ever joined each level."""

    @classmethod
    def build(cls, effects: Array, levels: int, orders: int) -> "QueueIndex":
        bounds = np.append(0, np.cumsum(np.bincount(effects["level"], minlength=levels)))
        index = cls(
            effects, np.empty(len(effects), np.int32), bounds, np.empty(orders, np.int32), np.zeros(levels, np.int32)
        )
        _group(index, bounds[:-1].copy())
        return index

    def of_level(self, level: int) -> Array:
        """The numbers of all effects on a level, ascending."""
        return self.by_level[self.bounds[level] : self.bounds[level + 1]]

    def queue(self, level: int, effects: int) -> tuple[Array, Array]:
        """A level's orders and their sizes after this many effects, head first. Anonymous volume is ANONYMOUS."""
        numbers = self.of_level(level)
        numbers = numbers[: np.searchsorted(numbers, np.int32(effects))]
        size = min(int(self.joined[level]), len(numbers)) + 1
        orders, qty = np.full(size, ANONYMOUS, np.int32), np.zeros(size, np.int64)
        _sum_by_order(self.effects, numbers, self.rank, orders, qty)
        live = np.flatnonzero(qty)
        return orders[live], qty[live]

    def counts(self, levels: Array, effects: Array) -> Array:
        """For each level, how many of the day's first so many `effects` are on it."""
        found = np.empty(len(levels), np.int64)
        _count(self, levels, effects, found)
        return found

    def outlines(self, levels: Array, counts: Array, head: int, marks: Array) -> Array:
        """Many queues as `PIECE`s, head first. Each is a level after `counts` of its own effects; both ascend.

        The first `head` orders and the last are a piece each. So is an order that holds one of the queue's row of
        `marks`, which count shares from the head. Each run of others is one piece.
        """
        pieces = np.empty(len(levels) * (head + 2 + 2 * marks.shape[1]), PIECE)
        ring = np.empty(self.joined[levels].max(initial=0) + 2, _LINK)
        return pieces[: _outline(self, levels, counts, head, np.ascontiguousarray(marks), ring, pieces)]


@kernel
def _group(index: QueueIndex, filled: Array) -> None:
    for i in range(len(index.effects)):
        effect = index.effects[i]
        level = effect["level"]
        index.by_level[filled[level]] = i
        filled[level] += 1
        if effect["order"] != ANONYMOUS and effect["count"] > 0:
            index.rank[effect["order"]] = index.joined[level]
            index.joined[level] += 1


@kernel
def _sum_by_order(effects: Array, numbers: Array, rank: Array, orders: Array, qty: Array) -> None:
    for i in numbers:
        order = effects[i]["order"]
        place = 0 if order == ANONYMOUS else rank[order] + 1
        orders[place] = order
        qty[place] += effects[i]["change"]


@kernel
def _count(index: QueueIndex, levels: Array, effects: Array, found: Array) -> None:
    for k in range(len(levels)):
        numbers = index.by_level[index.bounds[levels[k]] : index.bounds[levels[k] + 1]]
        found[k] = np.searchsorted(numbers, effects[k])


@kernel
def _outline(index: QueueIndex, levels: Array, counts: Array, head: int, marks: Array, ring: Array, out: Array) -> int:
    """A level's ring moves on from one queue to the next, so that a long queue costs only what happened to it."""
    size = done = total = live = 0
    for queue in range(len(levels)):
        level = levels[queue]
        if queue == 0 or level != levels[queue - 1]:
            for place in range(index.joined[level] + 2):
                ring[place]["qty"] = 0
            ring[0]["before"] = ring[0]["after"] = done = total = live = 0
        for k in range(index.bounds[level] + done, index.bounds[level] + counts[queue]):
            total += index.effects[index.by_level[k]]["change"]
            live += _apply(index, index.by_level[k], ring)
        done = counts[queue]

        place, last, passed, ahead, cut = ring[0]["after"], ring[0]["before"], 0, 0, True
        while place:
            link, orders = ring[place], 1
            qty, following = link["qty"], link["after"]
            alone, marks_behind = passed < head or place == last, False
            for k in range(marks.shape[1]):
                alone |= ahead <= marks[queue, k] < ahead + qty
                marks_behind |= ahead <= marks[queue, k]
            if not alone and not marks_behind:
                qty, orders, following = total - ahead - ring[last]["qty"], live - passed - 1, last
            if alone or cut:
                piece, size = out[size], size + 1
                piece["queue"], piece["order"], piece["effect"] = queue, link["order"], link["effect"]
                piece["qty"] = piece["orders"] = 0
            out[size - 1]["qty"] += qty
            out[size - 1]["orders"] += orders
            place, passed, ahead, cut = following, passed + orders, ahead + qty, alone
    return size


@inline
def _apply(index: QueueIndex, number: int, ring: Array) -> int:
    """Gives the change in the count of live places."""
    effect = index.effects[number]
    place = 1 if effect["order"] == ANONYMOUS else index.rank[effect["order"]] + 2
    link = ring[place]
    was_live = link["qty"] != 0
    link["qty"], link["order"], link["effect"] = link["qty"] + effect["change"], effect["order"], number
    if was_live == (link["qty"] != 0):
        return 0
    if was_live:
        ring[link["before"]]["after"], ring[link["after"]]["before"] = link["after"], link["before"]
        return -1
    before = 0 if place == 1 else ring[0]["before"]
    link["before"], link["after"] = before, ring[before]["after"]
    ring[link["before"]]["after"] = ring[link["after"]]["before"] = place
    return 1
