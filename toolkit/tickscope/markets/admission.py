"""Why an exchange turns an order or a cancel away. The simulated exchange and ghost orders both ask here."""

import math
from typing import NamedTuple

import numpy as np

from tickscope.language import StoredMessage
from tickscope.markets.cage import inside_cage
from tickscope.markets.phases import schedule_of
from tickscope.markets.rules import Rules
from tickscope.markets.venue import time_of_day
from tickscope.model import DAY, Instrument, Phase, Side

_BREAKS = {
    Phase.PRE_OPEN: StoredMessage("the market opens at {end}", "尚未开市，{end} 起接受申报"),
    Phase.PAUSE: StoredMessage("the market pauses from {start} to {end}", "{start} 至 {end} 不接受申报"),
    Phase.LUNCH: StoredMessage("the market is at lunch from {start} to {end}", "{start} 至 {end} 午间休市"),
    Phase.CLOSED: StoredMessage("the market closed at {start}", "已于 {start} 收盘"),
}

_OFF_TICK = StoredMessage(
    "the price must be a positive multiple of the tick, {tick}", "价格必须是最小变动价位 {tick} 的正整数倍"
)
_PAST_LIMITS = StoredMessage("today's price limits are {low} and {high}", "超出涨跌停范围（跌停 {low}，涨停 {high}）")
_ONLY_LIMIT_ORDERS = StoredMessage("a call auction takes only limit orders", "集合竞价只接受限价委托")
_NO_CANCELS = StoredMessage("no cancels are taken from {start} to {end}", "{start} 至 {end} 不接受撤单")
_SIZE_RANGE = StoredMessage("the size must be from 1 to {largest:,}", "申报数量必须在 1 至 {largest:,} 之间")
_NOT_POSITIVE = StoredMessage("the size must be positive", "申报数量必须大于 0")
_ODD_LOT = StoredMessage("a buy must be in lots of {step}", "买入数量必须是 {step} 的整数倍")
_TOO_SMALL = StoredMessage("a buy must be for at least {lot} {unit}", "买入数量不得少于 {lot} {unit!t}")

_ABOVE_CAGE = StoredMessage(
    "the price cage allows no more than {percent}% above {reference}",
    "超出价格笼子：买入价不得比基准价 {reference} 高出 {percent}% 以上",
)
_BELOW_CAGE = StoredMessage(
    "the price cage allows no more than {percent}% below {reference}",
    "超出价格笼子：卖出价不得比基准价 {reference} 低 {percent}% 以上",
)


class Admission(NamedTuple):
    """A market at the moment when an instruction arrives. Each `refuse_` method gives the reason, or "" to let it in.

    A reason is in English, for programs; `language.translated` gives it for people.
    Prices and sizes are in the instrument's units, and a price is 0 where there is none.
    """

    instrument: Instrument
    rules: Rules
    limits: tuple[int, int] | None
    time: int
    phase: Phase
    best_bid: int
    best_ask: int
    last_price: int
    """The last trade's price, or else the previous close."""

    def refuse_limit(self, side: int, price: float, qty: int) -> str:
        """`price` is in currency, since it may lie between two ticks."""
        if reason := self._closed() or self._refuse_size(side, qty, self.rules.largest_order):
            return reason
        units, tick = self.instrument.to_units(price), self.rules.tick_units(self.instrument)
        if units <= 0 or units % tick or not math.isclose(self.instrument.to_currency(units), price):
            return _OFF_TICK(tick=self._price_text(tick))
        if self.limits and not self.limits[0] <= units <= self.limits[1]:
            return _PAST_LIMITS(low=self._price_text(self.limits[0]), high=self._price_text(self.limits[1]))
        if self.outside_cage(side, units) and not self.rules.holds_orders:
            reference = self._price_text(self._cage_reference(side))
            return (_ABOVE_CAGE if side == Side.BUY else _BELOW_CAGE)(percent=self.rules.cage, reference=reference)
        return ""

    def refuse_market(self, side: int, qty: int) -> str:
        if self.phase.is_call:
            return _ONLY_LIMIT_ORDERS()
        return self._closed() or self._refuse_size(side, qty, self.rules.largest_market_order)

    def refuse_cancel(self) -> str:
        for start, end in self.rules.no_cancels:
            if time_of_day(start) <= self.instrument.wall(self.time) % DAY < time_of_day(end):
                return _NO_CANCELS(start=start, end=end)
        return self._closed()

    def outside_cage(self, side: int, price: int) -> bool:
        """Whether a price goes further through the market than continuous trading allows."""
        if not self.rules.cage or self.phase != Phase.CONTINUOUS:
            return False
        reference, tick = self._cage_reference(side), self.rules.tick_units(self.instrument)
        near = side * (price - reference) <= self.rules.cage_ticks * tick
        return not (near or inside_cage(side, price, reference, 0, 0, tick, self.rules.cage))

    def _cage_reference(self, side: int) -> int:
        own, opposite = (self.best_bid, self.best_ask) if side == Side.BUY else (self.best_ask, self.best_bid)
        return opposite or own or self.last_price

    def _refuse_size(self, side: int, qty: int, largest: int | None) -> str:
        """Sellers may be left with odd lots, so only buyers are held to the lot. A lot of 1 is no rule."""
        size, lot, step = self.instrument.to_size(qty), self.rules.lot, self.rules.lot_step
        if size <= 0 or (largest and size > largest):
            return _SIZE_RANGE(largest=largest) if largest else _NOT_POSITIVE()
        if side == Side.BUY and step > 1 and size % step:
            return _ODD_LOT(step=step)
        if side == Side.BUY and lot > 1 and size < lot:
            return _TOO_SMALL(lot=lot, unit=self.instrument.unit)
        return ""

    def _closed(self) -> str:
        """Only a venue's schedule closes it. What a feed merely announces as "pre-open" may well take orders."""
        if self.phase not in _BREAKS:
            return ""
        schedule = schedule_of(self.instrument)
        index = schedule.index_at(self.time)
        edges = [self.instrument.clock_text(start)[:5] for start in schedule.start[index : index + 2].tolist()]
        reason = _BREAKS.get(Phase(schedule.phase[index]))
        return reason(start=edges[0], end=edges[-1]) if reason else ""

    def _price_text(self, units: int) -> str:
        return np.format_float_positional(self.instrument.to_currency(units), min_digits=2)
