"""Depth as cumulative curves. In a call they are demand and supply, and cross at the indicative price.

A figure is a `skeleton` that never changes and `patches`, one for each moment, so that the player sends only those.
"""

from typing import Any, NamedTuple

import numpy as np

from tickscope.model import ASK, BID, Array
from tickscope.views import theme
from tickscope.views.columns import Records, Runs, Scaled, each, rows
from tickscope.views.look import Look
from tickscope.views.panels.curves import MOST_POINTS, Points, curves, reach_around
from tickscope.views.panels.instants import Instants
from tickscope.views.panels.stretch import keyed


class Traces(NamedTuple):
    """The `x` and `y` of each trace, in the skeleton's order."""

    bids: dict[str, list[float]]
    asks: dict[str, list[float]]
    changed: dict[str, list[float]]
    snapshot: dict[str, list[float]]
    indicative: dict[str, list[float]]


def skeleton(look: Look) -> dict[str, Any]:
    """Traces for the bids, the asks, the changed levels, the snapshot and the indicative price."""
    colours = look.colours
    hover = f"%{{x:{look.price_format}}} · %{{y:,}} {look.unit}<extra>%{{fullData.name}}</extra>"

    def curve(side: int, name: str) -> dict[str, Any]:
        colour = look.side_colour(side)
        line = {"color": colour, "width": 1.5, "shape": "hv", "simplify": False}
        fill = {"fill": "tozeroy", "fillcolor": theme.faded(colour, 0.16)}
        return {
            **keyed(look.say(name), "◣◢"[side], colour),
            "mode": "lines",
            "line": line,
            "hovertemplate": hover,
            **fill,
        }

    def points(name: str, symbol: str, glyph: str, size: int, colour: str) -> dict[str, Any]:
        marker = {"symbol": symbol, "size": size, "color": colour, "line": {"width": 1.5, "color": colour}}
        return {**keyed(look.say(name), glyph, colour), "mode": "markers", "marker": marker, "hovertemplate": hover}

    traces = [
        curve(BID, "bids"),
        curve(ASK, "asks"),
        points("changed", "circle", "●", 6, colours.warning),
        points("snapshot", "square-open", "□", 8, colours.text),
        points("indicative", "diamond", "◆", 9, colours.text),
    ]
    xaxis = theme.axis(colours, tickformat=look.price_format, tickangle=0, nticks=6)
    yaxis = theme.axis(colours, nticks=5)
    return {"data": traces, "layout": theme.layout(colours, xaxis=xaxis, yaxis=yaxis)}


def patches(now: Instants, overlay: bool) -> Records:
    """The points of each trace of the skeleton, and the axes' ranges and ticks."""
    look, scale = now.look, now.replay.instrument.price_scale
    low, high, step = _price_range(now)
    bids, asks, heights = curves(now, low, high)
    markers = _changed(now, heights, low, high), _snapshot(now, overlay), _indicative(now)
    tallest = np.maximum(bids.height(), asks.height())
    for moment, price, shares in markers:
        np.maximum.at(tallest, moment, shares * ((low[moment] <= price) & (price <= high[moment])))

    def trace(points: Points) -> Records:
        x, y = Scaled(points.price, scale), Scaled(points.shares, look.lot)
        return Records(dict, x=Runs(x, points.start, points.stop), y=Runs(y, points.start, points.stop))

    def x_axis(low: int, high: int, step: int) -> dict[str, Any]:
        ticks = range(low + step, high, 2 * step)
        values = [price / scale for price in ticks]
        return {"range": [low / scale, high / scale], "tickvals": values, "ticktext": list(map(look.price, ticks))}

    def y_axis(top: int) -> dict[str, Any]:
        return {"range": [0, top], "tickvals": [0, top / 2, top], "ticktext": ["0", *map(look.short, (top / 2, top))]}

    def names(in_call: bool) -> list[str]:
        return [look.say(name) for name in (("demand", "supply") if in_call else ("bids", "asks"))]

    traces = map(trace, [bids, asks, *(Points.of(now.count, *found) for found in markers)])
    return Records(
        dict,
        data=Records(Traces, **dict(zip(Traces._fields, traces, strict=True))),
        x=each(x_axis, low, high, step),
        y=each(y_axis, theme.round_up(np.maximum(tallest / look.lot, 4) * 1.02, (1, 2, 3, 4, 6, 8, 10))),
        names=each(names, now.in_call),
        text=now.touch,
    )


def figure(now: Instants, overlay: bool) -> dict[str, Any]:
    """Of a single moment."""
    whole, (patch,) = skeleton(now.look), rows(patches(now, overlay))
    for trace, points in zip(whole["data"], patch["data"], strict=True):
        trace.update(points, showlegend=bool(points["x"]))
    for trace, name in zip(whole["data"], patch["names"], strict=False):
        trace["name"] = name
    for axis in "xy":
        whole["layout"][f"{axis}axis"]["range"] = patch[axis]["range"]
    return whole


def _changed(now: Instants, heights: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
    """Like the next two, it gives the moment, price and shares of each marker."""
    moment, _, price, _ = now.changes
    inside = np.flatnonzero((low[moment] <= price) & (price <= high[moment]))
    kept = inside[np.arange(len(inside)) - moment[inside].searchsorted(moment[inside]) < MOST_POINTS]
    return moment[kept], price[kept], heights[kept]


def _snapshot(now: Instants, overlay: bool) -> tuple[Array, Array, Array]:
    price, qty = now.shown if overlay else np.zeros((2, 0, 0, 0), np.int64)
    return qty.nonzero()[0], price[qty > 0], qty.cumsum(axis=2)[qty > 0]


def _indicative(now: Instants) -> tuple[Array, Array, Array]:
    price, volume, _ = now.indication
    (moment,) = volume.nonzero()
    return moment, price[moment], volume[moment]


def _price_range(now: Instants) -> tuple[Array, Array, Array]:
    """Room for the levels of each side, and the round step by which the axis moves, so that it mostly stands still."""
    tick, sides = now.replay.market.tick, now.quoted.sum(axis=1)
    centre = np.where(
        sides, now.best.sum(axis=1) // np.maximum(sides, 1), now.replay.auctions.reference_price(now.position)
    )
    away = np.abs(now.top.price - centre[:, None, None]) * (now.top.qty != 0)
    # One absurd price must not flatten the rest.
    furthest = np.maximum(np.abs(centre) // 2, ((now.best - centre[:, None]) * now.quoted).max(axis=1) + 1)
    reach = (away * (away <= furthest[:, None, None])).max(axis=(1, 2))
    price, volume, _ = now.indication
    if (crossed := volume != 0).any():
        centre[crossed] = price[crossed]
        reach[crossed] = reach_around(now.replay, now.position[crossed], price[crossed], 6 * now.levels)
    step = theme.round_up(np.maximum(reach / tick / 4.5, 1), (1, 2, 3, 5, 10)) * tick
    # Ten steps: half on each side, or most of them on the only side.
    below = np.where(now.in_call | (sides != 1), 5, np.where(now.quoted[:, BID], 7, 3))
    low = (np.rint(centre / step).astype(np.int64) - below) * step
    return low, low + 10 * step, step
