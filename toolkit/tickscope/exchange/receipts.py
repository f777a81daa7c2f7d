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
class Receipt:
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


class ReceiptWriter:
    """Reads the journal from before the clock moves to an instruction until it is done, and writes its receipt."""

    def __init__(self, session: Session) -> None:
        self._matcher, self._instrument, self._price = session.matcher, session.instrument, session.price_text
        self._rows_read, self._held_before = self._matcher.rows, list(self._matcher.held)
        self._lines: list[str] = []
        self._trades: list[Fill] = []

    def begin(self, heading: str) -> None:
        """Tell of any auction that fell due on the way, and then start on the instruction itself."""
        self._tell_new_rows(order_id=0, title_auctions=True)
        self._lines.append(f"{self._instrument.clock_text(self._matcher.now)}  {heading}")

    def rejected(self, reason: str) -> Receipt:
        return Receipt("\n".join([*self._lines, f"  rejected: {reason}"]), trades=tuple(self._trades), rejected=reason)

    def done(self, order_id: int = 0) -> Receipt:
        """Tell what the instruction did, and where its order now stands."""
        self._tell_new_rows(order_id, title_auctions=False)
        matcher, lines, resting = self._matcher, self._lines, 0
        if level := matcher.resting.get(order_id):
            resting = level.queue[order_id]
            place = f"behind {level.qty - resting:,}" if level.qty > resting else "first in the queue"
            lines.append(f"  rests {resting:,} at {self._price(level.price)}, {place}")
        elif order_id in matcher.held:
            lines.append("  is held off the book, outside the price cage")
        for held in self._held_before:
            if held in matcher.resting:
                lines.append(f"  held order {held} enters the book at {self._price(matcher.resting[held].price)}")
        if matcher.calling and (call := matcher.indication()).volume:
            lines.append(f"  the call would now trade {call.volume:,} at {self._price(call.price)}")
        return Receipt("\n".join(lines), order_id or None, tuple(self._trades), resting)

    def _tell_new_rows(self, order_id: int, title_auctions: bool) -> None:
        rows, lines = rows_of(self._matcher.journal[self._rows_read * ROW.itemsize :]), self._lines
        self._rows_read = self._matcher.rows
        for time, kind, side, flags, price, qty, order, against in rows.tolist():
            amount = f"{qty:,} at {self._price(price)}"
            if kind == CANCEL:
                unfilled = f"  {qty:,} cannot be filled and are cancelled"
                lines.append(unfilled if flags == UNFILLED else f"  withdraws {amount}")
            if kind != TRADE:
                continue
            buyer, seller = (order, against) if side >= 0 else (against, order)
            self._trades.append(Fill(self._instrument.to_currency(price), qty, buyer, seller))
            if side:
                who = "" if order == order_id else f"held order {order} "
                verb, other = ("buys", "from") if side == BUY else ("sells", "to")
                lines.append(f"  {who}{verb} {amount} {other} order {against}")
            else:
                title = f"{self._instrument.clock_text(time)}  the auction ends"
                if title_auctions and title not in lines:
                    lines.append(title)
                lines.append(f"  order {buyer} buys {amount} from order {seller}")
