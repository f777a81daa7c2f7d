"""Queues: each order at the best levels as a block in its place in line."""

from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np

from tickscope.engine import ANONYMOUS, EFFECT, PIECE, QueueIndex
from tickscope.model import BID, MISSING, Array
from tickscope.views import theme
from tickscope.views.frames.columns import Coded, Records, Runs, coded, distinct, rows
from tickscope.views.frames.frame_batch import OUTWARD, FrameBatch, from_the_top
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json

_LEVELS = 5
_HEAD = 23
"""How many orders at the head of a long queue are a block each."""
_MOST_CHANGES = 1000
"""After this many effects, no order is marked as changed."""


class QueueBlock(NamedTuple):
    """One order, or a run of adjacent orders in the middle of a long queue."""

    qty: int
    size: str
    name: str
    """An order id as text, since the browser's numbers are too short for one; otherwise what the block stands for."""
    kind: str
    """"order", with any of "changed", "noted" and "followed"; or "anonymous", "more" or "ghost"."""


class QueueLine(NamedTuple):
    """The queue at one level."""

    label: str
    side: str
    price: str
    size: str
    spare: int
    """How much shorter it is than the longest line."""
    blocks: list[QueueBlock]


class _LineLevels(NamedTuple):
    """The level that each line shows."""

    moment: Array
    side: Array
    rank: Array
    price: Array
    qty: Array
    remaining: Array
    """(lines, followed orders): how much of each order waits in this line."""
    ahead: Array
    """(lines, followed orders): how much waits ahead of it, or MISSING."""


def lines(batch: FrameBatch, levels: int, head: int = _HEAD) -> Runs:
    """`levels` lines a side, from the highest ask down. A followed order's level, if further out, replaces the last."""
    fmt, log, shown = batch.fmt, batch.replay.log, _levels(batch, levels)
    has_followed = shown.remaining.any(axis=1)
    used = (shown.qty != 0) | has_followed
    numbers = coded(log.level_at, shown.side, shown.price)
    # An empty line stands on the end mark after the bids, a level that never holds anything.
    level = np.where(shown.qty != 0, np.array(numbers.values)[numbers.codes], len(log.prices))

    # Most lines look as they did a moment ago. Find those that differ, and work out blocks for them alone.
    since = np.where(batch.applied - batch.applied_before < _MOST_CHANGES, batch.applied_before, batch.applied)
    before, count = (log.queues.counts(level, applied[shown.moment]) for applied in (since, batch.applied))
    detailed = _detailed(batch, shown)
    snapshot = np.where(detailed, batch.snapshot[shown.moment], MISSING)
    first, codes = distinct(level, count, before, snapshot, np.where(has_followed, shown.moment, MISSING))
    order = np.lexsort((count[first], level[first]))  # as `outlines` needs them
    first, codes = first[order], order.argsort()[codes]
    fresh = _LineLevels(*(values[first] for values in shown))
    if batch.replay.has_orders:
        pieces = log.queues.outlines(level[first], count[first], head, fresh.ahead)
    else:
        pieces = _snapshot_outlines(batch, fresh, detailed[first], head)
    blocks = _blocks(batch, pieces, fresh, since[fresh.moment])

    ghosts = np.array([trace.is_ghost for trace in batch.followed], bool)
    length = (shown.qty + shown.remaining[:, ghosts].sum(axis=1)).reshape(batch.count, -1)
    found = Records(
        QueueLine,
        label=coded(fmt.level, shown.side, shown.rank, where=(shown.qty != 0) | ~has_followed),
        side=Coded(["buy", "sell"], shown.side),
        price=coded(fmt.price, shown.price, where=used),
        size=coded(fmt.size, shown.qty, where=used),
        spare=(length.max(axis=1, keepdims=True) - length).ravel(),
        blocks=Coded(blocks, codes),
    )
    return Runs.counted(found, np.full(batch.count, 2 * levels))


def figure(batch: FrameBatch) -> Json:
    """The lines of one moment as bars."""
    fmt, colours = batch.fmt, batch.fmt.colours
    (queues,), traces = rows(lines(batch, batch.levels, head=199)), []
    special = {"followed": colours.accent, "ghost": colours.note, "anonymous": colours.muted}
    for row, line in enumerate(queues):
        sizes, own = [block.qty / fmt.size_divisor for block in line.blocks], getattr(colours, line.side)
        fills = [next((special[kind] for kind in special if kind in block.kind), own) for block in line.blocks]
        stars = [" ★" if block.kind.endswith(("followed", "ghost")) else "" for block in line.blocks]
        outline = {"color": colours.paper, "width": 1}
        traces.append(
            {
                "name": line.label,
                "x": sizes,
                "y": [row] * len(sizes),
                "base": [0, *accumulate(sizes)][:-1],
                "customdata": [block.name for block in line.blocks],
                "text": [block.size + star for block, star in zip(line.blocks, stars, strict=True)],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "hovertemplate": f"%{{customdata}}: %{{text}} {fmt.unit}<extra></extra>",
                "marker": {"color": [theme.faded(fill, 0.4) for fill in fills], "line": outline},
            }
        )
    drawn = theme.bars_in_rows(colours, traces, [f"{line.label}  {line.price}" for line in queues])
    drawn["layout"]["uniformtext"] = {"minsize": 10, "mode": "hide"}
    return drawn


def _levels(batch: FrameBatch, levels: int) -> _LineLevels:
    """Each moment's lines, one after another."""
    moment, side, rank = np.indices((batch.count, 2, levels))
    price, qty = batch.top.price[:, :, :levels].copy(), batch.top.qty[:, :, :levels].copy()
    remaining, ahead = (np.full((*qty.shape, len(batch.followed)), value) for value in (0, MISSING))
    for row, position in enumerate(batch.position.tolist() if batch.followed else ()):
        places = {k: place for k, trace in enumerate(batch.followed) if (place := trace.place(position))}
        for own in {batch.followed[k].side for k in places}:
            # Choose this side's lines again: the followed orders' prices, and then the best of the rest.
            waiting = {k: place for k, place in places.items() if batch.followed[k].side == own}
            book = batch.replay.ladder(position).side(own)
            wanted = dict.fromkeys([*(place.price for place in waiting.values()), *book["price"][:levels].tolist()])
            for line, at in enumerate(sorted(list(wanted)[:levels], reverse=own == BID)):
                cell = row, own, line
                price[cell], qty[cell] = at, book["qty"][book["price"] == at].sum()
                rank[cell] = np.count_nonzero((at - book["price"]) * OUTWARD[own] > 0)
                for k, place in waiting.items():
                    if place.price == at:
                        remaining[cell][k], ahead[cell][k] = place.remaining, place.ahead
    found = map(from_the_top, (moment, side, rank, price, qty, remaining, ahead))
    return _LineLevels(*(values.reshape(qty.size, *values.shape[2:]) for values in found))


def _detailed(batch: FrameBatch, lines: _LineLevels) -> Array:
    """Which lines a snapshot gives order sizes for. In a day of snapshots it may, at the head of each best level."""
    if batch.replay.rebuilt:
        return np.zeros(len(lines.qty), bool)
    price, qty = (values[lines.moment, lines.side, 0] for values in batch.snapshot_levels)
    return (lines.rank == 0) & (lines.qty != 0) & (qty > 0) & (price == lines.price)


def _snapshot_outlines(batch: FrameBatch, lines: _LineLevels, detailed: Array, head: int) -> Array:
    """Each line as a queue of its own, of the sizes at its head and then the rest. None of them has an id."""
    given = batch.replay.snapshots.queue
    sizes = np.zeros((len(detailed), given.shape[2]), np.int64)
    sizes[detailed] = np.maximum(given[batch.snapshot[lines.moment[detailed]], lines.side[detailed]], 0)
    sizes[sizes.sum(axis=1) > lines.qty] = 0
    sizes = np.column_stack([sizes, lines.qty - sizes.sum(axis=1)])
    adds = np.zeros(np.count_nonzero(sizes), EFFECT)
    adds["level"], adds["change"] = sizes.nonzero()[0], sizes[sizes != 0]
    adds["order"], adds["count"] = np.arange(len(adds)), 1
    index = QueueIndex.build(adds, len(sizes), len(adds))
    pieces = index.outlines(np.arange(len(sizes)), np.diff(index.bounds), head, lines.ahead)
    pieces["order"] = ANONYMOUS
    return pieces


def _blocks(batch: FrameBatch, pieces: Array, lines: _LineLevels, since: Array) -> Runs:
    """Each line's blocks. An order has changed if its last effect is its line's `since` or later."""
    fmt, replay = batch.fmt, batch.replay
    for k, trace in enumerate(batch.followed):
        if trace.is_ghost:
            pieces = _with_ghost(pieces, lines.remaining[:, k], lines.ahead[:, k])
    line, named = pieces["queue"], (pieces["order"] != ANONYMOUS) & (pieces["orders"] == 1)
    ids, followed = np.zeros(len(pieces), np.int64), np.zeros(len(pieces), bool)
    ids[named] = replay.events.id[replay.log.order_event[pieces["order"][named]]]
    for k, trace in enumerate(batch.followed):
        followed |= (ids == trace.order_id) & (lines.remaining[line, k] != 0)
    facts = pieces["qty"], pieces["orders"], ids, named & (pieces["effect"] >= since[line]), followed
    first, codes = distinct(*facts)
    qty, orders, ids, changed, followed = (values[first] for values in facts)

    def name(orders: int, order_id: int) -> str:
        if orders > 1:
            return fmt.say("more_orders", count=f"{orders:,}")
        return str(order_id) if order_id else fmt.say("anonymous" if orders else "ghost")

    def kind(orders: int, has_id: bool, changed: bool, noted: bool, followed: bool) -> str:
        if has_id:
            return " ".join(compress(("order", "changed", "noted", "followed"), (True, changed, noted, followed)))
        return "more" if orders > 1 else "anonymous" if orders else "ghost"

    kinds = coded(kind, orders, ids != 0, changed, np.isin(ids, list(batch.noted_orders)), followed)
    found = Records(QueueBlock, qty=qty, size=coded(fmt.size, qty), name=coded(name, orders, ids), kind=kinds)
    return Runs.counted(Coded(found, codes), np.bincount(line, minlength=len(since)))


def _with_ghost(pieces: Array, remaining: Array, ahead: Array) -> Array:
    """Add a ghost to its lines, as a piece of no orders: behind the size that is `ahead` of it, or else last."""
    (lines,) = remaining.nonzero()
    ghosts = np.zeros(len(lines), PIECE)
    ghosts["queue"], ghosts["qty"] = lines, remaining[lines]
    start, stop = pieces["queue"].searchsorted([lines, lines + 1])
    passed = np.append(0, np.cumsum(pieces["qty"] * (pieces["orders"] > 0)))
    place = passed.searchsorted(passed[start] + ahead[lines], "right") - 1
    return np.insert(pieces, np.where(ahead[lines] == MISSING, stop, np.minimum(place, stop)), ghosts)


def frames(batch: FrameBatch) -> Runs:
    return lines(batch, min(batch.levels, _LEVELS))


PANEL = Panel(
    "queue",
    ("Queues", "委托队列"),
    frames=frames,
    painter="blocks",
    order=120,
    fills=lambda replay: replay.has_orders or replay.snapshots.queue.shape[-1] > 0,
    sets=("replay",),
)
