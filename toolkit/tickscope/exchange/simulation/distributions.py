"""What traders tend to do, as distributions shaped after real A-share days."""

from collections.abc import Iterator

import numpy as np

from tickscope.exchange.session import Session
from tickscope.exchange.simulation.scenarios import Script
from tickscope.model import SECOND, Array

STAMP = SECOND // 100
"""Both venues stamp their ticks to ten milliseconds."""

Intent = tuple[int, int, float, float, int, int, int]
"""A trader's arrival: time, value, role (1 for a pressing seller), a coin to toss, size, steps away from the market,
and the time in stamps at which to cancel (0 for never)."""

# fmt: off
_LOTS = {
    1: 210, 2: 125, 3: 75, 4: 45, 5: 100, 6: 28, 7: 18, 8: 22, 9: 12, 10: 125, 12: 16, 15: 26, 17: 10, 20: 55,
    24: 10, 30: 30, 36: 8, 40: 12, 50: 28, 63: 7, 80: 7, 100: 17, 140: 4, 200: 5, 300: 2.5, 500: 1.8, 1000: 0.7,
}
"""Order sizes in lots, and how common each is. People like round numbers."""
_AWAY = {0: 0, 0.34: 1, 0.5: 2, 0.6: 3, 0.72: 6, 0.82: 12, 0.91: 30, 0.97: 80, 1: 220}
"""Quantiles of a passive order's distance from the best price, in steps."""
_PATIENCE = {0: 0.3, 0.1: 3, 0.3: 12, 0.5: 35, 0.7: 110, 0.85: 420, 0.95: 1800, 1: 9000}
"""Quantiles of the seconds for which an order near the market waits before it is cancelled."""
# fmt: on
_NEVER_CANCELLED = 0.42
_LUNCH_START, _LUNCH_LENGTH = 11.5 * 3600, 1.5 * 3600


def draw_intents(
    script: Script, start: int, stop: int, count: int, session: Session, random: np.random.RandomState
) -> Iterator[Intent]:
    """`count` arrivals between two seconds of the day, in order of time."""
    when, role, coin, size, far, wait, stays, presses = random.random_sample((8, count))
    # Arrivals are spread over the seconds in proportion to the script's activity.
    busy = np.append(0, np.cumsum(script.activity[start:stop]))
    seconds = np.interp(np.sort(when) * busy[-1], busy, np.arange(start, stop + 1))
    stamps = np.minimum((seconds * (SECOND // STAMP)).astype(np.int64), stop * (SECOND // STAMP) - 1)
    second = stamps // (SECOND // STAMP)
    stamps += session.instrument.midnight // STAMP
    value = ((1 + script.value[second]) * (session.instrument.prev_close or 0)).astype(np.int64)
    pressing = presses < script.pressure[second]
    size = np.where(pressing, 0.86 + size * 0.14, size)  # a pressing seller's order is among the largest
    weights = np.cumsum(list(_LOTS.values()))
    lots = np.array(list(_LOTS))[np.searchsorted(weights, size * weights[-1])]
    away = _quantile(_AWAY, far).astype(np.int64)
    patience = _quantile(_PATIENCE, wait) * (1 + away / 4)
    patience += _LUNCH_LENGTH * ((seconds < _LUNCH_START) & (seconds + patience >= _LUNCH_START))
    stays -= pressing / 3  # a pressing seller cancels less often
    expiry = (stamps + (patience * (SECOND // STAMP)).astype(np.int64)) * (stays > _NEVER_CANCELLED)
    columns = (stamps * STAMP, value, np.where(pressing, 1, role), coin, lots * session.rules.lot, away, expiry)
    return zip(*(values.tolist() for values in columns), strict=True)


def _quantile(table: dict[float, float] | dict[float, int], shares: Array) -> Array:
    return np.interp(shares, list(table), list(table.values()))
