"""What an instruction did, in words and as data."""

from dataclasses import dataclass
from typing import NamedTuple

from tickscope.exchange.book import BUY
from tickscope.exchange.journal import CANCEL, ROW, TRADE, UNFILLED, rows_of
from tickscope.exchange.session import Session
from tickscope.language import Message, StoredMessage, Text, translated
from tickscope.markets.wording import Size

AUCTION_ENDS = StoredMessage("the auction ends", "集合竞价撮合")
_HEADING = Message("{time}  {text}", "{time}  {text}")
_REJECTED = Message("  rejected: {reason}", "  废单：{reason}")
_RESTS_FIRST = Message("  rests {size} at {price}, first in the queue", "  {size}挂在 {price}，排在队首")
_RESTS_BEHIND = Message("  rests {size} at {price}, behind {ahead}", "  {size}挂在 {price}，前面有 {ahead}")
_HELD = Message("  is held off the book, outside the price cage", "  超出价格笼子，暂存而不进入订单簿")
_RELEASED = Message("  held order {order} enters the book at {price}", "  暂存的委托 {order} 以 {price} 进入订单簿")
_WOULD_TRADE = Message("  the call would now trade {size} at {price}", "  此刻参考价 {price}，匹配量 {size}")
_UNFILLED = Message("  {size} cannot be filled and are cancelled", "  {size}无法成交，自动撤销")
_WITHDRAWS = Message("  withdraws {size} at {price}", "  撤回挂在 {price} 的 {size}")
_HELD_ORDER = Message("held order {order} ", "暂存的委托 {order} ")
_BUYS = Message("  {who}buys {size} at {price} from order {other}", "  {who}以 {price} 买入 {size}，对手为委托 {other}")
_SELLS = Message("  {who}sells {size} at {price} to order {other}", "  {who}以 {price} 卖出 {size}，对手为委托 {other}")
_MATCHED = Message(
    "  order {buyer} buys {size} at {price} from order {seller}",
    "  买单 {buyer} 与卖单 {seller} 以 {price} 成交 {size}",
)


class Fill(NamedTuple):
    """One trade."""

    price: float
    qty: int
    buy_order_id: int
    sell_order_id: int


@dataclass(frozen=True, repr=False)
class Receipt:
    """What the exchange did with one instruction. It prints as a few lines, and `cancel` accepts it for its order."""

    _lines: tuple[Text, ...]
    order_id: int | None = None
    """The order placed or cancelled; None if there was none, or the instruction was rejected."""
    trades: tuple[Fill, ...] = ()
    """Every trade that followed, including those of an auction that fell due and of held orders that were let in."""
    resting: int = 0
    """The order's shares that are now on the book."""
    rejected: str = ""
    """Why the instruction was turned away, in English; empty if it was not."""

    @property
    def text(self) -> str:
        """What happened, in a few lines."""
        return "\n".join(map(str, self._lines))

    def __repr__(self) -> str:
        return self.text


class ReceiptWriter:
    """Reads the journal from before the clock moves to an instruction until it is done, and writes its receipt."""

    def __init__(self, session: Session) -> None:
        self._matcher, self._instrument, self._price = session.matcher, session.instrument, session.price_text
        self._rows_read, self._held_before = self._matcher.rows, list(self._matcher.held)
        self._lines: list[Text] = []
        self._trades: list[Fill] = []

    def begin(self, heading: Text) -> None:
        """Tell of any auction that fell due on the way, and then start on the instruction itself."""
        self._tell_new_rows(order_id=0, title_auctions=True)
        self._lines.append(self._heading(self._matcher.now, heading))

    def rejected(self, reason: str) -> Receipt:
        return Receipt(
            (*self._lines, _REJECTED.with_fields(reason=translated(reason))),
            trades=tuple(self._trades),
            rejected=reason,
        )

    def done(self, order_id: int = 0) -> Receipt:
        """Tell what the instruction did, and where its order now stands."""
        self._tell_new_rows(order_id, title_auctions=False)
        matcher, lines, resting = self._matcher, self._lines, 0
        if level := matcher.resting.get(order_id):
            resting = level.queue[order_id]
            ahead = level.qty - resting
            line = _RESTS_BEHIND.with_fields(ahead=Size(self._instrument, ahead)) if ahead else _RESTS_FIRST
            lines.append(self._amount(line, resting, level.price))
        elif order_id in matcher.held:
            lines.append(_HELD)
        for held in self._held_before:
            if held in matcher.resting:
                lines.append(_RELEASED.with_fields(order=held, price=self._price(matcher.resting[held].price)))
        if matcher.calling and (call := matcher.indication()).volume:
            lines.append(self._amount(_WOULD_TRADE, call.volume, call.price))
        return Receipt(tuple(lines), order_id or None, tuple(self._trades), resting)

    def _tell_new_rows(self, order_id: int, title_auctions: bool) -> None:
        rows, lines = rows_of(self._matcher.journal[self._rows_read * ROW.itemsize :]), self._lines
        self._rows_read = self._matcher.rows
        for time, kind, side, flags, price, qty, order, against in rows.tolist():
            if kind == CANCEL:
                lines.append(self._amount(_UNFILLED if flags == UNFILLED else _WITHDRAWS, qty, price))
            if kind != TRADE:
                continue
            buyer, seller = (order, against) if side >= 0 else (against, order)
            self._trades.append(Fill(self._instrument.to_currency(price), qty, buyer, seller))
            if side:
                who = "" if order == order_id else _HELD_ORDER.with_fields(order=order)
                line = (_BUYS if side == BUY else _SELLS).with_fields(who=who, other=against)
            else:
                title = self._heading(time, translated(AUCTION_ENDS()))
                if title_auctions and title not in lines:
                    lines.append(title)
                line = _MATCHED.with_fields(buyer=buyer, seller=seller)
            lines.append(self._amount(line, qty, price))

    def _heading(self, time: int, text: Text) -> Message:
        return _HEADING.with_fields(time=self._instrument.clock_text(time), text=text)

    def _amount(self, line: Message, qty: int, price: int) -> Message:
        return line.with_fields(size=Size(self._instrument, qty), price=self._price(price))
