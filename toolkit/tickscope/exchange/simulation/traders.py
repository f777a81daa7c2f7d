"""A crowd of simulated traders, who pull the price after the value that a scenario gives the stock."""

import datetime as dt
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice, pairwise, takewhile
from numbers import Integral

import numpy as np

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.matching import MarketKind
from tickscope.exchange.publish import publish
from tickscope.exchange.session import SYMBOLS, Session, listing
from tickscope.exchange.simulation.distributions import STAMP, Intent, draw_intents
from tickscope.exchange.simulation.scenarios import Scenario, Script, script_for
from tickscope.exchange.styles import Style, style_for
from tickscope.language import Message
from tickscope.model import SECOND, Feed, Phase

FEWEST_EVENTS, MOST_EVENTS = 1_000, 100_000_000
_CHANNEL = 30_000_000
"""The messages of one channel in a day."""
_MARKET, _TAKERS, _PULLERS = 0.004, 0.34, 0.355
"""Each arrival draws a role from 0 to 1. Up to these it sends a market order, crosses the spread or pulls a quote.
Above them it makes a quote."""
_LARGEST_SWEEP = 1_000_000
_JOINERS = 0.002
"""The share of own-side-best orders."""
_BEHIND = 2
"""Once the price is this many steps behind the value, takers sweep and makers pull their quotes."""
_MARKET_KINDS: tuple[MarketKind, ...] = ("best_five", "best_five", "opposite_best", "opposite_best", "ioc", "fok")

_BAD_EVENTS = Message(
    "events must be from {least:,} to {most:,}, not {events!r}",
    "events 必须在 {least:,} 到 {most:,} 之间，不能是 {events!r}",
)
_BAD_SEED = Message(
    "seed must be a whole number from 0 to {most:,}, not {seed!r}", "seed 必须是 0 到 {most:,} 的整数，不能是 {seed!r}"
)


def simulate_feed(
    scenario: Scenario,
    events: int,
    seed: int,
    style: Style | None,
    symbol: str | None,
    date: dt.date | str,
    prev_close: float,
) -> Feed:
    """A whole day of about `events` events; see `tickscope.simulate`."""
    if not FEWEST_EVENTS <= events <= MOST_EVENTS:
        raise ValueError(_BAD_EVENTS(least=FEWEST_EVENTS, most=MOST_EVENTS, events=events))
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise ValueError(_BAD_SEED(most=2**32 - 1, seed=seed))
    instrument = listing(symbol or SYMBOLS.get(style or "", SYMBOLS["shenzhen"]), date, prev_close)
    session = Session(instrument, int(seed))
    style = style_for(instrument, style)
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
        self.step = max(self.close * 3 // 10_000, 1)
        """The distance that traders think in: three basis points."""
        self.leeway = max(self.tick * 3 // 4, self.close * 15 // 10_000)
        """How much more than the value anyone will pay, or how much less accept."""
        self.cancels: list[int] = []
        """A heap of the cancels to come: each one's time in stamps, with its order in the low 32 bits."""
        self.hides_filled, self.hidden = style == "shanghai", 0
        """Whether the feed leaves out orders that never rest, and how many it has left out."""

    def trade(self, script: Script, events: int, random: np.random.RandomState) -> None:
        """Run the day. Each minute gets its share of the events that are still to be published."""
        minutes = list(self._minutes())
        weights = [sum(script.activity[start:stop].tolist()) for start, stop, _ in minutes]
        shares = (np.array(weights) / np.cumsum(weights[::-1])[::-1]).tolist()
        arrivals, midnight = 0, self.session.instrument.midnight
        cancels, advance = self.cancels, self.session.advance
        for (start, stop, phase), share in zip(minutes, shares, strict=True):
            published = self.matcher.rows - self.hidden
            events_per_arrival = (published + 170) / (arrivals + 100)  # 1.7, until the day itself says better
            count = max(int((events - published) * share / events_per_arrival + random.random_sample()), 0)
            arrivals += count
            act = self._join_call if phase.is_call else self._trade
            may_cancel = not phase.is_call or start < 9 * 3600 + 20 * 60
            advance(midnight + start * SECOND)
            for intent in draw_intents(script, start, stop, count, self.session, random):
                time = intent[0]
                if may_cancel and cancels and cancels[0] < time // STAMP << 32:
                    self._cancel_until(time)
                advance(time)
                act(intent)
        advance(self.session.next_change + 5 * SECOND)

    def _minutes(self) -> Iterator[tuple[int, int, Phase]]:
        """The first and last second of the day, and the phase, of each minute in which orders are taken."""
        schedule = [(start - self.session.instrument.midnight, phase) for start, phase in self.session.schedule]
        for (start, phase), (stop, _) in pairwise(schedule):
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
        # Only in a crowded call is it safe to name a price far beyond the value.
        eagerness = 2 + min(away // 3, len(self.matcher.resting) // 10) if role < _TAKERS else -2 * away
        self._send(side, value + side * eagerness * self.step, qty, expiry)

    def _trade(self, intent: Intent) -> None:
        """One trader's arrival in continuous trading, as a taker, a maker or (with a role of 1) a pressing seller."""
        _, value, role, coin, qty, away, expiry = intent
        tick, step = self.tick, self.step
        bid, ask = self.bids.best or self.low - tick, self.asks.best or self.high + tick
        # How many steps the value lies above the offers, or (negative) below the bids.
        underpriced = (value - ask if value > ask else value - bid if value < bid else 0) / step
        if role < _TAKERS:
            side = BUY if coin < 0.2 or (coin < 0.8 and coin < 0.5 + underpriced / 7) else SELL
            if role < _MARKET and self._market(side, value, qty, _MARKET_KINDS[away % len(_MARKET_KINDS)]):
                return
            price = (ask if side == BUY else bid) + side * (away // 6 * step)
            if side * underpriced > _BEHIND:
                price, qty = self._sweep(side, min(side * underpriced, 50), role / _TAKERS, qty)
        elif role < 1:
            side = BUY if coin < 0.5 else SELL
            if role < _PULLERS or (side * underpriced < -_BEHIND and role < 0.55):
                self._pull(side)
                return
            if role > 1 - _JOINERS:
                self.matcher.own_best(side, qty)
                return
            touch = min(ask - tick, max(bid, value)) if side == BUY else max(bid + tick, min(ask, value))
            price = touch - side * away * step
            if away > 8 and qty % 300:  # Far from the market, most people name a round price.
                price -= side * (side * price % (10 * tick))
        else:
            side, price = SELL, max(ask, value)
            if underpriced < 0:
                self._scare(int(coin * 20))
        # Nobody drives the price much past the value, though some still trade where it is.
        last = self.matcher.last_price or value
        if side == BUY:
            price = min(price, max(value + self.leeway, last + step))
            through = price > ask or not self.asks.best
        else:
            price = max(price, min(value - self.leeway, last - step))
            through = price < bid or not self.bids.best
        self._send(side, price, qty, expiry, through)

    def _sweep(self, side: int, lag: float, boldness: float, qty: int) -> tuple[int, int]:
        """The price is `lag` steps behind the value, so a taker goes part of the way and sizes up to what is there."""
        opposite = self.matcher.sides[-side]
        price = (opposite.best or self.matcher.reference_price) + side * int(lag * boldness * self.step)
        there = sum(level.qty for level in takewhile(lambda level: side * (price - level.price) >= 0, opposite))
        wanted = int(min(there * min(2 * boldness, 1), qty * lag * lag / 2, _LARGEST_SWEEP))
        return price, max(qty, wanted // self.lot * self.lot)

    def _market(self, side: int, value: int, qty: int, kind: MarketKind) -> bool:
        """Send a market order, if the shares are there at a fair price."""
        fair = takewhile(lambda level: side * (level.price - value) <= self.leeway, self.matcher.sides[-side])
        if sum(level.qty for level in fair) < qty:
            return False
        order = self.matcher.market(side, qty, kind)
        self.hidden += self.hides_filled and order not in self.matcher.resting
        return True

    def _pull(self, side: int) -> None:
        """Withdraw the youngest order at the best price."""
        quotes = self.matcher.sides[side]
        if quotes.best:
            self.matcher.cancel(next(reversed(quotes.levels[quotes.best].queue)))

    def _scare(self, rank: int) -> None:
        """Heavy offers into a falling price drive away a large bid, `rank` levels down."""
        level = next(islice(self.bids, rank, None), None)
        if level:
            self.matcher.cancel(max(islice(reversed(level.queue), 20), key=level.queue.__getitem__))

    def _send(self, side: int, price: int, qty: int, expiry: int, through: bool = False) -> None:
        """Round the price to a tick, away from the market. Only one priced `through` it can be outside the cage."""
        price -= side * (side * price % self.tick)
        price = self.low if price < self.low else self.high if price > self.high else price
        if through and not self.session.rules.holds_orders and self.session.admission().outside_cage(side, price):
            return
        order = self.matcher.limit(side, price, qty)
        if order not in self.matcher.resting and order not in self.matcher.held:
            self.hidden += self.hides_filled
        elif expiry:
            heappush(self.cancels, expiry << 32 | order)
