"""Prices, sizes and times as they are written in sentences."""

import pandas as pd

from tickscope.engine import Replay
from tickscope.language import Message, joined
from tickscope.markets.wording import Size
from tickscope.model import SECOND

_HOURS = Message("{count} h", "{count} 小时")
_MINUTES = Message("{count} min", "{count} 分")
_WHOLE_MINUTES = Message("{count} min", "{count} 分钟")
_SECONDS = Message("{count} s", "{count} 秒")


def price_text(replay: Replay, price: float, extra: int = 0) -> str:
    """A price in currency, with the day's decimals and `extra` more."""
    return f"{price:.{replay.market.decimals + extra}f}"


def size_of(replay: Replay, size: float) -> Size:
    """A size as users count it, to be a field of a message."""
    return Size(replay.instrument, replay.instrument.size_units(size))


def size_text(replay: Replay, size: float) -> str:
    """A size in a sentence, such as "1,200", "12 lots" or "1,200 股"."""
    return str(size_of(replay, size))


def amount_text(replay: Replay, size: float) -> str:
    """A size with its unit, such as "1 share" or "0.035 coins"."""
    return f"{size_of(replay, size):unit}"


def time_text(time: pd.Timestamp) -> str:
    """A time of day, with milliseconds where it has any."""
    return time.strftime("%H:%M:%S.%f")[:-3].removesuffix(".000")


def length_of(length: pd.Timedelta) -> Message:
    """A length of time such as "0.25 s" or "4 min 12 s", to be a field of a message."""
    if length.value < 59.95 * SECOND:
        return _SECONDS.with_fields(count=f"{length.value / SECOND:.3g}")
    minutes, seconds = divmod(round(length.value / SECOND), 60)
    parts = ((minutes // 60, _HOURS), (minutes % 60, _MINUTES if seconds else _WHOLE_MINUTES), (seconds, _SECONDS))
    return joined((unit.with_fields(count=count) for count, unit in parts if count), Message(" ", " "))


def length_text(length: pd.Timedelta) -> str:
    return str(length_of(length))


def counted(count: int, noun: str) -> str:
    """Such as "1 level" or "1,200 trades"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
