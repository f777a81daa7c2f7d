"""From the ways in which users name a moment to an exact one."""

import datetime as dt
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tickscope.engine.replay import Replay
from tickscope.model import DAY

When = Any
"""A time of day such as "10:31:05.120", a timestamp, a `Book`, or a row of any of a day's tables."""

_TIME_OF_DAY = re.compile(r"\s*([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?\s*")


class Moment(NamedTuple):
    time: int
    position: int


def moment_of(replay: Replay, when: When) -> Moment:
    """A row with a `position` is exact to the event. A time gives the state after all events stamped up to it."""
    if isinstance(when, Moment):
        return when
    if isinstance(when, pd.DataFrame):
        if len(when) != 1:
            raise ValueError(f"A moment is one row of a table, not {len(when)}. Choose one with .iloc[0].")
        when = when.iloc[0]
    if not isinstance(when, str | dt.datetime | dt.time | np.datetime64):
        time = next((value for name in ("time", "start") if (value := _field(when, name)) is not None), None)
        if time is None:
            raise TypeError(f'A moment is a time such as "10:31:05.120", a timestamp or a table row, not {when!r}.')
        position, time = _field(when, "position"), time_of(replay, time)
        if position is not None and 0 <= position <= replay.timeline.size:
            return moment_at(replay, int(position), time)
    else:
        time = time_of(replay, when)
    return Moment(time, int(replay.position_at(time)))


def moment_at(replay: Replay, position: int, near: int | None = None) -> Moment:
    """The moment at a position: when it began, or the time closest to `near` at which it held."""
    timeline = replay.timeline
    time = int(timeline.time_at(position))
    if near is not None and (near > time or position == 0):
        time = min(near, max(time, int(timeline.clock[position]) - 1)) if position < timeline.size else near
    return Moment(time, position)


def _field(row: Any, name: str) -> Any:
    value = row.get(name) if isinstance(row, pd.Series | dict) else getattr(row, name, None)
    return None if value is None or pd.isna(value) else value


def time_of(replay: Replay, when: Any) -> int:
    """Wall-clock nanoseconds. A time of day in a session that runs past midnight falls on the date that has it."""
    text = when.isoformat() if isinstance(when, dt.time) else when
    if isinstance(text, str) and (match := _TIME_OF_DAY.fullmatch(text)):
        hours, minutes, seconds, fraction = match.groups("0")
        of_day = (int(hours) * 3600 + int(minutes) * 60 + int(seconds)) * 10**9 + int(fraction.ljust(9, "0"))
        first, last = replay.span
        return min(
            (date * DAY + of_day for date in range(first // DAY, last // DAY + 1)),
            key=lambda time: max(first - time, time - last, 0),
        )
    problem = f'{when!r} is not a time. Write it as "10:31:05.120" or "2023-02-01 10:31:05.120".'
    if pd.isna(text) or (isinstance(text, str) and not re.search(r"\d{4}.*\d:\d", text)):
        raise ValueError(problem)
    try:
        stamp = pd.Timestamp(text)
        return int(
            (stamp.tz_convert(replay.instrument.zone).tz_localize(None) if stamp.tz else stamp).as_unit("ns").value
        )
    except (ValueError, AttributeError) as error:
        raise ValueError(problem) from error


def duration_of(length: Any, name: str) -> int:
    """Nanoseconds in a positive length of time such as "3s"; `name` is the parameter that gave it."""
    problem = f'{name} must be a positive length of time such as "3s" or "1min", not {length!r}.'
    if not isinstance(length, str | dt.timedelta | np.timedelta64) or str(length).strip().isdigit():
        raise ValueError(problem)
    try:
        nanoseconds = int(pd.Timedelta(length).value)
    except ValueError as error:
        raise ValueError(problem) from error
    if nanoseconds <= 0:
        raise ValueError(problem)
    return nanoseconds
