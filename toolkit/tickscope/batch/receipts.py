"""Remember which vendor files a store has read, so that a repeated conversion need not read them again."""

import datetime as dt
import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tickscope.batch.parquet import Entry
from tickscope.batch.selection import Selection
from tickscope.batch.store import Store
from tickscope.files import write_atomically
from tickscope.readers import Reading, SymbolDay

FOLDER = ".converted"


def name_for(reading: Reading, selection: Selection) -> str | None:
    """A file name that changes with the files, the options and the release. DataFrames get no receipt."""
    if not all(isinstance(item, Path) for _, item in reading.items):
        return None
    try:
        files = [
            (name, path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for name, path, _ in reading.files
        ]
    except OSError:  # a broken link, say, which reading the files will report
        return None
    layouts = re.sub(r" at 0x\w+", "", repr(reading.layouts))  # a function's address differs from run to run
    facts = repr((version("tickscope"), selection, reading.encoding, layouts, files))
    return hashlib.sha256(facts.encode(errors="backslashreplace")).hexdigest()[:32] + ".json"


def write(store: Store, name: str, entries: Mapping[SymbolDay, Entry]) -> None:
    rows = [(day.symbol, str(day.date), _result(entry)) for day, entry in entries.items()]
    (store.path / FOLDER).mkdir(exist_ok=True)
    write_atomically(store.path / FOLDER / name, json.dumps(rows))


def redeem(store: Store, name: str) -> dict[SymbolDay, Entry]:
    """The days that these files gave before, if all are still in the store as they were left. Otherwise none."""
    receipt, entries_on, found = store.path / FOLDER / name, cache(store.entries), {}
    try:
        written = receipt.stat().st_mtime_ns
        for symbol, date, result in json.loads(receipt.read_bytes()):
            day = SymbolDay(symbol, dt.date.fromisoformat(date))
            entry = found[day] = entries_on(day.date)[symbol]
            touched = any(file.stat().st_mtime_ns > written for file in store.files(day, entry).values())
            if touched or _result(entry) != result:
                return {}
    except (OSError, ValueError, KeyError, TypeError):  # the receipt, an index or a day's file is gone or damaged
        return {}
    return found


def _result(entry: Entry) -> str:
    return str(entry["error"] or entry["checksum"])
