"""Playing time: the day's clock with its breaks cut out."""

from typing import Any, NamedTuple

import numpy as np

from tickscope.engine.replay import Replay
from tickscope.model import SECOND, Array, Phase

MOST_SAMPLES = 20_000_000


class PlayClock(NamedTuple):
    """Nanoseconds played since `start`. A break takes no time from a second after its last event until its end."""

    start: int
    end: int
    break_start: Array
    break_end: Array

    @classmethod
    def of(cls, replay: Replay) -> "PlayClock":
        start, end = replay.span
        breaks = []
        for begins, ends in replay.phases.spans(Phase.PAUSE, Phase.LUNCH):
            # Trades, and snapshots that change the book, can be stamped a little into a break.
            timeline = replay.timeline
            position = timeline.position_at(ends - 1)
            changed = np.searchsorted(timeline.effect_end, timeline.effect_end[position])
            printed = replay.tape.position[: replay.tape.count_at(position)][-1:].max(initial=0)
            begins = max(begins, int(timeline.time_at(max(changed, printed))) // SECOND * SECOND + SECOND)
            if start < begins < ends <= end:
                breaks.append((begins, ends))
        return cls(start, end, *np.array(breaks, np.int64).reshape(-1, 2).T)

    @property
    def length(self) -> int:
        return int(self.played(self.end))

    def _skipped(self) -> Array:
        return np.append(0, np.cumsum(self.break_end - self.break_start))

    def played(self, time: Any) -> Any:
        """Playing time at a wall-clock time, or at each of an array of them."""
        inside = np.clip(np.subtract.outer(time, self.break_start), 0, self.break_end - self.break_start)
        return time - self.start - inside.sum(axis=-1)

    def time(self, played: Any) -> Any:
        """Wall-clock time at a playing time, or at each of an array of them; never inside a break."""
        passed = np.searchsorted(self.played(self.break_start), played, "right")
        return self.start + played + self._skipped()[passed]

    def grid(self, every: int) -> Array:
        """The multiples of `every` that cover the day, without those inside a break."""
        first, last = -(-self.start // every), -(-self.end // every)
        if last - first > MOST_SAMPLES:
            raise ValueError(f"That is {last - first:,} rows, and the limit is {MOST_SAMPLES:,}. Use a longer `every`.")
        times = np.arange(first, last + 1) * every
        # The first time at or after a break's start stays, to show what came just before it.
        begun = np.searchsorted(self.break_start, times - every, "right")
        return times[begun <= np.searchsorted(self.break_end, times, "right")]
