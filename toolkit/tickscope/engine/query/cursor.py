"""A position in a day that moves. Any route to a moment gives the same book."""

import time
from collections.abc import Callable
from typing import Literal

import numpy as np

from tickscope.engine.ladder import fold
from tickscope.engine.query.book import Book
from tickscope.engine.query.moments import Moment, When, duration_of, moment_at, moment_of
from tickscope.engine.query.play_clock import PlayClock
from tickscope.engine.replay import Replay
from tickscope.language import Message
from tickscope.model import SECOND

By = Literal["step", "event", "trade", "snapshot"] | str
"""What to move by: one of these, or a length of time such as "1s"."""

_FRAME = 1 / 30
_WORTH_FOLDING = 8192

_BAD_SPEED = Message("speed must be above 0, not {speed!r}", "speed 必须大于 0，不能是 {speed!r}")


def moved(replay: Replay, now: Moment, count: int, by: By = "step") -> Moment:
    """The moment `count` steps, events, trades, snapshots or lengths of time on; back if negative."""
    if count == 0:
        return now
    if by == "event":
        return moment_at(replay, min(max(now.position + count, 0), replay.timeline.size))
    if by == "step":
        stops = replay.steps
    elif by == "trade":
        stops = replay.trade_steps
    elif by == "snapshot":
        return _moved_by_snapshot(replay, now, count)
    else:
        clock = PlayClock.of(replay)
        length = duration_of(by, 'by, unless "step", "event", "trade" or "snapshot",')
        then = int(clock.time(min(max(int(clock.played(now.time)) + count * length, 0), clock.length)))
        return Moment(then, int(replay.position_at(then)))
    index = int(np.searchsorted(stops, now.position, "right" if count > 0 else "left")) + count - (count > 0)
    position = 0 if index < 0 else replay.timeline.size if index >= len(stops) else int(stops[index])
    return moment_at(replay, position)


def _moved_by_snapshot(replay: Replay, now: Moment, count: int) -> Moment:
    """Snapshots that show the same state count as one."""
    stops, first = np.unique(replay.snapshot_position, return_index=True)
    index = int(np.searchsorted(stops, now.position, "right" if count > 0 else "left")) + count - (count > 0)
    if not 0 <= index < len(stops):
        return moment_at(replay, 0 if index < 0 else replay.timeline.size)
    return moment_at(replay, int(stops[index]), int(replay.snapshots.time[first[index]]))


class Cursor:
    """Moves through a day: `step`, `back`, `seek`, `run_to` and `play`. Each returns the `book` that it reached."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._moment = moment_at(replay, 0)
        self._ladder = replay.ladder(0)

    @property
    def book(self) -> Book:
        """The book at the cursor. It stays as it is when the cursor moves on."""
        return Book(self._replay, self._moment, self._ladder.copy())

    @property
    def position(self) -> int:
        """Names the cursor's moment exactly; 0 is before anything has happened."""
        return self._moment.position

    @property
    def at_end(self) -> bool:
        """Whether everything has been replayed."""
        return self.position == self._replay.timeline.size

    def step(self, count: int = 1, by: By = "step") -> Book:
        """Go forward. A step is one arrival with all that it caused; `by="event"` opens it up.

        `by` may also be "trade", "snapshot", or a length of time such as "1s".
        """
        return self._go(moved(self._replay, self._moment, count, by))

    def back(self, count: int = 1, by: By = "step") -> Book:
        """Go back, as `step` goes forward."""
        return self.step(-count, by)

    def seek(self, t: When) -> Book:
        """Jump to a time, or to a row of one of the day's tables."""
        return self._go(moment_of(self._replay, t))

    def run_to(self, t: When) -> Book:
        """Replay forward to a time. A cursor that is already past it stays where it is."""
        return self._go(max(moment_of(self._replay, t), self._moment, key=lambda m: (m.position, m.time)))

    def play(self, speed: float = 1.0, until: When = None, on_frame: Callable[[Book], object] | None = None) -> Book:
        """Replay against the real clock, `speed` times as fast, to `until` or the day's end. Breaks take no time.

        Blocks until done, and calls `on_frame` with the book about thirty times a second.
        """
        if not speed > 0:
            raise ValueError(_BAD_SPEED(speed=speed))
        replay, clock = self._replay, PlayClock.of(self._replay)
        end = moment_at(replay, replay.timeline.size) if until is None else moment_of(replay, until)
        origin, began = max(int(clock.played(self._moment.time)), 0), time.perf_counter()
        distance = min(int(clock.played(end.time)), clock.length) - origin
        while (self.position, self._moment.time) < (end.position, end.time):
            time.sleep(max(min(_FRAME, distance / SECOND / speed), 0))
            played = (time.perf_counter() - began + 1e-9) * speed * SECOND
            now = int(clock.time(origin + int(min(played, max(distance, 0)))))
            book = self._go(end if played >= distance else Moment(now, min(int(replay.position_at(now)), end.position)))
            if on_frame:
                on_frame(book)
        return self.book

    def _go(self, moment: Moment) -> Book:
        replay = self._replay
        start, stop = (int(replay.timeline.effect_end[each.position]) for each in (self._moment, moment))
        if abs(stop - start) <= _WORTH_FOLDING:
            fold(self._ladder, replay.log.effects, start, stop)
        else:
            self._ladder = replay.ladder(moment.position)
        self._moment = moment
        return self.book
