"""A day's phases: the venue's schedule, with the halts and calls that its feed announces."""

from typing import Any, NamedTuple

import numpy as np

from tickscope.markets.rules import rules_for
from tickscope.model import Array, Feed, Kind, Phase


class Phases(NamedTuple):
    """Phase `phase[i]` lasts from `start[i]` to `start[i + 1]`. The first has no beginning and the last no end."""

    start: Array
    phase: Array

    def index_at(self, time: Any) -> Any:
        """Which stretch a time, or each of an array of times, falls in."""
        return np.searchsorted(self.start[1:], time, "right")

    def at(self, time: Any) -> Any:
        """The phase code at a time, or at each of an array of times."""
        return self.phase[self.index_at(time)]

    def spans(self, *phases: Phase) -> list[tuple[int, int]]:
        """The start and end of each stretch in one of these phases."""
        ends = [*self.start[1:].tolist(), np.iinfo(np.int64).max]
        return [(int(s), e) for s, e, p in zip(self.start, ends, self.phase, strict=True) if p in phases]


def phases_of(feed: Feed) -> Phases:
    """Announcements decide on an unknown venue. On a known one they can only interrupt continuous trading."""
    schedule = rules_for(feed.instrument).schedule
    planned = Phases(
        np.array([feed.instrument.midnight + start for start, _ in schedule]),
        np.array([phase for _, phase in schedule], np.int8),
    )
    announced = _announcements(feed)
    start = np.union1d(planned.start, announced.start[1:])
    phase, said = planned.at(start), announced.at(start)
    if len(schedule) == 1:
        overrides = said != Phase.UNKNOWN
    else:
        # A scheduled call that is announced a little early, or whose end is never announced, is no interruption.
        since = announced.start[announced.index_at(start)]
        unplanned = (planned.at(since) == Phase.CONTINUOUS) & (said == Phase.OPENING_AUCTION)
        overrides = (phase == Phase.CONTINUOUS) & ((said == Phase.HALT) | unplanned)
    phase = np.where(overrides, said, phase).astype(np.int8)
    changes = np.diff(phase, prepend=-1) != 0
    return Phases(start[changes], phase[changes])


def _announcements(feed: Feed) -> Phases:
    """Status events if there are any; else the halts that snapshots claim, whose other claims lag too much."""
    events, snapshots = feed.events, feed.snapshots
    status = np.flatnonzero(events.of(Kind.STATUS) & (events.qty != Phase.UNKNOWN))
    if len(status):
        time, phase = events.time[status], events.qty[status]
    else:
        time, phase = snapshots.time, np.where(snapshots.phase == Phase.HALT, Phase.HALT, Phase.UNKNOWN)
    order = np.argsort(time, kind="stable")
    time, phase = np.append(0, time[order]), np.append(Phase.UNKNOWN, phase[order])
    changes = np.diff(phase, prepend=-1) != 0
    return Phases(time[changes], phase[changes])
