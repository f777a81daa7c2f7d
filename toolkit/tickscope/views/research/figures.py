"""Plotly figures of a dive's anatomy and of an order's life."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tickscope.analysis import SIGNS, Anatomy, OrderStory, WhatIf, price_text, size_of, words_for
from tickscope.engine import Replay
from tickscope.language import Message, Terms
from tickscope.markets.wording import origin_labels, shown_lot, size_heading, unit_name
from tickscope.model import SECOND, Array
from tickscope.views.research.summaries import order_name, size_cell
from tickscope.views.theme import THEMES, Json, Palette, axis_times, faded, layout, one_of, palette_for, time_axis

_MOST_POINTS = 2000
_MOST_BARS = 120
_GREY = "#757f8d"

_BIDS, _OFFERS = Message("bids", "买盘"), Message("offers", "卖盘")
_SOLD, _BOUGHT = Message("sold", "主卖量"), Message("bought", "主买量")
_PULLED = Message("{bid}s pulled", "{bid}撤单")
_PRICE, _DEPTH = Message("price", "价格"), Message("depth", "深度")
_TRADE_PRICE, _ITS_PRICE = Message("trade price", "成交价"), Message("its price", "委托价")
_LEDGER_TITLE = Message("{bid}s at or {above} {price}", "{price} 及{above}的{bid}")
_LEDGER = Terms(
    starting="期初", added="新增", executed="成交", cancelled="撤单", repaired="修复", unexplained="不明", ending="期末"
)
_AN_ORDER = Message("order", "委托")
_SWEEP = Message("{order}: {size:unit}, levels taken: {levels}", "{order}：{size}，吃掉 {levels} 档")
_LARGEST = Message("largest {sell} orders", "最大的几笔{sell}单")
_LABELLED = Message("{title} ({label})", "{title}（{label}）")
_FILLED, _FILLS, _UNFILLED = Message("filled", "已成交"), Message("fills", "成交"), Message("unfilled", "未成交")
_SIZE_FILLED = Message("{unit} filled", "成交量（{unit}）")
_AHEAD = Message("{unit} ahead", "前方排队（{unit}）")
_FILL = Message("{size} at {price}", "{size} @ {price}")


def anatomy_figure(replay: Replay, found: Anatomy, palette_name: str, theme: str) -> go.Figure:
    """Price with the largest sweeps, depth and flow on one time axis, and the ledger as a waterfall beside them."""
    palette = figure_palette(replay, palette_name, theme)
    series, down = found.series, found.direction == "down"
    words, time = words_for(down), instants(series["time"])
    # The colours of the side that drove the move, and of the side that gave way.
    aggressor, resting = (palette.sell, palette.buy) if down else (palette.buy, palette.sell)
    has_book, lot = pd.notna(found.depth["starting"]), shown_lot(replay.instrument)
    traces = [trade_prices(replay, time[0], time[-1], palette), _sweep_marks(replay, found, aggressor, palette)]
    if has_book:
        kept = series.iloc[extremes(series["bid_depth"].to_numpy(), series["ask_depth"].to_numpy())]
        x = axis_times(replay, instants(kept["time"]))
        traces.append(step_line(x, kept["bid_depth"] / lot, _BIDS(), palette.buy, yaxis="y2"))
        traces.append(step_line(x, kept["ask_depth"] / lot, _OFFERS(), palette.sell, yaxis="y2"))
    # Neighbouring samples share a bar, so that the bars stay wide enough to see.
    group = np.arange(len(time) - 1) // math.ceil((len(time) - 1) / _MOST_BARS)
    edges = np.append(time[:-1][np.diff(group, prepend=-1) > 0], time[-1])
    flows = ((_SOLD() if down else _BOUGHT(), "traded", aggressor), (_PULLED(bid=words.bid), "pulled", resting))
    for name, column, colour in flows:
        if series[column].notna().any():
            heights = np.bincount(group, series[column].iloc[1:]) / lot
            bars = {"x": axis_times(replay, edges[:-1]), "y": heights, "offset": 0}
            style = {"width": np.diff(edges) / 1e6, "marker": {"color": colour, "line": {"width": 0}}, "yaxis": "y3"}
            traces.append(go.Bar(name=name, hovertemplate="%{y:,}", **bars, **style))
    shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, "layer": "below"}
    x0, x1 = axis_times(replay, instants(pd.Series([found.start, found.trough])))
    settings: Json = {
        "xaxis": {**time_axis(replay, time[0], time[-1]), "domain": [0, 0.68 if has_book else 1], "anchor": "y3"},
        "yaxis": {"domain": [0.56 if has_book else 0.32, 1], **price_axis(replay)},
        "yaxis2": {
            "domain": [0.28, 0.51],
            "title": size_heading(replay.instrument, _DEPTH),
            "rangemode": "tozero",
            "visible": has_book,
        },
        "yaxis3": {"domain": [0, 0.23], "title": unit_name(replay.instrument)},
        "shapes": [{**shade, "x0": x0, "x1": x1, "fillcolor": faded(palette.muted, 0.08)}],
        "annotations": [],
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
    }
    _mark_signs(replay, found, settings, palette)
    if has_book:
        traces.append(_waterfall(replay, found, resting, aggressor, palette))
        settings["xaxis2"] = {"domain": [0.8, 1], "anchor": "y4", "rangemode": "tozero", "nticks": 4}
        settings["yaxis4"] = {"anchor": "x2", "autorange": "reversed", "tickfont": {"color": palette.text, "size": 12}}
        caption = _LEDGER_TITLE(bid=words.capital_bid, above=words.above, price=price_text(replay, found.trough_price))
        place = {"xref": "x2 domain", "yref": "paper", "x": 0.35, "y": 1.02, "yanchor": "bottom"}
        settings["annotations"].append({"text": size_heading(replay.instrument, caption), "showarrow": False, **place})
    margin = {"l": 64, "r": 16, "t": 64, "b": 40}
    return styled_figure(traces, palette, height=540, barmode="stack", margin=margin, **settings)


def _sweep_marks(replay: Replay, found: Anatomy, colour: str, palette: Palette) -> go.Scatter:
    sweeps = found.sweeps
    text = [
        _SWEEP(
            order=order_name(row.order_id, row.inferred) or _AN_ORDER, size=size_of(replay, row.qty), levels=row.levels
        )
        for row in sweeps.itertuples()
    ]
    size = 6 + 12 * np.sqrt(sweeps["qty"] / sweeps["qty"].max())
    marker = {"color": faded(colour, 0.7), "size": size, "line": {"color": palette.paper, "width": 1}}
    name = _LARGEST(sell=words_for(found.direction == "down").sell)
    x = axis_times(replay, instants(sweeps["time"]))
    return go.Scatter(
        x=x, y=sweeps["last_price"], name=name, mode="markers", marker=marker, text=text, hoverinfo="x+text"
    )


def _mark_signs(replay: Replay, found: Anatomy, settings: Json, palette: Palette) -> None:
    seen = found.signs[found.signs["seen"].fillna(False)]
    for rank, (name, x) in enumerate(zip(seen.index, axis_times(replay, instants(seen["time"])), strict=True)):
        line = {"color": palette.muted, "width": 1, "dash": "dot"}
        settings["shapes"].append({"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line})
        # The label goes to whichever edge is further from the price.
        prices = found.series["price"]
        high = prices[found.series["time"] >= seen["time"].iloc[rank]][:1].max() > (prices.min() + prices.max()) / 2
        height = (0.16 if high else 0.92) - 0.08 * rank
        place = {"x": x, "xanchor": "left", "yref": "y domain", "y": height, "yanchor": "bottom", "showarrow": False}
        font = {"size": 11, "color": palette.muted}
        settings["annotations"].append(
            {"text": str(SIGNS(name)), "font": font, "bgcolor": faded(palette.muted, 0.1), **place}
        )


def _waterfall(replay: Replay, found: Anatomy, resting: str, aggressor: str, palette: Palette) -> go.Bar:
    depth = found.depth.dropna()
    depth = depth[(depth != 0) | ~depth.index.isin(["repaired", "unexplained"])]
    # What came goes before what went, so that no bar dips below zero.
    change = (depth * np.where(depth.index.isin(["executed", "cancelled"]), -1, 1)).iloc[1:-1]
    change = change.sort_values(key=lambda shares: shares < 0, kind="stable")
    names, lot = ["starting", *change.index, "ending"], shown_lot(replay.instrument)
    heights = np.array([depth["starting"], *change, depth["ending"]])
    colours = {"added": faded(resting, 0.45), "executed": aggressor, "cancelled": resting, "repaired": palette.warning}
    colours |= {"unexplained": faded(palette.muted, 0.35)}
    labels = [size_cell(replay, height) for height in heights]
    labels[1:-1] = [label if label.startswith("-") else f"+{label}" for label in labels[1:-1]]
    return go.Bar(
        x=heights / lot,
        y=[f"{_LEDGER(name)}<br><b>{label}</b>" for name, label in zip(names, labels, strict=True)],
        base=np.append(np.cumsum(heights[:-1]) - heights[:-1], 0) / lot,
        orientation="h",
        width=0.55,
        marker={"color": [colours.get(name, palette.muted) for name in names]},
        hoverinfo="skip",
        showlegend=False,
        xaxis="x2",
        yaxis="y4",
    )


def order_figure(replay: Replay, story: OrderStory | WhatIf, title: str, palette_name: str, theme: str) -> go.Figure:
    """An order that rested: its fills among the trades, over its queue. One that never did: its fills by price."""
    palette = figure_palette(replay, palette_name, theme)
    fills, queue, lot, unit = story.fills, story.queue, shown_lot(replay.instrument), unit_name(replay.instrument)
    colour = palette.buy if story.side == "buy" else palette.sell
    for label in origin_labels(replay.feed):
        title = _LABELLED(title=title, label=label)
    heading = {"text": title, "x": 0, "xref": "paper", "font": {"size": 14}}
    if queue.empty:
        taken = fills.groupby("price")["qty"].sum() / lot
        labels = [f"{price:.{replay.market.decimals}f}" for price in taken.index]
        bars = go.Bar(x=taken, y=labels, orientation="h", marker={"color": colour}, name=_FILLED())
        axes = {"xaxis": {"title": _SIZE_FILLED(unit=unit)}, "yaxis": {"title": _PRICE(), "type": "category"}}
        return styled_figure([bars], palette, height=min(170 + 24 * len(taken), 460), title=heading, **axes)
    if isinstance(story, OrderStory) and story.remaining:
        queue = pd.concat([queue, queue.tail(1).assign(time=replay.instrument.timestamp(replay.span[1]))])
    queue = queue.iloc[extremes(queue["ahead"].to_numpy(float, na_value=0), queue["price"].to_numpy())]
    time = instants(queue["time"])
    margin = max((time[-1] - time[0]) // 10, SECOND)
    start, end = time[0] - margin, time[-1] + margin
    marker = {"color": colour, "size": 9, "line": {"color": palette.paper, "width": 1}}
    marks = {
        "mode": "markers",
        "marker": marker,
        "customdata": fills["qty"] / lot,
        "hovertemplate": _FILL(size="%{customdata:,}", price="%{y}"),
    }
    x, ahead = axis_times(replay, time), queue["ahead"].astype(float) / lot
    traces = [
        trade_prices(replay, start, end, palette),
        step_line(x, queue["price"], _ITS_PRICE(), colour, line_dash="dash"),
        go.Scatter(x=axis_times(replay, instants(fills["time"])), y=fills["price"], name=_FILLS(), **marks),
        step_line(x, ahead, _AHEAD(unit=unit), palette.accent, yaxis="y2", fill="tozeroy"),
        step_line(x, queue["remaining"] / lot, _UNFILLED(), colour, yaxis="y2"),
    ]
    settings = {
        "xaxis": {**time_axis(replay, start, end), "anchor": "y2"},
        "yaxis": {"domain": [0.5, 1], **price_axis(replay)},
        "yaxis2": {"domain": [0, 0.43], "title": unit_name(replay.instrument), "rangemode": "tozero"},
    }
    return styled_figure(traces, palette, height=400, title=heading, **settings)


def figure_palette(replay: Replay, name: str, theme: str) -> Palette:
    """Python cannot see a notebook's theme, so "auto" has no background, and greys that show on white and on black."""
    if one_of("theme", theme, ("auto", *THEMES)) != "auto":
        return palette_for(replay, name, theme)
    return palette_for(replay, name)._replace(paper="rgba(0,0,0,0)", grid=faded(_GREY, 0.25), text=_GREY, muted=_GREY)


def styled_figure(traces: list[go.Scatter | go.Bar], palette: Palette, **settings: Any) -> go.Figure:
    """Empty traces are left out, so that the legend names only what is drawn."""
    tools = {"bgcolor": palette.paper, "color": faded(palette.muted, 0.6), "activecolor": palette.accent}
    return go.Figure([trace for trace in traces if len(trace.x)], layout(palette, modebar=tools, **settings))


def price_axis(replay: Replay) -> Json:
    return {"title": _PRICE(), "tickformat": f".{replay.market.decimals}f"}


def trade_prices(replay: Replay, start: int, end: int, palette: Palette) -> go.Scatter:
    tape = replay.tape
    prints = slice(int(np.searchsorted(tape.time, start)), int(np.searchsorted(tape.time, end, "right")))
    time, price = tape.time[prints], replay.instrument.to_currency(tape.price[prints])
    kept = extremes(price)
    return step_line(axis_times(replay, time[kept]), price[kept], _TRADE_PRICE(), palette.text, line_width=1)


def step_line(x: list[str], y: Array | pd.Series, name: str, colour: str, **settings: Any) -> go.Scatter:
    """A line that keeps each value until the next. `settings` are Plotly's, such as `line_dash`."""
    line = {"color": colour, "width": 1.5, "shape": "hv"}
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=line, fillcolor=faded(colour, 0.15)).update(**settings)


def extremes(*lines: Array) -> Array:
    """Which points to draw: all of a short line; of a long one, the ends and the high and low of each stretch."""
    count = len(lines[0])
    if count <= _MOST_POINTS:
        return np.arange(count)
    width = math.ceil(2 * count / _MOST_POINTS)
    kept = [np.array([0, count - 1])]
    for values in lines:
        stretches = np.pad(values, (0, -count % width), "edge").reshape(-1, width)
        kept += [np.arange(len(stretches)) * width + pick(stretches, axis=1) for pick in (np.argmin, np.argmax)]
    return np.unique(np.concatenate(kept))


def instants(times: pd.Series) -> Array:
    return pd.DatetimeIndex(times).as_unit("ns").asi8
