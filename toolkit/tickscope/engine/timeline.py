"""The timeline: every event, and every snapshot that changed the book, in replay order.

A *position* is a number of entries applied. It names a moment exactly, even within one time stamp.
"""

from typing import NamedTuple, cast

import numpy as np

from tickscope.model import MISSING, Array, Ints
from tickscope.model.columns import count_up_to


class Timeline(NamedTuple):
    clock: Array
    """The time of each entry; it never runs backwards."""
    effect_end: Array
    """How many effects have been applied at each position."""
    snapshot: Array
    """The snapshots that are entries."""
    snapshot_after: Array
    """How many events each of them follows."""
    snapshot_position: Array
    """The position just after each of them."""

    @classmethod
    def build(
        cls, clock: Array, effect_end: Array, stamps: Array, snapshot: Array, after: Array, snapshot_end: Array
    ) -> "Timeline":
        """Insert snapshots among the events, each at the time nearest its stamp that keeps the clock steady."""
        if len(snapshot):
            limits = np.iinfo(np.int64)
            bounds = np.concatenate([[limits.min], clock, [limits.max]])
            clock = np.insert(clock, after, np.clip(stamps[snapshot], bounds[after], bounds[after + 1]))
            clock = np.maximum.accumulate(clock)
            effect_end = np.maximum.accumulate(np.insert(effect_end, after + 1, snapshot_end))
        return cls(clock, effect_end, snapshot.copy(), after.copy(), after + np.arange(len(after)) + 1)

    @property
    def size(self) -> int:
        """The last position."""
        return len(self.clock)

    def position_at(self, time: Ints) -> Ints:
        """The position after the last entry stamped at or before a time, or each of an array of times."""
        return count_up_to(self.clock, time)

    def time_at(self, position: Ints) -> Ints:
        """The time of the last entry applied; at position 0, a millisecond before the first."""
        if not self.size:
            return position * 0
        return self.clock[np.maximum(position, 1) - 1] - np.equal(position, 0) * 1_000_000

    def position_after(self, event: Ints) -> Ints:
        """The position just after an event, or each of an array of events."""
        return count_up_to(self.snapshot_after, event) + 1 + event

    def events_at(self, position: Ints) -> Ints:
        """How many events have been applied at a position."""
        return position - count_up_to(self.snapshot_position, position)

    def position_of_effect(self, effect: Ints) -> Ints:
        """The position just after the entry that wrote an effect."""
        return count_up_to(self.effect_end, cast(Ints, np.asarray(effect, self.effect_end.dtype)))

    def event_at(self, position: int) -> int:
        """The event that led to a position, or MISSING where a snapshot did, or nothing."""
        count = int(self.events_at(position))
        return count - 1 if position > 0 and self.events_at(position - 1) < count else MISSING
