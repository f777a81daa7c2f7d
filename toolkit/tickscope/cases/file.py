"""A case's file on disk, which other notebooks, other users and editors may be changing too."""

import json
import os
import threading
from collections.abc import Callable
from pathlib import Path

import yaml
from filelock import BaseFileLock, FileLock
from pydantic import ValidationError

from tickscope.cases import yaml_text
from tickscope.cases.schema import Document
from tickscope.cases.yaml_text import MOST_BYTES, Handwriting, Place
from tickscope.files import write_atomically
from tickscope.language import Message
from tickscope.model import DataError

LOCK_SECONDS = 30


_TOO_LARGE = Message(
    "A case file holds at most {most:,} bytes, so this was not saved.", "案例文件最多 {most:,} 字节，因此未保存。"
)
_REFUSED = Message("{problem}. The file was left untouched.", "无法作为案例文件打开（{problem}）。文件未被改动。")
_DAMAGED = Message(
    "this case file is damaged: {problem}. The file was left untouched.", "案例文件已损坏（{problem}）。文件未被改动。"
)


class CaseFile:
    """The document at `path`. Until the file exists, and if it is removed, the one in memory stands in for it."""

    def __init__(self, path: Path, blank: Document) -> None:
        self.path, self.document = path, blank
        self.listeners: list[Callable[[], None]] = []
        """Each is called after the document has changed, here or elsewhere."""
        self._content: bytes | None = None
        self._typed: dict[Place, Handwriting] = {}
        self._threads = threading.Lock()

    def refresh(self) -> Document:
        """Pick up what others have saved."""
        return self._notifying(self._load)

    def change(self, change: Callable[[Document], Document]) -> Document:
        """Apply a change to what the file holds now, under a lock, so that no one else's change is lost."""

        def load_and_save() -> None:
            with self._lock():
                self._load()
                changed = change(self.document)
                if changed != self.document or not self.path.exists():
                    self._save(changed)

        return self._notifying(load_and_save)

    def _notifying(self, action: Callable[[], None]) -> Document:
        """Listeners hear of others' changes even if our own fails. No lock is held by then, so they may call back."""
        before = self.document
        try:
            with self._threads:
                action()
                return self.document
        finally:
            if self.document != before:
                for listener in list(self.listeners):
                    listener()

    def _lock(self) -> BaseFileLock:
        """Whoever may replace the case may take its lock. The lock's file is empty, so it is open to every user."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        if lock.exists() and not os.access(lock, os.W_OK):
            lock.unlink(missing_ok=True)  # left by another user, closed to us
        return FileLock(lock, timeout=LOCK_SECONDS, mode=0o666)

    def _load(self) -> None:
        try:
            with self.path.open("rb") as stream:
                content = stream.read(MOST_BYTES + 1)
        except FileNotFoundError:
            return
        if content != self._content:
            self.document, self._typed = read(content, self.path.name)
            self._content = content

    def _save(self, document: Document) -> None:
        content = yaml_text.write(document, self._typed).encode()
        if len(content) > MOST_BYTES:
            raise ValueError(_TOO_LARGE(most=MOST_BYTES))
        write_atomically(self.path, content)
        self.document, self._content = document, content


def read(content: bytes, name: str) -> tuple[Document, dict[Place, Handwriting]]:
    """Parse the file called `name`, or raise a DataError that says what is wrong with it."""
    line = None
    try:
        if len(content) > MOST_BYTES:
            raise yaml_text.UnknownFormat(f"a case file holds at most {MOST_BYTES:,} bytes")
        return yaml_text.parse(content.decode(json.detect_encoding(content)).replace("\r\n", "\n"))
    except yaml_text.UnknownFormat as error:
        raise DataError(_REFUSED(problem=error), name) from None
    except (UnicodeError, yaml.reader.ReaderError):
        problem = "it is not UTF-8 text"
    except ValidationError as error:
        problem = _in_words(error)
    except yaml.MarkedYAMLError as error:
        problem, line = str(error.problem), error.problem_mark.line + 1 if error.problem_mark else None
    except RecursionError:
        problem = "its values are nested too deeply"
    except ValueError as error:
        problem = str(error)
    raise DataError(_DAMAGED(problem=problem), name, line)


def _in_words(error: ValidationError) -> str:
    """pydantic's first complaint, such as `note 2's price cannot be "x"`."""
    first = error.errors()[0]
    path = [str(part) for part in first["loc"] if isinstance(part, str)]
    if first["loc"][0] == "notes" and len(first["loc"]) > 1:
        path[0] = f"note {int(first['loc'][1]) + 1}"
    owner = "'s ".join(path[:-1]) or "the file"
    if first["type"] == "unexpected_keyword_argument":
        return f'{owner} has the unknown key "{path[-1]}"'
    if first["type"] == "missing":
        return f'{owner} lacks "{path[-1]}"'
    where = "'s ".join(path)
    if first["type"] == "string_pattern_mismatch":
        return f'{where} cannot be "{first["input"][:40]}"'
    if first["type"] == "tuple_type":
        return f"{where} should be a list"
    return f"{where}: {first['msg'].removeprefix('Value error, ')}"
