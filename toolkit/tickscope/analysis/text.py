"""Prices, sizes and times as they are written in sentences."""

import pandas as pd

from tickscope.engine import Replay
from tickscope.model import SECOND


def price_text(replay: Replay, price: float, extra: int = 0) -> str:
    """A price in currency, with the day's decimals and `extra` more."""
    return f"{price:.{replay.market.decimals + extra}f}"


def size_text(replay: Replay, size: float) -> str:
    """A size as users count it, such as "1,200" or "0.035"."""
    return replay.instrument.size_text(replay.instrument.size_units(size))


def amount_text(replay: Replay, size: float) -> str:
    """A size with its unit, such as "1 share" or "0.035 coins"."""
    unit = replay.instrument.unit
    return f"{size_text(replay, size)} {unit.removesuffix('s') if size == 1 else unit}"


def time_text(time: pd.Timestamp) -> str:
    """A time of day, with milliseconds where it has any."""
    return time.strftime("%H:%M:%S.%f")[:-3].removesuffix(".000")


def length_text(length: pd.Timedelta) -> str:
    """A length of time such as "0.25 s" or "4 min 12 s"."""
    if length.value < 59.95 * SECOND:
        return f"{length.value / SECOND:.3g} s"
    minutes, seconds = divmod(round(length.value / SECOND), 60)
    parts = ((minutes // 60, "h"), (minutes % 60, "min"), (seconds, "s"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count)


def counted(count: int, noun: str) -> str:
    """Such as "1 level" or "1,200 trades"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
