"""Event studies: the average path around the rows of a scan."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tickscope.analysis.event_paths import event_paths
from tickscope.batch import outcomes
from tickscope.engine import Length, duration_of
from tickscope.language import COMMA, Message, joined
from tickscope.markets.wording import origin_labels
from tickscope.model import SECOND, Array, Instrument
from tickscope.readers import SymbolDay

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from tickscope.day import Day

MOST_POINTS = 20_000_000
"""Events times offsets. With the usual measures that many take over a gigabyte."""
_ROUND_STEPS = np.array([0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 300]) * SECOND

_NO_COLUMN = Message(
    "An event study needs a column of times, and these rows have no {name}. Name one with at=.",
    "事件研究需要时间列，而这些行没有 {name}。请用 at= 指定。",
)
_NO_EVENTS = Message("There are no rows with a time, so there is nothing to study.", "没有带时间的行，无法做事件研究。")
_UNTIMED = Message(
    "{count:,} {count:row has|rows have} no time, and {count:is|are} left out.", "{count:,} 行没有时间，未计入。"
)
_FAILED = Message(
    "{count:,} {count:day|days} failed, and {count:is|are} left out: see .failed.",
    "{count:,} 个交易日失败，未计入，见 .failed。",
)
_TITLE = Message(
    "Mean around {events:,} {events:event|events} on {days:,} {days:symbol-day|symbol-days}",
    "{events:,} 个事件前后的均值（{days:,} 个证券交易日）",
)
_LABELLED = Message("{title} ({labels})", "{title}（{labels}）")

_TOO_MANY_POINTS = Message(
    "That is {points:,} points, and the limit is {most:,}. Use a longer `every`.",
    "结果将有 {points:,} 个点，超过 {most:,} 个的上限。请加大 `every`。",
)
_BAD_FUNCTION = Message(
    "fn must be a function of a day that returns a table with a `time`, not {fn!r}.",
    "fn 必须是以 day 为参数、返回带 `time` 列表格的函数，不能是 {fn!r}。",
)


@dataclass(frozen=True, eq=False, repr=False)
class EventStudy:
    """What happened around many events. `mean`, `std`, `count` and `quantile` have a row for each offset from them."""

    paths: pd.DataFrame
    """Every event's own path, by `event` (its number in `events`) and `offset`."""
    events: pd.DataFrame
    """The rows that were studied."""
    failed: pd.DataFrame
    """The days that gave no paths, as in a scan."""
    notes: tuple[str, ...]
    """What was left out, and why."""
    _usual: bool
    """Whether the measures are tickscope's own, whose units are known."""
    _instrument: Instrument
    """That of one of the days."""
    _origins: tuple[str, ...]
    """Such as "simulated", if any of the days is."""

    @cached_property
    def mean(self) -> pd.DataFrame:
        """The average path of each measure."""
        return self.paths.groupby("offset").mean()

    @cached_property
    def std(self) -> pd.DataFrame:
        """How far single events lie from the mean. Divide by the root of `count` for the mean's standard error."""
        return self.paths.groupby("offset").std()

    @cached_property
    def count(self) -> pd.DataFrame:
        """How many events have a value. It is lower where a path meets a break or the end of its data."""
        return self.paths.groupby("offset").count()

    def quantile(self, q: float = 0.5) -> pd.DataFrame:
        """The value that this share of the events lies below; by default the median path."""
        return self.paths.groupby("offset").quantile(q)

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Each measure's mean, over a band that holds the middle half of the events, as a Plotly figure."""
        from tickscope.views.results.event_figure import event_figure

        return event_figure(self, palette, theme)

    def _title(self) -> str:
        title = _TITLE(events=len(self.events), days=len(self.events[["symbol", "date"]].drop_duplicates()))
        return _LABELLED(title=title, labels=joined(self._origins, COMMA)) if self._origins else title

    def __repr__(self) -> str:
        by_second = self.mean.set_axis(self.mean.index.total_seconds().rename("seconds"))
        return "\n".join([self._title(), repr(by_second), *self.notes])

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.figure())
        if self.notes:
            print(*self.notes, sep="\n")


def offsets_of(before: Length, after: Length, every: Length | None, events: int) -> tuple[Array, int]:
    """The offsets in nanoseconds, and the step between them: by default a round one that gives sixty or more."""
    back, on = (
        0 if length in ("0s", pd.Timedelta(0)) else duration_of(length, name)
        for name, length in (("before", before), ("after", after))
    )
    usual = _ROUND_STEPS[max(int(np.searchsorted(_ROUND_STEPS, (back + on) / 60, "right")) - 1, 0)]
    step = round(usual) if every is None else duration_of(every, "every")
    if (points := events * (back // step + on // step + 1)) > MOST_POINTS:
        raise ValueError(_TOO_MANY_POINTS(points=points, most=MOST_POINTS))
    return np.arange(-(back // step), on // step + 1) * step, step


def moments_of(rows: pd.DataFrame, at: str | None) -> pd.DataFrame:
    """The `time` of each row that has one, with its `position` if that belongs to the same column, by row number."""
    leading = next((name for name in ("time", "start") if name in rows), None)
    name = at or leading
    if not len(rows) or (name in rows and rows[name].isna().all()):
        raise ValueError(_NO_EVENTS())
    if name not in rows:
        raise ValueError(_NO_COLUMN(name=f"`{name}`" if name else "`time`, `start`"))
    position = rows.get("position" if name == leading else f"{name}_position")
    return pd.DataFrame({"time": rows[name], "position": position}).reset_index(drop=True).dropna(subset="time")


def study_events(
    rows: pd.DataFrame,
    fn: "Callable[[Day], object] | None",
    window: tuple[Length, Length, Length | None],
    at: str | None,
    run: Callable[[dict[SymbolDay, Callable[["Day"], object]]], dict[SymbolDay, outcomes.DayResult]],
) -> EventStudy:
    """`Results.event_study`, which describes the arguments. `run` calls a function on each of some days."""
    if fn is not None and not callable(fn):
        raise TypeError(_BAD_FUNCTION(fn=fn))
    moments = moments_of(rows, at)
    offsets, step = offsets_of(*window, len(moments))
    days = rows[["symbol", "date"]].reset_index(drop=True).loc[moments.index]
    by_day = {
        SymbolDay("" if pd.isna(symbol) else symbol, None if pd.isna(date) else pd.Timestamp(date).date()): group.index
        for (symbol, date), group in days.groupby(["symbol", "date"], dropna=False)
    }
    done = run({day: partial(_day_paths, moments.loc[each], offsets, step, fn) for day, each in by_day.items()})
    failures = {day: result for day, result in done.items() if isinstance(result, outcomes.Failure)}
    tables = [table for day in by_day if isinstance(table := done[day], pd.DataFrame)]
    if not tables:
        raise outcomes.all_failed(failures)
    paths = pd.concat(tables, ignore_index=True)
    studied, paths["event"] = np.unique(paths["event"], return_inverse=True)
    notes = outcomes.notes_of(tables)
    notes += [_UNTIMED(count=len(rows) - len(moments))] if len(moments) < len(rows) else []
    notes += [_FAILED(count=len(failures))] if failures else []
    paths.attrs = {}
    return EventStudy(
        paths=paths.set_index(["event", "offset"]).sort_index(),
        events=rows.iloc[studied].reset_index(drop=True),
        failed=outcomes.failures_table(failures),
        notes=tuple(notes),
        _usual=fn is None,
        _instrument=tables[0].attrs["instrument"],
        _origins=tuple(dict.fromkeys(label for table in tables for label in table.attrs["origins"])),
    )


def _day_paths(
    events: pd.DataFrame, offsets: Array, step: int, fn: "Callable[[Day], object] | None", day: "Day"
) -> pd.DataFrame:
    table = None if fn is None else fn(day)
    if fn is not None and table is None:
        table = pd.DataFrame()  # as in a scan, None means no rows
    paths = event_paths(day.replay, events, offsets, step, table)
    paths.attrs |= {"instrument": day.replay.instrument, "origins": origin_labels(day.replay.feed)}
    return paths
