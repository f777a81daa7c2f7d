"""What can be known of a book whose earlier events are missing, and so which differences from a snapshot are faults.

A snapshot that is placed a little off would teach a wrong size. So after a late start the first snapshots are taken as
given, and each level is checked only once it has agreed twice. On a day from the open all is known from the start.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import Outcome
from tickscope.engine.ladder import Ladder
from tickscope.jit import Bool, Int, Record, helper, inline
from tickscope.model import ASK, BID, Array, flag

_TRUST_AFTER_AGREEING, _TRUST_AFTER_TAKEN = 3, 30


class Stage(IntEnum):
    """`next_stage` moves between these."""

    EXACT_BASE = 0
    """The next snapshot can lie in only one place, so all that it shows is known at once."""
    LEARNING = 1
    """Snapshots are taken as given, until several in a row have agreed or many have passed."""
    TRUSTED = 2
    """Snapshots are checked."""


_PROGRESS = np.dtype(
    [
        ("stage", "i8"),
        ("taken", "i8"),  # how many snapshots have been taken as given
        ("agreeing", "i8"),  # how many of the last ones agreed with the rebuild
        ("events_read", "i8"),  # how far `read_events` has come
    ],
    align=True,
)
_SIDE = np.dtype(
    [
        ("first_unknown", "i8"),  # the first level whose size the events cannot tell
        ("first_unconfirmed", "i8"),  # the first level on which the last snapshot did not agree
        ("first_unseen", "i8"),  # the first level deeper than the last snapshot showed
        ("unpriced_cancel", "?"),  # whether an unknown order was cancelled without its price
        ("grace_snapshots", "i8"),  # differences on this side are no faults for this many more snapshots
    ],
    align=True,
)


class LateStart(NamedTuple):
    progress: Record
    sides: Array
    exact: bool
    """Whether every snapshot has only one place, so that a level is known as soon as it is shown."""
    depth_limited: bool
    """Whether the feed leaves out events beyond the snapshots' depth, so that a level is known only while in view."""
    unseen_held_orders: bool
    """Whether orders from before the start may be held off the book, and so enter it at any time without a message."""
    partial: bool
    """Whether anything is left to learn."""

    @classmethod
    def begin(cls, stage: Stage, levels: int, exact: bool, depth_limited: bool, holds_orders: bool) -> "LateStart":
        progress, sides = np.zeros(1, _PROGRESS)[0], np.zeros(2, _SIDE)
        progress["stage"] = stage
        sides["first_unknown"] = levels if stage is Stage.TRUSTED else 0
        late = stage is not Stage.TRUSTED
        return cls(progress, sides, exact, depth_limited, late and holds_orders, late or depth_limited)


@inline
def is_trusted(late: LateStart) -> bool:
    return late.progress["stage"] == Stage.TRUSTED


@inline
def next_stage(late: LateStart, agreed: Bool) -> None:
    """Count a snapshot that was taken as given. The first has nothing to agree with."""
    progress = late.progress
    progress["agreeing"] = progress["agreeing"] + 1 if agreed and progress["taken"] else 0
    learned = progress["agreeing"] >= _TRUST_AFTER_AGREEING or progress["taken"] >= _TRUST_AFTER_TAKEN
    if learned or progress["stage"] == Stage.EXACT_BASE:
        progress["stage"] = Stage.TRUSTED.value
    progress["taken"] += 1


@inline
def read_events(late: LateStart, levels: int, outcome: Array, flags: Array, side: Array, stop: Int) -> None:
    """Take note of the events up to `stop` that leave the book in doubt.

    A cancel without a price may have emptied a best level that the rebuild still has. An order that takes its side's
    best price then goes to the wrong level, which shows in this snapshot or the next.
    """
    for i in range(late.progress["events_read"], stop):
        if outcome[i] == Outcome.UNPLACED:
            late.sides[BID]["unpriced_cancel"] |= side[i] >= 0
            late.sides[ASK]["unpriced_cancel"] |= side[i] <= 0
        elif flags[i] & flag.OWN_BEST:
            own = late.sides[ASK if side[i] < 0 else BID]
            if own["unpriced_cancel"] and own["first_unknown"] < levels:
                own["grace_snapshots"] = 2
    late.progress["events_read"] = max(late.progress["events_read"], stop)


@helper
def is_fault(late: LateStart, ladder: Ladder, difference: Record) -> bool:
    """Whether the events should have told this level's size."""
    side = late.sides[ladder.levels[difference["level"]]["side"]]
    known = difference["level"] < side["first_unknown"] and not side["grace_snapshots"]
    held_order_explains = late.unseen_held_orders and difference["expected"] > difference["actual"]
    return known and not held_order_explains and not _cancel_explains(late, ladder, difference)


@inline
def _cancel_explains(late: LateStart, ladder: Ladder, difference: Record) -> bool:
    """Whether a cancel that named no price could have taken the missing size from the level's anonymous volume."""
    level, missing = ladder.levels[difference["level"]], difference["actual"] - difference["expected"]
    return late.sides[level["side"]]["unpriced_cancel"] and 0 < missing <= level["anonymous"]


@helper
def learn(late: LateStart, ladder: Ladder, side: Int, differences: Array, first_unseen: Int) -> bool:
    """Mark which of one side's differences are faults, and move its known levels by what the snapshot showed.

    Gives whether all that was in view before agreed.
    """
    this, exact = late.sides[side], late.exact or late.progress["stage"] == Stage.EXACT_BASE
    agreed, confirmed = True, first_unseen
    for i in range(len(differences)):
        level = differences[i]["level"]
        differences[i]["fault"] = level < first_unseen and is_fault(late, ladder, differences[i])
        agreed &= level >= this["first_unseen"] or _cancel_explains(late, ladder, differences[i])
        if not differences[i]["fault"] and not exact:
            confirmed = min(confirmed, level)
            if this["first_unknown"] < len(ladder.levels):
                this["first_unknown"] = min(this["first_unknown"], confirmed)
    # Agreeing once can be luck, since the snapshot was placed where it agrees.
    twice = confirmed if exact else min(confirmed, this["first_unconfirmed"])
    if exact or is_trusted(late):
        this["first_unknown"] = confirmed if late.depth_limited else max(this["first_unknown"], twice)
    this["first_unconfirmed"], this["first_unseen"] = confirmed, first_unseen
    this["grace_snapshots"] = max(this["grace_snapshots"] - 1, 0)
    return agreed
