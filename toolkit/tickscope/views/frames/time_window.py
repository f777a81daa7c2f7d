"""The stretch of a day that the time axis covers, cut into columns, and what every figure over it shares."""

from functools import cached_property

import numpy as np

from tickscope.engine import Moment, PlayClock, Replay, per_day
from tickscope.model import SECOND, Array, Kind, Phase, flag
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.theme import Json

_FEW_PRINTS = 300
"""Up to this many trades are drawn one by one, however narrow the panel."""


class TimeWindow:
    def __init__(
        self, fmt: Formatter, span: tuple[int, int] | None = None, until: Moment | None = None, columns: int = 480
    ) -> None:
        """The axis covers `span`, at a resolution of `columns`. Nothing after `until` is read, for any purpose."""
        self.fmt, self.replay, self.columns = fmt, fmt.replay, columns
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

    def edges(self, columns: int) -> Array:
        """Times that cut the axis into columns of equal width, as far as anything is drawn."""
        first, last = self.clock.played(np.array([self.start, self.end]))
        edges = self.clock.time(np.linspace(first, last, columns + 1).astype(np.int64))
        return np.unique(np.append(edges[edges < self.stop], max(self.stop, self.start)))

    def groups(self, columns: int) -> Array:
        """Where each column's trades start, counted from the first in view. If they are few, each is a group."""
        time = self.replay.tape.time[self.prints]
        if len(time) <= max(2 * columns, _FEW_PRINTS):
            return np.arange(len(time))
        starts = np.unique(np.append(0, np.searchsorted(time, self.edges(columns))))
        return starts[starts < len(time)]

    def turning_points(self, columns: int) -> Array:
        """Each column's first, lowest, highest and last print: enough for a line that loses no spike."""
        price, kept = self.replay.tape.price[self.prints], self.groups(columns)
        if len(kept) < len(price):
            parts = zip(kept.tolist(), np.split(price, kept[1:]), strict=True)
            kept = np.unique([(at, at + part.argmin(), at + part.argmax(), at + len(part) - 1) for at, part in parts])
        return kept + self.prints.start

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

    def figure(self, traces: list[Json], low: float, high: float, **yaxis: object) -> Json:
        """A figure of these traces, over any degraded spans, whose y axis runs from `low` to `high`."""
        colours = self.fmt.colours
        xaxis = theme.axis(colours, **theme.time_axis(self.replay, self.start, self.end), tickangle=0)
        layout = theme.layout(colours, xaxis=xaxis, yaxis=theme.axis(colours, range=[low, high], **yaxis))
        return {"data": [trace for trace in [self._degraded(low, high), *traces] if len(trace["x"])], "layout": layout}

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
    """The start of a trace that has an entry in the player's legend."""
    return {"type": "scatter", "name": name, "meta": {"glyph": glyph, "colour": colour}}


def padded(low: int, high: int, tick: int, ticks: int) -> tuple[int, int]:
    """A range of prices with room around it: at least so many ticks."""
    room = max((high - low) // 10 // tick, ticks) * tick
    return low - room, high + room
