"""Depth as cumulative curves. In a call they are demand and supply, and cross at the indicative price.

A figure is a `skeleton` that never changes and a `patch` for each moment, so that the player sends only patches.
"""

import math
from typing import Any

import numpy as np

from tickscope.model import ASK, BID, Array
from tickscope.views import theme
from tickscope.views.look import Look
from tickscope.views.panels.instant import Instant
from tickscope.views.panels.stretch import keyed

_MOST_POINTS = 150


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
    yaxis = theme.axis(colours, tickformat="~s", nticks=5)
    return {"data": traces, "layout": theme.layout(colours, xaxis=xaxis, yaxis=yaxis)}


def patch(now: Instant, levels: int, overlay: bool) -> dict[str, Any]:
    """The points of each trace of the skeleton, and the axes' ranges and ticks."""
    low, high, step = _price_range(now, levels)
    totals = [np.cumsum(side["qty"]) for side in now.sides]
    curves = [_curve(now, side, totals[side], low, high) for side in (BID, ASK)]
    changed = [
        (price, _total_at(side, now.sides[side]["price"], totals[side], price))
        for side, price in now.changes
        if low <= price <= high
    ]
    shown = [now.shown(side) for side in (BID, ASK)] if overlay else []
    snapshot = [point for price, qty in shown for point in zip(price.tolist(), np.cumsum(qty).tolist(), strict=True)]
    cross = [(now.indication.price, now.indication.volume)] if now.indication.volume else []

    traces = [*curves, changed[:_MOST_POINTS], snapshot, cross]
    scale, lot = now.replay.instrument.scale, now.look.lot
    tallest = max((qty for points in traces for price, qty in points if low <= price <= high), default=0)
    top, ticks = _round_up(max(tallest / lot, 4) * 1.02, (1, 2, 3, 4, 6, 8, 10)), range(low + step, high, 2 * step)
    return {
        "data": [{"x": [x / scale for x, _ in points], "y": [y / lot for _, y in points]} for points in traces],
        "x": {
            "range": [low / scale, high / scale],
            "tickvals": [price / scale for price in ticks],
            "ticktext": [now.look.price(price) for price in ticks],
        },
        "y": {
            "range": [0, top],
            "tickvals": [0, top / 2, top],
            "ticktext": ["0", *map(now.look.short, (top / 2, top))],
        },
        "names": [now.look.say(name) for name in (("demand", "supply") if now.in_call else ("bids", "asks"))],
        "text": now.touch(),
    }


def figure(now: Instant, levels: int, overlay: bool) -> dict[str, Any]:
    whole, moment = skeleton(now.look), patch(now, levels, overlay)
    for trace, points in zip(whole["data"], moment["data"], strict=True):
        trace.update(points, showlegend=bool(points["x"]))
    for trace, name in zip(whole["data"], moment["names"], strict=False):
        trace["name"] = name
    for axis in "xy":
        whole["layout"][f"{axis}axis"]["range"] = moment[axis]["range"]
    return whole


def _price_range(now: Instant, levels: int) -> tuple[int, int, int]:
    """Room for `levels` a side, and the round step by which the axis moves, so that it mostly stands still."""
    tick, quotes = now.replay.tick, [price for price in now.best if price is not None]
    if now.indication.volume:
        centre = now.indication.price
        away = np.sort(np.abs(np.concatenate([side["price"] for side in now.sides]) - centre))
        reach = int(away[: 6 * levels].max(initial=0))
    elif quotes:
        centre = sum(quotes) // len(quotes)
        away = np.abs(np.concatenate([side["price"][:levels] for side in now.sides]) - centre)
        # One absurd price must not flatten the rest.
        reach = int(away[away <= max(abs(centre) // 2, max(quotes) - centre + 1)].max(initial=0))
    else:
        centre, reach = now.replay.reference_price(now.position), 0
    step = int(_round_up(max(reach / tick / 4.5, 1), (1, 2, 3, 5, 10))) * tick
    # Ten steps: half on each side, or most of them on the only side.
    below = 5 if now.in_call or len(quotes) != 1 else 3 if now.best[BID] is None else 7
    low = (round(centre / step) - below) * step
    return low, low + 10 * step, step


def _curve(now: Instant, side: int, totals: Array, low: int, high: int) -> list[tuple[int, int]]:
    """From the side's best price outward, as far as the edge of the axis or of what is known."""
    prices, outward = now.sides[side]["price"], -1 if side == BID else 1
    near, far = (high, low) if side == BID else (low, high)
    first = int(np.searchsorted(prices * outward, near * outward))
    stop = int(np.searchsorted(prices * outward, far * outward, "right"))
    if stop == 0:
        return []
    chosen: slice | Array = slice(first, stop)
    if stop - first > _MOST_POINTS:
        chosen = np.linspace(first, stop - 1, _MOST_POINTS).round().astype(int)
    points = list(zip(prices[chosen].tolist(), totals[chosen].tolist(), strict=True))
    known = stop < len(prices) or (now.replay.has_orders and not now.replay.feed.depth_limited)
    start = (near, int(totals[first - 1])) if first else (int(prices[0]), 0)
    return [start, *points, (far if known else int(prices[-1]) + outward * now.replay.tick // 2, int(totals[stop - 1]))]


def _total_at(side: int, prices: Array, totals: Array, price: int) -> int:
    count = np.count_nonzero(prices >= price if side == BID else prices <= price)
    return int(totals[count - 1]) if count else 0


def _round_up(value: float, factors: tuple[int, ...]) -> float:
    power = 10 ** math.floor(math.log10(value))
    return next(power * factor for factor in factors if power * factor >= value)
