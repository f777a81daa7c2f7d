"""Any level's queue at any moment, from an index of the effects by level."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS
from tickscope.engine.queues import PLACE, line_up, resize
from tickscope.jit import inline, kernel
from tickscope.model import Array

PIECE = np.dtype(
    [
        ("qty", "i8"),
        ("queue", "i4"),  # which of the outlined queues it is in
        ("orders", "i4"),  # how many orders it stands for
        ("order", "i4"),  # the first of them
        ("effect", "i4"),  # the last effect on that one
    ]
)
"""One block in the queue panel: a run of adjacent orders, with their total size."""

_ENDS, _ANONYMOUS_PLACE = 0, 1
"""In the ring of one level, the place between its tail and its head, and the place of its anonymous volume."""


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
        ring = np.empty(self.joined[levels].max(initial=0) + 2, PLACE)
        touched = np.empty(len(ring), np.int32)
        return pieces[: _outline(self, levels, counts, head, np.ascontiguousarray(marks), ring, touched, pieces)]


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
def _outline(
    index: QueueIndex, levels: Array, counts: Array, head: int, marks: Array, ring: Array, touched: Array, out: Array
) -> int:
    """A level's ring moves on from one queue to the next, so that a long queue costs only what happened to it.

    `touched` holds the last effect on each place of the ring.
    """
    pieces = done = total = live = 0
    for queue in range(len(levels)):
        level = levels[queue]
        if queue == 0 or level != levels[queue - 1]:
            ring[_ENDS]["before"] = ring[_ENDS]["after"] = _ENDS
            ring[_ANONYMOUS_PLACE]["qty"] = done = total = live = 0
        for k in range(index.bounds[level] + done, index.bounds[level] + counts[queue]):
            total += index.effects[index.by_level[k]]["change"]
            live += _apply(index, index.by_level[k], ring, touched)
        done = counts[queue]

        place, tail, passed, ahead, starts_piece = ring[_ENDS]["after"], ring[_ENDS]["before"], 0, 0, True
        while place != _ENDS:
            qty, orders, following = ring[place]["qty"], 1, ring[place]["after"]
            alone, marks_follow = passed < head or place == tail, False
            for k in range(marks.shape[1]):
                alone |= ahead <= marks[queue, k] < ahead + qty
                marks_follow |= ahead <= marks[queue, k]
            if not alone and not marks_follow:  # all the rest but the tail is one piece, which need not be walked
                qty, orders, following = total - ahead - ring[tail]["qty"], live - passed - 1, tail
            if alone or starts_piece:
                piece, pieces = out[pieces], pieces + 1
                piece["queue"], piece["effect"] = queue, touched[place]
                piece["order"] = index.effects[touched[place]]["order"]
                piece["qty"] = piece["orders"] = 0
            out[pieces - 1]["qty"] += qty
            out[pieces - 1]["orders"] += orders
            place, passed, ahead, starts_piece = following, passed + orders, ahead + qty, alone
    return pieces


@inline
def _apply(index: QueueIndex, number: int, ring: Array, touched: Array) -> int:
    """Apply one effect to its level's ring, and give the change in the count of places in it."""
    effect = index.effects[number]
    anonymous = effect["order"] == ANONYMOUS
    place = _ANONYMOUS_PLACE if anonymous else index.rank[effect["order"]] + 2
    joins = ring[place]["qty"] == 0 if anonymous else effect["count"] > 0
    if joins:
        line_up(ring, place, _ENDS if anonymous else ring[_ENDS]["before"])
    resize(ring, place, effect["change"])
    touched[place] = number
    return int(joins) - int(ring[place]["qty"] == 0)
