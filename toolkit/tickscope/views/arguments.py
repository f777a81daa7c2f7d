"""From the ways in which users name a stretch of a day, or an order to follow, to exact ones."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TypeAlias, cast

import pandas as pd

from tickscope.analysis import OrderStory, end_of, order
from tickscope.engine import PlayClock, Replay, When, moment_of
from tickscope.language import Message
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.time_window import whole_span

TimeRange: TypeAlias = tuple[When | None, When | None] | list[When | None] | When
"""A start and an end, either of which may be None; or a row that has both, such as a dive's."""
Followable: TypeAlias = int | str | OrderStory | pd.Series | Mapping[str, object] | tuple[object, ...]
"""An order's id, its story, or a row that has an `order_id`."""

MOST_LEVELS = 50

_NOT_A_RANGE = Message(
    '{name} is a start and an end, such as ("10:30", "10:35"), not {which!r}',
    '{name} 应为起止两个时刻，如 ("10:30", "10:35")，不能是 {which!r}',
)
_NOT_TWO = Message("{name} is a start and an end, not {count} values", "{name} 应为起止两个时刻，这里却有 {count} 个值")
_EMPTY_RANGE = Message(
    "{name} must start before it ends, and cover some of this day's trading, from {hours}.",
    "{name} 的起点必须早于终点，且与当天的交易时段（{hours}）有重叠。",
)
_NOT_IN_RANGE = Message(
    "{name} must be a whole number from {least} to {most}, not {value!r}",
    "{name} 必须是 {least} 到 {most} 的整数，不能是 {value!r}",
)

TO = Message(" to ", " 至 ")


def range_of(replay: Replay, which: TimeRange, name: str) -> tuple[int, int]:
    """The times of a range, cut to the day. `name` is the parameter that gave it."""
    if isinstance(which, list) or type(which) is tuple:  # a named tuple is a table's row
        ends = cast(Sequence[When | None], which)
    elif not isinstance(which, str) and (row_end := end_of(replay, which)):
        ends = [which, row_end]
    else:
        raise ValueError(_NOT_A_RANGE(name=name, which=which))
    if len(ends) != 2:
        raise ValueError(_NOT_TWO(name=name, count=len(ends)))
    clock = PlayClock.of(replay)
    first, last = whole_span(replay)
    start = first if ends[0] is None else max(moment_of(replay, ends[0]).time, first)
    end = last if ends[1] is None else min(moment_of(replay, ends[1]).time, last)
    if clock.played(start) >= clock.played(end):
        hours = TO().join(map(replay.instrument.clock_text, (first, last)))
        raise ValueError(_EMPTY_RANGE(name=name, hours=hours))
    return start, end


def followed_trace(replay: Replay, which: Followable, near: int) -> OrderTrace:
    """Where an id was used again, the position `near` says which order is meant."""
    is_row = isinstance(which, Mapping) or hasattr(which, "order_id")
    return OrderTrace.of(replay, order(replay, which if is_row else {"order_id": which, "position": near}))


def number_between(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(_NOT_IN_RANGE(name=name, least=least, most=most, value=value))
    return int(value)
