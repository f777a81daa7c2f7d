"""What placing a snapshot leaves on record."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from tickscope.engine.align.start import Start
from tickscope.engine.align.windows import Lag
from tickscope.model import Array


class Verdict(IntEnum):
    SKIPPED = 0
    """Not compared: an indication, an empty snapshot, or one whose state the events may never pass through."""
    TAKEN = 1
    """Taken as given, because nothing before it could be compared with it."""
    MATCHED = 2
    MISMATCHED = 3


PLACEMENT = np.dtype(
    [
        ("after", "i8"),  # how many events the snapshot follows
        ("verdict", "i1"),
        ("last_differs", "?"),
        ("last_price", "i8"),  # the rebuilt one
        ("trades_change", "i8"),  # snapshot less rebuild, beyond the offset carried so far
        ("volume_change", "i8"),
        ("trades_offset", "i8"),  # carried forward from here
        ("volume_offset", "i8"),
        ("bid_gap", "i8"),  # the snapshot's side total less the rebuilt one, before any repair
        ("ask_gap", "i8"),
        ("known", "i4", 2),  # on each side, the first level whose size the events cannot tell from here on
    ],
    align=True,
)
DIFFERENCE = np.dtype(
    [
        ("snapshot", "i4"),
        ("level", "i4"),
        ("expected", "i8"),  # the snapshot's size
        ("actual", "i8"),
        ("expected_orders", "i4"),
        ("actual_orders", "i4"),
        ("fault", "?"),  # false where the events could not have told
    ],
    align=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Where a day's snapshots were placed, and how they compared."""

    start: Start
    base: int
    """The snapshot that a late start begins from, or MISSING."""
    lag: Lag
    repairs: bool
    """Whether a level that fails a snapshot is set to it."""
    window: Array
    """(snapshots, 2): the fewest and the most events that each snapshot could follow."""
    placements: Array
    """A `PLACEMENT` for each snapshot."""
    differences: Array
    """A `DIFFERENCE` for each level that failed a snapshot."""
    book_position: Array
    """The position of each snapshot, after any repair. An auction's indication is only placed by its stamp here."""

    @cached_property
    def compared(self) -> Array:
        """Which snapshots were compared with the rebuilt states."""
        return self.placements["verdict"] >= int(Verdict.MATCHED)

    @cached_property
    def mismatched(self) -> Array:
        """Which snapshots agreed with no rebuilt state."""
        return self.placements["verdict"] == Verdict.MISMATCHED


def place_by_stamp(placements: Array, stamps: Array, clock: Array, first: Array, last: Array) -> None:
    """Put each snapshot that was not placed by its content where its stamp says, between its neighbours that were."""
    after, skipped = placements["after"], np.flatnonzero(placements["verdict"] == int(Verdict.SKIPPED))
    after[skipped] = len(clock)
    next_placed = np.minimum.accumulate(after[::-1])[::-1]
    by_stamp = np.searchsorted(clock, stamps[skipped], "right").clip(first[skipped], last[skipped])
    after[skipped] = np.minimum(by_stamp, next_placed[skipped])
    after[:] = np.maximum.accumulate(after)
