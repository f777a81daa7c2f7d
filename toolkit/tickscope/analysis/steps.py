"""Where a time or a position lies among a day's phases and steps. Most of these take one, or an array of them."""

import numpy as np

from tickscope.engine import Moment, Replay
from tickscope.model import Array, Ints, Phase
from tickscope.model.columns import count_below


def continuous(replay: Replay, time: Array) -> Array:
    """Which times fall in continuous trading."""
    return replay.market.phases.at(time) == Phase.CONTINUOUS


def phase_bounds(replay: Replay, time: Ints) -> tuple[Ints, Ints]:
    """The first and last nanosecond of the phase around a time, as far as the data goes."""
    first, last = replay.span
    starts, index = replay.market.phases.start[1:], replay.market.phases.index_at(time)
    return np.append(first, starts).clip(min=first)[index], np.append(starts - 1, last).clip(max=last)[index]


def step_end(replay: Replay, position: Ints) -> Ints:
    """The position at which the step around a position is complete."""
    return replay.steps[count_below(replay.steps, position)]


def step_start(replay: Replay, position: Array) -> Array:
    """The position before the step that led to each position."""
    return replay.steps[np.maximum(count_below(replay.steps, position), 1) - 1]


def starts_stamp(replay: Replay, moment: Moment) -> bool:
    """Whether a moment is the nanosecond before a stamp, which is how "just before that event" is timed."""
    timeline, position = replay.timeline, moment.position
    before_next = position < timeline.size and timeline.clock[position] == moment.time + 1
    return bool(before_next and timeline.time_at(position) < moment.time)


def stamp_of(replay: Replay, moment: Moment) -> int:
    """A moment's time. One just before an event has that event's stamp."""
    return moment.time + 1 if starts_stamp(replay, moment) else moment.time


def last_of_each(values: Array) -> Array:
    """Which entries end a run of equal values."""
    return np.append(values[1:] != values[:-1], True)[: len(values)]


def running_total(values: Array) -> Array:
    """The sum of the first 0, 1, 2, ... values."""
    return np.append(0, np.cumsum(values))
