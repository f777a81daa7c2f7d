"""A case study: notes pinned to one day, saved to their file at every change."""

import secrets
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from tickscope.analysis.common import counted, price_text, time_text
from tickscope.cases import file
from tickscope.cases.anchors import find
from tickscope.cases.file import Document, Record
from tickscope.cases.fingerprint import fingerprint
from tickscope.cases.markup import note_html
from tickscope.cases.pins import KEEP, checked_text, revise
from tickscope.engine import Replay
from tickscope.engine.moments import When
from tickscope.files import write_atomically

LOCK_SECONDS = 30


class DifferentDataWarning(UserWarning):
    """A case was opened on other data than it was written on."""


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

    @property
    def html(self) -> str:
        """The text as HTML that runs nothing and fetches nothing."""
        return note_html(self.text)

    def __repr__(self) -> str:
        tags = f" [{', '.join(self.tags)}]" if self.tags else ""
        return f"{self.label}{tags}: {' '.join(self.text.split())}"


class Case:
    """Notes on one day, kept in a YAML file. Every change is saved at once, and others' changes are picked up."""

    def __init__(self, replay: Replay, path: str | PathLike[str], title: str | None = None, create: bool = True):
        self.replay, self.path = replay, Path(path).expanduser().resolve()
        self._document = Document("", (), fingerprint(replay))
        self._content: bytes | None = None
        self._placed: dict[Record, Note] = {}
        self._listeners: list[Callable[[], None]] = []
        self._load()
        if self._content is None:
            if not create:
                raise FileNotFoundError(f"There is no case file at {path}.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._change(lambda document: document)
        if title is not None and title != self.title:
            self.title = title
        if self.mismatch:
            advice = "Its notes may point at other events. If this data is right, call case.adopt_data()."
            warnings.warn(f"{self.path.name}: {self.mismatch} {advice}", DifferentDataWarning, stacklevel=4)

    @property
    def title(self) -> str:
        """The heading of the export. Setting it saves it."""
        return self._document.title

    @title.setter
    def title(self, title: str) -> None:
        self._change(lambda document: document._replace(title=checked_text(title, "title")))

    @property
    def mismatch(self) -> str | None:
        """How the loaded data differs from what the case was written on; None if it is the same."""
        return self._document.data.difference(fingerprint(self.replay))

    @property
    def notes(self) -> list[Note]:
        """The notes that the file holds now, in order of time."""
        self.refresh()
        self._placed = {record: self._placed.get(record) or self._place(record) for record in self._document.notes}
        return sorted(self._placed.values(), key=lambda note: (note.time, note.position))

    def note(
        self,
        at: When = None,
        text: str = "",
        *,
        until: When = None,
        price: float | None = None,
        order: int | None = None,
        tags: str | Iterable[str] = (),
    ) -> Note:
        """Add a note in Markdown at a moment: a time such as "09:34:53", or any table's row, exact to the event.

        `until` makes it a span, as a dive's row does by itself. `price` and `order` pin it to a price or an order id;
        without `at`, it then stands where that price first traded or that order arrived. A note that is already
        there is not added again, so a cell can be rerun.
        """
        record = revise(self.replay, secrets.token_hex(4), None, at, text, until, price, order, tags)

        def same(document: Document) -> Record | None:
            return next((each for each in document.notes if each[1:] == record[1:]), None)

        self._change(
            lambda document: document if same(document) else document._replace(notes=(*document.notes, record))
        )
        return self._place(same(self._document) or record)

    def edit(
        self,
        note: Note | str,
        text: str = KEEP,
        *,
        at: When = KEEP,
        until: When = KEEP,
        price: float | None = KEEP,
        order: int | None = KEEP,
        tags: str | Iterable[str] = KEEP,
    ) -> Note:
        """Change the given parts of a note, named by itself or its id. None removes `until`, `price` or `order`."""
        revised = []

        def change(document: Document) -> Document:
            old = self._record(note)
            revised.append(revise(self.replay, old.id, old, at, text, until, price, order, tags))
            return document._replace(notes=tuple(revised[0] if each is old else each for each in document.notes))

        self._change(change)
        return self._place(revised[0])

    def delete(self, note: Note | str) -> None:
        """Remove a note, named by itself or its id."""

        def change(document: Document) -> Document:
            gone = self._record(note)
            return document._replace(notes=tuple(each for each in document.notes if each is not gone))

        self._change(change)

    def adopt_data(self) -> None:
        """Record the loaded data as what this case is about, as after a vendor's correction."""
        self._change(lambda document: document._replace(data=fingerprint(self.replay)))

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener()` after every change, until the function that this returns is called."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener) if listener in self._listeners else None

    def refresh(self) -> None:
        """Pick up what another notebook or an editor has saved."""
        if self._load():
            self._notify()

    def _load(self) -> bool:
        """Read the file, and say whether it had changed. If it has gone, the next change writes it again."""
        try:
            with self.path.open("rb") as stream:
                content = stream.read(file.MOST_BYTES + 1)
        except FileNotFoundError:
            return False
        if content == self._content:
            return False
        self._document, self._content = file.read(content, self.path.name), content
        return True

    def _change(self, change: Callable[[Document], Document]) -> None:
        """Apply a change to what the file holds now, under a lock, so that no one else's note is lost."""
        with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_SECONDS):
            self._load()
            document = change(self._document)
            if document != self._document or not self.path.exists():
                self._save(document)
        self._notify()

    def _save(self, document: Document) -> None:
        text = file.write(document)
        content = text.encode("utf-8")
        if len(content) > file.MOST_BYTES:
            raise ValueError(f"A case file holds at most {file.MOST_BYTES:,} bytes, so this was not saved.")
        write_atomically(self.path, text)
        self._document, self._content = document, content

    def _notify(self) -> None:
        for listener in list(self._listeners):
            listener()

    def _record(self, note: Any) -> Record:
        wanted = note.id if isinstance(note, Note) else note
        for record in self._document.notes:
            if record.id == wanted:
                return record
        raise KeyError(f"{self.path.name} has no note with the id {wanted}. It may have been deleted elsewhere.")

    def _place(self, record: Record) -> Note:
        replay, timestamp = self.replay, self.replay.instrument.timestamp
        start, exact = find(replay, record.at)
        end, end_exact = find(replay, record.until) if record.until else (None, True)
        label = [" to ".join(time_text(timestamp(moment.time)) for moment in (start, end) if moment)]
        label += [f"at {price_text(replay, record.price)}"] if record.price is not None else []
        label += [f"order {record.order}"] if record.order is not None else []
        return Note(
            id=record.id,
            text=record.text,
            tags=record.tags,
            time=timestamp(start.time),
            position=start.position,
            end=timestamp(end.time) if end else None,
            end_position=end.position if end else None,
            price=record.price,
            order_id=record.order,
            exact=exact and end_exact,
            label=", ".join(label),
        )

    def __iter__(self) -> Iterator[Note]:
        return iter(self.notes)

    def __repr__(self) -> str:
        notes = self.notes
        heading = f"{self.title or self.path.name}: {counted(len(notes), 'note')} on {self._document.data.symbol}"
        return "\n".join([heading, *filter(None, [self.mismatch]), *(f"  {note!r}" for note in notes)])
