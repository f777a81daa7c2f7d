"""What the trading player shows beside the ordinary panels: the ticket's text, and one's own marks on the charts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tickscope.engine import By, Moment
from tickscope.language import Message, using
from tickscope.markets.wording import SIDES
from tickscope.rerun import MEANING
from tickscope.rerun.desk import Desk, Waiting
from tickscope.views.rerun.figures import fill_marks
from tickscope.views.scene import Scene
from tickscope.views.theme import Json, axis_times

_FILLS_LISTED = 30

_WORDS = {
    "ticket": Message("Your trading", "复盘训练"),
    "size": Message("Size", "数量"),
    "price": Message("Price", "价格"),
    "market": Message("market", "市价"),
    "buy": Message("Buy", "买入"),
    "sell": Message("Sell", "卖出"),
    "position": Message("Position", "持仓"),
    "sellable": Message("Sellable", "可卖"),
    "profit": Message("Profit", "盈亏"),
    "fees": Message("Fees", "费用"),
    "cancel": Message("Cancel", "撤单"),
    "finish": Message("Finish and review", "结束并复盘"),
    "save": Message("Save orders", "保存委托"),
    "hint": Message(
        "Click a bid to buy there, or an ask to sell. Shift-click takes it instead. Click your order to cancel.",
        "点击买盘价位买入，点击卖盘价位卖出；按住 Shift 点击则主动成交。点击自己的委托可撤单。",
    ),
    "meaning": MEANING,
}
_WAITING = Message("{side} {size} at {price}", "{side} {size} @ {price}")
_HELD = Message("{side} {size}, outside the price cage", "{side} {size}，在价格笼子之外")
_AHEAD = Message("{size} ahead", "前方 {size}")
_FIRST = Message("first in line", "排在首位")


@dataclass(frozen=True, kw_only=True)
class TradingScene(Scene):
    desk: Desk
    review: tuple[Message, ...] | None
    """What to say of the session once it is over; None until then."""

    def setup(self) -> Json:
        fmt = self.fmt
        with using(fmt.language, fmt.units):
            words = {name: str(message) for name, message in _WORDS.items()}
            review = self.review and list(map(str, self.review))
        lot = fmt.replay.instrument.size_units(fmt.replay.market.rules.lot)
        return {**super().setup(), "trading": {"words": words, "lot": lot / fmt.size_divisor, "review": review}}

    def frames(self, moments: Iterable[Moment], by: By = "step") -> list[Json]:
        frames = super().frames(moments, by)
        with using(self.fmt.language, self.fmt.units):
            for frame in frames:
                if "body" in frame:
                    frame["body"]["trading"] = self._account(frame["p"])
        return frames

    def _account(self, position: int) -> Json:
        fmt, standing = self.fmt, self.desk.standing(position)
        return {
            "position": fmt.size(standing.held),
            "sellable": "–" if self.desk.broker.terms.sells_short else fmt.size(standing.sellable),
            "profit": f"{standing.profit:+,.2f}".replace("-", "−") if standing.profit else "0.00",
            "fees": f"{standing.fees:,.2f}",
            "trend": _side(standing.profit) if standing.profit else "",
            "orders": list(map(self._order, standing.waiting)),
            "fills": self._fills(len(self.desk.ledger["qty"]) if self.review else standing.fills),
        }

    def _order(self, order: Waiting) -> Json:
        """Its id is text, since it may be too large for the browser's numbers."""
        fmt, side, queue = self.fmt, _side(order.sign), order.ahead + order.qty + order.behind
        size, price = fmt.size(order.qty), fmt.price(order.price)
        return {
            "id": str(order.order_id),
            "side": side,
            "price": price,
            "size": size,
            "text": (_WAITING if order.price else _HELD)(side=SIDES(side), size=size, price=price),
            "place": _AHEAD(size=fmt.size(order.ahead)) if order.ahead else _FIRST(),
            "bar": [round(100 * order.ahead / queue, 1), round(100 * order.qty / queue, 1)],
        }

    def _fills(self, count: int) -> list[Json]:
        """The latest of the first so many fills, newest first. A review lists them all."""
        fmt, book = self.fmt, self.desk.ledger
        rows = range(count - 1, -1 if self.review else max(count - _FILLS_LISTED, 0) - 1, -1)
        fills = ([book[name].item(row) for name in ("time", "position", "sign", "qty", "price")] for row in rows)
        return [
            {
                "t": time - fmt.origin,
                "p": position,
                "side": _side(sign),
                "text": _WAITING(side=SIDES(_side(sign)), size=fmt.size(qty), price=fmt.price(price)),
            }
            for time, position, sign, qty, price in fills
        ]

    def layers(self, span: tuple[int, int] | None, now: Moment, columns: int = 480) -> dict[str, Json]:
        figures, fmt, book = super().layers(span, now, columns), self.fmt, self.desk.ledger
        seen = book["position"] <= (now.position if self.teaching else np.inf)
        for sign in (1, -1):
            own = seen & (book["sign"] == sign)
            with using(fmt.language):
                marks = fill_marks(_side(sign), fmt.colours) | {
                    "x": axis_times(fmt.replay, book["time"][own]),
                    "y": fmt.replay.instrument.to_currency(book["price"][own]),
                    "customdata": book["qty"][own] / fmt.size_divisor,
                    "showlegend": False,
                }
            for panel in self.drawn:
                if own.any() and panel.shows_prices and panel.name in figures:
                    figures[panel.name]["data"].append(marks)
        return figures


def _side(sign: float) -> str:
    return "buy" if sign > 0 else "sell"
