"""The bars of `day.bars` as they stand at a moment, and the boxes that draw them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis import bars
from tickscope.analysis.tables.bars import bar_clock, bar_number
from tickscope.engine import PlayClock, Replay, duration_of, per_day
from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.frames.time_window import TimeFigure, TimeWindow
from tickscope.views.theme import Json

BAR_SIZES = ("1s", "3s", "5s", "15s", "30s", "1min", "5min", "15min", "30min", "60min")
_MARGIN = 0.15
"""The part of a bar's time on each side of its box."""


class Candles(NamedTuple):
    """A row for each. Prices and sizes are as users count them."""

    start: Array
    end: Array
    open: Array
    high: Array
    low: Array
    close: Array
    volume: Array


class DayBars(NamedTuple):
    """A day's bars of one size, and how each grew."""

    whole: Candles
    first: Array
    """Each bar's first print, and last of all the number of prints."""
    bar: Array
    """For each print, as are the next three: its bar, and that bar's high, low and volume so far."""
    high: Array
    low: Array
    volume: Array

    def after(self, replay: Replay, prints: Array) -> Candles:
        """The bar of each of these prints, as it stood just after that print."""
        whole, bar, close = self.whole, self.bar[prints], replay.instrument.to_currency(replay.tape.price[prints])
        so_far = self.high[prints], self.low[prints], close, self.volume[prints]
        return Candles(whole.start[bar], whole.end[bar], whole.open[bar], *so_far)


@per_day
def day_bars(replay: Replay, size: str) -> DayBars:
    length, table, clock, tape = duration_of(size, "bars"), bars(replay, size), bar_clock(replay), replay.tape
    end = pd.DatetimeIndex(table["time"]).as_unit("ns").asi8
    number = bar_number(clock, end, length)
    start = clock.instant((number - 1) * length + 1) - 1
    prices = {name: table[name].to_numpy(float) for name in ("open", "high", "low", "close")}
    whole = Candles(start, end, **prices, volume=table["volume"].fillna(0).to_numpy(float))
    bar = number.searchsorted(bar_number(clock, tape.time, length))
    first = bar.searchsorted(np.arange(len(end) + 1))
    in_bar, traded = pd.Series(replay.instrument.to_currency(tape.price)).groupby(bar), np.cumsum(tape.qty)
    to_come = replay.instrument.to_size(traded[first[bar + 1] - 1] - traded)
    volume = np.maximum(whole.volume[bar] - to_come, 0)
    return DayBars(whole, first, bar, in_bar.cummax().to_numpy(), in_bar.cummin().to_numpy(), volume)


def bar_size(replay: Replay, bars: str, span: tuple[int, int], most: int = 130) -> str:
    """A `bars=` argument, checked. "auto" is the shortest usual size of which a span holds no more than `most`."""
    if bars != "auto":
        day_bars(replay, bars)
        return str(bars)
    first, last = PlayClock.of(replay).played(np.array(span))
    return next((size for size in BAR_SIZES if last - first <= most * duration_of(size, "bars")), BAR_SIZES[-1])


def candles_in(window: TimeWindow, size: str) -> Candles:
    """The bars in view. If the window ends within one, that one is as it stood then."""
    replay, until = window.replay, window.until
    found = day_bars(replay, size)
    shown = (found.whole.end > window.start) & (found.whole.start < window.end) & np.isfinite(found.whole.close)
    if until is None:
        return Candles(*(values[shown] for values in found.whole))
    known = int(replay.tape.count_at(until.position))
    begun, complete = found.first[:-1] < known, found.first[1:] <= known
    earlier = [values[shown & complete & (begun | (found.whole.end <= until.time))] for values in found.whole]
    forming = found.after(replay, np.full(np.count_nonzero(shown & begun & ~complete), known - 1))
    return Candles(*map(np.concatenate, zip(earlier, forming, strict=True)))


def across(window: TimeWindow, candles: Candles) -> tuple[list[str], ...]:
    """The x of each candle's left edge, middle and right edge."""
    start, end = window.clock.played(candles.start), window.clock.played(candles.end)
    places = (start + (part * (end - start)).astype(np.int64) for part in (_MARGIN, 0.5, 1 - _MARGIN))
    return tuple(window.x(window.clock.time(played)) for played in places)


def outlines(corners: list[tuple[list[str], Array]], chosen: Array, colour: str) -> Json:
    """One trace of a filled shape for each of the `chosen` rows. Each corner has an x and a y for every row."""
    rows, heights = np.flatnonzero(chosen).tolist(), [y.tolist() for _, y in corners]
    return {
        "type": "scatter",
        "x": [value for row in rows for value in (*(x[row] for x, _ in corners), None)],
        "y": [value for row in rows for value in (*(y[row] for y in heights), None)],
        "mode": "lines",
        "line": {"color": colour, "width": 1, "simplify": False},
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
    }


def add_volume(figure: TimeFigure, window: TimeWindow, candles: Candles) -> None:
    """Draw each bar's volume under a figure's prices, in the colour of its rise or fall."""
    if not candles.volume.any():
        return
    fmt, (left, _, right), rose = window.fmt, across(window, candles), rising(candles)
    height = candles.volume * window.replay.instrument.size_scale / fmt.size_divisor
    corners = [(left, 0 * height), (left, height), (right, height), (right, 0 * height)]
    traces = [
        outlines(corners, chosen & (height > 0), theme.faded(colour, 0.7))
        | {"name": fmt.say("volume"), "line": {"width": 0}}
        for chosen, colour in ((rose, fmt.colours.buy), (~rose, fmt.colours.sell))
    ]
    figure.add_strip(traces, 0, float(height.max()), share=0.2)


def rising(candles: Candles) -> Array:
    """Whether each closed above its open. One that closed at its open goes by the bar before, and else counts as up."""
    before = np.append(candles.open[:1], candles.close[:-1])
    return np.asarray(candles.close >= np.where(candles.close == candles.open, before, candles.open))
