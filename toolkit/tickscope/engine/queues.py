"""Queues of orders as linked rings, which follow the effects forward and back.

A ring is made of *places*. One place stands for the level itself: the head of the queue comes after it, and the tail
before it. A place that leaves its ring keeps its links, so taking an effect back puts it just where it was.
"""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS
from tickscope.engine.hashing import NONE
from tickscope.jit import Int, helper, inline
from tickscope.model import Array

PLACE = np.dtype([("qty", "i8"), ("before", "i4"), ("after", "i4")], align=True)


@inline
def line_up(places: Array, place: Int, behind: Int) -> None:
    """Prepare an empty place behind another. It joins the ring once it has a size."""
    row = places[place]
    row["qty"], row["before"], row["after"] = 0, behind, places[behind]["after"]


@inline
def resize(places: Array, place: Int, change: Int) -> None:
    """Change a place's size. It is in its ring for as long as that is not 0."""
    row = places[place]
    if row["qty"] == 0:
        places[row["before"]]["after"] = places[row["after"]]["before"] = place
    row["qty"] += change
    if row["qty"] == 0:
        places[row["before"]]["after"], places[row["after"]]["before"] = row["after"], row["before"]


class Queues(NamedTuple):
    """The queues of named orders at the levels from `first_level` on."""

    places: Array
    """One for each of the day's `levels`, then one for each order."""
    levels: int
    first_level: int
    followed: Array
    """One number: how many effects the queues hold."""

    @classmethod
    def empty(cls, levels: int, orders: int, first_level: int = 0) -> "Queues":
        places = np.empty(levels + orders, PLACE)
        places["before"][:levels] = places["after"][:levels] = np.arange(levels)
        return cls(places, levels, first_level, np.zeros(1, np.int64))


@helper
def follow(queues: Queues, effects: Array, count: Int) -> None:
    """Bring the queues to their state after the first `count` effects."""
    places = queues.places
    for i in range(queues.followed[0], count):
        effect = effects[np.uint64(i)]
        if effect["level"] >= queues.first_level and effect["order"] != ANONYMOUS:
            if effect["count"] > 0:
                line_up(places, queues.levels + effect["order"], places[effect["level"]]["before"])
            resize(places, queues.levels + effect["order"], effect["change"])
    for i in range(queues.followed[0] - 1, count - 1, -1):
        effect = effects[np.uint64(i)]
        if effect["level"] >= queues.first_level and effect["order"] != ANONYMOUS:
            resize(places, queues.levels + effect["order"], -effect["change"])
    queues.followed[0] = count


@inline
def first_order(queues: Queues, level: Int) -> Int:
    """The named order at the head of a level's queue, or NONE."""
    return max(queues.places[level]["after"] - queues.levels, NONE)


@inline
def next_order(queues: Queues, order: Int) -> Int:
    """The order that stands behind one, or NONE."""
    return max(queues.places[queues.levels + order]["after"] - queues.levels, NONE)


@inline
def order_size(queues: Queues, order: Int) -> Int:
    return queues.places[queues.levels + order]["qty"]
