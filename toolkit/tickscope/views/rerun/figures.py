"""Plotly figures of two versions of a day, and of one's own fills."""

import numpy as np
import plotly.graph_objects as go

from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.markets.wording import shown_lot, size_heading
from tickscope.model import SECOND
from tickscope.rerun import Account, Comparison
from tickscope.views.rerun.summaries import names_of, word
from tickscope.views.research.figures import (
    extremes,
    figure_palette,
    instants,
    price_axis,
    step_line,
    styled_figure,
    trade_prices,
)
from tickscope.views.theme import Json, Palette, axis_times, plain, time_axis

_RERUN = Message("rerun: other traders do not react", "重新撮合：其他交易者不会作出反应")


def comparison_figure(days: tuple[Replay, Replay], found: Comparison, palette_name: str, theme: str) -> go.Figure:
    replay, series, (start, end) = days[0], found.series, (found.start.value, found.end.value)
    palette, time = figure_palette(replay, palette_name, theme), instants(series["time"])
    traces = [
        trade_prices(day, start, end, palette).update(name=name, line={"color": colour, "width": width})
        for day, name, colour, width in zip(
            days, names_of(days), (palette.muted, palette.accent), (2.5, 1.2), strict=True
        )
    ]
    lot = shown_lot(replay.instrument)
    gaps = (
        ("price", palette.accent, "y2", 1),
        ("bid_depth", palette.buy, "y3", lot),
        ("ask_depth", palette.sell, "y3", lot),
    )
    for column, colour, axis, divisor in gaps:
        gap = (series[f"other_{column}"] - series[column]).fillna(0).round(9).to_numpy() / divisor
        turns = np.append(np.flatnonzero(np.diff(gap, prepend=np.nan)), len(gap) - 1)
        kept = turns[extremes(gap[turns])]
        style = {"yaxis": axis, "fill": "tozeroy", "line_width": 1, "showlegend": column != "price"}
        traces.append(step_line(axis_times(replay, time[kept]), gap[kept], word(column), colour, **style))
    figure = styled_figure(
        traces,
        palette,
        height=440,
        title=_title(*days),
        xaxis={**time_axis(replay, start, end), "anchor": "y3"},
        yaxis={"domain": [0.48, 1], **price_axis(replay)},
        yaxis2={"domain": [0.25, 0.43], **price_axis(replay), "title": word("price gap"), "nticks": 3},
        yaxis3={"domain": [0, 0.2], "title": size_heading(replay.instrument, word("depth gap")), "nticks": 5},
    )
    for name, moment, side in (("books part", found.parted, "top"), ("together", found.together, "bottom")):
        if moment is not None:
            _mark(figure, axis_times(replay, [moment.value])[0], word(name), side, palette)
    return figure


def _mark(figure: go.Figure, x: str, text: str, edge: str, palette: Palette) -> None:
    line = {"color": palette.muted, "width": 1, "dash": "dot"}
    figure.add_shape(type="line", x0=x, x1=x, yref="paper", y0=0, y1=1, line=line)
    place = {"x": x, "xanchor": "left", "yref": "y domain", "y": int(edge == "top"), "yanchor": edge}
    figure.add_annotation(text=text, showarrow=False, font={"size": 11, "color": palette.muted}, **place)


def _title(*days: Replay) -> Json:
    simulated = word("simulated") if any(day.feed.simulated for day in days) else ""
    parts = plain(days[0].instrument.symbol), simulated, _RERUN() if any(day.feed.rerun for day in days) else ""
    return {"text": " · ".join(filter(None, parts)), "x": 0, "xref": "paper", "font": {"size": 13}}


def fill_marks(side: str, palette: Palette) -> Json:
    """How one's own buys or sales look among the trade prices."""
    colour = palette.buy if side == "buy" else palette.sell
    return {
        "name": word("your buys" if side == "buy" else "your sales"),
        "mode": "markers",
        "marker": {"symbol": "star", "size": 15, "color": colour, "line": {"width": 1, "color": palette.text}},
        "hovertemplate": "%{x}<br>%{customdata:,} @ %{y}",
    }


def account_figure(replay: Replay, account: Account, palette_name: str, theme: str) -> go.Figure:
    """It covers the time from the first order to the last fill, with a margin."""
    palette, fills, lot = figure_palette(replay, palette_name, theme), account.fills, shown_lot(replay.instrument)
    time, (start, end) = instants(fills["time"]), replay.span
    if len(time):
        first = instants(account.orders["time"]).min()
        margin = max((time[-1] - first) // 10, 60 * SECOND)
        start, end = max(start, first - margin), min(end, time[-1] + margin)
    traces = [trade_prices(replay, start, end, palette)]
    for side in ("buy", "sell"):
        own = (fills["side"] == side).to_numpy()
        marks = {"x": axis_times(replay, time[own]), "y": fills["price"][own], "customdata": fills["qty"][own] / lot}
        traces.append(go.Scatter(**marks, **fill_marks(side, palette)))
    held = np.concatenate([[account.holding], fills["held"], [account.position]]) / lot
    x = axis_times(replay, np.concatenate([[start], time, [end]]))
    traces.append(step_line(x, held, word("position"), palette.accent, yaxis="y2", fill="tozeroy", showlegend=False))
    return styled_figure(
        traces,
        palette,
        height=400,
        title=_title(replay),
        xaxis={**time_axis(replay, start, end), "anchor": "y2"},
        yaxis={"domain": [0.33, 1], **price_axis(replay)},
        yaxis2={"domain": [0, 0.26], "title": size_heading(replay.instrument, word("position"))},
    )
