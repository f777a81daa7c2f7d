"""Depth as cumulative curves. In a call they are demand and supply, and cross at the indicative price.

A figure is a `skeleton` that never changes and `patches`, one for each moment, so that the player sends only those.
"""

from typing import NamedTuple

import numpy as np

from tickscope.model import ASK, BID, Array
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import Records, Runs, Scaled, coded, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.time_window import legend_entry
from tickscope.views.panels.depth_curves import MOST_POINTS, CurvePoints, curves, reach_around
from tickscope.views.panels.panel import Panel, has_depth
from tickscope.views.theme import Json


class _TracePoints(NamedTuple):
    """The `x` and `y` of each trace, in the skeleton's order."""

    bids: dict[str, list[float]]
    asks: dict[str, list[float]]
    changed: dict[str, list[float]]
    snapshot: dict[str, list[float]]
    indicative: dict[str, list[float]]


def skeleton(fmt: Formatter) -> Json:
    """Traces for the bids, the asks, the changed levels, the snapshot and the indicative price."""
    colours = fmt.colours
    hover = f"%{{x:{fmt.price_format}}} · %{{y:,}} {fmt.unit}<extra>%{{fullData.name}}</extra>"

    def curve(side: int, name: str) -> Json:
        colour = fmt.side_colour(side)
        line = {"color": colour, "width": 1.5, "shape": "hv", "simplify": False}
        area = {"mode": "lines", "line": line, "fill": "tozeroy", "fillcolor": theme.faded(colour, 0.16)}
        return {**legend_entry(fmt.say(name), "◣◢"[side], colour), **area, "hovertemplate": hover}

    def points(name: str, symbol: str, glyph: str, size: int, colour: str) -> Json:
        marker = {"symbol": symbol, "size": size, "color": colour, "line": {"width": 1.5, "color": colour}}
        return {
            **legend_entry(fmt.say(name), glyph, colour),
            "mode": "markers",
            "marker": marker,
            "hovertemplate": hover,
        }

    traces = [
        curve(BID, "bids"),
        curve(ASK, "asks"),
        points("changed", "circle", "●", 6, colours.warning),
        points("snapshot", "square-open", "□", 8, colours.text),
        points("indicative", "diamond", "◆", 9, colours.text),
    ]
    xaxis = theme.axis(colours, tickformat=fmt.price_format, tickangle=0, nticks=6)
    yaxis = theme.axis(colours, nticks=5)
    return {"data": traces, "layout": theme.layout(colours, xaxis=xaxis, yaxis=yaxis)}


def patches(batch: FrameBatch) -> Records:
    """The points of each trace of the skeleton, and the axes' ranges and ticks."""
    fmt, scale = batch.fmt, batch.replay.instrument.price_scale
    low, high, step = _price_range(batch)
    bids, asks, heights = curves(batch, low, high)
    markers = _changed(batch, heights, low, high), _snapshot(batch), _indicative(batch)
    tallest = np.maximum(bids.height(), asks.height())
    for moment, price, qty in markers:
        np.maximum.at(tallest, moment, qty * ((low[moment] <= price) & (price <= high[moment])))

    def trace(points: CurvePoints) -> Records:
        x, y = Scaled(points.price, scale), Scaled(points.qty, fmt.size_divisor)
        return Records(dict, x=Runs(x, points.start, points.stop), y=Runs(y, points.start, points.stop))

    def x_axis(low: int, high: int, step: int) -> Json:
        ticks = range(low + step, high, 2 * step)
        values = [price / scale for price in ticks]
        return {"range": [low / scale, high / scale], "tickvals": values, "ticktext": list(map(fmt.price, ticks))}

    def y_axis(top: int) -> Json:
        return {"range": [0, top / fmt.size_divisor], **fmt.size_ticks([0, top / 2, top])}

    def names(in_call: bool) -> list[str]:
        return [fmt.say(name) for name in (("demand", "supply") if in_call else ("bids", "asks"))]

    traces = map(trace, [bids, asks, *(CurvePoints.of(batch.count, *found) for found in markers)])
    return Records(
        dict,
        data=Records(_TracePoints, **dict(zip(_TracePoints._fields, traces, strict=True))),
        x=coded(x_axis, low, high, step),
        y=coded(y_axis, theme.round_up(np.maximum(tallest, 4) * 1.02, (1, 2, 3, 4, 6, 8, 10))),
        names=coded(names, batch.in_call),
        text=batch.touch,
    )


def figure(batch: FrameBatch) -> Json:
    """The whole figure, for a batch of one moment."""
    whole, (patch,) = skeleton(batch.fmt), rows(patches(batch))
    for trace, points in zip(whole["data"], patch["data"], strict=True):
        trace.update(points, showlegend=bool(points["x"]))
    for trace, name in zip(whole["data"], patch["names"], strict=False):
        trace["name"] = name
    for axis in "xy":
        whole["layout"][f"{axis}axis"]["range"] = patch[axis]["range"]
    return whole


def _changed(batch: FrameBatch, heights: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
    """The moment, price and height of a marker on each level that just changed, for the first few in range."""
    moment, _, price, _ = batch.changes
    inside = np.flatnonzero((low[moment] <= price) & (price <= high[moment]))
    kept = inside[np.arange(len(inside)) - moment[inside].searchsorted(moment[inside]) < MOST_POINTS]
    return moment[kept], price[kept], heights[kept]


def _snapshot(batch: FrameBatch) -> tuple[Array, Array, Array]:
    """The same for each level of the latest snapshot."""
    price, qty = batch.snapshot_levels if batch.overlay else np.zeros((2, 0, 0, 0), np.int64)
    return qty.nonzero()[0], price[qty > 0], qty.cumsum(axis=2)[qty > 0]


def _indicative(batch: FrameBatch) -> tuple[Array, Array, Array]:
    """The same for the point at which a call would clear."""
    price, volume, _ = batch.indication
    (moment,) = volume.nonzero()
    return moment, price[moment], volume[moment]


def _price_range(batch: FrameBatch) -> tuple[Array, Array, Array]:
    """Room for the levels of each side, and the round step by which the axis moves, so that it mostly stands still."""
    tick, sides = batch.replay.market.tick, batch.quoted.sum(axis=1)
    last_price = batch.replay.auctions.reference_price(batch.position)
    centre = np.where(sides, batch.best.sum(axis=1) // np.maximum(sides, 1), last_price)
    away = np.abs(batch.top.price - centre[:, None, None]) * (batch.top.qty != 0)
    # One absurd price must not flatten the rest.
    furthest = np.maximum(np.abs(centre) // 2, ((batch.best - centre[:, None]) * batch.quoted).max(axis=1) + 1)
    reach = (away * (away <= furthest[:, None, None])).max(axis=(1, 2))
    price, volume, _ = batch.indication
    if (crossed := volume != 0).any():
        centre[crossed] = price[crossed]
        reach[crossed] = reach_around(batch.replay, batch.position[crossed], price[crossed], 6 * batch.levels)
    step = theme.round_up(np.maximum(reach / tick / 4.5, 1), (1, 2, 3, 5, 10)) * tick
    # Ten steps: half on each side, or most of them on the only side.
    below = np.where(batch.in_call | (sides != 1), 5, np.where(batch.quoted[:, BID], 7, 3))
    low = (np.rint(centre / step).astype(np.int64) - below) * step
    return low, low + 10 * step, step


PANEL = Panel(
    "depth",
    ("Depth", "深度"),
    frames=patches,
    setup=skeleton,
    painter="curves",
    order=110,
    fills=has_depth,
    opens=has_depth,
    sets=("replay",),
)
