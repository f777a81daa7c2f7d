"""All that happened to the book in a day, and the indexes that find any state of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tickscope.engine.folds.checkpoints import Checkpoints
from tickscope.engine.folds.queue_index import QueueIndex
from tickscope.engine.ladder import Ladder, level_number
from tickscope.engine.queues import Queues
from tickscope.model import MISSING, Array


@dataclass(frozen=True, eq=False, repr=False)
class EffectLog:
    effects: Array
    """`EFFECT` records, in order."""
    outcome: Array
    """The `Outcome` of each event."""
    prices: Array
    """The day's distinct prices, ascending. Each has a bid level and an ask level."""
    order_event: Array
    """For each order number in the effects, the event that first published the order."""
    order_level: Array
    """For each order number, the level at which it stood."""

    @cached_property
    def levels(self) -> Array:
        """The `price` and `side` of each level number."""
        return Ladder.empty(self.prices).levels

    def level_at(self, side: int, price: int) -> int:
        """The number of the BID or ASK level at a price; MISSING if that price occurs nowhere in the day."""
        rank = int(np.searchsorted(self.prices, price))
        if rank == len(self.prices) or self.prices[rank] != price:
            return MISSING
        return int(level_number(len(self.prices), side, rank))

    @cached_property
    def queues(self) -> QueueIndex:
        return QueueIndex.build(self.effects, len(self.levels), len(self.order_event))

    def empty_queues(self) -> Queues:
        """Every level's queue before the first effect, for a loop that will `follow` them through the day."""
        return Queues.empty(len(self.levels), len(self.order_event))

    def ladder(self, effects: int) -> Ladder:
        """A new ladder that holds the first so many effects."""
        return self._checkpoints.ladder(effects) if effects else Ladder.empty(self.prices)

    @cached_property
    def _checkpoints(self) -> Checkpoints:
        return Checkpoints.build(self.prices, self.effects)
