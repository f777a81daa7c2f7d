"""True snapshots, whose stamps drift from the moments that they show, as the real ones do."""

import random
from itertools import islice

import numpy as np
import numpy.typing as npt

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.matching import Matcher
from tickscope.exchange.styles import own_style
from tickscope.model import ASK, BID, SECOND, Phase, Snapshots

DEPTH, QUEUE = 10, 50
"""How many levels a snapshot shows, and how many orders of each best level."""
_PERIOD, _HEARTBEAT = 3 * SECOND, 60 * SECOND
_SLOW_PERIOD = 9 * SECOND
"""Between Shenzhen's snapshots during a call."""
_BEFORE_HOURS = 9 * 3600 * SECOND


class SnapshotPublisher:
    """Looks at the book every three seconds, and skips an unchanged one for up to a minute."""

    def __init__(self, matcher: Matcher, seed: int) -> None:
        self._matcher, self._random = matcher, random.Random(seed).random
        self._stamp = matcher.instrument.midnight + _BEFORE_HOURS
        self._rows: list[dict[str, npt.ArrayLike]] = []
        self._keep(Phase.PRE_OPEN)
        self._drift = 0.5
        """Where in the venue's window around its stamp a snapshot's moment lies, from 0 to 1."""
        self.due = self._stamp
        """The moment that the next snapshot will show."""

    def restart(self, time: int) -> None:
        """Begin a phase. The first stamp leaves time for an auction's trades to be published."""
        self._plan(time // _PERIOD * _PERIOD + _PERIOD)

    def take(self, phase: Phase) -> None:
        """Publish the snapshot that is due, and plan the next."""
        matcher = self._matcher
        if matcher.rows != self._last_journal_row or (matcher.rows and self._stamp - self._last_stamp >= _HEARTBEAT):
            self._keep(phase)
        slow = matcher.calling and own_style(matcher.instrument) == "shenzhen"
        self._plan(self._stamp + (_SLOW_PERIOD if slow else _PERIOD))

    def snapshots(self, phase: Phase) -> Snapshots:
        """All snapshots so far, ending with one of the present book."""
        rows = self._rows if self._matcher.rows == self._last_journal_row else [*self._rows, self._snapshot(phase)]
        return Snapshots.build(**{name: np.array([row[name] for row in rows]) for name in rows[0]})

    def _keep(self, phase: Phase) -> None:
        self._rows.append(self._snapshot(phase))
        self._last_journal_row, self._last_stamp = self._matcher.rows, self._stamp

    def _plan(self, stamp: int) -> None:
        """The moment shown wanders through the venue's window around the stamp."""
        opens, closes = self._matcher.rules.window or (0, 0)
        self._drift = min(max(self._drift + (self._random() - 0.5) / 4, 0.02), 0.98)
        self._stamp, self.due = stamp, stamp + opens + int(self._drift * (closes - opens))

    def _snapshot(self, phase: Phase) -> dict[str, npt.ArrayLike]:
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
