"""From what a user passes to a checked record of a note."""

import datetime as dt
from collections.abc import Iterable
from typing import Any

import numpy as np

from tickscope.analysis.common import positive_number, step_end
from tickscope.analysis.spans import end_of
from tickscope.analysis.story import OrderStory, order
from tickscope.cases.anchors import Anchor, anchor_of, find
from tickscope.cases.file import Record
from tickscope.engine import Replay
from tickscope.engine.moments import Moment, When, moment_at, moment_of
from tickscope.model import SECOND
from tickscope.model.instrument import clock_text

MARGIN = 3600 * SECOND
"""How far outside the data a note may stand before it is taken for a slip."""


class _Keep:
    def __repr__(self) -> str:
        return "unchanged"


KEEP: Any = _Keep()


def revise(
    replay: Replay,
    note_id: str,
    old: Record | None,
    at: When,
    text: str,
    until: When,
    price: float | None,
    order_id: int | None,
    tags: str | Iterable[str],
) -> Record:
    """A new record, or `old` with each part that is not KEEP replaced."""
    parts: dict[str, Any] = old._asdict() if old else {"id": note_id}
    if isinstance(at, OrderStory) and order_id in (None, KEEP):
        order_id = at.order_id
    if at is not KEEP and at is not None and (until is KEEP or (until is None and old is None)):
        until = end_of(replay, at) or until
    if text is not KEEP:
        parts["text"] = checked_text(text, "text")
    if tags is not KEEP:
        names = (checked_text(tag, "a tag").strip() for tag in ([tags] if isinstance(tags, str) else tags or ()))
        parts["tags"] = tuple(dict.fromkeys(filter(None, names)))
    if price is not KEEP:
        parts["price"] = None if price is None else positive_number(price, "price")
    if order_id is not KEEP:
        parts["order"] = None if order_id is None else order(replay, order_id).order_id
    if at is not KEEP:
        parts["at"] = _anchor(replay, _implied(replay, parts["order"], parts["price"]) if at is None else at)
    if until is not KEEP:
        parts["until"] = None if until is None else _anchor(replay, until)
    record = Record(**parts)
    moved = at is not KEEP or until is not KEEP
    if moved and record.until and find(replay, record.until)[0] < find(replay, record.at)[0]:
        raise ValueError(f"This note would end at {record.until.time}, before it starts at {record.at.time}.")
    return record


def checked_text(text: Any, name: str) -> str:
    """Check the argument `name`."""
    if not isinstance(text, str):
        raise TypeError(f"{name} must be text, not {type(text).__name__}.")
    return str(text)


def _implied(replay: Replay, order_id: int | None, price: float | None) -> When:
    """When an order arrived, or when the trade nearest to a price first happened."""
    if order_id is not None:
        return order(replay, order_id)
    if price is None:
        raise ValueError('A note needs a moment, a price or an order, as in case.note("09:34:53", "text").')
    tape = replay.tape
    if not len(tape.price):
        return replay.instrument.timestamp(replay.span[0])
    nearest = np.argmin(np.abs(replay.instrument.to_currency(tape.price) - price))
    return moment_at(replay, int(step_end(replay, tape.position[nearest])))


def _anchor(replay: Replay, when: When) -> Anchor:
    moment: Moment = moment_of(replay, when)
    first, last = replay.span
    if not first - MARGIN <= moment.time <= last + MARGIN:
        covered = f"{clock_text(first)} to {clock_text(last)} on {replay.instrument.date or 'its day'}"
        given = replay.instrument.timestamp(moment.time)
        raise ValueError(f"{given:%Y-%m-%d %H:%M:%S} is outside this data, which runs from {covered}.")
    anchor = anchor_of(replay, moment)
    return Anchor(anchor.time) if isinstance(when, str | dt.datetime | dt.time | np.datetime64) else anchor
