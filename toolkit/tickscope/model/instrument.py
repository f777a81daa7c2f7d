"""What is traded, where and when, and how its integers become prices and timestamps."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tickscope.model.columns import Array

SECOND = 1_000_000_000
DAY = 86_400 * SECOND


@dataclass(frozen=True)
class Instrument:
    """One symbol on one day.

    Times in the model are nanoseconds since 1970 on the exchange's wall clock, so `time % DAY` is the time of day.
    A day without a date lies on 1970-01-01.
    """

    symbol: str
    venue: str = ""
    """"SSE" and "SZSE" have rules of their own; any other venue trades continuously."""
    date: dt.date | None = None
    zone: str = "Asia/Shanghai"
    scale: int = 10_000
    """Integer price units in one unit of currency."""
    prev_close: int | None = None
    limit_up: int | None = None
    """As the data states it; `markets.price_limits` works out the rest."""
    limit_down: int | None = None

    @property
    def midnight(self) -> int:
        return (self.date - dt.date(1970, 1, 1)).days * DAY if self.date else 0

    def to_currency(self, price: Any) -> Any:
        return price / self.scale

    def to_units(self, price: float) -> int:
        return round(price * self.scale)

    def timestamp(self, time: int) -> pd.Timestamp:
        return pd.Timestamp(int(time)).tz_localize(self.zone, ambiguous=False, nonexistent="shift_forward")

    def timestamps(self, times: Array) -> pd.DatetimeIndex:
        times = np.asarray(times, np.int64)
        first, last = (int(times.min()), int(times.max())) if len(times) else (0, 0)
        ahead = first - self.timestamp(first).value
        if last - first < 30 * DAY and ahead == last - self.timestamp(last).value:
            # Clocks did not change in between, and one subtraction is far quicker than localising each time.
            return pd.DatetimeIndex(times - ahead, dtype=pd.DatetimeTZDtype("ns", self.zone), copy=False)
        index = pd.DatetimeIndex(times.view("datetime64[ns]"))
        return index.tz_localize(self.zone, ambiguous=False, nonexistent="shift_forward")


def clock_text(time: int) -> str:
    """A time of day to the millisecond, such as 10:31:05.120."""
    seconds, milliseconds = divmod(int(time) % DAY // 1_000_000, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
