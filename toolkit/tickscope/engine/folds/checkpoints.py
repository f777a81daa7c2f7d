"""Checkpoints: the occupied levels at intervals, so that any moment is a short fold away."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import Ladder, fold
from tickscope.model import Array


class Checkpoints(NamedTuple):
    empty: Ladder
    effects: Array
    taken_at: Array
    """How many effects each checkpoint holds."""
    saved: list[tuple[Array, Array, Array]]
    """Each checkpoint's occupied levels: their numbers, their rows, and the ladder's bits."""

    @classmethod
    def build(cls, prices: Array, effects: Array) -> "Checkpoints":
        """Space them so that they take a few bytes an effect, however many levels there are."""
        empty = Ladder.empty(prices)
        ladder, taken_at, saved, done = empty.copy(), [], [], 0
        while True:
            levels = np.flatnonzero(ladder.levels["qty"]).astype(np.int32)
            taken_at.append(done)
            saved.append((levels, ladder.levels.take(levels), ladder.occupied.copy()))
            stop = done + max(8192, 8 * len(levels), len(ladder.levels) // 2)
            if stop > len(effects):
                return cls(empty, effects, np.array(taken_at), saved)
            fold(ladder, effects, done, stop)
            done = stop

    def ladder(self, effects: int) -> Ladder:
        """A new ladder that holds this many effects."""
        nearest = int(np.abs(self.taken_at - effects).argmin())
        numbers, rows, occupied = self.saved[nearest]
        ladder = Ladder(self.empty.copy().levels, occupied.copy())
        ladder.levels.put(numbers, rows)
        fold(ladder, self.effects, int(self.taken_at[nearest]), int(effects))
        return ladder
