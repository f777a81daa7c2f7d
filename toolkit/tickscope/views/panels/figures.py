"""Plotly figures of the panels that the player draws as rows of text, from the same rows. Each is of one moment."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from tickscope.engine import PlayClock
from tickscope.model import ASK, BID
from tickscope.views import theme
from tickscope.views.columns import rows
from tickscope.views.look import Look
from tickscope.views.panels.instants import Instants
from tickscope.views.panels.ladder import rungs
from tickscope.views.panels.queue import lines
from tickscope.views.panels.stretch import Stretch, whole_span
from tickscope.views.panels.trades import latest_trades
from tickscope.views.panels.trail import Trail
from tickscope.views.panels.trust import KINDS, trust_marks

ROW_HEIGHT = 30
"""Pixels. Plotly makes a lower row this high anyway if its text has a space."""
_BAR = {"type": "bar", "orientation": "h"}


def _rows(look: Look, traces: list[dict[str, Any]], labels: list[str]) -> dict[str, Any]:
    """A figure whose bars run across, in rows that are labelled from the top down."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [len(labels) - 0.5, -0.5]}
    axes = {
        "xaxis": theme.axis(look.colours),
        "yaxis": theme.axis(look.colours, showgrid=False, ticklabelstandoff=6, **ticks),
    }
    return {"data": traces, "layout": theme.layout(look.colours, barmode="overlay", **axes)}


def ladder_figure(now: Instants, overlay: bool) -> dict[str, Any]:
    look, levels, (ladder,), traces = now.look, now.levels, rows(rungs(now, overlay, {})), []
    for side, name, first in ((BID, "bids", levels), (ASK, "asks", 0)):
        own = {row: rung for row, rung in enumerate(ladder[first : first + levels], first) if rung.qty}
        colour = look.side_colour(side)
        notes = [
            (rung.size, rung.change and f"({rung.change})", rung.snapshot and f"{look.say('snapshot')} {rung.snapshot}")
            for rung in own.values()
        ]
        traces.append(
            {
                **_BAR,
                "name": look.say(name),
                "x": [rung.qty / look.lot for rung in own.values()],
                "y": list(own),
                "text": ["  ".join(filter(None, parts)) for parts in notes],
                "textfont": {"color": look.colours.text},
                "constraintext": "none",
                "hoverinfo": "text",
                "marker": {"color": [theme.faded(colour, 0.6 if rung.change else 0.3) for rung in own.values()]},
                "showlegend": False,
            }
        )
    return _rows(look, traces, [f"{rung.label}  {rung.price}" for rung in ladder])


def queue_figure(now: Instants, trails: Sequence[Trail]) -> dict[str, Any]:
    look, colours = now.look, now.look.colours
    (queues,), traces = rows(lines(now, now.levels, trails, head=199)), []
    special = {"followed": colours.accent, "ghost": colours.note, "anonymous": colours.muted}
    for row, line in enumerate(queues):
        sizes = [block.qty / look.lot for block in line.blocks]
        own = getattr(colours, line.side)
        fills = [next((special[kind] for kind in special if kind in block.kind), own) for block in line.blocks]
        traces.append(
            {
                **_BAR,
                "name": line.label,
                "x": sizes,
                "y": [row] * len(sizes),
                "base": [0, *accumulate(sizes)][:-1],
                "customdata": [block.name for block in line.blocks],
                "text": [block.size + " ★" * block.kind.endswith(("followed", "ghost")) for block in line.blocks],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": colours.text},
                "hovertemplate": f"%{{customdata}}: %{{text}} {look.unit}<extra></extra>",
                "marker": {
                    "color": [theme.faded(fill, 0.4) for fill in fills],
                    "line": {"color": colours.paper, "width": 1},
                },
                "showlegend": False,
            }
        )
    figure = _rows(look, traces, [f"{line.label}  {line.price}" for line in queues])
    figure["layout"]["uniformtext"] = {"minsize": 10, "mode": "hide"}
    return figure


def trades_figure(now: Instants, count: int) -> dict[str, Any]:
    look, colours, (trades,) = now.look, now.look.colours, rows(latest_trades(now, count))
    prints, side = trades["prints"], f"{look.say('side')}  {trades['footnote']}".strip()
    names = [look.say("time"), look.say("price"), f"{look.say('size')} ({look.unit})", side]
    values = [
        [look.replay.instrument.clock_text(look.origin + each.t) for each in prints],
        *([each[column] for each in prints] for column in (1, 2, 3)),
    ]
    sided = [getattr(colours, each.side or "text") for each in prints]
    fills = [[theme.faded(colours.warning, 0.2) if each.degraded else colours.paper for each in prints]]
    style = {"align": ["left", "right", "right", "left"], "line": {"color": colours.grid}, "height": ROW_HEIGHT}
    cells = {"values": values, "font": {"color": [colours.muted, sided, colours.text, sided]}, "fill": {"color": fills}}
    table = {
        "type": "table",
        "header": {"values": names, "fill": {"color": colours.raised}, **style},
        "cells": {**cells, **style},
    }
    return {"data": [table], "layout": theme.layout(colours)}


def trust_figure(look: Look) -> dict[str, Any]:
    colours, view = look.colours, Stretch(look)
    marks, traces = trust_marks(look, whole_span(PlayClock.of(look.replay))), []
    styles = (colours.good, colours.grid, colours.warning, colours.error, colours.text, colours.error, colours.text)
    for kind, colour in zip(KINDS, styles, strict=True):
        own = [mark for mark in marks if mark["kind"] == kind]
        starts, ends = (view.x([look.origin + mark[name] for mark in own]) for name in ("t", "end"))
        trace: dict[str, Any] = {"type": "scatter", "name": look.say(kind), "hoverinfo": "text"}
        labels = [theme.plain(mark["label"]) for mark in own]
        if kind in ("finding", "dive"):
            marker = {"symbol": "diamond" if kind == "finding" else "triangle-down", "size": 11, "color": colour}
            trace.update(x=starts, y=[1.4] * len(own), hovertext=labels, mode="markers", marker=marker)
        else:
            top = 0.6 if own and own[0]["backdrop"] else 1
            x = [
                time for start, end in zip(starts, ends, strict=True) for time in (start, start, end, end, start, None)
            ]
            trace.update(x=x, y=[0, top, top, 0, 0, None] * len(own), mode="lines", fill="toself", fillcolor=colour)
            trace.update(line={"color": colour, "width": 1}, text=look.say(kind))
        traces += [trace] * bool(own)
    xaxis = theme.axis(colours, **theme.time_axis(look.replay))
    return {
        "data": traces,
        "layout": theme.layout(colours, xaxis=xaxis, yaxis={"visible": False, "range": [0, 1.8]}, showlegend=True),
    }
