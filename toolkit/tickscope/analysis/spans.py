"""Where a row that covers a span of time ends."""

from typing import Any

import pandas as pd

from tickscope.engine import Moment, Replay, moment_of


def field(row: Any, name: str) -> Any:
    """A value from a row in any of pandas' forms, a dict or an object; None if it is absent or missing."""
    if isinstance(row, pd.DataFrame) and len(row) == 1:
        row = row.iloc[0]
    value = row.get(name) if isinstance(row, pd.Series | dict) else getattr(row, name, None)
    return value if pd.api.types.is_scalar(value) and not pd.isna(value) else None


def end_of(replay: Replay, row: Any) -> Moment | None:
    """A dive's trough, or the end of a limit queue or a note; None for anything that is only a moment."""
    for name in ("trough", "end"):
        time, position = field(row, name), field(row, f"{name}_position")
        if time is not None and (position is not None or name == "trough"):
            return moment_of(replay, {"time": time, "position": position})
    return None


def starts_stamp(replay: Replay, moment: Moment) -> bool:
    """Whether a moment is the nanosecond before a stamp, which is how "just before that event" is timed."""
    timeline, position = replay.timeline, moment.position
    before_next = position < timeline.size and timeline.clock[position] == moment.time + 1
    return bool(before_next and timeline.time_at(position) < moment.time)
