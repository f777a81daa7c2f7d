"""The player in which one trades: the future is hidden, and one's orders go through the matcher with the real ones."""

from dataclasses import fields
from functools import cached_property
from typing import Any

import pandas as pd
import traitlets as t
from traitlets import Bunch

from tickscope.engine import By, Moment, Replay, When, moment_of
from tickscope.language import Message, translated, using
from tickscope.model import SECOND
from tickscope.rerun import OwnOrder
from tickscope.rerun.desk import Desk
from tickscope.views.player import Player
from tickscope.views.player.channel import BrowserChannel
from tickscope.views.player.state import LOCK
from tickscope.views.player.widget import opening
from tickscope.views.rerun import Account
from tickscope.views.rerun.summaries import account_messages
from tickscope.views.rerun.ticket import TradingScene
from tickscope.views.theme import Json

_LOTS_HELD = 10

_NO_WAY_BACK = Message(
    "While you trade, the clock only goes forward. Finish, and then you can go anywhere.",
    "交易期间时间只能向前。结束后即可任意回看。",
)
_HIDDEN = Message("The future stays hidden until you finish trading.", "结束交易之前，未来行情保持隐藏。")
_NOT_WHILE_TRADING = Message("{name} cannot be used while trading.", "交易期间不能使用 {name}。")
_OVER = Message(
    "This session is over. Open another with day.player(trading=True).",
    "本次训练已结束。可用 day.player(trading=True) 重新开始。",
)
_REFUSED = Message("Refused: {reason}.", "被拒绝：{reason}。")
_NOT_A_NUMBER = Message("{text!r} is not a number.", "{text!r} 不是数字。")
_NOT_OWN = Message("{given!r} is not one of your orders.", "{given!r} 不是你的委托。")


class TradingChannel(BrowserChannel):
    """An instruction comes with the `t` on screen, which while playing is ahead of the last that was reported."""

    _player: "TradingPlayer"

    def _on_frames(self, times: list[float]) -> Json:
        self._player._cover(self._origin + round(max(times)))
        return super()._on_frames(times)

    def _on_order(self, t: float, side: str, price: str, size: str) -> None:
        player = self._player
        player._desk.advance(self._origin + round(t))
        with using(player.language, player.units):
            qty = _number(size) * player._scene.fmt.size_divisor / player._replay.instrument.size_scale
            order = player._place(side, _number(price) if price.strip() else None, round(qty, 9))
            if order.reason:
                raise ValueError(_REFUSED(reason=translated(order.reason)))

    def _on_cancel(self, t: float, ids: list[str]) -> None:
        player = self._player
        player._desk.advance(self._origin + round(t))
        with using(player.language, player.units):
            if reason := player._cancel(list(map(int, ids))):
                raise ValueError(_REFUSED(reason=translated(reason)))

    def _on_range(self, name: str, span: list[float] | None) -> None:
        try:
            super()._on_range(name, span)
        except ValueError:
            self.push("ranges")  # the browser already shows the loop that was refused
            raise

    def _on_finish(self) -> None:
        self._player.finish()

    def _on_orders(self) -> str:
        return self._player.account.as_csv()


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ""))
    except ValueError:
        raise ValueError(_NOT_A_NUMBER(text=text)) from None


class TradingPlayer(Player):
    """A player with an order ticket. `Day.player(trading=True)` makes one.

    `buy`, `sell`, `cancel` and `finish` do what the clicks do. `day.rerun(orders=player.orders)` is the same session
    as a day.
    """

    _channel_type = TradingChannel

    def __init__(self, real: Replay, at: When | None, *, holding: float | None, **options: Any) -> None:
        self._desk = Desk(real, _LOTS_HELD * real.market.rules.lot if holding is None else holding)
        self._review: tuple[Message, ...] | None = None
        if options.get("case") is not None:
            raise ValueError(_NOT_WHILE_TRADING(name="case"))
        time = (opening(real, options.get("window")) if at is None else moment_of(real, at)).time
        self._desk.cover(time)
        panels = options.get("panels") or "tape ladder"
        moment = Moment(time, int(self._desk.replay.position_at(time)))
        super().__init__(self._desk.replay, moment, **{**options, "teaching": True, "panels": panels})

    def buy(self, price: float | None, qty: float) -> OwnOrder:
        """Place an order now. A `price` of None takes what there is. If it is refused, its `reason` says why."""
        return self._place("buy", price, qty)

    def sell(self, price: float | None, qty: float) -> OwnOrder:
        """Place an order now, as `buy` does."""
        return self._place("sell", price, qty)

    def cancel(self, order: OwnOrder | int) -> str:
        """Cancel an order, or the one with this id. Returns why the exchange refused, or "" if it did not."""
        return self._cancel([order.order_id if isinstance(order, OwnOrder) else order])

    def finish(self) -> None:
        """Cancel what is waiting, let the day run to its end, and show it all with each fill on the chart."""
        with LOCK:
            if self._review:
                return
            desk, stopped = self._desk, self._desk.now
            if desk.broker.live and stopped < desk.end:
                desk.cancel(list(desk.broker.live))
            desk.advance(desk.end)
            replay, account = desk.result()
            notes = (translated(note) for note in replay.feed.notes[-1:])
            self._review = (*account_messages(replay, account), *notes)  # type: ignore[arg-type]
            self.playing = False
            self._cover(desk.end, anew=True)
            self.teaching = False
            if len(times := desk.ledger["time"]):
                first, last = self._replay.span
                margin = max((times[-1] - times[0]) // 10, 120 * SECOND)
                span = max(first, times[0] - margin), min(last, times[-1] + margin)
                self.window = tuple(map(self._replay.instrument.timestamp, span))  # type: ignore[assignment]

    @property
    def account(self) -> Account:
        """Fills, position, fees and profit so far."""
        with LOCK:
            replay, account = self._desk.result()
        return Account(**vars(account), _replay=replay)

    @property
    def orders(self) -> pd.DataFrame:
        """The account's `instructions`, which `day.rerun(orders=...)` takes. `account.save(path)` writes them."""
        return self.account.instructions

    def _place(self, side: str, price: float | None, qty: float) -> OwnOrder:
        with LOCK:
            self._refuse_when_over()
            order = self._desk.place(side, price, qty)
            self._show_instruction()
            return order

    def _cancel(self, order_ids: list[int]) -> str:
        with LOCK:
            self._refuse_when_over()
            for order_id in order_ids:
                if order_id not in self._desk.broker.orders:
                    raise ValueError(_NOT_OWN(given=order_id))
            reason = self._desk.cancel(order_ids)
            self._show_instruction()
            return reason

    def _refuse_when_over(self) -> None:
        if self._review or self._desk.now >= self._desk.end:
            raise ValueError(_OVER())

    def _show_instruction(self) -> None:
        self._cover(self._desk.now, anew=True)
        self._go(Moment(self._desk.now, int(self._replay.position_at(self._desk.now))))

    def _cover(self, time: int, anew: bool = False) -> None:
        """Have a replay that reaches a time, and forget what was worked out from an earlier one."""
        if self._desk.cover(time) or anew:
            self._replay = self._desk.replay
            for name in ("_scene", "_rows"):
                self.__dict__.pop(name, None)
            for name in ("follow", "series", "over_price", "marks", "peers"):
                if (given := getattr(self, name)) is not None:
                    setattr(self, name, given)  # its validator reads it again, against the new replay

    @cached_property
    def _scene(self) -> TradingScene:
        plain = super()._scene
        settings = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return TradingScene(**settings, desk=self._desk, review=self._review)

    def _go(self, moment: Moment, by: By = "step", *, on_screen: bool = False) -> None:
        with LOCK:
            desk = self._desk
            if not self._review:
                if moment.time < desk.now <= self._moment.time:
                    if on_screen:
                        return  # a report that an order has overtaken
                    with using(self.language):
                        raise ValueError(_NO_WAY_BACK())
                if not desk.covers(moment.time):
                    self._cover(moment.time)
                    moment = Moment(moment.time, int(self._replay.position_at(moment.time)))
                desk.advance(moment.time)
            super()._go(moment, by, on_screen=on_screen)
            if not self._review and desk.broker.orders and moment.time >= self._replay.span[1]:
                self.finish()

    @t.validate("teaching")
    def _valid_teaching(self, proposal: Bunch) -> bool:
        if not proposal.value and not self._review:
            raise ValueError(_HIDDEN.in_language(self.language))
        return bool(proposal.value)

    @t.observe("loop", "ghost")
    def _refuse_what_needs_the_future(self, change: Bunch) -> None:
        if change.new is not None and not self._review:
            setattr(self, change.name, None)
            raise ValueError(_NOT_WHILE_TRADING.in_language(self.language, name=change.name))

    def link(self, *others: Any) -> None:
        """A trading player keeps its own clock."""
        raise ValueError(_NOT_WHILE_TRADING(name="link"))
