"""A venue's rules as they apply to one day's data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tickscope.markets import LimitSource, Phases, Rules, find_limits, possible_limits
from tickscope.markets.limits import Band
from tickscope.model import Array, Feed, Kind, flag


@dataclass(frozen=True, eq=False, repr=False)
class MarketDay:
    _feed: Feed
    _prices: Array
    rules: Rules
    phases: Phases

    @property
    def limits(self) -> Band | None:
        """The lowest and highest price allowed today, where known."""
        return self._limits[0]

    @property
    def limits_source(self) -> LimitSource:
        return self._limits[1]

    @cached_property
    def _limits(self) -> tuple[Band | None, LimitSource]:
        """The snapshots' prices count in full. Orders, which reach further but can be faulty, only choose a limit."""
        instrument, events, snapshots = self._feed.instrument, self._feed.events, self._feed.snapshots
        seen = snapshots.price[(snapshots.qty > 0) & (snapshots.price > 0)]
        if possible := possible_limits(instrument):
            lowest, highest = min(possible)
            ordered = events.price[events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST)]
            seen = np.append(seen, ordered[(lowest <= ordered) & (ordered <= highest)])
        return find_limits(instrument, (int(seen.min()), int(seen.max())) if len(seen) else None)

    @cached_property
    def tick(self) -> int:
        """The price step: the board's, or else the largest that fits every price of the day."""
        if self.rules.tick:
            return self.rules.tick_units(self._feed.instrument)
        return int(np.gcd.reduce(self._prices)) or 1

    @cached_property
    def decimals(self) -> int:
        """How many decimals it takes to write a price."""
        scale = self._feed.instrument.price_scale
        return next(digits for digits in range(2, 19) if self.tick * 10**digits % scale == 0)
