"""Adding, editing and deleting a note in a document that others may have changed since the writer last saw it."""

import secrets
from dataclasses import replace

from tickscope.cases.schema import Document, StoredNote
from tickscope.language import Message

CONFLICT = "conflict"
"""The tag of a note that holds someone's text, which another's edit would have overwritten."""


_CHANGED = Message(
    "Someone else has just changed this note's text, so it was not deleted. Read it first.",
    "别人刚刚修改了这条笔记，因此没有删除。请先看一下新内容。",
)


def id_of_earlier(document: Document, note: StoredNote) -> str | None:
    """The id under which this very note was added before, though it may have been edited or deleted since."""
    same = (each.id for each in document.notes if note.digest in (each.digest, each.id))
    return next(same, None) or document.superseded.get(note.digest)


def added(document: Document, note: StoredNote) -> Document:
    """With a note, unless its id is there already. A deleted note comes back in this way too."""
    return document if document.note(note.id) else replace(document, notes=(*document.notes, note))


def with_new_id(note: StoredNote) -> StoredNote:
    return replace(note, id=secrets.token_hex(6))


def edited(document: Document, current: StoredNote, seen_text: str, wanted: StoredNote) -> Document:
    """With `wanted` in the place of `current`. A text that the writer never saw is kept, as a note of its own."""
    if wanted == current:
        return document
    notes = [wanted if each is current else each for each in document.notes]
    if current.text not in (seen_text, wanted.text):
        notes.append(with_new_id(replace(current, tags=tuple(dict.fromkeys([*current.tags, CONFLICT])))))
    history = [digest for digest, name in document.superseded.items() if name == current.id]
    if wanted.digest in history:  # the edits since that version have been undone
        undone = history[history.index(wanted.digest) :]
        superseded = {digest: name for digest, name in document.superseded.items() if digest not in undone}
    elif current.digest == current.id:  # the id itself says what the note first was
        superseded = document.superseded
    else:
        superseded = document.superseded | {current.digest: current.id}
    return replace(document, notes=tuple(notes), superseded=superseded)


def deleted(document: Document, current: StoredNote, seen_text: str, *, remember: bool) -> Document:
    """Without a note. If its deletion is to be remembered, rerunning the cell that added it will not bring it back."""
    if current.text != seen_text:
        raise ValueError(_CHANGED())
    if remember:
        superseded = document.superseded | {current.id: current.id, current.digest: current.id}
    else:
        superseded = {digest: name for digest, name in document.superseded.items() if name != current.id}
    return replace(document, notes=tuple(each for each in document.notes if each is not current), superseded=superseded)
