"""One pass of a day's arrivals through the matcher. It can stop at any time, take orders of one's own, and go on."""

import copy
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tickscope.engine import Moment, Replay
from tickscope.exchange import journal
from tickscope.exchange.matching import Matcher
from tickscope.exchange.publish import events_of
from tickscope.markets import schedule_of
from tickscope.model import Feed, Phase, flag
from tickscope.rerun.broker import Broker
from tickscope.rerun.history import CANCEL, KILLED, LIMIT, OWN_BEST, PHASE, History, book_at, gathers


class Run:
    """`history` is what will arrive, and the book starts as the real one at `start`, less the orders `without`.

    One's own instruction arrives after all of history that is stamped at or before its time.
    """

    def __init__(
        self, replay: Replay, history: History, start: Moment, without: set[int], holding: int, latency: int
    ) -> None:
        self._replay, self.start = replay, start
        self.matcher = Matcher(replay.instrument, replay.market.rules)
        self.matcher.now = start.time
        self.broker = Broker(replay, self.matcher, holding, latency)
        self.on_step: Callable[[], None] | None = None
        """Called after each step of history."""
        self.on_fills: Callable[[], None] | None = None
        """Called after each arrival that filled an order of one's own."""
        self.times: list[int] = history.time.tolist()
        self.done = 0
        """How many arrivals of history have been matched."""
        columns = history.what, history.order_id, history.side, history.price, history.qty, history.ends_step
        self._arrivals = list(zip(self.times, *(values.tolist() for values in columns), strict=True))
        self._number: dict[int, int] = {}
        """The matcher's number for each real order."""
        self._announces = not all(map(np.array_equal, replay.market.phases, schedule_of(replay.instrument)))
        """Whether the day has phases that its venue's schedule does not, such as a halt."""
        self._seeded = self._seed(without, int(np.count_nonzero(history.what == PHASE)))

    def _seed(self, without: set[int], phases_to_come: int) -> slice:
        """Set the market as it really was at the start. Returns the journal's rows for that."""
        replay, matcher, position = self._replay, self.matcher, self.start.position
        phases = replay.market.phases.phase.tolist()
        begun = list(map(Phase, phases[: len(phases) - phases_to_come]))
        for phase in begun:
            matcher.calling = gathers(phase, matcher.calling)
        if prints := replay.tape.count_at(position):
            matcher.last_price = int(replay.tape.price[prints - 1])
        for order_id, side, price, qty, held in book_at(replay, position):
            if order_id not in without:
                self._number[order_id] = matcher.limit(side, price, qty, caged=held)
        seeded = slice(matcher.rows)
        if self._announces and position:
            matcher.record(journal.STATUS, 0, 0, 0, begun[-1], 0)
        return seeded

    def fork(self) -> "Run":
        """A run that goes on from here without changing this one."""
        twin = copy.copy(self)
        twin.matcher, twin._number = self.matcher.copy(), self._number.copy()
        twin.broker = self.broker.copy(twin.matcher)
        return twin

    def run_to(self, time: int) -> None:
        """Match all that arrives up to and including a time."""
        matcher, pending = self.matcher, self.broker.pending
        while True:
            self._match_history(bisect_right(self.times, time, self.done))
            if not pending or pending[0].time > time:
                break
            matcher.now = pending[0].time
            self.broker.deliver()
            self._report()
        matcher.now = max(time, matcher.now)

    def _match_history(self, stop: int) -> None:
        """Match history up to its row `stop`, or until an instruction of one's own is due."""
        matcher, number, pending, on_step = self.matcher, self._number, self.broker.pending, self.on_step
        for time, what, order_id, side, price, qty, ends_step in map(
            self._arrivals.__getitem__, range(self.done, stop)
        ):
            if pending and pending[0].time < time:
                return
            matcher.now = time
            if what == LIMIT:
                number[order_id] = matcher.limit(side, price, qty)
            elif what == CANCEL:
                order = number.get(order_id, 0)
                if order in matcher.resting or order in matcher.held:
                    matcher.cancel(order)
            elif what == PHASE:
                self._begin(Phase(qty))
            elif what == OWN_BEST:
                number[order_id] = matcher.own_best(side, qty)
            elif what == KILLED:
                number[order_id] = order = matcher.record(journal.ADD, side, flag.MARKET, 0, qty, matcher.rows + 1)
                matcher.record(journal.CANCEL, side, journal.UNFILLED, 0, qty, order)
            else:
                number[order_id] = matcher.limit(side, price, qty, caged=False)
            self.done += 1
            if matcher.reports:
                self._report()
            if on_step and ends_step:
                on_step()

    def _begin(self, phase: Phase) -> None:
        matcher = self.matcher
        if gathers(phase, matcher.calling):
            matcher.start_call()
        elif matcher.calling:
            matcher.uncross()
        if self._announces:
            matcher.record(journal.STATUS, 0, 0, 0, phase, 0)

    def _report(self) -> None:
        if self.broker.book_fills() and self.on_fills:
            self.on_fills()

    def feed(self, until: int) -> Feed:
        """All that has happened so far, published in the real feed's style, and under the real orders' ids.

        If nothing happens at the time `until`, a status event there says that the rerun lasts so long.
        """
        real, written = self._replay.feed, self.matcher.journal.copy()
        if not written or journal.rows_of(written[-journal.ROW.itemsize :])["time"][0] < until:
            written += journal.pack(until, journal.STATUS, 0, flag.INFERRED, 0, Phase.UNKNOWN, 0, 0)
        rows = journal.rows_of(written)
        rows["flags"][self._seeded] = flag.RESTING
        ids = np.zeros(len(rows) + 1, np.int64)
        for numbers in (self._number, self.broker.numbers):
            ids[np.fromiter(numbers.values(), np.int64, len(numbers))] = np.fromiter(numbers, np.int64, len(numbers))
        low, high = self._replay.market.limits or (None, None)
        return Feed(
            replace(real.instrument, limit_down=low, limit_up=high),
            events_of(rows, ids, real.remainders),
            remainders=real.remainders,
            from_open=True,
            simulated=real.simulated,
            rerun=True,
            layout=real.layout,
        )
