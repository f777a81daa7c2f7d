"""The one way to write a user's file: a crash at any moment leaves the old file or the whole new one."""

import os
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tickscope.language import Message

AnyPath = str | os.PathLike[str]

PATIENCE_SECONDS = 5.0
"""How long to wait for another program to close a file that is to be replaced."""

_NO_FOLDER = Message("There is no folder {folder}.", "文件夹 {folder} 不存在。")
_NOT_A_FILE = Message(
    "{target} is not an ordinary file, so it cannot be replaced.", "{target} 不是普通文件，无法覆盖。"
)
_NOT_REPLACED = Message(
    "{target} could not be replaced, and is unchanged ({reason}).", "无法覆盖 {target}，文件保持原样（{reason}）。"
)
_CLOSE_IT = Message(
    "{problem} If another program has it open, close it and try again.",
    "{problem}如果它正被其他程序打开，请关闭后重试。",
)


def write_atomically(path: AnyPath, content: str | bytes) -> None:
    """Create or replace a file. Text is written as UTF-8, with its line ends unchanged."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Give an empty draft file to write to, which takes the place of `path` if the block ends without an error.

        with replacing("dives.parquet") as draft:
            table.to_parquet(draft)

    A file that is replaced keeps its permissions and group, and a symbolic link keeps pointing at it. The draft is a
    hidden file in the same folder whose name ends in ".tmp", so tell a library the format to write.
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(_NO_FOLDER(folder=target.parent))
    if target.exists() and not target.is_file():
        raise FileExistsError(_NOT_A_FILE(target=target))
    old = target.stat() if target.exists() else None
    draft = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex}.tmp")
    # Until it gets the old file's permissions, only its owner may read the draft.
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if old:
            copy_access(old, draft)
        move(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    """Rename a file or folder in one step, over any file of that name.

    Windows refuses while another program has the target open, as editors, sync clients and virus scanners do for a
    moment after each change. So a refusal is tried again for a while.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if time.monotonic() > deadline:
                problem = _NOT_REPLACED(target=target, reason=error.strerror)
                raise PermissionError(_CLOSE_IT(problem=problem)) from error
            time.sleep(0.02)


def copy_access(old: os.stat_result, draft: Path) -> None:
    """Give a draft the permissions, group and owner of the file that it will replace, as far as that is allowed."""
    if hasattr(os, "chown"):  # not on Windows
        with suppress(OSError):  # only a member of a group may give it a file, and only root may change the owner
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))
