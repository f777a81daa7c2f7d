"""Queues: each order at the best levels as a block in its place in line."""

from collections.abc import Collection, Set
from typing import Any, NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.engine.effects import ANONYMOUS
from tickscope.model import ASK, BID, MISSING, Array
from tickscope.views.panels.instant import Instant
from tickscope.views.panels.trail import Place, Trail

MOST_BLOCKS = 24
Places = list[tuple[Trail, Place]]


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
    price: str = ""
    size: str = ""
    spare: int = 0
    """Shares short of the longest line."""
    blocks: tuple[Block, ...] = ()


class MovingQueues:
    """Each level's queue is kept as last seen and moved from there, so playing costs only what happened in between."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._levels: dict[int, tuple[int, Array, Array]] = {}
        self._drawn: dict[int, tuple[Any, tuple[Block, ...]]] = {}

    def blocks(
        self, now: Instant, side: int, price: int, here: Places, noted: Set[int], most: int
    ) -> tuple[Block, ...]:
        """A level's blocks. Most levels look as they did a frame ago, and are not worked out again."""
        level = self._replay.level_at(side, price)
        if level == MISSING:
            return _blocks(now, np.empty(0, np.int32), np.empty(0, np.int64), here, noted, most)
        if here or (side, price) in now.changes or not self._replay.has_orders:
            return _blocks(now, *_detailed(now, side, price, *self.at(level, now.applied)), here, noted, most)
        state = self._count(level, now.applied), noted, most, now.look
        if level not in self._drawn or self._drawn[level][0] != state:
            self._drawn[level] = state, _blocks(now, *self.at(level, now.applied), here, noted, most)
        return self._drawn[level][1]

    def _count(self, level: int, applied: int) -> int:
        return int(self._replay.queues.of_level(level).searchsorted(np.int32(applied)))

    def at(self, level: int, applied: int) -> tuple[Array, Array]:
        """A level's orders and their sizes after this many effects, head first, as `QueueIndex.queue` gives them."""
        index = self._replay.queues
        if level not in self._levels:
            places = int(index.joined[level]) + 1
            self._levels[level] = 0, np.full(places, ANONYMOUS, np.int32), np.zeros(places, np.int64)
        (done, orders, qty), numbers = self._levels[level], index.of_level(level)
        wanted = self._count(level, applied)
        if wanted != done:
            effects = index.effects.take(numbers[min(done, wanted) : max(done, wanted)])
            named, place = effects["order"] != ANONYMOUS, np.zeros(len(effects), np.intp)
            place[named] = index.rank[effects["order"][named]] + 1
            orders[place] = effects["order"]
            np.add.at(qty, place, effects["change"] if wanted > done else -effects["change"])
            self._levels[level] = wanted, orders, qty
        live = np.flatnonzero(qty != 0)
        return orders[live], qty[live]


def lines(
    now: Instant,
    queues: MovingQueues,
    levels: int,
    trails: Collection[Trail] = (),
    noted: Set[int] = frozenset(),
    most: int = MOST_BLOCKS,
) -> list[Line]:
    """`levels` lines a side, from the highest ask down. A trail's level, if it is further out, replaces the last."""
    look, sides = now.look, []
    for side, name in ((BID, "buy"), (ASK, "sell")):
        prices = now.sides[side]["price"]
        places = [(trail, place) for trail in trails if trail.side == side and (place := trail.place(now.position))]
        pinned = {place.price for _, place in places}
        best = prices[:levels].tolist()
        rows = []
        for price in sorted([*pinned, *(price for price in best if price not in pinned)][:levels], reverse=side == BID):
            rank = (
                best.index(price) if price in best else int((prices > price if side == BID else prices < price).sum())
            )
            blocks = queues.blocks(now, side, price, [each for each in places if each[1].price == price], noted, most)
            total = sum(block.qty for block in blocks if block.kind != "ghost")
            rows.append(
                Line(look.level(side, rank) if total else "", name, look.price(price), look.size(total), 0, blocks)
            )
        sides.append(rows + [Line(look.level(side, rank), name) for rank in range(len(rows), levels)])
    rows = sides[ASK][::-1] + sides[BID]
    lengths = [sum(block.qty for block in row.blocks) for row in rows]
    longest = max(lengths)
    return [Line(*row[:4], longest - length, row.blocks) for row, length in zip(rows, lengths, strict=True)]


def _detailed(now: Instant, side: int, price: int, orders: Array, qty: Array) -> tuple[Array, Array]:
    """Without orders, a snapshot may still give the sizes at the head of the best level."""
    replay = now.replay
    if not replay.has_orders and price == now.best[side] and price in now.shown(side)[0][:1]:
        head = replay.snapshots.queue[now.snapshot, side]
        sizes = np.append(head[head > 0], qty.sum() - head[head > 0].sum())
        if sizes[-1] >= 0:
            return np.full(np.count_nonzero(sizes), ANONYMOUS), sizes[sizes > 0]
    return orders, qty


def _blocks(now: Instant, orders: Array, qty: Array, trails: Places, noted: Set[int], most: int) -> tuple[Block, ...]:
    """The first orders, the last, and any that is followed stand alone. Each run of others is one block."""
    look, replay, ends = now.look, now.replay, qty.cumsum()
    places = [len(qty) if at.ahead == MISSING else int(ends.searchsorted(at.ahead, "right")) for _, at in trails]
    cuts = {*range(min(len(qty), most)), max(len(qty) - 1, 0), len(qty), *places, *(place + 1 for place in places)}
    *starts, _ = cuts_in_order = sorted(cut for cut in cuts if cut <= len(qty))
    followed = {trail.order_id for trail, _ in trails}
    changed = set(now.effects["order"].tolist()) if len(now.effects) < 1000 else set()
    heads, sizes = orders[starts], np.add.reduceat(qty, starts).tolist() if starts else []
    ids = replay.events.id[replay.order_event[heads]].tolist() if len(replay.order_event) else [0] * len(starts)
    blocks = []
    for start, stop, order, order_id, size in zip(starts, cuts_in_order[1:], heads.tolist(), ids, sizes, strict=True):
        if stop - start > 1:
            name, kind = look.say("more_orders", count=f"{stop - start:,}"), "more"
        elif order == ANONYMOUS or not order_id:
            name, kind = look.say("anonymous"), "anonymous"
        else:
            name = str(order_id)
            kind = "order" + " changed" * (order in changed) + " noted" * (order_id in noted)
            kind += " followed" * (order_id in followed)
        blocks.append(Block(size, look.size(size), name, kind))
    for (trail, (_, remaining, _)), place in zip(trails, places, strict=True):
        if trail.order_id is None:
            blocks.insert(
                cuts_in_order.index(place), Block(remaining, look.size(remaining), look.say("ghost"), "ghost")
            )
    return tuple(blocks)
