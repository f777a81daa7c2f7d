"""The tape over time: trades by aggressor, and cumulative volume. Both are summed to the resolution of the axis."""

import math
from typing import Any

import numpy as np

from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.stretch import Stretch, Trace, keyed, padded

TRIANGLES = (("triangle-up", "▲"), ("triangle-down", "▼"), ("circle-open", "○"))
BUBBLES = (("circle", "●"), ("diamond", "◆"), ("circle-open", "○"))
_FLOW_HEIGHT = 0.25


def tape_figure(view: Stretch) -> dict[str, Any]:
    look, replay = view.look, view.replay
    close = replay.instrument.prev_close or 0
    low, high = padded(*(view.traded_range or (close, close)), replay.market.tick, 2)
    traces = [_close_line(view, close)] if close and low <= close <= high else []
    traces += [_last_price_line(view), *trade_markers(view, TRIANGLES, view.columns // 8, 13)]
    figure = view.figure(traces, *view.currency([low, high]).tolist(), tickformat=look.price_format)
    if flow := _flow(view):
        most = max(float(np.abs(trace["y"]).max()) for trace in flow)
        figure["data"] += flow
        figure["layout"]["yaxis"]["domain"] = [_FLOW_HEIGHT + 0.03, 1]
        figure["layout"]["xaxis"]["anchor"] = "y2"
        strip = {
            "domain": [0, _FLOW_HEIGHT],
            "range": [-most * (len(flow) > 1), most],
            "fixedrange": True,
            "visible": False,
        }
        figure["layout"]["yaxis2"] = strip
    return figure


def volume_figure(view: Stretch) -> dict[str, Any]:
    look, tape, prints = view.look, view.replay.tape, view.prints
    last_of_group = np.append(view.groups(view.columns)[1:], prints.stop - prints.start) - 1
    time, volume = _held(view, tape.volume, last_of_group[last_of_group >= 0] + prints.start, before=0)
    volume = volume / look.lot
    trace = {
        "type": "scatter",
        "name": look.say("cum_volume"),
        "x": time,
        "y": volume,
        "mode": "lines",
        "line": {"color": look.colours.accent, "width": 1.5, "shape": "hv"},
        "fill": "tozeroy",
        "fillcolor": theme.faded(look.colours.accent, 0.12),
        "hovertemplate": f"%{{x}}<br>%{{y:,}} {look.unit}<extra></extra>",
    }
    low, high = (float(volume[0]), float(volume[-1])) if len(volume) else (0, 0)
    high += max((high - low) * 0.08, 4)
    step = int(theme.round_up(np.array((high - low) / 3), (1, 2, 5)))
    ticks = list(range(math.ceil(low / step) * step, int(high) + 1, step))
    return view.figure([trace], low, high, tickvals=ticks, ticktext=list(map(look.short, ticks)))


def _last_price_line(view: Stretch) -> Trace:
    time, held = _held(view, view.replay.tape.price, view.turning_points(view.columns))
    line = {"color": theme.faded(view.look.colours.text, 0.7), "width": 1, "shape": "hv"}
    trace = {"type": "scatter", "name": view.look.say("last"), "mode": "lines", "line": line, "hoverinfo": "skip"}
    return {**trace, "x": time, "y": view.currency(held)}


def trade_markers(view: Stretch, symbols: tuple[tuple[str, str], ...], columns: int, largest: int) -> list[Trace]:
    """Trades by aggressor. Of too many, a column shows its heavier side, at its mean price."""
    look, tape, colours = view.look, view.replay.tape, view.look.colours
    time, price, qty, side, event = (
        each[view.prints] for each in (tape.time, tape.price, tape.qty, tape.side, tape.event)
    )
    starts, traces = view.groups(columns), []
    kinds = ((1, "buys", colours.buy), (-1, "sells", colours.sell), (0, "unsided", colours.muted))
    sizes = [np.add.reduceat(qty * (side == code), starts) for code, _, _ in kinds] if len(starts) else []
    most = max((int(size.max()) for size in sizes), default=0)
    for index, ((code, name, colour), (symbol, glyph), size) in enumerate(zip(kinds, symbols, sizes, strict=False)):
        mine, shown = np.flatnonzero(side == code), (size > 0) & (np.argmax(sizes, axis=0) == index)
        if not shown.any():
            continue
        bounds = np.searchsorted(mine, np.append(starts, len(side)))
        last, size = mine[bounds[1:][shown] - 1], size[shown]
        mean = np.add.reduceat(price * (qty * (side == code)).astype(float), starts)[shown] / size
        details = [
            look.say("in_trades", count=f"{count:,}") if count > 1 else look.say("inferred") * guess
            for count, guess in zip(
                np.diff(bounds)[shown].tolist(), inferred(view.replay, event[last]).tolist(), strict=True
            )
        ]
        paint = {"color": theme.faded(colour, 0.55), "opacity": 1, "line": {"width": 1, "color": colour}}
        diameter = (4 + (largest - 4) * np.sqrt(size / most)).round(1)
        traces.append(
            {
                **keyed(look.say(name), glyph, colour),
                "x": view.x(time[last]),
                "y": view.currency(mean).round(view.replay.market.decimals + 2),
                "customdata": size / look.lot,
                "text": details,
                "mode": "markers",
                "marker": {"symbol": symbol, "size": diameter, **paint},
                "hovertemplate": f"%{{x}}<br>{look.say(name)} %{{customdata:,}} {look.unit}"
                f" @ %{{y:{look.price_format}}}<br>%{{text}}<extra></extra>",
            }
        )
    return traces


def _flow(view: Stretch) -> list[Trace]:
    """What buyers took in each column, upward, and what sellers took, downward; on a square-root scale."""
    look, tape, edges = view.look, view.replay.tape, view.edges(view.columns // 3)
    side, qty = tape.side[view.prints], tape.qty[view.prints]
    if len(edges) < 2 or not qty.any():
        return []
    column, traces = np.searchsorted(edges[1:-1], tape.time[view.prints], "right"), []
    sided = (1, "bought", look.colours.buy), (-1, "sold", look.colours.sell)
    for code, name, colour in sided if side.any() else [(0, "volume", look.colours.muted)]:
        sums = np.bincount(column, qty * (side == code), len(edges)) / look.lot
        style = {
            "mode": "lines",
            "line": {"width": 0, "shape": "hv"},
            "fill": "tozeroy",
            "fillcolor": theme.faded(colour, 0.7),
        }
        hover = f"%{{x}}<br>{look.say(name)} %{{customdata:,}} {look.unit}<extra></extra>"
        points = {"x": view.x(edges), "y": (code or 1) * np.sqrt(sums), "customdata": sums, "yaxis": "y2"}
        traces.append({"type": "scatter", "name": look.say(name), **points, **style, "hovertemplate": hover})
    return traces


def _held(view: Stretch, values: Array, prints: Array, before: int | None = None) -> tuple[list[str], Array]:
    """A column of the tape at some prints, held from the axis's start to the last time drawn."""
    times, held = view.replay.tape.time[prints], values[prints]
    earlier = int(values[view.prints.start - 1]) if view.prints.start else before
    if earlier is not None and view.stop >= view.start:
        times, held = np.append(view.start, times), np.append(earlier, held)
    return view.x(np.append(times, [view.stop] * bool(len(held)))), np.append(held, held[-1:])


def _close_line(view: Stretch, close: int) -> Trace:
    colour = view.look.colours.muted
    return {
        **keyed(view.look.say("prev_close"), "┄", colour),
        "x": view.x([view.start, view.end]),
        "y": view.currency([close, close]),
        "mode": "lines",
        "line": {"color": colour, "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
    }
