"""What an instruction did, in words and as data."""

from dataclasses import dataclass
from typing import NamedTuple

from tickscope.exchange.book import BUY
from tickscope.exchange.journal import CANCEL, ROW, TRADE, UNFILLED, rows_of
from tickscope.exchange.session import Session


class Fill(NamedTuple):
    """One trade."""

    price: float
    qty: int
    buy_order_id: int
    sell_order_id: int


@dataclass(frozen=True, repr=False)
class Account:
    """What the exchange did with one instruction. It prints as a few lines, and `cancel` accepts it for its order."""

    text: str
    order_id: int | None = None
    """The order placed or cancelled; None if there was none, or the instruction was rejected."""
    trades: tuple[Fill, ...] = ()
    """Every trade that followed, including those of an auction that fell due and of held orders that were let in."""
    resting: int = 0
    """The order's shares that are now on the book."""
    rejected: str = ""
    """Why the instruction was turned away; empty if it was not."""

    def __repr__(self) -> str:
        return self.text


class Clerk:
    """Watches one instruction, from before the clock moves to it, and writes its account."""

    def __init__(self, session: Session) -> None:
        self._session, self._matcher = session, session.matcher
        self._read, self._held = self._matcher.rows, list(self._matcher.held)
        self._lines: list[str] = []
        self._trades: list[Fill] = []

    def heading(self, text: str) -> None:
        """Tell what has happened so far, then start on the instruction itself."""
        self._catch_up(0, headed=False)
        self._lines.append(f"{self._matcher.instrument.clock_text(self._matcher.now)}  {text}")

    def reject(self, reason: str) -> Account:
        return Account("\n".join([*self._lines, f"  rejected: {reason}"]), trades=tuple(self._trades), rejected=reason)

    def close(self, order: int = 0) -> Account:
        self._catch_up(order, headed=True)
        matcher, level = self._matcher, self._matcher.resting.get(order)
        if level:
            resting = level.queue[order]
            place = f"behind {level.qty - resting:,}" if level.qty > resting else "first in the queue"
            self._lines.append(f"  rests {resting:,} at {self._session.price_text(level.price)}, {place}")
        elif order in matcher.held:
            self._lines.append("  is held off the book, outside the price cage")
        for held in self._held:
            if held in matcher.resting:
                self._lines.append(
                    f"  held order {held} enters the book at {self._session.price_text(matcher.resting[held].price)}"
                )
        if matcher.calling and (call := matcher.indication()).volume:
            self._lines.append(f"  the call would now trade {call.volume:,} at {self._session.price_text(call.price)}")
        return Account("\n".join(self._lines), order or None, tuple(self._trades), level.queue[order] if level else 0)

    def _catch_up(self, subject: int, headed: bool) -> None:
        matcher, lines = self._matcher, self._lines
        rows, self._read = rows_of(matcher.journal[self._read * ROW.itemsize :]), matcher.rows
        for time, kind, side, flags, price, qty, order, against in rows.tolist():
            amount = f"{qty:,} at {self._session.price_text(price)}"
            if kind == TRADE:
                buyer, seller = (order, against) if side >= 0 else (against, order)
                self._trades.append(Fill(self._session.instrument.to_currency(price), qty, buyer, seller))
                if side:
                    who = "" if order == subject else f"held order {order} "
                    verb, other = ("buys", "from") if side == BUY else ("sells", "to")
                    lines.append(f"  {who}{verb} {amount} {other} order {against}")
                else:
                    if (
                        not headed
                        and (title := f"{self._matcher.instrument.clock_text(time)}  the auction ends") not in lines
                    ):
                        lines.append(title)
                    lines.append(f"  order {buyer} buys {amount} from order {seller}")
            elif kind == CANCEL:
                lines.append(
                    f"  {qty:,} cannot be filled and are cancelled" if flags == UNFILLED else f"  withdraws {amount}"
                )
