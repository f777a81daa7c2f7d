"""The Plotly figure of a limit queue's anatomy."""

import numpy as np
import plotly.graph_objects as go

from tickscope.analysis import LimitAnatomy, time_text
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.markets.wording import shown_lot, unit_name
from tickscope.model import SECOND
from tickscope.views.research.figures import extremes, figure_palette, instants, step_line, styled_figure
from tickscope.views.theme import Json, axis_times, time_axis

_LINES = {
    "queue": Message("queue", "封单"),
    "cancelled": Message("cancelled so far", "累计撤单"),
    "executed": Message("executed so far", "累计成交"),
}
_BY_CLOCK = Message("By the clock", "按时间")
_BY_CHANGE = Message("Change by change", "逐笔展开（每次变动等宽）")
_TICKS = 4


def limit_figure(replay: Replay, found: LimitAnatomy, palette_name: str, theme: str) -> go.Figure:
    """The same lines twice. Most of a queue can come and go in a few milliseconds, which a time axis cannot show."""
    palette, series = figure_palette(replay, palette_name, theme), found.series
    resting = palette.buy if found.limit == "up" else palette.sell
    colours = {"queue": resting, "cancelled": palette.warning, "executed": palette.accent}  # as in the player
    kept = series.iloc[extremes(series["queue"].to_numpy())].dropna(axis=1)
    time, traces = instants(kept["time"]), []
    for name in (name for name in _LINES if name in kept):
        sizes = kept[name].to_numpy(float) / shown_lot(replay.instrument)
        style = {"legendgroup": name, "fill": "tozeroy" if name == "queue" else "none", "line_width": 2}
        by_change = {"xaxis": "x2", "showlegend": False, "text": kept["time"].map(time_text), "hoverinfo": "y+text"}
        traces.append(step_line(axis_times(replay, time), sizes, _LINES[name](), colours[name], **style))
        traces.append(step_line(kept.index.tolist(), sizes, _LINES[name](), colours[name], **style, **by_change))
    margin = max((time[-1] - time[0]) // 30, SECOND // 100)
    ticks = np.unique(np.linspace(0, len(series) - 1, _TICKS).astype(int))
    labels = {"tickvals": ticks, "ticktext": series["time"].iloc[ticks].map(time_text), "tickangle": 0}
    by_clock = {"domain": [0, 0.38], "title": _BY_CLOCK(), "nticks": 4, "tickangle": 0}
    settings: Json = {
        "xaxis": {**time_axis(replay, time[0] - margin, time[-1] + margin), **by_clock},
        "xaxis2": {"domain": [0.49, 1], "anchor": "y", "title": _BY_CHANGE(), **labels},
        "yaxis": {"title": unit_name(replay.instrument), "rangemode": "tozero", "tickformat": ",~f"},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "margin": {"l": 64, "r": 44, "t": 36, "b": 48},
    }
    return styled_figure(traces, palette, height=340, **settings)
