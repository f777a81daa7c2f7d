"""True snapshots, whose stamps drift from the moments that they show, as the real ones do."""

import random
from itertools import islice
from typing import Any

import numpy as np

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.matching import Matcher
from tickscope.model import ASK, BID, SECOND, Phase, Snapshots

DEPTH, QUEUE = 10, 50
_PERIOD, _HEARTBEAT = 3 * SECOND, 60 * SECOND
_BEFORE_HOURS = 9 * 3600 * SECOND


class Camera:
    """Looks at the book every three seconds, and skips an unchanged one for up to a minute."""

    def __init__(self, matcher: Matcher, seed: int) -> None:
        self._matcher, self._random = matcher, random.Random(seed).random
        self._stamp = matcher.instrument.midnight + _BEFORE_HOURS
        self._frames = [self._frame(Phase.PRE_OPEN)]
        self._shown, self._drift = 0, 0.5
        self.due = self._stamp
        """The moment that the next snapshot will show."""

    def restart(self, time: int) -> None:
        """Begin a phase. The first stamp leaves time for an auction's trades to be published."""
        self._plan(time // _PERIOD * _PERIOD + _PERIOD)

    def shoot(self, phase: Phase) -> None:
        rows = self._matcher.rows
        if rows != self._shown or (rows and self._stamp - self._frames[-1]["time"] >= _HEARTBEAT):
            self._frames.append(self._frame(phase))
            self._shown = rows
        shenzhen_call = self._matcher.calling and self._matcher.instrument.venue == "SZSE"
        self._plan(self._stamp + _PERIOD * (3 if shenzhen_call else 1))

    def snapshots(self, phase: Phase) -> Snapshots:
        """All snapshots so far, ending with one of the present book."""
        frames = self._frames + [self._frame(phase)] * (self._matcher.rows != self._shown)
        return Snapshots.build(**{name: np.array([frame[name] for frame in frames]) for name in frames[0]})

    def _plan(self, stamp: int) -> None:
        """The moment shown wanders through the venue's window around the stamp."""
        opens, closes = self._matcher.rules.window or (0, 0)
        self._drift = min(max(self._drift + (self._random() - 0.5) / 4, 0.02), 0.98)
        self._stamp, self.due = stamp, stamp + opens + int(self._drift * (closes - opens))

    def _frame(self, phase: Phase) -> dict[str, Any]:
        matcher = self._matcher
        levels, queue, totals = np.zeros((3, 2, DEPTH), np.int64), np.zeros((2, QUEUE), np.int32), [0, 0]
        prices, sizes, orders = levels
        if not matcher.calling:
            for index, side in ((BID, matcher.sides[BUY]), (ASK, matcher.sides[SELL])):
                best = list(islice(side, DEPTH))
                if best:
                    levels[:, index, : len(best)].T[:] = [(level.price, level.qty, len(level.queue)) for level in best]
                    queue[index, : len(best[0].queue)] = list(islice(best[0].queue.values(), QUEUE))
                    totals[index] = sum([level.qty for level in dict.values(side.levels)])
        elif phase != Phase.HALT:
            # A call shows no book: level 1 holds its price and volume, and level 2 what would be left over.
            prices[:, 0], sizes[:, 0], surplus = matcher.indication()
            sizes[BID if surplus > 0 else ASK, 1] = abs(surplus)
        return {
            "time": self._stamp,
            "phase": phase,
            "last_price": matcher.last_price,
            "volume": matcher.volume,
            "trades": matcher.trades,
            "turnover": matcher.instrument.to_currency(matcher.turnover),
            "totals": totals,
            "price": prices,
            "qty": sizes,
            "orders": orders,
            "queue": queue,
        }
