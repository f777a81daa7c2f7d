"""The exchange as a person drives it: prices in currency, times of day, and a receipt for every instruction."""

import datetime as dt
import math
from collections.abc import Callable
from itertools import islice
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.instructions import Given, with_instructions
from tickscope.exchange.matching import MarketKind
from tickscope.exchange.publish import publish, published_rows
from tickscope.exchange.receipts import AUCTION_ENDS, Receipt, ReceiptWriter
from tickscope.exchange.session import DATE, SYMBOLS, Session, listing
from tickscope.exchange.styles import Style, style_for
from tickscope.language import COMMA, Message, StoredMessage, joined, translated
from tickscope.markets.wording import BOOK_FOOTING, BOOK_HEADING, NO_PRICE, PHASES, SIMULATED, Size, level_name
from tickscope.model import DAY, SECOND, Feed, Phase
from tickscope.model.instructions import Instruction

SideName = Literal["buy", "sell"]
TimeOfDay = str | dt.time | None

_FIRST_INSTRUCTION = "09:30"

_BAD_PRICE = Message(
    "price must be an amount of currency, such as 10.02, not {price!r}", "price 必须是价格，如 10.02，不能是 {price!r}"
)
_BAD_KIND = Message("kind must be one of {choices}, not {kind!r}", "kind 必须是 {choices} 之一，不能是 {kind!r}")
_NOTHING_TO_CANCEL = Message(
    "That instruction placed no order, so there is nothing to cancel.", "这条指令没有产生委托，无单可撤。"
)
_BOTH_SIDES = Message(
    'Both sides have orders at {price}. Pass side="buy" or side="sell".',
    '买卖双方在 {price} 都有委托。请传入 side="buy" 或 side="sell"。',
)
_CLOCK_GOES_ON = Message("The clock is at {now} and cannot go back to {time}.", "现在是 {now}，不能倒回 {time}。")
_NOT_A_SIDE = Message('side must be "buy" or "sell", not {side!r}', 'side 必须是 "buy" 或 "sell"，不能是 {side!r}')
_NOT_SHARES = Message("qty must be a whole number of shares, not {qty!r}", "qty 必须是整数股数，不能是 {qty!r}")
_NOT_A_TIME = Message(
    'A time of day looks like "09:31:05.120", not {at!r}.', '时间应写成 "09:31:05.120"，不能是 {at!r}。'
)
_CANCEL = StoredMessage("cancel order {number}", "撤销委托 {number}")
_NO_SUCH_ORDER = StoredMessage(
    "no such order is waiting; it may have been filled or cancelled", "没有这笔挂单，可能已经成交或撤单"
)
_CALL = StoredMessage("a call auction starts", "集合竞价开始")
_HALT = StoredMessage("trading halts", "停牌")
_CANNOT_END = StoredMessage(
    "only a call or halt in continuous trading hours can be ended at a chosen time",
    "只有连续竞价时段内的集合竞价或停牌，才能在指定时间结束",
)
_CANNOT_INTERRUPT = StoredMessage(
    "only continuous trading can be interrupted, and the phase is {phase}",
    "只有连续竞价可以中断，而当前阶段是{phase!t}",
)

_LIMIT = {
    BUY: StoredMessage("buy {qty:,} at {price}", "以 {price} 买入 {qty:,} 股"),
    SELL: StoredMessage("sell {qty:,} at {price}", "以 {price} 卖出 {qty:,} 股"),
}
_MARKET = {
    BUY: StoredMessage("buy {qty:,} at market ({kind})", "市价买入 {qty:,} 股（{kind!t}）"),
    SELL: StoredMessage("sell {qty:,} at market ({kind})", "市价卖出 {qty:,} 股（{kind!t}）"),
}
_MARKET_KINDS = (
    StoredMessage("ioc", "即时成交剩余撤销"),
    StoredMessage("fok", "全额成交或撤销"),
    StoredMessage("best_five", "最优五档即时成交剩余撤销"),
    StoredMessage("opposite_best", "对手方最优价格"),
    StoredMessage("own_best", "本方最优价格"),
)
_PLACED = Message("order {number}: {text}", "委托 {number}：{text}")
_PHASE = Message("the phase is {phase}", "当前阶段：{phase}")


class ManualExchange:
    """See `tickscope.Exchange`."""

    def __init__(self, symbol: str = SYMBOLS["shenzhen"], date: dt.date | str = DATE, prev_close: float = 10.0) -> None:
        self._session = Session(listing(symbol, date, prev_close))
        self._matcher, self._instrument = self._session.matcher, self._session.instrument
        self._given: list[Given] = []

    def limit(self, side: SideName, price: float, qty: int, at: TimeOfDay = None) -> Receipt:
        """Buy or sell at `price` or better. What does not trade at once joins the back of that price's queue.

        `at` is a time of day such as "09:31:05.120". Without it the clock moves on by a second, starting at 09:30.
        """
        sign, qty = _sign(side), _shares(qty)
        if not isinstance(price, Real) or not math.isfinite(price) or abs(price) > 1e9:
            raise ValueError(_BAD_PRICE(price=price))
        receipt, units = self._move(at), self._instrument.to_units(price)
        if reason := self._session.admission().refuse_limit(sign, price, qty):
            text = _LIMIT[sign](qty=qty, price=np.format_float_positional(price, min_digits=2))
            return self._refuse(receipt, text, reason)
        text = _LIMIT[sign](qty=qty, price=self._session.price_text(units))
        order = Instruction(self._matcher.now, text, side=sign, qty=qty)
        return self._place(receipt, order, lambda: self._matcher.limit(sign, units, qty))

    def market(
        self, side: SideName, qty: int, kind: MarketKind | Literal["own_best"] = "ioc", at: TimeOfDay = None
    ) -> Receipt:
        """Buy or sell without naming a price. `kind` says how far the order goes:

        - "ioc" (immediate or cancel) takes all that it can, and the rest is cancelled.
        - "fok" (fill or kill) trades in full or not at all.
        - "best_five" takes up to five price levels, and the rest is cancelled.
        - "opposite_best" becomes a limit order at the other side's best price.
        - "own_best" joins the best queue of its own side.
        """
        sign, qty, kinds = _sign(side), _shares(qty), (*get_args(MarketKind), "own_best")
        if kind not in kinds:
            raise ValueError(_BAD_KIND(choices=", ".join(map(repr, kinds)), kind=kind))
        receipt, text = self._move(at), _MARKET[sign](qty=qty, kind=kind)
        if reason := self._session.admission().refuse_market(sign, qty):
            return self._refuse(receipt, text, reason)
        order = Instruction(self._matcher.now, text, side=sign, qty=qty, at_market=True)
        if kind == "own_best":
            return self._place(receipt, order, lambda: self._matcher.own_best(sign, qty))
        return self._place(receipt, order, lambda: self._matcher.market(sign, qty, kind))

    def cancel(self, order: Receipt | int, at: TimeOfDay = None) -> Receipt:
        """Withdraw what is left of an order, given its id or its receipt."""
        number = order.order_id if isinstance(order, Receipt) else order
        if number is None:
            raise ValueError(_NOTHING_TO_CANCEL())
        receipt, text = self._move(at), _CANCEL(number=number)
        if reason := self._session.admission().refuse_cancel():
            return self._refuse(receipt, text, reason)
        if number not in self._matcher.resting and number not in self._matcher.held:
            return self._refuse(receipt, text, _NO_SUCH_ORDER())
        receipt.begin(translated(text))
        self._matcher.cancel(number)
        return receipt.done(number)

    def call(self, at: TimeOfDay = None) -> Receipt:
        """Start a call auction during continuous trading: orders gather without matching until `uncross`.

        The opening and closing calls need no such start. Place orders from 09:15, or from 14:57.
        """
        return self._interrupt(Phase.INTRADAY_AUCTION, _CALL(), at)

    def halt(self, at: TimeOfDay = None) -> Receipt:
        """Halt trading until `uncross`. It is a call auction whose snapshots show nothing."""
        return self._interrupt(Phase.HALT, _HALT(), at)

    def uncross(self, at: TimeOfDay = None) -> Receipt:
        """End a call or a halt with its auction. For the opening or closing call, the clock runs to its end."""
        session = self._session
        if session.scheduled.is_call and at is None:
            return self.wait(self._instrument.clock_text(session.next_change))
        receipt, text = self._move(at), AUCTION_ENDS()
        if not session.interruption or session.scheduled != Phase.CONTINUOUS:
            reason = _CANNOT_END()
            return self._refuse(receipt, text, reason)
        receipt.begin(translated(text))
        session.resume()
        return receipt.done()

    def wait(self, until: str | dt.time) -> Receipt:
        """Let the clock run to a time of day, through any auction on the way. "15:00" finishes the day."""
        receipt = self._move(until)
        receipt.begin(_PHASE.with_fields(phase=PHASES(self.phase)))
        return receipt.done()

    @property
    def phase(self) -> str:
        """pre_open, opening_auction, pause, continuous, lunch, closing_auction, closed, halt or intraday_auction."""
        return self._session.phase.label

    @property
    def bids(self) -> pd.DataFrame:
        """Every bid level, best first: `price`, `qty` and `orders`."""
        return self._levels(BUY)

    @property
    def asks(self) -> pd.DataFrame:
        """Every ask level, best first: `price`, `qty` and `orders`."""
        return self._levels(SELL)

    def queue(self, price: float, side: SideName | None = None) -> pd.DataFrame:
        """The orders at a price, head first: `order_id` and `qty`. Give `side` where both sides have that price."""
        sides = [self._matcher.sides[sign] for sign in ((BUY, SELL) if side is None else (_sign(side),))]
        levels = [level for each in sides if (level := each.levels.get(self._instrument.to_units(price)))]
        if len(levels) > 1:
            raise ValueError(_BOTH_SIDES(price=price))
        return pd.DataFrame(list(levels[0].queue.items()) if levels else [], columns=["order_id", "qty"], dtype="int64")

    @property
    def last_price(self) -> float | None:
        """The last trade's price; None before the first."""
        return self._instrument.to_currency(self._matcher.last_price) or None

    @property
    def cum_volume(self) -> int:
        """Shares traded so far."""
        return self._matcher.volume

    def feed(self, style: Style | None = None) -> Feed:
        """All that the exchange has published so far, before any rebuilding, with the instructions behind it."""
        style = style_for(self._instrument, style)
        return with_instructions(publish(self._session, style), self._given, published_rows(self._session, style))

    def __repr__(self) -> str:
        price, now = self._session.price_text, self._instrument.clock_text(self._matcher.now)
        lines = [
            BOOK_HEADING(symbol=self._instrument.symbol, time=now, state=joined([PHASES(self.phase), SIMULATED], COMMA))
        ]
        asks, bids = (list(enumerate(islice(self._matcher.sides[side], 5), 1)) for side in (SELL, BUY))
        for name, levels in (("ask", asks[::-1]), ("bid", bids)):
            for rank, level in levels:
                first = islice(level.queue.items(), 6)
                queue = " ".join(
                    f"#{order}:{Size(self._instrument, qty):number}".replace(",", "") for order, qty in first
                )
                size, more = str(Size(self._instrument, level.qty)), " …" if len(level.queue) > 6 else ""
                lines.append(f"  {level_name(name, rank)}  {price(level.price):>10}  {size:>12}   {queue}{more}")
        last = price(self._matcher.last_price) if self._matcher.last_price else NO_PRICE
        return "\n".join([*lines, BOOK_FOOTING(last=last, volume=Size(self._instrument, self.cum_volume))])

    def _levels(self, side: int) -> pd.DataFrame:
        rows = [(level.price, level.qty, len(level.queue)) for level in self._matcher.sides[side]]
        table = pd.DataFrame(rows, columns=["price", "qty", "orders"], dtype="int64")
        return table.assign(price=self._instrument.to_currency(table["price"].to_numpy()))

    def _place(self, receipt: ReceiptWriter, order: Instruction, enter: Callable[[], int]) -> Receipt:
        """Carry out an order that has been admitted. `enter` hands it to the matcher."""
        first_row = self._matcher.rows
        receipt.begin(_PLACED.with_fields(number=first_row + 1, text=translated(order.text)))
        order_id = enter()
        self._given.append(Given(order._replace(order_id=order_id), slice(first_row, self._matcher.rows)))
        return receipt.done(order_id)

    def _refuse(self, receipt: ReceiptWriter, text: str, reason: str) -> Receipt:
        receipt.begin(translated(text))
        no_rows = slice(self._matcher.rows, self._matcher.rows)
        self._given.append(Given(Instruction(self._matcher.now, text, reason), no_rows))
        return receipt.rejected(reason)

    def _interrupt(self, phase: Phase, text: str, at: TimeOfDay) -> Receipt:
        receipt = self._move(at)
        if self._session.phase != Phase.CONTINUOUS:
            reason = _CANNOT_INTERRUPT(phase=self.phase)
            return self._refuse(receipt, text, reason)
        receipt.begin(translated(text))
        self._session.interrupt(phase)
        return receipt.done()

    def _move(self, at: TimeOfDay) -> ReceiptWriter:
        """Run the clock to an instruction's time, and start its receipt. Left to itself, the clock skips breaks."""
        session, midnight, now = self._session, self._instrument.midnight, self._matcher.now
        if at is not None:
            time, clock_text = midnight + _time_of_day(at), self._instrument.clock_text
            if time < now:
                raise ValueError(_CLOCK_GOES_ON(now=clock_text(now), time=clock_text(time)))
        else:
            time = (
                midnight + _time_of_day(_FIRST_INSTRUCTION)
                if now == midnight
                else min(now + SECOND, midnight + DAY - 1)
            )
        receipt = ReceiptWriter(session)
        session.advance(time)
        if at is None and session.scheduled in (Phase.PRE_OPEN, Phase.PAUSE, Phase.LUNCH):
            session.advance(session.next_change)
        return receipt


def _sign(side: str) -> int:
    if side not in ("buy", "sell"):
        raise ValueError(_NOT_A_SIDE(side=side))
    return BUY if side == "buy" else SELL


def _shares(qty: float) -> int:
    if not isinstance(qty, Real) or qty % 1 != 0:
        raise ValueError(_NOT_SHARES(qty=qty))
    return int(qty)


def _time_of_day(at: str | dt.time) -> int:
    text = str(at).strip()
    try:
        time = dt.time.fromisoformat(f"0{text}" if text[1:2] == ":" else text)
    except ValueError:
        raise ValueError(_NOT_A_TIME(at=at)) from None
    return ((time.hour * 60 + time.minute) * 60 + time.second) * SECOND + time.microsecond * 1000
