"""The tape as a list, newest first."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import aggressor_inferred
from tickscope.model import MISSING
from tickscope.views import theme
from tickscope.views.frames.columns import Records, Runs, coded, expand_ranges, range_sums, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.panels.panel import Panel, has_depth
from tickscope.views.theme import Json

ROW_HEIGHT = 30
"""Pixels in a figure. Plotly makes a lower row this high anyway if its text has a space."""
_SIDES = {1: "buy", -1: "sell", 0: ""}


class TradeRow(NamedTuple):
    t: int
    price: str
    size: str
    mark: str
    """The aggressor's side as a letter, with a star if that order is inferred; Σ for a sum of trades."""
    side: str
    position: int
    degraded: bool


def latest_trades(batch: FrameBatch, count: int = 30) -> Records:
    """For each moment, up to `count` `prints`, and a `footnote` that explains the marks among them."""
    fmt, tape = batch.fmt, batch.replay.tape
    # List each trade that any moment shows once, newest first. A moment's rows are then a run of that list.
    oldest, ends = np.maximum(batch.prints - count, tape.count_at(batch.floor)), np.unique(batch.prints)
    _, listed = expand_ranges(np.maximum(ends - count, np.append(oldest.min(), ends[:-1])), ends)
    start, stop = len(listed) - listed.searchsorted([batch.prints, oldest])
    listed = listed[::-1]

    def mark(side: int, starred: bool, summed: bool) -> str:
        letter = fmt.say(f"{_SIDES[side]}_mark") if side else ""
        return f"Σ{letter}" if summed else f"{letter}*" if starred else letter

    def footnote(starred: bool, summed: bool) -> str:
        return "  ".join(fmt.say(key) for key, used in (("inferred_hint", starred), ("summed_hint", summed)) if used)

    side, event, position = tape.side[listed], tape.event[listed], tape.position[listed]
    starred, summed = aggressor_inferred(batch.replay, event), event == MISSING
    found = Records(
        TradeRow,
        t=tape.time[listed] - fmt.origin,
        price=coded(fmt.price, tape.price[listed]),
        size=coded(fmt.size, tape.qty[listed]),
        mark=coded(mark, side, starred, summed),
        side=coded(_SIDES.get, side),
        position=position,
        degraded=coded(bool, batch.replay.trust.degraded.holds(position)),
    )
    marks_used = range_sums(starred, start, stop) > 0, range_sums(summed, start, stop) > 0
    return Records(dict, prints=Runs(found, start, stop), footnote=coded(footnote, *marks_used))


def figure(batch: FrameBatch, count: int) -> Json:
    """The trades of one moment as a table."""
    fmt, colours, (trades,) = batch.fmt, batch.fmt.colours, rows(latest_trades(batch, count))
    prints, side = trades["prints"], f"{fmt.say('side')}  {trades['footnote']}".strip()
    names = [fmt.say("time"), fmt.say("price"), f"{fmt.say('size')} ({fmt.unit})", side]
    times = [fmt.replay.instrument.clock_text(fmt.origin + row.t) for row in prints]
    values = [times, *([getattr(row, name) for row in prints] for name in ("price", "size", "mark"))]
    sided = [getattr(colours, row.side or "text") for row in prints]
    fills = [[theme.faded(colours.warning, 0.2) if row.degraded else colours.paper for row in prints]]
    style = {"align": ["left", "right", "right", "left"], "line": {"color": colours.grid}, "height": ROW_HEIGHT}
    header = {"values": names, "fill": {"color": colours.raised}}
    cells = {"values": values, "font": {"color": [colours.muted, sided, colours.text, sided]}, "fill": {"color": fills}}
    table = {"type": "table", "header": header | style, "cells": cells | style}
    return {"data": [table], "layout": theme.layout(colours)}


PANEL = Panel(
    "trades",
    ("Trades", "逐笔成交"),
    frames=latest_trades,
    painter="prints",
    order=140,
    opens=lambda replay: not has_depth(replay),
    sets=("replay", "quote"),
)
