"""The tape over time: the last price, and trades by aggressor, summed to the resolution of the axis."""

import numpy as np

from tickscope.engine import aggressor_inferred
from tickscope.model import MISSING
from tickscope.views import theme
from tickscope.views.frames.time_window import TimeWindow, legend_entry
from tickscope.views.panels.panel import Panel, always
from tickscope.views.theme import Json

_TRIANGLES = (("triangle-up", "▲"), ("triangle-down", "▼"), ("circle-open", "○"))
_FLOW_HEIGHT = 0.25


def figure(window: TimeWindow) -> Json:
    close = window.replay.instrument.prev_close or 0
    low, high = window.price_range(2)
    in_view = close and low <= close <= high
    traces = [window.level(close, window.fmt.say("prev_close"), window.fmt.colours.muted)] if in_view else []
    traces += [_last_price_line(window), *trade_markers(window, _TRIANGLES, largest=13)]
    drawn = window.figure(traces, *window.currency([low, high]).tolist(), tickformat=window.fmt.price_format)
    if flow := _flow(window):
        most = max(float(np.abs(trace["y"]).max()) for trace in flow)
        drawn.add_strip(flow, -most if len(flow) > 1 else 0, most, _FLOW_HEIGHT)
    return drawn


def trade_markers(window: TimeWindow, symbols: tuple[tuple[str, str], ...], largest: int) -> list[Json]:
    """Trades by aggressor. Where they are too many, each group of them shows its heavier side, at its mean price.

    `symbols` are Plotly's symbol and the legend's glyph for buys, sells and neither. `largest` is in pixels.
    """
    fmt, tape, colours = window.fmt, window.replay.tape, window.fmt.colours
    time, price, qty, side, event = (
        column[window.prints] for column in (tape.time, tape.price, tape.qty, tape.side, tape.event)
    )
    starts, traces = window.groups(window.columns // 8), []
    if not len(starts):
        return []
    kinds = ((1, "buys", colours.buy), (-1, "sells", colours.sell), (0, "unsided", colours.muted))
    sizes = np.array([np.add.reduceat(qty * (side == sign), starts) for sign, _, _ in kinds])
    for index, ((sign, name, colour), (symbol, glyph)) in enumerate(zip(kinds, symbols, strict=True)):
        own, shown = np.flatnonzero(side == sign), (sizes[index] > 0) & (sizes.argmax(axis=0) == index)
        if not shown.any():
            continue
        bounds = np.searchsorted(own, np.append(starts, len(side)))
        last, size, counts = own[bounds[1:][shown] - 1], sizes[index, shown], np.diff(bounds)[shown]
        mean = np.add.reduceat(price * (qty * (side == sign)).astype(float), starts)[shown] / size
        details = [
            fmt.say("in_trades", count=f"{count:,}") if count > 1 else fmt.say("inferred") if unpublished else ""
            for count, unpublished in zip(counts.tolist(), aggressor_inferred(window.replay, event[last]), strict=True)
        ]
        details = np.where(event[last] == MISSING, fmt.say("in_sum"), details).tolist()
        paint = {"color": theme.faded(colour, 0.55), "opacity": 1, "line": {"width": 1, "color": colour}}
        diameter = (4 + (largest - 4) * np.sqrt(size / sizes.max())).round(1)
        traces.append(
            {
                **legend_entry(fmt.say(name), glyph, colour),
                "x": window.x(time[last]),
                "y": window.currency(mean).round(window.replay.market.decimals + 2),
                "customdata": size / fmt.size_divisor,
                "text": details,
                "mode": "markers",
                "marker": {"symbol": symbol, "size": diameter, **paint},
                "hovertemplate": f"%{{x}}<br>{fmt.say(name)} %{{customdata:,}} {fmt.unit}"
                f" @ %{{y:{fmt.price_format}}}<br>%{{text}}<extra></extra>",
            }
        )
    return traces


def _last_price_line(window: TimeWindow) -> Json:
    time, price = window.held(window.replay.tape.price, window.turning_points(window.columns))
    line = {"color": theme.faded(window.fmt.colours.text, 0.7), "width": 1, "shape": "hv"}
    trace = {"type": "scatter", "name": window.fmt.say("last"), "mode": "lines", "line": line, "hoverinfo": "skip"}
    return {**trace, "x": time, "y": window.currency(price)}


def _flow(window: TimeWindow) -> list[Json]:
    """What buyers took in each column, upward, and what sellers took, downward; on a square-root scale."""
    fmt, tape, edges = window.fmt, window.replay.tape, window.edges(window.columns // 3)
    side, qty = tape.side[window.prints], tape.qty[window.prints]
    if len(edges) < 2 or not qty.any():
        return []
    column, traces = np.searchsorted(edges[1:-1], tape.time[window.prints], "right"), []
    sided = (1, "bought", fmt.colours.buy), (-1, "sold", fmt.colours.sell)
    for sign, name, colour in sided if side.any() else [(0, "volume", fmt.colours.muted)]:
        sums = np.bincount(column, qty * (side == sign), len(edges)) / fmt.size_divisor
        points = {"x": window.x(edges), "y": (sign or 1) * np.sqrt(sums), "customdata": sums}
        area = {"line": {"width": 0, "shape": "hv"}, "fill": "tozeroy", "fillcolor": theme.faded(colour, 0.7)}
        hover = f"%{{x}}<br>{fmt.say(name)} %{{customdata:,}} {fmt.unit}<extra></extra>"
        traces.append(
            {"type": "scatter", "name": fmt.say(name), "mode": "lines", "hovertemplate": hover} | points | area
        )
    return traces


PANEL = Panel(
    "tape",
    ("Tape", "分时成交"),
    over_time=figure,
    shows_prices=True,
    order=40,
    opens=always,
    sets=("replay",),
)
