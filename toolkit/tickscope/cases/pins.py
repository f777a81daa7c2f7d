"""From the arguments of `case.note` and `case.edit` to a checked note."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum

import numpy as np

from tickscope.analysis import OrderStory, end_of, order, positive_number, step_end
from tickscope.cases.anchors import anchor_of, find
from tickscope.cases.schema import Anchor, StoredNote
from tickscope.engine import Replay, When, moment_at, moment_of
from tickscope.language import Message
from tickscope.model import SECOND

MARGIN = 3600 * SECOND
"""How far outside the data a note may stand before it is taken for a slip."""


_BLANK = Message("A note's text cannot be only spaces.", "笔记内容不能只有空格。")
_BACKWARDS = Message(
    "This note would end at {end}, before it starts at {start}.", "这条笔记的终点 {end} 早于起点 {start}。"
)
_NOT_TEXT = Message("{name} must be text, not {kind}.", "{name} 必须是文本，不能是 {kind}。")
_NO_PLACE = Message(
    'A note needs a moment, a price or an order, as in case.note("09:34:53", "text").',
    '笔记需要指定时刻、价格或委托，例如 case.note("09:34:53", "内容")。',
)
_OUTSIDE = Message(
    "{time} is outside this data, which runs from {first} to {last} on {date}.",
    "{time} 不在数据范围内：数据为 {date} {first} 至 {last}。",
)
_ITS_DAY = Message("its day", "当日")


class Keep(Enum):
    """The default of an argument to `case.edit`, for which None means "remove it"."""

    UNCHANGED = "unchanged"

    def __repr__(self) -> str:
        return self.value


KEEP = Keep.UNCHANGED


def new_note(
    replay: Replay,
    at: When | None,
    text: str,
    until: When | None = None,
    price: float | None = None,
    order_id: int | None = None,
    tags: str | Iterable[str] = (),
) -> StoredNote:
    """A note whose id is its digest, so that it is the same each time that a cell makes it."""
    blank = StoredNote("", Anchor(""))
    note = revised(replay, blank, at, text, KEEP if until is None else until, price, order_id, tags)
    return replace(note, id=note.digest)


def revised(
    replay: Replay,
    note: StoredNote,
    at: When | Keep | None = KEEP,
    text: str | Keep = KEEP,
    until: When | Keep | None = KEEP,
    price: float | Keep | None = KEEP,
    order_id: int | Keep | None = KEEP,
    tags: str | Iterable[str] | Keep = KEEP,
) -> StoredNote:
    """`note`, with each part that is not KEEP replaced. An order's story gives its id, and a dive's row its end."""
    if isinstance(at, OrderStory) and order_id in (None, KEEP):
        order_id = at.order_id
    if at is not KEEP and at is not None and until is KEEP:
        until = end_of(replay, at) or KEEP
    if text is not KEEP:
        if checked_text(text, "text").isspace():
            raise ValueError(_BLANK())
        note = replace(note, text=str(text))
    if tags is not KEEP:
        names = (checked_text(tag, "a tag").strip() for tag in ([tags] if isinstance(tags, str) else tags or ()))
        note = replace(note, tags=tuple(dict.fromkeys(filter(None, names))))
    if price is not KEEP:
        note = replace(note, price=None if price is None else positive_number(price, "price"))
    if order_id is not KEEP:
        note = replace(note, order=None if order_id is None else int(order(replay, order_id).order_id))
    if at is not KEEP:
        note = replace(note, at=_anchor(replay, _implied_moment(replay, note) if at is None else at))
    if until is not KEEP:
        note = replace(note, until=None if until is None else _anchor(replay, until))
    moved = at is not KEEP or until is not KEEP
    if moved and note.until and find(replay, note.until)[0] < find(replay, note.at)[0]:
        raise ValueError(_BACKWARDS(start=note.at.time, end=note.until.time))
    return note


def checked_text(text: object, name: str) -> str:
    """Check the argument `name`."""
    if not isinstance(text, str):
        raise TypeError(_NOT_TEXT(name=name, kind=type(text).__name__))
    return str(text)


def _implied_moment(replay: Replay, note: StoredNote) -> When:
    """When the note's order arrived, or when the trade nearest to its price first happened."""
    if note.order is not None:
        return order(replay, note.order)
    if note.price is None:
        raise ValueError(_NO_PLACE())
    tape = replay.tape
    if not len(tape.price):
        return replay.instrument.timestamp(replay.span[0])
    nearest = np.argmin(np.abs(replay.instrument.to_currency(tape.price) - note.price))
    return moment_at(replay, int(step_end(replay, tape.position[nearest])))


def _anchor(replay: Replay, when: When) -> Anchor:
    """A row is pinned to its event, and a time to the time alone."""
    moment = moment_of(replay, when)
    first, last = replay.span
    if not first - MARGIN <= moment.time <= last + MARGIN:
        instrument = replay.instrument
        covered = {"first": instrument.clock_text(first), "last": instrument.clock_text(last)}
        given = f"{instrument.timestamp(moment.time):%Y-%m-%d %H:%M:%S}"
        raise ValueError(_OUTSIDE(time=given, date=instrument.date or _ITS_DAY, **covered))
    anchor = anchor_of(replay, moment)
    return Anchor(anchor.time) if isinstance(when, str | dt.datetime | dt.time | np.datetime64) else anchor
