"""Trading time: a clock that stands still during breaks."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.markets import schedule_of
from tickscope.model import DAY, Array, Phase


class TradingClock(NamedTuple):
    """It runs from each of `opens` to that session's close, as the venue plans them. A halt does not stop it."""

    opens: Array
    closes: Array

    @classmethod
    def of(cls, replay: Replay, *phases: Phase) -> "TradingClock":
        """The clock that runs during these phases. If the venue plans none of them, it runs all day."""
        planned, (first, last) = schedule_of(replay.instrument), replay.span
        running = np.isin(planned.phase, phases)
        running |= not running.any()
        # The first phase has no beginning and the last no end, so they are stretched over the data by whole days.
        begins = planned.start[0] + min((first - planned.start[0]) // DAY, 0) * DAY
        edges = np.concatenate([[begins], planned.start[1:], [max(last, planned.start[-1]) + DAY]])
        switches = np.diff(running.astype(np.int8), prepend=0, append=0)
        return cls(edges[switches > 0], edges[switches < 0])

    @property
    def run_before(self) -> Array:
        """How long the clock has run when each session opens, and last of all in the whole day."""
        return np.append(0, np.cumsum(self.closes - self.opens))

    def elapsed(self, time: Array) -> Array:
        """Nanoseconds of trading time up to each instant."""
        session = np.maximum(np.searchsorted(self.opens, time, "right") - 1, 0)
        opens, closes = self.opens[session], self.closes[session]
        return self.run_before[session] + np.clip(time, opens, closes) - opens

    def instant(self, elapsed: Array) -> Array:
        """The first instant at which so much trading time has passed, or the last close if it never does."""
        session = np.searchsorted(self.run_before[1:-1], elapsed)
        return np.minimum(self.opens[session] + elapsed - self.run_before[session], self.closes[-1])

    def nearest_session(self, time: Array) -> Array:
        """The session that each instant lies in or nearest to."""
        return np.searchsorted(self.closes[:-1] + (self.opens[1:] - self.closes[:-1]) // 2, time)
