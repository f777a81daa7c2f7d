"""Playing time: the day's clock with its breaks cut out."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.replay import Replay
from tickscope.language import Message
from tickscope.model import SECOND, Array, Ints, Phase

MOST_SAMPLES = 20_000_000

_FEWER_ROWS = Message("Use a longer `every`, or `start` and `end`.", "请加大 `every`，或指定 `start` 和 `end`。")
_TOO_MANY_ROWS = Message(
    "That is {rows:,} rows, and the limit for this table is {most_rows:,}. {remedy}",
    "结果将有 {rows:,} 行，超过这张表 {most_rows:,} 行的上限。{remedy}",
)


class PlayClock(NamedTuple):
    """Nanoseconds played since `start`. A break takes no time from a second after its last event until its end."""

    start: int
    end: int
    break_start: Array
    break_end: Array
    origin: int
    """An instant at which the exchange's clock shows a round time, whatever the unit."""

    @classmethod
    def of(cls, replay: Replay) -> "PlayClock":
        start, end = replay.span
        breaks = []
        for begins, ends in replay.market.phases.spans(Phase.PAUSE, Phase.LUNCH):
            # Trades, and snapshots that change the book, can be stamped a little into a break.
            timeline = replay.timeline
            position = timeline.position_at(ends - 1)
            changed = np.searchsorted(timeline.effect_end, timeline.effect_end[position])
            printed = replay.tape.position[: replay.tape.count_at(position)][-1:].max(initial=0)
            begins = max(begins, int(timeline.time_at(max(changed, printed))) // SECOND * SECOND + SECOND)
            if start < begins < ends <= end:
                breaks.append((begins, ends))
        origin = start - replay.instrument.wall(start)
        break_start, break_end = np.array(breaks, np.int64).reshape(-1, 2).T
        return cls(start, end, break_start, break_end, origin)

    @property
    def length(self) -> int:
        return int(self.played(self.end))

    def _skipped(self) -> Array:
        return np.append(0, np.cumsum(self.break_end - self.break_start))

    def played(self, time: Ints) -> Ints:
        """Playing time at an instant, or at each of an array of them."""
        inside = np.clip(np.subtract.outer(time, self.break_start), 0, self.break_end - self.break_start)
        return time - self.start - inside.sum(axis=-1)

    def time(self, played: Ints) -> Ints:
        """The instant at a playing time, or at each of an array of them; never inside a break."""
        passed = np.searchsorted(self.played(self.break_start), played, "right")
        return self.start + played + self._skipped()[passed]

    def grid(self, every: int, most_rows: int = MOST_SAMPLES, start: int = -(2**62), end: int = 2**62) -> Array:
        """The times that are a multiple of `every` on the wall clock and cover the day, without those inside a break.

        The first time at or after a break's start stays, to show what came just before it. Times before `start` and
        after `end` are left out.
        """
        starts, ends = np.append(self.start, self.break_end), np.append(self.break_start, self.end)
        first, last = -((self.origin - starts) // every), -((self.origin - ends) // every)  # rounded up
        first[1:] = np.maximum(first[1:], last[:-1] + 1)
        first, last = first.clip(min=-((self.origin - start) // every)), last.clip(max=(end - self.origin) // every)
        refuse_too_many(int((last - first + 1).clip(0).sum()), most_rows)
        return self.origin + every * np.concatenate([np.arange(a, b + 1) for a, b in zip(first, last, strict=True)])


def refuse_too_many(rows: int, most_rows: int) -> None:
    """Raise if a table would have more rows than it may."""
    if rows > most_rows:
        remedy = _FEWER_ROWS()
        raise ValueError(_TOO_MANY_ROWS(rows=rows, most_rows=most_rows, remedy=remedy))
