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
from tickscope.exchange.receipts import Receipt, ReceiptWriter
from tickscope.exchange.session import DATE, SYMBOLS, Session, listing
from tickscope.exchange.styles import Style, style_for
from tickscope.model import DAY, SECOND, Feed, Phase
from tickscope.model.instructions import Instruction

SideName = Literal["buy", "sell"]
TimeOfDay = str | dt.time | None

_FIRST_INSTRUCTION = "09:30"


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
            raise ValueError(f"price must be an amount of currency, such as 10.02, not {price!r}")
        receipt, units = self._move(at), self._instrument.to_units(price)
        if reason := self._session.admission().refuse_limit(sign, price, qty):
            return self._refuse(receipt, f"{side} {qty:,} at {np.format_float_positional(price, min_digits=2)}", reason)
        order = Instruction(
            self._matcher.now, f"{side} {qty:,} at {self._session.price_text(units)}", side=sign, qty=qty
        )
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
            raise ValueError(f"kind must be one of {', '.join(map(repr, kinds))}, not {kind!r}")
        receipt, text = self._move(at), f"{side} {qty:,} at market ({kind})"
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
            raise ValueError("That instruction placed no order, so there is nothing to cancel.")
        receipt, text = self._move(at), f"cancel order {number}"
        if reason := self._session.admission().refuse_cancel():
            return self._refuse(receipt, text, reason)
        if number not in self._matcher.resting and number not in self._matcher.held:
            return self._refuse(receipt, text, "no such order is waiting; it may have been filled or cancelled")
        receipt.begin(text)
        self._matcher.cancel(number)
        return receipt.done(number)

    def call(self, at: TimeOfDay = None) -> Receipt:
        """Start a call auction during continuous trading: orders gather without matching until `uncross`.

        The opening and closing calls need no such start. Place orders from 09:15, or from 14:57.
        """
        return self._interrupt(Phase.INTRADAY_AUCTION, "a call auction starts", at)

    def halt(self, at: TimeOfDay = None) -> Receipt:
        """Halt trading until `uncross`. It is a call auction whose snapshots show nothing."""
        return self._interrupt(Phase.HALT, "trading halts", at)

    def uncross(self, at: TimeOfDay = None) -> Receipt:
        """End a call or a halt with its auction. For the opening or closing call, the clock runs to its end."""
        session = self._session
        if session.scheduled.is_call and at is None:
            return self.wait(self._instrument.clock_text(session.next_change))
        receipt, text = self._move(at), "the auction ends"
        if not session.interruption or session.scheduled != Phase.CONTINUOUS:
            reason = "only a call or halt in continuous trading hours can be ended at a chosen time"
            return self._refuse(receipt, text, reason)
        receipt.begin(text)
        session.resume()
        return receipt.done()

    def wait(self, until: str | dt.time) -> Receipt:
        """Let the clock run to a time of day, through any auction on the way. "15:00" finishes the day."""
        receipt = self._move(until)
        receipt.begin(f"the phase is {self.phase}")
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
            raise ValueError(f'Both sides have orders at {price}. Pass side="buy" or side="sell".')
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
        lines = [f"{self._instrument.symbol} at {now} ({self.phase}, simulated)"]
        asks, bids = (list(enumerate(islice(self._matcher.sides[side], 5), 1)) for side in (SELL, BUY))
        for name, levels in (("ask", asks[::-1]), ("bid", bids)):
            for rank, level in levels:
                queue = " ".join(f"#{order}:{qty}" for order, qty in islice(level.queue.items(), 6))
                more = " …" if len(level.queue) > 6 else ""
                lines.append(f"  {name} {rank}  {price(level.price):>10}  {level.qty:>12,}   {queue}{more}")
        last = price(self._matcher.last_price) if self._matcher.last_price else "none"
        return "\n".join([*lines, f"  last {last}, volume {self.cum_volume:,}"])

    def _levels(self, side: int) -> pd.DataFrame:
        rows = [(level.price, level.qty, len(level.queue)) for level in self._matcher.sides[side]]
        table = pd.DataFrame(rows, columns=["price", "qty", "orders"], dtype="int64")
        return table.assign(price=self._instrument.to_currency(table["price"].to_numpy()))

    def _place(self, receipt: ReceiptWriter, order: Instruction, enter: Callable[[], int]) -> Receipt:
        """Carry out an order that has been admitted. `enter` hands it to the matcher."""
        first_row = self._matcher.rows
        receipt.begin(f"order {first_row + 1}: {order.text}")
        order_id = enter()
        self._given.append(Given(order._replace(order_id=order_id), slice(first_row, self._matcher.rows)))
        return receipt.done(order_id)

    def _refuse(self, receipt: ReceiptWriter, text: str, reason: str) -> Receipt:
        receipt.begin(text)
        no_rows = slice(self._matcher.rows, self._matcher.rows)
        self._given.append(Given(Instruction(self._matcher.now, text, reason), no_rows))
        return receipt.rejected(reason)

    def _interrupt(self, phase: Phase, text: str, at: TimeOfDay) -> Receipt:
        receipt = self._move(at)
        if self._session.phase != Phase.CONTINUOUS:
            reason = f"only continuous trading can be interrupted, and the phase is {self.phase}"
            return self._refuse(receipt, text, reason)
        receipt.begin(text)
        self._session.interrupt(phase)
        return receipt.done()

    def _move(self, at: TimeOfDay) -> ReceiptWriter:
        """Run the clock to an instruction's time, and start its receipt. Left to itself, the clock skips breaks."""
        session, midnight, now = self._session, self._instrument.midnight, self._matcher.now
        if at is not None:
            time, clock_text = midnight + _time_of_day(at), self._instrument.clock_text
            if time < now:
                raise ValueError(f"The clock is at {clock_text(now)} and cannot go back to {clock_text(time)}.")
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
        raise ValueError(f'side must be "buy" or "sell", not {side!r}')
    return BUY if side == "buy" else SELL


def _shares(qty: float) -> int:
    if not isinstance(qty, Real) or qty % 1 != 0:
        raise ValueError(f"qty must be a whole number of shares, not {qty!r}")
    return int(qty)


def _time_of_day(at: str | dt.time) -> int:
    text = str(at).strip()
    try:
        time = dt.time.fromisoformat(f"0{text}" if text[1:2] == ":" else text)
    except ValueError:
        raise ValueError(f'A time of day looks like "09:31:05.120", not {at!r}.') from None
    return ((time.hour * 60 + time.minute) * 60 + time.second) * SECOND + time.microsecond * 1000
