"""Resting size by price and time, under the best bid and offer and the trades."""

from typing import Any

import numpy as np

from tickscope.engine import OFF_BOOK
from tickscope.jit import kernel
from tickscope.model import ASK, BID, Array
from tickscope.views import theme
from tickscope.views.panels.stretch import Stretch, Trace, keyed, padded
from tickscope.views.panels.tape import BUBBLES, trade_markers

_MOST_ROWS = 130


def heatmap_figure(view: Stretch) -> dict[str, Any]:
    look, replay = view.look, view.replay
    edges, positions = _columns(view)
    quotes = replay.depth(positions, 1).price[:, :, 0]
    quotes[quotes[:, BID] >= quotes[:, ASK]] = np.nan  # a call's best prices are only its most extreme orders
    low, high = _price_range(view, quotes, positions)
    height = -(-((high - low) // replay.market.tick + 1) // _MOST_ROWS) * replay.market.tick
    low = low // height * height
    rows = (high - low) // height + 1
    bounds = view.currency(low - replay.market.tick / 2 + height * np.arange(rows + 1))

    traces = [_cells(view, edges, bounds, _resting(view, positions, low, height, rows))] if len(positions) else []
    for side, name, glyph, dash in ((BID, "best_bid", "━", "solid"), (ASK, "best_ask", "┅", "3px,1.5px")):
        if np.isfinite(quotes[:, side]).any():
            colour = look.side_colour(side)
            line = {"color": colour, "width": 1.2, "shape": "hv", "dash": dash}
            points = {"x": view.x(edges), "y": np.append(quotes[:, side], quotes[-1, side])}
            traces.append(
                {**keyed(look.say(name), glyph, colour), **points, "mode": "lines", "line": line, "hoverinfo": "skip"}
            )
    traces += trade_markers(view, BUBBLES, view.columns // 8, 20)
    return view.figure(traces, float(bounds[0]), float(bounds[-1]), tickformat=look.price_format, showgrid=False)


def _columns(view: Stretch) -> tuple[Array, Array]:
    """The columns' edges, and the position that each shows. With few enough stamps in view, each has its own."""
    replay = view.replay
    stamps = replay.timeline.clock[replay.timeline.position_at(view.start) : view.position]
    if len(stamps) <= 20 * view.columns and len(distinct := np.unique(stamps)) <= 2 * view.columns:
        edges = np.concatenate([[view.start], distinct, [max(view.stop, view.start)]])
        edges = np.unique(view.clock.time(view.clock.played(edges)))
    else:
        edges = view.edges(view.columns)
    if view.start <= view.stop < view.end:
        # The present has no width yet, so it gets a sliver past the cursor.
        first, now, last = view.clock.played(np.array([view.start, view.stop, view.end]))
        edges = np.union1d(edges, view.clock.time(min(now + (last - first) // 80, last)))
    positions = np.minimum(replay.position_at(edges[:-1]), view.position)
    return edges, np.where(edges[:-1] >= view.stop, view.position, positions)


def _price_range(view: Stretch, quotes: Array, positions: Array) -> tuple[int, int]:
    """What traded and most of what was quoted: a moment's hollow book must not flatten the rest."""
    replay = view.replay
    seen = list(view.traded_range or ())
    if (quoted := quotes[np.isfinite(quotes)]).size:
        seen += map(replay.instrument.to_units, np.quantile(quoted, [0.02, 0.98], method="nearest").tolist())
    if not seen:
        call = [replay.auctions.indication(int(at)).price for at in positions[-1:]]
        seen = [price for price in call if price] or [replay.auctions.reference_price(view.position)]
    return padded(min(seen), max(seen), replay.market.tick, 8)


def _resting(view: Stretch, positions: Array, low: int, height: int, rows: int) -> Array:
    """Shares in each band of prices at each position."""
    replay = view.replay
    levels = replay.ladder(int(positions[0])).levels
    row = (levels["price"] - low) // height
    row[(row < 0) | (row >= rows) | (levels["side"] == OFF_BOOK)] = rows
    totals = np.bincount(row, levels["qty"], rows + 1).astype(np.int64)
    cells = np.empty((rows, len(positions)), np.float64)
    _fold_rows(replay.log.effects, replay.timeline.effect_end[positions].astype(np.int64), row, totals, cells)
    return cells


@kernel
def _fold_rows(effects: Array, stops: Array, row: Array, totals: Array, cells: Array) -> None:
    for column in range(len(stops)):
        for i in range(stops[max(column - 1, 0)], stops[column]):
            totals[row[effects[i]["level"]]] += effects[i]["change"]
        for band in range(len(cells)):
            cells[band, column] = totals[band]


def _cells(view: Stretch, edges: Array, bounds: Array, shares: Array) -> Trace:
    look, colours = view.look, view.look.colours
    full = int(np.quantile(shares[shares > 0], 0.98, method="higher")) if shares.any() else 1
    ink = colours.muted if look.palette == "colorblind" else colours.accent
    stops = [(0, 0), (1e-6, 0.05), (0.1, 0.17), (0.35, 0.42), (1, 0.95)]
    return {
        **keyed(look.say("resting_up_to", amount=look.amount(full)), "▬", ink),
        "type": "heatmap",
        "x": view.x(edges),
        "y": bounds,
        "z": (shares / look.lot).astype(np.float32),
        "zmin": 0,
        "zmax": full / look.lot,
        "colorscale": [[at, theme.faded(ink, opacity)] for at, opacity in stops],
        "showscale": False,
        "hovertemplate": f"%{{x}}<br>%{{z:,.2~f}} {look.unit} @ %{{y:{look.price_format}}}<extra></extra>",
    }
