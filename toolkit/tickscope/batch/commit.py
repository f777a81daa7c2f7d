"""Change a store so that a kill at any moment leaves only whole days in it.

Days are written to a draft, which is thrown away after a kill. One rename marks the draft as ready, and its files are
then moved into place, each date's index last. After a kill, the next conversion finishes the moving.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from tickscope.batch import receipts
from tickscope.batch.parquet import DamagedFile
from tickscope.batch.store import MARKER, MARKER_TEXT, VERSION, WORK, Store, is_store
from tickscope.files import move, write_atomically
from tickscope.language import Message
from tickscope.model import DataError
from tickscope.readers import SymbolDay
from tickscope.writers.arrow import TABLES

_CLUTTER = (f".{MARKER}.", ".DS_Store", "Thumbs.db", "desktop.ini")
"""How the names start of files that an otherwise empty folder may hold."""

_NOT_A_STORE = Message(
    "{folder} is not a tickscope store. Name a new or empty folder.",
    "{folder} 不是 tickscope 数据仓库。请指定新的或空的文件夹。",
)
_BUSY = Message(
    "Another conversion is writing to {folder}. Wait until it ends.", "另一个转换任务正在写入 {folder}，请等它结束。"
)


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """Lock the store in a folder for one conversion. An absent or empty folder becomes a store."""
    if not is_store(folder):
        if folder.is_file() or any(not file.name.startswith(_CLUTTER) for file in folder.glob("*")):
            raise FileExistsError(_NOT_A_STORE(folder=folder))
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / MARKER, MARKER_TEXT + "\n")
    store, lock = Store.open(folder), filelock.FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BlockingIOError(_BUSY(folder=folder)) from None
    try:
        for leftover in folder.glob(f".{MARKER}.*.tmp"):
            leftover.unlink()
        interrupted = store.unfinished
        (store.path / WORK).mkdir(exist_ok=True)
        _move_in(store)
        if store.stated_version() != VERSION:
            _upgrade(store)
        try:
            yield store
        except DataError:  # the source was refused, which leaves nothing to resume
            if not interrupted:
                shutil.rmtree(store.path / WORK)
            raise
        shutil.rmtree(store.path / WORK)
    finally:
        shutil.rmtree(store.path / WORK / "draft", ignore_errors=True)
        lock.release()


def _upgrade(store: Store) -> None:
    """Bring a store of an earlier version, or one whose marker is damaged, to the present version.

    Versions differ only in the columns of the indexes, and other tools need all of those to have the same.
    """
    draft = new_draft(store)
    for date in store.dates():
        with suppress(DamagedFile):  # it stays as it is, for scans to name and a conversion to replace
            draft.write_index(date, store.entries(date))
    commit(store, draft)
    write_atomically(store.path / MARKER, MARKER_TEXT + "\n")


def new_draft(store: Store) -> Store:
    """An empty place that is laid out like the store."""
    path = store.path / WORK / "draft"
    if path.exists():
        shutil.rmtree(path)
    path.mkdir()
    return Store(path)


def commit(store: Store, draft: Store) -> None:
    """Put a finished draft's days into the store."""
    move(draft.path, store.ready.path)
    _move_in(store)


def _move_in(store: Store) -> None:
    """Move what is ready into place. This is safe to repeat from the start, wherever it stopped."""
    ready = store.ready
    if not ready.path.exists():
        return
    for date in ready.dates():
        try:
            entries = ready.entries(date)
        except DamagedFile:  # the index has moved already; or it is spoilt, and the date must be converted again
            continue
        for table in TABLES:
            for symbol, entry in entries.items():
                if not entry["error"] and not entry[table]:  # a day that is replaced by one without such rows
                    store.file(table, SymbolDay(symbol, date)).unlink(missing_ok=True)
            _move_folder(ready.folder(table, date), store.folder(table, date))
        _move_folder(ready.folder("days", date), store.folder("days", date))
    _move_folder(ready.path / receipts.FOLDER, store.path / receipts.FOLDER)
    shutil.rmtree(ready.path)


def _move_folder(folder: Path, target: Path) -> None:
    """A new folder appears whole; an existing one takes the files one by one."""
    if folder.exists() and target.exists():
        for file in sorted(folder.iterdir()):
            move(file, target / file.name)
    elif folder.exists():
        target.parent.mkdir(exist_ok=True)
        move(folder, target)
