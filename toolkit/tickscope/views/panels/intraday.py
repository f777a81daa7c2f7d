"""The intraday chart (分时图): the price and the day's average price, about the previous close, over the volume."""

import numpy as np

from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.frames.candle_bars import add_volume, bar_size, candles_in
from tickscope.views.frames.header import average_prices
from tickscope.views.frames.time_window import TimeWindow, legend_entry, whole_span
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json


def figure(window: TimeWindow) -> Json:
    fmt, replay, colours = window.fmt, window.replay, window.fmt.colours
    prints = window.turning_points(window.columns // 2)
    time, price = window.held(replay.tape.price, prints)
    _, average = window.held(average_prices(replay), prints)
    # Without a previous close, changes are measured from the first trade.
    base = replay.instrument.prev_close or (int(replay.tape.price[0]) if window.prints.stop else 0)
    ticks = _ticks(window, base, average[np.isfinite(average)])
    room = (ticks[-1] - ticks[0]) / 14
    low, high = window.currency(np.array([ticks[0] - room, ticks[-1] + room])).tolist()

    def line(name: str, values: Array, colour: str, **look: object) -> Json:
        hover = f"%{{x}}<br>{fmt.say(name)} %{{y:{fmt.price_format}}}<extra></extra>"
        style = {"mode": "lines", "line": {"color": colour, "width": 1.3, "shape": "hv"}, "hovertemplate": hover}
        return {**legend_entry(fmt.say(name), "━", colour), "x": time, "y": window.currency(values), **style, **look}

    levels = [(base, "prev_close" if replay.instrument.prev_close else "day_open", colours.muted)]
    if limits := replay.market.limits:
        levels += [(limits[1], "limit_up", colours.buy), (limits[0], "limit_down", colours.sell)]
    traces = [
        line("last", price, colours.accent, fill="tozeroy", fillcolor=theme.faded(colours.accent, 0.1)),
        line("average", average, colours.warning),
        *(window.level(at, f"{fmt.say(name)} {fmt.price(at)}", colour) for at, name, colour in levels if at),
    ]

    def labels(texts: list[str]) -> Json:
        tints = [colours.buy if at > base else colours.sell if at < base else colours.muted for at in ticks]
        tinted = [f'<span style="color:{tint}">{text}</span>' for tint, text in zip(tints, texts, strict=True)]
        return {"tickvals": window.currency(ticks).tolist(), "ticktext": tinted}

    drawn = window.figure(traces, low, high, **labels([fmt.price(round(at)) for at in ticks.tolist()]))
    add_volume(drawn, window, candles_in(window, bar_size(replay, "auto", (window.start, window.end), most=260)))
    if base > 0:
        beside = {"overlaying": "y", "side": "left", "showgrid": False, "ticklabeloverflow": "allow"}
        percents = labels([fmt.percent(at / base - 1) for at in ticks])
        drawn["layout"]["yaxis3"] = theme.axis(colours, range=[low, high], fixedrange=True, **beside, **percents)
        # Plotly draws an axis only if a trace is on it.
        drawn["data"].append({"type": "scatter", "name": "%", "x": [], "y": [], "yaxis": "y3"})
    return drawn


def _ticks(window: TimeWindow, base: int, average: Array) -> Array:
    """Five prices from the lowest to the highest. Unless the axis is zoomed, the middle one is `base`."""
    (low, high), tick = window.price_range(0, part=0), window.replay.market.tick
    if base and (window.start, window.end) == whole_span(window.replay):
        reach = max(high - base, base - low, int(np.abs(average - base).max(initial=0)), 2 * tick)
        low, high = base - reach, base + reach
    else:
        low = low // tick * tick
        high = low + 4 * tick * max(-((low - high) // (4 * tick)), 1)  # four steps of whole ticks
    return np.linspace(low, high, 5)


PANEL = Panel(
    "intraday",
    ("Intraday", "分时图"),
    over_time=figure,
    shows_prices=True,
    height=3.5,
    order=10,
    fills=lambda replay: len(replay.tape.time) > 0,
    sets=("quote",),
)
