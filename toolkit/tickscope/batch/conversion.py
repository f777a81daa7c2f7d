"""Vendor files into a store, one date at a time."""

import datetime as dt
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

from tickscope.batch import commit, night_sessions, parquet, receipts
from tickscope.batch.outcomes import Failure, with_progress
from tickscope.batch.parquet import DamagedFile, Entry
from tickscope.batch.partition import Partition, partitioned, split_by_date
from tickscope.batch.selection import Selection
from tickscope.batch.store import WORK, Store
from tickscope.language import Message, StoredMessage
from tickscope.model import DataError, Feed
from tickscope.readers import Reading, SymbolDay
from tickscope.writers.arrow import TABLES

_THREADS = min(os.cpu_count() or 1, 4)
"""Each holds one symbol-day in memory."""
_DIFFERENT = StoredMessage(
    "The store holds different data for this day, and keeps it. Pass overwrite=True (--overwrite) to replace it.",
    "数据仓库中这一天已有不同的数据，未作改动。如需覆盖，请传入 overwrite=True（--overwrite）。",
)()
_STORED_EARLIER = StoredMessage(
    "An earlier release stored the start of this trading day under its calendar date, {date}. To have "
    "whole trading days, convert into a new store.",
    "旧版本把这个交易日的开头存在了它的自然日 {date} 下。如需完整的交易日，请转换到新的数据仓库。",
)
_UNDATED = StoredMessage(
    'The files give no date, and a store is arranged by date. Pass date="YYYY-MM-DD".',
    '文件没有给出日期，而数据仓库按日期存放。请传入 date="YYYY-MM-DD"。',
)()
_LOST = StoredMessage(
    "its entry was lost with a damaged days.parquet. Convert that day again.",
    "它的条目随损坏的 days.parquet 丢失了。请重新转换这一天。",
)()

_NO_ROWS = StoredMessage("The files hold no rows{selection}.", "文件中没有符合条件的记录{selection}。")
_CONVERTING = Message("Converting", "转换中")
_WRITING = Message("Writing", "写入中")


class Status(StrEnum):
    ADDED = "added"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    FAILED = "failed"


class Outcome(NamedTuple):
    """What became of one symbol-day. `entry` is None for a failure that the store does not list."""

    status: Status
    entry: Entry | None = None
    failure: Failure | None = None


class Conversion:
    """One call of `convert`. Only a scan's temporary store takes `undated` days."""

    def __init__(self, store: Store, selection: Selection, overwrite: bool = False, undated: bool = False) -> None:
        self._store, self._selection, self._overwrite, self._undated = store, selection, overwrite, undated
        self._outcomes: dict[SymbolDay, Outcome] = {}
        self._entries = cache(self._read_entries)

    def run(self, reading: Reading) -> dict[SymbolDay, Outcome]:
        """Convert date by date where the files' names allow it, and otherwise all the files together."""
        if self._was_done(reading):
            return self._outcomes
        dates = with_progress(split_by_date(reading, self._selection).items(), _CONVERTING(), reading.progress, "date")
        if not (all(self._was_done(files) or self._convert(files, date) for date, files in dates) and self._outcomes):
            self._convert(reading)
        if not self._outcomes:
            raise DataError(_NO_ROWS(selection=self._selection)) if reading.origins else reading.nothing_known()
        return self._outcomes

    def _was_done(self, reading: Reading) -> bool:
        """Whether these files were converted before. If so, their outcomes are taken from the store."""
        receipt = None if self._overwrite else receipts.name_for(reading, self._selection)
        entries = receipts.redeem(self._store, receipt) if receipt else {}
        for day, entry in entries.items():
            failure = Failure.of(DataError(entry["error"])) if entry["error"] else None
            self._outcomes[day] = Outcome(Status.FAILED if failure else Status.UNCHANGED, entry, failure)
        return bool(entries)

    def _convert(self, reading: Reading, date: dt.date | None = None) -> bool:
        """False, with nothing written, if files that are named for `date` turn out not to be just that date's."""
        receipt = receipts.name_for(reading, self._selection)
        with partitioned(reading, self._store.path / WORK, date) as partition:
            other_dates = {day.date for day in partition.days} - {date, None}
            if date and (other_dates or night_sessions.spans_files(reading)):
                return False
            days = [day for day in partition.days if day.date is None or self._selection.wants(day.date)]
            draft, pool = commit.new_draft(self._store), ThreadPoolExecutor(_THREADS)
            try:
                written = pool.map(partial(self._write_day, partition, draft), days)
                outcomes = dict(with_progress(written, _WRITING(), reading.progress, total=len(days)))
            finally:
                pool.shutdown(cancel_futures=True)
        self._write_indexes(draft, outcomes)
        entries = {day: outcome.entry for day, outcome in outcomes.items() if outcome.entry and day.date}
        # A receipt lists the files of the wanted date, and the night's file may arrive under another.
        is_whole = not reading.damaged and not (reading.date and night_sessions.spans_files(reading))
        if receipt and entries and len(entries) == len(outcomes) and is_whole:
            receipts.write(draft, receipt, entries)
        commit.commit(self._store, draft)
        self._entries.cache_clear()
        self._outcomes |= outcomes
        return True

    def _write_day(self, partition: Partition, draft: Store, day: SymbolDay) -> tuple[SymbolDay, Outcome]:
        try:
            feed = partition.feed(day)
            day = day._replace(symbol=day.symbol or feed.instrument.symbol.upper())
            if day.date is None and not (self._undated and self._selection.wants(None)):
                raise DataError(_UNDATED)
            entry, tables = parquet.stored_form(day.symbol, feed)
        except (OSError, MemoryError):  # the machine's fault, not this day's
            raise
        except Exception as error:
            failure = Failure.of(error)
            # The store lists the failure, unless that would hide a day that it has.
            listed = day.date is not None and not self._holds(day)
            failed = {"symbol": day.symbol, "error": failure.cause} if listed else None
            return day, Outcome(Status.FAILED, failed, failure)

        if clash := self._under_earlier_date(day, feed, partition):
            return clash
        # This same conversion may have added part of the day, before it found the rest under another date's name.
        new = not self._holds(day) or (day in self._outcomes and self._outcomes[day].status is Status.ADDED)
        if not (new or self._overwrite) and (stored := self._stored_feed(day)):
            listed_as, same = self._entries(day.date)[day.symbol], parquet.checksum(stored) == entry["checksum"]
            if not (same or night_sessions.completes(entry, listed_as)):
                return day, Outcome(Status.FAILED, None, Failure.of(DataError(_DIFFERENT)))
            # The same rows are written again only to add their channel's gaps, which `symbol=` cannot see.
            if same and (stored.gaps or not feed.gaps):
                return day, Outcome(Status.UNCHANGED, listed_as)
        draft.write_day(day, entry, tables)
        return day, Outcome(Status.ADDED if new else Status.REPLACED, entry)

    def _under_earlier_date(self, day: SymbolDay, feed: Feed, partition: Partition) -> tuple[SymbolDay, Outcome] | None:
        """The outcome of a day whose evening version 1 stored by its calendar date, which must not count twice."""
        for earlier in filter(self._holds, night_sessions.days_before(day, feed)):
            entry = self._entries(earlier.date)[earlier.symbol]
            replaced_now = self._overwrite and earlier in partition.days and self._selection.wants(earlier.date)
            stored = night_sessions.by_calendar_date(entry) and not replaced_now and self._stored_feed(earlier)
            if stored and night_sessions.same_but_for_date(stored, feed):
                return earlier, Outcome(Status.UNCHANGED, entry)
            if stored and night_sessions.overlap(stored, feed):
                return day, Outcome(Status.FAILED, None, Failure.of(DataError(_STORED_EARLIER(date=earlier.date))))
        return None

    def _holds(self, day: SymbolDay) -> bool:
        """Whether the store lists the day as converted, and has its files."""
        entry = self._entries(day.date).get(day.symbol)
        if entry is None or entry["error"]:
            return False
        return all(file.exists() for file in self._store.files(day, entry).values())

    def _stored_feed(self, day: SymbolDay) -> Feed | None:
        """The store's own copy of a day that it holds. A damaged copy is not worth keeping, and counts as none."""
        with suppress(DamagedFile):
            return self._store.feed(day, self._entries(day.date)[day.symbol])
        return None

    def _read_entries(self, date: dt.date | None) -> dict[str, Entry]:
        """A date's index. If it is damaged, each symbol that has files is listed as failed until it converts again."""
        with suppress(DamagedFile):
            return self._store.entries(date)
        files = [file for table in TABLES for file in self._store.folder(table, date).glob("*.parquet")]
        symbols = set()
        for stem, file in {file.stem: file for file in files}.items():
            try:
                symbols.add(parquet.read(file)[0]["symbol"][0].as_py())
            except (DamagedFile, LookupError):
                symbols.add(stem)
        return {symbol: {"symbol": symbol, "error": _LOST} for symbol in symbols}

    def _write_indexes(self, draft: Store, outcomes: dict[SymbolDay, Outcome]) -> None:
        changes: dict[dt.date | None, dict[str, Entry]] = defaultdict(dict)
        for day, outcome in outcomes.items():
            if outcome.entry and outcome.status is not Status.UNCHANGED:
                changes[day.date][day.symbol] = outcome.entry
        for date, changed in changes.items():
            # An entry without a symbol is an earlier failure of the whole date, which this conversion supersedes.
            kept = {symbol: entry for symbol, entry in self._entries(date).items() if symbol}
            draft.write_index(date, kept | changed)
