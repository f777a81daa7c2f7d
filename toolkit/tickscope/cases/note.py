"""A note as users see it: placed in the loaded day."""

from dataclasses import dataclass, field

import pandas as pd

from tickscope.analysis import price_text, time_text
from tickscope.cases.anchors import find
from tickscope.cases.markup import note_html
from tickscope.cases.schema import StoredNote
from tickscope.engine import Replay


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
    label: str
    """What it is pinned to, in words."""
    stored: StoredNote = field(compare=False)
    """The same as the case file holds it."""
    deleted: bool = False
    """True for what `case.note` returns when that note was deleted in a player. `case.restore` brings it back."""

    @property
    def html(self) -> str:
        """The text as HTML that runs nothing and fetches nothing."""
        return note_html(self.text)

    def __repr__(self) -> str:
        tags = f" [{', '.join(self.tags)}]" if self.tags else ""
        remark = " (deleted in a player; case.restore(note) brings it back)" if self.deleted else ""
        return f"{self.label}{tags}: {' '.join(self.text.split())}{remark}"


def placed(replay: Replay, stored: StoredNote) -> Note:
    """Find a stored note's moments in a day."""
    timestamp = replay.instrument.timestamp
    start, exact = find(replay, stored.at)
    end, end_exact = find(replay, stored.until) if stored.until else (None, True)
    label = [" to ".join(time_text(timestamp(moment.time)) for moment in (start, end) if moment)]
    if stored.price is not None:
        label.append(f"at {price_text(replay, stored.price)}")
    if stored.order is not None:
        label.append(f"order {stored.order}")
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
        label=", ".join(label),
        stored=stored,
    )
