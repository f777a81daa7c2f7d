"""When each row of a user's table happened."""

import datetime as dt
from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.engine import Replay, given_moments, time_of
from tickscope.language import Message
from tickscope.model import DAY, Array, Ints

_NO_TIMES = Message(
    '{what} needs times: as its index, or in a column named "time". For one column of a table, write '
    'table.set_index("time")["column"].',
    '{what} 需要时间：作为索引，或放在名为 "time" 的列中。取表中的一列请写 table.set_index("time")["列名"]。',
)
_ANOTHER_DAY = Message(
    "{what} runs from {first} to {last}, and none of that is on this day, which runs from {start} to {end}.",
    "{what} 的时间为 {first} 至 {last}，均不在本交易日（{start} 至 {end}）内。",
)
_TIME_COLUMNS = ("time", "start", "timestamp", "datetime", "时间")
_NAMING_A_MOMENT = ("position", "symbol", "date")
_NO_TIME = np.iinfo(np.int64).min
"""pandas' NaT as a number."""


class RowTimes(NamedTuple):
    """The moments of a table's rows, ascending. A row is known from its moment on."""

    time: Array
    position: Array
    row: Array
    """Which row of the table each is. Rows without a time, and those of other days, are left out."""

    @classmethod
    def of(cls, replay: Replay, table: pd.Series | pd.DataFrame, what: str) -> "RowTimes":
        """A `position` column makes them exact to the event. `what` names the table in errors."""
        time = instants(replay, times_in(table), what)
        row = _rows_of_the_day(replay, time, what)
        row = row[np.argsort(time[row], kind="stable")]
        columns = [name for name in _NAMING_A_MOMENT if isinstance(table, pd.DataFrame) and name in table]
        if not columns:
            return cls(time[row], replay.position_at(time[row]), row)
        _, position, _ = given_moments(
            replay, table[columns].iloc[row].assign(time=replay.instrument.timestamps(time[row]))
        )
        order = np.lexsort((position, time[row]))
        return cls(time[row[order]], np.maximum.accumulate(position[order]), row[order])

    def known(self, time: Ints, position: Ints) -> Ints:
        """How many rows are known at a moment, or at each of many."""
        return np.minimum(self.time.searchsorted(time, "right"), self.position.searchsorted(position, "right"))


def times_in(table: pd.Series | pd.DataFrame) -> pd.Index:
    """A table's times: its index if that holds timestamps, or else its column of times if it has one."""
    if isinstance(table, pd.DataFrame) and not isinstance(table.index, pd.DatetimeIndex):
        columns = {str(name).lower(): name for name in table.columns}
        for name in _TIME_COLUMNS:
            if name in columns:
                return pd.Index(table[columns[name]])
    return table.index


def instants(replay: Replay, times: pd.Index, what: str) -> Array:
    """Timestamps, times of day, or lengths of time since midnight. Without a zone they are on the exchange's clock."""
    instrument = replay.instrument
    if isinstance(times, pd.TimedeltaIndex):
        times = instrument.timestamp(instrument.midnight).tz_localize(None) + times
    found = np.full(len(times), _NO_TIME)
    if isinstance(times, pd.DatetimeIndex):
        stamps = times.dropna().as_unit("ns").asi8
        found[times.notna()] = stamps if times.tz else instrument.instant(stamps)
        return found
    codes, distinct = times.factorize()
    if not all(isinstance(each, str | dt.time | dt.datetime | np.datetime64) for each in distinct):
        raise TypeError(_NO_TIMES(what=what))
    try:
        return np.array([*(time_of(replay, each) for each in distinct), _NO_TIME], np.int64)[codes]
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from error


def _rows_of_the_day(replay: Replay, time: Array, what: str) -> Array:
    (start, end), instrument = replay.span, replay.instrument
    of_the_day = (time >= min(start, instrument.midnight)) & (time <= max(end, instrument.midnight + DAY - 1))
    if len(stated := time[time != _NO_TIME]) and not of_the_day.any():
        ends = {"first": stated.min(), "last": stated.max(), "start": start, "end": end}
        texts = {name: f"{instrument.timestamp(each):%Y-%m-%d %H:%M}" for name, each in ends.items()}
        raise ValueError(_ANOTHER_DAY(what=what, **texts))
    return np.flatnonzero(of_the_day)
