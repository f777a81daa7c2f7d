"""A player's side of a case: the notes that it shows, and what its note form asks for."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tickscope.cases import Case, changes
from tickscope.cases.pins import KEEP, new_note, revised
from tickscope.cases.schema import Document, StoredNote
from tickscope.engine import Moment, Replay
from tickscope.language import Message
from tickscope.model import DataError
from tickscope.views.panels.notes import Chapter, chapters

WATCH_SECONDS = 1.0
"""How often the case's file is read for others' changes."""

_OTHER_DAY = Message(
    "That case was opened on another day. Open it on this one, with day.case(path).",
    "该案例是在另一份数据上打开的。请用 day.case(path) 在当前数据上打开。",
)


class PlayerNotes:
    """The notes of `case`, or none if there is no case. `on_change()` is called whenever they change, on any thread."""

    def __init__(self, replay: Replay, case: Case | None, on_change: Callable[[], None]) -> None:
        if case is not None and case.replay is not replay and case.replay.digest != replay.digest:
            raise ValueError(_OTHER_DAY())
        self._replay, self._case, self._on_change = replay, case, on_change
        self.editable = case is not None
        self._closed = threading.Event()
        self._unsubscribe: Callable[[], None] | None = None
        self._shown: dict[tuple[str, str], StoredNote] = {}
        """Every version of a note that the browser may hold, by its id and digest."""

    def chapters(self) -> tuple[Chapter, ...]:
        """The notes to show. From the first call until `close`, the case is watched for changes."""
        case = self._case
        if case is None:
            return ()
        if self._unsubscribe is None and not self._closed.is_set():
            case.refresh()
            self._unsubscribe = case.subscribe(self._on_change)
            threading.Thread(target=self._watch, args=[case], name="tickscope notes", daemon=True).start()
        document = case.file.document
        self._shown |= {(note.id, note.digest): note for note in document.notes}
        return chapters(self._replay, case.notes_in(document))

    def close(self) -> None:
        self._closed.set()
        if self._unsubscribe:
            self._unsubscribe()

    def _watch(self, case: Case) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            # A file that someone is editing by hand can be damaged for a while. The next save says what is wrong.
            with suppress(DataError, OSError):
                case.refresh()

    def answer(self, request: dict[str, Any], now: Moment, in_view: tuple[int, int]) -> dict[str, object]:
        """Add, edit, delete or restore a note, as the browser asks.

        `now` is the moment on screen, and `in_view` the times that the panels span. A request about an existing note
        names the version that the browser showed, and an edit holds only the fields that were changed.
        """
        assert self._case is not None, "only a player with a case has a note form"
        file, action = self._case.file, request["action"]
        note = self._new(request, now, in_view) if action == "add" else self._shown[request["id"], request["digest"]]
        conflict = False

        def change(document: Document) -> Document:
            nonlocal conflict
            if action == "delete":
                current = document.note(note.id)
                return changes.deleted(document, current, note.text, remember=True) if current else document
            document = changes.added(document, note)  # which brings back one that was deleted, here or elsewhere
            if action != "edit":
                return document
            current = document.note(note.id) or note
            tags = _merged_tags(current, note, _tags(request["tags"])) if "tags" in request else KEEP
            wanted = revised(self._replay, current, text=request.get("text", KEEP), tags=tags)
            edited = changes.edited(document, current, note.text, wanted)
            conflict = len(edited.notes) > len(document.notes)
            return edited

        file.change(change)
        return {"id": note.id, "conflict": conflict}

    def _new(self, form: dict[str, Any], now: Moment, in_view: tuple[int, int]) -> StoredNote:
        at, until = now, None
        if form["pin"] == "span":
            at, until = (Moment(time, int(self._replay.position_at(time))) for time in in_view)
        price = float(form["target"]) if form["pin"] == "price" else None
        order = form["target"] if form["pin"] == "order" else None
        return changes.with_new_id(new_note(self._replay, at, form["text"], until, price, order, _tags(form["tags"])))


def _tags(typed: str) -> list[str]:
    return [tag.strip() for tag in typed.replace("，", ",").split(",")]


def _merged_tags(current: StoredNote, seen: StoredNote, typed: list[str]) -> list[str]:
    """The typed tags, less those that someone else has removed meanwhile, and with those that they have added."""
    theirs = [tag for tag in current.tags if tag not in seen.tags]
    return [tag for tag in typed if tag in current.tags or tag not in seen.tags] + theirs
