"""Break a day on purpose, to see what the checks make of it.

Each function returns a new day, whose card says what was done to it. Rows are chosen by `kind` ("add", "cancel",
"trade", "order" for adds and cancels, or None for any) and then by one of:

- `at`: the first such row at or after a time, or the very row if `at` is a row of `day.events`;
- `share`: that share of such rows, drawn with `seed`.

With neither, one row is drawn with `seed`.
"""

import datetime as dt
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from tickscope.day import Day
from tickscope.engine import When, moment_of, time_of
from tickscope.language import Message, StoredMessage
from tickscope.model import Array, Events, Kind, Source

__all__ = ["lose", "reorder", "repeat", "rescale", "shift"]

Rows = Literal["add", "cancel", "trade", "order"] | None
_KINDS = {"add": [Kind.ADD], "cancel": [Kind.CANCEL], "trade": [Kind.TRADE], "order": [Kind.ADD, Kind.CANCEL]}

_LOST = StoredMessage("lost {rows}", "丢失{rows!t}")
_REPEATED = StoredMessage("repeated {rows}", "重复{rows!t}")
_DELAYED = StoredMessage("delayed {rows} by {by} rows", "将{rows!t}推后 {by} 行")
_SHIFTED = StoredMessage("shifted {rows} by {by}", "将{rows!t}的时间戳平移 {by}")
_RESCALED = StoredMessage("multiplied the {field} of {rows} by {factor:g}", "将{rows!t}的 {field} 乘以 {factor:g}")
_MANY_ROWS = StoredMessage("{count:,} rows from {first} to {last}", "从 {first} 到 {last} 的 {count:,} 条记录")
_INJECTED = StoredMessage("Fault injected: {what}.", "人为注入的故障：{what!t}。")
_BAD_FIELD = Message('field must be "price" or "qty", not {field!r}', 'field 必须是 "price" 或 "qty"，不能是 {field!r}')
_BAD_KIND = Message(
    'kind must be "add", "cancel", "trade", "order" or None, not {kind!r}',
    'kind 必须是 "add"、"cancel"、"trade"、"order" 或 None，不能是 {kind!r}',
)
_NONE_IN_SPAN = Message("The day has no {kind} in that span.", "该区间内没有 {kind} 记录。")
_FROM_THEN = Message(" from that moment on", "从该时刻起")
_NONE_AT_ALL = Message("The day has no {kind}{when}.", "当天{when}没有 {kind} 记录。")
_BAD_SHARE = Message(
    "share must be above 0 and at most 1, not {share!r}", "share 必须大于 0 且不超过 1，不能是 {share!r}"
)

_ONE_ROW = {
    Kind.ADD: StoredMessage("the add of {qty:,} at {time}", "一条委托记录（{time}，原始数量 {qty:,}）"),
    Kind.TRADE: StoredMessage("the trade of {qty:,} at {time}", "一条成交记录（{time}，原始数量 {qty:,}）"),
    Kind.CANCEL: StoredMessage("the cancel of {qty:,} at {time}", "一条撤单记录（{time}，原始数量 {qty:,}）"),
    Kind.MODIFY: StoredMessage("the modify of {qty:,} at {time}", "一条改单记录（{time}，原始数量 {qty:,}）"),
    Kind.CLEAR: StoredMessage("the clear of {qty:,} at {time}", "一条清空记录（{time}，原始数量 {qty:,}）"),
    Kind.LEVEL: StoredMessage("the level of {qty:,} at {time}", "一条价位更新（{time}，原始数量 {qty:,}）"),
}


def lose(day: Day, kind: Rows = None, *, at: When | None = None, share: float | None = None, seed: int = 0) -> Day:
    """Drop rows, as a vendor's file does. See this module's description for how they are chosen."""
    events, rows = day.replay.events, _chosen(day, kind, at, share, seed)
    return _broken(day, events.take(~np.isin(np.arange(events.size), rows)), _LOST(rows=_described(day, rows)))


def repeat(day: Day, kind: Rows = None, *, at: When | None = None, share: float | None = None, seed: int = 0) -> Day:
    """Send rows twice. See this module's description for how they are chosen."""
    events, rows = day.replay.events, _chosen(day, kind, at, share, seed)
    doubled = events.take(np.sort(np.append(np.arange(events.size), rows)))
    return _broken(day, doubled, _REPEATED(rows=_described(day, rows)))


def reorder(
    day: Day,
    kind: Rows = None,
    *,
    at: When | None = None,
    share: float | None = None,
    seed: int = 0,
    by: int = 10,
    renumber: bool = False,
) -> Day:
    """Deliver rows `by` places late. Their sequence numbers put them back, unless you `renumber` them."""
    events, rows = day.replay.events, _chosen(day, kind, at, share, seed)
    place = np.arange(events.size, dtype=float)
    place[rows] += by + 0.5
    late = events.take(np.argsort(place, kind="stable"))
    lines = np.empty_like(late.line)
    lines[np.argsort(late.source, kind="stable")] = late.line[np.lexsort((late.line, late.source))]
    late = late.replace(line=lines, **({"seq": events.seq, "time": events.time} if renumber else {}))
    return _broken(day, late, _DELAYED(rows=_described(day, rows), by=by))


def shift(
    day: Day, by: str | dt.timedelta, kind: Rows = None, *, start: When | None = None, end: When | None = None
) -> Day:
    """Move the stamps of events by a length of time such as "2s" or "-500ms": all day, or from `start` to `end`."""
    events, rows = day.replay.events, _between(day, kind, start, end)
    moved = events.replace(time=events.time + rows * pd.Timedelta(by).value)
    return _broken(day, moved, _SHIFTED(rows=_described(day, np.flatnonzero(rows)), by=by))


def rescale(
    day: Day,
    field: Literal["price", "qty"],
    factor: float,
    kind: Rows = None,
    *,
    start: When | None = None,
    end: When | None = None,
) -> Day:
    """Multiply the events' prices or sizes, as a wrong unit does: all day, or from `start` to `end`."""
    if field not in ("price", "qty"):
        raise ValueError(_BAD_FIELD(field=field))
    events, rows = day.replay.events, _between(day, kind, start, end)
    values = getattr(events, field)
    scaled = events.replace(**{field: np.where(rows, np.rint(values * factor).astype(np.int64), values)})
    return _broken(day, scaled, _RESCALED(field=field, rows=_described(day, np.flatnonzero(rows)), factor=factor))


def _of_kind(events: Events, kind: Rows) -> Array:
    if kind is not None and kind not in _KINDS:
        raise ValueError(_BAD_KIND(kind=kind))
    return np.isin(events.kind, _KINDS[kind]) if kind else ~events.of(Kind.STATUS)


def _chosen(day: Day, kind: Rows, at: When | None, share: float | None, seed: int) -> Array:
    replay = day.replay
    rows = np.flatnonzero(_of_kind(replay.events, kind))
    if at is not None:
        if isinstance(at, str | dt.datetime | dt.time):
            rows = rows[replay.events.time[rows] >= time_of(replay, at)]
        else:
            rows = rows[rows >= replay.timeline.events_at(moment_of(replay, at).position) - 1]
    if not len(rows):
        raise ValueError(_NONE_AT_ALL(kind=kind or "event", when="" if at is None else _FROM_THEN()))
    if at is not None:
        return rows[:1]
    if share is not None and not 0 < share <= 1:
        raise ValueError(_BAD_SHARE(share=share))
    return np.sort(np.random.default_rng(seed).choice(rows, max(round((share or 0) * len(rows)), 1), replace=False))


def _between(day: Day, kind: Rows, start: When | None, end: When | None) -> Array:
    replay = day.replay
    rows = _of_kind(replay.events, kind)
    if start is not None:
        rows &= replay.events.time >= moment_of(replay, start).time
    if end is not None:
        rows &= replay.events.time <= moment_of(replay, end).time
    if not rows.any():
        raise ValueError(_NONE_IN_SPAN(kind=kind or "event"))
    return rows


def _described(day: Day, rows: Array) -> str:
    events = day.replay.events
    first = day.replay.instrument.clock_text(events.time[rows[0]])
    if len(rows) > 1:
        return _MANY_ROWS(count=len(rows), first=first, last=day.replay.instrument.clock_text(events.time[rows[-1]]))
    return _ONE_ROW[Kind(events.kind[rows[0]])](qty=events.qty[rows[0]], time=first)


def _broken(day: Day, events: Events, what: str) -> Day:
    feed = day.replay.feed
    snapshots = feed.snapshots
    if snapshots.tied and events.size != feed.events.size:
        # Each snapshot still follows the row that it followed, or the last before it that is left.
        places = np.append(0, feed.events.line)[snapshots.after]
        snapshots = snapshots.replace(after=np.searchsorted(events.line, places, "right"))
    sources = tuple(Source(source.name) for source in feed.sources)
    broken = replace(
        feed, events=events, snapshots=snapshots, sources=sources, notes=(*feed.notes, _INJECTED(what=what))
    )
    return Day(broken, "repair" if day.replay.alignment.repairs else "mark")
