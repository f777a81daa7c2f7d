"""Queues: each order at the best levels as a block in its place in line."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tickscope.engine import ANONYMOUS, EFFECT, PIECE, QueueIndex
from tickscope.model import BID, MISSING, Array
from tickscope.views.columns import Coded, Records, Runs, distinct, each
from tickscope.views.panels.instants import OUTWARD, Instants, from_the_top
from tickscope.views.panels.trail import Trail

_HEAD = 23
"""How many orders at the head of a long queue are a block each."""
_MOST_CHANGES = 1000
"""After this many effects, no order is marked as changed."""


class Block(NamedTuple):
    qty: int
    size: str
    name: str
    """An order id as text, since the browser's numbers are too short for one; otherwise what the block stands for."""
    kind: str
    """"order", with any of "changed", "noted" and "followed"; or "anonymous", "more" or "ghost"."""


class Line(NamedTuple):
    label: str
    side: str
    price: str
    size: str
    spare: int
    """Shares short of the longest line."""
    blocks: list[Block]


class _Levels(NamedTuple):
    """The level that each line shows."""

    moment: Array
    side: Array
    rank: Array
    price: Array
    qty: Array
    remaining: Array
    """With a last axis of trails, as has the next: the shares of each that wait in this line."""
    ahead: Array


def lines(
    now: Instants, levels: int, trails: Sequence[Trail] = (), noted: Collection[int] = (), head: int = _HEAD
) -> Runs:
    """`levels` lines a side, from the highest ask down. A trail's level, if it is further out, replaces the last."""
    look, replay, shown = now.look, now.replay, _levels(now, levels, trails)
    pinned = shown.remaining.any(axis=1)
    used = (shown.qty != 0) | pinned
    numbers = each(replay.log.level_at, shown.side, shown.price)
    level = np.where(shown.qty != 0, np.array(numbers.values)[numbers.codes], len(replay.log.prices))  # an end mark

    # Most lines look as they did a moment ago, and share their blocks.
    since = np.where(now.applied - now.applied_before < _MOST_CHANGES, now.applied_before, now.applied)
    before, count = (replay.log.queues.counts(level, applied[shown.moment]) for applied in (since, now.applied))
    detailed = _detailed(now, shown)
    snapshot, moment = np.where(detailed, now.snapshot[shown.moment], MISSING), np.where(pinned, shown.moment, MISSING)
    first, codes = distinct(level, count, before, snapshot, moment)
    order = np.lexsort((count[first], level[first]))
    first, codes = first[order], order.argsort()[codes]
    fresh = _Levels(*(values[first] for values in shown))
    if replay.has_orders:
        pieces = replay.log.queues.outlines(level[first], count[first], head, fresh.ahead)
    else:
        pieces = _snapshot_outlines(now, fresh, detailed[first], head)
    blocks = _blocks(now, pieces, fresh, since[fresh.moment], trails, noted)

    ghosts = np.array([trail.order_id is None for trail in trails], bool)
    length = (shown.qty + shown.remaining[:, ghosts].sum(axis=1)).reshape(now.count, -1)
    found = Records(
        Line,
        label=each(look.level, shown.side, shown.rank, where=(shown.qty != 0) | ~pinned),
        side=Coded(["buy", "sell"], shown.side),
        price=each(look.price, shown.price, where=used),
        size=each(look.size, shown.qty, where=used),
        spare=(length.max(axis=1, keepdims=True) - length).ravel(),
        blocks=Coded(blocks, codes),
    )
    return Runs.counted(found, np.full(now.count, 2 * levels))


def _levels(now: Instants, levels: int, trails: Sequence[Trail]) -> _Levels:
    """Each moment's lines, one after another."""
    moment, side, rank = np.indices((now.count, 2, levels))
    price, qty = now.top.price[:, :, :levels].copy(), now.top.qty[:, :, :levels].copy()
    remaining, ahead = (np.full((*qty.shape, len(trails)), value) for value in (0, MISSING))
    for row, position in enumerate(now.position.tolist() if trails else ()):
        waiting = [(k, trail.side, place) for k, trail in enumerate(trails) if (place := trail.place(position))]
        for own in {own for _, own, _ in waiting}:
            whole = now.replay.ladder(position).side(own)
            pinned = [place.price for _, where, place in waiting if where == own]
            prices = sorted([*dict.fromkeys([*pinned, *whole["price"][:levels].tolist()])][:levels], reverse=own == BID)
            for line, at in enumerate(prices):
                cell = row, own, line
                price[cell], qty[cell] = at, whole["qty"][whole["price"] == at].sum()
                rank[cell] = np.count_nonzero((at - whole["price"]) * OUTWARD[own] > 0)
                for k, where, place in waiting:
                    if (where, place.price) == (own, at):
                        remaining[cell][k], ahead[cell][k] = place.remaining, place.ahead
    found = map(from_the_top, (moment, side, rank, price, qty, remaining, ahead))
    return _Levels(*(values.reshape(qty.size, *values.shape[2:]) for values in found))


def _detailed(now: Instants, lines: _Levels) -> Array:
    """Without orders, a snapshot may still give the sizes at the head of the best level. Which lines those are."""
    if now.replay.has_orders:
        return np.zeros(len(lines.qty), bool)
    price, qty = (values[lines.moment, lines.side, 0] for values in now.shown)
    return (lines.rank == 0) & (lines.qty != 0) & (qty > 0) & (price == lines.price)


def _snapshot_outlines(now: Instants, lines: _Levels, detailed: Array, head: int) -> Array:
    """Each line as a queue of its own, of the sizes at its head and then the rest. None of them has an id."""
    given = now.replay.snapshots.queue
    sizes = np.zeros((len(detailed), given.shape[2]), np.int64)
    sizes[detailed] = np.maximum(given[now.snapshot[lines.moment[detailed]], lines.side[detailed]], 0)
    sizes[sizes.sum(axis=1) > lines.qty] = 0
    sizes = np.column_stack([sizes, lines.qty - sizes.sum(axis=1)])
    adds = np.zeros(np.count_nonzero(sizes), EFFECT)
    adds["level"], adds["change"] = sizes.nonzero()[0], sizes[sizes != 0]
    adds["order"], adds["count"] = np.arange(len(adds)), 1
    index = QueueIndex.build(adds, len(sizes), len(adds))
    pieces = index.outlines(np.arange(len(sizes)), np.diff(index.bounds), head, lines.ahead)
    pieces["order"] = ANONYMOUS
    return pieces


def _blocks(
    now: Instants, pieces: Array, lines: _Levels, since: Array, trails: Sequence[Trail], noted: Collection[int]
) -> Runs:
    """Each line's blocks. An order has changed if its last effect is its line's `since` or later."""
    look, replay = now.look, now.replay
    for k, trail in enumerate(trails):
        if trail.order_id is None:
            pieces = _with_ghost(pieces, lines.remaining[:, k], lines.ahead[:, k])
    line, named = pieces["queue"], (pieces["order"] != ANONYMOUS) & (pieces["orders"] == 1)
    ids, followed = np.zeros(len(pieces), np.int64), np.zeros(len(pieces), bool)
    ids[named] = replay.events.id[replay.log.order_event[pieces["order"][named]]]
    for k, trail in enumerate(trails):
        followed |= (ids == trail.order_id) & (lines.remaining[line, k] != 0)
    facts = pieces["qty"], pieces["orders"], ids, named & (pieces["effect"] >= since[line]), followed
    first, codes = distinct(*facts)
    qty, orders, ids, changed, followed = (values[first] for values in facts)

    def name(orders: int, order_id: int) -> str:
        if orders > 1:
            return look.say("more_orders", count=f"{orders:,}")
        return str(order_id) if order_id else look.say("anonymous" if orders else "ghost")

    def kind(orders: int, has_id: bool, changed: bool, noted: bool, followed: bool) -> str:
        if has_id:
            return "order" + " changed" * changed + " noted" * noted + " followed" * followed
        return "more" if orders > 1 else "anonymous" if orders else "ghost"

    kinds = each(kind, orders, ids != 0, changed, np.isin(ids, list(noted)), followed)
    found = Records(Block, qty=qty, size=each(look.size, qty), name=each(name, orders, ids), kind=kinds)
    return Runs.counted(Coded(found, codes), np.bincount(line, minlength=len(since)))


def _with_ghost(pieces: Array, remaining: Array, ahead: Array) -> Array:
    """A ghost is a piece of no orders, behind the shares that are `ahead` of it, or else last."""
    (lines,) = remaining.nonzero()
    ghosts = np.zeros(len(lines), PIECE)
    ghosts["queue"], ghosts["qty"] = lines, remaining[lines]
    start, stop = pieces["queue"].searchsorted([lines, lines + 1])
    passed = np.append(0, np.cumsum(pieces["qty"] * (pieces["orders"] > 0)))
    place = passed.searchsorted(passed[start] + ahead[lines], "right") - 1
    return np.insert(pieces, np.where(ahead[lines] == MISSING, stop, np.minimum(place, stop)), ghosts)
