"""A case study: notes pinned to one day, saved to their file at every change."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tickscope.analysis.dives.anatomy import Dive
from tickscope.cases import changes
from tickscope.cases.draft import draft_pins
from tickscope.cases.file import CaseFile
from tickscope.cases.fingerprint import difference, fingerprint
from tickscope.cases.note import Note, placed
from tickscope.cases.pins import KEEP, Keep, checked_text, new_note, revised
from tickscope.cases.schema import Document, StoredNote
from tickscope.engine import Replay, When
from tickscope.files import AnyPath
from tickscope.language import Message

_NO_FILE = Message("There is no case file at {path}.", "找不到案例文件 {path}。")
_OTHER_DATA = Message(
    "{name}: {mismatch} Its notes may point at other events. If this data is right, call case.adopt_data().",
    "{name}：{mismatch}笔记可能指向别的事件。如果当前数据无误，请调用 case.adopt_data()。",
)
_NO_NOTE = Message(
    "{name} has no note with the id {id}. It may have been deleted elsewhere.",
    "{name} 中没有编号为 {id} 的笔记，它可能已在别处被删除。",
)
_HEADING = Message("{title}: {count:,} {count:note|notes} on {symbol}", "{title}：{symbol} 的 {count:,} 条笔记")
_DRAFT = Message("draft", "初稿")


class DifferentDataWarning(UserWarning):
    """A case was opened on other data than it was written on."""


class Case:
    """Notes on one day, kept in a YAML file. Every change is saved at once, and others' changes are picked up."""

    def __init__(self, replay: Replay, path: AnyPath, title: str | None = None, create: bool = True) -> None:
        self.replay, self.path = replay, Path(path).expanduser().resolve()
        self.file = CaseFile(self.path, Document(fingerprint(replay), notes=()))
        self._placed: dict[StoredNote, Note] = {}
        self._own_texts: dict[str, str] = {}
        """The text that `edit` last gave each note, by its id. It is no news to a caller who holds an older `Note`."""
        if self.path.exists():
            self.refresh()
        elif create:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.file.change(lambda document: document)
        else:
            raise FileNotFoundError(_NO_FILE(path=path))
        if title is not None and title != self.title:
            self.title = title
        if self.mismatch:
            warnings.warn(_OTHER_DATA(name=self.path.name, mismatch=self.mismatch), DifferentDataWarning, stacklevel=3)

    @property
    def title(self) -> str:
        """The heading of the export. Setting it saves it."""
        return self.file.document.title

    @title.setter
    def title(self, title: str) -> None:
        self.file.change(lambda document: replace(document, title=checked_text(title, "title")))

    @property
    def mismatch(self) -> str | None:
        """How the loaded data differs from what the case was written on; None if it is the same."""
        return difference(self.file.document.data, self.replay)

    @property
    def notes(self) -> list[Note]:
        """The notes that the file holds now, in order of time."""
        return self.notes_in(self.file.refresh())

    def notes_in(self, document: Document) -> list[Note]:
        """The notes of one version of the file, in order of time."""
        self._placed = {each: self._placed.get(each) or placed(self.replay, each) for each in document.notes}
        return sorted(self._placed.values(), key=lambda note: (note.time, note.position))

    def note(
        self,
        at: When | None = None,
        text: str = "",
        *,
        until: When | None = None,
        price: float | None = None,
        order: int | None = None,
        tags: str | Iterable[str] = (),
    ) -> Note:
        """Add a note in Markdown at a moment: a time such as "09:34:53", or any table's row, exact to the event.

        `until` makes it a span, as a dive's row does by itself. `price` and `order` pin it to a price or an order id;
        without `at`, it then stands where that price first traded or that order arrived. A cell can be rerun: a note
        that was added before is returned as it is now, even if it has since been edited, or deleted in a player.
        """
        new = new_note(self.replay, at, text, until, price, order, tags)
        document = self.file.change(lambda old: old if changes.id_of_earlier(old, new) else changes.added(old, new))
        note_id = changes.id_of_earlier(document, new) or new.id
        if stored := document.note(note_id):
            return placed(self.replay, stored)
        return replace(placed(self.replay, replace(new, id=note_id)), deleted=True)

    def draft(self, dive: Dive = 0) -> list[Note]:
        """Pin the moments that matter, each with a factual sentence in the configured language, for you to edit.

        `dive` is whatever `day.anatomy` takes, a row of `day.limit_queues()` included. Each note is tagged "draft".
        As with `note`, a cell can be rerun: your edits stay, and nothing is added twice.
        """
        return [
            self.note(pin.at, pin.text, until=pin.until, price=pin.price, order=pin.order, tags=_DRAFT())
            for pin in draft_pins(self.replay, dive)
        ]

    def edit(
        self,
        note: Note | str,
        text: str | Keep = KEEP,
        *,
        at: When | Keep | None = KEEP,
        until: When | Keep | None = KEEP,
        price: float | Keep | None = KEEP,
        order: int | Keep | None = KEEP,
        tags: str | Iterable[str] | Keep = KEEP,
    ) -> Note:
        """Change the given parts of a note, named by itself or its id. None removes `until`, `price` or `order`.

        If someone else has changed the text since you read it, theirs is kept too, as a note tagged "conflict".
        """
        if isinstance(note, Note) and note.deleted:
            return note
        read = self._as_read(note)

        def change(document: Document) -> Document:
            current = self._stored(document, read.id)
            wanted = revised(self.replay, current, at, text, until, price, order, tags)
            return changes.edited(document, current, self._text_seen(read, current), wanted)

        document = self.file.change(change)
        if text is not KEEP:
            self._own_texts[read.id] = text
        return placed(self.replay, self._stored(document, read.id))

    def delete(self, note: Note | str) -> None:
        """Remove a note, named by itself or its id. It is refused if someone else has just changed the text."""
        if isinstance(note, Note) and note.deleted:
            return
        read = self._as_read(note)

        def change(document: Document) -> Document:
            current = self._stored(document, read.id)
            return changes.deleted(document, current, self._text_seen(read, current), remember=False)

        self.file.change(change)

    def restore(self, note: Note) -> Note:
        """Bring back a note that was deleted."""
        document = self.file.change(lambda document: changes.added(document, note.stored))
        return placed(self.replay, self._stored(document, note.id))

    def adopt_data(self) -> None:
        """Record the loaded data as what this case is about, as after a vendor's correction."""
        self.file.change(lambda document: replace(document, data=fingerprint(self.replay)))

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener()` after every change, until the function that this returns is called."""
        listeners = self.file.listeners
        listeners.append(listener)
        return lambda: listeners.remove(listener) if listener in listeners else None

    def refresh(self) -> None:
        """Pick up what another notebook or an editor has saved."""
        self.file.refresh()

    def _stored(self, document: Document, note_id: str) -> StoredNote:
        if stored := document.note(note_id):
            return stored
        raise KeyError(_NO_NOTE(name=self.path.name, id=note_id))

    def _as_read(self, note: Note | str) -> StoredNote:
        """The version that the caller holds. For an id, it is the one that this case last read."""
        if isinstance(note, Note):
            return note.stored
        return self.file.document.note(note) or self._stored(self.file.refresh(), note)

    def _text_seen(self, read: StoredNote, current: StoredNote) -> str:
        """The latest text that the caller knows of: the one that they read, or one that they wrote since."""
        return current.text if current.text == self._own_texts.get(read.id) else read.text

    def __iter__(self) -> Iterator[Note]:
        return iter(self.notes)

    def __repr__(self) -> str:
        notes = self.notes
        heading = _HEADING(title=self.title or self.path.name, count=len(notes), symbol=self.file.document.data.symbol)
        return "\n".join([heading, *filter(None, [self.mismatch]), *(f"  {note!r}" for note in notes)])
