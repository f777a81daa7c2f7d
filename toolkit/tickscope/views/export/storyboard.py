"""Which moment a film shows when, and for how long.

What matters can take a few milliseconds of a window of minutes, so a film does not run at one speed. It stops at each
note for long enough to read it, and gives each stretch between two stops the same time. Its clock is always true.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from tickscope.engine import Moment, PlayClock, Replay
from tickscope.views.panels.notes import Chapter

FRAME_RATE = 10
_SHORTEST_STOP, _LONGEST_STOP = 2.0, 10.0
_LETTERS_A_SECOND = 20
"""A Chinese character counts as two letters."""


class Shot(NamedTuple):
    moment: Moment
    caption: int
    """The number of the note that is shown; 0 for the caption that names the window."""
    frames: int


def storyboard(replay: Replay, first: Moment, last: Moment, notes: Sequence[Chapter], seconds: float) -> list[Shot]:
    """The shots of a window. The stretches between the stops take `seconds` in all."""
    stops = [
        Shot(first, 0, _frames_to_read("")),
        *(Shot(min(max(each.at, first), last), each.number, _frames_to_read(each.note.text)) for each in notes),
        Shot(last, 0, _frames_to_read("")),
    ]
    stretches = sum(stop.moment != following.moment for stop, following in pairwise(stops))
    count, shots = round(seconds * FRAME_RATE / stretches), []
    for stop, following in pairwise(stops):
        between = _moments_between(replay, stop.moment, following.moment, count)
        shots += [stop, *(Shot(moment, stop.caption, 1) for moment in between)]
    return [*shots, stops[-1]]


def _frames_to_read(text: str) -> int:
    letters = sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
    return round(FRAME_RATE * min(_SHORTEST_STOP + letters / _LETTERS_A_SECOND / 2, _LONGEST_STOP))


def _moments_between(replay: Replay, start: Moment, end: Moment, count: int) -> list[Moment]:
    """Up to `count` moments: half evenly in time, so that the clock runs, and half evenly in steps, to show bursts."""
    clock, steps = PlayClock.of(replay), replay.steps
    played = np.linspace(clock.played(start.time), clock.played(end.time), count // 2 + 2)[1:-1]
    times = clock.time(played.astype(np.int64))
    inside = steps[np.searchsorted(steps, start.position, "right") : np.searchsorted(steps, end.position)]
    positions = inside[np.linspace(0, len(inside) - 1, min(count // 2, len(inside))).astype(int)]
    by_time = map(Moment, times.tolist(), replay.position_at(times).tolist())
    by_step = map(Moment, replay.timeline.time_at(positions).tolist(), positions.tolist())
    return sorted(moment for moment in {*by_time, *by_step} if start < moment < end)
