"""The stretch of a day that the time axis covers, cut into columns, and what every figure over it shares."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from tickscope.engine import Moment, PlayClock, Replay, per_day
from tickscope.model import SECOND, Array, Kind, Phase, flag
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.frames.row_times import RowTimes
from tickscope.views.theme import Json

if TYPE_CHECKING:
    from tickscope.day import Day

_FEW_PRINTS = 300
"""Up to this many trades are drawn one by one, however narrow the panel."""


_Table = TypeVar("_Table", pd.DataFrame, pd.Series)


class TimeFigure(dict[str, Any]):
    """A Plotly figure's `data` and `layout`, on the shared time axis."""

    def add_strip(self, traces: list[Json], low: float, high: float, share: float) -> None:
        """Draw traces along the foot of the figure, in that share of its height, on a hidden axis of their own."""
        layout = self["layout"]
        self["data"] += [trace | {"yaxis": "y2"} for trace in traces]
        layout["yaxis"]["domain"], layout["xaxis"]["anchor"] = [share + 0.03, 1], "y2"
        layout["yaxis2"] = {"domain": [0, share], "range": [low, high], "fixedrange": True, "visible": False}


class TimeWindow:
    """What a panel over time is asked to draw. A user's panel needs only `day` and `rows`."""

    def __init__(
        self,
        fmt: Formatter,
        span: tuple[int, int] | None = None,
        until: Moment | None = None,
        columns: int = 480,
        bars: str = "1min",
    ) -> None:
        """The axis covers `span`, at a resolution of `columns`. Nothing after `until` is read, for any purpose."""
        self.fmt, self.replay, self.columns = fmt, fmt.replay, columns
        self.until, self.bars = until, bars
        self.other_prices: list[int] = []
        """Prices that a price axis must also hold."""
        self.clock = PlayClock.of(self.replay)
        span = span or whole_span(self.replay)
        self.start: int = span[0]
        self.end: int = span[1]
        self.stop = self.end if until is None else min(self.end, until.time)
        """The last time that is drawn."""
        self.position = int(self.replay.position_at(self.stop))
        """The last position that is drawn."""
        if until is not None and until.time <= self.end:
            self.position = until.position
        tape = self.replay.tape
        count = int(tape.count_at(self.position))
        self.prints = slice(min(int(np.searchsorted(tape.time, self.start)), count), count)
        """The trades of the tape that are drawn."""

    @property
    def day(self) -> "Day":
        """The day that is drawn."""
        return day_of(self.replay)

    def rows(self, table: _Table) -> _Table:
        """The rows of a table with times that are in view. In teaching mode, none that comes after the cursor."""
        at = RowTimes.of(self.replay, table, "The table")
        return table.iloc[at.row[at.time.searchsorted(self.start) : at.known(self.stop, self.position)]]

    def edges(self, columns: int) -> Array:
        """Times that cut the axis into columns of equal width, as far as anything is drawn."""
        first, last = self.clock.played(np.array([self.start, self.end]))
        edges = self.clock.time(np.linspace(first, last, columns + 1).astype(np.int64))
        return np.unique(np.append(edges[edges < self.stop], max(self.stop, self.start)))

    def column_starts(self, time: Array, columns: int, few: int) -> Array:
        """Where each column starts among ascending times in view. If they are no more than `few`, each has its own."""
        if len(time) <= few:
            return np.arange(len(time))
        starts = np.unique(np.append(0, np.searchsorted(time, self.edges(columns))))
        return starts[starts < len(time)]

    def groups(self, columns: int) -> Array:
        """Where each column's trades start, counted from the first in view. If they are few, each is a group."""
        return self.column_starts(self.replay.tape.time[self.prints], columns, max(2 * columns, _FEW_PRINTS))

    def extremes(self, time: Array, values: Array, columns: int | None = None) -> Array:
        """Which of the points in view to draw: each column's first, lowest, highest and last, so no spike is lost.

        A NaN is among them only if its column has no number.
        """
        columns = columns or self.columns
        starts = self.column_starts(time, columns, max(4 * columns, _FEW_PRINTS))
        if len(starts) == len(time):
            return starts
        numbers = np.flatnonzero(~np.isnan(values))
        values, bounds = values[numbers], numbers.searchsorted(np.append(starts, len(time)))
        kept = [
            (first, first + values[first:stop].argmin(), first + values[first:stop].argmax(), stop - 1)
            for first, stop in pairwise(bounds.tolist())
            if first < stop
        ]
        return np.union1d(numbers[np.array(kept, np.int64).ravel()], starts[np.diff(bounds) == 0])

    def turning_points(self, columns: int) -> Array:
        """The same for the trades of the tape."""
        tape = self.replay.tape
        return self.prints.start + self.extremes(tape.time[self.prints], tape.price[self.prints], columns)

    def held(self, values: Array, prints: Array, before: int | None = None) -> tuple[list[str], Array]:
        """The x and y of a stepped line through a column of the tape at some trades, from the axis's start to `stop`.

        `before` is its height before the day's first trade; without one, it starts at that trade.
        """
        times, heights = self.replay.tape.time[prints], values[prints]
        earlier = int(values[self.prints.start - 1]) if self.prints.start else before
        if earlier is not None and self.stop >= self.start:
            times, heights = np.append(self.start, times), np.append(earlier, heights)
        if len(times):
            times, heights = np.append(times, self.stop), np.append(heights, heights[-1])
        return self.x(times), heights

    def x(self, times: Array | list[int]) -> list[str]:
        """Times for the axis. Plotly drops points inside a break, so those move to its end."""
        return theme.axis_times(self.replay, self.clock.time(self.clock.played(np.asarray(times, np.int64))))

    def currency(self, prices: Array | list[int]) -> Array:
        return self.replay.instrument.to_currency(np.asarray(prices))

    @cached_property
    def traded_range(self) -> tuple[int, int] | None:
        """The lowest and highest last price in force."""
        prices = self.replay.tape.price[max(self.prints.start - 1, 0) : self.prints.stop]
        return (int(prices.min()), int(prices.max())) if len(prices) else None

    def price_range(self, ticks: int, also: Iterable[int] = (), part: float = 0.1) -> tuple[int, int]:
        """A price axis for what traded, and for these prices. Around them is that `part`, or at least so many ticks."""
        prices = [*(self.traded_range or ()), *also, *self.other_prices] or [self.replay.instrument.prev_close or 0]
        return padded(min(prices), max(prices), self.replay.market.tick, ticks, part)

    def level(self, price: int, name: str, colour: str) -> Json:
        """A dotted line across the figure."""
        line = {"mode": "lines", "line": {"color": colour, "width": 1, "dash": "dot"}, "hoverinfo": "skip"}
        points = {"x": self.x([self.start, self.end]), "y": self.currency([price, price])}
        return legend_entry(name, "┄", colour) | points | line

    def figure(self, traces: list[Json], low: float, high: float, **yaxis: object) -> TimeFigure:
        """A figure of these traces, over any degraded spans, whose y axis runs from `low` to `high`."""
        colours = self.fmt.colours
        xaxis = theme.axis(colours, **theme.time_axis(self.replay, self.start, self.end), tickangle=0)
        layout = theme.layout(colours, xaxis=xaxis, yaxis=theme.axis(colours, range=[low, high], **yaxis))
        drawn = [trace for trace in [self._degraded(low, high), *traces] if len(trace["x"])]
        return TimeFigure(data=drawn, layout=layout)

    def _degraded(self, low: float, high: float) -> Json:
        """Hatching over each column in which the book may be wrong."""
        edges, colour = self.edges(self.columns), self.fmt.colours.warning
        positions = np.minimum(self.replay.timeline.position_at(edges), self.position)
        degraded = self.replay.trust.degraded.overlaps(positions[:-1], positions[1:])
        flips = np.diff(degraded.astype(int), prepend=0, append=0)
        spans = list(zip(self.x(edges[flips > 0]), self.x(edges[flips < 0]), strict=True))
        hatching = {"shape": "/", "fgcolor": colour, "fgopacity": 0.5, "size": 6, "solidity": 0.15}
        return {
            **legend_entry(self.fmt.say("degraded"), "▨", colour),
            "x": [x for start, end in spans for x in (start, start, end, end, None)],
            "y": [low, high, high, low, None] * len(spans),
            "mode": "none",
            "fill": "toself",
            "fillpattern": {**hatching, "bgcolor": theme.faded(colour, 0.18)},
            "hoverinfo": "skip",
        }


@per_day
def whole_span(replay: Replay) -> tuple[int, int]:
    """The times that a player covers: the day, with a little room if all of it has one stamp.

    A file may open with the orders left from the last session, hours before anything happens. That wait is left out.
    """
    (start, end), events = replay.span, replay.events
    if events.size and replay.market.phases.at(start) in (Phase.PRE_OPEN, Phase.CLOSED):
        first_new = int(np.argmin(events.has(flag.RESTING) | events.of(Kind.CLEAR)))
        if first_new:
            start = int(replay.timeline.time_at(replay.timeline.position_after(first_new)))
    return start, end if end > start else end + SECOND


def legend_entry(name: str, glyph: str, colour: str) -> Json:
    """The start of a trace that has an entry in the player's legend. The name stays text, there and in Plotly."""
    return {"type": "scatter", "name": theme.plain(name), "meta": {"label": name, "glyph": glyph, "colour": colour}}


def day_of(replay: Replay) -> "Day":
    """A replay as users know it, for their own panels. This is the one place where a view imports the facade."""
    from tickscope.day import Day

    day = Day.__new__(Day)
    day.replay = replay
    return day


def padded(low: int, high: int, tick: int, ticks: int, part: float = 0.1) -> tuple[int, int]:
    """A range of prices with room around it: that `part` of it, or at least so many ticks."""
    room = max(int((high - low) * part) // tick, ticks) * tick
    return low - room, high + room
