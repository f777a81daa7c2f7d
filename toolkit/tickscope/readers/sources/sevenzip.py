"""Read a 7z archive as streams. The library pushes bytes, so it runs in a thread and waits for the reader."""

import io
import queue
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import IO, Any

import py7zr
from py7zr.io import NullIO, WriterFactory


class _Pipe(WriterFactory, NullIO):
    """Carries each file's name, then its bytes, and at last None or the error that stopped the unpacking."""

    def __init__(self) -> None:
        self.items: queue.Queue[Any] = queue.Queue(1)
        self.abandoned = False
        self.next: Any = b""

    def create(self, filename: str) -> Any:
        self.items.put(filename)
        return self

    def write(self, data: Any) -> int:
        if self.abandoned:
            raise InterruptedError
        self.items.put(bytes(data))
        return len(data)

    def fill(self, archive: py7zr.SevenZipFile, names: list[str]) -> None:
        try:
            archive.extract(targets=names, factory=self)
            self.items.put(None)
        except Exception as error:
            self.items.put(error)

    def chunk(self) -> bytes:
        """More of the current file; nothing at its end."""
        while self.next == b"":
            self.next = self.items.get()
        if isinstance(self.next, Exception):
            raise OSError(repr(self.next))
        if not isinstance(self.next, bytes):
            return b""
        data, self.next = self.next, b""
        return data


class _Entry(io.RawIOBase):
    def __init__(self, pipe: _Pipe) -> None:
        self.pipe, self.held = pipe, io.BytesIO()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if not (data := self.held.read(size)):
            self.held = io.BytesIO(self.pipe.chunk())
            data = self.held.read(size)
        return data


def entries_of(file: IO[bytes], pick: Callable[[dict[str, int]], list[str]]) -> Generator[Any, None, None]:
    """The name and stream of each chosen file, in one pass, since a solid archive cannot be entered midway."""
    try:
        archive = py7zr.SevenZipFile(file)  # type: ignore[arg-type]
    except py7zr.PasswordRequired:
        raise RuntimeError("it needs a password") from None
    except Exception as error:
        raise OSError(repr(error)) from error
    if archive.needs_password():
        raise RuntimeError("it needs a password")
    names = pick({entry.filename: entry.uncompressed for entry in archive.list() if not entry.is_directory})
    if not names:
        return
    pipe = _Pipe()
    thread = threading.Thread(target=pipe.fill, args=(archive, names), daemon=True)
    thread.start()
    try:
        while True:
            while pipe.chunk():
                pass
            if (name := pipe.next) is None:
                return
            pipe.next = b""
            yield name, _Entry(pipe)
    finally:
        pipe.abandoned = True
        while thread.is_alive():
            with suppress(queue.Empty):
                pipe.items.get(timeout=0.01)
