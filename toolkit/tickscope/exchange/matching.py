"""Price-time matching. Prices are integers here, and every order has already been admitted."""

import copy
from collections.abc import Callable
from itertools import islice, takewhile
from typing import Literal

import numpy as np

from tickscope.exchange.book import BUY, SELL, BookSide, Level
from tickscope.exchange.journal import ADD, CANCEL, TRADE, UNFILLED, pack
from tickscope.markets import Indication, Rules, indication
from tickscope.markets.cage import inside_cage
from tickscope.model import Instrument, flag

MarketKind = Literal["ioc", "fok", "best_five", "opposite_best"]


class Matcher:
    """The book, and what each kind of order does to it. All of that is written to `journal`."""

    def __init__(self, instrument: Instrument, rules: Rules) -> None:
        self.instrument, self.rules, self.tick = instrument, rules, rules.tick_units(instrument)
        self.sides = {BUY: BookSide(BUY), SELL: BookSide(SELL)}
        self.resting: dict[int, Level] = {}
        """Where each order on the book stands."""
        self.held: dict[int, tuple[int, int, int]] = {}
        """Side, price and size of the orders that wait outside ChiNext's price cage, oldest first."""
        self.calling = False
        """Whether orders gather for an auction, without matching."""
        self.now = 0
        self.last_price = self.volume = self.turnover = self.trades = 0
        self.journal, self.rows = bytearray(), 0
        self.watched: set[int] = set()
        """Orders whose owner wants to hear of their fills."""
        self.reports: list[tuple[int, int, int, int, int]] = []
        """The aggressor's side, the price, the size and both orders of each such fill, until the owner takes them."""

    def copy(self) -> "Matcher":
        """The same market, to run on without changing this one."""
        twin = copy.copy(self)
        twin.sides = {sign: side.copy() for sign, side in self.sides.items()}
        twin.resting = {order: twin.sides[level.side].levels[level.price] for order, level in self.resting.items()}
        twin.held, twin.journal = self.held.copy(), self.journal.copy()
        twin.watched, twin.reports = self.watched.copy(), self.reports.copy()
        return twin

    def limit(self, side: int, price: int, qty: int, caged: bool = True) -> int:
        """Trade at `price` or better and rest what is left. Like every kind of order, it returns its id.

        An order that is not `caged` is never held outside the price cage.
        """
        order = self.record(ADD, side, 0, price, qty, self.rows + 1)
        if self.calling:
            self._rest(order, side, price, qty)
        elif self.rules.holds_orders and caged and not self.in_cage(side, price):
            self.held[order] = side, price, qty
        else:
            self._enter(order, side, price, qty)
            if self.held:
                self._release()
        return order

    def market(self, side: int, qty: int, kind: MarketKind) -> int:
        """Trade without naming a price. Only "opposite_best" can rest; the others cancel what they cannot fill."""
        depth = {"opposite_best": 1, "best_five": 5}.get(kind)
        reach = list(islice(self.sides[-side], depth))
        price = reach[-1].price if reach else 0
        order = self.record(ADD, side, flag.MARKET, price, qty, self.rows + 1)
        killed = not reach or (kind == "fok" and sum(level.qty for level in reach) < qty)
        left = qty if killed else self._match(order, side, price, qty)
        if left and kind == "opposite_best" and not killed:
            self._rest(order, side, price, left)
        elif left:
            self.record(CANCEL, side, UNFILLED, price, left, order)
        self._release()
        return order

    def own_best(self, side: int, qty: int) -> int:
        """Join the best queue of the order's own side; if there is none, the order is cancelled."""
        price = self.sides[side].best
        order = self.record(ADD, side, flag.OWN_BEST, price, qty, self.rows + 1)
        if price:
            self._rest(order, side, price, qty)
        else:
            self.record(CANCEL, side, UNFILLED, price, qty, order)
        return order

    def cancel(self, order: int) -> None:
        """Withdraw all that is left of a resting or held order."""
        if order in self.held:
            side, price, qty = self.held.pop(order)
        else:
            level = self.resting.pop(order)
            side, price, qty = level.side, level.price, level.queue[order]
            self.sides[side].reduce(level, order, qty)
        self.record(CANCEL, side, 0, price, qty, order)
        if self.held:
            self._release()

    def start_call(self) -> None:
        """Stop matching. A call has no price cage, so held orders join it."""
        self.calling = True
        for order in list(self.held):
            self._rest(order, *self.held.pop(order))

    def indication(self) -> Indication:
        """The price, volume and surplus with which the call would end now."""
        bids, asks = self.sides[BUY], self.sides[SELL]
        if not 0 < asks.best <= bids.best:
            return Indication(0, 0, 0)
        buys = _sizes(bids, lambda level: level.price >= asks.best)
        sells = _sizes(asks, lambda level: level.price <= bids.best)
        prices = sorted(buys.keys() | sells.keys())
        table = np.array([prices, [buys.get(p, 0) for p in prices], [sells.get(p, 0) for p in prices]], np.int64)
        return indication(table[0], table[1], table[2], self.rules.midpoint, self.reference_price, self.tick)

    def uncross(self) -> None:
        """End the call: pair the heads of both sides, all at one price, until its volume is done."""
        price, volume, _ = self.indication()
        bids, asks = self.sides[BUY], self.sides[SELL]
        while volume:
            bid, ask = bids.levels[bids.best], asks.levels[asks.best]
            buyer, seller = next(iter(bid.queue)), next(iter(ask.queue))
            qty = min(bid.queue[buyer], ask.queue[seller])
            self._fill(bid, buyer, qty)
            self._fill(ask, seller, qty)
            self._trade(0, price, qty, buyer, seller)
            volume -= qty
        self.calling = False

    @property
    def reference_price(self) -> int:
        """The last trade's price, or the previous close."""
        return self.last_price or self.instrument.prev_close or 0

    def in_cage(self, side: int, price: int) -> bool:
        """Whether a price is near enough to the market to enter the book."""
        opposite, own = self.sides[-side].best, self.sides[side].best
        return inside_cage(side, price, opposite, own, self.reference_price, self.tick, self.rules.cage)

    def record(self, kind: int, side: int, flags: int, price: int, qty: int, order: int, against: int = 0) -> int:
        """Add a row to the journal, and return its number."""
        self.journal += pack(self.now, kind, side, flags, price, qty, order, against)
        self.rows += 1
        return self.rows

    def _enter(self, order: int, side: int, price: int, qty: int) -> None:
        left = self._match(order, side, price, qty)
        if left:
            self._rest(order, side, price, left)

    def _match(self, order: int, side: int, price: int, qty: int) -> int:
        """Take the best price first and its oldest order first, each at its own price. Returns the shares left."""
        opposite = self.sides[-side]
        while qty and opposite.best and side * (price - opposite.best) >= 0:
            level = opposite.levels[opposite.best]
            head = next(iter(level.queue))
            traded = min(qty, level.queue[head])
            self._fill(level, head, traded)
            self._trade(side, level.price, traded, order, head)
            qty -= traded
        return qty

    def _rest(self, order: int, side: int, price: int, qty: int) -> None:
        self.resting[order] = self.sides[side].add(order, price, qty)

    def _fill(self, level: Level, order: int, qty: int) -> None:
        if not self.sides[level.side].reduce(level, order, qty):
            del self.resting[order]

    def _trade(self, aggressor: int, price: int, qty: int, order: int, against: int) -> None:
        self.record(TRADE, aggressor, 0, price, qty, order, against)
        if order in self.watched or against in self.watched:
            self.reports.append((aggressor, price, qty, order, against))
        self.last_price = price
        self.trades += 1
        self.volume += qty
        self.turnover += price * qty

    def _release(self) -> None:
        """Let in the held orders that the cage now reaches, one at a time, since each can move the cage again.

        No published rule gives their order. Here those that only rest go before those that trade, each oldest first.
        """
        while ready := [order for order, (side, price, _) in self.held.items() if self.in_cage(side, price)]:
            order = min(ready, key=lambda order: self._crosses(*self.held[order][:2]))
            self._enter(order, *self.held.pop(order))

    def _crosses(self, side: int, price: int) -> bool:
        best = self.sides[-side].best
        return best > 0 and side * (price - best) >= 0


def _sizes(side: BookSide, within: Callable[[Level], bool]) -> dict[int, int]:
    """The shares at each price, from the best for as long as levels are `within`."""
    return {level.price: level.qty for level in takewhile(within, side)}
