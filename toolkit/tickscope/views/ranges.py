"""From the ways in which users name a stretch of a day, or an order to follow, to exact ones."""

from collections.abc import Mapping
from typing import Any

from tickscope.analysis import end_of, order
from tickscope.engine import PlayClock, Replay, moment_of
from tickscope.views.panels.stretch import whole_span
from tickscope.views.panels.trail import Trail


def range_of(replay: Replay, which: Any, name: str) -> tuple[int, int]:
    """The times of a start and an end, either of which may be None, or of a row that has both, such as a dive's."""
    if not isinstance(which, list) and type(which) is not tuple:
        if isinstance(which, str) or (ends := end_of(replay, which)) is None:
            raise ValueError(f'{name} is a start and an end, such as ("10:30", "10:35"), not {which!r}')
        which = which, ends
    if len(which) != 2:
        raise ValueError(f"{name} is a start and an end, not {len(which)} values")
    clock = PlayClock.of(replay)
    first, last = whole_span(clock)
    start = first if which[0] is None else max(moment_of(replay, which[0]).time, first)
    end = last if which[1] is None else min(moment_of(replay, which[1]).time, last)
    if clock.played(start) >= clock.played(end):
        hours = f"{replay.instrument.clock_text(first)} to {replay.instrument.clock_text(last)}"
        raise ValueError(f"{name} must start before it ends, and cover some of this day's trading, from {hours}.")
    return start, end


def followed_trail(replay: Replay, which: Any, near: int) -> Trail | None:
    """From an order's id, row or story. Where an id was used again, the position `near` says which order is meant."""
    if which is None:
        return None
    is_row = isinstance(which, Mapping) or hasattr(which, "order_id")
    return Trail.of(replay, order(replay, which if is_row else {"order_id": which, "position": near}))
