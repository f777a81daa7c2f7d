"""The books at many moments, and how each differs from one step before. Panels draw all their frames from it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tickscope.engine import OFF_BOOK, Book, By, Moment, Precision, Replay, moved, per_day
from tickscope.model import ASK, BID, MISSING, Array, Phase, Shape
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import Coded, coded, distinct, expand_ranges
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.time_window import day_of

if TYPE_CHECKING:
    from tickscope.day import Day

OUTWARD = np.array([-1, 1])
"""For BID and ASK, the way in which prices run from the best."""

_QUOTED_LEVELS = 5
"""How many levels of each side quote software counts in 委比."""
_CALLS = [phase for phase in Phase if phase.is_call]


class BestLevels(NamedTuple):
    """The best levels, as arrays of (moments, 2, levels). An empty level has a price of 0 and no shares."""

    price: Array
    qty: Array
    orders: Array
    """MISSING where the data cannot tell."""


class LevelChanges(NamedTuple):
    """A row for each level whose size changed, in order of moment, then side, then from the best price outward."""

    moment: Array
    side: Array
    price: Array
    qty: Array


@dataclass
class FrameBatch:
    """The moments that a panel is asked to draw. A user's panel needs only `books` and `day`.

    Each of its arrays has a row for each moment.
    """

    fmt: Formatter
    moments: Sequence[Moment]
    """Ascending."""
    levels: int = 1
    """How many levels of each side the panels show."""
    by: By = "step"
    """What a frame's changes are measured over: the last step, event, snapshot or length of time."""
    floor: int = 0
    """Nothing from before this position may be shown."""
    overlay: bool = False
    """Whether the latest snapshot is laid over the book."""
    followed: Sequence[OrderTrace] = ()
    noted_prices: Collection[int] = ()
    noted_orders: Collection[int] = ()
    bars: str = "1min"
    """The size of a candle."""

    def __post_init__(self) -> None:
        self.replay = replay = self.fmt.replay
        self.count = len(self.moments)
        self.time, self.position = (np.array(values, np.int64) for values in zip(*self.moments, strict=True))
        if self.by == "step":
            earlier = replay.steps[np.maximum(replay.steps.searchsorted(self.position) - 1, 0)]
        else:
            earlier = np.array([moved(replay, moment, -1, self.by).position for moment in self.moments])
        self.since = np.minimum(np.maximum(earlier, self.floor), self.position)
        """The position from which changes are measured. Names that end in `before` are of that position."""
        self.phase = replay.market.phases.at(self.time)
        self.prints = replay.tape.count_at(self.position)
        """How many trades of the tape have happened."""
        self.applied_before, self.applied = replay.timeline.effect_end[np.array([self.since, self.position])]
        """How many effects have been applied."""

        positions, which = np.unique(np.append(self.since, self.position), return_inverse=True)
        depth = max(self.levels, _QUOTED_LEVELS, 0 if replay.rebuilt else replay.snapshots.depth)
        books = _best_levels(replay, positions, depth)
        self._before, self._after = (BestLevels(*(values[rows] for values in books)) for rows in which.reshape(2, -1))
        self.top = BestLevels(*(values[:, :, : self.levels] for values in self._after))
        self.best_before, self.quoted_before = self._before.price[:, :, 0], self._before.qty[:, :, 0] != 0
        self.best, self.quoted = self.top.price[:, :, 0], self.top.qty[:, :, 0] != 0
        """For BID and ASK: the best price, and whether there is one."""

    @property
    def day(self) -> "Day":
        """The day that is drawn."""
        return day_of(self.replay)

    @property
    def books(self) -> Iterator[Book]:
        """The book at each moment."""
        return (Book(self.replay, moment) for moment in self.moments)

    def at_last_trade(self, values: Array) -> Array:
        """A column of the tape at each moment's last trade, or 0 before the first."""
        return np.where(self.prints > 0, values[self.prints - 1], 0) if len(values) else self.prints

    @property
    def extremes_so_far(self) -> tuple[Array, Array]:
        """The day's lowest and highest price after each trade of the tape."""
        return _extremes_so_far(self.replay)

    @property
    def quoted_size(self) -> Array:
        """For BID and ASK, the size at the best five levels."""
        return np.asarray(self._after.qty[:, :, :_QUOTED_LEVELS].sum(axis=2))

    @cached_property
    def effects(self) -> tuple[Array, Array]:
        """The effects from `since` on: the row of the moment that each led to, and the effects themselves."""
        moment, numbers = expand_ranges(self.applied_before, self.applied)
        return moment, self.replay.log.effects.take(numbers)

    @cached_property
    def changes(self) -> LevelChanges:
        (moment, effects), levels = self.effects, self.replay.log.levels
        keys, which = np.unique(moment * len(levels) + effects["level"], return_inverse=True)
        moment, level = np.divmod(keys, len(levels))
        net = np.bincount(which, effects["change"]).astype(np.int64)
        found = LevelChanges(moment, levels["side"][level].astype(np.int64), levels["price"][level], net)
        kept = np.flatnonzero((net != 0) & (found.side != OFF_BOOK))
        if not self.replay.rebuilt:
            kept = kept[self._in_both_snapshots(found.moment[kept], found.side[kept], found.price[kept])]
        return LevelChanges(*(values[kept] for values in found))

    def _in_both_snapshots(self, moment: Array, side: Array, price: Array) -> Array:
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
    def snapshot_levels(self) -> tuple[Array, Array]:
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
        return Coded([_warnings(self.fmt, Book(replay, self.moments[row])) for row in first.tolist()], codes)

    @cached_property
    def touch(self) -> Coded:
        """What lies between the two sides: the spread, a call's result, or why a side is missing."""
        fmt, replay = self.fmt, self.replay

        def text(bid: bool, ask: bool, gap: int, in_call: bool, price: int, volume: int, surplus: int) -> str:
            if volume:
                left = fmt.say("surplus_buy" if surplus > 0 else "surplus_sell", amount=fmt.amount(abs(surplus)))
                match = fmt.say("would_match", amount=fmt.amount(volume), price=fmt.price(price))
                return match + left if surplus else match
            if not bid and not ask:
                return fmt.say("empty_book" if replay.rebuilt or replay.snapshots.depth else "no_book")
            if in_call:
                return fmt.say("no_cross")
            if not bid or not ask:
                return fmt.say("no_asks" if bid else "no_bids")
            return fmt.say("spread", price=fmt.price(gap))

        return coded(text, *self.quoted.T, self.best[:, ASK] - self.best[:, BID], self.in_call, *self.indication)


def from_the_top(values: Array) -> Array:
    """(moments, 2, levels) as (moments, rows), from the highest ask down to the lowest bid."""
    return np.concatenate([values[:, ASK, ::-1], values[:, BID]], axis=1)


@per_day
def _extremes_so_far(replay: Replay) -> tuple[Array, Array]:
    return np.minimum.accumulate(replay.tape.price), np.maximum.accumulate(replay.tape.price)


def _best_levels(replay: Replay, positions: Array, levels: int) -> BestLevels:
    depth, prices = replay.depth(positions, levels), replay.log.prices
    # Back from currency to the model's integers, exactly. An empty level's NaN sorts last, and so becomes 0.
    rank = replay.instrument.to_currency(prices).searchsorted(depth.price)
    return BestLevels(np.append(prices, 0)[rank], depth.qty, depth.orders)


def _warnings(fmt: Formatter, book: Book) -> dict[str, str]:
    found = {
        "coarse": book.precision != Precision.ORDERS and book.precision,
        "partial": book.partial and "partial",
        "degraded": book.degraded and "degraded",
    }
    return {kind: fmt.say(word) for kind, word in found.items() if word}
