"""What the snapshots' side totals reveal about rows lost deeper than the levels that they show."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay, Start
from tickscope.model import ASK, BID, MISSING


class Shift(NamedTuple):
    """Between two snapshots, a side came to hold `change` more shares than the rebuild does, out of sight."""

    side: int
    first: int
    """The snapshot at which the difference first moved."""
    settled: int
    """The snapshot from which it stood still again."""
    change: int


def hidden_shifts(replay: Replay) -> list[Shift]:
    """Changes in each side's unexplained total. One that does not last may only be a snapshot placed a little early."""
    if replay.alignment.start is not Start.OPEN or not replay.rebuilt:
        return []
    shifts, found = [], replay.alignment.differences
    for side, name in ((BID, "bid_gap"), (ASK, "ask_gap")):
        here = found[replay.log.levels["side"][found["level"]] == side]
        shown = np.bincount(here["snapshot"], here["expected"] - here["actual"], replay.snapshots.size).astype(np.int64)
        rows = np.flatnonzero(replay.alignment.compared & (replay.snapshots.totals[:, side] != MISSING))
        # The part of the side's difference that the levels in view do not account for.
        hidden = (replay.alignment.placements[name] - shown)[rows]
        steady = np.flatnonzero(hidden[:-1] == hidden[1:])
        values = np.append(0, hidden[steady])
        for i in np.flatnonzero(np.diff(values)):
            first = steady[i - 1] + 2 if i else int(np.argmax(hidden != 0))
            shifts.append(Shift(side, int(rows[first]), int(rows[steady[i]]), int(values[i + 1] - values[i])))
    return sorted(shifts, key=lambda shift: shift.first)
