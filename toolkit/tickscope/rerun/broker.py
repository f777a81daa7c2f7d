"""One trader's orders: on their way to the exchange, through its rules, and filled."""

import copy
import heapq
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tickscope.engine import Replay
from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.matching import Matcher
from tickscope.language import StoredMessage
from tickscope.markets.admission import Admission
from tickscope.markets.costs import terms_of
from tickscope.model import Phase

SideName = Literal["buy", "sell"]
SIGNS = {"buy": BUY, "sell": SELL}

_BEFORE_FIRST_ID = 9_000_000_000
TOO_LATE = StoredMessage("the order was no longer there", "该委托已不在订单簿中")
_T_PLUS_ONE = StoredMessage(
    "only {size} can be sold: what was bought today can be sold from the next trading day (T+1)",
    "可卖数量只有 {size}：当日买入的证券要到下一交易日才能卖出（T+1）",
)
_NOT_HELD = StoredMessage(
    "only {size} can be sold, and there is no short selling (holding= gives what was held the day before)",
    "可卖数量只有 {size}，且不能卖空（昨日持仓用 holding= 给出）",
)
_ODD_LOT = StoredMessage("an odd lot can only be sold whole, in one order", "零股必须一次性全部卖出")


@dataclass(eq=False)
class OwnOrder:
    """An order of one's own. Its fields follow what happens to it, and are for reading."""

    order_id: int
    side: SideName
    price: float | None
    """None for a market order."""
    qty: float
    filled: float = 0
    status: Literal["sent", "open", "filled", "cancelled", "refused"] = "sent"
    reason: str = ""
    """Why it was refused."""

    @property
    def live(self) -> bool:
        """Whether it is on its way or waiting, and so can still trade."""
        return self.status in ("sent", "open")


class Fill(NamedTuple):
    """One trade of an order of one's own."""

    order_id: int
    side: SideName
    price: float
    qty: float


class Sent(NamedTuple):
    """An order or its cancel, on its way. They sort as they will arrive."""

    time: int
    serial: int
    order_id: int
    is_cancel: bool


class Delivered(NamedTuple):
    sent: Sent
    refusal: str
    mid: float
    """The mid price that it met, or else the last price, in price units."""


class Booked(NamedTuple):
    """A fill, in the model's units."""

    time: int
    order_id: int
    sign: int
    price: int
    qty: int
    aggressor: int
    """The side that caused the trade; 0 in an auction."""


class Broker:
    """It knows the rules and the matcher's present book, and nothing of what is to come."""

    def __init__(self, replay: Replay, matcher: Matcher, holding: int, latency: int) -> None:
        self.matcher, self.instrument, self.latency = matcher, replay.instrument, latency
        self.terms, self._limits = terms_of(replay.instrument), replay.market.limits
        self._phase_starts = replay.market.phases.start[1:].tolist()
        self._phases = list(map(Phase, replay.market.phases.phase.tolist()))
        self.id_base = _BEFORE_FIRST_ID
        """One's own orders are numbered from just above this, clear of the real ones."""
        while ((replay.events.id > self.id_base) & (replay.events.id < self.id_base + 10**8)).any():
            self.id_base *= 10
        self.holding = self.position = self.sellable = holding
        """What was held at the start, what is held now, and what of that is free to be offered."""
        self.orders: dict[int, OwnOrder] = {}
        self.live: dict[int, OwnOrder] = {}
        self.numbers: dict[int, int] = {}
        """The matcher's number for each order that was admitted."""
        self.pending: list[Sent] = []
        """A heap."""
        self.delivered: list[Delivered] = []
        self.fills: list[Booked] = []
        self._left: dict[int, int] = {}
        self._ids: dict[int, int] = {}

    def copy(self, matcher: Matcher) -> "Broker":
        """The same account at a copy of the matcher."""
        twin = copy.copy(self)
        for name in ("numbers", "pending", "delivered", "fills", "_left", "_ids"):
            setattr(twin, name, getattr(self, name).copy())
        twin.matcher, twin.live = matcher, {order_id: copy.copy(order) for order_id, order in self.live.items()}
        twin.orders = self.orders | twin.live
        return twin

    @property
    def phase(self) -> Phase:
        return self._phases[bisect_right(self._phase_starts, self.matcher.now)]

    def send(self, side: SideName, price: float | None, qty: int, time: int) -> OwnOrder:
        """Send an order at a time. `price` is in currency, since it may lie between two ticks."""
        order = OwnOrder(self.id_base + len(self.orders) + 1, side, price, self.instrument.to_size(qty))
        self.orders[order.order_id] = self.live[order.order_id] = order
        self._left[order.order_id] = qty
        self._post(order.order_id, time, is_cancel=False)
        return order

    def send_cancel(self, order_id: int, time: int) -> None:
        self._post(order_id, time, is_cancel=True)

    def _post(self, order_id: int, time: int, is_cancel: bool) -> None:
        serial = len(self.delivered) + len(self.pending)
        heapq.heappush(self.pending, Sent(time + self.latency, serial, order_id, is_cancel))

    def deliver(self) -> None:
        """Hand the exchange the next instruction. The matcher's clock is at its arrival."""
        matcher, sent = self.matcher, heapq.heappop(self.pending)
        bid, ask, last = matcher.sides[BUY].best, matcher.sides[SELL].best, matcher.reference_price
        market = Admission(self.instrument, matcher.rules, self._limits, sent.time, self.phase, bid, ask, last)
        order = self.orders[sent.order_id]
        refusal = self._cancel(order, market) if sent.is_cancel else self._place(order, market)
        self.delivered.append(Delivered(sent, refusal, (bid + ask) / 2 if 0 < bid < ask else last))

    def _place(self, order: OwnOrder, market: Admission) -> str:
        matcher, sign, qty = self.matcher, SIGNS[order.side], self._left[order.order_id]
        reason = market.refuse_market(sign, qty) if order.price is None else market.refuse_limit(sign, order.price, qty)
        if reason := reason or (self._refuse_sale(qty) if sign == SELL else ""):
            order.status, order.reason = "refused", reason
            del self.live[order.order_id]
            return reason
        number = self.numbers[order.order_id] = matcher.rows + 1
        order.status, self._ids[number] = "open", order.order_id
        matcher.watched.add(number)
        if sign == SELL:
            self.sellable -= qty
        if order.price is not None:
            matcher.limit(sign, self.instrument.to_units(order.price), qty)
            return ""
        matcher.market(sign, qty, "ioc")
        if unfilled := qty - sum(traded for _, _, traded, taker, _ in matcher.reports if taker == number):
            self._withdraw(order, unfilled)
        return ""

    def _refuse_sale(self, qty: int) -> str:
        if self.terms.sells_short:
            return ""
        if qty > self.sellable:
            bought_today = not self.terms.sells_same_day and any(fill.sign == BUY for fill in self.fills)
            return (_T_PLUS_ONE if bought_today else _NOT_HELD)(size=self.instrument.size_text(self.sellable))
        lot, step = (self.instrument.size_units(size) for size in (self.matcher.rules.lot, self.matcher.rules.lot_step))
        is_whole = qty % step == self.sellable % step if step > 1 else qty == self.sellable
        return "" if is_whole or (qty >= lot and qty % step == 0) else _ODD_LOT()

    def _cancel(self, order: OwnOrder, market: Admission) -> str:
        if reason := TOO_LATE() if order.status != "open" else market.refuse_cancel():
            return reason
        self.matcher.cancel(self.numbers[order.order_id])
        self._withdraw(order, self._left[order.order_id])
        return ""

    def _withdraw(self, order: OwnOrder, qty: int) -> None:
        order.status = "cancelled"
        del self.live[order.order_id]
        if order.side == "sell":
            self.sellable += qty

    def book_fills(self) -> bool:
        """Take in the fills that the matcher has reported. Returns whether there were any."""
        reports, before = self.matcher.reports, len(self.fills)
        for aggressor, price, qty, *parties in reports:
            for order_id in filter(None, map(self._ids.get, parties)):
                order = self.orders[order_id]
                sign = SIGNS[order.side]
                self.fills.append(Booked(self.matcher.now, order_id, sign, price, qty, aggressor))
                self.position += sign * qty
                if sign == BUY and self.terms.sells_same_day:
                    self.sellable += qty
                self._left[order_id] -= qty
                order.filled = self.instrument.to_size(self.instrument.size_units(order.filled) + qty)
                if not self._left[order_id]:
                    order.status = "filled"
                    del self.live[order_id]
        reports.clear()
        return len(self.fills) > before
