"""Trading by hand: a rerun that takes orders as its day is played, and always has a replay to show."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay, rebuild
from tickscope.exchange.book import BUY
from tickscope.markets.costs import USUAL_COMMISSION
from tickscope.model import Array
from tickscope.rerun import arguments
from tickscope.rerun.account import Account, account_of, ledger
from tickscope.rerun.broker import OwnOrder
from tickscope.rerun.history import end_of_data, history_of
from tickscope.rerun.result import described
from tickscope.rerun.run import Run

_AHEAD, _MARGIN = 6000, 1000
"""How many arrivals are matched ahead of the clock, and how few may be left before more are."""
_PAUSE = 1_000_000
"""An instruction arrives a millisecond after the moment at which it is given, so that it comes after all on screen."""


class Waiting(NamedTuple):
    """An order of one's own in its queue."""

    order_id: int
    sign: int
    price: int
    """0 while the price cage holds it off the book."""
    qty: int
    ahead: int
    behind: int


class Standing(NamedTuple):
    """One's own account at a moment, in the model's units and in currency."""

    held: int
    sellable: int
    profit: float
    fees: float
    fills: int
    waiting: list[Waiting]


class Desk:
    """One run stands at the clock and takes the orders. A copy of it runs a little ahead, to make `replay`.

    So an order costs only that little, and not the rest of the day.
    """

    def __init__(self, real: Replay, holding: float) -> None:
        self._real = real
        held = arguments.size_units(real.instrument, holding, "holding") if holding else 0
        self._present = Run(real, history_of(real), arguments.start_of(real, None), set(), held, latency=0)
        self._ahead = self._present.fork()
        self.broker = self._present.broker
        self.end = end_of_data(real)
        self._look_ahead(self.now)

    @property
    def now(self) -> int:
        """The latest time that has been seen. No order can come before it."""
        return self._present.matcher.now

    def advance(self, time: int) -> None:
        self._present.run_to(min(time, self.end))

    def covers(self, time: int) -> bool:
        """Whether `replay` is complete until well after a time."""
        return self._ahead.done >= min(bisect_right(self._ahead.times, time) + _MARGIN, self._arrivals())

    def cover(self, time: int) -> bool:
        """Make it so. Returns whether that took a new `replay`, in which all earlier positions mean the same."""
        if self.covers(time):
            return False
        self._look_ahead(time)
        return True

    def place(self, side: str, price: float | None, qty: float) -> OwnOrder:
        order = self.broker.send(*arguments.checked_order(self._real.instrument, side, price, qty), self.now + _PAUSE)
        self._deliver()
        return order

    def cancel(self, order_ids: list[int]) -> str:
        """Returns why the last cancel was refused, if it was."""
        for order_id in order_ids:
            self.broker.send_cancel(order_id, self.now + _PAUSE)
        self._deliver()
        return self.broker.delivered[-1].refusal if order_ids else ""

    def result(self) -> tuple[Replay, Account]:
        """The rerun so far, as `rerun` would give it for these orders."""
        feed = described(self._real, self._present, self.now, set(), is_stretch=self.now < self.end)
        return rebuild(feed), account_of(self.broker, feed.events, USUAL_COMMISSION)

    def standing(self, position: int) -> Standing:
        """Profit is against not trading, at the last price."""
        replay, broker, book = self.replay, self.broker, self.ledger
        count, effects = int(book["position"].searchsorted(position, "right")), replay.timeline.effect_end[position]
        waiting = [self._waiting(number, effects) for number, begins, ends in self._lives if begins < effects <= ends]
        moved = book["sign"][:count] * book["qty"][:count]
        prints = replay.tape.count_at(position)
        worth = replay.instrument.value(int(replay.tape.price[prints - 1]), int(moved.sum())) if count else 0
        free = broker.holding + int(moved.sum() if broker.terms.sells_same_day else moved[moved < 0].sum())
        return Standing(
            held=broker.holding + int(moved.sum()),
            sellable=free - sum(order.qty for order in waiting if order.sign != BUY),
            profit=round(float(book["cash"][count - 1] + worth), 6) if count else 0.0,
            fees=float(book["fee"][:count].sum()),
            fills=count,
            waiting=waiting,
        )

    def _waiting(self, number: int, effects: int) -> Waiting:
        log, events = self.replay.log, self.replay.events
        level, event = log.order_level[number], log.order_event[number]
        orders, sizes = log.queues.queue(level, effects)
        place = int(np.argmax(orders == number))
        shares = sizes[place], sizes[:place].sum(), sizes[place + 1 :].sum()
        return Waiting(*map(int, (events.id[event], events.side[event], log.levels["price"][level], *shares)))

    def _arrivals(self) -> int:
        return bisect_right(self._present.times, self.end)

    def _deliver(self) -> None:
        self._present.run_to(self.now + _PAUSE)
        self._ahead = self._present.fork()
        self._look_ahead(self.now)

    def _look_ahead(self, time: int) -> None:
        run, stop = self._ahead, bisect_right(self._ahead.times, time) + _AHEAD
        run.run_to(run.times[stop] if stop < self._arrivals() else self.end)
        self.replay = replay = rebuild(run.feed(until=self._real.span[1]))
        events, effects, trades = replay.events, replay.log.effects, replay.tape.event
        own = np.fromiter(run.broker.numbers, np.int64)
        filled = [replay.tape.position[np.isin(ids[trades], own)] for ids in (events.buy_id, events.sell_id)]
        self.ledger: dict[str, Array] = ledger(run.broker, USUAL_COMMISSION)
        """One's own fills in `replay`, each with its `position` there. Some may still lie ahead of the clock."""
        self.ledger["position"] = np.sort(np.concatenate(filled))
        numbers = np.flatnonzero(np.isin(events.id[replay.log.order_event], own))
        rows = np.flatnonzero(np.isin(effects["order"], numbers))
        begins = {int(effects["order"][row]): row for row in rows[effects["count"][rows] > 0].tolist()}
        ends = {int(effects["order"][row]): row for row in rows[effects["count"][rows] < 0].tolist()}
        self._lives = [(number, first, ends.get(number, len(effects))) for number, first in begins.items()]
        """Each own order's number in the effects, with the effects that put it in a queue and take it out."""
