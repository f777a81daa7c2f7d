"""Depth as a ladder: the best levels of each side, a row each."""

from typing import NamedTuple

import numpy as np

from tickscope.analysis.coverage import has_book
from tickscope.model import ASK, BID, MISSING, Array
from tickscope.views import theme
from tickscope.views.frames.columns import Coded, Records, Runs, coded, rows
from tickscope.views.frames.frame_batch import OUTWARD, FrameBatch, from_the_top
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json


class Rung(NamedTuple):
    """One level, as text. A level that is empty has only its label."""

    label: str
    price: str
    size: str
    orders: str
    change: str
    """Since the last step."""
    snapshot: str
    """The latest snapshot's size at this price, marked where it differs."""
    bar: int
    """Percent of the largest size shown."""
    qty: int
    noted: bool
    """Whether a note is pinned to this price."""


def rungs(batch: FrameBatch) -> Runs:
    """Each moment's rungs, from the highest ask down to the lowest bid."""
    fmt, lines = batch.fmt, 2 * batch.levels
    price, qty, orders = map(from_the_top, batch.top)
    held, largest = qty != 0, np.maximum(qty.max(axis=1, keepdims=True), 1)
    sides, ranks = from_the_top(np.indices((2, batch.levels))).tolist()
    found = Records(
        Rung,
        label=Coded(list(map(fmt.level, sides, ranks)), np.tile(np.arange(lines), batch.count)),
        price=coded(fmt.price, price, where=held),
        size=coded(fmt.size, qty, where=held),
        orders=coded("{:,}".format, orders, where=held & (orders != MISSING)),
        change=coded(fmt.change, from_the_top(_changes(batch)), where=held),
        snapshot=_snapshot_sizes(batch) if batch.overlay else Coded([""], np.zeros(qty.size, np.int8)),
        bar=(np.maximum(np.rint(100.0 * qty / largest), 1) * held).astype(np.int64).ravel(),
        qty=qty.ravel(),
        noted=coded(batch.noted_prices.__contains__, price),
    )
    return Runs.counted(found, np.full(batch.count, lines))


def figure(batch: FrameBatch) -> Json:
    """The rungs of one moment as bars."""
    fmt, levels, (ladder,), traces = batch.fmt, batch.levels, rows(rungs(batch)), []
    for side, name, first in ((BID, "bids", levels), (ASK, "asks", 0)):
        own = {row: rung for row, rung in enumerate(ladder[first : first + levels], first) if rung.qty}
        texts = [
            (rung.size, rung.change and f"({rung.change})", rung.snapshot and f"{fmt.say('snapshot')} {rung.snapshot}")
            for rung in own.values()
        ]
        colours = [theme.faded(fmt.side_colour(side), 0.6 if rung.change else 0.3) for rung in own.values()]
        traces.append(
            {
                "name": fmt.say(name),
                "x": [rung.qty / fmt.size_divisor for rung in own.values()],
                "y": list(own),
                "text": ["  ".join(filter(None, parts)) for parts in texts],
                "constraintext": "none",
                "hoverinfo": "text",
                "marker": {"color": colours},
            }
        )
    return theme.bars_in_rows(fmt.colours, traces, [f"{rung.label}  {rung.price}" for rung in ladder])


def _changes(batch: FrameBatch) -> Array:
    """The change in size at each of the best levels."""
    moment, side, price, qty = batch.changes
    change, rank = np.nonzero(batch.top.price[moment, side] == price[:, None])
    found = np.zeros_like(batch.top.qty)
    found[moment[change], side[change], rank] = qty[change]
    return found


def _snapshot_sizes(batch: FrameBatch) -> Coded:
    """The latest snapshot's size at each rung's price. A rung beyond the snapshot's last level is left blank."""
    price, qty = (values[:, :, None] for values in batch.snapshot_levels)
    further = (price - batch.top.price[..., None]) * OUTWARD[:, None, None]  # each snapshot level against each rung
    theirs, covered = (qty * (further == 0)).max(axis=-1), ((further >= 0) & (qty > 0)).any(axis=-1)
    return coded(
        lambda differs, size: ("≠ " if differs else "") + batch.fmt.size(size),
        from_the_top(theirs != batch.top.qty),
        from_the_top(theirs),
        where=from_the_top(covered & (batch.top.qty != 0)),
    )


def frames(batch: FrameBatch) -> Records:
    return Records(dict, rungs=rungs(batch), touch=batch.touch)


PANEL = Panel(
    "ladder",
    ("Ladder", "盘口"),
    frames=frames,
    painter="rungs",
    order=130,
    fills=has_book,
    opens=has_book,
    sets=("replay", "quote"),
)
