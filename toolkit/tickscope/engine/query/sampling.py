"""The moments at which a table has its rows: a grid of times, every step, or the user's own."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from tickscope.engine.query.moments import (
    Length,
    Time,
    When,
    agrees,
    duration_of,
    moment_of,
    refuse_other_day,
    row_field,
    time_of,
)
from tickscope.engine.query.play_clock import MOST_SAMPLES, PlayClock, refuse_too_many
from tickscope.engine.replay import Replay
from tickscope.language import Message
from tickscope.model import MISSING, Array
from tickscope.model.columns import count_below

Whens: TypeAlias = When | Iterable[When]
"""Many moments: a table with a `time` or `start`, a column or list of times or rows, or just one."""

_NO_TIME_COLUMN = Message(
    "These rows have no `time` or `start` column, and no index of times. Their columns are {columns}.",
    "这些行既没有 `time` 或 `start` 列，索引也不是时间。现有的列：{columns}。",
)
_NO_TIME = Message(
    "Row {label} has no time. Leave such rows out, as dropna() does.",
    "第 {label} 行没有时间。请先用 dropna() 去掉这些行。",
)
_BACKWARDS = Message("start ({start}) is after end ({end}).", "start（{start}）晚于 end（{end}）。")

_BEFORE_WHAT = Message(
    "before=True needs the moments that it is before: pass at=.", "before=True 需要指明是哪些时刻之前：请传入 at=。"
)


class Moments(NamedTuple):
    """A table's moments, in the order in which they happened."""

    time: Array
    position: Array
    since: int
    """The time at which a row before the first would stand."""
    labels: pd.Index | None = None
    """The index of the user's own rows."""
    rank: Array | None = None
    """For each of the user's rows, which of these moments it is."""

    def arranged(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with a row for each of these moments, in the user's order and on their index."""
        if self.rank is None:
            return table
        in_order = bool((np.diff(self.rank) > 0).all())
        return (table if in_order else table.take(self.rank)).set_axis(self.labels)


def sample_moments(
    replay: Replay,
    every: Length | None = None,
    at: Whens | None = None,
    before: bool = False,
    start: When | None = None,
    end: When | None = None,
    most_rows: int = MOST_SAMPLES,
) -> Moments:
    """The moments from `start` to `end`, both included: each of `at`, or else one for each `every`.

    `every=None` gives one after each step, and "event" one after each event. No row shows anything that came after it.
    """
    timeline, (first, last) = replay.timeline, _bounds(replay, start, end)
    since = max(first, int(timeline.time_at(0))) - 1
    if at is not None:
        time, position, labels = given_moments(replay, at, before)
        kept = (first <= time) & (time <= last)
        time, position = time[kept], position[kept]
        refuse_too_many(len(time), most_rows)
        order = np.lexsort((time, position))
        return Moments(time[order], position[order], since, labels[kept], np.argsort(order, kind="stable"))
    if before:
        raise ValueError(_BEFORE_WHAT())
    if every is not None and every != "event":
        length = duration_of(every, "every")
        time = PlayClock.of(replay).grid(length, most_rows, first, last)
        return Moments(time, replay.position_at(time), int(time[0]) - length if len(time) else since)
    position = replay.steps[1:] if every is None else np.arange(1, timeline.size + 1)
    time = timeline.clock[position - 1]
    inside = slice(np.searchsorted(time, first), np.searchsorted(time, last, "right"))
    refuse_too_many(len(time[inside]), most_rows)
    return Moments(time[inside], position[inside].copy(), since)


def _bounds(replay: Replay, start: When | None, end: When | None) -> tuple[int, int]:
    first = -(2**62) if start is None else moment_of(replay, start).time
    last = 2**62 if end is None else moment_of(replay, end).time
    if first > last:
        raise ValueError(_BACKWARDS(start=replay.instrument.clock_text(first), end=replay.instrument.clock_text(last)))
    return first, last


def given_moments(replay: Replay, at: Whens, before: bool = False) -> tuple[Array, Array, pd.Index]:
    """The time, position and label of each of `at`, as `moment_of` would find them one by one.

    `before` a time is before all that has its stamp, and `before` an event is before its whole step. So the book before
    a trade is the one that its aggressor met.
    """
    rows, timeline = as_table(at), replay.timeline
    time = instants(replay, time_column(rows))
    stated = np.full(len(rows), MISSING)
    if "position" in rows and pd.api.types.is_numeric_dtype(rows["position"]):
        stated = rows["position"].fillna(MISSING).to_numpy(np.int64, copy=True)
    exact = agrees(replay, stated, time)
    if before:
        own = np.flatnonzero(exact & (timeline.time_at(np.where(exact, stated, 0)) >= time))
        stated[own] = replay.steps[np.maximum(count_below(replay.steps, stated[own]), 1) - 1]
    stated[~exact] = replay.position_at(time[~exact] - int(before))
    for column in rows.columns.intersection(["symbol", "date"]):
        for value in rows[column].dropna().unique():
            refuse_other_day(replay.instrument, **{column: value})
    return time, stated, rows.index


def as_table(at: Whens) -> pd.DataFrame:
    """Moments in any of their forms as rows."""
    if isinstance(at, pd.DataFrame):
        return at
    if isinstance(at, pd.Series) and (at.dtype != object or not _is_row(at)):
        by_index = isinstance(at.index, pd.DatetimeIndex) and pd.api.types.is_numeric_dtype(at)
        return pd.DataFrame(index=at.index) if by_index else at.to_frame("time")
    if isinstance(at, pd.Index | np.ndarray):
        return pd.DataFrame({"time": at}, at if isinstance(at, pd.Index) else None)
    if isinstance(at, Mapping) and not _is_row(at):
        return pd.DataFrame(at)
    several = isinstance(at, Iterable) and not isinstance(at, Time) and not _is_row(at)
    each = list(at) if several and isinstance(at, Iterable) else [at]
    return pd.DataFrame([_fields(when) for when in each] or {"time": []})


def _is_row(value: object) -> bool:
    return not isinstance(value, Time) and any(row_field(value, name) is not None for name in ("time", "start"))


def _fields(when: object) -> dict[str, object]:
    if not _is_row(when):
        return {"time": when}
    fields = {name: row_field(when, name) for name in ("time", "position", "symbol", "date")}
    return fields | {"time": fields["time"] or row_field(when, "start")}


def time_column(rows: pd.DataFrame) -> pd.Series:
    """When each row happened: its `time`, its `start`, or its label in an index of times."""
    for name in ("time", "start"):
        if name in rows:
            return rows[name]
    if isinstance(rows.index, pd.DatetimeIndex) or rows.index.name in ("time", "start") or not len(rows):
        return rows.index.to_series()
    raise ValueError(_NO_TIME_COLUMN(columns=list(rows.columns)))


def instants(replay: Replay, times: pd.Series) -> Array:
    """`time_of` for a whole column."""
    if times.hasnans:
        raise ValueError(_NO_TIME(label=times.index[times.isna()][0]))
    if times.dtype.kind != "M" or times.empty:
        codes, distinct = pd.factorize(times)
        return np.array([time_of(replay, when) for when in distinct], np.int64)[codes]
    stamps = pd.DatetimeIndex(times)
    for extreme in (stamps.min(), stamps.max()):
        time_of(replay, extreme)  # refuses another date
    given = stamps.as_unit("ns").asi8
    return given.copy() if stamps.tz else replay.instrument.instant(given)
