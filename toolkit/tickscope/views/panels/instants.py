"""Moments as the panels need them: the books, and how each differs from a little earlier."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tickscope.engine import OFF_BOOK, Book, By, Moment, Precision, Replay, moved
from tickscope.model import ASK, BID, MISSING, Array, Phase, Shape
from tickscope.views.columns import Coded, distinct, each, spread
from tickscope.views.look import Look

OUTWARD = np.array([-1, 1])
"""For BID and ASK, the way in which prices run from the best."""

_CALLS = [phase for phase in Phase if phase.is_call]


class Top(NamedTuple):
    """The best levels, as arrays of (moments, 2, levels). An empty level has a price of 0 and no shares."""

    price: Array
    qty: Array
    orders: Array
    """MISSING where the data cannot tell."""


class Changes(NamedTuple):
    """A row for each level whose shares changed, in order of moment, then side, then from the best price outward."""

    moment: Array
    side: Array
    price: Array
    shares: Array


class Instants:
    """Each array has a row for each moment. `best` and `quoted` have a column for each side."""

    def __init__(self, look: Look, moments: Sequence[Moment], levels: int = 1, by: By = "step", floor: int = 0) -> None:
        """Panels show `levels` a side. Changes count from one `by` earlier, but never from before position `floor`."""
        self.look, self.replay, self.moments, self.levels, self.by = look, look.replay, moments, levels, by
        replay, self.count = self.replay, len(moments)
        self.time, self.position = (np.array(values, np.int64) for values in zip(*moments, strict=True))
        if by == "step":
            earlier = replay.steps[np.maximum(replay.steps.searchsorted(self.position) - 1, 0)]
        else:
            earlier = np.array([moved(replay, moment, -1, by).position for moment in moments])
        self.since = np.minimum(np.maximum(earlier, floor), self.position)
        self.phase = replay.market.phases.at(self.time)
        self.prints = replay.tape.count_at(self.position)
        self.applied_before, self.applied = replay.timeline.effect_end[np.array([self.since, self.position])]

        positions, which = np.unique(np.append(self.since, self.position), return_inverse=True)
        books = _tops(replay, positions, levels if replay.has_orders else max(levels, replay.snapshots.depth))
        self._before, self._after = (Top(*(values[rows] for values in books)) for rows in which.reshape(2, -1))
        self.top = Top(*(values[:, :, :levels] for values in self._after))
        self.best_before, self.quoted_before = self._before.price[:, :, 0], self._before.qty[:, :, 0] != 0
        self.best, self.quoted = self.top.price[:, :, 0], self.top.qty[:, :, 0] != 0

    @cached_property
    def effects(self) -> tuple[Array, Array]:
        """The effects since a little earlier: the moment of each, and the effects."""
        moment, numbers = spread(self.applied_before, self.applied)
        return moment, self.replay.log.effects.take(numbers)

    @cached_property
    def changes(self) -> Changes:
        (moment, effects), levels = self.effects, self.replay.log.levels
        keys, which = np.unique(moment * len(levels) + effects["level"], return_inverse=True)
        moment, level = np.divmod(keys, len(levels))
        net = np.bincount(which, effects["change"]).astype(np.int64)
        found = Changes(moment, levels["side"][level].astype(np.int64), levels["price"][level], net)
        kept = np.flatnonzero((net != 0) & (found.side != OFF_BOOK))
        if not self.replay.has_orders:
            kept = kept[self._seen(found.moment[kept], found.side[kept], found.price[kept])]
        return Changes(*(values[kept] for values in found))

    def _seen(self, moment: Array, side: Array, price: Array) -> Array:
        """A level that only came into a snapshot's depth, or dropped out of it, did not change."""
        deepest = moment, side, self.replay.snapshots.depth - 1
        before, after = (
            (top.qty[deepest] == 0) | ((top.price[deepest] - price) * OUTWARD[side] >= 0)
            for top in (self._before, self._after)
        )
        return before & after

    @cached_property
    def in_call(self) -> Array:
        """Whether orders are gathering. An auction's trades are stamped a moment after its call ends."""
        return (self.phase[:, None] == _CALLS).any(axis=1) | self.awaits_auction(self.best, self.quoted)

    def awaits_auction(self, best: Array, quoted: Array) -> Array:
        """Whether these best prices cross outside continuous trading."""
        return quoted.all(axis=1) & (best[:, BID] >= best[:, ASK]) & (self.phase != Phase.CONTINUOUS)

    @cached_property
    def indication(self) -> Array:
        """Three rows: the price, volume and surplus of a call. They are 0 at other times."""
        found = np.zeros((self.count, 3), np.int64)
        if self.in_call.any():
            found[self.in_call] = list(map(self.replay.auctions.indication, self.position[self.in_call].tolist()))
        return found.T

    @cached_property
    def snapshot(self) -> Array:
        """The latest snapshot, or MISSING."""
        return self.replay.snapshot_position.searchsorted(self.position, "right") - 1

    @cached_property
    def shown(self) -> tuple[Array, Array]:
        """The latest snapshot's prices and sizes, as (moments, 2, depth). No shares where it shows no book."""
        if not self.replay.snapshots.size or not self.replay.snapshots.depth:
            return (np.zeros((self.count, 2, 1), np.int64),) * 2
        latest = self.replay.snapshots.take(self.snapshot)
        book = (self.snapshot != MISSING) & (latest.shapes() == Shape.BOOK)
        return latest.price, np.maximum(latest.qty, 0) * book[:, None, None]

    @cached_property
    def warnings(self) -> Coded:
        """Why each book may be coarse or wrong, as a dict by kind."""
        replay = self.replay
        spans = replay.trust.anonymous.holds(self.position), replay.trust.degraded.holds(self.position)
        first, codes = distinct(*spans, self.snapshot >= replay.alignment.base)
        return Coded([_warnings(self.look, Book(replay, self.moments[row])) for row in first.tolist()], codes)

    @cached_property
    def touch(self) -> Coded:
        """What lies between the two sides: the spread, a call's result, or why a side is missing."""
        look, replay = self.look, self.replay

        def text(bid: bool, ask: bool, gap: int, in_call: bool, price: int, volume: int, surplus: int) -> str:
            if volume:
                left = look.say("surplus_buy" if surplus > 0 else "surplus_sell", amount=look.amount(abs(surplus)))
                match = look.say("would_match", amount=look.amount(volume), price=look.price(price))
                return match + left * bool(surplus)
            if not bid and not ask:
                return look.say("empty_book" if replay.has_orders or replay.snapshots.depth else "no_book")
            if in_call:
                return look.say("no_cross")
            if not bid or not ask:
                return look.say("no_asks" if bid else "no_bids")
            return look.say("spread", price=look.price(gap))

        return each(text, *self.quoted.T, self.best[:, ASK] - self.best[:, BID], self.in_call, *self.indication)


def from_the_top(values: Array) -> Array:
    """(moments, 2, levels) as (moments, rows), from the highest ask down to the lowest bid."""
    return np.concatenate([values[:, ASK, ::-1], values[:, BID]], axis=1)


def places(levels: int) -> Array:
    """Two arrays: the side and the rank of each row of `from_the_top`."""
    return from_the_top(np.indices((2, levels)))


def _tops(replay: Replay, positions: Array, levels: int) -> Top:
    depth = replay.depth(positions, levels)
    rank = (replay.log.prices / replay.instrument.price_scale).searchsorted(
        depth.price
    )  # an empty level's NaN comes last
    return Top(np.append(replay.log.prices, 0)[rank], depth.qty, depth.orders)


def _warnings(look: Look, book: Book) -> dict[str, str]:
    found = {
        "coarse": book.precision != Precision.ORDERS and book.precision,
        "partial": book.partial and "partial",
        "degraded": book.degraded and "degraded",
    }
    return {kind: look.say(word) for kind, word in found.items() if word}
