"""What is traded, where and when, and how the model's integers become prices, sizes and timestamps."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum
from typing import overload

import numpy as np
import pandas as pd

from tickscope.model.clock import DAY, EPOCH, to_instant, to_wall, wall_text
from tickscope.model.columns import Array, Ints


class Unit(StrEnum):
    """What a size counts."""

    SHARES = "shares"
    CONTRACTS = "contracts"
    COINS = "coins"


@dataclass(frozen=True)
class Instrument:
    """One symbol on one trading day. Its prices, like all in the model, are in price units."""

    symbol: str
    venue: str = ""
    """The name of a `Venue`. One that is not registered trades continuously."""
    date: dt.date | None = None
    """The trading date, which may begin on the evening before. A day without one lies on 1970-01-01."""
    zone: str = "Asia/Shanghai"
    price_scale: int = 10_000
    """Integer price units in one unit of currency."""
    prev_close: int | None = None
    limit_up: int | None = None
    """As the data states it; `markets.price_limits` works out the rest."""
    limit_down: int | None = None
    no_limit: bool = False
    """Whether the exchange states that there is no price limit today."""
    size_scale: int = 1
    """Integer size units in one share, contract or coin; a power of ten."""
    unit: Unit = Unit.SHARES
    multiplier: float = 1
    """The money that one unit is worth for each point of its price, as with a futures contract."""

    @overload
    def to_currency(self, price: int) -> float: ...
    @overload
    def to_currency(self, price: Array) -> Array: ...
    def to_currency(self, price: int | Array) -> float | Array:
        return price / self.price_scale

    def to_units(self, price: float) -> int:
        return round(price * self.price_scale)

    @overload
    def to_size(self, qty: int) -> float: ...
    @overload
    def to_size(self, qty: Array) -> Array: ...
    def to_size(self, qty: int | Array) -> float | Array:
        """Size units as users count them. They stay integers where the instrument has no fractions."""
        return qty if self.size_scale == 1 else qty / self.size_scale

    def size_units(self, size: float) -> int:
        return round(size * self.size_scale)

    def size_text(self, qty: int) -> str:
        """Size units written out exactly, such as 1,200 or 0.035."""
        whole, fraction = divmod(abs(int(qty)), self.size_scale)
        decimals = str(self.size_scale + fraction)[1:].rstrip("0")
        return f"{'-' if qty < 0 else ''}{whole:,}{'.' if decimals else ''}{decimals}"

    @overload
    def value(self, price: int, qty: int) -> float: ...
    @overload
    def value(self, price: int | Array, qty: Array) -> Array: ...
    def value(self, price: int | Array, qty: int | Array) -> float | Array:
        """The money that changes hands when this size trades at this price."""
        return qty / (self.price_scale * self.size_scale / self.multiplier) * price

    @property
    def midnight(self) -> int:
        """The instant at which the exchange's clock shows 00:00 on the trading date."""
        return self.instant(((self.date or EPOCH) - EPOCH).days * DAY)

    def wall(self, time: Ints) -> Ints:
        """What the exchange's clock showed at an instant, in nanoseconds since 1970."""
        return to_wall(time, self.zone)

    def instant(self, wall: Ints) -> Ints:
        """The instant at which the exchange's clock showed a time."""
        return to_instant(wall, self.zone)

    def timestamp(self, time: int) -> pd.Timestamp:
        return pd.Timestamp(int(time), tz=self.zone)

    def timestamps(self, times: Array) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(np.array(times, np.int64), dtype=pd.DatetimeTZDtype("ns", self.zone), copy=False)

    def clock_text(self, time: int) -> str:
        """An instant's time of day on the exchange's clock, such as 10:31:05.120."""
        return wall_text(self.wall(int(time)))
