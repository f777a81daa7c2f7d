"""Candles (K线): the bars of `day.bars`, with the one at the cursor as it stands then."""

import numpy as np

from tickscope.model import Array
from tickscope.views.frames.candle_bars import Candles, across, add_volume, candles_in, day_bars, outlines, rising
from tickscope.views.frames.columns import Coded, FrameColumn, coded
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.time_window import TimeWindow, legend_entry
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json

_PRICES = ("open", "high", "low", "close")


def figure(window: TimeWindow) -> Json:
    fmt, instrument, candles = window.fmt, window.replay.instrument, candles_in(window, window.bars)
    together = max(-(-len(candles.end) // (2 * window.columns)), 1)  # rounded up
    candles = _merged(candles, together)
    left, middle, right = across(window, candles)
    top, bottom = np.maximum(candles.open, candles.close), np.minimum(candles.open, candles.close)
    # Once around the body, with a trip up each wick and back.
    corners = [(left, top), (middle, top), (middle, candles.high), (middle, top), (right, top), (right, bottom)]
    corners += [(middle, bottom), (middle, candles.low), (middle, bottom), (left, bottom)]
    traces = [
        outlines(corners, chosen, colour) | {"name": fmt.say(name)}
        for name, chosen, colour in (
            ("rising_bars", rising(candles), fmt.colours.buy),
            ("falling_bars", ~rising(candles), fmt.colours.sell),
        )
    ]
    traces.append(_tooltips(window, candles, middle))
    if together > 1:
        traces[-1] |= legend_entry(fmt.say("bars_merged", count=together), "", fmt.colours.muted)
    extremes = [candles.low.min(), candles.high.max()] if len(middle) else []
    low, high = window.price_range(2, list(map(instrument.to_units, extremes)))
    drawn = window.figure(traces, *window.currency([low, high]).tolist(), tickformat=fmt.price_format)
    add_volume(drawn, window, candles)
    drawn["layout"]["meta"] = {"bars": window.bars}
    return drawn


def forming(batch: FrameBatch) -> FrameColumn:
    """The bar of each moment's last trade as it stands: `t` at its ends, its prices and volume. None before any."""
    candles, which = _standing(batch)
    volume = candles.volume * batch.replay.instrument.size_scale / batch.fmt.size_divisor
    columns = candles._replace(
        start=candles.start - batch.fmt.origin, end=candles.end - batch.fmt.origin, volume=volume
    )
    return Coded([None, *zip(*(values.tolist() for values in columns), strict=True)], which)


def readout(batch: FrameBatch) -> dict[str, FrameColumn]:
    fmt, instrument, (candles, which) = batch.fmt, batch.replay.instrument, _standing(batch)

    def at_moments(values: Array, scale: int) -> Array:
        return np.append(0, np.rint(values * scale).astype(np.int64))[which]

    texts: dict[str, FrameColumn] = {
        fmt.say(f"bar_{name}"): coded(fmt.price, at_moments(values, instrument.price_scale), where=which > 0)
        for name, values in zip(_PRICES, candles[2:6], strict=True)
    }
    volume = coded(fmt.size, at_moments(candles.volume, instrument.size_scale), where=which > 0)
    return texts | {fmt.say("bar_volume"): volume}


def _standing(batch: FrameBatch) -> tuple[Candles, Array]:
    """The distinct states of the forming bar, and each moment's among them: counted from 1, and 0 before any trade."""
    counts = np.unique(batch.prints[batch.prints > 0])
    candles = day_bars(batch.replay, batch.bars).after(batch.replay, counts - 1)
    return candles, counts.searchsorted(batch.prints, "right")


def _merged(candles: Candles, together: int) -> Candles:
    """So many neighbours as one, where they would be thinner than a pixel."""
    first = np.arange(0, len(candles.end), together)
    last = np.minimum(first + together, len(candles.end)) - 1
    high, low = np.maximum.reduceat(candles.high, first), np.minimum.reduceat(candles.low, first)
    volume = np.add.reduceat(candles.volume, first)
    return Candles(candles.start[first], candles.end[last], candles.open[first], high, low, candles.close[last], volume)


def _tooltips(window: TimeWindow, candles: Candles, middle: list[str]) -> Json:
    fmt, instrument = window.fmt, window.replay.instrument
    lines = [f"{fmt.say(f'bar_{name}')} %{{customdata[{k}]:{fmt.price_format}}}" for k, name in enumerate(_PRICES)]
    volume = candles.volume * instrument.size_scale / fmt.size_divisor
    return {
        "type": "scatter",
        "name": fmt.choose(PANEL.title),
        "x": middle,
        "y": (candles.open + candles.close) / 2,
        "text": [instrument.clock_text(end).removesuffix(".000") for end in candles.end.tolist()],
        "customdata": np.column_stack([*candles[2:6], volume]).tolist(),
        "mode": "markers",
        "marker": {"opacity": 0, "size": 1},
        "hovertemplate": "<br>".join(["%{text}", *lines, f"%{{customdata[4]:,}} {fmt.unit}<extra></extra>"]),
    }


PANEL = Panel(
    "candles",
    ("Candles", "K线"),
    over_time=figure,
    readout=readout,
    frames=forming,
    painter="candles",
    shows_prices=True,
    height=3,
    order=20,
    fills=lambda replay: len(replay.tape.time) > 0,
    sets=("quote",),
)
