"""Hand over a file, or each file inside an archive, as a stream of its unpacked bytes."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from tickscope.language import StoredMessage
from tickscope.model import DataError
from tickscope.readers.sources import workbooks
from tickscope.readers.sources.dbn import DbnAsText
from tickscope.readers.sources.folders import UNFINISHED_SAVE, is_clutter

MOST_NESTING = 4
"""Archives and compressions inside one another."""
MOST_GROWTH, ALWAYS_ALLOWED = 300, 256 << 20
"""An archive may unpack to this many times its size, or to this many bytes if that is more."""

_DECOMPRESS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".dbn": DbnAsText,
    ".zst": lambda raw: pa.CompressedInputStream(raw, "zstd"),
}
_CONTAINERS = (".zip", ".7z", ".tar")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

Choose = Callable[[list[str]], list[str]]
"""Picks, from the paths in one folder or archive, those worth opening."""

_UNPACKS_TOO_FAR = StoredMessage(
    "it unpacks to more than {most} times its size, which market data does not. If you trust it, unpack it yourself "
    "and load the files.",
    "解压后超过原大小的 {most} 倍，不像行情数据。如果确认可信，请自行解压后加载。",
)
_DAMAGED = StoredMessage(
    "it is cut short, damaged or unreadable ({error}). Fetch it again.",
    "文件不完整、已损坏或无法读取（{error}）。请重新获取。",
)
_CANNOT_UNPACK = StoredMessage(
    "it cannot be unpacked here ({error}). Unpack it yourself and load the files.",
    "无法解压（{error}）。请自行解压后加载。",
)
_DEAD_LINK = StoredMessage("it is a link that leads nowhere", "链接已失效")
_CANNOT_OPEN = StoredMessage(
    "it cannot be opened ({reason}). Make it readable, or move it away.",
    "无法打开（{reason!t}）。请检查读取权限，或把它移走。",
)
_UNFINISHED_SAVE = StoredMessage(
    "saving was cut short, so the files beside this are no whole day. Save it again.",
    "上次保存中途中断，同一文件夹中的数据不完整。请重新保存。",
)
_TOO_DEEP = StoredMessage(
    "archives are nested more than {most} deep. Unpack the outer ones.", "压缩包嵌套超过 {most} 层。请先解开外层。"
)
_NEEDS_PASSWORD = StoredMessage("it needs a password", "需要密码")


@dataclass
class UnpackingBudget:
    """How much more one file on disk may unpack to."""

    name: str
    left: int

    def spend(self, size: int) -> None:
        self.require(size)
        self.left -= size

    def require(self, size: int) -> None:
        if size > self.left:
            raise DataError(
                _UNPACKS_TOO_FAR(most=MOST_GROWTH),
                self.name,
            )


class Member(io.BufferedIOBase):
    """One file's bytes, read once from the start."""

    def __init__(self, path: str, stream: Any, budget: UnpackingBudget) -> None:
        self.path, self.name, self.stream, self.budget = path, path.rpartition("/")[2], stream, budget
        self.crc, self._ahead = 0, b""

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        """The next bytes, which `read` will give again."""
        self._ahead = self.read(size) + self._ahead
        return self._ahead[:size]

    def read(self, size: int | None = None) -> bytes:
        """Fewer than `size` bytes only at the end."""
        assert size is not None and size >= 0, "a file is never read whole"
        known, self._ahead = self._ahead[:size], self._ahead[size:]
        size -= len(known)
        chunks = []
        with _reporting(self.name):
            while size > 0 and (chunk := self.stream.read(size)):
                chunks.append(chunk)
                size -= len(chunk)
        data = b"".join(chunks)
        self.budget.spend(len(data))
        self.crc = zlib.crc32(data, self.crc)
        return known + data

    read1 = read

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """The file itself if it lies on disk, else a copy in the system's temporary folder."""
        if isinstance(self.stream, _OnDisk):
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            while data := self.read(1 << 20):
                copy.write(data)
            copy.seek(0)
            yield copy


class _OnDisk(io.BufferedReader):
    """A file that reports how much of it has been read."""

    def __init__(self, path: Path, advance: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path))
        self.advance = advance

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.advance(len(data))
        return data


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DataError(_DAMAGED(error=error), name) from error
    except (NotImplementedError, RuntimeError) as error:
        raise DataError(_CANNOT_UNPACK(error=error), name) from error


def members_of(place: str, file: Path, choose: Choose, advance: Callable[[int], None]) -> Generator[Member, None, None]:
    """A file, or each file inside it. A member can be read only until the next is asked for."""
    try:
        if file.is_dir():
            next(file.iterdir(), None)
        stream = _OnDisk(file, advance)
    except OSError as error:
        reason = _DEAD_LINK() if isinstance(error, FileNotFoundError) else error.strerror
        raise DataError(_CANNOT_OPEN(reason=reason), str(file)) from None
    budget = UnpackingBudget(file.name, max(ALWAYS_ALLOWED, MOST_GROWTH * file.stat().st_size))
    with _reporting(file.name), stream:
        yield from _unpack(Member(place, stream, budget), choose, 0)


def _unpack(member: Member, choose: Choose, depth: int) -> Iterator[Member]:
    if member.name == UNFINISHED_SAVE:
        raise DataError(_UNFINISHED_SAVE(), member.path)
    stem, dot, ending = member.path.rpartition(".")
    suffix = dot + ending.lower()
    if suffix in workbooks.ENDINGS and (head := member.peek(8)).startswith(workbooks.SIGNATURES):
        with member.on_disk() as file:
            sheets = workbooks.sheets_of(file, member.budget.require)
        for name, text in sheets.items():
            yield Member(f"{member.path}/{member.name} [{name}]", text, member.budget)
        if not sheets:
            yield Member(member.path, io.BytesIO(head), member.budget)
        return
    if suffix not in (*_DECOMPRESS, *_CONTAINERS):
        yield member
        return
    if depth == MOST_NESTING:
        raise DataError(_TOO_DEEP(most=MOST_NESTING), member.name)
    with _reporting(member.name), ExitStack() as stack:
        if suffix in _DECOMPRESS:
            inner = stack.enter_context(_DECOMPRESS[suffix](member.stream))
            path = f"{stem}.tar" if suffix == ".tgz" else stem
            yield from _unpack(Member(path, inner, member.budget), choose, depth + 1)
            return

        def pick(sizes: dict[str, int]) -> list[str]:
            chosen = choose([name for name in sizes if not is_clutter(name)])
            member.budget.require(sum(sizes[name] for name in chosen))
            return chosen

        if suffix == ".tar":
            entries = _tar_entries(member)
        elif suffix == ".zip":
            entries = _zip_entries(stack.enter_context(member.on_disk()), pick)
        else:
            from tickscope.readers.sources.sevenzip import entries_of

            entries = entries_of(stack.enter_context(member.on_disk()), pick)
        stack.callback(entries.close)
        for name, stream in entries:
            inside = Member(f"{member.path}/{name}".replace("\\", "/"), stream, member.budget)
            yield from _unpack(inside, choose, depth + 1)


def _zip_entries(
    file: IO[bytes], pick: Callable[[dict[str, int]], list[str]]
) -> Generator[tuple[str, Any], None, None]:
    with zipfile.ZipFile(file) as archive:
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        for name in sorted(pick({name: entry.file_size for name, entry in entries.items()})):
            if entries[name].flag_bits & 1:
                raise RuntimeError(_NEEDS_PASSWORD())
            with archive.open(entries[name]) as stream:
                yield name, stream


def _tar_entries(member: Member) -> Generator[tuple[str, Any], None, None]:
    with tarfile.open(fileobj=member, mode="r|") as archive:  # type: ignore[call-overload]
        for entry in archive:
            if entry.isfile() and not is_clutter(entry.name):
                yield entry.name, archive.extractfile(entry)
