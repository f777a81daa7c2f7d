"""Partition a source: its files by date, and then each date's rows by symbol-day, in one pass."""

import copy
import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from tickscope.batch import night_sessions
from tickscope.batch.channels import Channels
from tickscope.batch.selection import Selection
from tickscope.batch.spill import Spill
from tickscope.markets import venue_of
from tickscope.model import DataError, Events, Feed, Snapshots
from tickscope.readers import PartRows, Reading, SymbolDay, named_date, normal_symbol, symbol_in_path


def split_by_date(reading: Reading, selection: Selection) -> dict[dt.date, Reading]:
    """A reading for each wanted date that names files or folders. Empty if the source must be read as a whole."""
    groups = defaultdict(list)
    for file in reading.files:
        groups[named_date(file[0])].append(file)
    undated = groups.pop(None, [])
    if len(groups) < 2 or not all(isinstance(item, Path) for _, item in reading.items):
        return {}
    # Files without a date in their name may be READMEs and the like. If they hold data, it could be any date's.
    others = _only(reading, undated)
    with closing(others.parts()) as parts:  # type: ignore[type-var]
        if next(parts, None) or others.origins or others.damaged:
            return {}
    dates = sorted(date for date in groups if date and selection.wants(date))
    return {date: _only(reading, groups[date]) for date in dates}


def _only(reading: Reading, files: list[tuple[str, Path, bool]]) -> Reading:
    narrowed = copy.copy(reading)
    narrowed.files = files
    return narrowed


class Partition:
    """The rows of a reading, sorted by symbol-day on disk. Threads may ask for feeds side by side."""

    def __init__(self, reading: Reading, date: dt.date | None, scratch: Callable[[], IO[bytes]]) -> None:
        channels = Channels(scratch())
        self._reading, self._channels = reading, channels
        self._spills: dict[type[PartRows], Spill[SymbolDay]] = {Events: Spill(scratch()), Snapshots: Spill(scratch())}
        for part in reading.parts():
            if part.rows.size:
                self._spills[type(part.rows)].add(part.days, part.day, part.rows._asdict())
            if not reading.symbols:
                channels.add(part, reading.origins[-1].layout)
        for spill in self._spills.values():
            spill.flush()
        channels.finish()
        self._keys = reading.days()
        self._damage = self._damaged_days()
        if date and reading.passed_over and not reading.origins:
            self._damage.setdefault(SymbolDay("", date), reading.nothing_known())
        self.days = list(dict.fromkeys([*self._keys, *self._damage]))

    def feed(self, day: SymbolDay) -> Feed:
        """Raises `DataError` for a day that cannot be used, or that may have had rows in a damaged file."""
        if day in self._damage:
            raise DataError(*self._damage[day].args)
        keys = self._keys[day]
        return self._channels.marked(self._reading.feed(day, {key: self._rows(key) for key in keys}), keys)

    def _rows(self, key: SymbolDay) -> list[PartRows]:
        return [kind.build(**columns) for kind, spill in self._spills.items() for columns in spill.read(key)]

    def _damaged_days(self) -> dict[SymbolDay, DataError]:
        """A damaged file spoils every day, but for what its name, its layout and its first rows rule out."""
        origins = {origin.path: origin for origin in self._reading.origins}
        days_of = defaultdict(list)
        for day in self._keys:
            days_of[day.symbol].append(day)
        has_nights = night_sessions.spans_files(self._reading)
        damage: dict[SymbolDay, DataError] = {}
        for path, error in reversed(self._reading.damaged):  # so that each day is left with its first error
            seen, venue = (origins[path].facts, origins[path].layout.venue) if path in origins else ({}, "")
            # The symbol and date in its name count only if the rows that could be read agree with them.
            symbol, date = normal_symbol(symbol_in_path(path)), named_date(path)
            symbol = symbol if all(day.symbol == symbol for day in seen) else ""
            date = date if all(day.date == date for day in seen) else None
            of_venue = (day for day in self._keys if not venue or venue_of(day.symbol) in (venue, ""))
            spoiled = days_of[symbol] if symbol else list(of_venue)
            if date:  # with night sessions, the file also holds the evening of the following trading date
                following = min((day.date for day in spoiled if day.date and day.date > date), default=date)
                spoiled = [day for day in spoiled if day.date in (date, following if has_nights else date)]
            damage |= dict.fromkeys([*spoiled, *self._keys.keys() & seen] or [SymbolDay(symbol, date)], error)
        return damage


@contextmanager
def partitioned(reading: Reading, scratch: Path, date: dt.date | None = None) -> Iterator[Partition]:
    """Make the pass over a source, or its files of one date. Not even a kill leaves its scratch files behind."""
    with ExitStack() as stack:
        yield Partition(reading, date, lambda: stack.enter_context(TemporaryFile(dir=scratch)))
