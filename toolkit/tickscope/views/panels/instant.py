"""One moment as the panels need it: the book, and how it differs from a little earlier."""

from functools import cached_property

import numpy as np

from tickscope.engine import Book
from tickscope.engine.cursor import By, moved
from tickscope.engine.ladder import OFF_BOOK, fold
from tickscope.engine.moments import Moment
from tickscope.engine.placement import Verdict
from tickscope.engine.spans import Precision
from tickscope.markets import Indication
from tickscope.model import ASK, BID, MISSING, Array, Phase, Shape
from tickscope.model.instrument import clock_text
from tickscope.views.look import Look


class Instant:
    def __init__(self, look: Look, moment: Moment, by: By = "step", floor: int = 0) -> None:
        """Changes count from one `by` earlier, but never from before the position `floor`."""
        self.look, self.replay, self.by = look, look.replay, by
        self.time, self.position = moment
        replay = self.replay
        self.since = min(max(moved(replay, moment, -1, by).position, floor), self.position)
        self.phase = Phase(replay.phases.at(self.time))
        self.prints = int(replay.tape.count_at(self.position))
        start, self.applied = (int(replay.timeline.effect_end[each]) for each in (self.since, self.position))
        self.effects = replay.effects[start : self.applied]

        ladder = self._ladder = replay.ladder(self.since)
        self._before = ladder.side(BID), ladder.side(ASK)
        self.best_before = [_best(levels) for levels in self._before]
        fold(ladder, replay.effects, start, self.applied)
        self.sides = ladder.side(BID), ladder.side(ASK)
        self.best = [_best(levels) for levels in self.sides]

    @cached_property
    def changes(self) -> dict[tuple[int, int], int]:
        """The net change in shares at each side and price that has one."""
        levels, which = np.unique(self.effects["level"], return_inverse=True)
        rows, net = self.replay.levels[levels], np.bincount(which, self.effects["change"]).astype(np.int64)
        found = zip(rows["side"].tolist(), rows["price"].tolist(), net.tolist(), strict=True)
        return {
            (side, price): change
            for side, price, change in found
            if change and side != OFF_BOOK and self._seen(side, price)
        }

    def _seen(self, side: int, price: int) -> bool:
        """A level that only came into a snapshot's depth, or dropped out of it, did not change."""
        if self.replay.has_orders:
            return True
        ends = [
            levels["price"][-1]
            for levels in (self._before[side], self.sides[side])
            if len(levels) >= self.replay.snapshots.depth
        ]
        return all(price >= end if side == BID else price <= end for end in ends)

    @cached_property
    def in_call(self) -> bool:
        """Whether orders are gathering. An auction's trades are stamped a moment after its call ends."""
        bid, ask = self.best
        crossed = bid is not None and ask is not None and bid >= ask
        return self.phase.is_call or (crossed and self.phase != Phase.CONTINUOUS)

    @cached_property
    def indication(self) -> Indication:
        return self.replay.indication(self.position) if self.in_call else Indication(0, 0, 0)

    @cached_property
    def snapshot(self) -> int:
        """The latest snapshot, or MISSING."""
        return int(np.searchsorted(self.replay.snapshot_position, self.position, "right")) - 1

    def shown(self, side: int) -> tuple[Array, Array]:
        """Prices and sizes on one side of the latest snapshot, if it shows a book."""
        latest = self.replay.snapshots.take(slice(max(self.snapshot, 0), self.snapshot + 1))
        present = (latest.qty[:, side] > 0) & (latest.shapes() == Shape.BOOK)[:, None]
        return latest.price[:, side][present], latest.qty[:, side][present]

    def snapshot_verdict(self) -> str:
        """A sentence on the latest snapshot."""
        if self.snapshot == MISSING:
            return ""
        keys = {Verdict.MATCHED: "snapshot_matched", Verdict.MISMATCHED: "snapshot_mismatched"}
        key = keys.get(Verdict(self.replay.placements["verdict"][self.snapshot]), "snapshot_other")
        return self.look.say(key, time=clock_text(self.replay.snapshots.time[self.snapshot]))

    def warnings(self) -> dict[str, str]:
        """Why this book may be coarse or wrong."""
        book = Book(self.replay, Moment(self.time, self.position), self._ladder)
        found = {
            "coarse": book.precision != Precision.ORDERS and book.precision,
            "partial": book.partial and "partial",
            "degraded": book.degraded and "degraded",
        }
        return {kind: self.look.say(word) for kind, word in found.items() if word}

    def touch(self) -> str:
        """What lies between the two sides: the spread, a call's result, or why a side is missing."""
        look, (bid, ask), (price, volume, surplus) = self.look, self.best, self.indication
        if volume:
            left = look.say("surplus_buy" if surplus > 0 else "surplus_sell", amount=look.amount(abs(surplus)))
            return look.say("would_match", amount=look.amount(volume), price=look.price(price)) + left * bool(surplus)
        if bid is None and ask is None:
            return look.say("empty_book" if self.replay.has_orders or self.replay.snapshots.depth else "no_book")
        if self.in_call:
            return look.say("no_cross")
        if bid is None or ask is None:
            return look.say("no_bids" if bid is None else "no_asks")
        return look.say("spread", price=look.price(ask - bid))


def _best(levels: Array) -> int | None:
    return int(levels["price"][0]) if len(levels) else None
