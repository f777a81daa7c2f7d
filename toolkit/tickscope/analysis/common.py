"""What the analyses share: checked arguments, continuous trading, and words for prices and times."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from tickscope.engine import Replay
from tickscope.model import SECOND, Array, Phase


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """Check the argument `name`. A float that is whole passes, since pandas makes them of ids and sizes."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not least <= int(value) < 2**63:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def positive_number(value: Any, name: str) -> float:
    """Check the argument `name`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1e15:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def continuous(replay: Replay, time: Any) -> Any:
    """Whether a time, or each of an array of times, falls in continuous trading."""
    return replay.market.phases.at(time) == Phase.CONTINUOUS


def stretch_around(replay: Replay, time: Any) -> tuple[Any, Any]:
    """The first and last nanosecond of the phase around a time, or each of an array of times, as far as data goes."""
    first, last = replay.span
    starts, index = replay.market.phases.start[1:], replay.market.phases.index_at(time)
    return np.maximum(np.append(first, starts)[index], first), np.minimum(np.append(starts - 1, last)[index], last)


def step_end(replay: Replay, position: Any) -> Any:
    """The position at which the step around a position, or each of an array of them, is complete."""
    return replay.steps[np.searchsorted(replay.steps, position)]


def step_start(replay: Replay, position: Any) -> Any:
    """The position before the step that led to a position, or to each of an array of them."""
    return replay.steps[np.maximum(np.searchsorted(replay.steps, position), 1) - 1]


def last_of_each(values: Array) -> Array:
    """Which entries end a run of equal values."""
    return np.append(values[1:] != values[:-1], True)[: len(values)]


def explained(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A table that says in `attrs["notes"]` what its data could not show."""
    table.attrs["notes"] = notes
    return table


def price_text(replay: Replay, price: float, extra: int = 0) -> str:
    """A price in currency, with the day's decimals and `extra` more."""
    return f"{price:.{replay.market.decimals + extra}f}"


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
    """Such as "1 level" or "1,200 shares"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
