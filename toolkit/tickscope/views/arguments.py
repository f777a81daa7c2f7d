"""From the ways in which users name a stretch of a day, or an order to follow, to exact ones."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TypeAlias, cast

import pandas as pd

from tickscope.analysis import OrderStory, end_of, order
from tickscope.engine import PlayClock, Replay, When, moment_of
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.time_window import whole_span

TimeRange: TypeAlias = tuple[When | None, When | None] | list[When | None] | When
"""A start and an end, either of which may be None; or a row that has both, such as a dive's."""
Followable: TypeAlias = int | str | OrderStory | pd.Series | Mapping[str, object] | tuple[object, ...]
"""An order's id, its story, or a row that has an `order_id`."""

MOST_LEVELS = 50


def range_of(replay: Replay, which: TimeRange, name: str) -> tuple[int, int]:
    """The times of a range, cut to the day. `name` is the parameter that gave it."""
    if isinstance(which, list) or type(which) is tuple:  # a named tuple is a table's row
        ends = cast(Sequence[When | None], which)
    elif not isinstance(which, str) and (row_end := end_of(replay, which)):
        ends = [which, row_end]
    else:
        raise ValueError(f'{name} is a start and an end, such as ("10:30", "10:35"), not {which!r}')
    if len(ends) != 2:
        raise ValueError(f"{name} is a start and an end, not {len(ends)} values")
    clock = PlayClock.of(replay)
    first, last = whole_span(replay)
    start = first if ends[0] is None else max(moment_of(replay, ends[0]).time, first)
    end = last if ends[1] is None else min(moment_of(replay, ends[1]).time, last)
    if clock.played(start) >= clock.played(end):
        hours = " to ".join(map(replay.instrument.clock_text, (first, last)))
        raise ValueError(f"{name} must start before it ends, and cover some of this day's trading, from {hours}.")
    return start, end


def followed_trace(replay: Replay, which: Followable, near: int) -> OrderTrace:
    """Where an id was used again, the position `near` says which order is meant."""
    is_row = isinstance(which, Mapping) or hasattr(which, "order_id")
    return OrderTrace.of(replay, order(replay, which if is_row else {"order_id": which, "position": near}))


def number_between(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)
