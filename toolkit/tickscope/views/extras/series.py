"""Users' series as stepped lines: each value holds until the next."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from tickscope.engine import Replay, per_day
from tickscope.language import Message, Text
from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.formatter import number_text
from tickscope.views.frames.columns import FrameColumn, coded
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.row_times import RowTimes
from tickscope.views.frames.time_window import TimeWindow, day_of, legend_entry
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json
from tickscope.views.wording import Wording

OneSeries: TypeAlias = str | pd.Series | pd.DataFrame
GivenSeries: TypeAlias = OneSeries | Mapping[str, OneSeries] | Iterable[OneSeries]
"""A column of `day.metrics` by name, a Series or a table with times; a list of those; or a dict of them by label."""

MOST_LINES = 12
_HORIZON = pd.Timedelta("5min")
"""How far ahead the one metric that does so looks."""

_NOT_A_SERIES = Message(
    "{what} must be a pandas Series or DataFrame with times, or the name of a metric, not a {kind}.",
    "{what} 应为带时间的 pandas Series 或 DataFrame，或指标名称，而不是 {kind}。",
)
_NO_NUMBERS = Message(
    "{what} holds no numbers to draw. Text goes in marks=.", "{what} 没有可绘制的数值。文字请放在 marks= 中。"
)
_TOO_MANY = Message(
    "That is {count} lines, and the limit is {most}. Choose some of the columns.",
    "共 {count} 条线，上限为 {most} 条。请选择其中几列。",
)


class Line(NamedTuple):
    label: Text
    at: RowTimes
    value: Array
    """NaN leaves a gap."""
    text: Callable[[float], str] = number_text
    faint: bool = False
    """Whether it is one of a crowd, with no colour or read-out of its own."""

    def points(self, window: TimeWindow) -> tuple[Array, Array]:
        """The times and values in view, thinned to each column's extremes, from the axis's start to its `stop`."""
        stop = int(self.at.known(window.stop, window.position))
        first = min(int(self.at.time.searchsorted(window.start)), stop)
        rows = first + window.extremes(self.at.time[first:stop], self.value[first:stop])
        time, value = self.at.time[rows], self.value[rows]
        if first and window.stop >= window.start and not (len(time) and time[0] == window.start):
            time, value = np.append(window.start, time), np.append(self.value[first - 1], value)
        if len(time) and time[-1] < window.stop:
            time, value = np.append(time, window.stop), np.append(value, self.value[stop - 1])
        # Plotly ends a line at its last number, and a value holds until the gap begins.
        gaps = np.flatnonzero(np.isnan(value[1:]) & ~np.isnan(value[:-1])) + 1
        return np.insert(time, gaps, time[gaps]), np.insert(value, gaps, value[gaps - 1])

    def trace(self, window: TimeWindow, colour: str, number_format: str = ",.8~g") -> Json:
        time, value = self.points(window)
        colour = theme.faded(window.fmt.colours.muted, 0.45) if self.faint else colour
        trace = legend_entry(window.fmt.choose(self.label), "━", colour) | {
            "x": window.x(time),
            "y": value,
            "mode": "lines",
        }
        if self.faint:
            del trace["meta"]
        line = {"color": colour, "width": 1 if self.faint else 1.3, "shape": "hv"}
        return trace | {
            "line": line,
            "hovertemplate": f"%{{x}}<br>{trace['name']} %{{y:{number_format}}}<extra></extra>",
        }

    def readout(self, batch: FrameBatch) -> FrameColumn:
        """The value at each moment, as text."""
        known = self.at.known(batch.time, batch.position)
        return coded(lambda count: self.text(float(self.value[count - 1])) if count else "–", known)


class LineChart(NamedTuple):
    """Lines that share a panel."""

    name: str
    title: str | Wording
    lines: tuple[Line, ...]
    in_percent: bool = False

    def panel(self) -> Panel:
        height = 2.5 if self.in_percent else 1.3
        return Panel(self.name, self.title, over_time=self._figure, readout=self._readout, height=height)

    def _figure(self, window: TimeWindow) -> Json:
        colours = window.fmt.colours
        hover, ticks = ("+.2%", {"tickformat": "+.2~%"}) if self.in_percent else (",.8~g", {})
        palette = cycle(colours.lines)
        traces = [line.trace(window, "" if line.faint else next(palette), hover) for line in self.lines]
        low, high = value_range(traces) or (0, 0)
        room = (high - low) / 12 or abs(high) / 100 or 1
        zero = {"zeroline": True, "zerolinecolor": theme.faded(colours.muted, 0.5)}
        return window.figure(traces, low - room, high + room, nticks=5, **zero, **ticks)

    def _readout(self, batch: FrameBatch) -> dict[str, FrameColumn]:
        return {batch.fmt.choose(line.label): line.readout(batch) for line in self.lines if not line.faint}


def value_range(traces: Iterable[Json]) -> tuple[float, float] | None:
    values = np.concatenate([[], *(trace["y"] for trace in traces)])
    return None if np.isnan(values).all() else (float(np.nanmin(values)), float(np.nanmax(values)))


def distinctly_labelled(lines: Iterable[Line]) -> tuple[Line, ...]:
    """A legend tells lines apart by their labels, so one that repeats gets a number."""
    seen: Counter[Text] = Counter()
    found = []
    for line in lines:
        seen[line.label] += 1
        found.append(line if seen[line.label] == 1 else line._replace(label=f"{line.label} ({seen[line.label]})"))
    return tuple(found)


def charts_of(replay: Replay, given: GivenSeries) -> tuple[LineChart, ...]:
    """A chart for each label. A table under a label shares one chart; without a label, each column has its own."""
    if isinstance(given, Mapping):
        groups = [(str(label), _lines(replay, each, str(label))) for label, each in given.items()]
    else:
        listed = given if isinstance(given, list | tuple | set) else [given]
        groups = [(str(line.label), [line]) for each in listed for line in _lines(replay, each, None)]
    if (count := sum(len(lines) for _, lines in groups)) > MOST_LINES:
        raise ValueError(_TOO_MANY(count=count, most=MOST_LINES))
    return tuple(
        LineChart(f"series-{k}", label, distinctly_labelled(lines)) for k, (label, lines) in enumerate(groups, 1)
    )


def _lines(replay: Replay, given: object, label: str | None) -> list[Line]:
    what = "series" if label is None else f"The series {label!r}"
    if isinstance(given, str):
        given = _metric(replay, given)
    if isinstance(given, pd.Series):
        at = RowTimes.of(replay, given, what)
        columns = given.to_frame("series" if given.name is None else str(given.name)).infer_objects()
    elif isinstance(given, pd.DataFrame):
        at, columns = RowTimes.of(replay, given, what), given.drop(columns="degraded", errors="ignore")
        # In a day's tables that column names the moment. In a user's it may be a holding, and is then drawn.
        if "position" in given and 2 * given["position"].iloc[at.row].eq(at.position).sum() >= len(at.row):
            columns = columns.drop(columns="position")
    else:
        raise TypeError(_NOT_A_SERIES(what=what, kind=type(given).__name__))
    numbers = [(str(name), column) for name, column in columns.items() if column.dtype.kind in "iufb" or columns.empty]
    if not numbers:
        raise ValueError(_NO_NUMBERS(what=what))
    if len(numbers) > MOST_LINES:
        raise ValueError(_TOO_MANY(count=len(numbers), most=MOST_LINES))
    lines = []
    for name, column in numbers:
        value = column.to_numpy(float, na_value=np.nan)[at.row]
        value[np.isinf(value)] = np.nan
        lines.append(Line(label if label is not None and len(numbers) == 1 else name, at, value))
    return lines


def _metric(replay: Replay, name: str) -> pd.Series:
    table = _metrics(replay)
    values = table[theme.one_of("A metric's name", name, table.columns.tolist())]
    # It is drawn when it becomes known, so that it gives no future away.
    return values.set_axis(values.index + _HORIZON) if name == "realised_spread" else values


@per_day
def _metrics(replay: Replay) -> pd.DataFrame:
    return day_of(replay).metrics(horizon=_HORIZON).set_index("time").drop(columns=["position", "degraded"])
