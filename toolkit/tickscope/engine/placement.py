"""What placing a snapshot leaves on record."""

from enum import IntEnum

import numpy as np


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
