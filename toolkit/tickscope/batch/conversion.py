"""Vendor files into a store, one date at a time."""

import datetime as dt
import hashlib
import json
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from tickscope.batch import columns
from tickscope.batch.outcomes import Failure
from tickscope.batch.passes import Pass, by_date, read_through
from tickscope.batch.progress import counted
from tickscope.batch.publishing import RECEIPTS, new_draft, publish
from tickscope.batch.selection import Selection
from tickscope.batch.store import WORK, Entry, Store
from tickscope.files import write_atomically
from tickscope.model import DataError
from tickscope.readers import Reading, SymbolDay

_THREADS = min(os.cpu_count() or 1, 4)
"""Each holds one symbol-day in memory."""
_DIFFERENT = (
    "The store holds different data for this day, and keeps it. Pass overwrite=True (--overwrite) to replace it."
)
_UNDATED = 'The files give no date, and a store is arranged by date. Pass date="YYYY-MM-DD".'


class Outcome(NamedTuple):
    status: str
    """"added", "unchanged", "replaced" or "failed"."""
    entry: Entry | None = None
    failure: Failure | None = None


class Conversion:
    """`run` fills `outcomes`. Only a scan's own passing store takes days without a date."""

    def __init__(self, store: Store, selection: Selection, overwrite: bool = False, undated: bool = False) -> None:
        self.store, self.selection, self.overwrite, self.undated = store, selection, overwrite, undated
        self.outcomes: dict[SymbolDay, Outcome] = {}
        self._stored = cache(store.entries)

    def run(self, reading: Reading) -> dict[SymbolDay, Outcome]:
        if self._was_done(reading):
            return self.outcomes
        dates = by_date(reading, self.selection)
        for date, part in counted(dates.items(), len(dates), "Converting", reading.progress and bool(dates), "date"):
            if not (self._was_done(part) or self._convert(part, date)):
                break
        else:
            if self.outcomes:
                return self.outcomes
        self._convert(reading)
        if not self.outcomes and not reading.origins:
            raise reading.nothing_known()
        return self.outcomes

    def _convert(self, reading: Reading, date: dt.date | None = None) -> bool:
        """False, with nothing written, if files that are named for `date` turn out to hold others."""
        receipt = self._receipt(reading)
        with read_through(reading, self.store.path / WORK, date) as read:
            if date and any(day.date not in (date, None) for day in read.days):
                return False
            days = [day for day in read.days if day.date is None or self.selection.wants(day.date)]
            draft, pool = new_draft(self.store), ThreadPoolExecutor(_THREADS)
            try:
                results = pool.map(partial(self._write, read, draft), days)
                done = dict(counted(results, len(days), "Writing", reading.progress))
            finally:
                pool.shutdown(cancel_futures=True)
        self._list(draft, done)
        if receipt and done and not reading.damaged:
            rows = [(*map(str, day), _mark(outcome.entry)) for day, outcome in done.items() if day.date]
            if len(rows) == len(done) and all(outcome.entry for outcome in done.values()):
                (draft.path / RECEIPTS).mkdir()
                write_atomically(draft.path / RECEIPTS / receipt, json.dumps(rows))
        publish(self.store, draft)
        self._stored.cache_clear()
        self.outcomes |= done
        return True

    def _write(self, read: Pass, draft: Store, day: SymbolDay) -> tuple[SymbolDay, Outcome]:
        name = day
        try:
            feed = read.feed(day)
            name = day._replace(symbol=day.symbol or feed.instrument.symbol.upper())
            if day.date is None and not (self.undated and self.selection.wants(None)):
                raise DataError(_UNDATED)
            entry, tables = columns.entry_of(name, feed), columns.tables_of(name, feed)
        except (OSError, MemoryError):
            raise
        except Exception as error:
            failure = Failure.of(error)
            listed = name.date is not None and not self._held(name)
            return name, Outcome("failed", {"symbol": name.symbol, "error": failure.cause} if listed else None, failure)
        old = self._held(name)
        ours = name in self.outcomes and self.outcomes[name].status == "added"
        if old and not (self.overwrite or ours):
            if old["checksum"] != entry["checksum"]:
                return name, Outcome("failed", None, Failure.of(DataError(_DIFFERENT)))
            if old["gaps"] or not entry["gaps"]:
                return name, Outcome("unchanged", old)
        for table, rows in tables.items():
            columns.write(rows, draft.file(table, name), entry["checksum"])
        return name, Outcome("replaced" if old and not ours else "added", entry)

    def _held(self, day: SymbolDay) -> Entry | None:
        """The day's entry, if the store has its rows."""
        entry = self._stored(day.date).get(day.symbol)
        if entry is None or entry["error"]:
            return None
        return entry if all(self.store.file(table, day).exists() for table in columns.TABLES if entry[table]) else None

    def _list(self, draft: Store, done: dict[SymbolDay, Outcome]) -> None:
        """Write each changed date's `days` table. A failure of a whole date is listed until that date converts."""
        changes: dict[dt.date | None, dict[str, Entry]] = defaultdict(dict)
        for day, outcome in done.items():
            if outcome.entry and outcome.status != "unchanged":
                changes[day.date][day.symbol] = outcome.entry
        for date, entries in changes.items():
            merged = {symbol: entry for symbol, entry in self._stored(date).items() if symbol} | entries
            rows = [merged[symbol] for symbol in sorted(merged)]
            columns.write(pa.Table.from_pylist(rows, columns.DAYS), draft.index(date))

    def _receipt(self, reading: Reading) -> str | None:
        """The name under which the store remembers having read these very files in this way."""
        if not all(isinstance(item, Path) for _, item in reading.items):
            return None
        files = [
            (place, path.resolve(), (stat := path.stat()).st_size, stat.st_mtime_ns) for place, path, _ in reading.files
        ]
        layouts = re.sub(r" at 0x\w+", "", repr(reading.layouts))
        facts = repr((version("tickscope"), self.selection, reading.encoding, layouts, files))
        return hashlib.sha256(facts.encode(errors="backslashreplace")).hexdigest()[:32] + ".json"

    def _was_done(self, reading: Reading) -> bool:
        """Whether these files were converted before, and all that came of them is still in the store."""
        receipt = None if self.overwrite else self._receipt(reading)
        if not receipt or not (path := self.store.path / RECEIPTS / receipt).exists():
            return False
        found = {}
        for symbol, date, mark in json.loads(path.read_text(encoding="utf-8")):
            day = SymbolDay(symbol, dt.date.fromisoformat(date))
            entry = self._stored(day.date).get(symbol)
            if entry is None or _mark(entry) != mark or not (entry["error"] or self._held(day)):
                return False
            failure = Failure.of(DataError(entry["error"])) if entry["error"] else None
            found[day] = Outcome("failed" if failure else "unchanged", entry, failure)
        self._stored.cache_clear()
        self.outcomes |= found
        return True


def _mark(entry: Entry | None) -> str | None:
    return entry and (entry["error"] or entry["checksum"])  # type: ignore[return-value]
