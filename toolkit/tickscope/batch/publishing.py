"""Change a store so that a kill at any moment leaves only whole days in it.

Days are written under WORK/draft, which is thrown away after a kill. One rename turns it into WORK/ready, whose
files are then moved into place; after a kill the next conversion finishes that. A date's `days` table moves last.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import filelock

from tickscope.batch.columns import TABLES
from tickscope.batch.store import FORMAT, MARKER, VERSION, WORK, Store, is_store
from tickscope.files import write_atomically
from tickscope.model import DataError
from tickscope.readers import SymbolDay

RECEIPTS = ".converted"
_CLUTTER = (f".{MARKER}.", ".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[Store]:
    """The store at a path, made if the folder is absent or empty, for this conversion alone."""
    folder = Path(path).expanduser()
    if not is_store(folder):
        if folder.exists() and not (folder.is_dir() and all(f.name.startswith(_CLUTTER) for f in folder.iterdir())):
            raise FileExistsError(f"{folder} is not a tickscope store. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / MARKER, json.dumps({"format": FORMAT, "version": VERSION}) + "\n")
    store, lock = Store.open(folder), filelock.FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BlockingIOError(f"Another conversion is writing to {folder}. Wait until it ends.") from None
    try:
        for leftover in folder.glob(f".{MARKER}.*.tmp"):
            leftover.unlink()
        interrupted = store.unfinished
        (store.path / WORK).mkdir(exist_ok=True)
        _move_in(store)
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


def new_draft(store: Store) -> Store:
    """An empty place laid out like the store."""
    path = store.path / WORK / "draft"
    if path.exists():
        shutil.rmtree(path)
    path.mkdir()
    return Store(path)


def publish(store: Store, draft: Store) -> None:
    draft.path.replace(store.path / WORK / "ready")
    _move_in(store)


def _move_in(store: Store) -> None:
    """Safe to repeat from the start, wherever it stopped."""
    ready = Store(store.path / WORK / "ready")
    if not ready.path.exists():
        return
    for date in ready.dates():
        entries = ready.entries(date)
        for table in TABLES:
            listed = {store.file(table, SymbolDay(symbol, date)) for symbol, entry in entries.items() if entry[table]}
            replaced = {store.file(table, SymbolDay(symbol, date)) for symbol in entries}
            for file in (replaced - listed) & set(store.folder(table, date).glob("*")):
                file.unlink()
            _move(ready.folder(table, date), store.folder(table, date))
        _move(ready.folder("days", date), store.folder("days", date))
    _move(ready.path / RECEIPTS, store.path / RECEIPTS)
    shutil.rmtree(ready.path)


def _move(folder: Path, target: Path) -> None:
    """A new folder appears whole; an existing one takes the files one by one."""
    if folder.exists() and target.exists():
        for file in sorted(folder.iterdir()):
            file.replace(target / file.name)
    elif folder.exists():
        target.parent.mkdir(exist_ok=True)
        folder.replace(target)
