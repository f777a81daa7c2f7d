"""Effects: what events did to the book. Every view of a day is a fold over them, and they invert."""

from enum import IntEnum

import numpy as np

EFFECT = np.dtype(
    [
        ("change", "i8"),  # by how much the order's size, and so the level's, changed
        ("order", "i4"),  # the order's number, or ANONYMOUS
        ("level", "i4"),
        ("count", "i4"),  # by how much the level's count of orders changed: 1 for a new order, -1 for its end
        ("cause", "i1"),
    ]
)
"""One change to one order.

Orders are numbered as they join a queue, so a queue is its level's live orders in ascending order. An order that
moves, or loses its priority, ends and starts again under a new number.
"""

ANONYMOUS = -1
"""The `order` of volume without an order id. It stands at the head of its level."""


class Cause(IntEnum):
    ADD = 0
    FILL = 1
    CANCEL = 2
    MODIFY = 3
    RELEASE = 4
    """An order that was off the book, a market or held order, takes its place on it."""
    CLEAR = 5
    SNAPSHOT = 6
    """Taken from a snapshot where the events could not have told: the start, or depth never seen before."""
    REPAIR = 7
    LEVEL = 8
    """A level update, which does not say whether orders came, traded or were cancelled."""


class Outcome(IntEnum):
    """How an event went. Whether one that is not OK is a fault depends on how the day starts."""

    OK = 0
    ABSORBED = 1
    """Named an unknown order, and came out of anonymous volume."""
    OVERDRAWN = 2
    """Named an unknown order, and wanted more than its level's anonymous volume; the excess was dropped."""
    UNKNOWN = 3
    """Named an unknown order, and changed nothing."""
    UNPLACED = 4
    """Cancelled an unknown order without saying at what price."""
    UNKNOWN_AGGRESSOR = 5
    """A trade, in a feed that publishes every order, whose aggressor was never added."""
    REPEATED_ID = 6
    """Added an order under the id of a live one, and was dropped."""
    OVERFILL = 7
    """Took more than the order had; the excess was dropped."""
    SHORT_CANCEL = 8
    """Cancelled a whole order, but gave a smaller size than the order had."""
    BAD_SIZE = 9
    """Had a size that is negative, or zero where that means nothing, and was dropped."""
    ENDED = 10
    """Modified an order that had been filled or cancelled, and was dropped."""
    UNCROSSED = 11
    """Ended a message of level updates that crossed older levels. Their deletes were lost, so they were removed."""
