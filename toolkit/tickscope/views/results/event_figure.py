"""The Plotly figure of an event study."""

import math
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from tickscope.engine import rebuild
from tickscope.language import Message
from tickscope.model import Feed
from tickscope.views.research.figures import figure_palette
from tickscope.views.theme import Palette, faded, layout, plain

if TYPE_CHECKING:
    from tickscope.views.results.event_study import EventStudy

_MOST_CHARTS = 12
_SIDES = {"bid": Message("bids", "买盘"), "ask": Message("offers", "卖盘")}
_MINUTES, _SECONDS = (
    Message("minutes from the event", "距事件的分钟数"),
    Message("seconds from the event", "距事件的秒数"),
)
_COUNT = Message("Events with a value", "有数值的事件数")
_OF_EVENTS = Message("events", "个事件")
_BANDS = Message("Bands hold the middle half of the events.", "色带为居中的一半事件。")
_SOME = Message(" The first {count} of {total} measures are shown.", "仅显示 {total} 个指标中的前 {count} 个。")


class Chart(NamedTuple):
    title: object
    measures: tuple[str, ...]
    number_format: str


_USUAL = (
    Chart(Message("Price, against that at the event", "价格（相对事件时刻）"), ("price",), ".2~%"),
    Chart(Message("Spread, as a share of the mid", "价差（占中间价的比例）"), ("spread",), ".3~%"),
    Chart(
        Message("Depth in five levels, 1 = the day's mean", "五档深度（全天均值为 1）"),
        ("bid_depth", "ask_depth"),
        ".3~r",
    ),
    Chart(Message("Cancels, 1 = the day's mean", "撤单量（全天均值为 1）"), ("bid_cancelled", "ask_cancelled"), ".3~r"),
)


def event_figure(study: "EventStudy", palette_name: str, theme: str) -> go.Figure:
    """A chart for each measure that has values and, where their count varies, one of that."""
    # An empty day of the same market tells which colour means buying.
    palette = figure_palette(rebuild(Feed(study._instrument), "repair"), palette_name, theme)
    mean, count, low, high = study.mean, study.count, study.quantile(0.25), study.quantile(0.75)
    every = _USUAL if study._usual else [Chart(plain(name), (name,), ",.4~r") for name in mean]
    filled = [chart for chart in every if count[list(chart.measures)].any(axis=None)]
    charts, most = filled[:_MOST_CHARTS], count.max(axis=1).fillna(0)
    titles = [str(chart.title) for chart in charts] + ([_COUNT()] if most.nunique() > 1 or not charts else [])
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    figure = make_subplots(rows, columns, subplot_titles=titles, vertical_spacing=0.3 / rows, horizontal_spacing=0.07)
    in_minutes = mean.index[-1] - mean.index[0] > pd.Timedelta("3min")
    x = (mean.index / pd.Timedelta("1min" if in_minutes else "1s")).to_numpy()
    for number in range(len(titles)):
        cell = {"row": number // columns + 1, "col": number % columns + 1}
        if number < len(charts):
            for name in charts[number].measures:
                colour, label = _style(name, palette, study._usual)
                band = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip", "showlegend": False}
                figure.add_scatter(y=low[name], legendgroup=label, **band, **cell)
                figure.add_scatter(
                    y=high[name], fill="tonexty", fillcolor=faded(colour, 0.16), legendgroup=label, **band, **cell
                )
                hover = (
                    f"%{{y:{charts[number].number_format}}} (%{{customdata:,}} {_OF_EVENTS()})<extra>{label}</extra>"
                )
                line = {"x": x, "y": mean[name], "mode": "lines", "line": {"color": colour, "width": 2}}
                listed = {"name": label, "legendgroup": label, "showlegend": study._usual and name.endswith("_depth")}
                figure.add_scatter(customdata=count[name], hovertemplate=hover, **line, **listed, **cell)
            figure.update_yaxes(tickformat=charts[number].number_format, **cell)
        else:
            steps = {"color": palette.muted, "shape": "hvh"}
            figure.add_scatter(x=x, y=most, mode="lines", line=steps, name="", showlegend=False, **cell)
            figure.update_yaxes(rangemode="tozero", **cell)
        if number + columns >= len(titles):
            figure.update_xaxes(title={"text": _MINUTES() if in_minutes else _SECONDS(), "standoff": 6}, **cell)
    remark = _BANDS() + (_SOME(count=len(charts), total=len(filled)) if len(filled) > len(charts) else "")
    title = {"text": study._title(), "subtitle": {"text": remark}, "x": 0, "xref": "paper", "font": {"size": 15}}
    tools = {"bgcolor": palette.paper, "color": faded(palette.muted, 0.6), "activecolor": palette.accent}
    figure.update_layout(template="none")
    figure.update_layout(layout(palette, title=title, height=130 + 190 * rows, hovermode="x", modebar=tools))
    figure.update_layout(margin={"t": 96}, legend={"y": 1 + 26 / (190 * rows)})
    figure.update_xaxes(matches="x", zeroline=True, zerolinecolor=palette.muted, zerolinewidth=1)
    return figure.update_annotations(font_size=12)


def _style(measure: str, palette: Palette, usual: bool) -> tuple[str, str]:
    """A line's colour and name."""
    side = measure.partition("_")[0]
    if usual and side in _SIDES:
        return palette.buy if side == "bid" else palette.sell, _SIDES[side]()
    return palette.accent, ""
