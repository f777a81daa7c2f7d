"""List the files under a path, leaving out nothing that could be data."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from tickscope.language import StoredMessage
from tickscope.model import DataError

UNFINISHED_SAVE = "unfinished-save.txt"
"""A file that lies in a folder only while `day.save` swaps that folder's files."""

_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$|(lost\+found|\$RECYCLE\.BIN|System Volume Information)$)")
_BACKUP = re.compile(r"(.+?)(~|[._-](bak|backup|old|orig|save|tmp|part|crdownload)[._-]?\d*|\.~\d+~)", re.IGNORECASE)

_CANNOT_OPEN = StoredMessage("it cannot be opened ({reason}).", "无法打开（{reason}）。")
_DID_YOU_MEAN = StoredMessage(" Did you mean {name}?", "是否想找 {name}？")
_NOT_FOUND = StoredMessage(
    "there is no such file or folder. Looked in {folder}, which has no {name}.{hint}",
    "文件或文件夹不存在：{folder} 中没有 {name}。{hint!t}",
)


def files_in(path: Path) -> dict[str, Path]:
    """The files at or under a path, each by its place counted from the folder that may name its date or symbol.

    A broken link or a folder that cannot be listed is given as if it were a file. Opening it then fails by name,
    unless its name shows that it holds another symbol or date.
    """
    try:
        path.stat()
    except OSError as error:
        raise DataError(_not_found(path, error), str(path)) from None
    path = path.absolute() if path.name not in ("", "..") else path.resolve()
    if path.is_dir():
        return {file.relative_to(path.parent).as_posix(): file for file in _walk(path, [path.resolve()])}
    marker = path.with_name(UNFINISHED_SAVE)
    files = [marker, path] if marker.exists() else [path]
    return {f"{path.parent.name}/{file.name}": file for file in files}


def _walk(folder: Path, walked: list[Path]) -> Iterator[Path]:
    """Links are followed, except those that lead into or above a folder in `walked`, whose files come anyway."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        try:
            is_folder, is_special = entry.is_dir(), entry.exists() and not entry.is_file()
        except OSError:
            is_folder = is_special = False
        if is_folder and entry.is_symlink():
            target = entry.resolve()
            if not any(target.is_relative_to(other) or other.is_relative_to(target) for other in walked):
                walked.append(target)
                yield from _walk(entry, walked)
        elif is_folder:
            yield from _walk(entry, walked)
        elif not is_special:
            yield entry


def _not_found(path: Path, error: OSError) -> str:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        return _CANNOT_OPEN(reason=error.strerror)
    missing = path.absolute()
    while not missing.parent.exists():
        missing = missing.parent
    similar = get_close_matches(missing.name, [entry.name for entry in missing.parent.glob("*")], 1)
    hint = _DID_YOU_MEAN(name=similar[0]) if similar else ""
    return _NOT_FOUND(folder=missing.parent, name=missing.name, hint=hint)


def is_clutter(path: str) -> bool:
    """Whether this is a hidden file, or something that an operating system or office program left behind."""
    return bool(_CLUTTER.search(path))


def backups_among(paths: list[str]) -> set[str]:
    """The files such as trade.csv.bak or trade.csv~ whose original lies beside them."""
    present = set(paths)
    return {path for path in paths if (found := _BACKUP.fullmatch(path)) and found[1] in present}
