"""A note as users see it: placed in the loaded day."""

from dataclasses import dataclass, field

import pandas as pd

from tickscope.analysis import price_text, time_text
from tickscope.cases.anchors import find
from tickscope.cases.markup import note_html
from tickscope.cases.schema import StoredNote
from tickscope.engine import Replay
from tickscope.language import Message, joined

_TO = Message(" to ", " 至 ")
_COMMA = Message(", ", "，")
_AT = Message("at {price}", "价格 {price}")
_ORDER = Message("order {order}", "委托 {order}")
_DELETED = Message(
    " (deleted in a player; case.restore(note) brings it back)", "（已在播放器中删除；case.restore(note) 可恢复）"
)


@dataclass(frozen=True)
class Note:
    """A note, placed in the loaded day. Like a table's row, it can be passed to `day.book` or `player.seek`."""

    id: str
    text: str
    """Markdown."""
    tags: tuple[str, ...]
    time: pd.Timestamp
    position: int
    end: pd.Timestamp | None
    """The end of a span."""
    end_position: int | None
    price: float | None
    order_id: int | None
    exact: bool
    """False if this data lacks the event that the note was pinned to, so that it stands by its time alone."""
    _label: Message = field(compare=False)
    stored: StoredNote = field(compare=False)
    """The same as the case file holds it."""
    deleted: bool = False
    """True for what `case.note` returns when that note was deleted in a player. `case.restore` brings it back."""

    @property
    def label(self) -> str:
        """What it is pinned to, in words."""
        return str(self._label)

    @property
    def html(self) -> str:
        """The text as HTML that runs nothing and fetches nothing."""
        return note_html(self.text)

    def __repr__(self) -> str:
        tags = f" [{', '.join(self.tags)}]" if self.tags else ""
        remark = _DELETED() if self.deleted else ""
        return f"{self.label}{tags}: {' '.join(self.text.split())}{remark}"


def placed(replay: Replay, stored: StoredNote) -> Note:
    """Find a stored note's moments in a day."""
    timestamp = replay.instrument.timestamp
    start, exact = find(replay, stored.at)
    end, end_exact = find(replay, stored.until) if stored.until else (None, True)
    label = [joined((time_text(timestamp(moment.time)) for moment in (start, end) if moment), _TO)]
    if stored.price is not None:
        label.append(_AT.with_fields(price=price_text(replay, stored.price)))
    if stored.order is not None:
        label.append(_ORDER.with_fields(order=stored.order))
    return Note(
        id=stored.id,
        text=stored.text,
        tags=stored.tags,
        time=timestamp(start.time),
        position=start.position,
        end=timestamp(end.time) if end else None,
        end_position=end.position if end else None,
        price=stored.price,
        order_id=stored.order,
        exact=exact and end_exact,
        _label=joined(label, _COMMA),
        stored=stored,
    )
