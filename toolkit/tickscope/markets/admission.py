"""Why an exchange turns an order or a cancel away. The simulated exchange and ghost orders both ask here."""

import math
from typing import NamedTuple

import numpy as np

from tickscope.markets.cage import inside_cage
from tickscope.markets.phases import schedule_of
from tickscope.markets.rules import Rules
from tickscope.markets.venue import time_of_day
from tickscope.model import DAY, Instrument, Phase, Side

_BREAKS = {
    Phase.PRE_OPEN: "the market opens at {end}",
    Phase.PAUSE: "the market pauses from {start} to {end}",
    Phase.LUNCH: "the market is at lunch from {start} to {end}",
    Phase.CLOSED: "the market closed at {start}",
}


class Admission(NamedTuple):
    """A market at the moment when an instruction arrives. Each `refuse_` method gives the reason, or "" to let it in.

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
            return f"the price must be a positive multiple of the tick, {self._price_text(tick)}"
        if self.limits and not self.limits[0] <= units <= self.limits[1]:
            return f"today's price limits are {self._price_text(self.limits[0])} and {self._price_text(self.limits[1])}"
        if self.outside_cage(side, units) and not self.rules.holds_orders:
            way, reference = "above" if side == Side.BUY else "below", self._price_text(self._cage_reference(side))
            return f"the price cage allows no more than {self.rules.cage}% {way} {reference}"
        return ""

    def refuse_market(self, side: int, qty: int) -> str:
        if self.phase.is_call:
            return "a call auction takes only limit orders"
        return self._closed() or self._refuse_size(side, qty, self.rules.largest_market_order)

    def refuse_cancel(self) -> str:
        for start, end in self.rules.no_cancels:
            if time_of_day(start) <= self.instrument.wall(self.time) % DAY < time_of_day(end):
                return f"no cancels are taken from {start} to {end}"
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
            return f"the size must be from 1 to {largest:,}" if largest else "the size must be positive"
        if side == Side.BUY and step > 1 and size % step:
            return f"a buy must be in lots of {step}"
        if side == Side.BUY and lot > 1 and size < lot:
            return f"a buy must be for at least {lot} {self.instrument.unit}"
        return ""

    def _closed(self) -> str:
        """Only a venue's schedule closes it. What a feed merely announces as "pre-open" may well take orders."""
        if self.phase not in _BREAKS:
            return ""
        schedule = schedule_of(self.instrument)
        index = schedule.index_at(self.time)
        edges = [self.instrument.clock_text(start)[:5] for start in schedule.start[index : index + 2].tolist()]
        return _BREAKS.get(Phase(schedule.phase[index]), "").format(start=edges[0], end=edges[-1])

    def _price_text(self, units: int) -> str:
        return np.format_float_positional(self.instrument.to_currency(units), min_digits=2)
