"""Check the numbers that users pass, and read their table rows."""

import math

import numpy as np

from tickscope.engine import Moment, Replay, moment_of, row_field
from tickscope.language import Message, Text

Number = int | float | np.integer | np.floating

_NOT_WHOLE = Message(
    "{name} must be a whole number from {least} up, not {value!r}.",
    "{name} 必须是不小于 {least} 的整数，不能是 {value!r}。",
)
_NOT_POSITIVE = Message("{name} must be a positive number, not {value!r}.", "{name} 必须是正数，不能是 {value!r}。")
_NOT_A_MULTIPLE = Message(
    "{name} must be a multiple of {step}, not {value!r}.", "{name} 必须是 {step} 的整数倍，不能是 {value!r}。"
)


def whole_number(value: object, name: Text, least: int = 1) -> int:
    """Check the argument `name`. A float that is whole passes, since pandas makes them of ids and sizes."""
    if isinstance(value, bool) or not isinstance(value, Number) or not least <= value < 2**63 or value % 1:
        raise ValueError(_NOT_WHOLE(name=name, least=least, value=value))
    return int(value)


def positive_number(value: object, name: Text) -> float:
    """Check the argument `name`."""
    if isinstance(value, bool) or not isinstance(value, Number) or not 0 < value < 1e15:
        raise ValueError(_NOT_POSITIVE(name=name, value=value))
    return float(value)


def size_units(replay: Replay, size: float, name: str) -> int:
    """Check the argument `name`, a size as users count it, and give it in the model's units."""
    instrument = replay.instrument
    if instrument.size_scale == 1:
        return whole_number(size, name)
    units = instrument.size_units(positive_number(size, name))
    if not math.isclose(instrument.to_size(units), size, rel_tol=1e-12):
        raise ValueError(_NOT_A_MULTIPLE(name=name, step=instrument.size_text(1), value=size))
    return units


def end_of(replay: Replay, row: object) -> Moment | None:
    """A dive's trough, or the end of a limit queue or a note; None for anything that is only a moment."""
    for name in ("trough", "end"):
        time, position = row_field(row, name), row_field(row, f"{name}_position")
        if time is not None and (position is not None or name == "trough"):
            day = {key: row_field(row, key) for key in ("symbol", "date")}
            return moment_of(replay, {"time": time, "position": position, **day})
    return None
