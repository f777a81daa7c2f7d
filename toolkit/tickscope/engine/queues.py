"""Queues, from an index of effects by level."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS
from tickscope.jit import kernel
from tickscope.model import Array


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
