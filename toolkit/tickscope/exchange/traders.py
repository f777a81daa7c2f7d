"""A crowd of simulated traders, who pull the price after the value that a scenario gives the stock."""

import datetime as dt
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import pairwise
from numbers import Integral

import numpy as np

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.habits import STAMP, Intent, draw_intents
from tickscope.exchange.publish import Style, publish, style_for
from tickscope.exchange.scenarios import Scenario, Script, script_for
from tickscope.exchange.session import DATE, SYMBOLS, Session, listing
from tickscope.model import SECOND, Feed, Phase

FEWEST_EVENTS, MOST_EVENTS = 1_000, 100_000_000
_CHANNEL = 30_000_000
"""The messages of one channel in a day."""
_LARGEST_ORDER = 1_000_000
_TAKERS, _PULLERS = 0.30, 0.36
"""Roles are drawn from 0 to 1: takers up to the first number, traders who pull a quote up to the second."""


def simulate_feed(
    scenario: Scenario = "dive",
    events: int = 120_000,
    seed: int = 0,
    style: Style | None = None,
    symbol: str | None = None,
    date: dt.date | str = DATE,
    prev_close: float = 20.0,
) -> Feed:
    """A whole day of about `events` events; see `tickscope.simulate`."""
    if not FEWEST_EVENTS <= events <= MOST_EVENTS:
        raise ValueError(f"events must be from {FEWEST_EVENTS:,} to {MOST_EVENTS:,}, not {events!r}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise ValueError(f"seed must be a whole number from 0 to {2**32 - 1:,}, not {seed!r}")
    instrument = listing(symbol or SYMBOLS.get(style or "", SYMBOLS["shenzhen"]), date, prev_close)
    session = Session(instrument, int(seed))
    style = style_for(session, style)
    # NumPy promises that RandomState's numbers never change, which it does not for its newer generators.
    random = np.random.RandomState(seed)
    script = script_for(scenario, (session.rules.limits or (10,))[0] / 100, random)
    Traders(session, style).trade(script, int(events), random)
    return publish(session, style, seed, crowd=max(_CHANNEL // int(events), 8))


class Traders:
    """Takers cross the spread, makers quote around it and mostly cancel later, and some pull a threatened quote."""

    def __init__(self, session: Session, style: Style) -> None:
        self.session, self.matcher, instrument = session, session.matcher, session.instrument
        self.bids, self.asks = self.matcher.sides[BUY], self.matcher.sides[SELL]
        self.tick, self.lot, self.close = self.matcher.tick, session.rules.lot, instrument.prev_close or 0
        self.low, self.high = instrument.limit_down or self.tick, instrument.limit_up or 2 * self.close
        self.step = max(self.tick, self.close // 2000)
        """The distance that traders think in: a tick, or five basis points if that is more."""
        self.cancels: list[int] = []
        """A heap of the cancels to come: each one's time in stamps, with its order in the low 32 bits."""
        self.hides_filled, self.hidden = style == "shanghai", 0

    def trade(self, script: Script, events: int, random: np.random.RandomState) -> None:
        """Run the day. Each minute gets the arrivals that keep the count of published events on course."""
        minutes = list(self._minutes())
        weights = [sum(script.activity[start:stop].tolist()) for start, stop, _ in minutes]
        targets = np.cumsum(weights)
        arrivals, midnight = 0, self.session.instrument.midnight
        for (start, stop, phase), target in zip(minutes, (targets / targets[-1] * events).tolist(), strict=True):
            published = self.matcher.rows - self.hidden
            yields = 1.1 if phase.is_call else (published + 170) / (arrivals + 100)
            count = max(round((target - published) / yields), 2)
            arrivals += count
            act = self._join_call if phase.is_call else self._trade
            may_cancel = not phase.is_call or start < 9 * 3600 + 20 * 60
            self.session.advance(midnight + start * SECOND)
            for intent in draw_intents(script, start, stop, count, self.session, random):
                if may_cancel:
                    self._cancel_until(intent[0])
                self.session.advance(intent[0])
                act(intent)
        self.session.advance(self.session.next_change + 5 * SECOND)

    def _minutes(self) -> Iterator[tuple[int, int, Phase]]:
        for (start, phase), (stop, _) in pairwise(self.session.rules.schedule):
            if phase.is_call or phase == Phase.CONTINUOUS:
                yield from ((second, second + 60, phase) for second in range(start // SECOND, stop // SECOND, 60))

    def _cancel_until(self, time: int) -> None:
        """Send the cancels that are due. Those that fell in a break have waited for its end."""
        cancels, matcher, limit = self.cancels, self.matcher, time // STAMP << 32
        while cancels and cancels[0] < limit:
            due = heappop(cancels)
            order = due & 0xFFFFFFFF
            if order in matcher.resting or order in matcher.held:
                self.session.advance(max((due >> 32) * STAMP, matcher.now))
                matcher.cancel(order)

    def _join_call(self, intent: Intent) -> None:
        _, value, role, coin, qty, away, expiry = intent
        side = BUY if coin < 0.5 and role < 1 else SELL
        eagerness = (2 + away // 3) * self.step if role < _TAKERS else -2 * away * self.step
        self._send(side, value + side * eagerness, qty, expiry)

    def _trade(self, intent: Intent) -> None:
        _, value, role, coin, qty, away, expiry = intent
        step = self.step
        bid, ask = self.bids.best or self.low - self.tick, self.asks.best or self.high + self.tick
        cheap = (value - (bid + ask) / 2) / step
        if ask - bid > 6 * step:
            cheap = (value - min(max(value, bid), ask)) / step
        if role < _TAKERS:
            side = BUY if coin < 0.5 + min(max(cheap / 9, -0.3), 0.3) else SELL
            price = (ask if side == BUY else bid) + side * (away // 8 * self.tick)
            if side * cheap > 3:
                price, qty = self._sweep(side, cheap, coin, qty)
        elif role < _PULLERS:
            self._pull(SELL if coin < 0.5 + cheap / 4 else BUY)
            return
        elif role < 1:
            side = BUY if coin < 0.5 else SELL
            touch = min(ask - self.tick, max(bid, value)) if side == BUY else max(bid + self.tick, min(ask, value))
            price = touch - side * away * step
            if away > 8 and qty % 300:
                price -= side * (side * price % (10 * self.tick))
        else:
            side, price = SELL, ask
        # Nobody pays much more than the stock is worth, though at a limit some still hope for a turn.
        worst = max(value, self.low) + 3 * step if side == BUY else min(value, self.high) - 3 * step
        self._send(side, worst if side * (price - worst) > 0 else price, qty, expiry)

    def _sweep(self, side: int, cheap: float, coin: float, qty: int) -> tuple[int, int]:
        """The price has fallen well behind the value, so a taker reaches deeper and sizes up to what is there."""
        opposite, urgency = self.matcher.sides[-side], min(abs(cheap), 12)
        there = opposite.levels[opposite.best].qty if opposite.best else 0
        wanted = min(int(there * (coin * 997 % 1) * urgency / 16), 40 * qty, _LARGEST_ORDER)
        return opposite.best + side * int(urgency / 3) * self.step, max(qty, wanted // self.lot * self.lot)

    def _pull(self, side: int) -> None:
        """Withdraw the youngest order at the best price."""
        quotes = self.matcher.sides[side]
        if quotes.best:
            self.matcher.cancel(next(reversed(quotes.levels[quotes.best].queue)))

    def _send(self, side: int, price: int, qty: int, expiry: int) -> None:
        price -= price % self.tick
        order = self.matcher.limit(side, self.low if price < self.low else min(price, self.high), qty)
        if order not in self.matcher.resting:
            self.hidden += self.hides_filled
        elif expiry:
            heappush(self.cancels, expiry << 32 | order)
